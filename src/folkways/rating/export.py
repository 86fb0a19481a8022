"""What a study yields: the validated set, the ratings under pseudonyms, and the card."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from folkways.core.errors import InputError
from folkways.core.hashing import digest
from folkways.rating.decisions import Rated
from folkways.rating.form import UNCONFIRMED, Form
from folkways.rating.forms import REPLIES
from folkways.rating.progress import rating_rows, snapshot, status_of
from folkways.rating.store import PLACE
from folkways.rating.study import GOLD_SHARE, Study
from folkways.storage.card import Card, Dropped
from folkways.storage.data_folder import LABELS_TABLE, RATINGS, TABLE, DataFolder, Row
from folkways.storage.lock import locked
from folkways.storage.spreadsheet import spreadsheet_csv

_FILE_COLUMN = "file_name"
"""The hub's name for the column with an item's picture or clip."""
_OF_THE_MOMENT = {"ratings_wanted", "stuck", "raters_needed"}
_NOT_FOR_RATERS = ("id", _FILE_COLUMN, "pair", "set", "question_by", UNCONFIRMED)


def export_study(study: Study, out: Path, overwrite: bool) -> Card:
    """Write the items that were kept, with their ratings and a card.

    An earlier export of this study is replaced, so what was withdrawn since is gone from it.
    """
    units = snapshot(study)
    rows = [row for rated in units for row in rated.decision.rows]
    in_order = sorted(rows, key=lambda row: row[PLACE])
    table = LABELS_TABLE if study.settings.task == REPLIES else TABLE

    with locked(out):
        folder = DataFolder(out, _card(study, units, rows), overwrite, (table, RATINGS))
        for row in in_order:
            _copy_media(row, study, folder)
        published = [_published(row) for row in in_order]
        return folder.finish(published, {RATINGS: _ratings_csv(study, units)})


def _card(study: Study, units: Sequence[Rated], exported: Sequence[Row]) -> Card:
    """Describe the export. It inherits from the card of the data, if `build` made that."""
    settings = study.settings
    built = settings.card
    licences = list(built.licences) if built else []
    if settings.licence:
        licences.append(settings.licence)
    cultures = status_of(study, units).cultures
    return Card(
        task=settings.task,
        recipe={"study": digest(settings.secret)[:12], "agree": settings.agree},
        sources=built.sources if built else [settings.source],
        licences=licences,
        models=built.models if built else {},
        validated=bool(exported),
        validation=[culture.model_dump(exclude=_OF_THE_MOMENT) for culture in cultures],
        unconfirmed=_unconfirmed(study.form, units),
        notes=[*_notes(study), *_caveats(study, units, exported)],
        dropped=list(_dropped(study.form, units)),
    )


def _ratings_csv(study: Study, units: Sequence[Rated]) -> str:
    ratings = list(rating_rows(study, units))
    names = ["item", "rater", "label"]
    names += [name for row in ratings for name in row]
    table = pl.DataFrame(ratings, dict.fromkeys(names, pl.String))
    return spreadsheet_csv(table.sort("item", "rater"))


def _copy_media(row: Row, study: Study, folder: DataFolder) -> None:
    for column in study.settings.media_columns:
        if not row.get(column):
            continue
        path = study.store.folder / row[column]
        if not path.is_file():
            raise InputError(
                f"The study has lost {path}. Restore it, or withdraw the item {row['id']}."
            )
        folder.add(path.read_bytes(), path.suffix, path.stem)


def _published(row: Row) -> Row:
    """Return a row in the hub's layout, without the columns that only the study needs."""
    published = {}
    for name, cell in row.items():
        if name in ("image", "video"):
            published[_FILE_COLUMN] = cell
        elif not name.startswith("_") and name not in ("gold", _FILE_COLUMN):
            published[name] = cell
    return published


def _unconfirmed(form: Form, units: Sequence[Rated]) -> dict[str, int]:
    """Count, for each column, the exported items in which too few raters confirmed it."""
    kept = (rated.decision.rows for rated in units if rated.decision.rows)
    return dict(Counter(name for rows in kept for name in form.unconfirmed(rows)).most_common())


def _dropped(form: Form, units: Sequence[Rated]) -> Iterator[Dropped]:
    """Say of each unit that is not exported why not."""
    for rated in units:
        # Even the id of a withdrawn item may say who or what it showed.
        what = "an item" if rated.unit.is_withdrawn else form.name_of(rated.unit.rows[0])
        if rated.decision.state == "open":
            yield Dropped(what=what, reason="not fully rated yet")
        elif rated.decision.state == "dropped":
            yield Dropped(what=what, reason=rated.decision.reason)


def _caveats(study: Study, units: Sequence[Rated], exported: Sequence[Row]) -> Iterator[str]:
    """Say, for the card, what the raters' word does not cover."""
    if study.settings.task == REPLIES:
        if any(rated.decision.state == "dropped" for rated in units):
            yield "Some replies got no verdict, so the rest are not quite a random sample."
    elif checked := study.form.checked_columns:
        known = {*checked, *_NOT_FOR_RATERS, *study.settings.media_columns}
        filled = (name for row in exported for name, cell in _published(row).items() if cell)
        if others := [name for name in dict.fromkeys(filled) if name not in known]:
            yield f"Raters were not asked about these columns: {', '.join(others)}."


def _notes(study: Study) -> Iterator[str]:
    """Say, for the card, how raters were qualified and how the drafts were made."""
    has_gold = {unit.culture for unit in study.store.units("is_gold AND NOT is_withdrawn")}
    for culture in study.cultures or [""]:
        who = f"Raters of {culture}" if culture else "Raters"
        if culture in has_gold:
            yield f"{who} first passed {GOLD_SHARE:.0%} of the gold items."
        else:
            yield f"{who} skipped qualification, as there were no gold items."
    yield "Raters named their own culture."
    if built := study.settings.card:
        settings = [f"{name} {value}" for name, value in built.recipe.items() if value is not None]
        yield f"The drafts were built with: {', '.join(settings)}."
        for reason, number in built.dropped_by_reason().items():
            yield f"Dropped before rating: {number:,} ({reason})."
