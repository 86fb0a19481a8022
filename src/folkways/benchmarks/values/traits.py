"""Warmth and competence: as shares of the terms that have either, and as signed terms a list."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.figures import Figures, variation_tests
from folkways.benchmarks.values.lists import (
    IS_VALUE_PROBE,
    POOLED,
    numbered,
    of_probe,
    value_matrix,
)
from folkways.core.metric import Metric
from folkways.core.reply import Outcome
from folkways.stats.contexts import mean_interval
from folkways.stats.measure import WORDING, Measure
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
    replies = cell.replies.select("id", "set", "context", "probe", WORDING, *COUNTS)
    is_rated = pl.col(_RATED) > 0
    for probe in cell.probes:
        keys = ("set", "context", "id")
        own = replies.filter(of_probe(probe)).drop("probe")
        by_wording = own.group_by(*keys, WORDING).sum().sort(*keys, WORDING)
        rated = by_wording.drop(WORDING).group_by(keys).sum().sort(keys).filter(is_rated)
        for trait in TRAITS:
            measure = Measure(
                f"{trait}_weighted",
                cell.measure_rows(by_wording, probe),
                (pl.when(is_rated).then(f"{trait}_terms"), pl.col(_RATED)),
                within={"dimension": cell.dimension},
                is_share=False,
            )
            if with_tests and rated["context"].drop_nulls().n_unique() > 1:
                variation, p_by_context = _variation(trait, cell, probe, rated)
                yield variation
                measure = replace(measure, tests=p_by_context)
            yield measure


def signed(trait: str, figures: Figures) -> Iterator[Metric]:
    """Yield `TRAIT_net` for each context, and its range, over all the probes."""
    cell, pictures, name = figures.cell, figures.pictures, f"{trait}_net"
    if len(figures.contexts) < 2:
        return
    rng = cell.rng(f"{trait}_signed")
    p, p_by_context = variation_tests(cell, pictures, pictures["figure"].to_numpy(), rng)
    means = []
    for at, context in enumerate(figures.contexts):
        units = figures.by_context.units(at)
        means.append(round(float(units.mean()), 12))
        low, high = mean_interval(units) or (None, None)
        sets = len(pictures.filter(context=context))
        ends = {"low": low, "high": high, "p": p_by_context.get(context), "clusters": len(units)}
        row = cell.metric(name, POOLED, sets, {"context": context}, value=means[-1])
        yield row.model_copy(update=ends)
    sets = pictures["set"].n_unique()
    yield cell.metric(f"{name}_range", POOLED, sets, value=max(means) - min(means), p=p)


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
    p, p_by_context = variation_tests(cell, pictures, shares, cell.rng(trait, probe))

    by_context = np.bincount(context_of_picture, positive) / np.bincount(context_of_picture, rated)
    spread = float(np.ptp(by_context))
    sets = set_of_picture.max() + 1
    return cell.metric(f"{trait}_variation", probe, sets, value=spread, p=p), p_by_context


def _flags(vocabulary: pl.DataFrame) -> np.ndarray:
    """Mark what each value adds to each of the `COUNTS`, as (values, COUNTS)."""
    flags = vocabulary.select(pl.col(TRAITS) > 0, is_rated=pl.col("warmth").is_not_null())
    return flags.select("is_rated", *TRAITS).fill_null(False).to_numpy().astype(np.float32)
