"""The open requests of one pass, and what each result in a batch means for them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from folkways.core.errors import MediaError, ModelError
from folkways.core.reply import Finish, Reply
from folkways.core.request import Request
from folkways.core.wording import shorten
from folkways.engine import retry
from folkways.engine.batches.allowance import Allowance
from folkways.engine.batches.store import Call
from folkways.engine.cache import ReplyCache, identity_of, request_key
from folkways.engine.cost import ABSURD_COUNTS, without_absurd_counts
from folkways.engine.false_start import FalseStart, is_still_thinking
from folkways.engine.progress import Progress
from folkways.engine.scheduler import UNUSABLE, ReplyValidator
from folkways.models.base import TransientError
from folkways.models.batched.base import Result
from folkways.models.served.base import ServedModel
from folkways.models.served.failures import HttpError

# Each attempt may take a day, so there are fewer than of a direct call.
_ATTEMPTS = {"failed": 3, "rejected field": 8}


@dataclass(slots=True)
class Job:
    """A distinct request, with the tags of all who asked it."""

    key: str
    request: Request
    tags: list[Any]
    failures: Counter[str] = field(default_factory=Counter)
    is_alone: bool = False
    """Whether it may no longer share a call with the other samples of its prompt."""


class Jobs:
    """Holds each request until it has its last reply. One that stays open is asked again."""

    def __init__(
        self,
        model: ServedModel,
        cache: ReplyCache,
        allowance: Allowance,
        progress: Progress,
        validator: ReplyValidator | None,
    ) -> None:
        self._model = model
        self._identity = identity_of(model)
        self._cache = cache
        self._allowance = allowance
        self._progress = progress
        self._validator = validator
        self._finished: list[tuple[Any, Reply]] = []
        self.open: dict[str, Job] = {}
        self.false_start = FalseStart(model.name, cache)
        self.replies_seen = 0
        self.useful_replies = 0
        self.fatal: ModelError | None = None
        """Why no request can succeed. It is raised once the replies that were paid for are safe."""

    def admit(self, tag: Any, request: Request) -> None:
        """Take one request: answer it from the cache, join it to an equal one, or open it."""
        try:
            key = request_key(self._identity, request)
        except MediaError as error:
            self._progress.failed += 1
            self._finished.append((tag, Reply.failed(str(error))))
            return
        if key in self.open:
            self.open[key].tags.append(tag)
        elif cached := self._cached(key, request):
            self._progress.cached += 1
            self._finished.append((tag, cached))
        else:
            self.open[key] = Job(key, request, [tag])

    def take_finished(self) -> Iterator[tuple[Any, Reply]]:
        finished, self._finished = self._finished, []
        return iter(finished)

    def among(self, keys: Iterable[str]) -> list[Job]:
        return [self.open[key] for key in keys if key in self.open]

    def take_from_cache(self, job: Job) -> bool:
        """Finish a job whose batch another run has read meanwhile, and return whether it had."""
        if reply := self._cached(job.key, job.request):
            self._allowance.pay(job.request, reply)
            self.finish(job, reply)
        return reply is not None

    def settle(self, call: Call, jobs: list[Job], result: Result) -> None:
        """Apply a call's result to those of its jobs that are ours."""
        if not jobs:
            return
        try:
            if isinstance(result, HttpError):
                self._after_error(call, jobs, result)
                return
            replies = self._model.replies_in(result, call.fields, call.note)
        except TransientError as error:
            if error.discarded:
                self._allowance.pay(jobs[0].request, without_absurd_counts(error.discarded))
            self.fail(jobs, str(error))
            return
        except ModelError as error:
            self.fatal = error
            return
        by_key = dict(zip(call.keys, map(without_absurd_counts, replies), strict=False))
        for job in jobs:
            if job.key in by_key:  # a server may give fewer samples than were asked
                self._account(job, by_key[job.key], len(replies))
                self._after_reply(job, by_key[job.key])

    def fail(self, jobs: list[Job], reason: str, kind: str = "failed") -> None:
        """Count a failure that may pass, and give up on the jobs that have had enough of them."""
        for job in jobs:
            job.failures[kind] += 1
            if job.failures[kind] >= _ATTEMPTS[kind]:
                self._see(job.request, Reply.failed(reason))
                self.finish(job, Reply.failed(reason))
            else:
                self._progress.retries += 1

    def finish(self, job: Job, reply: Reply) -> None:
        del self.open[job.key]
        if reply.finish is Finish.ERROR:
            self._progress.failed += len(job.tags)
        else:
            self._progress.asked += 1
            self._progress.cached += len(job.tags) - 1
        self._finished += [(tag, reply) for tag in job.tags]

    def adapts_to(self, call: Call, error: HttpError) -> bool:
        """Whether an error about a whole batch rejects a setting, which is then sent no more."""
        with suppress(ModelError, TransientError):
            for job in self.among(call.keys):
                return self._model.after_error(error, job.request, call.fields) is None
        return False

    def _after_error(self, call: Call, jobs: list[Job], error: HttpError) -> None:
        reply = self._model.after_error(error, jobs[0].request, call.fields)
        if reply is None:
            self.fail(jobs, f"HTTP {error.status}: {error.message}", "rejected field")
            return
        for job in jobs:
            if reply.finish is not Finish.ERROR:
                self._account(job, reply, 1)
                self._after_reply(job, reply)
            elif "n" in call.fields:  # servers have many words for rejecting `n`
                job.is_alone = True
            else:
                self._see(job.request, reply)
                self.finish(job, reply)

    def _see(self, request: Request, reply: Reply, is_cached: bool = False) -> None:
        self.false_start.see(request, reply, is_cached)
        self.replies_seen += 1
        if reply.finish is not Finish.ERROR and not is_still_thinking(reply):
            self.useful_replies += 1

    def _account(self, job: Job, reply: Reply, samples: int) -> None:
        self._see(job.request, reply)
        self._allowance.learn(job.request, reply, samples)
        self._allowance.pay(job.request, reply)
        if ABSURD_COUNTS in (reply.note or ""):
            self._progress.miscounted += 1

    def _after_reply(self, job: Job, reply: Reply) -> None:
        if self._validator is None or self._validator.is_met(reply):
            self.finish(job, self._cache.put(job.key, self._model.name, reply, self._identity))
            return
        job.failures["unusable"] += 1
        if job.failures["unusable"] >= retry.POLICY.unusable_attempts:
            reason = f"{UNUSABLE} ({reply.finish}): {shorten(reply.text, 120)}"
            self.finish(job, Reply.failed(reason))
            return
        self._progress.retries += 1
        # A greedy model would only repeat itself if the request stayed the same.
        job.request = replace(job.request, parts=(*job.request.parts, self._validator.reminder))

    def _cached(self, key: str, request: Request) -> Reply | None:
        reply = self._cache.get(key)
        if reply is None:
            return None
        reply = without_absurd_counts(reply)
        is_unusable = self._validator and not self._validator.is_met(reply)
        if is_unusable or self._model.doubts(request, reply):
            self._cache.forget(key)
            return None
        self._see(request, reply, is_cached=True)
        if not request.decoding.temperature:  # a sample holds an unknown share of its input
            self._allowance.learn(request, reply)
        return self._model.recalled(request, reply)
