"""Copy a pandas or polars frame, with each cell as the text that a file would hold."""

import datetime
import hashlib
import io
import math
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from PIL import Image, ImageOps

from folkways.core.errors import InputError
from folkways.core.hashing import digest
from folkways.data.frames import Cell, Frame
from folkways.data.media import BytesMedia
from folkways.data.tables.raw import cell_text

_Column = tuple[object, list[Any]]
_PNG_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")


def copy_frame(frame: Any) -> Frame:
    is_polars = isinstance(frame, pl.DataFrame | pl.LazyFrame)
    given = _polars_columns(frame) if is_polars else _pandas_columns(frame)
    header = [_header_cell(name) for name, _ in given]
    columns = [_cells(values) for _, values in given]
    hashes = [digest([_hashable(cell) for cell in column]) for column in columns]
    return Frame(header, columns, digest(header, hashes))


def plain(value: Any) -> Any:
    """Turn a value of numpy's or pandas' into Python's own, and every kind of gap into None."""
    if value is None or isinstance(value, str):
        return value
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    match value:
        case float() | np.floating():
            number = float(str(value))  # or 0.1 in 32 bits would become 0.10000000149
            return None if math.isnan(number) else number
        case np.datetime64():
            return value.astype("datetime64[us]").item()
        case np.timedelta64():
            return value.astype("timedelta64[us]").item()
        case np.generic() | np.ndarray(ndim=0):
            return plain(value.item())
        case list() | tuple() | np.ndarray() | pl.Series():
            return [plain(one) for one in value]
        case set() | frozenset():
            return sorted(map(plain, value), key=str)
        case Mapping():
            return {str(key): plain(one) for key, one in value.items()}
        case bytearray() | memoryview():
            return bytes(value)
    if pandas and isinstance(value, pandas.Series | pandas.api.extensions.ExtensionArray):
        return [plain(one) for one in value]  # as groupby(...).unique() leaves in a cell
    return value


def _polars_columns(frame: pl.DataFrame | pl.LazyFrame) -> list[_Column]:
    whole = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    whole = whole.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))
    return [(column.name, column.to_list()) for column in whole.iter_columns()]


def _pandas_columns(frame: Any) -> list[_Column]:
    """A named index is a column too. One without a name only numbers the rows."""
    columns = [(name, _values(column)) for name, column in frame.items()]
    index = []
    for level, name in enumerate(frame.index.names):
        if name is None:
            continue
        values = _values(frame.index.get_level_values(level))
        namesakes = (plain(own) for other, own in columns if other == name)
        if plain(values) not in namesakes:  # set_index(drop=False) leaves a copy
            index.append((name, values))
    return [*index, *columns]


def _values(column: Any) -> list[Any]:
    # tolist() is quicker, but would widen floats of 32 bits.
    return list(column.array if column.dtype.kind == "f" else column.tolist())


def _header_cell(name: object) -> str:
    levels = name if isinstance(name, tuple) else (name,)
    return " ".join(filter(None, (cell_text(plain(level)) for level in levels)))


def _cells(given: list[Any]) -> list[Cell]:
    values = [plain(value) for value in given]
    moments = [value for value in values if isinstance(value, datetime.datetime)]
    # pandas has no type for days, and keeps them as midnights.
    if moments and all(one.timetz() == datetime.time() for one in moments):
        values = [one.date() if isinstance(one, datetime.datetime) else one for one in values]
    return [_cell(value, row) for row, value in enumerate(values, 1)]


def _cell(value: object, row: int) -> Cell:
    match value:
        case str():
            return cell_text(str(value))
        case bytes():
            return value
        case Image.Image():
            return BytesMedia(f"row {row}", _as_png(value, row))
        case {"bytes": bytes(content)} if content:  # as the hub's data sets hold a picture
            return BytesMedia(f"row {row}", content)
        case {"bytes": _, "path": path}:
            return cell_text(path)
    return cell_text(value)


def _as_png(image: Image.Image, row: int) -> bytes:
    """PNG loses nothing, so the model sees the pixels that the user has."""
    file = io.BytesIO()
    try:
        upright = ImageOps.exif_transpose(image)
        if upright.mode not in _PNG_MODES:
            upright = upright.convert("RGB")
            upright.info.pop("icc_profile", None)  # it was for the other mode
        upright.save(file, "PNG", compress_level=1)
    except (OSError, ValueError) as error:
        raise InputError(f"The frame's picture in row {row} cannot be read ({error}).") from None
    return file.getvalue()


def _hashable(cell: Cell) -> object:
    if cell is None or isinstance(cell, str):
        return cell
    return [hashlib.sha256(cell).hexdigest() if isinstance(cell, bytes) else cell.digest()]
