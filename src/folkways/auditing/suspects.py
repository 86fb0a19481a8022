"""The items whose right answer the models speak against, as a table for `rate new`."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from folkways.auditing.lineup import Lineup
from folkways.core.errors import MediaError
from folkways.core.hashing import digest
from folkways.core.request import Media, Picture
from folkways.core.wording import count
from folkways.data.clips import cut_clip
from folkways.data.dataset import Dataset
from folkways.data.media import FileMedia
from folkways.data.pictures import encode
from folkways.rating.form import Form
from folkways.rating.forms import find_form
from folkways.storage.analyses import Suspects
from folkways.storage.files import Content
from folkways.storage.folder import Run
from folkways.storage.spreadsheet import spreadsheet_csv
from folkways.tasks.registry import find_benchmark

SUSPECTS = "suspects"
"""The folder, within the audit's."""

_MOST_UNITS = 50
# Below an accuracy of one half the logit is negative, and would count a right answer as wrong.
_LEAST_WEIGHT = 0.1
# Like an apostrophe it keeps a cell from being a formula, and our reader of tables drops it.
_ZERO_WIDTH = "\ufeff"


@dataclass(frozen=True)
class SuspectTable:
    record: Suspects
    files: dict[str, Content]
    """By their names in the audit's folder."""


def support(runs: Sequence[Run]) -> pl.DataFrame:
    """Sum logit(accuracy) * (2 * right - 1) over the models, for each item that all scored."""
    headline = runs[0].results.headline
    scores = pl.concat(
        run.replies.filter(probe=headline.probe, condition=headline.condition)
        .drop_nulls("score")
        .group_by("id", maintain_order=True)
        .agg(right=pl.mean("score").cast(pl.Float64), model=pl.lit(at))
        for at, run in enumerate(runs)
    ).filter(pl.len().over("id") == len(runs))
    # Half an item each way keeps the logit of a faultless model finite.
    accuracy = ((pl.sum("right") + 0.5) / (pl.len() + 1)).over("model")
    weight = (accuracy / (1 - accuracy)).log().clip(_LEAST_WEIGHT)
    votes = scores.with_columns(support=weight * (2 * pl.col("right") - 1))
    return votes.group_by("id", maintain_order=True).agg(pl.sum("support").round(6))


def suspect_table(lineup: Lineup, folder: Path, no_media: bool) -> SuspectTable | None:
    """Make a task's table. None where it has one model, no right answers or no suspect item."""
    run = lineup.runs[0]
    dataset = lineup.members[0].dataset
    has_answers = "accuracy" in run.record.layout.metrics[lineup.headline.probe]
    if len(lineup.runs) < 2 or not (dataset and has_answers):
        return None
    if find_benchmark(run.record.task).form is None:
        return None
    form = find_form(run.record.task)(agree=2)
    items = _lowest(_columns_to_rate(dataset, run, form), support(lineup.runs), form)
    if items.is_empty():
        return None

    files: dict[str, Content] = {}
    references = dataset.keep(pl.col("id").is_in(items["id"].implode())).references()
    places = {
        reference: _place(dataset.media.get(reference), kind, folder, no_media, files)
        for reference, kind in references.items()
    }
    lost = dataset.showing([reference for reference, place in places.items() if place is None])
    offered = items.filter(~lost.any().over("_unit"))
    offered = offered.with_columns(pl.col(list(dataset.media_columns)).replace(places))

    message = _message(lineup, items, len(offered))
    record = Suspects(
        task=lineup.name, table=None, items=len(offered), message=message, command=None
    )
    if offered.is_empty():
        return SuspectTable(record, {})
    name = f"{SUSPECTS}/{lineup.name}.csv"
    record.table = folder / name
    record.command = f"folkways rate new study-{lineup.name} --task {run.record.task} --data {name}"
    return SuspectTable(record, files | {name: _csv(offered.drop("_unit"))})


def _columns_to_rate(dataset: Dataset, run: Run, form: Form) -> pl.DataFrame:
    """Keep the table's own columns, but `gold`: raters must not qualify on a doubtful answer."""
    derived = [name for name in form.derived_columns if name in run.items.columns]
    items = dataset.frame.update(run.items.select("id", *derived), on="id")
    kept = {"id", "language", *derived, *dataset.given, *dataset.media_columns} - {
        "gold",
        "support",
    }
    return items.select("id", *(name for name in items.columns if name in kept - {"id"}))


def _lowest(items: pl.DataFrame, supports: pl.DataFrame, form: Form) -> pl.DataFrame:
    """Take the units with the least support, such as pairs. Each counts as its lowest item."""
    # As a hash, a unit's name breaks ties without favouring the culture that the table has first.
    units = [digest(form.unit_of(row)) for row in items.iter_rows(named=True)]
    items = items.with_columns(_unit=pl.Series(units, dtype=pl.String))
    items = items.join(supports, on="id", how="left", maintain_order="left")
    least = pl.min("support").over("_unit")
    ordered = items.filter(least < 0).sort(least, "_unit", maintain_order=True)
    return ordered.filter(pl.col("_unit").rle_id() < _MOST_UNITS)


def _place(
    media: Media | None, kind: str, folder: Path, no_media: bool, files: dict[str, Content]
) -> str | None:
    """Give the path from the table to a picture or clip. One with no file goes into `files`."""
    if isinstance(media, FileMedia):
        path = media.path.parent.resolve() / media.path.name
        try:
            return Path(os.path.relpath(path, (folder / SUSPECTS).resolve())).as_posix()
        except ValueError:  # on another drive
            return path.as_posix()
    if media is None or no_media:
        return None
    try:
        media_type, content = (
            ("video/mp4", cut_clip(media)) if kind == "video" else encode(Picture(media))
        )
    except MediaError:
        return None
    name = f"media/{hashlib.sha256(content).hexdigest()[:24]}.{media_type.partition('/')[2]}"
    files[f"{SUSPECTS}/{name}"] = lambda file: file.write(content)
    return name


def _csv(items: pl.DataFrame) -> str:
    """Write lists as JSON, as an entry may hold the "|" that would join them."""
    lists = [
        pl.Series(cells.name, [_as_json(cell) for cell in cells.to_list()], pl.String)
        for cells in items.select(pl.selectors.list())
    ]
    return spreadsheet_csv(items.with_columns(lists), mark=_ZERO_WIDTH)


def _as_json(cell: list[str] | None) -> str | None:
    return json.dumps(cell, ensure_ascii=False) if cell else None


def _message(lineup: Lineup, items: pl.DataFrame, offered: int) -> str:
    found = len(items)
    units = items["_unit"].n_unique()
    what = count(found, "item")
    if units < found:
        what = f"{count(units, 'set')} of items that are rated together ({what})"
    sentences = [
        f"Going by {len(lineup.runs)} models, the data may have a wrong answer for {what}.",
        "What no model knows looks the same, so nothing is dropped from any figure.",
    ]
    if offered < found:
        sentences.append(
            f"{found - offered:,} of the items cannot be rated from here, as a picture or clip is "
            "missing, or has no file of its own under --no-media."
        )
    return " ".join(sentences)
