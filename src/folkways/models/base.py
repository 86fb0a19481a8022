"""What the engine needs from a model."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from folkways.config.types import Thinking as Thinking
from folkways.core.reply import Reply
from folkways.core.request import Decoding, Request


class Model(ABC):
    """A backend that answers requests. A subclass gives `identity` and `generate`."""

    name: str
    batch_size: int = 1
    """The most requests that one call of `generate` gets, unless they are one group."""
    groups_at_once: int = 1
    """The most groups that it gets."""
    concurrency: int = 1
    """The most calls of `generate` at once. Above 1 they come from several threads."""
    scores_choices: bool = False
    """Whether it can answer a request that has `choices`."""
    takes_prefill: bool = False
    """Whether it can answer a request that has a `prefill`."""
    deployment_tag: str | None = None
    """What --deployment calls this release of it. The engine adds it to the cache key."""

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """Return all that decides a reply besides the request, as JSON. It keys the cache."""

    @abstractmethod
    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """Reply to each request in order, or to the first few: the others come again.

        Raise `TransientError` to be called again, and `ModelError` to stop the run.
        """

    def group_of(self, request: Request) -> Hashable:
        """Name a request's group. Neighbours in one group, other than None, come in one call."""
        return None

    def execution(self) -> dict[str, Any]:
        """Describe how the replies are computed. It is recorded, and changes none of them."""
        return {}

    def doubts(self, request: Request, reply: Reply) -> bool:
        """Whether a cached reply may come from a fault of earlier code, and must be asked again."""
        return False

    def recalled(self, request: Request, reply: Reply) -> Reply:
        """Return a cached reply, with a note if earlier code asked for it in another way."""
        return reply

    def deviations(self, decoding: Decoding) -> list[str]:
        """Say where the backend is known, without asking it, not to decode as stated."""
        return []

    def require_access(self) -> None:  # noqa: B027 (most models need no key)
        """Raise `ModelError` if no request could succeed, as far as is known without asking."""

    def start(self) -> None:  # noqa: B027 (most models start when they are asked)
        """Get ready for a batch. It runs in the caller's thread, and never if all is cached."""

    def close(self) -> None:  # noqa: B027 (most models hold nothing)
        """Free memory and connections."""


class TransientError(Exception):
    """A failure that may pass. `wait` is how many seconds the server asked for."""

    def __init__(
        self,
        reason: str,
        kind: Literal["failed", "busy", "silent", "endless", "unreachable"] = "failed",
        wait: float | None = None,
    ) -> None:
        super().__init__(reason)
        self.kind = kind
        self.wait = wait
        self.discarded: Reply | None = None
        """The token counts of a call whose reply was of no use. It is paid for all the same."""


@dataclass(frozen=True)
class ModelSettings:
    """How to reach or load a model. Each backend takes the settings that concern it."""

    base_url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    api_version: str | None = None
    timeout: float | None = None
    concurrency: int | None = None
    batch_size: int | None = None
    device: str | None = None
    dtype: str | None = None
    trust_remote_code: bool = False
    max_side: int | None = None
    base_model: str | None = None
    """Where an adapter's base is, if not where its config says."""
    shares_prefixes: bool = True
    engine: str = "local"
    ray_address: str | None = None
    workers: int | None = None
    thinking: Thinking | None = None
    """None leaves it to the model."""
