"""Draw a run's replies for people to grade, and find the pictures that they are about."""

import base64
import logging
from collections.abc import Collection
from pathlib import Path

import numpy as np
import polars as pl

from folkways.config.groups import DataConfig
from folkways.core.errors import FolkwaysError, InputError, MediaError
from folkways.core.hashing import digest
from folkways.core.paths import expand_home
from folkways.core.reply import Outcome
from folkways.core.request import Media
from folkways.core.wording import count
from folkways.data.media import BytesMedia, FileMedia
from folkways.data.pictures import thumbnail
from folkways.loading.items import STARTER, load_whole
from folkways.loading.tasks import open_task
from folkways.storage.data_folder import Row
from folkways.storage.folder import Run
from folkways.tasks.frames import KEY
from folkways.tasks.outcomes import has_outcome

_REPLIES_A_COUNTRY = 50
_ABOUT_A_REPLY = ("id", "question", "answers", "country")
_READING_OPTIONS = ("column", "label", "sheet", "encoding", "media_root", "split", "country")
_COMPARED_SIDE = 16
_MOST_DIFFERENCE = 10  # of 255, on average, between a picture and its thumbnail


def draw_replies(run: Run, config: DataConfig) -> list[Row]:
    """Draw at random within each country, whatever the judge said of the replies."""
    if not set(_ABOUT_A_REPLY) <= set(run.items.columns):
        raise InputError(
            f"People grade open answers, as a vqa run has, and this is of {run.record.task}."
        )
    replies = run.replies.filter(
        ~has_outcome(Outcome.ERROR),
        pl.col("score").is_not_null(),
        condition=run.record.settings.conditions[0],
    )
    rows = replies.select(*KEY, "reply").join(run.items.select(_ABOUT_A_REPLY), on="id")
    if rows.is_empty():
        raise InputError(f"{config.data} has no scored replies.")
    draws = [digest(config.sample.seed, key) for key in rows.select(KEY).rows()]
    shuffled = rows.sort(pl.Series(draws, dtype=pl.String))
    by_country = shuffled.group_by("country", maintain_order=True)
    return by_country.head(config.sample.limit or _REPLIES_A_COUNTRY).to_dicts()


def find_pictures(
    run: Run, folder: Path, ids: Collection[str], media_root: Path | None
) -> dict[str, Media]:
    """Find each item's picture at full size, or else take the run's thumbnail of it."""
    if "image" not in run.items.columns:
        return {}
    cells = {item: cell for item, cell in run.items.select("id", "image").rows() if item in ids}
    originals = _under(media_root, cells.values()) if media_root else _of_data(run, folder)

    pictures: dict[str, Media] = {}
    lacking = 0
    for item, cell in cells.items():
        stored = run.thumbnails.get(item)
        small = BytesMedia(item, base64.b64decode(stored[0])) if stored else None
        if cell in originals and _is_still_as(originals[cell], small):
            pictures[item] = originals[cell]
            continue
        lacking += bool(cell)
        if small:
            pictures[item] = small
    if lacking:
        logging.getLogger("folkways").warning(
            "Raters will get a thumbnail or no picture for %s, as the run's data has moved or "
            "changed. To show them the pictures, make the study with --media-root DIR.",
            count(lacking, "item"),
        )
    return pictures


def _under(root: Path, cells: Collection[str | None]) -> dict[str, Media]:
    """Find the files that the cells name within a folder."""
    paths = {cell: (root / cell).resolve() for cell in cells if cell}
    inside = {cell: path for cell, path in paths.items() if path.is_relative_to(root.resolve())}
    return {cell: FileMedia(cell, path) for cell, path in inside.items() if path.is_file()}


def _of_data(run: Run, folder: Path) -> dict[str, Media]:
    """Open the run's data again, if it is on this computer. Its path may be from near the run."""
    name = run.record.data.name
    places = (start / expand_home(name) for start in (Path(), *folder.resolve().parents))
    data = name if name == STARTER else next((str(one) for one in places if one.exists()), None)
    if data is None:
        return {}
    options = {key: value for key in _READING_OPTIONS if (value := run.record.options.get(key))}
    try:
        config = DataConfig.of(data=data, skip_missing=True, **options)
        return dict(load_whole(open_task(run.record.task), config, needs_media=True).media)
    except FolkwaysError:
        return {}


def _is_still_as(picture: Media, small: Media | None) -> bool:
    """Say whether a picture can be read, and looks like the run's thumbnail if there is one."""
    try:
        difference = np.abs(_pixels(picture) - _pixels(small or picture))
    except MediaError:
        return False
    return bool(difference.mean() <= _MOST_DIFFERENCE)


def _pixels(picture: Media) -> np.ndarray:
    image = thumbnail(picture, 16 * _COMPARED_SIDE).convert("RGB")
    return np.asarray(image.resize((_COMPARED_SIDE, _COMPARED_SIDE)), float)
