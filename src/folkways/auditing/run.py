"""`audit` and `demo`: every model of a plan on every task, and one report."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from folkways.auditing.plan import EXAMPLE, Keywords, Plan, parse_plan, runs_of
from folkways.comparison.report import report_files
from folkways.config.base import warn_unused
from folkways.config.measuring import AuditConfig, DemoConfig, ReportConfig, RunConfig
from folkways.core.errors import InputError
from folkways.core.wording import listing, printable
from folkways.data.tables.encoding import read_text
from folkways.engine.cost import Budget
from folkways.evaluation.prepare import PreparedRun, prepare_run
from folkways.evaluation.run import execute
from folkways.evaluation.selection import ItemCache
from folkways.storage.files import write_files
from folkways.storage.folder import REPORT, is_leftover
from folkways.storage.results import Audit

_AUDIT = "audit.json"
_TABLES = "tables"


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
    return _audit(runs, config, plan.shared.get("max_cost"))


def run_demo(config: DemoConfig) -> Audit:
    """Run the example plan on one model."""
    plan = parse_plan(EXAMPLE, Path())
    given = config.values()
    model = {name: given[name] for name in ("model", "judge", "base_url", "device", "dtype")}
    tasks = [_demo_task(task, config) for task in plan.tasks]
    audit = AuditConfig(out=config.out, overwrite=config.overwrite, cost=config.cost)
    return _audit(_runs(replace(plan, models=[model], tasks=tasks), audit), audit, None)


def _demo_task(task: Keywords, config: DemoConfig) -> Keywords:
    task = task | {"limit": config.sample.limit or task["limit"]}
    if config.judge.startswith("nli") and "embedder" in task:  # nli cannot sort values
        task["judge"] = "match"
    return task


def _runs(plan: Plan, config: AuditConfig) -> list[RunConfig]:
    flags = [n for n in config.given() if n in ("overwrite", "no_media", "dry_run", "no_cache")]
    return list(runs_of(plan, config.out or Path(), dict.fromkeys(flags, True)))


def _audit(runs: Sequence[RunConfig], config: AuditConfig, max_cost: float | None) -> Audit:
    out = config.out or Path()
    if not (config.overwrite or config.cost.dry_run):
        _claim_output(out, runs, config.plan)
    prepared = _prepare(runs)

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

    if not config.cost.dry_run:
        _write(audit, out, config.no_media)
    return audit


def _claim_output(out: Path, runs: Sequence[RunConfig], plan: Path | None) -> None:
    """Refuse a folder with anything in it but this audit, its plan and its data."""
    ours = {_TABLES, *(run.output.out.parent.name for run in runs)}
    for path in filter(None, [plan, *(Path(run.dataset.data) for run in runs)]):
        if path.exists() and path.resolve().is_relative_to(out.resolve()):
            ours.update(path.resolve().relative_to(out.resolve()).parts[:1])
    foreign = [p.name for p in sorted(out.glob("*")) if p.name not in ours and not is_leftover(p)]
    if foreign and not (out / _AUDIT).exists():
        raise InputError(
            f"{out} holds other files ({listing(foreign)}). Choose another --out, or pass "
            "--overwrite."
        )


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


def _write(audit: Audit, out: Path, no_media: bool) -> None:
    page = ReportConfig(
        runs=audit.folders, out=out / REPORT, tables=out / _TABLES, no_media=no_media
    )
    files = report_files(page)
    audit.report, *audit.tables = files
    files[out / _AUDIT] = audit.model_dump_json(indent=2) + "\n"
    write_files(files, remove_first=_earlier_tables(out))


def _earlier_tables(out: Path) -> list[Path]:
    with suppress(OSError, ValueError):
        earlier = Audit.model_validate_json((out / _AUDIT).read_bytes())
        return [out / _TABLES / path.name for path in earlier.tables]
    return []
