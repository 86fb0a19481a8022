"""`run` and `score`: the road from a data file to a report, in order."""

from collections.abc import Iterator

from folkways.config.base import warn_unused
from folkways.config.measuring import RunConfig, ScoreConfig
from folkways.engine.cost import Budget
from folkways.engine.engine import Engine
from folkways.evaluation import dry_run
from folkways.evaluation.generate import generate, transcribe
from folkways.evaluation.looks import looks
from folkways.evaluation.output import engine_of, holding_output, starting_thumbnails, write_output
from folkways.evaluation.prepare import Evaluation, PreparedRun, prepare_run, prepare_score
from folkways.evaluation.reuse import require_no_older
from folkways.evaluation.selection import ItemCache
from folkways.evaluation.summarise import summarise
from folkways.evaluation.workload import Workload
from folkways.storage.folder import Run
from folkways.storage.results import Results


def run_model(config: RunConfig) -> Results:
    prepared = prepare_run(config, ItemCache())
    warn_unused(prepared.evaluation.unused)
    return execute(prepared)


def execute(run: PreparedRun, budget: Budget | None = None) -> Results:
    """Generate, grade, summarise and write. An audit passes the `budget` that it has left."""
    evaluation = run.evaluation
    workload = evaluation.workload
    with holding_output(evaluation):
        with engine_of(evaluation, budget) as engine, starting_thumbnails(run) as thumbnails:
            if evaluation.config.cost.dry_run:
                return dry_run.forecast_run(run, engine)
            for sample in _looks(evaluation):
                finished = _ask_and_score(run, sample, engine, is_early=True)
                gates = finished.results.gates
                if finished.results.complete and all(g.verdict != "undecided" for g in gates):
                    break
            else:
                finished = _ask_and_score(run, workload, engine, is_early=False)
        write_output(evaluation, finished, workload.dataset, thumbnails)
    return finished.results


def first_sample(evaluation: Evaluation) -> Workload:
    """The items that a run is sure to ask about."""
    return next(_looks(evaluation), evaluation.workload)


def _looks(evaluation: Evaluation) -> Iterator[Workload]:
    """Yield the samples of --stop-early. A repeat never ends with fewer items than its folder."""
    config = evaluation.config
    if not config.gates.stop_early:
        return
    gates = [*evaluation.gates, *(evaluation.regression.gates if evaluation.regression else [])]
    seed = config.dataset.sample.seed
    yield from looks(evaluation.workload, gates, seed, evaluation.output.held_ids())


def _ask_and_score(run: PreparedRun, workload: Workload, engine: Engine, is_early: bool) -> Run:
    evaluation = run.evaluation
    output = evaluation.config.output
    if run.transcriber:
        workload = transcribe(workload, run.transcriber, engine)
    replies = generate(workload, run.model, run.generation, engine)
    if not output.overwrite:
        require_no_older(replies, output.out, evaluation.started)
    graded = evaluation.grader.grade(workload, replies, engine)
    return summarise(evaluation, workload, graded, is_early)


def score_replies(config: ScoreConfig) -> Results:
    evaluation, replies = prepare_score(config)
    warn_unused(evaluation.unused)
    workload = evaluation.workload
    with holding_output(evaluation):
        with engine_of(evaluation) as engine:
            if config.cost.dry_run:
                return dry_run.forecast_score(evaluation, replies, engine)
            graded = evaluation.grader.grade(workload, replies, engine)
        finished = summarise(evaluation, workload, graded)
        write_output(evaluation, finished, workload.dataset)
    return finished.results
