"""Keep an audit from paying for replies that a failed judge or reader could not grade."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field

from folkways.auditing.trial import try_judge
from folkways.core.hashing import digest
from folkways.core.wording import listing
from folkways.engine.cost import Budget
from folkways.evaluation.prepare import PreparedRun
from folkways.judges.base import Judge, JudgeError
from folkways.judges.graded import ModelJudge
from folkways.loading.backends import is_served


@dataclass
class _Failure:
    who: str
    error: JudgeError
    runs: list[str] = field(default_factory=list)
    """Those that the audit lacks because of it."""


class Judges:
    """The judges and readers of an audit's runs, and which of them have failed for good."""

    def __init__(self) -> None:
        self._tried: set[str] = set()
        self._failures: dict[str, _Failure] = {}

    def try_for(self, run: PreparedRun, budget: Budget) -> None:
        """Try those that a run needs, if they are on a server and not yet tried."""
        for key, _, judge in _needed_by(run):
            if key in self._tried or self.have_failed(run):
                continue
            if not (isinstance(judge, ModelJudge) and is_served(judge.name)):
                continue
            try:
                if try_judge(run, judge, budget):
                    self._tried.add(key)
            except JudgeError as error:
                self.note(run, error)

    def note(self, run: PreparedRun, error: JudgeError) -> None:
        """Remember a failure, and warn of it at once."""
        key, role = next((k, role) for k, role, judge in _needed_by(run) if judge is error.judge)
        who = f"the {role} {error.judge.name}"
        self._failures[key] = _Failure(who, error)
        message = "The runs that need %s are left out, as it failed. %s"
        logging.getLogger("folkways").warning(message, who, error)

    def have_failed(self, run: PreparedRun) -> bool:
        return self._failure_of(run) is not None

    def leave_out(self, run: PreparedRun, name: str) -> bool:
        """Count a run as lacking if it needs one that has failed, and return whether it does."""
        if failure := self._failure_of(run):
            failure.runs.append(name)
        return failure is not None

    def what_is_lacking(self) -> list[str]:
        return [
            f"The audit lacks {listing(failure.runs)}, as {failure.who} failed. {failure.error}"
            for failure in self._failures.values()
            if failure.runs
        ]

    def _failure_of(self, run: PreparedRun) -> _Failure | None:
        keys = (key for key, _, _ in _needed_by(run) if key in self._failures)
        return self._failures.get(next(keys, ""))


def _needed_by(run: PreparedRun) -> Iterator[tuple[str, str, Judge]]:
    """Yields a run's judge and any reader, each after a key that is the same in other runs."""
    grader = run.evaluation.grader
    config = run.evaluation.config
    roles = {"judge": grader.judge, "reader": grader.reader.model if grader.reader else None}
    # An identity leaves out the credentials and the token limit, and either may be the fault.
    access = repr([config.backend.server.header, config.judging.judge_header])
    for role, judge in roles.items():
        if judge:
            yield digest(judge.identity(), access, config.judging.verdict_tokens), role, judge
