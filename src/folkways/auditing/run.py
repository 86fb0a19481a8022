"""`audit`: every model of a plan on every task, and one report."""

import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from folkways.auditing.baseline import Baseline, held_to
from folkways.auditing.decision import decide_audit, decide_unwritten
from folkways.auditing.judges import Judges
from folkways.auditing.output import AuditOutput
from folkways.auditing.plan import EXAMPLE, Plan, make_plan, parse_plan, runs_of
from folkways.auditing.trial import try_model
from folkways.comparison.names import short_names
from folkways.comparison.no_worse import parse_no_worse
from folkways.comparison.report import read_overview
from folkways.config.base import warn_unused
from folkways.config.measuring import AuditConfig, RunConfig
from folkways.core.errors import InputError, ModelError
from folkways.core.wording import printable
from folkways.data.dataset import Dataset
from folkways.data.tables.encoding import read_text
from folkways.engine.cost import Budget
from folkways.evaluation.prepare import PreparedRun, prepare_run
from folkways.evaluation.run import execute
from folkways.evaluation.selection import ItemCache
from folkways.judges.base import JudgeError
from folkways.reporting.summary import claim_summary, write_summary
from folkways.storage.lock import locked
from folkways.storage.results import Audit, Results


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


def planned_runs(plan: Plan, config: AuditConfig) -> list[RunConfig]:
    shared = set(RunConfig.options()) - {"out", "summary", "max_cost"}
    given = config.values()
    fixed = {name: given[name] for name in config.given() if name in shared}
    return list(runs_of(plan, config.out or Path(), fixed))


def run_audit(
    plan: Plan, runs: Sequence[RunConfig], config: AuditConfig, max_cost: float | None
) -> Audit:
    names = _names(plan, runs)
    baselines = {
        at: Baseline(names[at], runs[at].output.out)
        for at in plan.baselines_of_runs()
        if at is not None
    }
    if config.cost.dry_run:
        config.drop_unused({"summary": "a dry run decides nothing"})
        prepared = _prepare(plan, runs, baselines)
        return _unless_stopped(_run_all(runs, prepared, baselines, max_cost))
    out = config.out or Path()
    summary = config.summary or plan.summary
    with locked(out):
        output = AuditOutput(out, runs, [_plan_file(config), summary], config.overwrite)
        if summary:
            claim_summary(summary, config.overwrite)
        prepared = _prepare(plan, runs, baselines)
        datasets = [_data_to_rate(run) for run in prepared]
        audit = _run_all(runs, prepared, baselines, max_cost)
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


def _names(plan: Plan, runs: Sequence[RunConfig]) -> list[str]:
    """Name each run's model as its page will: as the plan does, or by the end of its spec."""
    short = short_names({run.model for run in runs})
    models = runs[: len(plan.models)]
    given = zip(plan.names_of_runs(), models, strict=False)
    plain = [name or short[run.model] for name, run in given]
    names = [
        name if plain.count(name) == 1 else f"{name} ({run.deployment or run.output.out.name})"
        for name, run in zip(plain, models, strict=True)
    ]
    if len(set(names)) < len(names):
        names = [run.output.out.name for run in models]
    return names * len(plan.tasks)


def _unless_stopped(audit: Audit) -> Audit:
    if audit.stopped:
        report = [f"The report on the other runs is {audit.report}."] if audit.report else []
        raise ModelError("\n".join([*audit.stopped, *report]))
    return audit


def _data_to_rate(run: PreparedRun) -> Dataset | None:
    """Keep a run's data for its suspect items. Lists of values have no right answer."""
    workload = run.evaluation.workload
    return None if workload.task.layout.stratify_by else workload.whole


def _run_all(
    runs: Sequence[RunConfig],
    prepared: list[PreparedRun],
    baselines: dict[int, Baseline],
    max_cost: float | None,
) -> Audit:
    """Make each run, but those whose model or judge has stopped. Raises if none could be made."""
    budgets = [Budget() for _ in runs]

    def budget_of(at: int) -> Budget:
        """A run may spend its own limit, and what the others have left of the audit's."""
        others = sum(budget.spent for budget in budgets) - budgets[at].spent
        left = None if max_cost is None else max(0.0, float(max_cost) - others)
        limits = [limit for limit in (left, runs[at].cost.max_cost) if limit is not None]
        budgets[at].limit = min(limits, default=None)
        return budgets[at]

    models = [run.output.out.name for run in runs]  # each of the plan's has its own folder name
    judges = Judges()
    for at, ready in enumerate(prepared):
        judges.try_for(ready, budget_of(at))
    for at in _runs_to_try(models, prepared, judges):
        try_model(prepared[at], budget_of(at))

    audit = Audit()
    errors: dict[str, ModelError] = {}
    waiting = dict(enumerate(prepared))
    prepared.clear()  # so that each run's memory is freed once it is made
    made: dict[int, Results] = {}
    for turn, at in enumerate(sorted(waiting, key=lambda at: at not in baselines), 1):
        run = runs[at]
        model = models[at]
        ready = waiting.pop(at)
        name = f"{run.asking.task} on {run.model}"
        if model in errors or judges.leave_out(ready, name):
            continue
        title = f"{run.asking.task} on {ready.evaluation.name or run.model}"
        print(printable(f"Run {turn} of {len(runs)}: {title}"), file=sys.stderr)
        try:
            made[at] = execute(ready, budget_of(at))
            if at in baselines:
                baselines[at].results = made[at]
        except JudgeError as error:
            judges.note(ready, error)
            judges.leave_out(ready, name)
        except ModelError as error:
            errors[model] = error
            audit.stopped.append(f"The audit lacks {name}, and that model's later runs. {error}")
            if len(errors) < len(set(models)):
                logging.getLogger("folkways").warning("%s", audit.stopped[-1])
    audit.runs = [made[at] for at in sorted(made)]
    audit.folders = [runs[at].output.out for at in sorted(made)]
    lacking = judges.what_is_lacking()
    audit.stopped += lacking
    if audit.stopped and not audit.runs:
        raise ModelError("\n".join(audit.stopped)) if lacking else next(iter(errors.values()))
    return audit


def _runs_to_try(
    models: Sequence[str], prepared: Sequence[PreparedRun], judges: Judges
) -> list[int]:
    """Choose a run for each of several models: its first that waits for no transcripts."""
    first: dict[str, int] = {}
    for at, (model, run) in enumerate(zip(models, prepared, strict=True)):
        if not (run.transcriber or run.evaluation.config.cost.dry_run or judges.have_failed(run)):
            first.setdefault(model, at)
    return list(first.values()) if len(set(models)) > 1 else []


def _prepare(
    plan: Plan, runs: Sequence[RunConfig], baselines: dict[int, Baseline]
) -> list[PreparedRun]:
    """Prepare every run, so that each fault of the plan shows before the first request."""
    cache = ItemCache()
    prepared = []
    names = _names(plan, runs)
    is_named = any(plan.names_of_runs()) or baselines
    against = zip(plan.baselines_of_runs(), plan.no_worse_of_runs(), strict=True)
    for run, name, (baseline, no_worse) in zip(runs, names, against, strict=True):
        try:
            gates = parse_no_worse(no_worse)
            ready = prepare_run(run, cache, gates)
            if is_named:
                ready = replace(ready, evaluation=replace(ready.evaluation, name=name))
            if baseline is not None and gates:
                ready = held_to(ready, name, gates, baselines[baseline])
            prepared.append(ready)
        except InputError as error:
            is_a_gate = str(error).startswith(("--no-worse", "--fail-")) and len(plan.tasks) > 1
            hint = " A gate for one task goes under that task." if is_a_gate else ""
            raise InputError(f"{run.asking.task} on {run.model}: {error}{hint}") from None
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
