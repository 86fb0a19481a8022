"""Run calls side by side."""

import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

Work = TypeVar("Work")
Done = TypeVar("Done")

_GRACE_SECONDS = 2.0


class Workers(Generic[Work, Done]):
    """Runs calls in up to `count` threads, and hands back their results or errors.

    They are threads, not an event loop, so that this also works inside a notebook's loop. They
    are daemons, which a `ThreadPoolExecutor`'s are not: Ctrl-C must not wait for a silent
    server. With one worker the call runs in the caller's thread, where Ctrl-C can reach it.
    """

    def __init__(self, call: Callable[[Work], Done], count: int) -> None:
        self._call = call
        self._queued: SimpleQueue[Work | None] = SimpleQueue()
        self._done: SimpleQueue[tuple[Work, Done | BaseException]] = SimpleQueue()
        self._is_inline = count == 1
        self._threads: list[threading.Thread] = []
        self._is_closed = False
        self.busy = 0

    def start(self, work: Work) -> None:
        self.busy += 1
        if self._is_inline:
            self._run(work)
            return
        if len(self._threads) < self.busy:
            self._threads.append(threading.Thread(target=self._serve, daemon=True))
            self._threads[-1].start()
        self._queued.put(work)

    def next_done(self, timeout: float) -> tuple[Work, Done | BaseException] | None:
        """Wait for a call to end, and return its work with its result. None after `timeout`."""
        if not self.busy:
            time.sleep(timeout)
            return None
        try:
            done = self._done.get(timeout=timeout)
        except Empty:
            return None
        self.busy -= 1
        return done

    def close(self) -> None:
        """Start no further call, and give those under way a moment to end.

        One that went on would connect again after its model was closed, and a process that exits
        while a thread is setting up TLS can crash.
        """
        self._is_closed = True
        for _ in self._threads:
            self._queued.put(None)
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.monotonic()))

    def _serve(self) -> None:
        while (work := self._queued.get()) is not None and not self._is_closed:
            self._run(work)

    def _run(self, work: Work) -> None:
        try:
            self._done.put((work, self._call(work)))
        except BaseException as error:
            self._done.put((work, error))
