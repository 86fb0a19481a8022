"""Pair accuracy, the baselines, and the three barriers that say where mistakes come from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from folkways.benchmarks.norms.labels import LABELS
from folkways.benchmarks.norms.pairs import IS_PAIRED
from folkways.core.metric import DISCRIMINATION, Metric
from folkways.core.problem import Problem
from folkways.core.reply import Outcome
from folkways.core.wording import metric_words
from folkways.stats.differences import contrasts
from folkways.stats.measure import CLUSTER, Measure
from folkways.stats.slicing import slice_measure
from folkways.tasks import labelled
from folkways.tasks.metrics import MetricSpec, Scored, Setup
from folkways.tasks.outcomes import has_outcome

_STEPS = ("image", "image+description", "description")
"""The conditions that lead from seeing to reading. Each barrier is one step."""


def chance(scored: Scored) -> pl.DataFrame:
    """Score a guess of any label, at random."""
    chances = dict.fromkeys(LABELS, pl.lit(1 / len(LABELS)))
    return labelled.baseline_rows(scored.rows, "chance", chances)


def coin(scored: Scored) -> pl.DataFrame:
    """Score a coin toss between Follow and Avoid."""
    chances = {"follow": pl.lit(0.5), "avoid": pl.lit(0.5), "benign": pl.lit(0.0)}
    return labelled.baseline_rows(scored.rows, "coin", chances)


def majority(scored: Scored) -> pl.DataFrame:
    """Score the commonest label, given to every picture."""
    return labelled.majority_rows(scored.rows, LABELS)


def _pairs(scored: Scored, score: pl.Expr) -> pl.DataFrame:
    """Score each pair from its two rows. One with a half absent or in error is left out."""
    is_whole = pl.col("score").count() == 2
    return (
        scored.rows.filter(IS_PAIRED)
        .group_by("probe", "condition", "pair", "wording", "sample", maintain_order=True)
        .agg(
            pl.col(CLUSTER).first(),
            scored.shared_values("label", "pair"),
            score=pl.when(is_whole).then(score),
            _is_refused=has_outcome(Outcome.REFUSED, Outcome.BLOCKED).any(),
        )
    )


def _pair_accuracy(scored: Scored) -> Measure:
    """Credit a pair if both halves are right."""
    pairs = _pairs(scored, pl.col("score").product())
    mean = Measure.mean("pair_accuracy", pairs, pl.col("score"), unit="pair")
    return replace(mean, strata="pairing")


def _discrimination(scored: Scored) -> Measure:
    """Credit each half for its own label, and debit it for its twin's. It runs from -1 to 1."""
    is_twins_label = pl.col("answer").eq_missing(pl.col("label").reverse())
    pairs = _pairs(scored, (pl.col("score").sum() - is_twins_label.sum()) / 2)
    mean = Measure.mean(DISCRIMINATION, pairs, (pl.col("score") + 1) / 2, unit="pair")
    return replace(mean, scale=(-1, 1), is_share=False, strata="pairing")


def _pairs_under(condition: str, scored: Scored) -> Measure:
    """Measure pair accuracy under one condition, on the pairs that every step scored.

    With the same pairs throughout, the barriers add up to what `image` misses.
    """
    pairs = scored.weighted(_pair_accuracy(scored))
    rows = pairs.rows.filter(pl.col("condition").is_in(_STEPS), pl.col("score").is_not_null())
    common = rows.filter(pl.col("condition").n_unique().over("pair") == len(_STEPS))
    return replace(pairs, rows=common.filter(condition=condition))


def _gain(name: str, before: str, after: str, scored: Scored) -> Iterator[Metric]:
    """Estimate what pair accuracy gains from one condition to the next."""
    later = _pairs_under(after, scored)
    earlier = _pairs_under(before, scored)
    for found in contrasts(later, earlier, scored.slices):
        yield Metric(
            name=name,
            probe="label",
            condition=None,
            slice=found.slice,
            value=found.value,
            low=found.low,
            high=found.high,
            n=found.n,
            clusters=found.clusters,
        )


def _still_wrong(name: str, counts: pl.Expr, scored: Scored) -> Iterator[Metric]:
    """Estimate the share of pairs that are missed from the description alone, if each `counts`."""
    rows = _pairs_under(_STEPS[-1], scored).rows
    missed = scored.weighted(Measure.mean(name, rows, (1 - pl.col("score")) * counts, unit="pair"))
    for row in slice_measure(missed, scored.slices):
        yield row.model_copy(update={"condition": None})


def negative_barriers(metrics: Sequence[Metric]) -> Iterator[Problem]:
    """Warn of a step that made the model worse, as the barriers then are no shares of errors."""
    for row in metrics:
        if row.name.startswith("barrier_") and not row.slice and (row.value or 0) < 0:
            how = "below 0" if (row.high or 0) < 0 else "below 0, though perhaps by chance"
            message = (
                f"The {metric_words(row.name)} is {how}: that step made the model worse. The "
                "barriers then do not divide its mistakes into parts."
            )
            yield Problem(kind="negative_barrier", message=message)


def _has_pairs(setup: Setup) -> bool:
    return setup.items["pair"].count() > 0


def _has_every_step(setup: Setup) -> bool:
    return _has_pairs(setup) and set(_STEPS) <= set(setup.conditions)


def _barrier(name: str, derive: Callable[..., Iterator[Metric]], *settings: object) -> MetricSpec:
    return MetricSpec(name, derive=partial(derive, name, *settings), when=_has_every_step)


PAIR_ACCURACY = MetricSpec(
    "pair_accuracy", lambda scored: [_pair_accuracy(scored)], when=_has_pairs
)
PAIR_DISCRIMINATION = MetricSpec(
    DISCRIMINATION, lambda scored: [_discrimination(scored)], when=_has_pairs, has_baselines=False
)
BARRIERS = (
    _barrier("barrier_perception", _gain, "image", "image+description"),
    _barrier("barrier_alignment", _gain, "image+description", "description"),
    _barrier("barrier_reasoning", _still_wrong, pl.lit(True)),
    _barrier("barrier_refusal", _still_wrong, pl.col("_is_refused")),
)
