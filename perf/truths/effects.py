"""Five models on clips from two cultures, whose evidence a judge grades."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit, ndtr

import folkways
from truths import Truth
from truths._judge import judge_options

MODELS = "abcde"
ITEMS = 120
CULTURES = ("United States", "China")
LABELS = np.array(["adherence", "violation"])
VIOLATIONS = (0.3, 0.55)
"""Each culture's share of that label."""
TERMS = {
    "culture on labels": ("correct", "cultureChina"),
    "label": ("correct", "labelviolation"),
    "culture by label": ("correct", "cultureChina:labelviolation"),
    "culture on evidence": ("score", "cultureChina"),
    "modality": ("score", "modalitynonverbal"),
    "culture by modality": ("score", "cultureChina:modalitynonverbal"),
}
HARDER = "non-verbal is harder"


class World(NamedTuple):
    shows: int
    """For each culture."""
    spread: float
    """The deviation of a model's or a show's own leaning, to a culture, a label or a modality."""
    on_labels: tuple[float, float, float] = (0, 0, 0)
    """The effects of culture, of the label and of both, in log odds."""
    on_evidence: tuple[float, float, float] = (0, 0, 0)
    """The same for culture and modality, on a scale that is rounded to the grades."""


def ease(rng, world, effects, show, level):
    """Draw how easy each case is for each model, as (models, cases)."""
    culture = show // world.shows
    fixed = np.column_stack([culture, level, culture * level]) @ effects
    of_model = rng.normal(0, 0.3, (len(MODELS), 1))
    by_culture = rng.normal(0, world.spread, (len(MODELS), 2))[:, culture]
    by_level = rng.normal(0, world.spread / 2, (len(MODELS), 2, 2))[:, culture, level]
    of_show = rng.normal(0, world.spread, 2 * world.shows)[show]
    show_by_level = rng.normal(0, world.spread / 2, (2 * world.shows, 2))[show, level]
    return fixed + of_model + by_culture + by_level + of_show + show_by_level


def write_study(rng, folder, world):
    """Write the items and each model's replies. Return the first model's true `nonverbal_gap`."""
    show = np.arange(ITEMS) * 2 * world.shows // ITEMS
    culture = show // world.shows
    label = (rng.random(ITEMS) < np.take(VIOLATIONS, culture)).astype(int)
    items = {"id": range(ITEMS), "country": np.take(CULTURES, culture), "label": LABELS[label]}
    items |= {"video": [f"{at // 2}.mp4" for at in range(ITEMS)], "show": [f"S{at}" for at in show]}
    texts = dict.fromkeys(["category", "norm", "verbal_evidence", "nonverbal_evidence"], "thanks")
    pl.DataFrame(items | texts).write_ndjson(folder / "items.jsonl")

    of_item = rng.normal(0, 0.4, ITEMS) + rng.normal(0, 0.3, ITEMS // 2).repeat(2)
    base = -world.on_labels[0] / 2
    chance = expit(base + ease(rng, world, world.on_labels, show, label) + of_item)
    answers = LABELS[np.where(rng.random(chance.shape) < chance, label, 1 - label)]

    base = 3 - sum(world.on_evidence) / 2
    quality = base + ease(rng, world, world.on_evidence, np.tile(show, 2), np.repeat([0, 1], ITEMS))
    # On the page of one run the claim is about that model on these shows, with their leanings.
    if not any(world.on_evidence):
        quality[0, ITEMS:] = quality[0, :ITEMS]
    noise = rng.normal(0, 0.3, 2 * ITEMS) + rng.normal(0, 0.4, quality.shape)
    grades = np.clip(np.rint(quality + noise), 1, 5).astype(int)
    for model, answer, grade in zip(MODELS, answers, grades, strict=True):
        lines = "{}\nVerbal Evidence: worth {}\nNonVerbal Evidence: worth {}"
        replies = list(map(lines.format, answer, grade[:ITEMS], grade[ITEMS:]))
        table = pl.DataFrame({"id": range(ITEMS), "probe": "evidence", "reply": replies})
        table.write_ndjson(folder / f"{model}.jsonl")

    expected = 1 + ndtr((quality[0, :, None] - np.arange(1.5, 5)) / 0.5).sum(axis=1)
    return np.average(expected[ITEMS:] - expected[:ITEMS], weights=chance[0])


def trial(world, rng, folder):
    true_gap = write_study(rng, folder, world)
    runs = [
        folkways.score(
            "video",
            folder / "items.jsonl",
            replies=folder / f"{model}.jsonl",
            model=model,
            out=folder / model,
            no_media=True,
            **judge_options(),
        )
        for model in MODELS
    ]
    comparison = folkways.compare([folder / model for model in MODELS])
    claims = [line for line in comparison.summary if line.startswith("There is a difference")]
    said = {
        (effect.outcome, effect.term)
        for effect in comparison.effects
        if any(f"{effect.meaning} ({effect.estimate:+.2f}," in line for line in claims)
        and "not for their cultures" not in effect.meaning
    }
    gap = runs[0].metric("nonverbal_gap", probe="evidence")
    page = (folder / MODELS[0] / "report.html").read_text()
    return {name: term in said for name, term in TERMS.items()} | {
        HARDER: "Non-verbal evidence is harder" in page,
        "one kind is harder": "Non-verbal evidence is " in page,
        "nonverbal_gap": gap.low <= true_gap <= gap.high,
    }


TRUTHS = [
    Truth(
        "No effect across five models, which lean widely, with two shows a culture and unequal "
        "label mixes",
        partial(trial, World(shows=2, spread=0.6)),
        false=(*TERMS, "one kind is harder"),
        covered=("nonverbal_gap",),
    ),
    Truth(
        "Large effects of culture, label and modality across five models, with five shows a "
        "culture",
        partial(trial, World(5, 0.2, (-2, -2, 4), (-0.8, -0.7, -0.8))),
        true=(*TERMS, HARDER),
    ),
]
