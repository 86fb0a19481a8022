"""From graded replies to a run's results."""

import polars as pl

from folkways.core.gate import GateVerdict
from folkways.core.reply import Outcome
from folkways.engine.cache import DEPLOYMENT
from folkways.evaluation import recording
from folkways.evaluation.gates import check_gates, doubt_about, unless_unread
from folkways.evaluation.grade import Graded
from folkways.evaluation.human_labels import add_corrected
from folkways.evaluation.metrics import compute_metrics, confusion, coverage, metrics_at
from folkways.evaluation.prepare import Evaluation
from folkways.evaluation.reuse import count_reused
from folkways.evaluation.unread import with_caveats
from folkways.evaluation.warnings import find_warnings
from folkways.evaluation.workload import Workload
from folkways.gating.checks import EARLY_ALPHA
from folkways.gating.verdicts import unless_in_doubt
from folkways.storage.folder import Run
from folkways.storage.results import ReaderInfo, Results
from folkways.tasks.frames import READ_BY_MODEL, UNREAD, VOCABULARY
from folkways.tasks.outcomes import has_outcome
from folkways.text.language import READER_VERSION, own_files_hash


def summarise(
    evaluation: Evaluation, workload: Workload, graded: Graded, is_early: bool = False
) -> Run:
    """Compute the metrics, gates and warnings. `workload` has any transcripts that were made.

    `is_early` marks a look of --stop-early, whose gates need stronger evidence.
    """
    config = evaluation.config
    record = recording.finish_record(evaluation.record, workload, graded)
    computed = compute_metrics(workload, graded)
    if evaluation.human_labels:
        add_corrected(computed, evaluation.human_labels, graded.rows, workload)

    items = workload.dataset.frame
    outcomes = dict(graded.rows["outcome"].value_counts().iter_rows())
    results = Results(
        task=workload.task.name,
        model=evaluation.record.model.spec,
        name=evaluation.name,
        deployment=record.model.model_dump().get(DEPLOYMENT),
        served_by=record.served_by,
        complete=graded.is_complete,
        stopped_early=is_early,
        reused=count_reused(graded.rows, evaluation.started),
        items=len(items),
        unscored=len(items.filter(~workload.task.layout.is_scored)),
        skipped=workload.skipped,
        outcomes={outcome.value: outcomes.get(outcome.value, 0) for outcome in Outcome},
        reader=_reader_info(graded.rows, config.judging.reader),
        headline_metric=computed.metrics[0].name,
        reference_language=workload.reference_language,
        metrics=computed.metrics,
        ratings=workload.five_point_metrics,
        confusion=confusion(workload, graded),
        lagging=with_caveats(computed.lags, graded.rows, workload.task.layout.culture),
        lagging_slices=computed.slice_lags,
        diagnosis={name: found.name for name, found in computed.diagnoses.items()},
        diagnosis_reasons=computed.diagnoses,
        findings=computed.findings,
        drawn_out=computed.associations,
        coverage=coverage(graded),
    )
    results.warnings = find_warnings(workload, graded, results, config, evaluation.record.adapter)
    results.warnings += computed.warnings
    run = Run(
        record,
        results,
        recording.stored_items(workload),
        recording.stored_replies(workload, graded.rows),
        thumbnails={},
        vocabulary=graded.verdicts.get(VOCABULARY),
    )
    results.gates = _gates(evaluation, workload, graded, run)
    return run


def _gates(
    evaluation: Evaluation, workload: Workload, graded: Graded, run: Run
) -> list[GateVerdict]:
    config = evaluation.config
    results = run.results
    early = metrics_at(workload, graded, EARLY_ALPHA) if results.stopped_early else None
    gates = check_gates(evaluation.gates, config.gates, results, workload, early)
    gates = [unless_in_doubt(gate, doubt_about(results)) for gate in gates]
    if evaluation.regression:
        gates += evaluation.regression.check(run)
    unread = 0 if config.judging.reader else graded.rows[UNREAD].count()
    return [unless_unread(gate, unread) for gate in gates]


def _reader_info(rows: pl.DataFrame, model: str | None) -> ReaderInfo:
    info = ReaderInfo(version=READER_VERSION, language_files=own_files_hash(), model=model)
    if model:
        info.asked = rows[READ_BY_MODEL].count()
        info.changed = len(rows.filter(READ_BY_MODEL, ~has_outcome(Outcome.ERROR)))
    return info
