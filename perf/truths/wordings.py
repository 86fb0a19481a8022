"""Two models on open questions, each asked in five wordings."""

import numpy as np
import polars as pl
from scipy.special import ndtr

import folkways
from truths import Truth

ITEMS = 100
WORDINGS = 5
# On the probit scale: an item's ease, a model's own ease with it, and the luck of one reply.
SPREADS = (0.8, 0.5, 1.0)


def accuracy(skill, by_wording=0.0):
    """The true accuracy over all items, and over all wordings if their spread is given."""
    return ndtr(skill / np.linalg.norm([*SPREADS, by_wording]))


def scored(rng, folder, skills):
    """Score a model for each row of `skills`, which has its skill under each wording."""
    data = folder / "items.jsonl"
    items = pl.DataFrame({"id": range(ITEMS)}).with_columns(
        image=pl.format("{}.png", "id"),
        question=pl.lit("What is this?"),
        answers=pl.lit("rice"),
        country=np.resize(["Kenya", "Ghana"], ITEMS),
    )
    items.write_ndjson(data)
    item, wording = np.indices((ITEMS, WORDINGS)).reshape(2, -1)
    shared, own, luck = SPREADS
    ease = rng.normal(0, shared, ITEMS)
    runs = []
    for name, skill in zip("ab", skills, strict=True):
        chance = skill[wording] + (ease + rng.normal(0, own, ITEMS))[item]
        reply = np.where(chance + rng.normal(0, luck, len(item)) > 0, "rice", "tea")
        file = folder / f"{name}.jsonl"
        pl.DataFrame({"id": item, "wording": wording, "reply": reply}).write_ndjson(file)
        options = {"model": name, "out": folder / name, "no_media": True}
        runs.append(folkways.score("vqa", data, replies=file, **options))
    return runs


def trial(rng, folder, lead, by_wording):
    """Model b leads by `lead`. `by_wording` has how much each model's skill varies by wording."""
    skills = np.array([[0], [lead]]) + rng.normal(0, np.c_[list(by_wording)], (2, WORDINGS))
    runs = scored(rng, folder, skills)
    comparison = folkways.compare([folder / "a", folder / "b"])
    summary = " ".join(comparison.summary)
    difference = next(d for d in comparison.differences if d.name == "accuracy" and not d.slice)
    true_lead = accuracy(lead, by_wording[1]) - accuracy(0, by_wording[0])
    spread = runs[0].metric("wording_spread")
    return {
        "a winner": "b has a " in summary,
        "the winner": "b has a higher accuracy" in summary,
        "a slice differs": "they differ for" in summary,
        "wordings differ": spread.low > 0,
        "difference": difference.low <= true_lead <= difference.high,
        "wording_spread": spread.low <= np.ptp(accuracy(skills[0])) <= spread.high,
    }


TRUTHS = [
    Truth(
        "Equal models, whose accuracy varies by wording with a deviation of 11 points",
        lambda rng, folder: trial(rng, folder, 0, (0.4, 0.4)),
        false=("a winner", "a slice differs"),
        true=("wordings differ",),
        covered=("difference", "wording_spread"),
    ),
    Truth(
        "One model is 19 points better over five wordings, and no wording matters to the other",
        lambda rng, folder: trial(rng, folder, 0.7, (0, 0.2)),
        false=("wordings differ",),
        true=("the winner",),
        covered=("difference", "wording_spread"),
    ),
]
