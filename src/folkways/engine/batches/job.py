"""A request on its way through batches."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from folkways.core.request import Request


@dataclass(slots=True)
class Job:
    """A distinct request, with the tags of all who asked it."""

    key: str
    request: Request
    tags: list[Any]
    failures: Counter[str] = field(default_factory=Counter)
    is_alone: bool = False
    """Whether it may no longer share a call with the other samples of its prompt."""
