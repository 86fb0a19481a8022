"""Make a study. It gets its own copy of every picture and clip, without their metadata."""

import logging
import math
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image, ImageOps

from folkways.core.errors import InputError, MediaError
from folkways.core.hashing import digest
from folkways.core.request import Media, Picture
from folkways.core.wording import count, listing
from folkways.data.clips import cut_clip
from folkways.data.dataset import shown_among
from folkways.data.pictures import decode, small_webp
from folkways.data.video import measure
from folkways.engine.progress import Progress
from folkways.rating import store
from folkways.rating.decisions import BROKEN_SET, decide_together
from folkways.rating.form import SECONDS, Form
from folkways.rating.forms import find_form
from folkways.rating.store import VIEW, Settings, Unit
from folkways.storage.data_folder import Row
from folkways.storage.guard import Guard
from folkways.storage.media_folder import MEDIA, MediaFolder

_VIEW_SIDE = 1024  # pixels, enough for a phone
_VIEW_QUALITY = 80
_CELL_SIDE = 768
_GAP = 16


class _Copy(NamedTuple):
    """The names that a picture or clip has in the study's folder."""

    exported: str
    view: str
    seconds: float | None = None
    """How long a clip is."""


def claim_output(folder: Path) -> None:
    """Refuse a folder that holds a study, or anything else."""
    if (folder / store.FILE).exists():
        raise InputError(f"{folder} holds a study already, with its ratings. Choose another name.")
    # Version 0.1 may have left media/ with no manifest. Nothing in it is ever replaced.
    others = [name for name in Guard(folder).others() if name != MEDIA and name[0] != "."]
    if others:
        raise InputError(
            f"{folder} holds other files ({listing(others)}). Give the study a folder of its own."
        )


def create_study(
    folder: Path, settings: Settings, rows: Sequence[Row], media: Mapping[str, Media], seed: int
) -> None:
    """Copy the rows' media into `folder`, group the rows into units, and write the study's file."""
    form = find_form(settings.task)(settings.agree)
    copied = _with_copies(rows, media, settings.media_columns, MediaFolder(Guard(folder)))
    units = _shuffled_units(copied, form, seed)
    if all(unit.is_gold for unit in units):
        raise InputError("Every item is marked as gold, so there is nothing to rate.")
    rated = decide_together(form, [(unit, []) for unit in units])
    in_vain = [form.name_of(one.unit.rows[0]) for one in rated if one.decision.reason == BROKEN_SET]
    why = "A set is exported only if it has every context, and no picture of it is marked as gold"
    if len(in_vain) == len(rated):
        raise InputError(f"No set is whole, so there is nothing to rate. {why}.")
    if in_vain:
        logging.getLogger("folkways").warning(
            "%s will not be rated (%s). %s.", count(len(in_vain), "item"), listing(in_vain), why
        )
    wanted = {unit.id: 0 for unit in units} | {one.unit.id: one.decision.wanted for one in rated}
    store.create(folder, settings, units, wanted)


def _shuffled_units(rows: Sequence[Row], form: Form, seed: int) -> list[Unit]:
    """Group the rows into units, so that no order of units or within one gives a label away."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(form.unit_of(row), []).append(row)

    generator = random.Random(seed)
    shuffled = generator.sample(list(groups.values()), len(groups))
    units = []
    for number, group in enumerate(shuffled):
        generator.shuffle(group)
        unit = Unit(
            id=number,
            key=store.new_key(),
            culture=group[0]["country"] if form.is_by_culture else "",
            is_gold=any(row.get("gold") for row in group),
            rows=group,
            set_key=form.set_of(group[0]),
        )
        units.append(unit)
    return units


def _with_copies(
    rows: Sequence[Row], media: Mapping[str, Media], columns: Mapping[str, str], folder: MediaFolder
) -> list[Row]:
    """Copy each picture and clip once, and return rows that name the copies."""
    copies: dict[str, _Copy] = {}
    copied_rows = []
    progress = Progress("Copying", len(rows))
    try:
        for original in rows:
            row = dict(original)
            filled = [column for column in columns if row.get(column)]
            for column in reversed(filled):  # so that the first column's view is the one left
                name = row[column]
                if name not in copies:
                    copies[name] = _copy(media[name], columns[column], folder)
                row[column] = copies[name].exported
                row[VIEW] = copies[name].view
                row[SECONDS] = copies[name].seconds
            shown = [media[original[name]] for name in shown_among(columns) if name in filled]
            if len(shown) > 1:
                row[VIEW] = _add_view(_side_by_side(shown), folder)
            copied_rows.append(row)
            progress.asked += 1
            progress.show()
    except MediaError as error:
        raise InputError(f"{error}. Replace it, or pass --skip-missing.") from None
    finally:
        progress.close()
    return copied_rows


def _copy(media: Media, kind: str, folder: MediaFolder) -> _Copy:
    if kind == "video":
        clip = folder.add(cut_clip(media), ".mp4", digest(media.digest()))
        return _Copy(exported=clip.name, view=clip.name, seconds=measure(clip).seconds)
    view = _add_view(decode(Picture(media, _VIEW_SIDE)), folder)
    full_size = folder.add_picture(Picture(media))
    return _Copy(exported=full_size.name, view=view)


def _add_view(image: Image.Image, folder: MediaFolder) -> str:
    return folder.add(small_webp(image, quality=_VIEW_QUALITY), ".webp").name


def _side_by_side(pictures: Sequence[Media]) -> Image.Image:
    """Lay a question's pictures out in one, two to a row, in the order of reading."""
    rows = math.ceil(len(pictures) / 2)
    sheet = Image.new("RGB", (2 * _CELL_SIDE, rows * _CELL_SIDE), "white")
    for at, media in enumerate(pictures):
        image = ImageOps.contain(decode(Picture(media, _CELL_SIDE)), (_CELL_SIDE - _GAP,) * 2)
        row, column = divmod(at, 2)
        left = column * _CELL_SIDE + (_CELL_SIDE - image.width) // 2
        top = row * _CELL_SIDE + (_CELL_SIDE - image.height) // 2
        sheet.paste(image, (left, top))
    return sheet
