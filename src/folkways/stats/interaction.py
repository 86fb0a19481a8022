"""Test whether a paired difference is larger on one part of the items than on another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from folkways.stats.differences import PairedTest, jackknifed, under_wording
from folkways.stats.intervals import freedom_of
from folkways.stats.measure import CLUSTER, Measure
from folkways.stats.replicates import (
    Variance,
    between_seeds,
    only,
    pooled,
    shared_units,
    summed_test,
    variance_of_mean,
)

_FEWEST_CLUSTERS = 2


class Interaction(NamedTuple):
    """The difference on one part, minus that on the other."""

    value: float
    test: PairedTest | None
    n: int
    clusters: int


class _Part(NamedTuple):
    value: float
    pseudo_values: dict[object, float]
    """By cluster."""
    freedom: float


def interaction(
    ones: Sequence[Measure], others: Sequence[Measure], column: str, parts: tuple[str, str]
) -> Interaction | None:
    """Each side has a measure for each seed, and `column` is in `others`.

    None where a part has no unit that all of them scored.
    """
    shared = shared_units([*ones, *others])
    rows, unit = others[0].scored, others[0].unit
    units = [shared & set(rows.filter(pl.col(column) == part)[unit]) for part in parts]
    if not all(units):
        return None

    def gap(one: Measure, other: Measure) -> float:
        return _part(one, other, units[0]).value - _part(one, other, units[1]).value

    by_seed = np.array([[gap(one, other) for other in others] for one in ones])
    value = float(by_seed.mean())
    if not math.isfinite(value):
        return None
    one, other = pooled(ones), pooled(others)
    first, second = (_part(one, other, own) for own in units)
    variances = [*_of_items(first, second), *between_seeds(by_seed)]
    if len(wordings := sorted(set(one.wordings) & set(other.wordings))) > 1:
        gaps = [gap(under_wording(one, at), under_wording(other, at)) for at in wordings]
        variances.append(variance_of_mean(np.array(gaps)))

    fewest = min(len(first.pseudo_values), len(second.pseudo_values))
    test = None
    if fewest >= _FEWEST_CLUSTERS and all(math.isfinite(size) for size, _ in variances):
        test = summed_test(value, variances, 2 * _span(one))
    clusters = len(first.pseudo_values | second.pseudo_values)
    return Interaction(value, test, sum(map(len, units)), clusters)


def _part(one: Measure, other: Measure, units: set[object]) -> _Part:
    units = units & shared_units([one, other])
    if not units:
        return _Part(math.nan, {}, 1)
    clusters, mine = only(one, units).sums(CLUSTER)
    _, theirs = only(other, units).sums(CLUSTER)
    first, second, pseudo_values = jackknifed(mine[:, :-3], theirs[:, :-3], one.formula)
    by_cluster = dict(zip(clusters[CLUSTER], pseudo_values * _span(one), strict=True))
    return _Part((first - second) * _span(one), by_cluster, freedom_of(theirs[:, -2]))


def _of_items(first: _Part, second: _Part) -> list[Variance]:
    """Give each part's variance, less its share of what their common clusters cancel."""
    errors = []
    sizes = []
    for part in (first, second):
        # Two pseudo-clusters keep a small part whose clusters agree from seeming sure.
        values = np.array([*part.pseudo_values.values(), 1.0, -1.0])
        scaled = (values - values.mean()) / math.sqrt(len(values) * (len(values) - 1))
        errors.append(dict(zip(part.pseudo_values, scaled, strict=False)))
        sizes.append(float((scaled**2).sum()))
    covariance = sum(error * errors[1].get(cluster, 0.0) for cluster, error in errors[0].items())
    kept = 1 - 2 * covariance / sum(sizes)
    return [Variance(sizes[0] * kept, first.freedom), Variance(sizes[1] * kept, second.freedom)]


def _span(measure: Measure) -> float:
    least, most = measure.scale
    return most - least
