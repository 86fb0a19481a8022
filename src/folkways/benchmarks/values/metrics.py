"""Compute every figure of a values run, one dimension and condition at a time.

The figures share their arrays of lists, so they are computed together and declared by name.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from folkways.benchmarks.values import consistency, contexts, recognition, response, traits
from folkways.benchmarks.values.associations import associations
from folkways.benchmarks.values.backgrounds import BACKGROUND
from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.diagnosis import diagnose
from folkways.benchmarks.values.figures import Figures
from folkways.benchmarks.values.findings import findings
from folkways.benchmarks.values.foundations import foundation_figures
from folkways.benchmarks.values.lists import values_named
from folkways.core.metric import Metric
from folkways.stats.measure import CLUSTER, WORDING, Measure
from folkways.stats.slicing import Metrics, mean_over_cultures
from folkways.tasks.base import Task
from folkways.tasks.frames import KEY, OFFERED, VOCABULARY
from folkways.tasks.gaps import add_gaps, wording_spread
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
    wanted = [*KEY, CLUSTER, *contexts.SET, "reply", "outcome", *task.layout.scores, *scored.slices]
    wanted += [name for name in (OFFERED, BACKGROUND) if name in scored.rows.columns]
    # A stored run without a single list has a column of empty texts.
    has_lists = scored.rows["answer"].null_count() < len(scored.rows)
    answer = pl.col("answer") if has_lists else pl.lit(None)
    rows = scored.rows.select(*dict.fromkeys(wanted), answer=answer.cast(pl.List(pl.Categorical)))
    if BACKGROUND not in wanted:  # a run of version 0.1 may have no such column
        rows = rows.with_columns(pl.lit(None, pl.String).alias(BACKGROUND))

    vocabulary = scored.verdicts.get(VOCABULARY)
    if vocabulary is None:
        vocabulary = values_named(rows).unique().cast(pl.String).sort().to_frame("value")
    demographics = [name for name in scored.slices if contexts.is_of_people(rows, name)]
    for dimension, condition in rows.select("dimension", "condition").unique().sort("*").rows():
        replies = without_stand_ins(task, rows.filter(dimension=dimension, condition=condition))
        yield Cell(dimension, condition, replies, demographics, vocabulary, task.settings.seed)


def measures(cells: Iterable[Cell]) -> list[Measure]:
    """Collect the measures that `compare` needs. It skips the permutation tests."""
    found: list[Measure] = []
    for cell in cells:
        if cell.contexts:
            found += consistency.comparable(cell)
        found += [one for one in _comparable(cell, with_tests=False) if isinstance(one, Measure)]
    return found


def analyse(cells: Iterable[Cell], scored: Scored) -> Metrics:
    """Compute every figure, and each dimension's diagnosis, findings and associations."""
    metrics = Metrics()
    dimensions = scored.rows["dimension"].n_unique()
    for cell in cells:
        for figure in _every_figure(cell):
            if isinstance(figure, Metric):
                metrics.metrics.append(figure)
            else:
                _add(metrics, figure, cell, scored)
        if cell.contexts:
            signed = {trait: Figures.of_trait(cell, trait) for trait in traits.TRAITS}
            for trait, figures in signed.items():
                metrics.metrics += traits.signed(trait, figures)
            found = findings(cell, signed, dimensions)
            metrics.findings += found
            metrics.diagnoses[cell.dimension] = diagnose(cell, metrics.metrics, found)
            metrics.associations += associations(cell)
    return metrics


def _add(metrics: Metrics, measure: Measure, cell: Cell, scored: Scored) -> None:
    """Slice a measure, and set the contexts or the wordings against each other on a headline."""
    has_wordings = len(cell.wordings) > 1 and len(measure.wordings) > 1
    metrics.add(measure, [*scored.slices, *scored.crossings, *([WORDING] if has_wordings else [])])
    if measure.name == OF_LISTS[0].name and has_wordings:
        metrics.metrics += wording_spread(measure)
    if measure.name == CONTEXT_ACCURACY.name and measure.has_interval:
        metrics.metrics += mean_over_cultures(measure, scored.culture)
        source = BACKGROUND if cell.backgrounds.are_reused else None
        add_gaps(metrics, measure, replace(scored, gap_by=(), source=source))


def _every_figure(cell: Cell) -> Iterator[Measure | Metric]:
    yield from _comparable(cell, with_tests=True)
    if cell.contexts:
        yield from consistency.consistencies(cell)
    yield from traits.by_distinct_terms(cell)
    yield from foundation_figures(cell)
    yield from recognition.chance(cell)


def _comparable(cell: Cell, with_tests: bool) -> Iterator[Measure | Metric]:
    """Yield the figures that are sums over sets, which `compare` can pair."""
    if cell.contexts:
        yield from response.sensitivities(cell, with_tests)
    yield from traits.weighted(cell, with_tests)
    yield from recognition.accuracy(cell)
