"""Read one table from its files, and list all that is wrong with it at once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Literal

import polars as pl

from folkways.core.errors import Fault, TableError
from folkways.core.problem import Problem
from folkways.core.request import Media
from folkways.core.wording import shorten
from folkways.data.frames import held_frame
from folkways.data.limits import MAX_CELL_BYTES
from folkways.data.tables.cells import Notation, convert, tidy, unmatched_labels
from folkways.data.tables.delimited import read_delimited
from folkways.data.tables.encoding import refuse_stream
from folkways.data.tables.from_frame import read_frame
from folkways.data.tables.json_rows import read_json
from folkways.data.tables.raw import CellError, RawTable
from folkways.data.tables.schema import FILE, ROW, THEIRS, Column, Dialect, Schema
from folkways.data.tables.times import latest_sure_time
from folkways.data.tables.workbook import read_workbook
from folkways.data.tables.workbook_scan import UNCALCULATED

TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx")

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .xls
_LFS_POINTER = b"version https://git-lfs."

_FAULTS_LISTED = 100_000
"""For one kind of fault in one column. Millions of them would fill the memory."""

_SHEET_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!")

_Reader = Callable[[Path, Schema], RawTable]


@dataclass
class Table:
    """Every column of the schema, the file's other columns as text, and each row's place."""

    frame: pl.DataFrame
    given: set[str] = field(default_factory=set)
    """The columns that the file itself has."""
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    embedded: dict[str, Media] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    """The ids of rows that were read, and are not used."""
    dialect: Dialect | None = None
    """The published layout that it was translated from."""
    index_from: int | None = None
    """Whether numbers that point into a list count from 0 or from 1, if that is known."""
    has_decimal_commas: bool = False

    def flag(
        self,
        where: pl.Expr,
        column: str,
        describe: Callable[[str], tuple[str, str]],
        kind: str = "bad_table",
    ) -> None:
        """Note a fault in each row where `where` holds. `describe` gives problem and remedy."""
        ids = pl.col("id") if "id" in self.frame.columns else pl.lit(None)
        rows = self.frame.filter(where).select(FILE, ROW, _id=ids, _cell=pl.col(column))
        for file, row, item, cell in rows.head(_FAULTS_LISTED).iter_rows():
            problem, remedy = describe(cell)
            named = (item,) if item else ()
            self.faults.append(Fault(file, problem, remedy, row, column, kind, named))
        self._count_unlisted(rows, column, kind)

    def flag_rows(self, column: str, errors: Mapping[int, CellError]) -> None:
        """Note a fault in each of these rows, which are given by their index in the frame."""
        places = self.frame.select(FILE, ROW, "id")
        for at, error in islice(errors.items(), _FAULTS_LISTED):
            file, row, item = places.row(at)
            fault = Fault(file, error.problem, error.remedy, row, column, "bad_table", (item,))
            self.faults.append(fault)

    def flag_sheet_errors(self, column: str) -> None:
        """A spreadsheet takes a text that starts with - or = for a formula, and keeps its error."""
        self.flag(_is_sheet_error(column), column, _describe_error)

    def flag_repeats(self, key: Sequence[str], remedy: str) -> None:
        """Note a fault in each row whose `key` columns repeat those of an earlier row."""
        rows = self.frame.select(FILE, ROW, *key).drop_nulls(key[0])
        rows = rows.filter(pl.struct(key).is_duplicated())
        rows = rows.with_columns(_first=pl.col(ROW).first().over(key))
        repeats = rows.filter(~pl.struct(key).is_first_distinct())
        listed = repeats.select(FILE, ROW, key[0], "_first").head(_FAULTS_LISTED)
        for file, row, value, first in listed.iter_rows():
            problem = f"'{shorten(value)}' repeats row {first}"
            fault = Fault(file, problem, remedy, row, key[0], "duplicate_id", (value,))
            self.faults.append(fault)
        self._count_unlisted(repeats, key[0], "duplicate_id")

    def _count_unlisted(self, rows: pl.DataFrame, column: str, kind: str) -> None:
        if len(rows) > _FAULTS_LISTED:
            problem = f"{len(rows) - _FAULTS_LISTED:,} more rows have a fault that is not listed"
            self.faults.append(Fault(rows[FILE][0], problem, "Mend them too", None, column, kind))

    def raise_faults(self) -> None:
        """Raise `TableError` with every fault noted so far, if there is any."""
        if self.faults:
            raise TableError(self.faults, len(self.frame))


def read_table(files: Sequence[Path], schema: Schema) -> Table:
    """Read the files of one table, and convert its columns as the schema says.

    Faults that leave the table readable are collected, for the caller to add to and raise.
    """
    return convert_table(read_cells(files, schema), schema, str(files[0]))


def read_cells(files: Sequence[Path], schema: Schema) -> Table:
    """Read the files of one table as text, translated if they are in a published layout."""
    table = Table(pl.DataFrame())
    frames = []
    parquet_reader = cache(_new_parquet_reader)  # one for all the files, if any needs it
    table.has_decimal_commas = True
    for path in files:
        raw = _read_file(path, schema, parquet_reader)
        frames.append(raw.frame.with_columns(pl.lit(str(path), pl.Categorical).alias(FILE)))
        table.faults += raw.faults
        table.warnings += raw.warnings
        table.embedded |= raw.embedded
        table.has_decimal_commas &= raw.has_decimal_commas
    table.frame = pl.concat(frames, how="diagonal")
    table.index_from = schema.options.index_from
    _translate(table, schema)
    return table


def convert_table(table: Table, schema: Schema, file: str) -> Table:
    """Tidy a table of text, and convert its columns as the schema says."""
    table.given = set(table.frame.columns) - {FILE, ROW}
    _tidy(table, schema)
    if table.frame.is_empty():
        empty = Fault(file, "the table has no rows", "Add rows below the header")
        raise TableError([*table.faults, empty])
    table.warnings += unmatched_labels(table.frame, schema, file)
    notation = _notation(table, schema, table.has_decimal_commas)
    for column in schema.columns:
        _convert(table, column, schema, notation)
    return table


def kind_of_file(path: Path) -> Literal["frame", "parquet", "workbook", "text"]:
    """Tell a table's format by its first bytes, since a name may mislead. Raises `OSError`."""
    if held_frame(path):
        return "frame"
    start = _start_of(path)
    if start.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
        return "parquet"
    return "workbook" if start.startswith(_WORKBOOK_SIGNATURES) else "text"


def _start_of(path: Path) -> bytes:
    refuse_stream(path)
    with path.open("rb") as file:
        return file.read(len(_LFS_POINTER))


def _new_parquet_reader() -> _Reader:
    from folkways.data.tables.parquet import ParquetReader

    return ParquetReader()


def _read_file(path: Path, schema: Schema, parquet_reader: Callable[[], _Reader]) -> RawTable:
    if frame := held_frame(path):
        return read_frame(str(path), frame, schema)
    try:
        if _start_of(path) == _LFS_POINTER:
            problem = "this is only Git LFS's pointer to the file"
            raise TableError([Fault(str(path), problem, "Fetch the file with git lfs pull")])
        kind = kind_of_file(path)
        if kind == "parquet":
            read = parquet_reader()
            return read(path, schema)
        if kind == "workbook":
            return read_workbook(path, schema)
        if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
            return read_json(path, schema)
        if path.suffix.lower() in (*TABLE_SUFFIXES, ".txt", ".tab", ""):
            return read_delimited(path, schema)
    except OSError as error:
        problem = f"the file cannot be read ({error.strerror})"
        raise TableError([Fault(str(path), problem, "Check the path")]) from None
    remedy = "Save it as CSV, TSV, JSON, JSON Lines, Parquet or xlsx"
    raise TableError([Fault(str(path), f"'{path.suffix}' is not a table format", remedy)])


def _translate(table: Table, schema: Schema) -> None:
    """Put a table that is in a published layout into ours."""
    header = [name.removeprefix(THEIRS) for name in table.frame.columns if name.startswith(THEIRS)]
    table.dialect = schema.dialect_of(header)
    if table.dialect is None:
        return
    theirs = table.frame.select(FILE, ROW, *(pl.col(THEIRS + name).alias(name) for name in header))
    table.frame = table.dialect.translate(theirs)
    if table.dialect.index_from is not None:
        table.index_from = table.dialect.index_from


def _tidy(table: Table, schema: Schema) -> None:
    """Refuse huge cells, clean the text, and drop empty rows."""
    verbatim = {column.name for column in schema.columns if column.kind == "verbatim"}
    for name in sorted(table.given):
        if not (table.frame[name].str.len_bytes() >= MAX_CELL_BYTES).any():
            continue
        huge = pl.col(name).str.len_bytes() >= MAX_CELL_BYTES
        table.flag(huge, name, lambda _: ("this cell reaches the limit of 1 MB", "Shorten it"))
        table.frame = table.frame.with_columns(
            pl.when(huge).then(pl.col(name).str.head(20)).otherwise(name).alias(name)
        )
    frame = table.frame.with_columns(tidy(pl.col(name)) for name in table.given - verbatim)
    filled = [pl.col(name).str.contains(r"\S") for name in table.given]
    frame = frame.filter(pl.any_horizontal(False, *filled))
    absent = (column.name for column in schema.columns if column.name not in table.given)
    table.frame = frame.with_columns(**dict.fromkeys(absent, pl.lit(None, pl.String)))


def _notation(table: Table, schema: Schema, has_decimal_commas: bool) -> Notation:
    names = [column.name for column in schema.columns if column.kind == "times"]
    times = {cell for name in names for cell in table.frame[name].drop_nulls().unique()}
    return Notation(has_decimal_commas, latest_sure_time(times, has_decimal_commas))


def _convert(table: Table, column: Column, schema: Schema, notation: Notation) -> None:
    cells = pl.col(column.name)
    if column.required and not column.may_be_empty:
        empty = ("this cell is empty", "Fill it in, or remove the row")
        table.flag(cells.is_null(), column.name, lambda _: empty)
    table.flag_sheet_errors(column.name)
    is_error = _is_sheet_error(column.name)
    relabel = schema.options.labels
    converted, bad_cells = convert(table.frame[column.name], column, relabel, notation)
    if bad_cells:
        table.flag(cells.is_in(list(bad_cells)) & ~is_error, column.name, bad_cells.__getitem__)
    table.frame = table.frame.with_columns(converted)


def _is_sheet_error(column: str) -> pl.Expr:
    return pl.col(column).is_in([*_SHEET_ERRORS, UNCALCULATED])


def _describe_error(cell: str) -> tuple[str, str]:
    if cell == UNCALCULATED:
        remedy = "Save the workbook in a spreadsheet program, or type the value as text"
        return "this is a formula whose result is not stored", remedy
    return f"'{cell}' is a spreadsheet's error", "Type the value again as text, or empty the cell"
