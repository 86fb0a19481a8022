"""What `compare` says that a training taught, and what it cost."""

from unittest.mock import patch

import numpy as np
from support.worlds import compared, covers, knowing, mark_as_tuned, pairs, with_distinct_norms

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


def model(folder, rng, name, skill, **training):
    """The model knows a pair with the chance `skill`. Below 0, it swaps the pair's labels."""
    skills = np.broadcast_to(skill, PAIRS)
    is_sure = rng.random(PAIRS) < np.abs(skills)

    def otherwise(item):
        if is_sure[item["pair"]]:
            return "avoid" if item["label"] == "follow" else "follow"
        return rng.choice(["follow", "avoid"])

    knowing(folder, ITEMS, lambda item: (is_sure & (skills > 0))[item["pair"]], name, otherwise)
    if training:
        mark_as_tuned(folder / name, TRAINED, **training)
    return name


def verdicts(folder, names):
    # These norms differ in their words, and mean nothing to a sentence model.
    with patch("folkways.comparison.familiar.open_text_embedder", return_value=None):
        learned = compared(folder, *names).learned[0]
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
        names = [model(folder, rng, "base", 0.2)]
        for seed in range(3):
            skill = 0.2 + gain + rng.normal(0, 0.15)
            names.append(model(folder, rng, f"seed{seed}", skill, seed=seed, lineage="a"))
        learned, found = verdicts(folder, names)
        return found | {"the mean gain": covers(learned.gain, gain)}

    return trial


def one_seed(before, after, control=None):
    def trial(rng, folder):
        names = [model(folder, rng, "base", before), model(folder, rng, "new", after, seed=0)]
        if control is not None:
            names.append(model(folder, rng, "control", control, is_control=True))
        learned, found = verdicts(folder, names)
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
