"""`audit` and `demo`: every model of a plan on every task, and one report."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from folkways.auditing.output import AuditOutput
from folkways.auditing.plan import EXAMPLE, Keywords, Plan, parse_plan, runs_of
from folkways.config.base import warn_unused
from folkways.config.measuring import AuditConfig, DemoConfig, RunConfig
from folkways.core.errors import InputError
from folkways.core.wording import printable
from folkways.data.dataset import Dataset
from folkways.data.tables.encoding import read_text
from folkways.engine.cost import Budget
from folkways.evaluation.prepare import PreparedRun, prepare_run
from folkways.evaluation.run import execute
from folkways.evaluation.selection import ItemCache
from folkways.storage.lock import locked
from folkways.storage.results import Audit


def run_plan(config: AuditConfig) -> Audit:
    if config.example:
        others = [name for name in config.given() if name not in ("example", "plan")]
        warn_unused(dict.fromkeys(others, "--example only prints a plan"))
        return Audit(example=EXAMPLE)
    if config.plan is None or (config.out is None and not config.cost.dry_run):
        raise InputError("Name a plan and --out DIR. `folkways audit --example` prints a plan.")
    text = read_text(config.plan)
    try:
        plan = parse_plan(text, config.plan.parent)
        if config.cost.max_cost is not None:
            # It replaces the plan's limit on the whole. A model's or a task's own limit stays.
            plan = replace(plan, shared=plan.shared | {"max_cost": config.cost.max_cost})
        runs = _runs(plan, config)
    except InputError as error:
        raise InputError(f"{config.plan}: {error}") from None
    return _audit(plan, runs, config, plan.shared.get("max_cost"))


def run_demo(config: DemoConfig) -> Audit:
    """Run the example plan on one model."""
    plan = parse_plan(EXAMPLE, Path())
    given = config.values()
    model = {name: given[name] for name in ("model", "judge", "base_url", "device", "dtype")}
    tasks = [_demo_task(task, config) for task in plan.tasks]
    audit = AuditConfig(out=config.out, overwrite=config.overwrite, cost=config.cost)
    plan = replace(plan, models=[model], tasks=tasks)
    return _audit(plan, _runs(plan, audit), audit, None)


def _demo_task(task: Keywords, config: DemoConfig) -> Keywords:
    task = task | {"limit": config.sample.limit or task["limit"]}
    if config.judge.startswith("nli") and "embedder" in task:  # nli cannot sort values
        task["judge"] = "match"
    return task


def _runs(plan: Plan, config: AuditConfig) -> list[RunConfig]:
    shared = ("overwrite", "no_media", "dry_run", "no_cache", "batch_api")
    flags = [name for name in config.given() if name in shared]
    return list(runs_of(plan, config.out or Path(), dict.fromkeys(flags, True)))


def _audit(
    plan: Plan, runs: Sequence[RunConfig], config: AuditConfig, max_cost: float | None
) -> Audit:
    if config.cost.dry_run:
        return _run_all(runs, _prepare(runs), max_cost)
    out = config.out or Path()
    with locked(out):
        output = AuditOutput(out, runs, config.plan, config.overwrite)
        prepared = _prepare(runs)
        datasets = [_data_to_rate(run) for run in prepared]
        audit = _run_all(runs, prepared, max_cost)
        # Otherwise the page would show earlier figures beside today's gates.
        if all(run.is_written for run in audit.runs):
            output.write(audit, plan.traits_of_runs(), datasets, config.no_media)
    return audit


def _data_to_rate(run: PreparedRun) -> Dataset | None:
    """Keep a run's data for its suspect items. Lists of values have no right answer."""
    workload = run.evaluation.workload
    return None if workload.task.layout.stratify_by else workload.whole


def _run_all(
    runs: Sequence[RunConfig], prepared: list[PreparedRun], max_cost: float | None
) -> Audit:
    audit = Audit(folders=[run.output.out for run in runs])
    left = None if max_cost is None else float(max_cost)
    for number, run in enumerate(runs, 1):
        line = f"Run {number} of {len(runs)}: {run.asking.task} on {run.model}"
        print(printable(line), file=sys.stderr)
        limits = [limit for limit in (left, run.cost.max_cost) if limit is not None]
        budget = Budget(min(limits, default=None))
        audit.runs.append(execute(prepared.pop(0), budget))  # popped, so that its memory is freed
        if left is not None:
            left = max(0.0, left - budget.spent)
    return audit


def _prepare(runs: Sequence[RunConfig]) -> list[PreparedRun]:
    """Prepare every run, so that each fault of the plan shows before the first request."""
    cache = ItemCache()
    prepared = []
    for run in runs:
        try:
            prepared.append(prepare_run(run, cache))
        except InputError as error:
            raise InputError(f"{run.asking.task} on {run.model}: {error}") from None
    _warn_of_unused(runs, prepared)
    return prepared


def _warn_of_unused(runs: Sequence[RunConfig], prepared: Sequence[PreparedRun]) -> None:
    """A plan gives one option to many runs, so it is unused only if none of them uses it."""
    used = set()
    unused = {}
    for run, ready in zip(runs, prepared, strict=True):
        values = run.values()
        for name in run.given():
            if name == "judge_base_url" and "judge" in ready.evaluation.unused:
                continue  # it may have been filled in for the judge, whose own warning suffices
            setting = (name, repr(values[name]))
            if name in ready.evaluation.unused:
                unused[setting] = ready.evaluation.unused[name]
            else:
                used.add(setting)
    warn_unused({setting[0]: reason for setting, reason in unused.items() if setting not in used})
