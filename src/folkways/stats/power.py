"""How many clusters it takes to show a difference, four times in five."""

import math
from bisect import bisect_left
from collections.abc import Callable

from scipy.special import ndtri, stdtrit

from folkways.core.errors import InputError
from folkways.core.spread import Spread
from folkways.stats.intervals import ALPHA

POWER = 0.8
UNRELATED_MODELS = 0.5
"""The variance of a difference between two models that are right half the time, independently."""
_MOST_CLUSTERS = 10**9


def require_within_scale(size: float, span: float) -> None:
    """Raise for a --detect that is as wide as the figure's whole scale."""
    if size >= span:
        raise InputError(f"--detect {size:g}: write a difference of 5 points in a share as 0.05.")


def clusters_to_detect(spread: Spread, size: float, alpha: float = ALPHA) -> int | None:
    """Count the clusters at which the paired test finds a difference of this size.

    For many clusters that is 7.85 times the variance over the size's square.
    """
    return _fewest(lambda clusters: detectable(spread, clusters, alpha) <= size)


def detectable(spread: Spread, clusters: int, alpha: float = ALPHA) -> float:
    """Give the least difference that the paired test finds with two clusters or more."""
    true_variance = spread.variance / clusters
    tested_variance = true_variance
    if spread.is_share:  # the test adds two pseudo-clusters
        squares = spread.variance * (clusters - 1) + 2 * spread.span**2
        tested_variance = squares / ((clusters + 1) * (clusters + 2))
    return _distance(tested_variance, true_variance, clusters, alpha)


def with_difference(spread: Spread, size: float, units_a_cluster: float) -> Spread:
    """Raise a pilot's variance to the least that shares which differ by `size` can have."""
    least = size * (spread.span - size) / units_a_cluster if spread.is_share else 0.0
    return spread._replace(variance=max(spread.variance, least))


def clusters_to_clear(share: float, threshold: float, design_effect: float) -> int | None:
    """Count the clusters at which Wilson's interval of a share leaves out a threshold."""
    at_threshold = threshold * (1 - threshold) * design_effect
    at_share = share * (1 - share) * design_effect
    gap = abs(share - threshold)
    if not (gap and at_threshold > 0):
        return None
    return _fewest(lambda n: _distance(at_threshold / n, at_share / n, n, ALPHA) <= gap)


def design_effect(share: float, end: float, clusters: int) -> float:
    """Recover how many clusters are worth one coin flip, from an end of Wilson's interval."""
    critical = float(stdtrit(clusters - 1, 1 - ALPHA / 2))
    return clusters * (share - end) ** 2 / (critical**2 * end * (1 - end))


def _distance(tested_variance: float, true_variance: float, clusters: int, alpha: float) -> float:
    critical = float(stdtrit(clusters - 1, 1 - alpha / 2))
    return critical * math.sqrt(tested_variance) + float(ndtri(POWER)) * math.sqrt(true_variance)


def _fewest(is_enough: Callable[[int], bool]) -> int | None:
    fewest = bisect_left(range(_MOST_CLUSTERS), True, lo=2, key=is_enough)
    return fewest if fewest < _MOST_CLUSTERS else None
