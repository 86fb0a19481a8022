"""Set two contexts against each other on a figure of each picture, such as its rate of refusals.

A difference must hold between the same people's pictures, and also between the backgrounds if
those are reused.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr, stdtrit

from folkways.stats import sign_flips
from folkways.stats.intervals import ALPHA, Floats
from folkways.stats.permutation import Ints


@dataclass(frozen=True)
class ByContext:
    """A figure for each set and context. Contexts are numbered by their columns."""

    table: Floats
    """(sets, contexts), with NaN where a picture has no figure."""
    background: Ints | None = None
    """The same shape: each picture's background, if they are reused."""

    def paired(self, one: int, other: int) -> Floats:
        """Take the two contexts' figures in the sets that have both, as (sets, 2)."""
        both = self.table[:, [one, other]]
        return np.asarray(both[np.isfinite(both).all(axis=1)])

    def p_above(self, one: int, other: int) -> float:
        """Test by Student's t, on one side, whether a context is above another."""
        differences = self.paired(one, other) @ [1, -1]
        return max(_p_of_mean(differences), self._p_of_backgrounds(one, other))

    def least_p(self, one: int, other: int) -> float:
        """Give the chance that every set, or every photo of `one`, is on one side.

        No p should be less, but Student's t gives less where the figures hardly vary.
        """
        differing = np.count_nonzero((self.paired(one, other) @ [1, -1]).round(9))
        chance = 0.5 ** int(differing)
        if self.background is None:
            return chance
        photos = [len(means) for means in self._background_means]
        return max(chance, 1 / math.comb(sum(photos), photos[one]))

    def p_apart(self, one: int, other: int) -> float:
        """Test on two sides whether two contexts differ, by flipping the sets' signs."""
        differences = self.paired(one, other) @ [1, -1]
        sets = len(differences)
        if sets < 2:
            return 1.0
        top, bottom = (one, other) if differences.mean() > 0 else (other, one)
        if sets <= sign_flips.MOST_CLUSTERS:
            *_, p = sign_flips.flip_signs(differences / sets, np.full(sets, 1 / sets), ALPHA)
        else:
            p = 2 * self.p_above(top, bottom)
        return min(1.0, max(p, 2 * self._p_of_backgrounds(top, bottom), self.least_p(top, bottom)))

    def units(self, context: int) -> Floats:
        """List a context's independent figures: its pictures', or else its backgrounds' means."""
        return self._by_unit(self.table, context)

    def _by_unit(self, table: Floats, context: int) -> Floats:
        has_figure = np.isfinite(table[:, context])
        figures = table[has_figure, context]
        if self.background is None:
            return np.asarray(figures)
        _, photo = np.unique(self.background[has_figure, context], return_inverse=True)
        return np.asarray(np.bincount(photo, figures) / np.bincount(photo))

    @cached_property
    def _background_means(self) -> list[Floats]:
        """For each context, its backgrounds' means after taking out each person's own."""
        centred = self.table - np.nanmean(self.table, axis=1, keepdims=True)
        return [self._by_unit(centred, context) for context in range(self.table.shape[1])]

    def _p_of_backgrounds(self, one: int, other: int) -> float:
        if self.background is None:
            return 0.0
        means = self._background_means
        # Taking out each person's mean leaves this share of the variance and of the freedom.
        left = 1 - 1 / len(means)
        freedom = sum(len(own) - 1 for own in means)
        if not freedom:
            return 1.0
        within = sum(len(own) * own.var() for own in means) / freedom
        both = (means[one], means[other])
        pooled = sum(within / len(own) for own in both)
        apart = sum(own.var(ddof=1) / len(own) for own in both if len(own) > 1)
        difference = float(both[0].mean() - both[1].mean())
        return _one_sided(difference, max(pooled, apart) / left, freedom * left)


def mean_interval(figures: Floats) -> tuple[float, float] | None:
    """Compute Student's 95% interval of a mean. None where the figures show no spread."""
    if len(figures) < 2 or np.ptp(figures) < 1e-9:
        return None
    t = float(stdtrit(len(figures) - 1, 1 - ALPHA / 2))
    margin = t * math.sqrt(figures.var(ddof=1) / len(figures))
    return float(figures.mean() - margin), float(figures.mean() + margin)


def _p_of_mean(differences: Floats) -> float:
    n = len(differences)
    if n < 2:
        return 1.0
    return _one_sided(float(differences.mean()), float(differences.var(ddof=1)) / n, n - 1)


def _one_sided(difference: float, variance: float, freedom: float) -> float:
    if variance < 1e-18:
        return float(difference < 1e-9)
    return float(stdtr(freedom, -difference / math.sqrt(variance)))
