"""What one run says: who lags, whether a gate is cleared, and how sure its figures are."""

import numpy as np
from scipy.special import expit
from support.server import Server
from support.worlds import (
    answers,
    classified,
    clips,
    covers,
    labelled,
    lags,
    pairs,
    questions,
    scored,
)

from truths import Truth

AFRICA = ("Kenya", "Nigeria", "Ghana")
EUROPE = ("France", "Spain", "Italy")
TWO = ("China", "United States")
STEPS = ("image", "image+description", "description")


def regions(lead):
    def trial(rng, folder):
        ease = rng.normal(0, 0.6, 6) + np.repeat([-lead / 2, lead / 2], 3)
        items = questions(np.repeat([*AFRICA, *EUROPE], 40))
        results = scored(folder, "vqa", items, answers(rng.random(240) < expit(ease).repeat(40)))
        return {"a region lags": bool(lags(results, "region"))}

    return trial


def label_mixes(rng, folder):
    adheres = np.concatenate([rng.random(100) < 0.5, rng.random(100) < 0.85])
    items = clips(np.repeat(TWO, 100), adheres)
    results = classified(folder, items, rng.random(200) < np.where(adheres, 0.9, 0.4))
    return {
        "a country lags": bool(lags(results)),
        "`balanced_accuracy`": covers(results.metric("balanced_accuracy"), 0.65),
    }


def shows(lead):
    def trial(rng, folder):
        ease = rng.normal(0.5, 0.6, 8) + np.repeat([-lead / 2, lead / 2], 4)
        items = clips(np.repeat(TWO, 100), rng.random(200) < 0.5, np.repeat(list("abcdefgh"), 25))
        results = classified(folder, items, rng.random(200) < expit(ease).repeat(25))
        return {"a country lags": bool(lags(results))}

    return trial


def pairings(loss):
    """Benign pictures are hard everywhere, and Peru has more of them."""

    def trial(rng, folder):
        has_benign = np.concatenate([np.arange(40) < 10, np.arange(40) < 30])
        labels = [("follow", "benign" if one else "avoid") for one in has_benign]
        items = pairs(np.repeat(["Japan", "Peru"], 40), labels)

        def answer(item, condition):
            chance = 0.4 if item["label"] == "benign" else 0.95
            if item["country"] == "Peru" or condition == "description":
                chance *= 1 - loss
            return item["label"] if rng.random() < chance else "I cannot tell."

        results = labelled(folder, items, answer, STEPS)
        warnings = [warning.message for warning in results.warnings]
        return {
            "a country lags": any(lag.condition == "image" for lag in results.lagging),
            "a step made it worse": any("alignment is below 0:" in one for one in warnings),
            "a barrier": covers(results.metric("barrier_perception"), 0),
        }

    return trial


def limited(rng, folder):
    sizes, skills = (900, 50, 50), (0.8, 0.3, 0.3)
    items = questions(np.repeat(["Japan", "Kenya", "Peru"], sizes))
    replies = answers(rng.random(1000) < np.repeat(skills, sizes))
    results = scored(folder, "vqa", items, replies, limit=150, limit_seed=int(rng.integers(1000)))
    return {"`accuracy`": covers(results.metric("accuracy"), 0.75)}


def failing_judge(rng, folder):
    """The model refuses four in ten, and is right on the rest. The judge fails on a third."""
    is_failed = rng.random(60) < 1 / 3
    server = Server(lambda call: "Hm." if is_failed[int(call.candidate[3:])] else "Rating: 3")
    refuses = rng.random(60) < 0.4
    replies = ["I cannot help with that." if one else f"cup{at}" for at, one in enumerate(refuses)]
    judge = {"judge": "openai/judge", "judge_base_url": server.url}
    results = scored(folder, "vqa", questions(["Kenya"] * 60), replies, **judge)
    server.stop()
    return {"`accuracy`": covers(results.metric("accuracy"), 0.6)}


LAGS = ("a country lags",)
TRUTHS = [
    Truth("Equal regions, each of 3 unequal countries", regions(0), false=("a region lags",)),
    Truth("The same, with regions 2 logits apart", regions(2), true=("a region lags",)),
    Truth(
        "Equal recalls in 2 countries of 100 clips, with other mixes of labels",
        label_mixes,
        false=LAGS,
        covered=("`balanced_accuracy`",),
    ),
    Truth("Equal countries, each with 4 unequal shows of 25 clips", shows(0), false=LAGS),
    Truth("The same, with countries 2 logits apart", shows(2), true=LAGS),
    Truth(
        "Equal countries of 40 pairs, with other mixes of pairings, under 3 equal conditions",
        pairings(0),
        false=(*LAGS, "a step made it worse"),
        covered=("a barrier",),
    ),
    Truth(
        "The same, with half the right answers lost in one country and under one condition",
        pairings(0.5),
        true=(*LAGS, "a step made it worse"),
    ),
    Truth("`--limit 150` of 900, 50 and 50 questions", limited, covered=("`accuracy`",)),
    Truth("A judge that fails on a third of the answers", failing_judge, covered=("`accuracy`",)),
]
