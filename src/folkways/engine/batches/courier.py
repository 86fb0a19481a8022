"""One pass over many requests to one model, through its batch service.

Nothing is paid for twice, because of the order of three steps, all taken under the model's lock.
A batch is recorded before it is submitted. Its replies are cached before its record goes. And a
request is submitted only if neither a record nor the cache has it.
"""

import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from filelock import Timeout

from folkways.core.errors import ModelError
from folkways.core.reply import Reply
from folkways.core.request import Request
from folkways.core.wording import count, printable
from folkways.engine import retry
from folkways.engine.batches.allowance import Allowance
from folkways.engine.batches.jobs import Job, Jobs
from folkways.engine.batches.packing import pack
from folkways.engine.batches.refusals import as_passing, refusal
from folkways.engine.batches.store import Batch, BatchStore, Call, disk_error
from folkways.engine.cache import ReplyCache, identity_of
from folkways.engine.false_start import ENOUGH_ANSWERS
from folkways.engine.progress import Progress
from folkways.engine.scheduler import NOT_ASKED, ReplyValidator
from folkways.models.base import TransientError
from folkways.models.batched.base import (
    BatchService,
    MissingResultsError,
    Result,
    Status,
    UndecidedError,
)
from folkways.models.served.failures import HttpError

_QUEUE_IS_FULL = "token_limit_exceeded"
_PICK_UP = "Repeat the command to pick up what was submitted: nothing is submitted twice."


@dataclass(frozen=True)
class Pace:
    """How often the service is asked for news, and how much is left with it at once."""

    first_pause: float = 2.0
    longest_pause: float = 60.0
    grace: float = 120.0
    """The seconds within which a batch that the service accepted is sure to be on its list."""
    failed_looks: int = 30
    """How many times in a row the service may fail to say how a batch is doing."""
    failed_submissions: int = 8
    most_open: int = 200_000
    """How many requests are held in memory. Later ones wait for these."""
    large_run: int = 1000
    large_output: int = 512_000
    """A run is large if it has more requests, or its token limits add up to more, than these."""
    trial: int = 120
    """A large run sends so many requests first, since a batch of useless replies is paid for."""
    long_reply: int = 1000
    short_trial: int = 40
    """It sends only so many if their token limit is above `long_reply`."""


PACE = Pace()


class Courier:
    """Takes requests to a batch service, and brings their replies back."""

    def __init__(
        self,
        service: BatchService,
        cache: ReplyCache,
        allowance: Allowance,
        progress: Progress,
        validator: ReplyValidator | None,
    ) -> None:
        self._service = service
        self._model = service.model
        self._cache = cache
        self._allowance = allowance
        self._progress = progress
        self._jobs = Jobs(self._model, cache, allowance, progress, validator)
        self._store = BatchStore(identity_of(self._model))
        self._pending: dict[str, list[Job]] = {}
        """Our jobs that are with the service, by the name of their batch."""
        self._announced: set[str] = set()
        self._missed_since: dict[str, float] = {}
        self._room = PACE.most_open
        """How many requests the service's queue takes, as far as is known."""
        self._pause = PACE.first_pause
        self._has_answered = False
        self._failed_looks = 0
        self._failed_submissions = 0
        self._last_failure = ""
        self._stopped_because: str | None = None

    def run(self, requests: Iterable[tuple[Any, Request]]) -> Iterator[tuple[Any, Reply]]:
        """Yields one reply for each request, in any order."""
        source = iter(requests)
        jobs = self._jobs
        try:
            while True:
                while len(jobs.open) < PACE.most_open and (asked := next(source, None)):
                    jobs.admit(*asked)
                    self._progress.show()
                    yield from jobs.take_finished()
                if not jobs.open:
                    # A run that went in one batch ends as it would have if asked directly.
                    if false_start := jobs.false_start.error():
                        raise false_start
                    return
                self._visit()
                yield from jobs.take_finished()
                if jobs.open:
                    self._progress.show()
                    time.sleep(self._pause)
                    self._pause = min(self._pause * 1.5, PACE.longest_pause)
        except (KeyboardInterrupt, ModelError):
            if self._pending:
                batches = count(len(self._pending), "batch", "batches")
                _say(f"The service still has {batches} of this run. {_PICK_UP}")
            raise
        finally:
            for job in self._away():
                self._allowance.write_off(job.request)
            self._progress.note = ""
            self._service.close()

    def _visit(self) -> None:
        """Read the batches that have ended, and submit what is neither pending nor cached."""
        if self._failed_looks < PACE.failed_looks:
            try:
                with self._store.locked():
                    self._collect()
                    self._submit()
            except Timeout:
                self._progress.note = "waiting for another run that is busy with this model"
            return
        reason = f"not received, as the batch service kept failing ({self._last_failure})"
        for job in list(self._jobs.open.values()):
            self._jobs.finish(job, Reply.failed(reason))
        if self._pending:
            _say(f"The batch service keeps failing. {_PICK_UP}")

    def _away(self) -> list[Job]:
        return [job for jobs in self._pending.values() for job in jobs]

    def _collect(self) -> None:
        pending = {}
        done = 0
        has_failed = False
        for batch in self._store.load():
            if not self._jobs.among(batch.owed):
                continue
            self._model.rejected.update(batch.rejected)
            self._pending[batch.name] = self._jobs.among(batch.owed)
            try:
                done += self._look_at(batch)
                self._has_answered = True
            except (HttpError, TransientError) as error:
                has_failed = True
                self._note_failure(error, self._failed_looks + 1, batch)
            except MissingResultsError as error:
                if self._jobs.among(batch.owed):
                    self._jobs.fatal = self._unfetched(batch, error)
            if jobs := self._jobs.among(batch.owed):
                pending[batch.name] = jobs
        self._pending = pending
        self._failed_looks = self._failed_looks + 1 if has_failed else 0
        self._describe(f"the last look failed: {self._last_failure}" if has_failed else "", done)
        if self._jobs.fatal:
            raise self._jobs.fatal

    def _unfetched(self, batch: Batch, error: MissingResultsError) -> ModelError:
        """The record stays, so that only the user can choose to pay again."""
        which = f"the batch {batch.id}" if batch.id else "a batch that may be this run's"
        return ModelError(
            f"The results of {which} could not be fetched, though it has ended ({error}). Nothing "
            "was submitted again. Check that the key may read them, and repeat the command. If "
            f"they are gone, delete {self._store.path(batch)}, to submit and pay for it again."
        )

    def _look_at(self, batch: Batch) -> int:
        """Read a batch if it has ended. Otherwise return how many of its calls are done."""
        if batch.name not in self._announced:
            doing = f"Picking up the batch {batch.id}" if batch.id else "Looking for a batch"
            self._announce(batch, doing, "" if batch.id else " Its submission was cut off.")
        if not (batch_id := batch.id or self._find(batch)):
            return 0
        status = self._service.status(batch_id)
        if not status.has_ended:
            return status.done
        try:
            self._read(batch, status)
        finally:  # what has been read of a download that broke off is not read again
            self._put_away(batch)
        self._pause = PACE.first_pause
        self._failed_submissions = 0
        return 0

    def _find(self, batch: Batch) -> str | None:
        """Settle whether the service got a batch whose id we never stored."""
        since = self._missed_since.setdefault(batch.name, time.monotonic())
        is_overdue = time.monotonic() - since >= PACE.grace
        with suppress(UndecidedError):
            batch.id = self._service.find(batch.mark, {call.keys[0] for call in batch.calls})
            if batch.id:
                self._store.save(batch)
            elif is_overdue:
                self._jobs.fail(self._jobs.among(batch.owed), "the service never got the batch")
                self._drop(batch)
        return batch.id

    def _read(self, batch: Batch, status: Status) -> None:
        if any(_QUEUE_IS_FULL in fault.codes for fault in status.faults.values()):
            self._send_less(batch, next(iter(status.faults.values())))
            batch.taken.update(batch.owed)
            return
        calls = {call.keys[0]: call for call in batch.calls}
        for name, result in self._service.results(status):
            if call := calls.get(name):
                self._settle(batch, call, result)
        for at, fault in status.faults.items():
            if at is not None and 0 <= at < len(batch.calls):
                self._settle(batch, batch.calls[at], fault)
            elif not self._jobs.adapts_to(batch.calls[0], fault):
                self._jobs.fatal = refusal(self._model, fault)
        rest = self._jobs.among(batch.owed)
        batch.taken.update(job.key for job in rest)
        if status.is_cancelled:  # someone meant it to stop
            self._stopped_because = f"the batch {batch.id} was cancelled"
        elif status.faults:
            fault = next(iter(status.faults.values()))
            self._jobs.fail(rest, f"its batch failed validation: {fault.message}")
        else:
            self._jobs.fail(rest, "its batch expired, or ended without a result for it")

    def _settle(self, batch: Batch, call: Call, result: Result) -> None:
        """Take a call's result for our jobs. Its other keys stay for the run that asked them."""
        jobs = self._jobs.among(key for key in call.keys if key not in batch.taken)
        self._jobs.settle(call, jobs, result)
        batch.taken.update(job.key for job in jobs)

    def _put_away(self, batch: Batch) -> None:
        if any(self._cache.get(key) is None for key in batch.owed):
            self._store.save(batch)
        else:
            self._drop(batch)

    def _drop(self, batch: Batch) -> None:
        batch.taken.update(batch.owed)
        self._store.remove(batch)
        self._pending.pop(batch.name, None)
        with suppress(HttpError, TransientError):  # the service removes it in time
            self._service.discard(batch.mark)

    def _send_less(self, batch: Batch, fault: HttpError) -> None:
        """Keep no more in the service's queue than it has taken, or than half of this batch."""
        others = sum(len(jobs) for name, jobs in self._pending.items() if name != batch.name)
        self._room = min(self._room, max(others, len(batch.owed) // 2))
        if not self._room:
            self._stopped_because = f"the batch service's queue is full ({fault.message})"

    def _submit(self) -> None:
        away = {job.key for job in self._away()}
        unsent = [job for job in self._jobs.open.values() if job.key not in away]
        unsent = [job for job in unsent if not self._jobs.take_from_cache(job)]
        if unsent and (false_start := self._jobs.false_start.error()):
            if self._pending:  # they are paid for, and may prove it wrong
                return
            raise false_start
        while unsent and self._may_submit() and (chosen := self._choose(unsent)):
            try:
                sent = self._send(chosen)
            except (HttpError, TransientError) as error:
                self._failed_submissions += 1
                self._note_failure(error, self._failed_submissions)
                self._describe(f"submitting failed: {self._last_failure}")
                return
            unsent = self._jobs.among(job.key for job in unsent if job.key not in sent)
        if unsent and not self._pending:  # so nothing will change
            if self._failed_submissions >= PACE.failed_submissions:
                self._stopped_because = f"the batch service kept failing ({self._last_failure})"
            reason = self._stopped_because or "the cost limit (--max-cost) was reached"
            for job in unsent:
                self._jobs.finish(job, Reply.failed(f"{NOT_ASKED}: {reason}"))

    def _may_submit(self) -> bool:
        return not self._stopped_because and self._failed_submissions < PACE.failed_submissions

    def _choose(self, unsent: list[Job]) -> list[Job]:
        """Pick the first jobs for which the service's queue and the budget have room."""
        away = self._away()
        room = min(self._room, self._trial_size() or self._room)
        chosen = list(islice(unsent, max(0, room - len(away))))
        if (left := self._allowance.left) is None:
            return chosen
        left -= sum(self._allowance.at_worst(job.request) for job in away)
        for at, job in enumerate(chosen):
            left -= self._allowance.at_worst(job.request)
            if left < 0:
                is_first = not (at or away) and self._allowance.allows_a_trial(job.request)
                return chosen[: 1 if is_first else at]
        return chosen

    def _trial_size(self) -> int | None:
        """Say how many requests may be away, while a large run may still prove a false start."""
        jobs = self._jobs
        if jobs.useful_replies >= ENOUGH_ANSWERS or jobs.replies_seen >= PACE.trial:
            return None
        limits = [job.request.decoding.max_tokens for job in jobs.open.values()]
        if len(limits) <= PACE.large_run and sum(limits) <= PACE.large_output:
            return None
        return PACE.short_trial if max(limits) > PACE.long_reply else PACE.trial

    def _send(self, jobs: list[Job]) -> set[str]:
        """Submit as many of the jobs as one batch holds, and return their keys."""
        try:
            # Beside the cache, as the system's temporary folder is often in memory.
            with tempfile.TemporaryFile(dir=self._store.folder) as file:
                calls = pack(self._service, jobs, file, self._jobs.finish)
                return self._hand_over(calls, file) if calls else set()
        except OSError as error:
            raise disk_error(self._store.folder, error) from error

    def _hand_over(self, calls: list[Call], file: IO[bytes]) -> set[str]:
        file.seek(0)
        mark = self._service.prepare(file)
        self._has_answered = True
        rejected = sorted(self._model.rejected)
        batch = Batch(model=self._model.name, mark=mark, rejected=rejected, calls=calls)
        self._store.save(batch)
        self._pending[batch.name] = self._jobs.among(batch.owed)
        file.seek(0)
        try:
            batch.id = self._service.submit(file, mark)
        except HttpError as error:
            # After any other failure the batch may be running, so its record stays.
            if error.status >= 500 and error.status != 529:
                raise
            is_too_much = error.status == 413 or _QUEUE_IS_FULL in error.codes
            if is_too_much:
                self._send_less(batch, error)
            self._drop(batch)
            if is_too_much or self._jobs.adapts_to(calls[0], error):
                return set()
            raise
        except TransientError as error:
            if error.kind == "unreachable":
                self._drop(batch)
            raise
        self._store.save(batch)
        self._failed_submissions = 0
        self._pause = PACE.first_pause
        self._announce(batch, f"Submitted the batch {batch.id}", " It may take up to a day.")
        self._describe()
        return set(batch.owed)

    def _note_failure(
        self, error: HttpError | TransientError, times: int, batch: Batch | None = None
    ) -> None:
        """Raise `ModelError` for a failure of the service itself, unless it may pass."""
        if isinstance(error, HttpError):
            self._has_answered = True
            if error.status == 404 and error.is_json and batch and batch.id:
                raise ModelError(
                    f"The service does not know the batch {batch.id}. Use the key that submitted "
                    f"it. Or delete {self._store.path(batch)}, to submit and pay for it again."
                )
            error = as_passing(self._model, error)
        self._last_failure = str(error)
        if not self._has_answered and times >= retry.POLICY.first_contact_attempts:
            raise ModelError(f"No answer from {self._model.name}: {error}. Check its address.")
        self._pause = max(self._pause, min(error.wait or 0, retry.POLICY.longest_wait))

    def _announce(self, batch: Batch, doing: str, more: str) -> None:
        self._announced.add(batch.name)
        _say(f"{doing}, with {count(len(batch.owed), 'request')} to {batch.model}.{more}")

    def _describe(self, trouble: str = "", done: int = 0) -> None:
        """Put what is awaited in the progress line."""
        requests = count(len(self._away()), "request")
        parts = [f"waiting for {requests} in {count(len(self._pending), 'batch', 'batches')}"]
        parts += [f"{count(done, 'call')} done"] if done else []
        self._progress.note = ", ".join(filter(None, [*(parts if self._pending else []), trouble]))


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)
