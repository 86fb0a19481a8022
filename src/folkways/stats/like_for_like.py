"""The difference between two groups' means among items that are alike in other columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from folkways.stats.grouping import split_by
from folkways.stats.measure import Measure


class Matched(NamedTuple):
    difference: float
    weight: float
    """How many items it rests on. It is 0 if the groups share no stratum."""


class LikeForLike:
    """Compare within each stratum, and pool with Mantel and Haenszel's weights."""

    def __init__(self, mean: Measure, column: str, strata: Sequence[str]) -> None:
        keys, sums = mean.sums(column, "probe", *strata)
        stratum = keys.select(pl.struct("probe", *strata).rank("dense")).to_series().to_numpy()
        # A sample's weights are no evidence, so they move a cell's mean and not its size.
        size = sums[:, 1] * sums[:, -3] / sums[:, -2]
        cells = np.column_stack([stratum, sums[:, 0] / sums[:, 1], size])
        self._cells = {str(name): own for name, own in split_by(keys[column], cells)}

    def between(self, one: str, other: str) -> Matched:
        first, second = self._cells[one], self._cells[other]
        _, mine, theirs = np.intersect1d(first[:, 0], second[:, 0], return_indices=True)
        if not len(mine):
            return Matched(0.0, 0.0)
        weights = 1 / (1 / first[mine, 2] + 1 / second[theirs, 2])
        difference = np.average(first[mine, 1] - second[theirs, 1], weights=weights)
        return Matched(float(difference), float(weights.sum()))
