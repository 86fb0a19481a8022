"""The columns that a table should have, and how a file's header maps onto them."""

import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from typing import Literal

import polars as pl
import regex

from folkways.core.credit import Credit
from folkways.core.errors import Fault, InputError, unknown
from folkways.core.wording import listing, shorten

Kind = Literal[
    "text",
    "verbatim",
    "list",
    "entries",
    "integer",
    "number",
    "label",
    "name",
    "country",
    "picture",
    "video",
    "times",
]

# A user's column never starts with an underscore: `column_name` removes it.
FILE = "_file"
ROW = "_row"
THEIRS = "_theirs:"
"""Stands before each header cell of a table in a `Dialect`, until it is translated."""
YES_NO = dict.fromkeys(("true", "1", "1.0", "yes", "y"), "true") | (
    dict.fromkeys(("false", "0", "0.0", "no", "n"), "false")
)


@dataclass(frozen=True)
class Column:
    """A column that a task reads. Its kind says how its cells are checked and converted."""

    name: str
    kind: Kind = "text"
    required: bool = False
    may_be_empty: bool = False
    """Whether a required column may have empty cells."""
    aliases: tuple[str, ...] = ()
    labels: Mapping[str, str] | None = None
    """For a label: each accepted spelling with its meaning. None accepts any."""


@dataclass(frozen=True)
class TableOptions:
    """How to read a team's own table as it is. Each pair is ours, then theirs."""

    columns: Sequence[tuple[str, str]] = ()
    labels: Sequence[tuple[str, str]] = ()
    sheet: str | None = None
    encoding: str | None = None
    labels_for_others: Sequence[tuple[str, str]] = ()
    """Those of `labels` that are meant for another table, and so need not match in this one."""
    index_from: int | None = None
    """Whether numbers that point into a list count from 0 or from 1."""
    column_option: str = "--column"
    """The option that messages advise for naming a column."""


@dataclass(frozen=True)
class Dialect:
    """The layout in which others publish a table. It is known by its header."""

    signature: Sequence[str]
    """Header cells that every such file has, in their exact spelling."""
    translate: Callable[[pl.DataFrame], pl.DataFrame]
    """From their columns of text to ours. It keeps each row's `FILE` and `ROW`."""
    pictures: Sequence[str] = ()
    """Their columns that may hold the pictures themselves."""
    index_from: int | None = None
    credit: Credit | None = None
    unless: Sequence[str] = ()
    """Columns that no such file has."""
    yields_to_columns: bool = True
    """Whether a table is read as it is once the user names any of its columns."""

    def fits(self, header: Collection[str]) -> bool:
        has_signature = all(cell in header for cell in self.signature)
        return has_signature and not any(column_name(cell) in self.unless for cell in header)


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """Turn a header cell into a column's name: "Age Group " becomes "age_group"."""
    folded = unicodedata.normalize("NFKC", header).casefold()
    return str(regex.sub(r"[^\p{L}\p{M}\p{N}]+", "_", folded).strip("_"))


def _key(header: str) -> str:
    return column_name(header).replace("_", "")


@dataclass(frozen=True)
class Schema:
    """The columns that are expected, with the user's options for finding them in a file."""

    columns: Sequence[Column]
    options: TableOptions = field(default_factory=TableOptions)
    dialects: Sequence[Dialect] = ()

    def __post_init__(self) -> None:
        names = [column.name for column in self.columns]
        for ours, _ in self.options.columns:
            if column_name(ours) not in names:
                raise unknown("column in --column OURS=THEIRS", ours, names)
        for column in self.columns:
            if len(self._theirs(column)) > 1:
                raise InputError(f"--column names {column.name} twice. Join those columns with |.")

    @property
    def media_names(self) -> set[str]:
        """What `names` calls the columns of pictures and clips."""
        own = {column.name for column in self.columns if column.kind in ("picture", "video")}
        return own | {THEIRS + name for dialect in self.dialects for name in dialect.pictures}

    def dialect_of(self, header: Collection[str]) -> Dialect | None:
        """Recognise a published layout, unless the user says how to read the columns."""
        fitting = (one for one in self.dialects if one.fits(header))
        is_named = bool(self.options.columns)
        return next((one for one in fitting if not (is_named and one.yields_to_columns)), None)

    def matches(self, header: Collection[str]) -> dict[str, str]:
        """Map each header cell that is one of our columns to our name for it."""
        if self.dialect_of(header):
            return {cell: THEIRS + cell for cell in header}
        cells = {_key(cell): cell for cell in header if len(cell) < 200}
        found: dict[str, str] = {}
        # Columns that the user mapped with --column choose their cells first.
        for column in sorted(self.columns, key=lambda column: not self._theirs(column)):
            for name in self._theirs(column) or [column.name, *column.aliases]:
                cell = cells.get(_key(name))
                if cell is not None and cell not in found:
                    found[cell] = column.name
                    break
        return found

    def names(self, header: Sequence[str]) -> list[str]:
        """Give each header cell its column's name. Columns that are not ours are kept."""
        if self.dialect_of(header):
            return [cell and THEIRS + cell for cell in header]
        ours = {column.name for column in self.columns}
        matched = {_key(cell): name for cell, name in self.matches(header).items()}
        names = []
        for cell in header:
            name = column_name(cell)
            if _key(cell) in matched:
                name = matched[_key(cell)]
            elif name in ours:  # another cell stands for that column
                name = f"their_{name}"
            names.append(name)
        return names

    def missing(self, file: str, row: int | None, header: Sequence[str]) -> list[Fault]:
        """List a fault for each column, required or named by --column, that a header lacks."""
        if self.dialect_of(header):
            return []
        matches = self.matches(header)
        spare = [shorten(cell) for cell in header if cell.strip() and cell not in matches]
        has = listing((shorten(cell, 30) for cell in header if cell.strip()), 12) or "none"
        option = self.options.column_option
        faults = []
        for column in self.columns:
            theirs = self._theirs(column)
            if column.name in matches.values() or not (column.required or theirs):
                continue
            close = get_close_matches(column.name, spare, n=1) or ["THEIRS"]
            faults.append(
                Fault(
                    file,
                    f"this column is missing (found: {has})",
                    f"Add it, or name yours with {option} {column.name}={close[0]}",
                    row,
                    theirs[0] if theirs else column.name,
                )
            )
        return faults

    def _theirs(self, column: Column) -> list[str]:
        """List the header cells that --column gives for one of our columns."""
        return [theirs for ours, theirs in self.options.columns if column_name(ours) == column.name]
