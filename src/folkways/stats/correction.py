"""A judge's figure, corrected by people's verdicts within each of the judge's own verdicts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.special import ndtri

from folkways.stats.intervals import ALPHA

MIN_LABELS = 20
NORMAL = 1e9
"""The degrees of freedom at which Student's t is the normal distribution."""


@dataclass(frozen=True)
class Stratum:
    """The replies to which the judge gave one verdict."""

    share: float
    labels: int
    """How many of them people graded."""
    right: float
    """How many of those people found right."""
    items: int
    """How many items the graded ones are of. Replies to one item are not independent."""


@dataclass(frozen=True)
class Corrected:
    """A corrected figure, with its variance."""

    value: float
    variance: float

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        margin = float(ndtri(1 - alpha / 2)) * math.sqrt(self.variance)
        return self.value - margin, self.value + margin


def correct(strata: Sequence[Stratum], n: float) -> Corrected | None:
    """Weigh what people found in each stratum by its share of the n replies.

    So it does no harm if people graded more of the rejected replies. None if they graded too few,
    or none of some stratum.
    """
    shares, labels, right, items = np.array(
        [(one.share, one.labels, one.right, one.items) for one in strata]
    ).T
    if labels.sum() < MIN_LABELS or not labels.all():
        return None
    # Half a reply each way keeps a stratum that happens to be unanimous from seeming sure.
    smoothed = (right + 0.5) / (labels + 1)
    within = shares**2 @ (smoothed * (1 - smoothed) / items)
    between = shares @ (smoothed - shares @ smoothed) ** 2 / n
    return Corrected(float(shares @ (right / labels)), float(within + between))


def weighted_sum(parts: Sequence[Corrected], weights: Sequence[float]) -> Corrected:
    """Add up independent figures."""
    pairs = list(zip(parts, weights, strict=True))
    value = sum(part.value * weight for part, weight in pairs)
    return Corrected(value, sum(part.variance * weight**2 for part, weight in pairs))


def differences(parts: Mapping[str, Corrected]) -> dict[tuple[str, str], tuple[float, float]]:
    """Compute the interval of each part minus each other, after Bonferroni's correction."""
    alpha = ALPHA / max(math.comb(len(parts), 2), 1)
    return {
        (a, b): weighted_sum([parts[a], parts[b]], [1, -1]).interval(alpha)
        for a, b in permutations(sorted(parts), 2)
    }
