"""Which items a report shows, and their small pictures."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import polars as pl

from folkways.core.errors import MediaError
from folkways.core.hashing import digest
from folkways.core.request import Clip
from folkways.data.dataset import Dataset
from folkways.data.media import FileMedia
from folkways.data.pictures import thumbnail
from folkways.data.video import take_frames
from folkways.reporting.early_thumbnails import EarlyThumbnails, encoded
from folkways.storage.folder import Run
from folkways.storage.record import RunRecord

# What a page can hold, and still open quickly.
_MOST_ITEMS = 3000
_MOST_REPLIES = 15_000
_MOST_REPLY_BYTES = 4_000_000
# The page cuts a reply at 2,000 characters, which take up to three bytes each in most scripts.
_MOST_BYTES_A_REPLY = 6000

# Thumbnails are large only where there are few.
_FEW_PICTURES = 500
_LARGE_SIDE = 240
_SMALL_SIDE = 128
_STRIP_FRAMES = 6
_THREADS = 4


def start_early(early: EarlyThumbnails, dataset: Dataset, record: RunRecord, replies: int) -> None:
    """Start on the pictures that will probably be shown. Long replies leave room for fewer.

    URLs, tables that hold their pictures, and clips are best read in the run's order, so they wait.
    """
    room = _room(len(dataset.frame), replies, _MOST_REPLIES)
    kinds = _kinds(_with_shown_media(dataset, _sample(dataset.frame, record, room)))
    pictures = [dataset.media[name] for name, kind in kinds.items() if kind == "picture"]
    early.start([media.path for media in pictures if isinstance(media, FileMedia)], _side(kinds))


def shown_items(run: Run, runs_on_page: int = 1) -> pl.DataFrame:
    """Return every item, or a seeded sample where the page would grow too large to open."""
    return _sample(run.items, run.record, _items_that_fit(run) // runs_on_page)


def make_thumbnails(
    run: Run, dataset: Dataset, early: EarlyThumbnails | None = None
) -> dict[str, list[str]]:
    """Make base64 WebP for each item shown: one for a picture, and a film strip for a clip."""
    shown = _with_shown_media(dataset, shown_items(run))
    kinds = _kinds(shown)
    side = _side(kinds)

    def make(reference: str) -> list[str]:
        media = dataset.media[reference]
        try:
            if kinds[reference] == "video":
                images = take_frames(Clip(media, _STRIP_FRAMES, side)).images
            else:
                images = [thumbnail(media, side)]
        except MediaError:
            return []
        return [encoded(image) for image in images]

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


def _sample(items: pl.DataFrame, record: RunRecord, room: int) -> pl.DataFrame:
    room = max(1, room)
    if len(items) <= room:
        return items
    # Whole groups are drawn, so that no pair is split.
    group_of_item = items.select(pl.coalesce(record.layout.group, "id")).to_series()
    seed = record.settings.seed
    shuffled = sorted(group_of_item.unique(), key=lambda group: digest(seed, group))
    groups_that_fit = max(1, room * len(shuffled) // len(items))
    return items.filter(group_of_item.is_in(shuffled[:groups_that_fit]))


def _items_that_fit(run: Run) -> int:
    reply_bytes = pl.col("reply").str.len_bytes().clip(1, _MOST_BYTES_A_REPLY)
    mean_bytes = run.replies.select(reply_bytes.mean()).item()
    replies_that_fit = min(_MOST_REPLIES, int(_MOST_REPLY_BYTES / mean_bytes))
    return _room(len(run.items), len(run.replies), replies_that_fit)


def _room(items: int, replies: int, replies_that_fit: int) -> int:
    return min(_MOST_ITEMS, replies_that_fit * items // replies)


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
