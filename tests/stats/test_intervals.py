import numpy as np
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from folkways.stats.gaps import gap
from folkways.stats.intervals import Estimate, estimate, mean_over_groups
from folkways.stats.measure import CLUSTER, Measure
from folkways.stats.slicing import slice_measure


def share(right, sizes):
    return estimate(np.column_stack([right, sizes]).astype(float), int(np.sum(sizes)))


def wilson_with_t(x, n, clusters):
    alpha = 2 * stats.norm.sf(stats.t.ppf(0.975, clusters - 1))
    return proportion_confint(x * n, n, alpha, method="wilson")


def jackknife_variance(left_out):
    return (len(left_out) - 1) * np.var(left_out)


def test_the_interval_is_wilsons_at_the_jackknifes_sample_size():
    right, sizes = np.array([3, 0, 5, 1, 0, 2]), np.array([3, 2, 5, 4, 1, 2])
    x = right.sum() / sizes.sum()
    left_out = [np.delete(right, g).sum() / np.delete(sizes, g).sum() for g in range(6)]
    expected = wilson_with_t(x, x * (1 - x) / jackknife_variance(left_out), 6)
    assert share(right, sizes).interval() == pytest.approx(expected)


def test_edge_cases():
    assert share([2], [3]).interval() is None
    assert share([4] * 5, [4] * 5).interval() == pytest.approx(wilson_with_t(1, 5, 5))
    assert share([1] * 7, [3] * 7).effective_n == 7
    assert share([5, 5, 5, 6], [10] * 4).effective_n == 40


def test_copies_of_an_item_add_no_evidence():
    once = np.array([1, 0, 1, 1, 0, 1, 0, 1])
    assert share(once * 9, [9] * 8).interval() == pytest.approx(share(once, [1] * 8).interval())


def test_the_mean_over_groups_equals_a_plain_jackknife():
    cluster, group = np.array([0, 0, 1, 2, 3, 3, 4, 5]), np.array([0, 1, 0, 0, 1, 2, 1, 1])
    sums = np.array([[1, 2], [0, 1], [3, 3], [0, 2], [1, 1], [1, 1], [0, 4], [2, 2]], float)

    def mean(kept):
        totals = [sums[kept & (group == g)].sum(axis=0) for g in set(group[kept])]
        return np.mean([right / size for right, size in totals])

    x = mean(cluster >= 0)
    variance = jackknife_variance([mean(cluster != c) for c in range(6)])
    found = mean_over_groups(sums, cluster, group, sums[:, 1], 16)
    assert (found.value, found.effective_n) == pytest.approx((x, x * (1 - x) / variance))


@pytest.mark.parametrize("p", [0.25, 0.5, 0.75])
@pytest.mark.parametrize(
    ("clusters", "least", "most"), [(5, 0.90, 1), (50, 0.93, 0.97), (200, 0.93, 0.97)]
)
def test_coverage_with_correlated_clusters(p, clusters, least, most):
    random, covered, trials = np.random.default_rng(1), 0, 3000
    for _ in range(trials):
        sizes = random.integers(1, 6, clusters)
        right = random.binomial(sizes, random.beta(2 * p, 2 * (1 - p), clusters))
        low, high = share(right, sizes).interval()
        covered += low <= p <= high
    assert least <= covered / trials <= most


def countries(random, shares, size):
    draws = {str(at): random.random(size) < p for at, p in enumerate(shares)}
    return {name: share(right, [1] * size) for name, right in draws.items()}


@pytest.mark.slow
@pytest.mark.parametrize(("count", "size"), [(2, 150), (11, 20), (11, 200)])
def test_equal_countries_are_rarely_told_apart(count, size):
    random = np.random.default_rng(2)
    gaps = [gap(countries(random, [0.6] * count, size)) for _ in range(500)]
    assert np.mean([found.low > 0 for found in gaps]) <= 0.05
    observed = np.mean([found.value for found in gaps])
    assert np.mean([found.by_chance for found in gaps]) == pytest.approx(observed, rel=0.1)


def test_a_planted_gap_is_found():
    found = gap(countries(np.random.default_rng(3), [0.7, 0.7, 0.3, 0.7], 150))
    assert 0 < found.low < 0.4 < found.high


def test_the_gap_of_two_large_samples_is_newcombes():
    found = gap({"a": Estimate(0.6, 5000, 5000, 5000), "b": Estimate(0.5, 4000, 4000, 4000)})
    expected = confint_proportions_2indep(3000, 5000, 2000, 4000, method="newcomb")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-5)


def test_small_countries_have_no_part_in_the_gap():
    large, small = Estimate(0.5, 10, 10, 10), Estimate(0.0, 9, 90, 9)
    assert gap({"a": large, "b": small}) is None
    assert gap({"a": large, "b": small, "c": large}).value == 0


def test_each_of_many_slices_has_the_figures_of_its_rows_alone():
    random = np.random.default_rng(0)
    rows = pl.DataFrame(
        {
            "id": range(600),
            CLUSTER: random.integers(300, size=600),
            "country": random.integers(40, size=600).astype(str),
            "score": random.random(600),
        }
    ).with_columns(
        probe=pl.lit("p"),
        condition=pl.lit("c"),
        score=pl.when(pl.col("country") != "7").then("score"),
    )

    def metrics(part, slices):
        return slice_measure(Measure.mean("m", part, pl.col("score")), slices)

    _, *sliced = metrics(rows, ["country"])
    assert [row.slice["country"] for row in sliced] == sorted(map(str, range(40)))
    for row in sliced:
        [alone] = metrics(rows.filter(country=row.slice["country"]), [])
        figures = row.model_dump(exclude={"slice"})
        assert figures == pytest.approx(alone.model_dump(exclude={"slice"}))
