"""Differences between groups of runs, each of which repeats one training with another seed."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import stdtrit

from folkways.stats.differences import (
    Contrast,
    PairedTest,
    contrasts,
    freedom_of_sum,
    t_test,
)
from folkways.stats.intervals import ALPHA, Floats
from folkways.stats.measure import GRADING_WEIGHT, Measure


class Variance(NamedTuple):
    """One source of an estimate's variance, with its degrees of freedom."""

    size: float
    freedom: float


def replicated_contrasts(
    ones: Sequence[Measure], others: Sequence[Measure], slices: Sequence[str]
) -> Iterator[tuple[Contrast, list[float]]]:
    """Yield the mean of `ones` minus that of `others`, with the difference of each of `ones`.

    Only the units that all of them scored count.
    """
    units = shared_units([*ones, *others])
    if not units:
        return
    ones = [only(measure, units) for measure in ones]
    others = [only(measure, units) for measure in others]
    of_items = list(contrasts(pooled(ones), pooled(others), slices))
    if len(ones) == len(others) == 1:
        yield from over_seeds([[of_items]], of_items)
        return
    grid = [[list(contrasts(one, other, slices)) for other in others] for one in ones]
    yield from over_seeds(grid, of_items)


def over_seeds(
    grid: Sequence[Sequence[Sequence[Contrast]]], of_items: Sequence[Contrast] | None = None
) -> Iterator[tuple[Contrast, list[float]]]:
    """Pool the contrasts of each seed (a row) with each reference (a column), slice by slice.

    `of_items` tests their mean over the choice of items. By default the least sure one does.
    """
    cells = [{tuple(one.slice.items()): one for one in cell} for row in grid for cell in row]
    for contrast in grid[0][0] if of_items is None else of_items:
        key = tuple(contrast.slice.items())
        if not all(key in cell for cell in cells):
            continue
        own = [cell[key] for cell in cells]
        values = np.array([one.value for one in own]).reshape(len(grid), -1)
        tested = max(own, key=_margin) if of_items is None else contrast
        if len(own) > 1:
            tested = _with_seeds(tested, own, values)
        yield tested, values.mean(axis=1).tolist()


def between_seeds(values: Floats) -> list[Variance]:
    """Give what the seeds of each side add to the variance of the mean of a grid of values."""
    sides = (values.mean(axis=1), values.mean(axis=0))
    return [variance_of_mean(side) for side in sides if len(side) > 1]


def variance_of_mean(values: Floats) -> Variance:
    return Variance(float(values.var(ddof=1)) / len(values), len(values) - 1)


def summed_test(value: float, variances: Sequence[Variance], reach: float) -> PairedTest:
    """Test a value that lies within ±`reach`, and whose variance has several sources."""
    sizes, freedoms = zip(*variances, strict=True)
    test = t_test(value / reach, sum(sizes) / reach**2, freedom_of_sum(sizes, freedoms))
    return PairedTest(test.low * reach, test.high * reach, test.p)


def shared_units(measures: Sequence[Measure]) -> set[object]:
    return set.intersection(*(set(measure.scored[measure.unit]) for measure in measures))


def only(measure: Measure, units: Collection[object]) -> Measure:
    return replace(measure, rows=measure.scored.filter(pl.col(measure.unit).is_in(list(units))))


def pooled(measures: Sequence[Measure]) -> Measure:
    """Add up the runs within each unit. More seeds then give no more clusters."""
    rows = [one.rows.with_columns(one.grading_weight.alias(GRADING_WEIGHT)) for one in measures]
    return replace(
        measures[0],
        rows=pl.concat(rows, how="diagonal_relaxed"),
        is_continuous=any(measure.is_continuous for measure in measures),
    )


def _with_seeds(of_items: Contrast, own: Sequence[Contrast], values: Floats) -> Contrast:
    mean = replace(
        of_items,
        value=float(values.mean()),
        one=float(np.mean([contrast.one for contrast in own])),
        other=float(np.mean([contrast.other for contrast in own])),
    )
    if of_items.low is None or of_items.high is None or of_items.p is None:
        return mean
    # The items' interval may allow for few clusters and for wordings, so their variance is
    # taken from it.
    freedom = of_items.freedom or max(1, of_items.clusters - 1)
    items = Variance(float(_margin(of_items) / stdtrit(freedom, 1 - ALPHA / 2)) ** 2, freedom)
    span = of_items.spread.span if of_items.spread else 1.0
    test = summed_test(mean.value, [items, *between_seeds(values)], span)
    return replace(mean, low=test.low, high=test.high, p=test.p)


def _margin(contrast: Contrast) -> float:
    if contrast.low is None or contrast.high is None:
        return math.inf
    return max(contrast.high - contrast.value, contrast.value - contrast.low)
