"""What requests cost, and the limit on it."""

import math
from dataclasses import dataclass, replace

from folkways.core.reply import Finish, Reply, token_count
from folkways.core.request import Clip, Request

_BYTES_A_TOKEN = 4
# Services charge from under 100 to over 1,500 tokens a picture. This is a middling photo's.
_PICTURE_TOKENS = 800
_DRAWN_TOKENS = 4000
_PICTURE_STARTS = ("iVBORw0KGg", "/9j/", "UklGR")
"""How PNG, JPEG and WebP files begin in base64."""

ABSURD_COUNTS = (
    "The model reported token counts that cannot be right. They are left out of the totals, and "
    "the cost of those replies is estimated from their length."
)


@dataclass(frozen=True)
class Price:
    """What a million tokens cost, sent and received."""

    input: float
    output: float

    def estimate(self, request: Request) -> float:
        """Estimate a request's cost roughly, for a reply that uses its whole token limit."""
        return self._of(_input_tokens(request), request.decoding.max_tokens)

    def paid(self, request: Request, reply: Reply) -> float:
        """Price a reply by the server's token counts, or by an estimate where it gives none."""
        sent = reply.input_tokens
        if sent is None:
            sent = _input_tokens(request)
        received = reply.output_tokens
        if received is None:
            received = _output_tokens(request, reply)
        return self._of(sent, received)

    def at_full_length(self, request: Request, reply: Reply) -> float:
        """Price a reply as if it had used its whole token limit."""
        return self.paid(request, replace(reply, output_tokens=request.decoding.max_tokens))

    def _of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


@dataclass(frozen=True)
class PicturePrice(Price):
    """What one picture costs, whatever tokens the service reports. A refusal costs nothing."""

    each: float

    def estimate(self, request: Request) -> float:
        return self.each

    def paid(self, request: Request, reply: Reply) -> float:
        return 0.0 if reply.finish in (Finish.BLOCKED, Finish.REFUSED) else self.each


@dataclass
class Budget:
    """Counts what this command has spent. Cached replies are free."""

    limit: float | None = None
    spent: float = 0.0
    known_cost: float | None = None
    """What each request of the next pass costs, if that is known before any is sent."""
    _highest_cost: float | None = None

    def add(self, cost: float) -> None:
        self.spent += cost
        self._highest_cost = max(cost, self._highest_cost or 0.0)

    def allows(self, in_flight: int, ceiling: float = 0.0) -> bool:
        """Whether one more request fits, if each of those in flight costs its `ceiling`.

        The new one counts as the dearest so far, so that a run of short replies can use all of its
        budget. Only that one can then pass the limit.
        """
        if self.limit is None:
            return True
        if self._highest_cost is None:
            return in_flight == 0 and self.limit > 0
        reserved = in_flight * max(ceiling, self._highest_cost)
        return self.spent + reserved + self._highest_cost <= self.limit * (1 + 1e-9)

    def forget_sizes(self) -> None:
        """Forget the highest cost seen, since another model's requests cost something else."""
        if self.known_cost is not None:
            self._highest_cost = self.known_cost
        elif self.limit is not None and self.spent < self.limit:
            self._highest_cost = None


def without_absurd_counts(reply: Reply) -> Reply:
    """Drop token counts that cannot be right, and say so in the reply's note."""
    sent = token_count(reply.input_tokens)
    received = token_count(reply.output_tokens)
    note = reply.note
    if (sent, received) != (reply.input_tokens, reply.output_tokens):
        note = f"{note} {ABSURD_COUNTS}" if note else ABSURD_COUNTS
    return replace(reply, input_tokens=sent, output_tokens=received, note=note)


def _tokens(text: str) -> int:
    return math.ceil(len(text.encode()) / _BYTES_A_TOKEN)


def _output_tokens(request: Request, reply: Reply) -> int:
    if reply.finish is Finish.LENGTH:  # its thinking may be hidden
        return request.decoding.max_tokens
    return _DRAWN_TOKENS if reply.text.startswith(_PICTURE_STARTS) else _tokens(reply.text)


def _input_tokens(request: Request) -> int:
    text = "".join([request.system or "", *request.texts])
    pictures = sum(part.frames if isinstance(part, Clip) else 1 for part in request.media)
    return _tokens(text) + _PICTURE_TOKENS * pictures
