"""Refuse a table that would take far more memory than its file suggests."""

from pathlib import Path

from folkways.core.errors import Fault, TableError
from folkways.data.limits import MAX_COLUMNS, MAX_EXPANDED_BYTES, MAX_EXPANSION

# What even an empty cell or row takes while it is read.
_CELL_BYTES = 16
_ROW_BYTES = 64
_COPIES_OF_TEXT = 2


def check_columns(file: str, row: int | None, columns: int) -> None:
    """Raise `TableError` if a table has too many columns."""
    if columns > MAX_COLUMNS:
        problem = f"the table passes the limit of {MAX_COLUMNS:,} columns"
        raise TableError([Fault(file, problem, "Remove those that are not needed", row)])


class Allowance:
    """The memory that one file's table may take."""

    def __init__(self, path: Path) -> None:
        self.file = str(path)
        self._bytes = max(MAX_EXPANDED_BYTES, MAX_EXPANSION * path.stat().st_size)

    def check(self, rows: int = 0, cells: int = 0, text: int = 0) -> None:
        """Raise `TableError` unless it holds so many rows, cells and bytes of text."""
        if rows * _ROW_BYTES + cells * _CELL_BYTES + text * _COPIES_OF_TEXT > self._bytes:
            problem = f"the table expands beyond the limit of {self._bytes // 10**6:,} MB"
            remedy = "Remove the rows and columns that are not needed, or save it as CSV"
            raise TableError([Fault(self.file, problem, remedy)])
