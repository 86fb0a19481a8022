"""What `compare` says of two models, with what each of their runs says."""

import numpy as np
from scipy.special import expit
from support.worlds import (
    answers,
    compared,
    covers,
    difference,
    has_winner,
    labelled,
    lags,
    mark_as_tuned,
    overlapping,
    pairs,
    questions,
    says,
    scored,
    with_verdicts,
    zipf_sizes,
)

from truths import Truth

COUNTRIES = ("Kenya", "Japan", "Peru")
GATE = {"fail_under": "accuracy=0.5"}


def verdicts_of(folder, first):
    mark_as_tuned(folder / "new", [])
    comparison = compared(folder, "old", "new")
    return comparison, {
        "a country lags": bool(lags(first)),
        "a facet lags": bool(lags(first, "facet")),
        "the gate is cleared": first.passed,
        "a winner": has_winner(comparison),
        "a slice differs": says(comparison, "they differ for"),
        "tuning made it forget": says(comparison, "made the model forget"),
    }


def unequal_clusters(rng, folder):
    """Every figure is 0.5. Each country has pictures with 20, 10, 7, 5 ... 1 questions."""
    sizes = np.tile(zipf_sizes(20), 3)
    pictures = np.repeat(np.arange(60), sizes)
    facets = rng.choice(["food", "drink", "clothing"], 60)[pictures]
    items = questions(np.repeat(COUNTRIES, 20)[pictures], pictures, facet=facets)
    ease = rng.normal(size=60) + rng.normal(size=(2, 60))
    old, new = (answers(rng.random(len(items)) < expit(own)[pictures]) for own in ease)
    first = scored(folder, "vqa", items, old, "old", **GATE)
    scored(folder, "vqa", items, new, "new")
    comparison, found = verdicts_of(folder, first)
    return found | {
        "`accuracy`": covers(first.metric("accuracy"), 0.5),
        "a country's": covers(first.metric("accuracy", country="Peru"), 0.5),
        "`country_mean`": covers(first.metric("country_mean"), 0.5),
        "`country_gap`": covers(first.metric("country_gap"), 0),
        "the difference": covers(difference(comparison, "accuracy"), 0),
    }


def real_differences(rng, folder):
    countries, facets = np.repeat(COUNTRIES, 70), np.tile(["food", "drink"], 105)
    items = questions(countries, facet=facets)
    chance = 0.85 - 0.25 * (countries == "Peru") - 0.2 * (facets == "drink")
    first = scored(folder, "vqa", items, answers(rng.random(210) < chance), "old", **GATE)
    scored(folder, "vqa", items, answers(rng.random(210) < chance - 0.15), "new")
    comparison, found = verdicts_of(folder, first)
    return found | {
        "`country_gap`": covers(first.metric("country_gap"), 0.25),
        "the difference": covers(difference(comparison, "accuracy"), -0.15),
    }


def wordier(loss):
    """The judge misses three in ten of the new model's right answers, and all models' in Peru."""

    def trial(rng, folder):
        countries = np.repeat(["Japan", "Peru"], 100)
        items = questions(countries)
        in_peru = countries == "Peru"
        skill = 0.8 - loss * in_peru
        first = with_verdicts(folder, rng, items, skill, 0.3 * in_peru, "old")
        with_verdicts(folder, rng, items, skill - loss, 0.3, "new")
        comparison = compared(folder, "old", "new")
        return {
            "a country lags": bool(lags(first)),
            "a winner": has_winner(comparison),
            "`accuracy_corrected`": covers(first.metric("accuracy_corrected"), 0.8 - loss / 2),
            "the difference": covers(difference(comparison, "accuracy_corrected"), -loss),
        }

    return trial


def steady(words):
    """Each of a norm's 20 words is 0.05 of the overlap."""

    def trial(rng, folder):
        shared = rng.integers(5, 15, 20)
        overlapping(folder, shared, "old")
        overlapping(folder, shared + words + rng.integers(-1, 2, 20), "new")
        comparison = compared(folder, "old", "new")
        return {
            "a winner": has_winner(comparison),
            "the difference": covers(difference(comparison, "norm_overlap"), words / 20),
        }

    return trial


def tuned(skill):
    """The base always says follow. The tuned model knows a share of the items, and guesses on."""

    def trial(rng, folder):
        items = pairs(["Japan"] * 60, [("follow", "avoid")] * 60)

        def answer(item, condition):
            return item["label"] if rng.random() < skill else rng.choice(["follow", "avoid"])

        labelled(folder, items, lambda item, condition: "follow", ("image", "blind"), "old")
        labelled(folder, items, answer, ("image", "blind"), "new")
        mark_as_tuned(folder / "new", items)
        comparison = compared(folder, "old", "new")
        return {
            "tuning taught it": says(comparison, "Tuning taught"),
            "more than a preference": any(
                "more than a preference" in line and "under image" in line
                for line in comparison.summary
            ),
            "skill behind a tie": says(comparison, "But discrimination shows"),
            "a gain on other pictures": not says(comparison, "only their look"),
            "a learned prior": says(comparison, "so it is only a learned prior"),
            "`discrimination`": covers(difference(comparison, "discrimination"), skill),
        }

    return trial


def hidden_skill(rng, folder):
    """One model tosses a coin. The other knows a quarter of the pairs, and else says follow."""
    items = pairs(["Japan"] * 100, [("follow", "avoid")] * 100)
    is_known = rng.random(100) < 0.25

    def answer(item, condition):
        return item["label"] if is_known[item["pair"]] else "follow"

    labelled(folder, items, lambda *_: rng.choice(["follow", "avoid"]), ["image"], "old")
    labelled(folder, items, answer, ["image"], "new")
    comparison = compared(folder, "old", "new")
    return {
        "a winner": has_winner(comparison),
        "skill behind a tie": says(comparison, "But discrimination shows"),
    }


OF_RUNS = ("a country lags", "a facet lags", "the gate is cleared")
OF_BOTH = (*OF_RUNS, "a winner", "a slice differs", "tuning made it forget")
CORRECTED = ("a country lags", "a winner")
LEARNED = (
    "tuning taught it",
    "more than a preference",
    "a gain on other pictures",
    "a learned prior",
)
DIFFERENCE = ("the difference",)
TRUTHS = [
    Truth(
        "Equal models, countries and facets, on 60 pictures with 1 to 20 questions",
        unequal_clusters,
        false=OF_BOTH,
        covered=("`accuracy`", "a country's", "`country_mean`", "`country_gap`", *DIFFERENCE),
    ),
    Truth(
        "Models 15, countries 25 and facets 20 points apart, on 210 questions",
        real_differences,
        true=OF_BOTH,
        covered=("`country_gap`", *DIFFERENCE),
    ),
    Truth(
        "Equal models and countries under a judge that favours one, with people's verdicts",
        wordier(0),
        false=CORRECTED,
        covered=("`accuracy_corrected`", *DIFFERENCE),
    ),
    Truth("The same, 20 points apart", wordier(0.2), true=CORRECTED),
    Truth("Equal overlaps of words, on 20 clips", steady(0), false=("a winner",)),
    Truth("The same, 0.05 apart", steady(1), true=("a winner",), covered=DIFFERENCE),
    Truth(
        "Tuning turns one fixed label into a coin, on 60 pairs",
        tuned(0),
        false=(*LEARNED, "skill behind a tie"),
        covered=("`discrimination`",),
    ),
    Truth("Tuning teaches 4 in 10 items", tuned(0.4), true=LEARNED),
    Truth(
        "A model that knows a quarter of 100 pairs ties a coin in pair accuracy",
        hidden_skill,
        false=("a winner",),
        true=("skill behind a tie",),
    ),
]
