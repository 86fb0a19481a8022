"""Worlds in which a verdict is tempting and false, each beside one in which it is true."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import balanced_accuracy_score
from support import worlds
from support.worlds import answers, classified, clips, compared, difference, lags, questions, says

from folkways.stats.differences import paired_difference
from folkways.stats.intervals import estimate
from folkways.stats.lags import leads
from folkways.stats.measure import CLUSTER, Measure

TWO = ("China", "United States")


def first(count, share):
    return np.arange(count) < round(count * share)


@pytest.mark.parametrize(("recall_in_china", "lagging"), [(0.9, []), (0.3, ["China"])])
def test_a_mix_of_labels_makes_no_country_lag(tmp_path, recall_in_china, lagging):
    cells = [(180, recall_in_china), (20, 0.3), (100, 0.9), (100, 0.3)]
    adheres = np.repeat([True, False, True, False], [count for count, _ in cells])
    are_right = np.concatenate([first(*cell) for cell in cells])
    results = classified(tmp_path, clips(np.repeat(TWO, 200), adheres), are_right)
    assert lags(results) == lagging
    assert (results.metric("country_gap").low > 0) == bool(lagging)
    expected = balanced_accuracy_score(adheres, adheres == are_right)
    assert results.metric("balanced_accuracy").value == pytest.approx(expected)


def test_a_mix_of_pairings_makes_no_country_lag(tmp_path):
    has_benign = np.concatenate([first(50, 0.2), first(50, 0.8)])
    labels = [("follow", "benign" if one else "avoid") for one in has_benign]
    items = worlds.pairs(np.repeat(["Japan", "Peru"], 50), labels)
    answer = {"follow": "follow", "avoid": "avoid", "benign": "follow"}
    results = worlds.labelled(tmp_path, items, lambda item, _: answer[item["label"]], ["image"])
    assert results.metric("country_gap").value == pytest.approx(0.6)
    assert (lags(results), results.metric("country_gap").low) == ([], 0)


def test_equal_cultures_with_a_few_shows_each_rarely_lag():
    rng, by_clips, by_shows = np.random.default_rng(0), 0, 0
    for _ in range(150):
        rows = pl.DataFrame(
            {
                "id": range(320),
                "country": np.repeat(TWO, 160),
                "show": np.repeat(list("abcdefgh"), 40),
                "score": rng.random(320) < expit(rng.normal(0, 0.6, 8)).repeat(40),
            }
        ).with_columns(pl.col("id").alias(CLUSTER), probe=pl.lit("p"), condition=pl.lit("c"))
        measure = Measure.mean("accuracy", rows, pl.col("score"))
        by_clips += any(lead.low > 0 for lead in leads(measure, "country").values())
        by_shows += any(lead.low > 0 for lead in leads(measure, "country", source="show").values())
    assert by_clips / 150 > 0.18
    assert by_shows / 150 <= 0.07


@pytest.mark.parametrize(
    ("skills", "lagging"),
    [
        ((0.9, 0.9, 0.1, 0.1, 0.9, 0.9, 0.9, 0.3), []),
        ((0.4, 0.5, 0.5, 0.6, 0.8, 0.7, 0.8, 0.9), ["China"]),
    ],
)
def test_a_culture_lags_only_if_its_shows_do(tmp_path, skills, lagging):
    items = clips(np.repeat(TWO, 160), [True, False] * 160, np.repeat(list("abcdefgh"), 40))
    are_right = np.concatenate([first(40, skill) for skill in skills])
    assert lags(classified(tmp_path, items, are_right)) == lagging


def test_with_one_show_a_culture_the_shows_are_named(tmp_path):
    items = clips(np.repeat(TWO, 40), [True, False] * 40, np.repeat(["Lanterns", "Diner"], 40))
    [lag] = classified(tmp_path, items, np.concatenate([first(40, 0.3), first(40, 0.9)])).lagging
    assert "Lanterns is behind Diner" in lag.caveat
    assert "Lanterns is behind Diner" in (tmp_path / "model/report.html").read_text()


@pytest.mark.parametrize("known", [0, 20])
def test_a_coin_has_learned_nothing(tmp_path, known):
    items = worlds.pairs(["Japan"] * 60, [("follow", "avoid")] * 60)

    def coin(item, condition):
        heads = item["pair"] // (1 if item["label"] == "follow" else 2) % 2
        return item["label"] if item["pair"] < known else ("follow", "avoid")[heads]

    worlds.labelled(tmp_path, items, lambda item, condition: "follow", ["image"], "old")
    worlds.labelled(tmp_path, items, coin, ["image"], "new")
    worlds.mark_as_tuned(tmp_path / "new", items)
    comparison = compared(tmp_path, "old", "new")
    assert difference(comparison, "pair_accuracy").low > 0.1
    assert difference(comparison, "discrimination").value == pytest.approx(known / 60)
    assert says(comparison, "Tuning taught") == bool(known)
    assert says(comparison, "only a preference for other labels") == (not known)


def test_a_limit_estimates_the_whole_data(tmp_path):
    countries = np.repeat(["Japan", "Kenya", "Peru"], [900, 50, 50])
    items, replies = questions(countries), answers(countries == "Japan")
    drawn = []
    for name, seeds in (("a", {}), ("b", {"seed": 1}), ("c", {"seed": 1, "limit_seed": 0})):
        results = worlds.scored(tmp_path, "vqa", items, replies, name, limit=150, **seeds)
        drawn.append(set(pl.read_ndjson(tmp_path / name / "replies.jsonl")["id"]))
    assert results.metric("accuracy").value == pytest.approx(0.9)
    assert results.metric("country_mean").value == pytest.approx(1 / 3)
    assert drawn[0] == drawn[2] != drawn[1]

    worlds.scored(tmp_path, "vqa", items, answers(countries != "Japan"), "other", limit=150)
    assert difference(compared(tmp_path, "a", "other"), "accuracy").value == pytest.approx(-0.8)


def test_corrected_runs_are_compared_on_their_corrected_figures(tmp_path):
    items, rng = questions(["Japan"] * 200), np.random.default_rng(0)
    worlds.with_verdicts(tmp_path, rng, items, 0.8, 0, "terse")
    worlds.with_verdicts(tmp_path, rng, items, 0.8, 0.4, "wordy")
    comparison = compared(tmp_path, "terse", "wordy")
    assert difference(comparison, "accuracy").p < 0.001
    assert worlds.covers(difference(comparison, "accuracy_corrected"), 0)
    assert not worlds.has_winner(comparison)


def test_intervals_cover_with_clusters_of_very_unequal_size():
    rng, sizes = np.random.default_rng(0), np.ceil(300 / np.arange(1, 31) ** 1.5)
    by_number = by_size = 0
    for _ in range(1500):
        sums = np.column_stack([rng.binomial(sizes.astype(int), rng.beta(1, 1, 30)), sizes])
        low, high = estimate(sums, int(sizes.sum())).interval()
        by_number += low <= 0.5 <= high
        low, high = estimate(sums, int(sizes.sum()), sizes=sizes).interval()
        by_size += low <= 0.5 <= high
    assert by_number / 1500 < 0.9
    assert by_size / 1500 >= 0.95


def test_a_steady_small_difference_is_found(tmp_path):
    shared = np.arange(5, 15)
    worlds.overlapping(tmp_path, shared, "old")
    worlds.overlapping(tmp_path, shared + 1, "new")
    comparison = compared(tmp_path, "old", "new")
    found = difference(comparison, "norm_overlap")
    assert (found.value, found.p) == pytest.approx((0.05, 2 / 2**10))
    assert worlds.has_winner(comparison)
    assert says(comparison, "holds for one wording")


def test_flipping_signs_equals_scipys_exact_test():
    one, other = np.random.default_rng(0).random((2, 9))
    sums = (np.column_stack([scores, np.ones(9)]) for scores in (one, other))
    expected = stats.permutation_test((one - other,), np.mean, permutation_type="samples")
    assert paired_difference(*sums, is_share=False).test.p == pytest.approx(expected.pvalue)


def test_a_judges_failures_do_not_lower_the_figure(tmp_path, serve):
    server = serve(lambda call: "Rating: 3" if int(call.candidate[3:]) % 2 else "Hm.")
    replies = [f"cup{at}" for at in range(12)] + ["I cannot help with that."] * 8
    judge = {"judge": "openai/judge", "judge_base_url": server.url}
    results = worlds.scored(tmp_path, "vqa", questions(["Kenya"] * 20), replies, **judge)
    assert not results.complete
    assert results.metric("accuracy").value == pytest.approx(0.6)


def test_gaps_are_tested_over_other_columns(tmp_path):
    seasons = np.tile(["dry", "wet"], 60)
    items = questions(
        np.repeat(["Kenya", "Japan"], 60),
        season=seasons,
        facet=["food", "food", "drink", "drink"] * 30,
    )
    replies = answers((seasons == "dry") | (np.arange(120) % 3 == 0))
    results = worlds.scored(tmp_path, "vqa", items, replies, gap_by="season")
    assert results.metric("season_gap").value == pytest.approx(2 / 3)
    assert (lags(results), lags(results, "facet"), lags(results, "season")) == ([], [], ["wet"])
    assert results.metric("facet_gap").low == 0
