"""`audit`: every model of a plan on every task, and one report."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from folkways.auditing.baseline import Baseline
from folkways.auditing.decision import decide_audit, decide_unwritten
from folkways.auditing.making import make_runs
from folkways.auditing.output import AuditOutput
from folkways.auditing.plan import EXAMPLE, Plan, make_plan, parse_plan
from folkways.auditing.prepare import names_of, planned_runs, prepare_runs
from folkways.comparison.report import read_overview
from folkways.config.base import warn_unused
from folkways.config.measuring import AuditConfig, RunConfig
from folkways.core.errors import InputError, ModelError
from folkways.data.dataset import Dataset
from folkways.data.tables.encoding import read_text
from folkways.evaluation.prepare import PreparedRun
from folkways.reporting.summary import claim_summary, write_summary
from folkways.storage.lock import locked
from folkways.storage.results import Audit


def run_plan(config: AuditConfig) -> Audit:
    if config.example:
        others = [name for name in config.given() if name not in ("example", "plan")]
        warn_unused(dict.fromkeys(others, "--example only prints a plan"))
        return Audit(example=EXAMPLE)
    if config.plan is None or (config.out is None and not config.cost.dry_run):
        raise InputError("Name a plan and --out DIR. `folkways audit --example` prints a plan.")
    given = config.plan
    text = read_text(given) if isinstance(given, Path) else ""
    try:
        if isinstance(given, Path):
            plan = parse_plan(text, given.parent)
        else:
            plan = make_plan(given, Path())
        if config.cost.max_cost is not None:
            # It replaces the plan's limit on the whole. A model's or a task's own limit stays.
            plan = replace(plan, shared=plan.shared | {"max_cost": config.cost.max_cost})
        runs = planned_runs(plan, config)
    except InputError as error:
        raise InputError(f"{_plan_file(config) or 'The plan'}: {error}") from None
    return run_audit(plan, runs, config, plan.shared.get("max_cost"))


def _plan_file(config: AuditConfig) -> Path | None:
    return config.plan if isinstance(config.plan, Path) else None


def run_audit(
    plan: Plan, runs: Sequence[RunConfig], config: AuditConfig, max_cost: float | None
) -> Audit:
    names = names_of(plan, runs)
    baselines = {
        at: Baseline(names[at], runs[at].output.out)
        for at in plan.baselines_of_runs()
        if at is not None
    }
    if config.cost.dry_run:
        config.drop_unused({"summary": "a dry run decides nothing"})
        prepared = prepare_runs(plan, runs, baselines)
        return _unless_stopped(make_runs(runs, prepared, baselines, max_cost))
    out = config.out or Path()
    summary = config.summary or plan.summary
    with locked(out):
        output = AuditOutput(out, runs, [_plan_file(config), summary], config.overwrite)
        if summary:
            claim_summary(summary, config.overwrite)
        prepared = prepare_runs(plan, runs, baselines)
        datasets = [_data_to_rate(run) for run in prepared]
        audit = make_runs(runs, prepared, baselines, max_cost)
        audit.baseline = next((baseline.name for baseline in baselines.values()), None)
        made = [run.output.out in audit.folders for run in runs]
        unfinished: dict[str, list[str]] = {}
        for run, name, is_made in zip(runs, names, made, strict=True):
            if not is_made:
                unfinished.setdefault(name, []).append(run.output.out.parent.name)
        # Otherwise the page would show earlier figures beside today's gates.
        if all(run.is_written for run in audit.runs):
            traits = list(compress(plan.traits_of_runs(), made))
            folders = [baseline.folder for baseline in baselines.values()]
            overview = read_overview(audit.folders)
            audit.decision = decide_audit(audit, overview, folders, unfinished)
            output.write(audit, overview, traits, list(compress(datasets, made)), config.no_media)
        else:
            audit.decision = decide_unwritten(audit, list(compress(names, made)), unfinished)
        if summary:
            write_summary(summary, config.overwrite, audit.decision)
    return _unless_stopped(audit)


def _unless_stopped(audit: Audit) -> Audit:
    if audit.stopped:
        report = [f"The report on the other runs is {audit.report}."] if audit.report else []
        raise ModelError("\n".join([*audit.stopped, *report]))
    return audit


def _data_to_rate(run: PreparedRun) -> Dataset | None:
    """Keep a run's data for its suspect items. Lists of values have no right answer."""
    workload = run.evaluation.workload
    return None if workload.task.layout.stratify_by else workload.whole
