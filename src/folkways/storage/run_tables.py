"""Read the two tables of a run folder."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

REPLIES = "replies.jsonl"
ITEMS = "items.jsonl"


def read_items(folder: Path) -> pl.DataFrame:
    return _read_lines(folder / ITEMS, pl.String())


def read_replies(folder: Path) -> pl.DataFrame:
    return _read_lines(folder / REPLIES, pl.Float64(), texts=("answer",))


def _read_lines(path: Path, null_type: pl.DataType, texts: Sequence[str] = ()) -> pl.DataFrame:
    """Read a table from JSON lines.

    JSON gives no type to a column of nulls, so that gets `null_type`, or text if among `texts`.
    """
    frame = pl.read_ndjson(path.read_bytes(), infer_schema_length=None)
    untyped = [name for name, kind in frame.schema.items() if kind == pl.Null]
    return frame.cast({name: pl.String() if name in texts else null_type for name in untyped})
