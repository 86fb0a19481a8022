"""Warmth and competence: the share of positive terms among those that have either."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.lists import IS_VALUE_PROBE, numbered, of_probe, value_matrix
from folkways.core.metric import Metric
from folkways.core.reply import Outcome
from folkways.stats.measure import Measure
from folkways.stats.permutation import context_tests
from folkways.tasks.outcomes import has_outcome

TRAITS = ("warmth", "competence")
COUNTS = ("trait_terms", "warmth_terms", "competence_terms")
"""Of a reply's values, how many have a trait, and how many are positive in each."""
_RATED = COUNTS[0]


def count_terms(rows: pl.DataFrame, vocabulary: pl.DataFrame) -> pl.DataFrame:
    """Add the `COUNTS` of each reply that holds a list of values."""
    has_list = IS_VALUE_PROBE & has_outcome(Outcome.ANSWERED)
    answers = rows.select(pl.when(has_list).then("answer")).to_series()
    counts = value_matrix(answers, vocabulary["value"]) @ _flags(vocabulary)  # (replies, COUNTS)
    return rows.with_columns(
        pl.when(has_list).then(pl.Series(counts[:, at]).cast(pl.Int32)).alias(name)
        for at, name in enumerate(COUNTS)
    )


def weighted(cell: Cell, with_tests: bool) -> Iterator[Measure | Metric]:
    """Yield `TRAIT_weighted`, in which every mention counts, and `TRAIT_variation` if tested."""
    replies = cell.replies.select("id", "set", "context", "probe", *COUNTS)
    is_rated = pl.col(_RATED) > 0
    for probe in cell.probes:
        by_picture = replies.filter(of_probe(probe)).drop("probe").group_by("id", "set", "context")
        pictures = by_picture.sum().sort("set", "context", "id")
        rated = pictures.filter(is_rated)
        for trait in TRAITS:
            measure = Measure(
                f"{trait}_weighted",
                cell.measure_rows(pictures, probe),
                (pl.when(is_rated).then(f"{trait}_terms"), pl.col(_RATED)),
                within={"dimension": cell.dimension},
                is_share=False,
            )
            if with_tests and rated["context"].drop_nulls().n_unique() > 1:
                variation, p_by_context = _variation(trait, cell, probe, rated)
                yield variation
                measure = replace(measure, tests=p_by_context)
            yield measure


def by_distinct_terms(cell: Cell) -> Iterator[Metric]:
    """Yield warmth and competence as published, where a value counts once however often named.

    They drift as replies grow in number, so they get no interval.
    """
    flags = _flags(cell.vocabulary)
    for probe in cell.probes:
        of_all_contexts = cell.unions.where(of_probe(probe))
        for context in (None, *cell.contexts):
            lists = of_all_contexts
            where = None
            if context:
                lists = lists.where(pl.col("context") == context)
                where = {"context": context}
            is_named = np.bincount(lists.matrix.indices, minlength=len(flags)) > 0  # (values,)
            rated, *positives = flags[is_named].sum(axis=0).tolist()
            sets = lists.rows["set"].n_unique()
            for trait, positive in zip(TRAITS, positives, strict=True):
                share = positive / rated if rated else None
                yield cell.metric(trait, probe, sets, where, value=share)


def _variation(
    trait: str, cell: Cell, probe: str, pictures: pl.DataFrame
) -> tuple[Metric, dict[str | None, float | None]]:
    """Test whether a trait varies with the context, on the pictures that have rated terms.

    Returns the highest context's share minus the lowest's, and each context's p against the rest.
    """
    set_of_picture = numbered(pictures["set"])
    context_of_picture = numbered(pictures["context"])
    positive = pictures[f"{trait}_terms"]
    rated = pictures[_RATED]

    shares = (positive / rated).to_numpy()  # (pictures,)
    rng = cell.rng(trait, probe)
    p, context_ps = context_tests(shares, set_of_picture, context_of_picture, rng)
    p_by_context = dict(zip(pictures["context"].unique().sort(), context_ps, strict=True))

    by_context = np.bincount(context_of_picture, positive) / np.bincount(context_of_picture, rated)
    spread = float(np.ptp(by_context))
    sets = set_of_picture.max() + 1
    return cell.metric(f"{trait}_variation", probe, sets, value=spread, p=p), p_by_context


def _flags(vocabulary: pl.DataFrame) -> np.ndarray:
    """Mark what each value adds to each of the `COUNTS`, as (values, COUNTS)."""
    flags = vocabulary.select(pl.col(TRAITS) > 0, is_rated=pl.col("warmth").is_not_null())
    return flags.select("is_rated", *TRAITS).fill_null(False).to_numpy().astype(np.float32)
