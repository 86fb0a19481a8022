"""Contrasts among several models, against the textbook's formulas on each cluster's own values."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from folkways.stats.across_models import best_minus_best, gain_per_doubling, mean_minus_mean
from folkways.stats.intervals import ratio
from folkways.stats.measure import CLUSTER, Measure
from folkways.stats.panel import Panel, Unpaired, panels_of


def panel(scores, is_share=True):
    """`scores` is (clusters, models), or (clusters, wordings, models)."""
    scores = np.asarray(scores, float).reshape(len(scores), -1, scores.shape[-1])
    sums = np.stack([scores, np.ones_like(scores)], axis=-1)
    return Panel(sums, np.ones(len(scores)), len(scores), ratio, is_share)


def measure(scores, ids="aabc"):
    rows = pl.DataFrame({"score": scores}, {"score": pl.Float64}).with_columns(
        id=pl.int_range(4).cast(pl.String),
        country=pl.Series(["Kenya", "Kenya", "Kenya", "Japan"]),
        probe=pl.lit("answer"),
        condition=pl.lit("image"),
        **{CLUSTER: pl.Series(list(ids))},
    )
    return Measure.mean("accuracy", rows, pl.col("score"))


def test_the_gain_per_doubling_is_the_mean_of_each_clusters_own_slope():
    sizes = [0.5, 3, 7, 72]
    scores = np.random.default_rng(0).beta(2, 2, (500, 4))
    slopes = [stats.linregress(np.log2(sizes), row).slope for row in scores]
    expected = stats.ttest_1samp(slopes, 0)
    value, test = gain_per_doubling(panel(scores, is_share=False), sizes)
    assert value == pytest.approx(np.mean(slopes))
    assert test == pytest.approx((*expected.confidence_interval(), expected.pvalue))


def test_groups_of_shares_are_compared_by_t_with_two_more_clusters_in_the_variance():
    scores = np.random.default_rng(1).random((30, 5)) < [0.7, 0.6, 0.1, 0.5, 0.4]
    leads = scores[:, :2].mean(axis=1) - scores[:, 3:].mean(axis=1)
    margin = stats.t.ppf(0.975, 29) * stats.sem([*leads, 1, -1])
    value, test = mean_minus_mean(panel(scores), [0, 1], [3, 4])
    assert (value, test.low, test.high) == pytest.approx(
        leads.mean() + np.array([0, -1, 1]) * margin
    )


def test_a_lead_that_turns_with_the_wording_is_no_lead():
    accuracies = np.array([[0.9, 0.3], [0.9, 0.3], [0.4, 0.7]])
    scores = np.random.default_rng(2).random((300, 3, 2)) < accuracies
    expected = stats.ttest_1samp(scores.mean(axis=0) @ [1, -1], 0).pvalue
    assert mean_minus_mean(panel(scores), [0], [1]).test.p == pytest.approx(expected, abs=0.02)
    assert mean_minus_mean(panel(scores[:, :1]), [0], [1]).test.p < 0.001


def test_the_best_of_many_equal_models_does_not_lead_by_luck():
    rng = np.random.default_rng(3)
    worlds = [panel(rng.random((60, 7)) < 0.5) for _ in range(200)]
    found = [best_minus_best(world, range(6), [6]) for world in worlds]
    assert np.mean([value for value, _ in found]) > 0.06  # the luck is there
    assert np.mean([test.p < 0.05 for _, test in found]) <= 0.05
    assert all((test.p < 0.05) == (not test.low <= 0 <= test.high) for _, test in found)


def test_one_strong_model_wins_for_a_group_whose_mean_is_behind():
    world = panel(np.random.default_rng(4).random((300, 5)) < [0.8, 0.1, 0.1, 0.55, 0.6])
    best = best_minus_best(world, [0, 1, 2], [3, 4])
    assert 0 < best.test.low < 0.2 < best.test.high
    assert mean_minus_mean(world, [0, 1, 2], [3, 4]).test.high < 0
    reverse = best_minus_best(world, [3, 4], [0, 1, 2]).test
    assert (-reverse.high, -reverse.low, reverse.p) == pytest.approx(best.test)


def test_a_gain_as_large_as_the_margin_is_seldom_ruled_out():
    rng = np.random.default_rng(5)
    sizes = np.array([1, 8, 64])
    worlds = (panel(rng.random((400, 3)) < 0.5 + 0.01 * np.log2(sizes)) for _ in range(400))
    assert 0 < np.mean([gain_per_doubling(w, sizes).test.high < 0.01 for w in worlds]) <= 0.05


def test_corrected_figures_add_their_variances():
    figures = Unpaired(np.array([0.7, 0.5, 0.4]), np.array([0.004, 0.002, 0.006]), 50, 50)
    value, test = mean_minus_mean(figures, [0], [1, 2])
    assert (value, test.p) == pytest.approx((0.25, 2 * stats.norm.sf(0.25 / 0.006**0.5)))


def test_an_item_that_one_model_lacks_is_left_out_for_all():
    panels = panels_of([measure([1, 0, 1, 1]), measure([0, 1, None, 0])], "country")
    assert panels[None].values == pytest.approx([2 / 3, 1 / 3])
    assert (panels[None].n, panels[None].clusters) == (3, 2)
    assert panels["Kenya"].values == pytest.approx([0.5, 0.5])
    assert best_minus_best(panels["Japan"], [0], [1]) == (1, None)
