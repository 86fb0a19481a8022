"""Read Parquet. Its embedded pictures stay in the file until they are needed."""

import hashlib
import io
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from folkways.core.errors import Fault, MediaError, TableError
from folkways.core.request import Media
from folkways.core.wording import shorten
from folkways.data.limits import MAX_CELL_BYTES
from folkways.data.tables.raw import EMBEDDED, RawTable, cell_text, frame_of, require_columns
from folkways.data.tables.schema import Schema
from folkways.data.tables.size import Allowance

_BATCH_ROWS = 64
_TIGHTLY_PACKED = 15
"""Ordinary text and pictures are not compressed by this factor."""
_CACHED_ROW_GROUPS = 2


class _CellAddress(NamedTuple):
    path: Path
    column: str
    row_group: int
    row: int
    """Within the row group."""


class _RowGroups:
    """Caches the row groups read last. Requests come in table order, so a few are enough."""

    def __init__(self) -> None:
        self._read_column = lru_cache(_CACHED_ROW_GROUPS)(_read_column)
        self._lock = threading.Lock()

    def cell(self, address: _CellAddress) -> Any:
        with self._lock:  # or each thread would read its own copy of a large row group
            cells = self._read_column(address.path, address.column, address.row_group)
        return cells[address.row].as_py()


def _read_column(path: Path, column: str, row_group: int) -> Any:
    with pq.ParquetFile(path) as file:
        return file.read_row_group(row_group, columns=[column]).column(0)


@dataclass(frozen=True)
class _EmbeddedPicture:
    name: str
    sha256: str
    groups: _RowGroups
    address: _CellAddress

    def digest(self) -> str:
        return self.sha256

    def open(self) -> BinaryIO:
        try:
            content = _content(self.groups.cell(self.address))
        except (OSError, IndexError, pa.ArrowException) as error:
            raise MediaError(f"{self.name} cannot be read: {error}") from None
        if content is None or hashlib.sha256(content).hexdigest() != self.sha256:
            raise MediaError(f"{self.name} changed during the run")
        return io.BytesIO(content)


class ParquetReader:
    """Reads the shards of one table, which share the memory for row groups."""

    def __init__(self) -> None:
        self._groups = _RowGroups()

    def __call__(self, path: Path, schema: Schema) -> RawTable:
        embedded: dict[str, Media] = {}
        try:
            with pq.ParquetFile(path) as file:
                require_columns(str(path), None, file.schema_arrow.names, schema)
                _check_stated_size(file.metadata, Allowance(path))
                frame = frame_of(path, enumerate(self._records(path, file, schema, embedded), 1))
        except (OSError, ValueError, OverflowError, pa.ArrowException) as error:
            problem = f"this is not a whole Parquet file ({shorten(str(error), 100)})"
            raise TableError([Fault(str(path), problem, "Export or download it again")]) from None
        return RawTable(frame, embedded=embedded)

    def _records(
        self, path: Path, file: Any, schema: Schema, embedded: dict[str, Media]
    ) -> Iterator[dict[str, str | None]]:
        """Yield each row's cells as text. A picture goes to `embedded`, under its cell's text."""
        pictures = schema.media_names
        fields = file.schema_arrow
        names = {}
        for field, name in zip(fields, schema.names(fields.names), strict=True):
            if name and (name in pictures or not _holds_bytes(field.type)):
                names[field.name] = name
        allowance = Allowance(path)
        text = 0
        for number, (row_group, row, values) in enumerate(_rows(file, list(names)), 1):
            cells = {}
            for column, name in names.items():
                value = values[column]
                if name in pictures and (content := _content(value)):
                    sha256 = hashlib.sha256(content).hexdigest()
                    value = EMBEDDED + sha256
                    label = f"{path.name}, row {number}"
                    address = _CellAddress(path, column, row_group, row)
                    embedded[value] = _EmbeddedPicture(label, sha256, self._groups, address)
                elif name in pictures and isinstance(value, dict):
                    value = value.get("path")
                cells[name] = cell_text(value)
            # A text that repeats is stored once, so the file does not state this size.
            text += sum(len(cell.encode()) for cell in cells.values() if cell)
            allowance.check(text=text)
            yield cells


def _check_stated_size(metadata: Any, allowance: Allowance) -> None:
    chunks = [chunk for at in range(metadata.num_row_groups) for chunk in _chunks(metadata, at)]
    cells = sum(chunk.num_values for chunk in chunks)
    text = sum(chunk.total_uncompressed_size for chunk in chunks)
    allowance.check(metadata.num_rows, cells, text)


def _chunks(metadata: Any, row_group: int) -> list[Any]:
    """The record of each column of a row group."""
    group = metadata.row_group(row_group)
    return [group.column(at) for at in range(group.num_columns)]


def _batch_rows(metadata: Any, row_group: int) -> int:
    """Take rows singly where each might repeat one huge cell."""
    may_be_huge = any(
        chunk.total_uncompressed_size
        > max(MAX_CELL_BYTES, _TIGHTLY_PACKED * chunk.total_compressed_size)
        for chunk in _chunks(metadata, row_group)
        if chunk.has_dictionary_page
    )
    return 1 if may_be_huge else _BATCH_ROWS


def _rows(file: Any, columns: list[str]) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Yield each row's row group, its index within that, and its values."""
    for row_group in range(file.num_row_groups):
        row = 0
        size = _batch_rows(file.metadata, row_group)
        for batch in file.iter_batches(size, row_groups=[row_group], columns=columns):
            for values in batch.to_pylist():
                yield row_group, row, values
                row += 1


def _content(cell: object) -> bytes | None:
    content = cell.get("bytes") if isinstance(cell, dict) else cell
    return content if isinstance(content, bytes) else None


def _holds_bytes(kind: Any) -> bool:
    return bool(pa.types.is_struct(kind) and kind.get_field_index("bytes") >= 0)
