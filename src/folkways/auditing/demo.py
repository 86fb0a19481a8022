"""`demo`: one model on a little of four starter sets."""

from pathlib import Path

from folkways.auditing.plan import Keywords, Plan
from folkways.auditing.prepare import planned_runs
from folkways.auditing.run import run_audit
from folkways.config.measuring import AuditConfig, DemoConfig
from folkways.evaluation.selection import demo_table
from folkways.loading.backends import is_local
from folkways.storage.results import Audit
from folkways.tasks.registry import find_task

# The small model's time goes on pictures, so each is one tile, and there are under a hundred.
_SHARED: Keywords = {"data": "starter", "max_side": 512}
_TASKS: dict[str, Keywords] = {
    "vqa": {"limit": 24, "condition": ["image", "blind"]},
    "norms": {"limit": 6},
    "video": {"probe": ["classify"], "frames": 1},
    "values": {"probe": ["moral", "context"], "embedder": "none"},
}
# A small model keeps to no form of reply when it is left to itself.
_IF_LOCAL: dict[str, Keywords] = {
    "norms": {"answer_mode": "likelihood"},
    "video": {"answer_mode": "likelihood"},
    "values": {"answer_mode": "prefill", "max_tokens": 16},
}


def run_demo(config: DemoConfig) -> Audit:
    given = config.values()
    model = {name: given[name] for name in ("model", "judge", "base_url", "device", "dtype")}
    plan = Plan(_SHARED, [model], [_demo_task(name, config) for name in _TASKS], Path())
    audit = AuditConfig(out=config.out, overwrite=config.overwrite, cost=config.cost)
    return run_audit(plan, planned_runs(plan, audit), audit, None)


def _demo_task(name: str, config: DemoConfig) -> Keywords:
    task = {"task": name} | _TASKS[name]
    if is_local(config.model):
        task |= _IF_LOCAL.get(name, {})
    if config.sample.limit:
        task["limit"] = config.sample.limit
    if name == "values":
        # A diagnosis takes ten people, who have 90 pictures in the starter set and 40 here.
        task["data"] = demo_table(find_task(name))
        if config.judge.startswith("nli"):  # nli cannot sort values
            task["judge"] = "match"
    return task
