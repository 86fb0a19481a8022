"""Read CSV and TSV, with any common separator."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from folkways.core.errors import Fault, TableError
from folkways.data.limits import MAX_COLUMNS
from folkways.data.tables.encoding import detect_encoding, open_text
from folkways.data.tables.quotes import RowShape
from folkways.data.tables.raw import HEADER_SEARCH_ROWS, Header, RawTable, find_header, from_grid
from folkways.data.tables.schema import Schema

_SEPARATORS = ",\t;|"
_FENCE = re.compile(r"```\w*\s*")
_END_OF_QUOTED_LINES = re.compile(r'[^\t"]*+(?:""[^\t"]*+)*+"(?:\t|\s*$)')
"""A line on which a properly quoted cell ends. Without quoting it would pass for a row."""
_JOINED = 'a quote (") opens here, and what it encloses looks like further rows or cells'
_JOINED_REMEDY = (
    'If the quote is part of the text, put quotes around that cell and double it ("""). '
    "If all that is one cell, save the table as xlsx or JSON Lines"
)


class _QuoteError(TableError):
    """A quote is not closed where its cell ends."""


def read_delimited(path: Path, schema: Schema) -> RawTable:
    """Read a delimited file, with the separator under which its header fits the schema best."""
    encoding, warnings = detect_encoding(path, schema.options.encoding)
    # Our own limit on a cell is checked later, where the column can be named.
    csv.field_size_limit(2**31 - 1)

    def lines() -> Iterator[str]:
        with open_text(path, encoding, newline="") as file:
            yield from (line.replace("\0", "") for line in file)

    top = list(islice(lines(), HEADER_SEARCH_ROWS))
    separator = max(_SEPARATORS, key=lambda candidate: _header_score(top, candidate, schema))
    shape = RowShape(top[_header(top, separator, schema).row] if top else "", separator)
    try:
        table = from_grid(path, _rows(path, lines(), separator, shape), schema)
    except _QuoteError:
        if separator != "\t":
            padding = re.compile(rf'(?<=") +(?=[{separator}\r\n]|$)')
            rows = _rows(path, (padding.sub("", line) for line in lines()), separator, shape)
        elif any(map(_END_OF_QUOTED_LINES.match, lines())):
            raise
        else:  # many programs write TSV with no quoting at all
            rows = _rows(path, lines(), separator, shape, quoted=False)
        table = from_grid(path, rows, schema)
    table.warnings += warnings
    table.has_decimal_commas = separator != ","
    return table


def _header(lines: list[str], separator: str, schema: Schema) -> Header:
    return find_header([line.split(separator, MAX_COLUMNS) for line in lines], schema)


def _header_score(lines: list[str], separator: str, schema: Schema) -> tuple[int, int]:
    """Rank a separator by the known columns that it gives, and then by all of them."""
    if not lines:
        return 0, 0
    header = _header(lines, separator, schema)
    return header.matches, lines[header.row].count(separator)


def _rows(
    path: Path, lines: Iterable[str], separator: str, shape: RowShape, quoted: bool = True
) -> Iterator[list[str]]:
    row_lines: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            row_lines.append(line)
            yield line

    reader = csv.reader(
        noted(),
        delimiter=separator,
        quotechar='"' if quoted else None,
        skipinitialspace=True,
        strict=True,
    )
    row = 0
    try:
        for cells in reader:
            row += 1
            if '"' in row_lines[0] and shape.is_joined(row_lines, cells):
                raise TableError([Fault(str(path), _JOINED, _JOINED_REMEDY, row)])
            row_lines.clear()
            is_code_fence = len(cells) == 1 and _FENCE.fullmatch(cells[0])
            yield [] if is_code_fence else cells
    except csv.Error:
        problem = "a cell opens a quote that is not closed where the cell ends"
        remedy = 'Close the quote, and double any quote inside the cell ("")'
        raise _QuoteError([Fault(str(path), problem, remedy, row + 1)]) from None
