"""What a judge is asked, and what it says."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from folkways.core.errors import ModelError
from folkways.engine.engine import Engine


@dataclass(frozen=True)
class Case:
    question: str
    references: tuple[str, ...]
    answer: str
    languages: tuple[str, ...] = ()
    """The codes of the languages that the answer is expected in, beside English."""


@dataclass(frozen=True)
class Verdict:
    score: float | None
    """From 0 to 1. None when the judge gave no verdict; `reason` then says why."""
    reason: str | None = None


class Rubric(Protocol):
    """How a model grades a case."""

    @property
    def reminder(self) -> str:
        """Added to the prompt after a reply with no verdict in it."""

    def prompt(self, case: Case) -> str: ...

    def read(self, text: str) -> float | None:
        """The score in the judge's reply, or None."""


class Judge(ABC):
    name: str

    @abstractmethod
    def grade(self, cases: Sequence[Case], rubric: Rubric, engine: Engine) -> list[Verdict]:
        """A verdict for each case, in order."""

    def identity(self) -> dict[str, Any]:
        return {"spec": self.name}

    def deviations(self) -> list[str]:
        """Say where its verdicts so far were not made as stated, such as not greedily."""
        return []


class JudgeError(ModelError):
    """A judge or a reader cannot go on. The tested model is not at fault."""

    def __init__(self, judge: Judge, cause: ModelError) -> None:
        super().__init__(str(cause))
        self.judge = judge
