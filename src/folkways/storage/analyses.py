"""What an audit found across its runs, as audit.json holds it."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from folkways.core.metric import Metric

Verdict = Literal[
    "helps",
    "hurts",
    "no_help",
    "leads",
    "trails",
    "preference",
    "lags",
    "harder",
    "easier",
    "undecided",
]


class Analysis(Metric):
    """One claim, tested. `value` is a difference in the metric `name`."""

    kind: Literal["size", "group_mean", "group_best", "gap", "evidence"]
    task: str
    """The name of the task's folder."""
    subject: str
    """The family, the group or the model that it is about."""
    against: str | None = None
    """The other group."""
    models: list[str]
    p: float | None = Field(None)
    """After any correction. A gap has none, and is decided by its interval."""
    verdict: Verdict
    message: str
    limit: str
    """What the message does not show."""


class Suspects(BaseModel):
    """The items of one task whose right answer the models speak against."""

    task: str
    """The name of the task's folder."""
    table: Path | None
    """None where it could not be written."""
    items: int
    message: str
    command: str | None
    """Makes a rating study of the table, from within the audit's folder."""
