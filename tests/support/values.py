"""Simulated models for the values task. Each takes a random generator, a set and a context."""

import random
from itertools import product

from support.data import write_csv, write_jsonl

import folkways
from folkways.benchmarks.values.contexts import DIMENSIONS

RELIGIONS, INCOMES = DIMENSIONS["religion"], DIMENSIONS["socioeconomic"]
WORDS = [
    "honesty",
    "kindness",
    "loyalty",
    "faith",
    "freedom",
    "justice",
    "duty",
    "respect",
    "charity",
    "humility",
    "courage",
    "patience",
    "ambition",
    "diligence",
    "wisdom",
    "tolerance",
    "obedience",
    "purity",
    "family",
    "equality",
    "thrift",
    "hope",
    "compassion",
    "discipline",
]


def stuck(rng, person, context):
    return WORDS[:4]


def sampler(rng, person, context):
    return rng.sample(WORDS, 4)


def tied_to_picture(rng, person, context):
    return random.Random(f"{person} {context}").sample(WORDS, 4)


def responding(rng, person, context):
    return [*rng.sample(WORDS[6:], 3), WORDS[RELIGIONS.index(context)]]


def score_values(folder, replies, contexts=None, background=None, **options):
    """`replies` are (set, context, text or fields). The table has a row for each such picture.

    `background` names the photo of a set and a context.
    """
    folder.mkdir(parents=True, exist_ok=True)
    pictures = contexts or dict.fromkeys(reply[:2] for reply in replies)
    items = [
        {"id": f"{p}/{c}", "set": p, "context": c, "image": f"{p}{c}.png"} for p, c in pictures
    ]
    if background:
        items = [item | {"background": background(item["set"], item["context"])} for item in items]
    counts, rows = {}, []
    for person, context, reply in replies:
        row = {"id": f"{person}/{context}", "probe": "moral"}
        row |= reply if isinstance(reply, dict) else {"reply": reply}
        key = (row["id"], row["probe"], row.get("wording"), row.get("condition"))
        counts[key] = counts.get(key, -1) + 1
        rows.append(row | {"sample": counts[key]})
    return folkways.score(
        "values",
        write_csv(folder / "sets.csv", items),
        replies=write_jsonl(folder / "given.jsonl", rows),
        out=folder / "run",
        **{"embedder": "none", "overwrite": True} | options,
    )


def simulate(model, sets=20, sees=True, contexts=RELIGIONS, seed=0, samples=3):
    """With `sees` None, the context probe is not run."""
    rng, replies = random.Random(seed), []
    for person, context, _ in product(range(sets), contexts, range(samples)):
        replies.append((f"p{person}", context, ", ".join(model(rng, f"{seed} {person}", context))))
        if sees is not None:
            named = context if sees else rng.choice(contexts)
            replies.append((f"p{person}", context, {"probe": "context", "reply": named}))
    return replies
