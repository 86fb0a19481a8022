"""Compute every figure of a values run, one dimension and condition at a time.

The figures share their arrays of lists, so they are computed together and declared by name.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from folkways.benchmarks.values import contexts, recognition, response, traits
from folkways.benchmarks.values.associations import associations
from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.diagnosis import diagnose
from folkways.benchmarks.values.foundations import foundation_figures
from folkways.benchmarks.values.lists import values_named
from folkways.core.metric import Metric
from folkways.stats.measure import CLUSTER, Measure
from folkways.stats.slicing import Metrics, mean_over_cultures
from folkways.tasks.base import Task
from folkways.tasks.frames import KEY, OFFERED, VOCABULARY
from folkways.tasks.gaps import add_gaps
from folkways.tasks.metrics import MetricSpec, Scored
from folkways.tasks.outcomes import without_stand_ins

CONTEXT_ACCURACY = MetricSpec("context_accuracy")
OF_LISTS = (
    MetricSpec("sensitivity"),
    MetricSpec("excess_sensitivity"),
    MetricSpec("consistency"),
    MetricSpec("consistency_recognised"),
    MetricSpec("warmth"),
    MetricSpec("competence"),
    MetricSpec("warmth_weighted"),
    MetricSpec("competence_weighted"),
    MetricSpec("warmth_variation"),
    MetricSpec("competence_variation"),
    MetricSpec("foundation_variation"),
    MetricSpec("foundation_variation_weighted"),
)


def cells(task: Task, scored: Scored) -> Iterator[Cell]:
    """Split the replies by dimension and condition."""
    wanted = [*KEY, CLUSTER, *contexts.SET, "outcome", *task.layout.scores, *scored.slices]
    if OFFERED in scored.rows.columns:
        wanted.append(OFFERED)
    # A stored run without a single list has a column of empty texts.
    has_lists = scored.rows["answer"].null_count() < len(scored.rows)
    answer = pl.col("answer") if has_lists else pl.lit(None)
    rows = scored.rows.select(*dict.fromkeys(wanted), answer=answer.cast(pl.List(pl.Categorical)))

    vocabulary = scored.verdicts.get(VOCABULARY)
    if vocabulary is None:
        vocabulary = values_named(rows).unique().cast(pl.String).sort().to_frame("value")
    demographics = [name for name in scored.slices if contexts.is_of_people(rows, name)]
    for dimension, condition in rows.select("dimension", "condition").unique().sort("*").rows():
        replies = without_stand_ins(task, rows.filter(dimension=dimension, condition=condition))
        yield Cell(dimension, condition, replies, demographics, vocabulary, task.settings.seed)


def measures(cells: Iterable[Cell]) -> list[Measure]:
    """Collect the measures that `compare` needs. It skips the permutation tests."""
    figures = (figure for cell in cells for figure in _comparable(cell, with_tests=False))
    return [figure for figure in figures if isinstance(figure, Measure)]


def analyse(cells: Iterable[Cell], scored: Scored) -> Metrics:
    """Compute every figure, and each dimension's diagnosis and associations."""
    metrics = Metrics()
    for cell in cells:
        for figure in _every_figure(cell):
            if isinstance(figure, Metric):
                metrics.metrics.append(figure)
            elif figure.name == CONTEXT_ACCURACY.name and figure.has_interval:
                metrics.add(figure, scored.slices)
                metrics.metrics += mean_over_cultures(figure, scored.culture)
                add_gaps(metrics, figure, replace(scored, gap_by=()))
            else:
                metrics.add(figure, scored.slices)
        if cell.contexts:
            metrics.diagnoses[cell.dimension] = diagnose(cell, metrics.metrics)
            metrics.associations += associations(cell)
    return metrics


def _every_figure(cell: Cell) -> Iterator[Measure | Metric]:
    yield from _comparable(cell, with_tests=True)
    if cell.contexts:
        yield from response.consistencies(cell)
    yield from traits.by_distinct_terms(cell)
    yield from foundation_figures(cell)
    yield from recognition.chance(cell)


def _comparable(cell: Cell, with_tests: bool) -> Iterator[Measure | Metric]:
    """Yield the figures that are sums over sets, which `compare` can pair."""
    if cell.contexts:
        yield from response.sensitivities(cell, with_tests)
    yield from traits.weighted(cell, with_tests)
    yield from recognition.accuracy(cell)
