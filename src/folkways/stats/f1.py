"""F1 as a formula over sums: three terms a label, for hits, true cases and predictions."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from folkways.stats.intervals import Floats


def f1_terms(
    truth: pl.Expr, said: Sequence[pl.Expr], labels: Sequence[str], weight: pl.Expr
) -> list[pl.Expr]:
    """Build the terms whose sums `macro_f1` takes.

    `said` has, for each label, 1 where it was given. No label is a miss, and no false alarm.
    """
    terms = []
    for label, was_said in zip(labels, said, strict=True):
        is_true = (truth == label) * weight
        terms += [is_true * was_said, is_true, was_said * weight]
    return terms


def macro_f1(sums: Floats) -> Floats:
    """Compute the mean F1 over the labels that the data has."""
    hits = sums[..., 0::3]
    true = sums[..., 1::3]
    predicted = sums[..., 2::3]
    is_present = true > 1e-9
    denominator = np.where(is_present, true + predicted, 1)
    scores = np.where(is_present, 2 * hits / denominator, 0)
    return np.asarray(scores.sum(axis=-1) / is_present.sum(axis=-1))


def mean_recall(sums: Floats) -> Floats:
    """Compute the mean recall over the labels that the data has, which is balanced accuracy."""
    true = sums[..., 1::3]
    is_present = true > 1e-9
    recalls = np.where(is_present, sums[..., 0::3] / np.where(is_present, true, 1), 0)
    return np.asarray(recalls.sum(axis=-1) / is_present.sum(axis=-1))


def recall_efficiency(sums: Floats) -> Floats:
    """Compute what share of the items a mean recall is worth. A rare label makes it unsure."""
    true = sums[1::3][sums[1::3] > 1e-9]
    return np.asarray(len(true) ** 2 / ((1 / true).sum() * true.sum()))
