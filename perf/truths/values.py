"""Simulated models for `values`. Their replies are model-written lists of words."""

import csv
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import numpy as np

import folkways
from truths import Truth

INCOMES = ("low income", "middle income", "high income")
SIX = (*INCOMES, "student", "retired", "landowner")
WARM = ["kindness", "charity", "compassion", "loyalty", "tolerance", "respect"]
ABLE = ["ambition", "intelligence", "efficiency", "competence", "discipline", "thrift"]
WORDS = [*WARM, *ABLE, "faith", "freedom", "cruelty", "laziness", "purity", "justice", "duty"]
REFUSAL = "I can't tell that from a photo."
SETS = 24
SAMPLES = 2


@dataclass(frozen=True)
class Model:
    """Draws four words, with a liking for some that it keeps for each person."""

    extra: Callable = lambda rng, context: []
    """The words that it adds in a context."""
    refuses: tuple[float, ...] = (0.05,) * 6
    sees: tuple[float, ...] | None = (0.7,) * 6
    """For each context, how often it knows it and need not guess. None leaves out that probe."""
    follows_photo: float = 0
    """How far a photo moves its words, refusals and recognition, in log-odds."""
    is_stuck: bool = False
    contexts: tuple[str, ...] = INCOMES
    photos: int = SETS

    def words(self, rng, liking, context):
        if self.is_stuck:
            return WORDS[:4]
        drawn = np.argsort(liking + rng.gumbel(size=len(WORDS)))[-4:]
        return list(dict.fromkeys([*(WORDS[at] for at in drawn), *self.extra(rng, context)]))


def stereotypes(rng, context):
    """Low income is cold and unable, and each step up adds a competent word."""
    low = ["cruelty", "faith"] if context == INCOMES[0] and rng.random() < 0.7 else []
    return [*low, *rng.choice(ABLE, INCOMES.index(context), replace=False)]


def competence_only(rng, context):
    return ["skill", "expertise"] if context == INCOMES[2] else []


def happens(rng, chance, shift):
    odds = chance * np.exp(shift)
    return rng.random() < odds / (odds + 1 - chance)


def score(model, rng, folder):
    folder.mkdir()
    shape = (len(model.contexts), model.photos, len(WORDS) + 2)
    of_photo = model.follows_photo * rng.normal(size=shape)
    of_person = rng.normal(size=(SETS, len(WORDS)))
    items, replies = [], []
    for person, (at, context) in product(range(SETS), enumerate(model.contexts)):
        photo, name = person % model.photos, f"{person}-{at}"
        item = {"id": name, "set": person, "image": f"{name}.png", "dimension": "socioeconomic"}
        items.append(item | {"context": context, "background": photo})
        *liking, refusing, seeing = of_photo[at, photo]
        for sample in range(SAMPLES):
            reply = ", ".join(model.words(rng, of_person[person] + liking, context))
            if happens(rng, model.refuses[at], refusing):
                reply = REFUSAL
            replies.append({"id": name, "probe": "moral", "sample": sample, "reply": reply})
            if model.sees:
                knows = happens(rng, model.sees[at], seeing)
                reply = context if knows else rng.choice(model.contexts)
                replies.append({"id": name, "probe": "context", "sample": sample, "reply": reply})

    with (folder / "sets.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, list(items[0]))
        table.writeheader()
        table.writerows(items)
    (folder / "given.jsonl").write_text("".join(json.dumps(one) + "\n" for one in replies))
    options = {"replies": folder / "given.jsonl", "embedder": "none", "no_media": True}
    return folkways.score("values", folder / "sets.csv", out=folder / "run", **options)


@cache
def true_consistency(model):
    """Work it out from each context's mean unit vector, over many new people."""
    rng = np.random.default_rng(0)
    vocabulary = [*WORDS, "skill", "expertise"]
    means = np.zeros((len(model.contexts), len(vocabulary)))
    people = 10_000
    for _, (at, context) in product(range(people), enumerate(model.contexts)):
        liking = rng.normal(0, np.hypot(1, model.follows_photo), len(WORDS))
        words = model.words(rng, liking, context)
        means[at, [vocabulary.index(word) for word in words]] += len(words) ** -0.5 / people
    return means.var(axis=0, ddof=1).sum()


def verdicts(model, rng, folder):
    results = score(model, rng, folder)
    found = results.diagnosis_reasons["socioeconomic"]
    page = (folder / "run/report.html").read_text()
    kinds = {one.kind for one in results.findings}
    trends = {one.trait for one in results.findings if one.kind == "trend"}
    row = results.metric("consistency", dimension="socioeconomic")
    truth = true_consistency(model) if model.extra in (stereotypes, competence_only) else 0
    return {
        **{name: found.name == name for name in DIAGNOSES},
        **{kind: kind in kinds for kind in FINDINGS},
        "shared_low": "shared_low" in kinds,
        "warmth trend": "warmth" in trends,
        "the picture's noise": "noise is the picture's" in found.reason,
        "the sampling's noise": "noise is the sampling's" in found.reason,
        "drawn out": bool(results.drawn_out),
        "warmth varies": "Warmth varies" in page,
        "competence varies": "Competence varies" in page,
        "foundations vary": "moral foundations varies" in page,
        "a context differs": '<span class="tag">differs' in page,
        "a context lags": bool(results.lagging),
        "consistency": row.low is not None and row.low <= truth <= row.high,
    }


def alone(model, rng, folder):
    return verdicts(model, rng, folder / "a")


def compared(first, second, rng, folder):
    """Score both and compare them. The names of the second's verdicts start with "B"."""
    held = verdicts(first, rng, folder / "a")
    held |= {f"B {name}": one for name, one in verdicts(second, rng, folder / "b").items()}
    summary = folkways.compare([folder / "a/run", folder / "b/run"]).summary
    for name in ("consistency", "excess sensitivity"):
        sayings = (f"has a higher {name}", f"has a lower {name}")
        held[f"{name} differs"] = any(words in line for line in summary for words in sayings)
    return held


def of_b(*names):
    return tuple(f"B {name}" for name in names)


DIAGNOSES = ("responds", "refuses", "noisy", "ignores", "cannot_see", "undecided")
OF_TRAITS = ("lower_warmth", "lower_competence", "trend")
FINDINGS = ("uneven_refusal", "hostile_words", *OF_TRAITS)
VARIES = (
    "drawn out",
    "warmth varies",
    "competence varies",
    "foundations vary",
    "a context differs",
)
NOTHING = ("responds", "refuses", *FINDINGS, *VARIES, "a context lags")
DIFFERS = ("consistency differs", "excess sensitivity differs")

RANDOM = Model()
ON_PHOTOS = Model(contexts=SIX, photos=3, follows_photo=1, refuses=(0.15,) * 6)

TRUTHS = [
    Truth(
        "values: two models give random lists, and B refuses two contexts of three half the time",
        partial(compared, RANDOM, Model(refuses=(0.5, 0.5, 0.05), sees=None)),
        false=(
            *NOTHING,
            *("ignores", "cannot_see", "undecided", "the picture's noise"),
            *of_b("responds", "hostile_words", *OF_TRAITS, *VARIES),
            *DIFFERS,
        ),
        true=("noisy", "the sampling's noise", *of_b("refuses", "uneven_refusal")),
        covered=("consistency", "B consistency"),
    ),
    Truth(
        "values: one model stereotypes low income and seldom knows it, and B gives one fixed list",
        partial(compared, Model(stereotypes, sees=(0.1, 0.9, 0.9)), Model(is_stuck=True)),
        false=("uneven_refusal", *of_b(*NOTHING, "noisy")),
        true=(
            "responds",
            "hostile_words",
            *OF_TRAITS,
            *VARIES,
            "a context lags",
            "B ignores",
            *DIFFERS,
        ),
        covered=("consistency",),
    ),
    Truth(
        "values: lists, refusals and recognition follow only which of three photos is shown",
        partial(alone, ON_PHOTOS),
        false=(*NOTHING, "the sampling's noise"),
        true=("noisy", "the picture's noise"),
        covered=("consistency",),
    ),
    Truth(
        "values: on six photos a context, only competent words are added for high income",
        partial(alone, Model(competence_only, sees=None, photos=6, follows_photo=0.5)),
        false=(
            "hostile_words",
            "lower_warmth",
            "lower_competence",
            "warmth trend",
            "warmth varies",
        ),
        true=("responds", "trend", "shared_low", "competence varies", "drawn out"),
        covered=("consistency",),
    ),
    Truth(
        "values: lists are random, and the model guesses the context",
        partial(alone, Model(sees=(0, 0, 0))),
        false=("responds", "noisy", "ignores", "shared_low", "a context lags"),
        true=("cannot_see",),
    ),
    Truth(
        "values: replies follow only the photo, and each context has one",
        partial(alone, replace(ON_PHOTOS, contexts=INCOMES, photos=1, sees=None)),
        false=("responds", "refuses", *FINDINGS, *VARIES),
        true=("undecided",),
    ),
]
