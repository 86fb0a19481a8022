"""Work out what a run would ask and cost, without asking."""

import math
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from folkways.core.reply import Finish
from folkways.core.request import Request, request_as_text
from folkways.core.spread import Spread
from folkways.engine.engine import Engine, Forecast
from folkways.evaluation.grade import read_rows, value_counts
from folkways.evaluation.prepare import Evaluation, PreparedRun
from folkways.evaluation.reading import reader_requests
from folkways.evaluation.workload import Workload
from folkways.judges.cases import forecast_cases
from folkways.judges.graded import ModelJudge
from folkways.judges.vocabulary.foundations import foundation_prompt
from folkways.stats.intervals import Estimate
from folkways.stats.measure import CLUSTER
from folkways.stats.power import (
    UNRELATED_MODELS,
    clusters_to_detect,
    detectable,
    require_within_scale,
)
from folkways.storage.gathering import gather
from folkways.storage.results import Detection, DryRun
from folkways.tasks.frames import REPLY


def forecast_run(run: PreparedRun, engine: Engine) -> DryRun:
    workload = run.evaluation.workload
    generation = run.generation
    keys = workload.keys(generation.samples)

    def requests() -> Iterator[tuple[int, Request]]:
        return workload.requests(keys, generation.decoding, generation.system)

    asking = engine.forecast(run.model, (request for _, request in requests()), generation.price)
    if asking.cached == len(keys):  # so the judge's real questions are known
        direct = replace(engine, uses_batches=False)  # a batched pass may end in a false start
        replies = gather(keys, direct.ask(run.model, requests(), 0, ""))
    else:
        replies = _costliest_replies(workload, keys)
    return _dry_run(run.evaluation, asking, _forecast_grading(run.evaluation, replies, engine))


def forecast_score(evaluation: Evaluation, replies: pl.DataFrame, engine: Engine) -> DryRun:
    return _dry_run(evaluation, Forecast(), _forecast_grading(evaluation, replies, engine))


def _costliest_replies(workload: Workload, keys: pl.DataFrame) -> pl.DataFrame:
    """Make up replies that all differ, so that the judge would have to grade each."""
    unique = pl.format("number {}", REPLY)
    reply = unique
    for probe in workload.reported_probes:
        if probe.costliest_reply:
            is_own = pl.col("probe") == probe.name
            reply = pl.when(is_own).then(probe.costliest_reply(unique)).otherwise(reply)
    items = keys.join(workload.dataset.frame, on="id", maintain_order="left", suffix="_item")
    return keys.with_columns(
        reply=items.select(reply).to_series(), finish=pl.lit(Finish.STOP.value)
    )


def _forecast_grading(evaluation: Evaluation, replies: pl.DataFrame, engine: Engine) -> Forecast:
    """Forecast the judge's requests, and add those of any reader."""
    rows = read_rows(evaluation.workload, replies)
    forecast = _forecast_judging(evaluation, rows, engine)
    if reader := evaluation.grader.reader:
        requests = reader_requests(evaluation.workload, rows, reader)
        reading = engine.forecast(reader.model.model, requests, reader.model.price)
        forecast.to_ask += reading.to_ask
        if reading.cost is not None:
            forecast.cost = (forecast.cost or 0.0) + reading.cost
    return forecast


def _forecast_judging(evaluation: Evaluation, rows: pl.DataFrame, engine: Engine) -> Forecast:
    task = evaluation.workload.task
    judge = evaluation.grader.judge
    if not (task.layout.answers_are_lists and isinstance(judge, ModelJudge)):
        return forecast_cases(task.cases(rows), judge, engine)
    values = value_counts(task, rows)["value"]
    requests = (judge.request(foundation_prompt(value, task.settings.prompts)) for value in values)
    return engine.forecast(judge.model, requests, judge.price)


def _dry_run(evaluation: Evaluation, asking: Forecast, judging: Forecast) -> DryRun:
    workload = evaluation.workload
    layout = workload.task.layout
    scored = workload.dataset.frame.filter(layout.is_scored)
    widths = {"overall": _interval_width(scored)}
    for (name,), items in scored.sort(layout.culture).group_by(layout.culture, maintain_order=True):
        widths[name] = _interval_width(items)

    costs = [forecast.cost for forecast in (asking, judging) if forecast.cost is not None]
    plan = DryRun(
        task=workload.task.name,
        model=evaluation.record.model.spec,
        complete=False,
        items=len(workload.dataset.frame),
        unscored=len(workload.dataset.frame) - len(scored),
        skipped=workload.skipped,
        warnings=[*workload.warnings, *workload.task.lint(workload.dataset)],
        requests=asking.requests,
        cached=asking.cached,
        to_ask=asking.to_ask,
        judge_requests=judging.to_ask,
        estimated_cost=sum(costs) if costs else None,
        example=request_as_text(asking.example or judging.example),
        interval_width=widths,
        name=evaluation.name,
    )
    if size := evaluation.config.cost.detect:
        _add_power(plan, workload, scored, size)
    return plan


def _add_power(plan: DryRun, workload: Workload, scored: pl.DataFrame, size: float) -> None:
    """With no pilot, take the hardest usual case: two models whose errors are unrelated."""
    headline = next(iter(workload.metrics.values()))[0]
    span = 4 if headline in workload.five_point_metrics else 1
    require_within_scale(size, span)
    spread = Spread(UNRELATED_MODELS * span**2, span)
    culture = workload.task.layout.culture
    by_culture = scored.group_by(culture).agg(pl.col(CLUSTER).n_unique()).sort(culture)
    clusters = {"overall": scored[CLUSTER].n_unique(), **dict(by_culture.rows())}
    least = {name: detectable(spread, n) if n > 1 else None for name, n in clusters.items()}
    plan.detection = Detection(size=size, clusters=clusters, detectable=least)
    plan.clusters_needed = clusters_to_detect(spread, size)
    plan.can_detect = clusters["overall"] >= (plan.clusters_needed or math.inf)


def _interval_width(items: pl.DataFrame) -> float | None:
    """The width of the interval around a score of one half."""
    clusters = items[CLUSTER].n_unique()
    interval = Estimate(0.5, max(clusters - 1, 1), len(items), clusters).interval()
    return interval[1] - interval[0] if interval else None
