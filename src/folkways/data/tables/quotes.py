"""Tell a quoted cell from rows that two stray quotes have joined.

A reply that starts with " and a later one that ends with 5" are, by the rules of CSV, one cell.
What gives them away is that the lines between them are rows of the table.
"""

import re
from collections.abc import Sequence

_LINE_END = re.compile(r"\r\n?|\n")
_THOUSANDS = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+[ .]")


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
        # One separator on each line may be chance, unless it is a tab and the lines are several.
        is_telling = self._width > 2 or (self._is_tab and len(rows) > 2)
        if is_telling and all(len(row) == self._width and row[0] for row in rows):
            return True
        return any(self._holds_rows(cells, at) for at in range(len(cells)))

    def _holds_rows(self, cells: Sequence[str], at: int) -> bool:
        """Whether a cell's further lines start as its own row does, or end so if it is first."""
        lines = [line for line in _LINE_END.split(cells[at]) if line.strip()]
        if len(lines) < 2 or len(cells) < 2:
            return False
        rows = [self._separator.split(line) for line in lines]
        if at == 0:
            return all(len(row) == len(cells) and _is_like(row[1], cells[1]) for row in rows[:-1])
        alike = [len(row) > at and _is_like(row[0], cells[0]) for row in rows[1:]]
        if sum(alike) == 1 and _THOUSANDS.match(lines[-1]):
            return False
        return len(rows[-1]) == at + 1 and 2 * sum(alike) >= len(alike)


def _is_like(cell: str, model: str) -> bool:
    """Whether a text could be in the same column as `model`, such as that of the ids."""
    lacks_digits = any(map(str.isdigit, model)) and not any(map(str.isdigit, cell))
    # Each is empty, one word, or several.
    return not lacks_digits and len(cell.split(maxsplit=1)) == len(model.split(maxsplit=1))
