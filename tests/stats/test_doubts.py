"""Worlds in which something else makes a lag or a winner, and twins in which nothing does."""

from itertools import product

import numpy as np
import pytest
from support.data import write_csv
from support.worlds import (
    SAID,
    answers,
    classified,
    clips,
    compared,
    lags,
    mark_as_tuned,
    pairs,
    questions,
    says,
    scored,
)

REFUSAL = "I cannot help with that."
TWO = ["Japan", "Kenya"]
BOTH = ("follow", "avoid")
COIN = [label for two in product(BOTH, BOTH) for label in two]


def right(*parts):
    """Each part is a number of questions, and how many of them are answered rightly."""
    return answers(at < known for size, known in parts for at in range(size))


def caveat(results, column=None):
    (lag,) = results.lagging if column is None else results.lagging_slices
    return lag.caveat or ""


def test_a_lag_says_when_it_is_another_columns(tmp_path):
    facets = np.repeat(["food", "drink", "food", "drink"], [90, 10, 10, 90])
    items = questions(np.repeat(["Japan", "India"], 100), facet=facets)
    of_facet = scored(tmp_path, "vqa", items, right((90, 81), (10, 3), (10, 9), (90, 27)), "a")
    assert "same facet, less than half of its lag behind Japan" in caveat(of_facet)
    assert not caveat(of_facet, "facet")

    of_country = scored(tmp_path, "vqa", items, right((90, 81), (10, 9), (10, 3), (90, 27)), "b")
    assert not caveat(of_country)
    assert "same country, less than half" in caveat(of_country, "facet")
    assert caveat(of_country, "facet") in (tmp_path / "b/report.html").read_text()


def test_a_country_with_its_own_facet_cannot_be_told_from_it(tmp_path):
    items = questions(np.repeat(TWO, 30), facet=np.repeat(["food", "drink"], 30))
    results = scored(tmp_path, "vqa", items, right((30, 27), (30, 6)))
    assert "seldom have the same facet" in caveat(results)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ({"reply": REFUSAL}, "50.0% of its requests were refused"),
        ({"reply": "Well, the", "finish": "length"}, "50.0% of its requests ran out of tokens"),
    ],
)
def test_a_lag_says_when_there_was_no_answer(tmp_path, reply, words):
    replies = [*right((60, 60)), *({"id": f"q{at}"} | reply for at in range(60, 80))]
    assert words in caveat(scored(tmp_path, "vqa", questions(np.repeat(TWO, 40)), replies))


def test_errors_that_hide_the_wrong_answers_are_named(tmp_path):
    items, replies = questions(np.repeat(TWO, 60)), right((60, 30), (60, 30))
    scored(tmp_path, "vqa", items, replies, "whole")
    replies[30:60] = [{"id": f"q{at}", "reply": "", "finish": "error"} for at in range(30, 60)]
    assert "for Japan (50.0%)" in caveat(scored(tmp_path, "vqa", items, replies, "part"))
    assert says(compared(tmp_path, "whole", "part"), "Errors left out 25.0% and 0.0%")


@pytest.mark.parametrize(("in_japan", "is_luck"), [(COIN * 15, True), (BOTH * 60, False)])
def test_a_coin_in_one_country_leads_only_by_its_labels(tmp_path, in_japan, is_luck):
    items = pairs(np.repeat(TWO, 60), [BOTH] * 120)
    results = scored(tmp_path, "norms", items, [*in_japan, *["follow"] * 120])
    assert ("only a preference" in caveat(results)) == is_luck


def test_one_labels_recall_makes_no_lag_and_the_silence_is_explained(tmp_path):
    adheres = np.repeat([True, False, True, False], [50, 4, 50, 50])
    countries = np.repeat(TWO, [54, 100])
    always_one_label = adheres == (countries == "Japan")
    results = classified(tmp_path, clips(countries, adheres), always_one_label)
    assert not lags(results)
    (warning,) = (one for one in results.warnings if one.kind == "not_compared")
    assert "Japan with Kenya" in warning.message


def test_a_region_of_one_country_says_so(tmp_path):
    items = questions(np.repeat(["Japan", "China", "India", "Kenya"], 30))
    results = scored(tmp_path, "vqa", items, right((30, 27), (30, 27), (30, 26), (30, 3)))
    assert "one country for Africa (Kenya)" in caveat(results, "region")


def test_a_lag_that_people_graded_on_one_side_is_the_judges(tmp_path):
    verdicts = [{"id": f"q{at}", "correct": at < 72} for at in range(40, 80)]
    labels = write_csv(tmp_path / "people.csv", verdicts)
    items = questions(np.repeat(TWO, 40))
    results = scored(tmp_path, "vqa", items, right((40, 32), (40, 8)), human_labels=labels)
    assert "by the judge alone" in caveat(results)


@pytest.mark.parametrize("knows", [False, True])
def test_going_from_refusals_to_a_coin_is_no_skill(tmp_path, knows):
    items = clips(["Japan"] * 60, [True, False] * 30)
    scored(tmp_path, "video", items, [REFUSAL] * 60, "old", probe="classify")
    replies = [SAID[True], SAID[False]] * 30 if knows else [SAID[True]] * 30 + [SAID[False]] * 30
    scored(tmp_path, "video", items, replies, "new", probe="classify")
    comparison = compared(tmp_path, "old", "new")
    assert says(comparison, "more than a preference") == knows
    assert says(comparison, "were refused may account for a difference, or hide one: 0.0% against")


def test_tuning_from_wrong_labels_to_a_coin_teaches_nothing(tmp_path):
    items = pairs(["Japan"] * 40, [BOTH] * 40)
    scored(tmp_path, "norms", items, BOTH[::-1] * 40, "old")
    scored(tmp_path, "norms", items, COIN * 10, "new")
    mark_as_tuned(tmp_path / "new", items)
    assert "more than to guess" in compared(tmp_path, "old", "new").summary[0]


def test_skill_is_named_where_a_coin_ties_on_pairs(tmp_path):
    items = pairs(["Japan"] * 200, [BOTH] * 200)
    scored(tmp_path, "norms", items, COIN * 50, "coin")
    scored(tmp_path, "norms", items, [*BOTH * 50, *["follow"] * 300], "able")
    sentence = compared(tmp_path, "coin", "able").summary[0]
    assert sentence.startswith("The data cannot tell")
    assert "But discrimination shows a difference of +25.0" in sentence
