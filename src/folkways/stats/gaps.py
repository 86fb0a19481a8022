"""The gap between the best and the worst culture, without inventing one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from folkways.stats.intervals import ALPHA, Estimate

MIN_CLUSTERS = 10
_DRAWS = 4000


@dataclass(frozen=True)
class Gap:
    """The best culture's figure minus the worst's, among those with enough clusters."""

    value: float
    low: float
    high: float
    by_chance: float
    """The mean gap that equal cultures of these sizes would show."""
    cultures: list[str]


def gap(estimates: Mapping[str, Estimate]) -> Gap | None:
    """Compute best minus worst, bounded by every pair's Newcombe interval after Bonferroni."""
    large = {name: e for name, e in sorted(estimates.items()) if e.clusters >= MIN_CLUSTERS}
    if len(large) < 2:
        return None
    alpha = pair_alpha(len(large))
    margin_below = {}
    margin_above = {}
    for name, estimate in large.items():
        margin_below[name], margin_above[name] = margins(estimate, alpha)
    low = high = 0.0
    for better, worse in permutations(large, 2):
        difference = large[better].value - large[worse].value
        pair_low = difference - math.hypot(margin_below[better], margin_above[worse])
        pair_high = difference + math.hypot(margin_above[better], margin_below[worse])
        low = max(low, pair_low)
        high = max(high, pair_high)
    values = [estimate.value for estimate in large.values()]
    by_chance = _gap_by_chance(list(large.values()))
    return Gap(max(values) - min(values), low, high, by_chance, list(large))


def pair_alpha(groups: int) -> float:
    """Share the 5% among all pairs of groups, by Bonferroni's correction."""
    return ALPHA / math.comb(groups, 2)


def margins(estimate: Estimate, alpha: float) -> tuple[float, float]:
    """Return how far an estimate's interval reaches below and above it."""
    lower, upper = estimate.interval(alpha) or (0.0, 1.0)
    return estimate.value - lower, upper - estimate.value


def _gap_by_chance(estimates: list[Estimate]) -> float:
    """Simulate the mean gap among cultures of these sizes that share one true figure."""
    pooled = np.average([e.value for e in estimates], weights=[e.n for e in estimates])
    sizes = np.array([max(1, round(e.effective_n)) for e in estimates])
    draws = np.random.default_rng(0).binomial(sizes, round(pooled, 9), (_DRAWS, len(sizes)))
    return float(np.ptp(draws / sizes, axis=1).mean())
