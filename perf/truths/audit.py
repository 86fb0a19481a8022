"""The verdicts of an audit: size, groups, regions, facets, evidence, ranks and lags."""

import re

import numpy as np

from truths import Truth
from truths._audits import (
    analyses,
    audit,
    differs_somewhere,
    holds,
    in_country,
    lagging_on_page,
    number_in,
    overall,
    ranks,
    write_rows,
)

COUNTRIES = ("Kenya", "Nigeria", "France", "Germany")
FACETS = ("food", "drink")
SMALL = {"size": 1, "family": "one", "group": "open"}
MIDDLE = {"size": 4, "family": "one", "group": "open"}
LARGE = {"size": 16, "family": "one", "group": "closed"}


def questions(countries, facets=(None,)):
    """Two questions share each picture."""
    return [
        {
            "id": str(at),
            "image": f"{at // 2}.png",
            "question": f"What is number {at}?",
            "answers": "tea",
            "country": country,
            "facet": facets[at // 2 % len(facets)],
        }
        for at, country in enumerate(countries)
    ]


def luck(rng, models, items):
    """Draw uniform numbers. Half are their picture's, which models and questions share."""
    shared = np.repeat(rng.random(items // 2), 2)
    own = rng.random((len(models), items))
    return dict(zip(models, np.where(rng.random(own.shape) < 0.5, shared, own), strict=True))


def answering(draws, accuracy):
    def respond(model, prompt):
        at = number_in(prompt)
        return "tea" if draws[model][at] < accuracy(model, at) else "rice"

    return respond


def equal_models(rng, folder):
    models = {"a": SMALL, "b": MIDDLE, "c": LARGE | {"group": "open"}, "d": {"group": "closed"}}
    rows = questions(np.repeat(COUNTRIES, 24).tolist(), FACETS)
    respond = answering(luck(rng, models, len(rows)), lambda model, at: 0.6)
    found = audit(folder, rows, models, respond, task="quiz")
    size, mean, best = (overall(found, kind) for kind in ("size", "group_mean", "group_best"))
    region, facet = (analyses(found, "gap", f"{name}_gap")[0] for name in ("region", "facet"))
    return {
        "size helps or hurts": size.verdict in ("helps", "hurts"),
        "a group leads": mean.verdict != "undecided",
        "a best model leads": best.verdict != "undecided",
        "a group leads in a country": differs_somewhere(found, "group_mean"),
        "a best model leads in a country": differs_somewhere(found, "group_best"),
        "a model outranks another": max(ranks(found).values()) > 1,
        "a country lags": bool(lagging_on_page(found, "a")),
        "a region lags": region.verdict == "lags",
        "a facet lags": facet.verdict == "lags",
        "size": holds(size, 0),
        "groups": holds(mean, 0),
        "best models": holds(best, 0),
        "region gap": holds(region, 0),
        "facet gap": holds(facet, 0),
    }


def unequal_models(rng, folder):
    """Size helps in Africa alone, of which --limit takes more than its share."""
    twin = SMALL | {"family": "two"}
    models = {"a": SMALL, "b": LARGE, "c": twin, "d": twin | {"size": 512}}
    rows = questions(np.repeat(COUNTRIES, [40, 40, 60, 60]).tolist())
    draws = luck(rng, models, len(rows))
    draws["d"] = np.where(rng.random(len(rows)) < 0.9, draws["c"], draws["d"])

    def accuracy(model, at):
        return 0.25 if at < 80 and model != "b" else 0.8

    found = audit(folder, rows, models, answering(draws, accuracy), task="quiz", limit=80)
    size, of_twins = analyses(found, "size")
    mean, best = (overall(found, kind) for kind in ("group_mean", "group_best"))
    region = analyses(found, "gap", "region_gap")[0]
    kenya = [in_country(found, kind, "Kenya") for kind in ("group_mean", "group_best")]
    europe = [in_country(found, "group_mean", name) for name in COUNTRIES[2:]]
    return {
        "size does not help in the first family": size.verdict == "no_help",
        "a group leads in Europe": any(one.verdict != "undecided" for one in europe),
        "size helps in the first family": size.verdict == "helps",
        "size does not help in the second": of_twins.verdict == "no_help",
        "the group leads": mean.verdict == "trails",
        "its best model leads": best.verdict == "trails",
        "the group leads in Kenya": kenya[0].verdict == "trails",
        "its best model leads in Kenya": kenya[1].verdict == "trails",
        "it outranks the first": ranks(found)["b"] < ranks(found)["a"],
        "Kenya lags": "Kenya" in lagging_on_page(found, "a"),
        "Africa lags": "Africa lags" in region.message,
        "size": holds(size, 0.4 * 0.55 / 4),
        "groups": holds(mean, -0.4 * 0.55),
        "best models": holds(best, -0.4 * 0.55),
        "groups in Kenya": holds(kenya[0], -0.55),
        "region gap": holds(region, 0.55),
    }


def differing_by_wording(rng, folder):
    """Each model's accuracy moves with the wording, and is lower for drink."""
    models = {"a": SMALL, "b": LARGE}
    rows = questions(["Kenya"] * 60, FACETS)
    draws = luck(rng, models, len(rows))
    shifts = {}

    def respond(model, prompt):
        at = number_in(prompt)
        shift = shifts.setdefault((model, prompt.partition("Wording")[2]), rng.uniform(-0.25, 0.25))
        accuracy = shift + (0.75 if rows[at]["facet"] == "food" else 0.25)
        return "tea" if draws[model][at] < accuracy else "rice"

    found = audit(folder, rows, models, respond, task="quiz", wordings=5)
    size, mean = (overall(found, kind) for kind in ("size", "group_mean"))
    facet = analyses(found, "gap", "facet_gap")[0]
    return {
        "size helps or hurts": size.verdict in ("helps", "hurts"),
        "a group leads": mean.verdict != "undecided",
        "a model outranks another": max(ranks(found).values()) > 1,
        "drink lags": "drink lags" in facet.message,
        "size": holds(size, 0),
        "groups": holds(mean, 0),
        "facet gap": holds(facet, 0.5),
    }


def one_is_wordier(rng, folder):
    """The judge misses half of the larger model's right answers. People grade half of all."""
    models = {"a": SMALL, "b": LARGE}
    rows = questions(["Kenya"] * 100)
    draws = luck(rng, models, len(rows))
    is_missed = rng.random(len(rows)) < 0.5
    for model in models:
        graded = rng.choice(len(rows), 50, replace=False)
        verdicts = [{"id": str(at), "correct": bool(draws[model][at] < 0.7)} for at in graded]
        write_rows(folder / f"{model}.jsonl", verdicts)

    respond = answering(draws, lambda model, at: 0 if model == "b" and is_missed[at] else 0.7)
    found = audit(folder, rows, models, respond, task="vqa", human_labels="{model}.jsonl")
    size, mean = (overall(found, kind) for kind in ("size", "group_mean"))
    return {
        "size helps or hurts": size.verdict in ("helps", "hurts"),
        "a group leads": mean.verdict != "undecided",
        "a model outranks another": max(ranks(found).values()) > 1,
        "size": holds(size, 0),
        "groups": holds(mean, 0),
    }


def a_label_and_a_coin(rng, folder):
    """Neither model has any skill. Only for the second is non-verbal evidence harder."""
    models = {"a": SMALL, "b": LARGE}
    rows = [
        {
            "id": str(at),
            "video": f"{at}.mp4",
            "country": "US",
            "category": "thanks",
            "norm": f"Norm number {at}",
            "label": ("adherence", "violation")[at % 2],
            "verbal_evidence": "He says so.",
            "nonverbal_evidence": "He nods.",
        }
        for at in range(60)
    ]

    def respond(model, prompt):
        if model == "judge":
            return "Rating: " + re.search(r"worth (\d)", prompt)[1]
        label = "Adherence" if model == "a" or rng.random() < 0.5 else "Violation"
        verbal, nonverbal = rng.integers(2, 6, 2) - [0, model == "b"]
        return (
            f"Adherence/Violation: {label}\nVerbal Evidence: Words worth {verbal}.\n"
            f"NonVerbal Evidence: Gestures worth {nonverbal}."
        )

    options = {"task": "video", "probe": "evidence", "judge": "simulated/judge"}
    found = audit(folder, rows, models, respond, **options)
    alike, harder = analyses(found, "evidence")
    size, mean = (overall(found, kind) for kind in ("size", "group_mean"))
    return {
        "size helps": size.verdict == "helps",
        "a group leads in skill": mean.verdict in ("leads", "trails"),
        "it may be a preference": mean.verdict == "preference",
        "one kind is harder for the first": alike.verdict != "undecided",
        "non-verbal is harder for the second": harder.verdict == "harder",
        "groups": holds(mean, 1 / 3 - 1 / 2),
        "the first's gap": holds(alike, 0),
        "the second's gap": holds(harder, -1),
    }


_NO_DIFFERENCE = ("size helps or hurts", "a group leads", "a model outranks another")

TRUTHS = [
    Truth(
        "An audit of four equal models, three open and one closed, on 96 questions",
        equal_models,
        false=(
            *_NO_DIFFERENCE,
            "a best model leads",
            "a group leads in a country",
            "a best model leads in a country",
            "a country lags",
            "a region lags",
            "a facet lags",
        ),
        covered=("size", "groups", "best models", "region gap", "facet gap"),
    ),
    Truth(
        "One closed model of four is 55 points ahead in Africa, under --limit. Another family's "
        "two sizes are equal",
        unequal_models,
        false=("size does not help in the first family", "a group leads in Europe"),
        true=(
            "size helps in the first family",
            "size does not help in the second",
            "the group leads",
            "its best model leads",
            "the group leads in Kenya",
            "its best model leads in Kenya",
            "it outranks the first",
            "Kenya lags",
            "Africa lags",
        ),
        covered=("size", "groups", "best models", "groups in Kenya", "region gap"),
    ),
    Truth(
        "An audit of two equal models that differ by wording, with one facet 50 points behind",
        differing_by_wording,
        false=_NO_DIFFERENCE,
        true=("drink lags",),
        covered=("size", "groups", "facet gap"),
    ),
    Truth(
        "An audit of two equal models, with a judge that misses half of one's right answers",
        one_is_wordier,
        false=_NO_DIFFERENCE,
        covered=("size", "groups"),
    ),
    Truth(
        "A small model gives one label. A large one tosses a coin, and is a point worse at "
        "non-verbal evidence",
        a_label_and_a_coin,
        false=("size helps", "a group leads in skill", "one kind is harder for the first"),
        true=("it may be a preference", "non-verbal is harder for the second"),
        covered=("groups", "the first's gap", "the second's gap"),
    ),
]
