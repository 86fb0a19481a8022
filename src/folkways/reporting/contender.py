"""A run as a decision sees it: under its name, with its gates, and against its reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from folkways.core.decision import Claim, ClaimKind
from folkways.core.gate import GateVerdict
from folkways.core.problem import Problem
from folkways.storage.folder import Run
from folkways.storage.results import Difference, Results


@dataclass(frozen=True)
class Match:
    """The run that a contender is set against, and how they differ overall and by culture."""

    model: str
    number: int
    run: Run
    differences: Sequence[Difference]
    warnings: Sequence[Problem]


@dataclass(frozen=True)
class Contender:
    results: Results
    model: str
    number: int = 1
    task: str | None = None
    """None where the decision is about one task, which then needs no name."""
    gates: Sequence[GateVerdict] = ()
    match: Match | None = None
    is_only_model: bool = False

    @property
    def on_task(self) -> str:
        return f" on {self.task}" if self.task else ""

    @property
    def subject(self) -> str:
        return self.model + self.on_task

    @property
    def label(self) -> str:
        """The shortest words that tell this run from the others."""
        return self.task if self.task and self.is_only_model else self.subject

    def claim(self, kind: ClaimKind, text: str, **where: Any) -> Claim:
        return Claim(kind=kind, text=text, run=self.number, **where)


def short_name(results: Results) -> str:
    """Name the model of a run that stands alone: as its plan does, or by the end of its spec."""
    return results.name or results.model.rpartition("/")[2] or results.model
