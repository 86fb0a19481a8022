"""The small pictures of the items that a report shows."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import polars as pl

from folkways.core.errors import MediaError
from folkways.core.request import Clip, Media
from folkways.data.dataset import Dataset
from folkways.data.media import FileMedia
from folkways.data.pictures import thumbnail
from folkways.data.video import take_frames
from folkways.reporting.early_thumbnails import EarlyThumbnails, encoded
from folkways.reporting.shown import likely_pictured, pictured_items
from folkways.storage.folder import Run
from folkways.storage.record import RunRecord

# Thumbnails are large only where there are few.
_FEW_PICTURES = 500
_LARGE_SIDE = 240
_SMALL_SIDE = 128
_STRIP_FRAMES = 6
_THREADS = 4


def start_early(early: EarlyThumbnails, dataset: Dataset, record: RunRecord, replies: int) -> None:
    """Start on the pictures that will probably be shown. Misses may add others.

    URLs, tables that hold their pictures, and clips are best read in the run's order, so they wait.
    """
    kinds = _kinds(_with_shown_media(dataset, likely_pictured(dataset.frame, record, replies)))
    pictures = [dataset.media[name] for name, kind in kinds.items() if kind == "picture"]
    early.start([media.path for media in pictures if isinstance(media, FileMedia)], _side(kinds))


def make_thumbnails(
    run: Run, dataset: Dataset, early: EarlyThumbnails | None = None
) -> dict[str, list[str]]:
    """Make base64 WebP for each item shown: one for a picture, and a film strip for a clip."""
    shown = _with_shown_media(dataset, pictured_items(run))
    kinds = _kinds(shown)
    side = _side(kinds)

    def make(reference: str) -> list[str]:
        return thumbnails_of(dataset.media[reference], kinds[reference], side)

    by_reference = {}
    for reference in kinds:
        if early and (made := early.get(dataset.media[reference], side)):
            by_reference[reference] = [made]
    lacking = [reference for reference in kinds if reference not in by_reference]
    with ThreadPoolExecutor(_THREADS) as pool:
        by_reference.update(zip(lacking, pool.map(make, lacking), strict=True))
    return {
        item_id: [image for reference in references for image in by_reference.get(reference, [])]
        for item_id, *references in shown.frame.select("id", *shown.media_columns).rows()
    }


def thumbnails_of(media: Media, kind: str, side: int) -> list[str]:
    """Make one thumbnail of a picture, or a film strip of a clip. None if it cannot be read."""
    try:
        if kind == "video":
            images = take_frames(Clip(media, _STRIP_FRAMES, side)).images
        else:
            images = [thumbnail(media, side)]
    except MediaError:
        return []
    return [encoded(image) for image in images]


def _with_shown_media(dataset: Dataset, items: pl.DataFrame) -> Dataset:
    """Keep these items of a data set, and the media that they are about."""
    shown = dataset.keep(pl.col("id").is_in(items["id"].implode()))
    return replace(shown, media_columns=shown.shown_columns)


def _kinds(shown: Dataset) -> dict[str, str]:
    """Map each picture or clip that is at hand to its kind."""
    return {name: kind for name, kind in shown.references().items() if name in shown.media}


def _side(kinds: dict[str, str]) -> int:
    pictures = sum(_STRIP_FRAMES if kind == "video" else 1 for kind in kinds.values())
    return _LARGE_SIDE if pictures <= _FEW_PICTURES else _SMALL_SIDE
