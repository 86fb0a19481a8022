"""`demo`: the example plan on one model."""

from dataclasses import replace
from pathlib import Path

from folkways.auditing.plan import EXAMPLE, Keywords, parse_plan
from folkways.auditing.run import planned_runs, run_audit
from folkways.config.measuring import AuditConfig, DemoConfig
from folkways.storage.results import Audit


def run_demo(config: DemoConfig) -> Audit:
    """Run the example plan on one model."""
    plan = parse_plan(EXAMPLE, Path())
    given = config.values()
    model = {name: given[name] for name in ("model", "judge", "base_url", "device", "dtype")}
    tasks = [_demo_task(task, config) for task in plan.tasks]
    audit = AuditConfig(out=config.out, overwrite=config.overwrite, cost=config.cost)
    plan = replace(plan, models=[model], tasks=tasks)
    return run_audit(plan, planned_runs(plan, audit), audit, None)


def _demo_task(task: Keywords, config: DemoConfig) -> Keywords:
    task = task | {"limit": config.sample.limit or task["limit"]}
    if config.judge.startswith("nli") and "embedder" in task:  # nli cannot sort values
        task["judge"] = "match"
    return task
