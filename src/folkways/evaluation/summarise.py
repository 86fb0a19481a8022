"""From graded replies to a run's results."""

import polars as pl

from folkways.core.reply import Outcome
from folkways.evaluation import recording
from folkways.evaluation.gates import check_gates
from folkways.evaluation.grade import Graded
from folkways.evaluation.human_labels import add_corrected
from folkways.evaluation.metrics import compute_metrics, confusion, coverage
from folkways.evaluation.prepare import Evaluation
from folkways.evaluation.unread import with_caveats
from folkways.evaluation.warnings import find_warnings
from folkways.evaluation.workload import Workload
from folkways.storage.folder import Run
from folkways.storage.results import ReaderInfo, Results
from folkways.tasks.frames import READ_BY_MODEL, UNREAD, VOCABULARY
from folkways.tasks.outcomes import has_outcome
from folkways.text.language import READER_VERSION, own_files_hash


def summarise(evaluation: Evaluation, workload: Workload, graded: Graded) -> Run:
    """Compute the metrics, gates and warnings. `workload` has any transcripts that were made."""
    config = evaluation.config
    computed = compute_metrics(workload, graded)
    if evaluation.human_labels:
        add_corrected(computed, evaluation.human_labels, graded.rows, workload)

    items = workload.dataset.frame
    outcomes = dict(graded.rows["outcome"].value_counts().iter_rows())
    results = Results(
        task=workload.task.name,
        model=evaluation.record.model.spec,
        complete=graded.is_complete,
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
    unread = 0 if config.judging.reader else graded.rows[UNREAD].count()
    results.gates = check_gates(evaluation.gates, config.gates, results, workload, unread)
    results.warnings = find_warnings(workload, graded, results, config, evaluation.record.adapter)
    results.warnings += computed.warnings
    return Run(
        recording.finish_record(evaluation.record, workload, graded),
        results,
        recording.stored_items(workload),
        recording.stored_replies(workload, graded.rows),
        thumbnails={},
        vocabulary=graded.verdicts.get(VOCABULARY),
    )


def _reader_info(rows: pl.DataFrame, model: str | None) -> ReaderInfo:
    info = ReaderInfo(version=READER_VERSION, language_files=own_files_hash(), model=model)
    if model:
        info.asked = rows[READ_BY_MODEL].count()
        info.changed = len(rows.filter(READ_BY_MODEL, ~has_outcome(Outcome.ERROR)))
    return info
