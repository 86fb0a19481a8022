"""Write a finished run's folder and export, with no other writer at work there."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace

from folkways.core.problem import Problem
from folkways.data.dataset import Dataset
from folkways.engine.cost import Budget
from folkways.engine.engine import Engine
from folkways.evaluation.prepare import Evaluation, PreparedRun
from folkways.loading.backends import is_served, open_engine
from folkways.reporting.decision import decide_run
from folkways.reporting.early_thumbnails import EarlyThumbnails
from folkways.reporting.exports import export_file, export_text
from folkways.reporting.page import render_report
from folkways.reporting.summary import write_summary
from folkways.reporting.thumbnails import make_thumbnails, start_early
from folkways.storage.folder import Run
from folkways.storage.lock import locked
from folkways.storage.results import NOT_WRITTEN


@contextmanager
def holding_output(evaluation: Evaluation) -> Iterator[None]:
    """Keep other commands out of the run's folder. A dry run writes nothing, and needs none."""
    if evaluation.config.cost.dry_run:
        yield
        return
    with locked(evaluation.output.folder):
        evaluation.output.claim()  # again, as another run may have ended there meanwhile
        yield


def engine_of(
    evaluation: Evaluation, budget: Budget | None = None
) -> AbstractContextManager[Engine]:
    config = evaluation.config
    return open_engine(config.cost, config.output.out, budget, evaluation.started)


@contextmanager
def starting_thumbnails(run: PreparedRun) -> Iterator[EarlyThumbnails]:
    """Work on the report's pictures meanwhile. A local model needs every core for itself."""
    evaluation = run.evaluation
    workload = evaluation.workload
    config = evaluation.config
    is_wanted = not (config.output.no_media or config.cost.dry_run)
    with closing(EarlyThumbnails()) as early:
        if is_wanted and is_served(run.model.name):
            replies = len(workload.keys(run.generation.samples))
            start_early(early, workload.dataset, evaluation.record, replies)
        yield early


def write_output(
    evaluation: Evaluation, run: Run, dataset: Dataset, early: EarlyThumbnails | None = None
) -> None:
    """Write the run with its report and any export, unless the folder holds more of it."""
    config = evaluation.config.output
    if config.summary:
        write_summary(config.summary, config.overwrite, decide_run(run.results))
    if loss := evaluation.output.loss(run):
        message = (
            f"{config.out} has {loss}, so it was left as it is, and these figures are not stored. "
            "The replies that did arrive are kept for the next try. Repeat the command, or pass "
            "--overwrite."
        )
        run.results.warnings.append(Problem(kind=NOT_WRITTEN, message=message))
        return
    if not config.no_media:
        run = replace(run, thumbnails=make_thumbnails(run, dataset, early))
    export = export_file(config.export, config.out, config.overwrite) if config.export else None
    evaluation.output.write(run, render_report([run]))
    if export:
        export.write(export_text(export.path, run))
