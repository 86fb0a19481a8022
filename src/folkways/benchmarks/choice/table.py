"""Gather a question's options and pictures from the columns that a table has them in."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from string import ascii_lowercase

import polars as pl

from folkways.core.errors import Fault
from folkways.core.metric import BLANK
from folkways.data.tables.cells import read_entries
from folkways.data.tables.raw import CellError
from folkways.data.tables.read import Table
from folkways.data.tables.schema import FILE
from folkways.text.option_labels import MOST_OPTIONS

MOST_PICTURES = 12
PICTURES = ("image", *(f"image_{number}" for number in range(MOST_PICTURES + 1)))
OPTION_COLUMNS = tuple(f"option_{number}" for number in range(1, MOST_OPTIONS + 1))

_LIST = r"(?s)^\[.*\]$"
_NUMBERED_OPTION = re.compile(r"(?:option|choice)_?([0-9]{1,2}|[a-z])")


def gather_options(table: Table) -> None:
    """Leave each question's options in the list `options`, and flag those with too few."""
    table.frame = table.frame.drop(name for name in OPTION_COLUMNS if name not in table.given)
    names = _option_columns(table)
    if "options" in table.given and len(names) > 1:
        _flag_column(table, names[0], "the options are also in the column options", "Keep one")
    elif len(names) > 1:
        for name in set(names) - set(OPTION_COLUMNS):  # those were checked as they were read
            table.flag_sheet_errors(name)
        rows = table.frame.select(names).rows()
        lists = pl.Series("options", map(_without_empty_end, rows), pl.List(pl.String))
        table.frame = table.frame.drop(names).with_columns(lists)
        table.given = table.given - set(names) | {"options"}
    elif "options" not in table.given:
        remedy = "Add it as a list, or add the columns A, B, ... or option_1, option_2, ..."
        _flag_column(table, "options", "this column is missing", remedy)
        return

    number = pl.col("options").list.len().fill_null(0)
    few = ("a question needs two options or more", 'Write ["one", "two"] or one|two')
    many = (f"a question can have at most {MOST_OPTIONS} options", "Remove some")
    table.flag(number < 2, "options", lambda _: few)
    table.flag(number > MOST_OPTIONS, "options", lambda _: many)


def gather_pictures(table: Table) -> None:
    """Drop the numbered columns that the table lacks, and flag any beyond the last."""
    if table.frame["image"].str.contains(_LIST).any():
        _spread_lists(table)
    table.frame = table.frame.drop(name for name in PICTURES[1:] if name not in table.given)
    for name in sorted(table.given - set(PICTURES)):
        if re.fullmatch(r"image_?[0-9]+", name):
            problem = f"the pictures' columns end at image_{MOST_PICTURES}"
            _flag_column(table, name, problem, "Use fewer pictures, or rename the column")


def _spread_lists(table: Table) -> None:
    """Move the pictures that the column `image` lists to the numbered columns."""
    lists = []
    errors = {}
    for at, cell in enumerate(table.frame["image"]):
        try:
            lists.append(read_entries(cell) if re.search(_LIST, cell or "") else [cell])
        except CellError as error:
            lists.append([])
            errors[at] = error
    table.flag_rows("image", errors)
    if table.given & set(PICTURES[1:]):
        _flag_column(table, "image", "pictures are both listed and in numbered columns", "Keep one")
    names = [f"image_{number}" for number in range(1, max(map(len, lists)) + 1)]
    cells = zip_longest(*lists)
    columns = (pl.Series(name, own, pl.String) for name, own in zip(names, cells, strict=True))
    table.frame = table.frame.with_columns(*columns, image=pl.lit(None, pl.String))
    table.frame = table.frame.with_columns(pl.col(names).replace("", None))
    table.given |= set(names)


def fill_countries(table: Table) -> None:
    """A table may name no country at all, but not only some."""
    if table.frame["country"].count():
        empty = ("this cell is empty", "Fill it in, or remove the row")
        table.flag(pl.col("country").is_null(), "country", lambda _: empty)
    else:
        table.frame = table.frame.with_columns(country=pl.lit(BLANK))


def _option_columns(table: Table) -> list[str]:
    """Find the columns A, B, ... or option_1, option_2, ..., in order."""
    numbered = {
        found[1].lstrip("0") or "0": name
        for name in table.given
        if (found := _NUMBERED_OPTION.fullmatch(name))
    }
    by_mark = numbered if len(numbered) > 1 else {name: name for name in table.given}
    marks: Sequence[str] = ascii_lowercase
    if numbered.keys() & {"0", "1"} and len(numbered) > 1:
        marks = [str(number) for number in range("0" not in numbered, 100)]

    end = next((at for at, mark in enumerate(marks) if mark not in by_mark), len(marks))
    # Other columns may have a single letter for their name, so only the next one is suspect.
    beyond = marks[end + 1 :] if len(numbered) > 1 else marks[end + 1 : end + 2]
    if stray := [
        by_mark[mark] for mark in beyond if mark in by_mark and "options" not in table.given
    ]:
        problem = f"the column of option {marks[end].upper()} is missing before this one"
        _flag_column(table, stray[0], problem, "Add it, or rename this one")
    return [by_mark[mark] for mark in marks[:end]]


def _without_empty_end(cells: Sequence[str | None]) -> list[str]:
    """A question with fewer options than the table has columns leaves the last ones empty."""
    last = max((at for at, cell in enumerate(cells) if cell), default=-1)
    return [cell or "" for cell in cells[: last + 1]]


def _flag_column(table: Table, column: str, problem: str, remedy: str) -> None:
    table.faults.append(Fault(table.frame[FILE][0], problem, remedy, None, column))
