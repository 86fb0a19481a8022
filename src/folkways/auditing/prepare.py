"""Work out, name and prepare the runs of a plan, before anything is asked."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from folkways.auditing.baseline import Baseline, held_to
from folkways.auditing.plan import Plan, runs_of
from folkways.comparison.names import short_names
from folkways.comparison.no_worse import parse_no_worse
from folkways.config.base import warn_unused
from folkways.config.measuring import AuditConfig, RunConfig
from folkways.core.errors import InputError
from folkways.evaluation.prepare import PreparedRun, prepare_run
from folkways.evaluation.selection import ItemCache


def planned_runs(plan: Plan, config: AuditConfig) -> list[RunConfig]:
    shared = set(RunConfig.options()) - {"out", "summary", "max_cost"}
    given = config.values()
    fixed = {name: given[name] for name in config.given() if name in shared}
    return list(runs_of(plan, config.out or Path(), fixed))


def names_of(plan: Plan, runs: Sequence[RunConfig]) -> list[str]:
    """Name each run's model as its page will: as the plan does, or by the end of its spec."""
    short = short_names({run.model for run in runs})
    models = runs[: len(plan.models)]
    given = zip(plan.names_of_models(), models, strict=True)
    plain = [name or short[run.model] for name, run in given]
    names = [
        name if plain.count(name) == 1 else f"{name} ({run.deployment or run.output.out.name})"
        for name, run in zip(plain, models, strict=True)
    ]
    if len(set(names)) < len(names):
        names = [run.output.out.name for run in models]
    return names * len(plan.tasks)


def prepare_runs(
    plan: Plan, runs: Sequence[RunConfig], baselines: dict[int, Baseline]
) -> list[PreparedRun]:
    """Prepare every run, so that each fault of the plan shows before the first request."""
    cache = ItemCache()
    prepared = []
    names = names_of(plan, runs)
    is_named = any(plan.names_of_models()) or baselines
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
