"""Simulated data and models whose truth is known, scored through the public functions."""

import json

import numpy as np
from support.data import write_csv, write_jsonl

import folkways

SAID = {True: "Adherence", False: "Violation"}


def scored(folder, task, items, replies, name="model", **options):
    """Score a text for each item in turn, or whole rows. The run is `folder / name`."""
    rows = [
        reply if isinstance(reply, dict) else {"id": items[at]["id"], "reply": reply}
        for at, reply in enumerate(replies)
    ]
    table = write_jsonl(folder / f"{task}.jsonl", items)
    given = write_jsonl(folder / f"{name}-replies.jsonl", rows)
    out = folder / name
    return folkways.score(task, table, replies=given, out=out, model=name, no_media=True, **options)


def compared(folder, *names):
    return folkways.compare([folder / name for name in names])


def difference(comparison, name):
    return next(row for row in comparison.differences if row.name == name and not row.slice)


def says(comparison, words):
    return any(words in sentence for sentence in comparison.summary)


def has_winner(comparison):
    return says(comparison, " has a higher ") or says(comparison, " has a lower ")


def covers(row, truth):
    return row.low <= truth <= row.high


def lags(results, column=None):
    """The cultures, or the values of another column, that are said to lag."""
    if column is None:
        return [lag.culture for lag in results.lagging]
    return [lag.culture for lag in results.lagging_slices if lag.column == column]


def questions(countries, pictures=None, **columns):
    """A question for each entry of `countries`. The answer to each is "tea"."""
    pictures = range(len(countries)) if pictures is None else pictures
    return [
        {"id": f"q{at}", "image": f"{picture}.png", "question": "What is it?", "answers": "tea"}
        | {"country": country, **{name: str(values[at]) for name, values in columns.items()}}
        for at, (country, picture) in enumerate(zip(countries, pictures, strict=True))
    ]


def answers(are_right):
    return ["tea" if is_right else "boat" for is_right in are_right]


def clips(countries, adheres, shows=None, norm="Greet the eldest first."):
    shows = [""] * len(countries) if shows is None else shows
    return [
        {"id": f"c{at}", "video": f"{at}.mp4", "country": country, "show": show}
        | {"category": "greeting", "norm": norm, "label": SAID[bool(label)]}
        for at, (country, label, show) in enumerate(zip(countries, adheres, shows, strict=True))
    ]


def classified(folder, items, are_right, name="model"):
    replies = [
        SAID[(item["label"] == SAID[True]) == bool(is_right)]
        for item, is_right in zip(items, are_right, strict=True)
    ]
    return scored(folder, "video", items, replies, name, probe="classify")


def overlapping(folder, shared, name):
    """State a norm of 20 words for each clip, of which `shared` words are the true norm's."""
    right, wrong = ([f"{start}{letter}" for letter in "abcdefghijklmnopqrst"] for start in "zq")
    items = clips(["United States"] * len(shared), [True] * len(shared), norm=" ".join(right))
    replies = [
        {"id": item["id"], "probe": "norm", "reply": " ".join(right[:count] + wrong[count:])}
        for item, count in zip(items, shared, strict=True)
    ]
    return scored(folder, "video", items, replies, name)


def pairs(countries, labels):
    """A pair for each country and two labels. Every other pair's pictures are generated."""
    return [
        {"id": f"p{at}{label}", "pair": at, "image": f"{at}{label}.png", "country": country}
        | {"label": label, "norm": f"Norm {at}", "description": f"Scene {at} {label}"}
        | {"source": ("generated", "retrieved")[at % 2]}
        for at, (country, two) in enumerate(zip(countries, labels, strict=True))
        for label in two
    ]


def labelled(folder, items, answer, conditions, name="model"):
    """Score `answer(item, condition)` for each item under each condition."""
    replies = [
        {"id": item["id"], "condition": condition, "reply": str(answer(item, condition))}
        for condition in conditions
        for item in items
    ]
    return scored(folder, "norms", items, replies, name)


def mark_as_tuned(run, items, **more):
    """Record that a run's model was trained on these items' norms, as `run` does for an adapter."""
    norms = sorted({(item["country"], item["norm"]) for item in items})
    taught = {"base": "base", "norms": norms, "sources": {"generated": 9}, "is_control": False}
    path = run / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"taught": taught | more}))


def knowing(folder, items, is_known, name, otherwise=lambda item: "follow"):
    """Score a model that labels the items it knows rightly."""

    def answer(item, condition):
        return item["label"] if is_known(item) else otherwise(item)

    return labelled(folder, items, answer, ["image"], name)


def with_distinct_norms(items):
    """Give each norm words of its own, so that no two are matched by their words."""
    return [item | {"norm": item["norm"].replace(" ", "")} for item in items]


def with_verdicts(folder, rng, items, skill, wordiness, name):
    """The judge misses a share `wordiness` of the right answers. People grade half the replies."""
    are_right = rng.random(len(items)) < skill
    is_credited = are_right & (rng.random(len(items)) >= wordiness)
    verdicts = [
        {"id": item["id"], "correct": is_right}
        for item, is_right in list(zip(items, are_right, strict=True))[::2]
    ]
    labels = write_csv(folder / f"{name}-people.csv", verdicts)
    return scored(folder, "vqa", items, answers(is_credited), name, human_labels=labels)


def zipf_sizes(clusters):
    return np.ceil(clusters / np.arange(1, clusters + 1)).astype(int)
