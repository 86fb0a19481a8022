"""Make an audit's runs in turn, within its budget, and go on without those that must stop."""

import logging
import sys
from collections.abc import Sequence

from folkways.auditing.baseline import Baseline
from folkways.auditing.judges import Judges
from folkways.auditing.trial import try_model
from folkways.config.measuring import RunConfig
from folkways.core.errors import ModelError
from folkways.core.wording import printable
from folkways.engine.cost import Budget
from folkways.evaluation.prepare import PreparedRun
from folkways.evaluation.run import execute
from folkways.judges.base import JudgeError
from folkways.storage.results import Audit, Results


def make_runs(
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
