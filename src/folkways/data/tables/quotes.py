"""Tell a quoted cell from rows that two stray quotes have joined.

A reply that starts with " and a later one that ends with 5" are, by the rules of CSV, one cell.
What gives them away is that the lines between them are rows of the table.
"""

import re
from collections.abc import Sequence

_LINE_END = re.compile(r"\r\n?|\n")


class RowShape:
    """What a line looks like if it is a row of one table."""

    def __init__(self, header: str, separator: str) -> None:
        self._is_tab = separator == "\t"
        # Prose has a space after a comma, and a row has none unless its header has.
        is_spaced = self._is_tab or f"{separator} " in header
        self._separator = re.compile(re.escape(separator) + ("" if is_spaced else "(?! )"))
        self._width = header.count(separator) + 1

    def is_joined(self, lines: Sequence[str], cells: Sequence[str]) -> bool:
        """Whether `cells`, which were read from `lines`, seem to hold several rows or cells."""
        if len(lines) == 1:
            return self._is_tab and len(cells) < lines[0].count("\t") + 1 == self._width
        rows = [self._separator.split(line) for line in lines if line.strip()]
        if self._width > 2 and all(len(row) == self._width for row in rows):
            return True
        return any(self._holds_rows(cells, at) for at in range(len(cells)))

    def _holds_rows(self, cells: Sequence[str], at: int) -> bool:
        """Whether a cell's further lines start as its own row does, or end so if it is first."""
        lines = [line for line in _LINE_END.split(cells[at]) if line.strip()]
        if len(lines) < 2 or len(cells) < 2:
            return False
        rows = [self._separator.split(line) for line in lines]
        if at == 0:
            own = _look(cells[1])
            return all(len(row) == len(cells) and _look(row[1]) == own for row in rows[:-1])
        own = _look(cells[0])
        alike = [len(row) > at and _look(row[0]) == own for row in rows[1:]]
        return alike[-1] and len(rows[-1]) == at + 1 and 2 * sum(alike) >= len(alike)


def _look(cell: str) -> tuple[bool, bool, bool]:
    """What the cells of a column, such as its ids, are likely to have in common."""
    return any(map(str.isdigit, cell)), len(cell.split()) > 1, not cell.strip()
