"""Hold each run of an audit to the baseline's run of the same task."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from folkways.comparison.no_worse import Named, check_no_worse, fitted, without_baseline
from folkways.core.gate import GateVerdict
from folkways.evaluation.prepare import PreparedRun, Regression
from folkways.gating.gate import Gate
from folkways.storage.folder import Run, read_run
from folkways.storage.results import Results


@dataclass
class Baseline:
    """One run of the baseline, which is made before those that are held to it."""

    name: str
    folder: Path
    results: Results | None = None
    """None until it has run, and for good if it could not."""


def held_to(run: PreparedRun, name: str, gates: Sequence[Gate], baseline: Baseline) -> PreparedRun:
    """Add gates against a baseline to a run. Raises for one that it cannot test."""
    evaluation = run.evaluation
    workload = evaluation.workload
    cultures = workload.whole.frame[workload.task.layout.culture]
    gates = [fitted(gate, workload.task, evaluation.record, cultures) for gate in gates]

    @cache
    def stored() -> Named:
        return Named(baseline.name, read_run(baseline.folder))

    def check(finished: Run) -> list[GateVerdict]:
        if baseline.results is None or not baseline.results.is_written:
            return without_baseline(gates, name, baseline.name)
        is_early = finished.results.stopped_early
        return check_no_worse(gates, Named(name, finished), stored(), is_early)

    return replace(run, evaluation=replace(evaluation, regression=Regression(gates, check)))
