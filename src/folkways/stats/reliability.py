"""Agreement among raters. `counts` has a row an item and a column a label.

It is sparse, since free text has about as many labels as items.
"""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from folkways.stats.intervals import Floats, jackknife


class Figure(NamedTuple):
    """A value with the ends of its 95% interval. What is undefined is None."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


class _Totals(NamedTuple):
    """All that either coefficient needs to know of some items."""

    ratings: Floats
    agreeing: Floats
    """Each rating counts as the share of its item's other ratings that are the same."""
    squares: Floats
    """The sum over the labels of the square of how often each was given."""


def krippendorff_alpha(counts: csr_array | Floats) -> Figure:
    """Compute Krippendorff's alpha for nominal labels, over the items rated twice or more."""

    def alpha(totals: _Totals) -> Floats:
        n = totals.ratings
        return 1 - (n - 1) * (n - totals.agreeing) / (n * n - totals.squares)

    compared = csr_array(counts[counts.sum(axis=1) > 1])
    return _with_interval(compared, np.ones(compared.shape[0]), alpha)


def fleiss_kappa(counts: csr_array | Floats) -> Figure:
    """Compute Fleiss' kappa, over the items rated twice or more.

    Each item weighs the same however many ratings it has, as in Gwet's extension of the formula.
    """

    def kappa(totals: _Totals) -> Floats:
        n = totals.ratings
        by_chance = totals.squares / (n * n)
        return (totals.agreeing / n - by_chance) / (1 - by_chance)

    compared = csr_array(counts[counts.sum(axis=1) > 1])
    return _with_interval(compared, 1 / compared.sum(axis=1), kappa)


def evenly_rated(counts: csr_array) -> csr_array:
    """Keep the items with the commonest number of ratings above one. A tie takes the larger."""
    sizes = counts.sum(axis=1).astype(int)
    frequency = Counter(sizes[sizes > 1].tolist())
    commonest = max(frequency, key=lambda size: (frequency[size], size), default=-1)
    return counts[sizes == commonest]


def label_counts(ratings: pl.DataFrame) -> csr_array:
    """Count rows of `item` and `label` into a matrix, with a row an item and a column a label."""
    item = ratings["item"].rank("dense").to_numpy() - 1
    label = ratings["label"].rank("dense").to_numpy() - 1
    return csr_array((np.ones(len(ratings)), (item, label)))


def _with_interval(
    counts: csr_array, weights: Floats, formula: Callable[[_Totals], Floats]
) -> Figure:
    """Estimate a figure with items as clusters, by moving it from -1..1 to 0..1 and back."""
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return Figure()
    whole, without_each = _totals(counts, weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = float(formula(whole) + 1) / 2
        left_out = (formula(without_each) + 1) / 2
    if not math.isfinite(share):
        return Figure()
    found = jackknife(share, left_out, len(left_out), is_share=False)
    value = 2 * found.value - 1
    ends = found.interval()
    if ends is None:
        return Figure(value)
    low, high = ends
    return Figure(value, 2 * low - 1, 2 * high - 1)


def _totals(unweighted: csr_array, weights: Floats) -> tuple[_Totals, _Totals]:
    """Total all the items, and then all but each one. `weights` is that of an item's ratings."""
    sizes = unweighted.sum(axis=1)
    agreeing = weights * (unweighted.power(2).sum(axis=1) - sizes) / (sizes - 1)
    counts = csr_array(unweighted.multiply(weights[:, None]))
    by_item = counts.sum(axis=1)
    by_label = counts.sum(axis=0)
    own_squares = counts.power(2).sum(axis=1)
    whole = _Totals(by_item.sum(), agreeing.sum(), by_label @ by_label)
    # An item changes only its own labels' squares: (t - c)² = t² - 2tc + c².
    squares_left = whole.squares - 2 * (counts @ by_label) + own_squares
    return whole, _Totals(whole.ratings - by_item, whole.agreeing - agreeing, squares_left)
