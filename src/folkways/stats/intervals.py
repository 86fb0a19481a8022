"""The one interval routine: Wilson's, at the sample size that a cluster jackknife implies."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Floats: TypeAlias = NDArray[np.float64]
Formula: TypeAlias = Callable[[Floats], Floats]
"""Turns sums into a figure, along the last axis."""

ALPHA = 0.05
_ROUNDING = 1e-18


@dataclass(frozen=True)
class Estimate:
    """A figure on 0 to 1, and how much evidence stands behind it."""

    value: float
    effective_n: float
    n: int
    clusters: int
    freedom: float | None = None
    """The degrees of freedom of its t. By default, one fewer than the clusters."""

    def interval(self, alpha: float = ALPHA) -> tuple[float, float] | None:
        """Compute Wilson's interval, with Student's t. None with fewer than two clusters."""
        if self.clusters < 2:
            return None
        x = self.value
        n = self.effective_n
        t = float(stdtrit(self.freedom or self.clusters - 1, 1 - alpha / 2))
        centre = x + t * t / (2 * n)
        spread = t * math.sqrt(x * (1 - x) / n + (t / (2 * n)) ** 2)
        scale = 1 + t * t / n
        low = 0.0 if x == 0 else (centre - spread) / scale
        high = 1.0 if x == 1 else (centre + spread) / scale
        return low, high


def ratio(sums: Floats) -> Floats:
    """Divide the first sum by the second: the formula of a mean."""
    return sums[..., 0] / sums[..., 1]


def estimate(
    sums: Floats,
    n: int,
    formula: Formula = ratio,
    is_share: bool = True,
    sizes: Floats | None = None,
    most_n: float | None = None,
) -> Estimate | None:
    """Estimate `formula` over `sums`, which has a row a cluster. None where it is undefined.

    A share of n items cannot be surer than n coin flips. A rescaled rating can. `sizes` has each
    cluster's weight, and `most_n` is fewer than n where the items' weights differ.
    """
    total = sums.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(formula(total))
        left_out = formula(total - sums)
    if not math.isfinite(value):
        return None
    found = jackknife(value, left_out, n, is_share, sizes)
    if is_share and most_n is not None and most_n < found.effective_n * (1 - 1e-9):
        return replace(found, effective_n=most_n)
    return found


def freedom_of(sizes: Floats) -> float:
    """Count the degrees of freedom. A few large clusters are worth fewer than many equal ones."""
    return max(1.0, round(float(sizes.sum() ** 2 / (sizes**2).sum()) - 1, 9))


def mean_over_groups(
    sums: Floats,
    cluster: NDArray[np.int64],
    group: NDArray[np.int64],
    rows: Floats,
    n: int,
    formula: Formula = ratio,
    is_share: bool = True,
) -> Estimate:
    """Estimate the mean of the groups' figures.

    `sums` has a row for each cluster within each group, and `cluster` and `group` number those
    from 0. `rows` counts what each one sums. A cluster may span groups, and a group whose
    only cluster is left out leaves the mean with it.
    """
    columns = [np.bincount(group, weights=column) for column in sums.T]
    totals = np.stack(columns, axis=1, dtype=float)  # (groups, terms)
    means = formula(totals)
    alone = np.bincount(group)[group] == 1
    with np.errstate(divide="ignore", invalid="ignore"):
        change = np.where(alone, 0.0, formula(totals[group] - sums)) - means[group]
        groups_left = len(means) - np.bincount(cluster, weights=alone)
        left_out = (means.sum() + np.bincount(cluster, weights=change)) / groups_left
    # A small group's clusters weigh more in the mean than a large group's.
    sizes = np.bincount(cluster, weights=rows / np.bincount(group, weights=rows)[group])
    return jackknife(float(means.mean()), left_out, n, is_share, sizes.astype(float))


def jackknife(
    value: float, left_out: Floats, n: int, is_share: bool, sizes: Floats | None = None
) -> Estimate:
    """Find a figure's effective sample size. `left_out` is it without each cluster in turn."""
    value = min(max(value, 0.0), 1.0)  # sums of fractions can round past either end
    clusters = len(left_out)
    defined = left_out[np.isfinite(left_out)]
    variance = (clusters - 1) * float(defined.var()) if len(defined) else 0.0
    spread = value * (1 - value)
    effective_n = spread / variance if variance > _ROUNDING and spread > 0 else clusters
    if is_share:
        effective_n = min(effective_n, n)
    return Estimate(value, effective_n, n, clusters, None if sizes is None else freedom_of(sizes))
