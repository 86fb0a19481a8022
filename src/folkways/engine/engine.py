"""The engine: every call to any model goes through here, with one cache and one budget."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from folkways.core.errors import MediaError
from folkways.core.reply import Reply
from folkways.core.request import Request
from folkways.core.wording import count
from folkways.engine.batches.allowance import Allowance, at_half
from folkways.engine.batches.store import count_owed
from folkways.engine.cache import ReplyCache, identity_of, request_key
from folkways.engine.cost import Budget, Price
from folkways.engine.progress import Progress
from folkways.engine.scheduler import ReplyValidator, Scheduler, Tag
from folkways.models.base import Model
from folkways.models.batched.registry import has_batch_service, open_batch_service


@dataclass
class Forecast:
    """What a pass over some requests would ask and cost."""

    requests: int = 0
    cached: int = 0
    to_ask: int = 0
    """Distinct requests that are not cached."""
    cost: float | None = None
    example: Request | None = None


@dataclass
class Engine:
    """Sends requests to models, with a cache, retries and a limit on cost."""

    cache: ReplyCache
    budget: Budget = field(default_factory=Budget)
    is_quiet: bool = False
    uses_batches: bool = False
    """Whether the models that have a batch service are asked through it."""

    def ask(
        self,
        model: Model,
        requests: Iterable[tuple[Tag, Request]],
        total: int,
        label: str,
        price: Price | None = None,
        validator: ReplyValidator | None = None,
    ) -> Iterator[tuple[Tag, Reply]]:
        """Yields each request's tag with its reply, in any order. Then releases the model."""
        self.budget.forget_sizes()
        progress = Progress(label, 0 if self.is_quiet else total)
        try:
            if self._is_batched(model):
                from folkways.engine.batches.courier import Courier

                allowance = Allowance(self.budget, at_half(price))
                service = open_batch_service(model)
                courier = Courier(service, self.cache, allowance, progress, validator)
                yield from courier.run(requests)
                return
            self._warn_of_batches(model)
            scheduler = Scheduler[Tag](model, self.cache, self.budget, price, progress, validator)
            yield from scheduler.run(requests)
        finally:
            progress.close()
            model.close()

    def forecast(self, model: Model, requests: Iterable[Request], price: Price | None) -> Forecast:
        """Count and price the requests without asking any."""
        if self._is_batched(model):
            price = at_half(price)
        forecast = Forecast(cost=0.0 if price else None)
        identity = identity_of(model)
        seen: set[str] = set()
        for request in requests:
            forecast.requests += 1
            forecast.example = forecast.example or request
            try:
                key = request_key(identity, request)
            except MediaError:
                continue
            if (reply := self.cache.get(key)) and not model.doubts(request, reply):
                forecast.cached += 1
            elif key not in seen:
                seen.add(key)
                forecast.to_ask += 1
                if price:
                    forecast.cost = (forecast.cost or 0.0) + price.estimate(request)
        return forecast

    def _is_batched(self, model: Model) -> bool:
        return self.uses_batches and has_batch_service(model.name)

    def _warn_of_batches(self, model: Model) -> None:
        if not has_batch_service(model.name):
            return
        if owed := count_owed(self.cache, identity_of(model)).total():
            logging.getLogger("folkways").warning(
                "Batches still owe %s of %s. Only --batch-api picks them up: without it, any "
                "that this command needs are paid for again.",
                count(owed, "reply", "replies"),
                model.name,
            )
