"""A slice is named by a column, or by several that are crossed, as in country*facet."""

from collections.abc import Iterable

import polars as pl

from folkways.core.metric import BLANK

CROSS = "*"


def columns_in(slices: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(column for name in slices for column in name.split(CROSS)))


def slice_cells(rows: pl.DataFrame, name: str, whole: pl.DataFrame) -> pl.Series:
    """Give each row its slice. `rows` are some of `whole`, which says if a column is in use.

    An empty cell gets a slice of its own, unless the whole column is empty.
    """
    columns = name.split(CROSS)
    if not all(whole[column].count() for column in columns):
        return pl.repeat(None, len(rows), dtype=pl.String, eager=True)
    cells = [_filled(rows[column]) for column in columns]
    return pl.DataFrame(cells).to_struct() if len(cells) > 1 else cells[0]


def as_slice(name: str, cell: object) -> dict[str, str]:
    """Turn one of `slice_cells` into the slice of a metric."""
    values = cell if isinstance(cell, dict) else {name: cell}
    return {column: str(value) for column, value in values.items()}


def _filled(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).fill_null(BLANK) if cells.has_nulls() else cells
