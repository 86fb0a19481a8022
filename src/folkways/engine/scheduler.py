"""One pass over many requests to one model."""

import heapq
import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from folkways.core.errors import MediaError, ModelError
from folkways.core.reply import Finish, Reply
from folkways.core.request import Request
from folkways.core.wording import shorten
from folkways.engine import retry
from folkways.engine.backlog import Backlog
from folkways.engine.cache import ReplyCache, identity_of, request_key
from folkways.engine.cost import ABSURD_COUNTS, Budget, Price, without_absurd_counts
from folkways.engine.false_start import FalseStart
from folkways.engine.progress import Progress
from folkways.engine.workers import Workers
from folkways.models.base import Model, TransientError

Tag = TypeVar("Tag")

# A failed request waits without holding a slot. This many waiting hold back new ones.
_MOST_WAITING = 256
_TICK_SECONDS = 0.5

UNUSABLE = "no usable reply"
NOT_ASKED = "not asked"


@dataclass(frozen=True)
class ReplyValidator:
    """A form that replies must have. Any other is asked again with a reminder, and not cached."""

    is_met: Callable[[Reply], bool]
    reminder: str


@dataclass(order=True)
class _Job(Generic[Tag]):
    """A distinct request, with the tags of all who asked it. Jobs sort by when they are due."""

    due: float
    number: int
    key: str
    request: Request = field(compare=False)
    tags: list[Tag] = field(compare=False)
    failures: Counter[str] = field(compare=False, default_factory=Counter)
    sent_at: float = field(compare=False, default=0.0)


class Scheduler(Generic[Tag]):
    """Answers requests from the cache, and sends the others in batches, with retries.

    Only `_call` runs in the workers. All else happens in the caller's thread.
    """

    def __init__(
        self,
        model: Model,
        cache: ReplyCache,
        budget: Budget,
        price: Price | None,
        progress: Progress,
        validator: ReplyValidator | None,
    ) -> None:
        self._model = model
        self._cache = cache
        self._budget = budget
        self._price = price
        self._progress = progress
        self._validator = validator
        self._identity = identity_of(model)
        self._false_start = FalseStart(model.name, cache)
        self._policy = retry.POLICY
        self._concurrency = retry.AdaptiveConcurrency(model.concurrency)
        self._workers = Workers(self._call, model.concurrency)
        self._open: dict[str, _Job[Tag]] = {}
        self._ready = Backlog[_Job[Tag]](model)
        self._waiting: list[_Job[Tag]] = []  # a heap of those to try again
        self._numbers = itertools.count()
        self._in_flight = 0
        self._ceiling = 0.0
        """The most that a request of this pass can cost, with its whole token limit used."""
        self._has_more = True
        self.stopped_because: str | None = None

    def run(self, requests: Iterable[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        """Yields one reply for each request, in any order."""
        source = iter(requests)
        try:
            while self._has_more or self._open:
                while self._has_more and self._wants_more():
                    yield from self._admit(source)
                self._wake_retries()
                while self.stopped_because and self._ready:
                    [job] = self._ready.take(1)
                    yield from self._finish(job, self._not_asked())
                # The calls in flight are heard out: they are paid for, and may prove it wrong.
                error = self._false_start.error()
                if error and self._ready and not self._workers.busy:
                    raise error
                has_sent = not error and self._send()
                if not has_sent and self._open:
                    yield from self._receive()
                if not has_sent:  # a local model has by then made replies that are not yet counted
                    self._progress.show()
        finally:
            self._workers.close()

    def _wants_more(self) -> bool:
        return not self._ready.fills_a_batch and len(self._waiting) < _MOST_WAITING

    def _wake_retries(self) -> None:
        while self._waiting and (self.stopped_because or self._waiting[0].due <= time.monotonic()):
            self._queue(heapq.heappop(self._waiting))

    def _admit(self, source: Iterator[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        """Take one request: answer it from the cache, join it to an equal one, or queue it."""
        try:
            tag, request = next(source)
            key = request_key(self._identity, request)
        except StopIteration:
            self._has_more = False
            return
        except MediaError as error:
            self._progress.failed += 1
            yield tag, Reply.failed(str(error))
            return
        if key in self._open:
            self._open[key].tags.append(tag)
        elif cached := self._cached(key, request):
            self._false_start.see(request, cached, is_cached=True)
            self._progress.cached += 1
            self._progress.show()
            yield tag, without_absurd_counts(self._model.recalled(request, cached))
        else:
            self._open[key] = _Job(0, next(self._numbers), key, request, [tag])
            self._queue(self._open[key])

    def _cached(self, key: str, request: Request) -> Reply | None:
        reply = self._cache.get(key)
        if reply and (self._model.doubts(request, reply) or not self._is_usable(reply)):
            self._cache.forget(key)  # or it would stand in the place of the new one
            return None
        return reply

    def _queue(self, job: _Job[Tag]) -> None:
        if self._price:
            self._ceiling = max(self._ceiling, self._price.estimate(job.request))
        self._ready.add(job, self._model.group_of(job.request))

    def _send(self) -> bool:
        """Start the next batch if a slot is free, and return whether one was started."""
        now = time.monotonic()
        if self._workers.busy >= self._concurrency.slots or now < self._concurrency.paused_until:
            return False
        most = len(self._ready)
        if self._price and most:
            most = self._affordable(most)
            if not most and not self._in_flight:
                self.stopped_because = "the cost limit (--max-cost) was reached"
            if self._in_flight and most < self._ready.first_group_size:
                return False  # a group that is split pays for its picture twice
        batch = self._ready.take(most)
        if not batch:
            return False
        self._in_flight += len(batch)
        for job in batch:
            job.sent_at = now
        self._model.start()
        self._workers.start(batch)
        return True

    def _affordable(self, wanted: int) -> int:
        """Count how many more requests the budget allows, up to `wanted`."""
        for more in range(wanted):
            if not self._budget.allows(self._in_flight + more, self._ceiling):
                return more
        return wanted

    def _call(self, batch: list[_Job[Tag]]) -> list[Reply]:
        """Ask the model, and store its usable replies.

        A reply is stored before its slot is free, so a kill loses only what is in flight.
        """
        replies = self._model.generate([job.request for job in batch])
        if not 0 < len(replies) <= len(batch):
            raise ModelError(
                f"{self._model.name} gave {len(replies)} replies to {len(batch)} requests."
            )
        replies = [without_absurd_counts(reply) for reply in replies]
        return [self._store(job, reply) for job, reply in zip(batch, replies, strict=False)]

    def _store(self, job: _Job[Tag], reply: Reply) -> Reply:
        if not self._is_usable(reply):
            return reply
        return self._cache.put(job.key, self._model.name, reply, self._identity)

    def _receive(self) -> Iterator[tuple[Tag, Reply]]:
        """Wait briefly for a batch to end, and finish or queue again each of its jobs."""
        done = self._workers.next_done(self._time_to_wait())
        if done is None:
            return
        batch, result = done
        self._in_flight -= len(batch)
        if isinstance(result, BaseException) and not isinstance(result, TransientError):
            raise result
        if isinstance(result, TransientError):
            self._pay_for_failure(batch, result)
        for at, job in enumerate(batch):
            if isinstance(result, TransientError):
                reply = self._after_failure(job, result)
                job.due = batch[0].due  # a group is tried again together
            elif at >= len(result):  # the model answered only the first few
                self._queue(job)
                continue
            else:
                reply = self._after_reply(job, result[at])
            if reply:
                yield from self._finish(job, reply)
            else:
                self._progress.retries += 1
                heapq.heappush(self._waiting, job)

    def _time_to_wait(self) -> float:
        """Return the seconds until a pause ends or a retry is due, at most one tick."""
        now = time.monotonic()
        events = [self._concurrency.paused_until]
        if self._waiting:
            events.append(self._waiting[0].due)
        pauses = [event - now for event in events if event > now]
        if not pauses and not self._workers.busy:
            return 0.0
        return min([*pauses, _TICK_SECONDS])

    def _pay_for_failure(self, batch: list[_Job[Tag]], error: TransientError) -> None:
        """Charge a call that the server worked on. One that we broke off may have run in full."""
        if not self._price:
            return
        for job in batch:
            if error.discarded:
                counts = without_absurd_counts(error.discarded)
                self._budget.add(self._price.paid(job.request, counts) / len(batch))
            elif error.kind in ("silent", "endless"):
                self._budget.add(self._price.estimate(job.request))

    def _after_reply(self, job: _Job[Tag], reply: Reply) -> Reply | None:
        """Account for a reply. Return the final one, or None to ask again."""
        self._false_start.see(job.request, reply)
        if reply.finish is Finish.ERROR:
            if self._price and reply.input_tokens:
                self._budget.add(self._price.paid(job.request, reply))
            return reply
        self._concurrency.succeeded()
        if ABSURD_COUNTS in (reply.note or ""):
            self._progress.miscounted += 1
        if self._price:
            self._budget.add(self._price.paid(job.request, reply))
            # The server may count far more for the input than was estimated.
            self._ceiling = max(self._ceiling, self._price.at_full_length(job.request, reply))
        if self._validator is None or self._is_usable(reply):
            return reply
        job.failures["unusable"] += 1
        if job.failures["unusable"] >= self._policy.unusable_attempts:
            return Reply.failed(f"{UNUSABLE} ({reply.finish}): {shorten(reply.text, 120)}")
        # A greedy model would only repeat itself if the request stayed the same.
        job.request = replace(job.request, parts=(*job.request.parts, self._validator.reminder))
        return None

    def _after_failure(self, job: _Job[Tag], error: TransientError) -> Reply | None:
        """Account for a failure. Return the final reply, or None to ask again."""
        policy = self._policy
        job.failures[error.kind] += 1
        if error.kind != "unreachable":
            self._concurrency.has_answered = True
        if (
            not self._concurrency.has_answered
            and job.failures.total() >= policy.first_contact_attempts
        ):
            raise ModelError(
                f"No answer from {self._model.name}: {error}. Check that the server is running, "
                "and its address (which usually ends in /v1)."
            )
        if (error.wait or 0) > policy.longest_wait:
            self.stopped_because = f"the server asked for a wait of {error.wait:,.9g} s"
            return Reply.failed(f"{error} ({self.stopped_because})")
        if self._concurrency.failed() > max(policy.patience, 3 * (error.wait or 0)):
            self.stopped_because = f"every request was failing ({error})"
        if error.wait and not self.stopped_because:
            self._progress.wait(error.wait, str(error))
        if error.kind == "busy":
            self._concurrency.slow_down(job.sent_at, error.wait)
        if self.stopped_because or job.failures[error.kind] >= policy.attempts[error.kind]:
            return Reply.failed(str(error))
        job.due = time.monotonic() + policy.delay(job.failures.total(), error)
        return None

    def _finish(self, job: _Job[Tag], reply: Reply) -> Iterator[tuple[Tag, Reply]]:
        del self._open[job.key]
        if reply.finish is Finish.ERROR:
            self._progress.failed += len(job.tags)
        else:
            self._progress.asked += 1
            self._progress.cached += len(job.tags) - 1
        return ((tag, reply) for tag in job.tags)

    def _is_usable(self, reply: Reply) -> bool:
        if reply.finish is Finish.ERROR:
            return False
        return self._validator is None or self._validator.is_met(reply)

    def _not_asked(self) -> Reply:
        return Reply.failed(f"{NOT_ASKED}: {self.stopped_because}")
