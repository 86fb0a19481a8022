"""Read JSON and JSON Lines. Numbers keep the spelling that they have in the file."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from folkways.core.errors import Fault, TableError
from folkways.data.limits import MAX_JSON_DEPTH
from folkways.data.tables.encoding import detect_encoding, open_text
from folkways.data.tables.raw import RawTable, cell_text, frame_of, require_columns
from folkways.data.tables.schema import ROW, Schema
from folkways.data.tables.size import Allowance, check_columns

_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class JsonError(ValueError):
    """Text that cannot be parsed. `line` is None where it is too deeply nested to try."""

    def __init__(self, problem: str, remedy: str, line: int | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.remedy = remedy
        self.line = line


def parse_json(text: str) -> Any:
    """Parse JSON, leaving its numbers as text. Raises `JsonError`."""
    if text.count("[") + text.count("{") >= MAX_JSON_DEPTH:
        brackets = re.findall(r"[\[\]{}]", _STRING.sub("", text))
        depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets)
        if any(depth >= MAX_JSON_DEPTH for depth in depths):
            problem = f"the JSON reaches the limit of nesting {MAX_JSON_DEPTH} deep"
            raise JsonError(problem, "Flatten it")
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        problem = f"this is not valid JSON ({error.msg}, character {error.colno})"
        raise JsonError(problem, "Mend it there, or export the file again", error.lineno) from None


def read_json(path: Path, schema: Schema) -> RawTable:
    """Read a table from a JSON document or from JSON Lines."""
    encoding, warnings = detect_encoding(path, schema.options.encoding)
    file = str(path)
    faults: list[Fault] = []
    is_lines = _is_lines(path, encoding)
    values = read_lines(path, encoding, faults) if is_lines else _whole(path, encoding)
    header: dict[str, str] = {}  # each column's name, with its key in the file

    def records() -> Iterator[tuple[int, dict[str, str | None]]]:
        column_names = cache(schema.names)
        keys: tuple[str, ...] = ()
        names: list[str] = []
        for row, value in values:
            if not isinstance(value, dict):
                remedy = 'Write each row as {"column": "value", ...}'
                faults.append(Fault(file, "this row is not an object", remedy, row))
                continue
            if tuple(value) != keys:  # most rows have the keys of the row before
                keys = tuple(value)
                check_columns(file, row, len(keys))
                names = column_names(keys)
                header.update(zip(names, keys, strict=True))
            cells = dict(zip(names, map(cell_text, value.values()), strict=True))
            if len(cells) < len(keys) and "" not in cells:
                twice = next(name for name in cells if names.count(name) > 1)
                faults.append(Fault(file, "this key appears twice", "Remove one", row, twice))
            cells.pop("", None)
            yield row, cells

    frame = frame_of(path, records())
    if frame.columns == [ROW]:
        raise TableError(faults or [Fault(file, "the file has no rows", "Export it again")])
    try:
        require_columns(file, None, list(header.values()), schema)
    except TableError as error:
        raise TableError(faults + error.faults) from None
    return RawTable(frame, faults, warnings)


def _is_lines(path: Path, encoding: str) -> bool:
    """Tell JSON Lines from JSON by content, as either is often saved under the other's suffix."""
    with open_text(path, encoding) as file:
        filled = (line.strip() for line in file if line.strip())
        first = next(filled, "")
        second = next(filled, "")
    if first == "{" or first.startswith("["):
        return False
    return path.suffix.lower() != ".json" or (first.endswith("}") and bool(second))


def read_lines(path: Path, encoding: str, faults: list[Fault]) -> Iterator[tuple[int, Any]]:
    """Parse each line of JSON Lines, and add a fault for each that is broken."""
    with open_text(path, encoding) as file:
        for row, line in enumerate(file, 1):
            if text := line.strip().lstrip("\ufeff"):
                try:
                    yield row, parse_json(text)
                except JsonError as error:
                    faults.append(Fault(str(path), error.problem, error.remedy, row))


def _whole(path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    try:
        with open_text(path, encoding) as file:
            document = parse_json(file.read().rstrip() or "[]")
    except JsonError as error:
        raise TableError([Fault(str(path), error.problem, error.remedy, error.line)]) from None
    return enumerate(_rows_of(path, document), 1)


def _rows_of(path: Path, document: Any) -> list[Any]:
    """Find the rows in a document: a list of them, an object around one, or their columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    tables = {
        key: value
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    if len(tables) > 1:
        problem = f"the file holds several lists of rows ({', '.join(tables)})"
        raise TableError([Fault(str(path), problem, "Save the one to use as a file of its own")])
    if tables:
        [rows] = tables.values()
        return rows
    columns = list(document.values())
    if columns and all(map(_is_pandas_column, columns)):
        Allowance(path).check(cells=len(columns) * len(columns[0]))
        return [{name: cells.get(at) for name, cells in document.items()} for at in columns[0]]
    if all(isinstance(c, list) and len(c) == len(columns[0]) for c in columns):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*columns, strict=True)]
    return [document]


def _is_pandas_column(value: object) -> bool:
    """Whether this maps row numbers to cells, as pandas writes a column."""
    return isinstance(value, dict) and "".join(value).isdigit()
