"""Test a paired difference by flipping the signs of its clusters' differences."""

import math
from functools import lru_cache

import numpy as np

from folkways.stats.intervals import Floats

_DRAWS = 2048
MOST_CLUSTERS = 400
"""With more, the flips give Student's t, which is much quicker."""


def flip_signs(parts: Floats, shares: Floats, alpha: float) -> tuple[float, float, float]:
    """Return the interval and two-sided p of a difference, which is the sum of `parts`.

    `shares` has each cluster's share of the units. A difference fits the data unless nearly all
    subsets of the clusters have their mean on one side of it, which is the test inverted.
    """
    subsets = _subsets(len(parts))
    means = np.sort((subsets @ parts) / (subsets @ shares)).round(12)
    flips = len(means) + 1  # flipping no sign is one more
    on_one_side = min(np.count_nonzero(means <= 0), np.count_nonzero(means >= 0))
    p = min(1.0, 2 * (on_one_side + 1) / flips)
    outside = math.ceil(alpha / 2 * flips) - 1
    if outside < 1:
        return -1.0, 1.0, p
    return float(means[outside - 1]), float(means[-outside]), p


@lru_cache(maxsize=8)
def _subsets(clusters: int) -> Floats:
    """Mark the members of subsets, a row each: all that are not empty, or a seeded sample."""
    if 2**clusters <= _DRAWS:
        members = (np.arange(1, 2**clusters)[:, None] >> np.arange(clusters)) & 1
    else:
        members = np.random.default_rng(0).integers(0, 2, (_DRAWS - 1, clusters))
    return members[members.any(axis=1)].astype(float)
