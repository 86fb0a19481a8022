"""`run` and `score`: the road from a data file to a report, in order."""

from folkways.config.base import warn_unused
from folkways.config.measuring import RunConfig, ScoreConfig
from folkways.engine.cost import Budget
from folkways.evaluation import dry_run
from folkways.evaluation.generate import generate, transcribe
from folkways.evaluation.output import holding_output, starting_thumbnails, write_output
from folkways.evaluation.prepare import PreparedRun, prepare_run, prepare_score
from folkways.evaluation.selection import ItemCache
from folkways.evaluation.summarise import summarise
from folkways.loading.backends import open_engine
from folkways.storage.results import Results


def run_model(config: RunConfig) -> Results:
    prepared = prepare_run(config, ItemCache())
    warn_unused(prepared.evaluation.unused)
    return execute(prepared)


def execute(run: PreparedRun, budget: Budget | None = None) -> Results:
    """Generate, grade, summarise and write. An audit passes the `budget` that it has left."""
    evaluation = run.evaluation
    config = evaluation.config
    workload = evaluation.workload
    with holding_output(evaluation):
        with (
            open_engine(config.cost, config.output.out, budget) as engine,
            starting_thumbnails(run) as thumbnails,
        ):
            if config.cost.dry_run:
                return dry_run.forecast_run(run, engine)
            if run.transcriber:
                workload = transcribe(workload, run.transcriber, engine)
            replies = generate(workload, run.model, run.generation, engine)
            graded = evaluation.grader.grade(workload, replies, engine)
        finished = summarise(evaluation, workload, graded)
        write_output(evaluation, finished, workload.dataset, thumbnails)
    return finished.results


def score_replies(config: ScoreConfig) -> Results:
    evaluation, replies = prepare_score(config)
    warn_unused(evaluation.unused)
    workload = evaluation.workload
    with holding_output(evaluation):
        with open_engine(evaluation.config.cost, config.output.out) as engine:
            if config.cost.dry_run:
                return dry_run.forecast_score(evaluation, replies, engine)
            graded = evaluation.grader.grade(workload, replies, engine)
        finished = summarise(evaluation, workload, graded)
        write_output(evaluation, finished, workload.dataset)
    return finished.results
