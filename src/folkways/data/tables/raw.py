"""What every format's reader produces: named columns of text, with each row's place."""

import datetime
import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from folkways.core.errors import Fault, TableError
from folkways.core.problem import Problem
from folkways.core.request import Media
from folkways.core.wording import shorten, valid_unicode
from folkways.data.tables.schema import ROW, Schema
from folkways.data.tables.size import Allowance, check_columns

EMBEDDED = "embedded:"
"""Starts the cell of a picture that the table itself holds. Its hash follows."""
HEADER_SEARCH_ROWS = 100
_CHUNK_ROWS = 50_000

Cells = Sequence[str | None]


@dataclass
class RawTable:
    """One file's cells as text, before they are tidied and converted."""

    frame: pl.DataFrame
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    embedded: dict[str, Media] = field(default_factory=dict)
    """Pictures held in the file, by the text that stands in their cells."""
    has_decimal_commas: bool = False
    """Whether 2,5 is surely a number, as it is in a file whose separator is not the comma."""


class CellError(ValueError):
    """A cell that does not fit its column."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(problem)
        self.problem = problem
        self.remedy = remedy


def cell_text(value: object) -> str | None:
    """Write a typed cell as the text that a CSV would hold. A list becomes JSON."""
    match value:
        case str():
            return valid_unicode(value)
        case None:
            return None
        case bool():
            return str(value).lower()
        case float():
            return None if math.isnan(value) else repr(value).removesuffix(".0")
        case bytes():
            return value.decode(errors="replace")
        case list() | dict():
            return valid_unicode(json.dumps(value, ensure_ascii=False, default=str))
        case datetime.date():
            return value.isoformat()
    return str(value)


def frame_of(path: Path, records: Iterable[tuple[int, dict[str, str | None]]]) -> pl.DataFrame:
    """Build a frame of text from row numbers and their cells.

    It works in chunks, so that millions of rows are never Python strings all at once.
    """
    allowance = Allowance(path)
    chunks = [pl.DataFrame(schema={ROW: pl.Int64})]
    every_name: set[str] = set()
    total = 0
    remaining = iter(records)
    while chunk := list(islice(remaining, _CHUNK_ROWS)):
        rows = [cells for _, cells in chunk]
        names = dict.fromkeys(chain.from_iterable(rows))
        every_name.update(names)
        total += len(rows)
        check_columns(str(path), None, len(every_name))
        allowance.check(rows=total, cells=total * len(every_name))
        columns = [pl.Series(ROW, [number for number, _ in chunk])]
        for name in names:
            columns.append(pl.Series(name, [cells.get(name) for cells in rows], pl.String))
        chunks.append(pl.DataFrame(columns))
    return pl.concat(chunks, how="diagonal")


class Header(NamedTuple):
    """The row that is likeliest to be a table's header."""

    matches: int
    """How many of the schema's columns it names."""
    row: int
    """Its index, from 0."""


def find_header(rows: Sequence[Cells], schema: Schema) -> Header:
    """Find the first row that names the most columns of the schema. Titles may precede it."""
    if not rows:
        return Header(matches=0, row=0)
    scores = []
    for row in rows:
        filled = [cell for cell in row if cell and cell.strip()]
        scores.append((len(schema.matches(filled)), bool(filled)))
    best = max(scores)
    return Header(matches=best[0], row=scores.index(best))


def from_grid(path: Path, rows: Iterable[Cells], schema: Schema) -> RawTable:
    """Read rows of cells, numbered from 1 as a spreadsheet shows them."""
    file = str(path)
    remaining = iter(rows)
    top = list(islice(remaining, HEADER_SEARCH_ROWS))
    if not any(cell and cell.strip() for row in top for cell in row):
        raise TableError([Fault(file, "the file is empty", "Save the table again")])
    at = find_header(top, schema).row
    header = [cell or "" for cell in top[at]]
    require_columns(file, at + 1, header, schema)
    names = schema.names(header)
    if not any(names):
        raise TableError([Fault(file, "no column has a name", "Add a header", at + 1)])
    faults: list[Fault] = []
    last_named = max(index for index, name in enumerate(names) if name)

    def records() -> Iterator[tuple[int, dict[str, str | None]]]:
        for row, cells in enumerate(chain(top[at + 1 :], remaining), at + 2):
            if not any(cells) or cells == top[at]:  # joined exports repeat the header
                continue
            if stray := next((c for c in cells[last_named + 1 :] if c and c.strip()), None):
                problem = f"'{shorten(stray)}' stands beyond the last column"
                remedy = "Put quotes around a cell that holds the separator, or name the column"
                faults.append(Fault(file, problem, remedy, row, names[last_named]))
            yield row, {name: cell for name, cell in zip(names, cells, strict=False) if name}

    frame = frame_of(path, records())
    present = set(frame.columns)
    absent = [name for name in names if name and name not in present]
    Allowance(path).check(cells=len(frame) * (frame.width + len(absent)))
    return RawTable(frame.with_columns(**dict.fromkeys(absent, pl.lit(None, pl.String))), faults)


def require_columns(file: str, row: int | None, header: Sequence[str], schema: Schema) -> None:
    """Raise `TableError` if a header lacks a required column, or names one twice."""
    check_columns(file, row, sum(bool(cell.strip()) for cell in header))
    faults = schema.missing(file, row, header)
    for name, times in Counter(schema.names(header)).items():
        if name and times > 1:
            problem = "this column appears more than once"
            faults.append(Fault(file, problem, "Remove or rename one", row, name))
    if faults:
        raise TableError(faults)
