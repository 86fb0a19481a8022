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

    return _with_interval(csr_array(counts[counts.sum(axis=1) > 1]), alpha)


def fleiss_kappa(counts: csr_array | Floats) -> Figure:
    """Compute Fleiss' kappa. Every item must have the same number of ratings."""

    def kappa(totals: _Totals) -> Floats:
        n = totals.ratings
        by_chance = totals.squares / (n * n)
        return (totals.agreeing / n - by_chance) / (1 - by_chance)

    return _with_interval(csr_array(counts), kappa)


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


def _with_interval(counts: csr_array, formula: Callable[[_Totals], Floats]) -> Figure:
    """Estimate a figure with items as clusters, by moving it from -1..1 to 0..1 and back."""
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return Figure()
    whole, without_each = _totals(counts)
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


def _totals(counts: csr_array) -> tuple[_Totals, _Totals]:
    """Total all the items, and then all but each one in turn."""
    by_item = counts.sum(axis=1)
    by_label = counts.sum(axis=0)
    own_squares = counts.power(2).sum(axis=1)
    agreeing = (own_squares - by_item) / (by_item - 1)
    whole = _Totals(by_item.sum(), agreeing.sum(), by_label @ by_label)
    # An item changes only its own labels' squares: (t - c)² = t² - 2tc + c².
    squares_left = whole.squares - 2 * (counts @ by_label) + own_squares
    return whole, _Totals(whole.ratings - by_item, whole.agreeing - agreeing, squares_left)
