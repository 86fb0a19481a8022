"""What a batch may cost. Once submitted it cannot be stopped, so the worst case is set aside."""

from dataclasses import replace

from folkways.core.reply import Reply
from folkways.core.request import Request
from folkways.engine.cost import Budget, Price

# Some models count over 25,000 tokens for a picture, where we estimate 800.
_WORST_UNDERESTIMATE = 40.0


def at_half(price: Price | None) -> Price | None:
    return price and replace(price, input=price.input / 2, output=price.output / 2)


class Allowance:
    """Bounds the cost of requests, by the token counts that the model has shown so far."""

    def __init__(self, budget: Budget, price: Price | None) -> None:
        self._budget = budget
        self._price = price
        self._underestimate: dict[bool, float] = {}
        """The most by which an input passed its estimate, with media and without."""
        self._longest = 0

    def learn(self, request: Request, reply: Reply, samples: int = 1) -> None:
        """Note a reply's size. The samples of one call each hold a share of its input."""
        sent = Price(1, 0)
        ratio = samples * sent.paid(request, reply) / (sent.estimate(request) or 1)
        kind = bool(request.media)
        if reply.input_tokens:  # a blocked request has no counts, and shows nothing
            self._underestimate[kind] = max(ratio, self._underestimate.get(kind, 1.0))
        self._longest = max(self._longest, reply.output_tokens or 0)

    def pay(self, request: Request, reply: Reply) -> None:
        if self._price:
            self._budget.add(self._price.paid(request, reply))

    def write_off(self, request: Request) -> None:
        """Count a request that stays with the service, so an audit's next run spends less."""
        self._budget.spent += self.at_worst(request)

    @property
    def left(self) -> float | None:
        """What may still be spent, or None if nothing limits it."""
        if self._price is None or self._budget.limit is None:
            return None
        return max(0.0, self._budget.limit * (1 + 1e-9) - self._budget.spent)

    def at_worst(self, request: Request) -> float:
        if self._price is None:
            return 0.0
        ratio = self._underestimate.get(bool(request.media), _WORST_UNDERESTIMATE)
        received = max(self._longest, request.decoding.max_tokens)
        sent = replace(self._price, output=0).estimate(request)
        return ratio * sent + received * self._price.output / 1e6

    def allows_a_trial(self, request: Request) -> bool:
        """Whether a request of unknown size fits by its estimate. Its reply will show the size."""
        if self._price is None or bool(request.media) in self._underestimate:
            return False
        return self._price.estimate(request) <= (self.left or 0.0)
