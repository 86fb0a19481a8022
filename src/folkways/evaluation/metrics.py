"""From scored rows to a run's metrics, its confusion matrix and its lexicons' coverage."""

import polars as pl

from folkways.core.metric import LANGUAGE_GAP, Confusion, Coverage, Metric
from folkways.core.reply import Outcome
from folkways.evaluation.grade import Graded
from folkways.evaluation.workload import Workload
from folkways.stats.slicing import Metrics, slice_measure
from folkways.tasks.frames import VOCABULARY
from folkways.tasks.language_gap import language_gaps
from folkways.tasks.metrics import Scored, sampling_weights
from folkways.tasks.outcomes import has_outcome, outcome_rates


def compute_metrics(workload: Workload, graded: Graded) -> Metrics:
    """Compute every figure. They come by condition and then by probe, each headline first."""
    task = workload.task
    names = workload.metrics
    scored = _scored(workload, graded)
    computed = task.analyse(scored, names)
    if reference := workload.reference_language:
        paired = [probe for probe in names if LANGUAGE_GAP in names[probe]]
        computed.metrics += language_gaps(scored.of_probes(paired), reference)
    for measure in outcome_rates(task, scored):
        computed.add(measure, [*workload.slices, *workload.crossings])

    conditions = {name: at for at, name in enumerate(workload.conditions)}
    probes = {name: at for at, name in enumerate(names)}

    def place(row: Metric) -> tuple[int, int, bool]:
        # Baselines, and figures that span conditions, come last.
        condition = conditions.get(row.condition or "", len(conditions))
        return condition, probes[row.probe], row.name != names[row.probe][0]

    # Gates read the first row that fits, so the order must not depend on the data's.
    computed.metrics.sort(key=place)
    return computed


def metrics_at(workload: Workload, graded: Graded, alpha: float) -> list[Metric]:
    """Compute the shares and scores, overall and by culture, with intervals of another level."""
    task = workload.task
    scored = _scored(workload, graded)
    measures = [*map(scored.weighted, task.measures(scored)), *outcome_rates(task, scored)]
    culture = [task.layout.culture]
    return [row for measure in measures for row in slice_measure(measure, culture, alpha)]


def confusion(workload: Workload, graded: Graded) -> list[Confusion]:
    if not workload.task.layout.labels:
        return []
    probes = [probe for probe, names in workload.metrics.items() if "accuracy" in names]
    rows = graded.rows.filter(pl.col("probe").is_in(probes), ~has_outcome(Outcome.ERROR))
    rows = rows.drop_nulls("label")
    keys = ("probe", "condition", "label", "answer")
    return [Confusion(**cell) for cell in rows.group_by(keys).len("count").sort(keys).to_dicts()]


def coverage(graded: Graded) -> list[Coverage]:
    """How much of the vocabulary each lexicon, embedder or judge described."""
    vocabulary = graded.verdicts.get(VOCABULARY)
    if vocabulary is None:
        return []
    return [
        Coverage(of=what, **row)
        for what in ("foundation", "traits")
        for row in vocabulary.group_by(source=f"{what}_source")
        .agg(
            values=pl.len() / len(vocabulary),
            mentions=pl.col("count").sum() / vocabulary["count"].sum(),
        )
        .sort("mentions", "source", descending=True)
        .to_dicts()
    ]


def _scored(workload: Workload, graded: Graded) -> Scored:
    layout = workload.task.layout
    drawn = workload.dataset.frame[layout.culture]
    return Scored(
        graded.rows,
        workload.slices,
        graded.verdicts,
        layout.culture,
        layout.source,
        has_labels=bool(layout.labels),
        gap_by=workload.gap_by,
        sampling_weights=sampling_weights(workload.population, drawn),
        crossings=workload.crossings,
    )
