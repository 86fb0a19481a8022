"""Read Excel workbooks."""

import zipfile
from pathlib import Path

import fastexcel
import polars as pl

from folkways.core.errors import Fault, TableError
from folkways.core.problem import Problem
from folkways.core.wording import listing, shorten
from folkways.data.tables.raw import HEADER_SEARCH_ROWS, Cells, RawTable, find_header, from_grid
from folkways.data.tables.schema import ROW, Schema
from folkways.data.tables.workbook_scan import UNCALCULATED, UNREADABLE, ErrorCells, scan

_DATE = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$"


def read_workbook(path: Path, schema: Schema) -> RawTable:
    """Read the sheet that --sheet names, or else the one that fits the schema."""
    wanted = schema.options.sheet
    try:
        errors = {}
        if zipfile.is_zipfile(path):
            errors = scan(path, lambda name: wanted is None or _is_named(name, wanted))
        workbook = fastexcel.read_excel(path.read_bytes())
        names = _wanted_sheets(path, workbook.sheet_names, wanted)
        sheets = {name: _rows(workbook, name, errors.get(name, {})) for name in names}
    except (fastexcel.FastExcelError, *UNREADABLE) as error:
        problem = f"this workbook cannot be read ({shorten(str(error), 100)})"
        remedy = "Save it again as .xlsx, without a password"
        raise TableError([Fault(str(path), problem, remedy)]) from None
    if not sheets:
        raise TableError([Fault(str(path), "this workbook has no sheet", "Save it again")])
    best = _best_sheet(path, sheets, schema)
    table = from_grid(path, sheets[best], schema)
    table.warnings += _date_warnings(path, table.frame, schema)
    return table


def _best_sheet(path: Path, sheets: dict[str, list[Cells]], schema: Schema) -> str:
    """Name the only sheet with every required column, or else the one that comes nearest."""
    matches = {}
    usable = []
    for name, rows in sheets.items():
        header = find_header(rows[:HEADER_SEARCH_ROWS], schema)
        matches[name] = header.matches
        if not header.matches:
            continue
        cells = [cell or "" for cell in rows[header.row]]
        if not schema.missing(name, None, cells):
            usable.append(name)
    if len(usable) > 1:
        problem = f"several sheets hold such a table ({listing(usable)})"
        raise TableError([Fault(str(path), problem, "Choose one with --sheet")])
    return usable[0] if usable else max(matches, key=matches.__getitem__)


def _date_warnings(path: Path, frame: pl.DataFrame, schema: Schema) -> list[Problem]:
    """Warn of answers, such as "21 March", that Excel has turned into dates."""
    warnings = []
    for column in schema.columns:
        if column.kind not in ("list", "verbatim") or column.name not in frame.columns:
            continue
        dates = frame.filter(pl.col(column.name).str.contains(_DATE))
        if len(dates):
            message = (
                f"{path}, row {dates[ROW][0]}, column '{column.name}': Excel stores this as "
                f"the date {dates[column.name][0]}, not as it shows it. Type it again as text."
            )
            warnings.append(Problem(kind="date_cell", message=message))
    return warnings


def _is_named(sheet: str, wanted: str) -> bool:
    return sheet.strip().casefold() == wanted.strip().casefold()


def _wanted_sheets(path: Path, names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return names
    chosen = [name for name in names if _is_named(name, wanted)]
    if not chosen:
        remedy = f"Give --sheet one of: {listing(names, 20)}"
        raise TableError([Fault(str(path), f"there is no sheet '{wanted}'", remedy)])
    return chosen[:1]


def _rows(workbook: fastexcel.ExcelReader, name: str, errors: ErrorCells) -> list[Cells]:
    sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    rows: list[Cells] = list(sheet.to_polars().rows())
    columns = [column.absolute_index for column in sheet.selected_columns]
    # Formulas that were filled down below the table make no rows.
    filled = {row for (row, _), error in errors.items() if error != UNCALCULATED}
    filled |= {row for row, _ in errors if row < len(rows) and any(rows[row])}
    for row in filled:
        cells = zip(columns, rows[row], strict=True)
        rows[row] = [errors.get((row, column), cell) for column, cell in cells]
    return rows
