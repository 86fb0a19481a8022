"""What the organiser's list shows of a unit: its cells, and what each rater said."""

from dataclasses import dataclass

from folkways.rating.decisions import Rated
from folkways.rating.form import Rating, is_changed
from folkways.rating.store import FLAG, PLACE, SKIP
from folkways.rating.study import Study
from folkways.storage.data_folder import Row

_NOT_SHOWN = ("id", "gold", "file_name", "question_by")


@dataclass(frozen=True)
class Entry:
    rated: Rated
    names: list[str]
    cells: list[dict[str, str]]
    """For each row: as it will be exported, or else as the data has it."""
    said: list[tuple[Rating, dict[str, str]]]
    """Each rating, with its choices and the texts that the rater wrote or changed."""


def listed(study: Study, rated: Rated) -> Entry:
    rows = rated.unit.rows
    exported = {row[PLACE]: row for row in rated.decision.rows}
    return Entry(
        rated=rated,
        names=[study.form.name_of(row) for row in rows],
        cells=[_cells(study, exported.get(row[PLACE], row)) for row in rows],
        said=[(rating, _said(study, rated, rating)) for rating in rated.ratings],
    )


def _cells(study: Study, row: Row) -> dict[str, str]:
    hidden = {*_NOT_SHOWN, *study.settings.media_columns}
    return {
        name: " · ".join(map(str, cell)) if isinstance(cell, list) else str(cell)
        for name, cell in row.items()
        if name not in hidden and not name.startswith("_") and cell not in (None, "", [])
    }


def _said(study: Study, rated: Rated, rating: Rating) -> dict[str, str]:
    if rating.stage in (SKIP, FLAG):
        return dict(rating.answers)
    earlier = rated.counted[: rated.counted.index(rating)]
    blocks = study.form.blocks(rated.unit.rows, rating.stage, earlier)
    said = {}
    for field in (field for block in blocks for field in block.fields):
        answer = rating.answers.get(field.name, "")
        if is_changed(field.draft, answer) or (field.options and answer):
            # A field about one row of a pair ends in its index, and pictures count from 1.
            name = field.name.rstrip("01")
            label = f"{name} {int(field.name[-1]) + 1}" if name != field.name else name
            said[label] = answer
    return said
