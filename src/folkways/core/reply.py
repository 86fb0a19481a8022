"""A model's reply, and what a task makes of it."""

from dataclasses import dataclass, field
from enum import StrEnum

MAX_TOKEN_COUNT = 20_000_000
"""No call has more tokens than this, sent or received."""


class Finish(StrEnum):
    """Why a reply ended, as the backend reports it."""

    STOP = "stop"
    LENGTH = "length"
    REFUSED = "refused"
    BLOCKED = "blocked"
    ERROR = "error"


class Outcome(StrEnum):
    """What a reply amounts to. All but `ERROR` are the model's doing."""

    ANSWERED = "answered"
    REFUSED = "refused"
    BLOCKED = "blocked"
    TRUNCATED = "truncated"
    UNPARSED = "unparsed"
    ERROR = "error"


@dataclass(frozen=True)
class Reply:
    """What a model returned for one request, or why it returned nothing."""

    text: str
    finish: Finish = Finish.STOP
    input_tokens: int | None = None
    output_tokens: int | None = None
    reason: str | None = None
    """Why the request was blocked or failed."""
    logprobs: dict[str, float] | None = None
    """For each of the request's choices, summed over its tokens."""
    served_by: str | None = None
    """The model that a server says it used."""
    note: str | None = None
    """How the backend had to depart from the request, such as a setting that it dropped."""
    version: int | None = None
    """Of the backend's code, where an earlier one could give wrong replies."""
    received: float | None = field(default=None, compare=False)
    """When it was cached, in seconds since 1970. It is 0 where version 0.1 kept no time."""
    sitting: float | None = field(default=None, compare=False)
    """When the command that received it started, likewise."""

    @classmethod
    def failed(cls, reason: str) -> "Reply":
        """Make the reply of a request that failed. It is never cached or scored."""
        return cls("", Finish.ERROR, reason=reason)


def token_count(reported: object) -> int | None:
    """Read what a backend reported as a number of tokens. None if it cannot be one."""
    if isinstance(reported, bool) or not isinstance(reported, int | float):
        return None
    is_count = 0 <= reported <= MAX_TOKEN_COUNT and reported == int(reported)
    return int(reported) if is_count else None


@dataclass(frozen=True)
class Reading:
    """What a task read in a reply."""

    outcome: Outcome
    answer: str | tuple[str, ...] | None = None
