"""Find the item of each reply in a log, or stop.

Tools count from 0 or from 1, and may have shuffled or filtered their data. So a number is believed
only if the data has it under the same name, or if the questions bear it out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from folkways.core.errors import Fault, TableError
from folkways.core.problem import Problem
from folkways.core.wording import count, listing, shorten
from folkways.data.dataset import Dataset
from folkways.data.harnesses.clues import Clues, Difference
from folkways.data.harnesses.log import POSITION, Log, last_part
from folkways.data.tables.cells import tidy
from folkways.data.tables.ids import as_known
from folkways.data.tables.schema import ROW, column_name

_ID_NAMES = ("id", "u_id", "item_id", "question_id", "qid", "uid", "sample_id", "index", "doc_id")
_BY_POSITION = "position"
_BY_QUESTION = "question"
_LEAST_SINGLED_OUT = 0.5
"""The share of rows that their questions must single out, for a number to be borne out."""
_MOST_OTHER_TARGETS = 0.2
"""More right answers than this are not corrections, but those of other items."""
_NAME_IT = (
    "Name the field that holds the data's id with --replies-column id=FIELD, or pass "
    "--replies-column id=position if the data has the rows that the tool had, in the same order"
)
_DIFFERENCES = {
    "question": "another question",
    "order": "the options in another order",
    "options": "other options",
    "target": "another right answer",
}


class _Way(NamedTuple):
    """One way to match: for each row of the log, the index of its item."""

    name: str
    places: list[int | None]
    is_id: bool = False
    """Whether it cannot fit by accident."""


def match(
    log: Log, items: Dataset, clues: Clues, named: str | None, id_header: str | None
) -> tuple[pl.Series, list[Problem]]:
    """Give each row its item's id. Raises `TableError`.

    `named` is the field that the user says holds the id. `id_header` is the data's name for it.
    """
    if named:
        way = _named_way(log, items, clues, named)
        doubts = _check_named(log, items, clues, way)
    else:
        way, doubts = _find_way(log, items, clues, id_header)
    warnings = [Problem(kind="logged_replies", message=f"{log.file}: {one}") for one in doubts]
    return items.frame["id"].gather(pl.Series(way.places, dtype=pl.Int64)), warnings


def _named_way(log: Log, items: Dataset, clues: Clues, named: str) -> _Way:
    if column_name(named) == _BY_QUESTION:
        return _by_question(log, clues)
    if column_name(named) == _BY_POSITION:
        return _by_position(log, items)
    field = log.find(named)
    if column := _same_column(items, field):
        return _by_field(log, field, items.frame[column])
    if field == log.counter and not _has_ids(items):  # both count rows, from different starts
        return _by_position(log, items)
    return _by_field(log, field, items.frame["id"])


def _check_named(log: Log, items: Dataset, clues: Clues, way: _Way) -> list[str]:
    """The user vouches for the way, so what an edit of the data can explain is only a warning."""
    _require_complete(log, items, way)
    differences = _differences(clues, way)
    certain = {row: one for row, one in differences.items() if one.is_certain}
    targets = {row: one for row, one in differences.items() if one.what == "target"}
    if certain or len(targets) > _MOST_OTHER_TARGETS * len(way.places):
        remedy = "Give the data that the tool had, or name another field"
        raise _contradiction(log, items, way, certain or targets, remedy)
    if not differences:
        return []
    kinds = " or ".join(sorted({_DIFFERENCES[one.what] for one in differences.values()}))
    rows = count(len(differences), "row has", "rows have")
    return [f"matched by {way.name}, {rows} {kinds} than the data. The data's are used."]


def _find_way(
    log: Log, items: Dataset, clues: Clues, id_header: str | None
) -> tuple[_Way, list[str]]:
    ways = [way for way in _by_fields(log, items, id_header) if _matched(way)]
    if ids := [way for way in ways if way.is_id]:
        best = max(ids, key=_matched)
        _require_complete(log, items, best)
        _require_no_difference(log, items, clues, best)
        return _agreed(log, [way for way in ids if None not in way.places]), []

    questions = _by_question(log, clues)
    ways = [*ways, _by_position(log, items), questions]
    complete = [way for way in ways if None not in way.places]
    fitting = [way for way in complete if not _differences(clues, way)]
    if None not in questions.places:  # nothing else is needed
        complete = fitting = [questions]
        _require_no_difference(log, items, clues, questions)
    singled_out = _matched(questions)
    if fitting and singled_out >= _LEAST_SINGLED_OUT * len(log.frame):
        way = _agreed(log, fitting)
        rest = len(log.frame) - singled_out
        doubt = f"{count(rest, 'reply', 'replies')} matched by {way.name} alone, as several items "
        return way, [doubt + "have the same question."] if rest else []
    if complete and not fitting:
        nearest = min(complete, key=lambda way: len(_differences(clues, way)))
        _require_no_difference(log, items, clues, nearest)
    problem = (
        "the replies cannot be matched to the items: no field surely holds the data's ids, and "
        f"the question tells the item in {singled_out:,} of {count(len(log.frame), 'row')}"
    )
    remedy = f"{_NAME_IT}. The fields are: {listing(map(shorten, log.fields), 20)}"
    raise TableError([Fault(log.file, problem, remedy)])


def _by_fields(log: Log, items: Dataset, id_header: str | None) -> Iterator[_Way]:
    """Try each field whose name suggests an id."""
    if log.task:
        yield _by_field(log, log.find("metadata.id"), items.frame["id"], is_id=True)
        return
    id_name = column_name(id_header or "id")
    for field in log.fields:
        name = last_part(field)
        if name not in (*_ID_NAMES, id_name):
            continue
        is_number = log.frame[field].str.contains(r"^\s*[0-9]+(\.0)?\s*$").all()
        if column := _same_column(items, field):
            yield _by_field(log, field, items.frame[column], is_id=True)
        elif _has_ids(items):
            # Inspect's counter is called id, which says nothing.
            is_same = name == id_name and (field, name) != (log.counter, "id")
            yield _by_field(log, field, items.frame["id"], is_id=is_same or not is_number)


def _has_ids(items: Dataset) -> bool:
    """Whether the ids are the data's own, and not the rows' numbers that stand in for them."""
    return "id" in items.given


def _same_column(items: Dataset, field: str) -> str | None:
    """Find a further column of the data that has the field's name, and tells the items apart."""
    name = last_part(field)
    if name == "id" or name not in items.frame.columns:
        return None
    cells = items.frame[name]
    return name if cells.dtype == pl.String and cells.is_unique().all() else None


def _by_field(log: Log, field: str, known: pl.Series, is_id: bool = False) -> _Way:
    places = {cell: at for at, cell in enumerate(known) if cell}
    cells = log.frame.select(tidy(pl.col(field))).to_series()
    return _Way(field, [places.get(cell) for cell in as_known(cells, known)], is_id)


def _by_position(log: Log, items: Dataset) -> _Way:
    if POSITION not in log.frame.columns:
        return _Way(_BY_POSITION, [None] * len(log.frame))
    position = pl.col(POSITION).cast(pl.Int64, strict=False)
    inside = pl.when(position.is_between(0, len(items.frame) - 1)).then(position)
    return _Way(_BY_POSITION, log.frame.select(inside).to_series().to_list())


def _by_question(log: Log, clues: Clues) -> _Way:
    return _Way(_BY_QUESTION, [clues.only_item(row) for row in range(len(log.frame))])


def _matched(way: _Way) -> int:
    return len(way.places) - way.places.count(None)


def _differences(clues: Clues, way: _Way) -> dict[int, Difference]:
    found = {row: clues.difference(row, at) for row, at in enumerate(way.places) if at is not None}
    return {row: difference for row, difference in found.items() if difference}


def _agreed(log: Log, ways: list[_Way]) -> _Way:
    for way in ways:
        if way.places != ways[0].places:
            problem = f"{ways[0].name} and {way.name} both fit the data, and give different items"
            raise TableError([Fault(log.file, problem, _NAME_IT)])
    return ways[0]


def _require_complete(log: Log, items: Dataset, way: _Way) -> None:
    if None not in way.places:
        return
    row = way.places.index(None)
    cell = f" '{shorten(log.frame[way.name][row] or '')}'" if way.name in log.fields else ""
    share = _share(way.places.count(None), way)
    problem = f"its {way.name}{cell} gives no item of the data ({share})"
    remedy = (
        f"Give the data that the tool had. These ids start with {listing(items.frame['id'][:3])}. "
        f"{_NAME_IT}"
    )
    raise TableError([Fault(log.file, problem, remedy, log.frame[ROW][row])])


def _require_no_difference(log: Log, items: Dataset, clues: Clues, way: _Way) -> None:
    if differences := _differences(clues, way):
        remedy = "Give the data that the tool had"
        if not any(one.is_certain for one in differences.values()):
            remedy += f". If it was only edited since, pass --replies-column id={way.name}"
        raise _contradiction(log, items, way, differences, remedy)


def _contradiction(
    log: Log, items: Dataset, way: _Way, differences: dict[int, Difference], remedy: str
) -> TableError:
    row, first = max(differences.items(), key=lambda pair: pair[1].is_certain)
    item = items.frame["id"][way.places[row] or 0]
    problem = (
        f"by its {way.name} this is a reply to the item '{shorten(item)}', but it has "
        f"{_DIFFERENCES[first.what]} ({_share(len(differences), way)})"
    )
    if first.what == "order":
        remedy = "Give data with the options as the model saw them, or run it without shuffling"
    return TableError([Fault(log.file, problem, remedy, log.frame[ROW][row])])


def _share(rows: int, way: _Way) -> str:
    return f"{rows:,} of {count(len(way.places), 'row')} cannot be matched"
