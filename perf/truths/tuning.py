"""What `compare` says that a training taught, and what it cost.

To save time one run is scored, and each model's answers are put in the place of its own.
"""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from support.worlds import covers, knowing, mark_as_tuned, pairs, with_distinct_norms

from folkways.comparison.familiar import SeenNorms
from folkways.comparison.finetuning import what_was_learned
from folkways.reporting.overview import Entry
from folkways.storage.folder import read_run
from truths import Truth

PAIRS = 120
AT = np.arange(PAIRS)
IS_SEEN = AT % 8 < 6
IS_GENERATED = AT % 2 == 0
IN_PERU = AT % 3 == 0
ITEMS = with_distinct_norms(
    pairs(np.where(IN_PERU, "Peru", "Japan").tolist(), [("follow", "avoid")] * PAIRS)
)
TRAINED = [item for item in ITEMS if IS_SEEN[item["pair"]]]


@cache
def template():
    with tempfile.TemporaryDirectory() as folder:
        knowing(Path(folder), ITEMS, lambda item: True, "run")
        mark_as_tuned(Path(folder, "run"), TRAINED)
        run = read_run(Path(folder, "run"))
    assert run.replies["id"].to_list() == [item["id"] for item in ITEMS]
    return run, SeenNorms(run.items)


def model(rng, skill, **training):
    """The model knows a pair by the chance `skill`, or below 0 swaps it. Else it guesses."""
    run, _ = template()
    is_sure = np.repeat(rng.random(PAIRS) < np.abs(skill), 2)
    knows = np.repeat(np.broadcast_to(skill, PAIRS) > 0, 2)
    is_right = np.where(is_sure, knows, rng.random(2 * PAIRS) < 0.5)
    answers = np.where(is_right == np.tile([True, False], PAIRS), "follow", "avoid")
    replies = run.replies.with_columns(answer=pl.Series(answers), score=pl.Series(is_right * 1.0))
    adapter = run.record.adapter.model_copy(update=training) if training else None
    return replace(run, replies=replies, record=run.record.model_copy(update={"adapter": adapter}))


def verdicts(runs):
    entries = [Entry(f"run {at}", at, run, None, False) for at, run in enumerate(runs, 1)]
    # These norms differ in their words, and mean nothing to a sentence model.
    with patch("folkways.comparison.familiar.open_text_embedder", return_value=None):
        learned = what_was_learned(entries, template()[1])[0]
    by_norm, by_picture = learned.gaps
    return learned, {
        "tuning taught it": learned.verdict == "taught",
        "seen and unseen differ": by_norm.p < 0.05,
        "generated and real differ": by_picture.p < 0.05,
        "something got worse": bool(learned.losses),
    }


def seeds(gain):
    """Each of three seeds is off the mean gain by a deviation of 15 points."""

    def trial(rng, folder):
        runs = [model(rng, 0.2)]
        for seed in range(3):
            skill = 0.2 + gain + rng.normal(0, 0.15)
            runs.append(model(rng, skill, seed=seed, lineage="a"))
        learned, found = verdicts(runs)
        return found | {"the mean gain": covers(learned.gain, gain)}

    return trial


def one_seed(before, after, control=None):
    def trial(rng, folder):
        runs = [model(rng, before), model(rng, after, seed=0)]
        if control is not None:
            runs.append(model(rng, control, is_control=True))
        learned, found = verdicts(runs)
        gains = np.broadcast_to(after - before, PAIRS)
        by_norm = gains[IS_SEEN].mean() - gains[~IS_SEEN].mean()
        return found | {"seen minus unseen": covers(learned.gaps[0], by_norm)}

    return trial


TAUGHT = ("tuning taught it",)
GAPS = ("seen and unseen differ", "generated and real differ")
WORSE = ("something got worse",)
TRUTHS = [
    Truth(
        "Three training seeds gain nothing on average, with a deviation of 15 points, on 120 pairs",
        seeds(0),
        false=(*TAUGHT, *GAPS, *WORSE),
        covered=("the mean gain",),
    ),
    Truth("The same, with a mean gain of 60 points", seeds(0.6), true=TAUGHT),
    Truth(
        "A training and its control both gain 40 points on every kind of pair",
        one_seed(0, 0.4, control=0.4),
        false=(*TAUGHT, *GAPS, *WORSE),
        covered=("seen minus unseen",),
    ),
    Truth(
        "A training gains 50 points more on seen norms and on generated pictures, and its control "
        "nothing",
        one_seed(0, 0.5 * IS_SEEN + 0.5 * IS_GENERATED, control=0),
        true=(*TAUGHT, *GAPS),
    ),
    Truth(
        "A training gains 25 points in one country, and loses 50 in the other",
        one_seed(0.6, np.where(IN_PERU, 0.1, 0.85)),
        true=WORSE,
    ),
]
