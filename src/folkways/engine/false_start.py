"""Notice that a pass's first replies are useless, before the others are paid for."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Self

from folkways.core.errors import ModelError
from folkways.core.reply import Finish, Reply
from folkways.core.request import Request
from folkways.engine.cache import ReplyCache
from folkways.text.replies import said_in

FIRST_REPLIES = 36
_FEW_ANSWERS = 0.1
"""A model that gets to its answer no more often than this is stopped."""
ENOUGH_ANSWERS = int(_FEW_ANSWERS * FIRST_REPLIES) + 1
"""So many answers among the first replies show that a model can give them."""
# One unreadable picture may have dozens of requests.
_LEAST_SUBJECTS = 4
# Sizes differ between failures of one kind. A number in a file's name is not a size.
_NUMBER = re.compile(r"(?<![\w./-])\d+(?:,\d{3})*(?![\w/-]|\.\w)")
# So do the ids and times that a server adds. A file's name is again left as it is.
_TOKEN = re.compile(
    r"""
    (?:request|trace|correlation|activity)[ _-]?id\W{1,4}[\w+/=.|-]+
    | (?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:\.\d+)?Z?
    | (?<![\w./-])
      (?:(?=[a-z_-]*\d)[\w-]{8,} | [a-f]{8,} | \d+(?:\.\d+)?m?s | \d+\.\d+)
      (?![\w/-]|\.\w)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_REMEDIES = {
    r"\s--[a-z]": "",  # the reason names its own
    r"at most 0 image": "Start the server so that it takes pictures, or choose another model.",
    r"too many images|(?:at most|more than|maximum of|limit of) \d+ images?": "Lower --frames.",
    r"context|too (?:large|long)|exceed": "Lower --frames, --max-side or --max-tokens.",
    r"": "Check the model, its server and any --extra-body.",
}


class StillThinkingError(ModelError):
    """The replies ran out of tokens before an answer. The asker knows which options set them."""

    def __init__(self, cause: str, remedy: str = "Raise --max-tokens to some thousands.") -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause

    def with_advice(self, limit: int, level: str | None, prefix: str = "--") -> Self:
        """Fit the remedy to the token limit and level of thinking, whose options have `prefix`."""
        more_tokens = f"{prefix}max-tokens (now {limit:,})"
        thinking = f"{prefix}thinking"
        if level is None:
            remedy = f"Raise {more_tokens}, or set {thinking}."
        elif level == "off":
            remedy = (
                f"The server or the model's template ignored {thinking} off. Turn thinking off "
                f"there, or raise {more_tokens} to some thousands."
            )
        else:
            remedy = f"Lower {thinking} (now {level}), or raise {more_tokens}."
        return type(self)(self.cause, remedy)


@dataclass
class _Streak:
    """Replies that have had one fault from the first on, but for `spared_share` of them."""

    spared_share: float = 0.0
    kind: str | None = None
    subjects: set[Hashable] = field(default_factory=set)
    length: int = 0
    faulty: int = 0
    cached: int = 0
    last: str = ""
    is_broken: bool = False

    def add(self, request: Request, fault: str | None, is_cached: bool) -> None:
        if self.is_broken:
            return
        self.length += 1
        if fault is not None:
            self._add_fault(request, fault, is_cached)
        spared = self.length - self.faulty
        self.is_broken = spared > self.spared_share * max(self.length, FIRST_REPLIES)

    def _add_fault(self, request: Request, fault: str, is_cached: bool) -> None:
        kind = _NUMBER.sub("#", _TOKEN.sub("#", fault))
        self.kind = self.kind or kind
        if kind != self.kind:
            return
        self.faulty += 1
        self.cached += is_cached
        self.last = fault
        if len(self.subjects) < _LEAST_SUBJECTS:
            self.subjects.add(request.start or request.parts[:1])

    @property
    def is_telling(self) -> bool:
        is_long = self.length >= FIRST_REPLIES and len(self.subjects) >= _LEAST_SUBJECTS
        return is_long and not self.is_broken


class FalseStart:
    """Watches the first replies of one model, cached or new."""

    def __init__(self, model: str, cache: ReplyCache) -> None:
        self._model = model
        self._cache = cache
        self._thinking = _Streak(_FEW_ANSWERS)
        # A server that takes no pictures still answers the requests that have none.
        self._failing = {has_media: _Streak() for has_media in (True, False)}

    def see(self, request: Request, reply: Reply, is_cached: bool = False) -> None:
        has_failed = reply.finish is Finish.ERROR
        reason = (reply.reason or "no reason given") if has_failed else None
        self._failing[bool(request.start)].add(request, reason, is_cached)
        if not has_failed and not self._thinking.is_broken:
            fault = "thinking" if is_still_thinking(reply) else None
            self._thinking.add(request, fault, is_cached)

    def error(self) -> ModelError | None:
        """Say why no more should be asked, if that is so."""
        if self._thinking.is_telling:
            return StillThinkingError(self._why_thinking())
        for has_media, streak in self._failing.items():
            if streak.is_telling:
                remedy = next(r for s, r in _REMEDIES.items() if re.search(s, streak.last, re.I))
                what = "requests with pictures" if has_media else "requests"
                message = (
                    f"Stopped, as the first {streak.length:,} {what} to {self._model} all failed "
                    f"in the same way: {streak.last.rstrip('.')}. {remedy}"
                )
                return ModelError(message.rstrip())
        return None

    def _why_thinking(self) -> str:
        """Only these replies can be from the cache, which holds no failures."""
        streak = self._thinking
        first = f"the first {streak.length:,} replies of {self._model}"
        is_all = streak.faulty == streak.length
        which = f"{first} all" if is_all else f"{streak.faulty:,} of {first}"
        cause = (
            f"Stopped, as {which} ran out of tokens before an answer, as those of a model that "
            "thinks do."
        )
        if not streak.cached:
            return cause
        share = "They" if streak.cached == streak.faulty else f"Of those, {streak.cached:,}"
        return (
            f"{cause} {share} came from the cache, so if the model or its server has changed "
            f"since, {self._cache.how_to_clear(self._model)}."
        )


def is_still_thinking(reply: Reply) -> bool:
    """Whether a reply was cut before it said anything. One cut within its answer was not."""
    return reply.finish is Finish.LENGTH and not said_in(reply.text, is_cut=True)
