"""Notice that a pass's first replies are all useless, before the others are paid for."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

from folkways.core.errors import ModelError
from folkways.core.reply import Finish, Reply
from folkways.core.request import Request
from folkways.text.replies import said_in

FIRST_REPLIES = 36
# One unreadable picture may have dozens of requests.
_LEAST_SUBJECTS = 4
# Sizes differ between failures of one kind. A number in a file's name is not a size.
_NUMBER = re.compile(r"(?<![\w./-])\d+(?:,\d{3})*(?![\w/-]|\.\w)")
_REMEDIES = {
    r"\s--[a-z]": "",  # the reason names its own
    r"at most 0 image": "Start the server so that it takes pictures, or choose another model.",
    r"too many images|(?:at most|more than|maximum of|limit of) \d+ images?": "Lower --frames.",
    r"context|too (?:large|long)|exceed": "Lower --frames, --max-side or --max-tokens.",
    r"": "Check the model, its server and any --extra-body.",
}


class StillThinkingError(ModelError):
    """Every reply ran out of tokens before its answer. The asker knows which options set them."""

    def __init__(self, cause: str, remedy: str = "Raise --max-tokens to some thousands.") -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause


@dataclass
class _Streak:
    """Replies that have all had one fault, from the first on."""

    faults: set[str] = field(default_factory=set)
    subjects: set[Hashable] = field(default_factory=set)
    length: int = 0
    last: str = ""
    is_broken: bool = False

    def add(self, request: Request, fault: str | None) -> None:
        if self.is_broken:
            return
        self.length += 1
        self.last = fault or ""
        self.faults.add(_NUMBER.sub("#", self.last))
        if len(self.subjects) < _LEAST_SUBJECTS:
            self.subjects.add(request.start or request.parts[:1])
        self.is_broken = fault is None or len(self.faults) > 1

    @property
    def is_telling(self) -> bool:
        is_long = self.length >= FIRST_REPLIES and len(self.subjects) >= _LEAST_SUBJECTS
        return is_long and not self.is_broken


class FalseStart:
    """Watches the first replies of one model, cached or new."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._thinking = _Streak()
        # A server that takes no pictures still answers the requests that have none.
        self._failing = {has_media: _Streak() for has_media in (True, False)}

    def see(self, request: Request, reply: Reply) -> None:
        has_failed = reply.finish is Finish.ERROR
        reason = (reply.reason or "no reason given") if has_failed else None
        self._failing[bool(request.start)].add(request, reason)
        if not has_failed and not self._thinking.is_broken:
            self._thinking.add(request, "thinking" if is_still_thinking(reply) else None)

    def error(self) -> ModelError | None:
        """Say why no more should be asked, if that is so."""
        if self._thinking.is_telling:
            return StillThinkingError(
                f"Stopped, as the first {self._thinking.length:,} replies of {self._model} all "
                "ran out of tokens before an answer, as those of a model that thinks do."
            )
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


def is_still_thinking(reply: Reply) -> bool:
    """Whether a reply was cut before it said anything. One cut within its answer was not."""
    return reply.finish is Finish.LENGTH and not said_in(reply.text, is_cut=True)
