"""Add up rows by cluster, overall and by slice. A query for each slice would take far longer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from folkways.stats.intervals import Floats

Numbers: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True)
class Grouping:
    """Each row's cluster and unit, numbered in order from 0."""

    clusters: Numbers
    units: Numbers

    @classmethod
    def of(cls, clusters: pl.Series, units: pl.Series) -> Self:
        return cls(_numbered(clusters), _numbered(units))

    def overall(self, terms: Floats) -> tuple[Floats, int]:
        """Return each cluster's sums of the rows of `terms`, and the number of units."""
        return add_up(terms, self.clusters), int(self.units.max()) + 1

    def by(self, values: pl.Series, terms: Floats) -> Iterator[tuple[object, Floats, int]]:
        """Yield each value but null in order, with the same for its rows alone."""
        if not values.count():
            return
        slices = _numbered(values)
        size = len(values)
        cells, cell_of_row = np.unique(slices * size + self.clusters, return_inverse=True)
        firsts = np.unique(slices, return_index=True)[1]
        starts = np.searchsorted(cells // size, np.arange(1, len(firsts)))
        parts = np.split(add_up(terms, cell_of_row), starts)
        counts = np.bincount(np.unique(slices * size + self.units) // size)
        for value, sums, n in zip(values.gather(firsts), parts, counts, strict=True):
            if value is not None:
                yield value, sums, int(n)


def add_up(terms: Floats, groups: Numbers) -> Floats:
    """Sum the rows of `terms` within each group. The groups are numbered from 0."""
    return np.column_stack([np.bincount(groups, column) for column in terms.T]).astype(float)


def split_by(values: pl.Series, sums: Floats) -> Iterator[tuple[object, Floats]]:
    """Split rows of sums by their sorted values."""
    start = 0
    for length, value in values.rle().struct.unnest().iter_rows():
        yield value, sums[start : start + length]
        start += length


def _numbered(values: pl.Series) -> Numbers:
    """Number the distinct values in order. Null comes first."""
    ranks = values.rank("dense").to_numpy()
    numbers = np.nan_to_num(ranks).astype(np.int64)
    return np.asarray(numbers if values.has_nulls() else numbers - 1)
