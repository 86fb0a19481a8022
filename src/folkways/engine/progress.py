"""Progress on standard error: a live bar on a terminal, a plain line now and then elsewhere."""

import math
import sys
import time
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from folkways.core.wording import printable

_SECONDS_BETWEEN_LINES = 60.0
_SECONDS_BETWEEN_FRAMES = 0.1
_SECONDS_OF_A_LONG_WAIT = 5.0


class Progress:
    """Counts the requests of one pass, and shows the counts. With a total of 0 it is silent."""

    def __init__(self, label: str, total: int) -> None:
        self._label = printable(label)
        self._total = total
        self.asked = 0
        self.cached = 0
        self.failed = 0
        self.retries = 0
        self.miscounted = 0
        self._waits_until = 0.0
        self.note = ""
        self._started = self._shown = time.monotonic()
        self._bar: Bar | None = None
        if total and sys.stderr.isatty():
            text = TextColumn("{task.description}", markup=False)
            self._bar = Bar(BarColumn(20), text, console=Console(stderr=True), transient=True)
            self._task = self._bar.add_task(self._line(), total=total)
            self._bar.start()

    def show(self) -> None:
        """Show the counts, unless they were shown a moment ago."""
        pause = _SECONDS_BETWEEN_FRAMES if self._bar else _SECONDS_BETWEEN_LINES
        if not self._total or time.monotonic() - self._shown < pause:
            return
        self._shown = time.monotonic()
        if self._bar:
            self._bar.update(self._task, completed=self._done, description=self._line())
        else:
            print(self._line(), file=sys.stderr, flush=True)

    def wait(self, seconds: float, reason: str) -> None:
        """Say at once that the server asked for a long wait. The counts then show what is left."""
        now = time.monotonic()
        # The requests in flight all bring the same news.
        is_news = now + seconds >= max(now, self._waits_until) + _SECONDS_OF_A_LONG_WAIT
        if is_news:
            self._waits_until = now + seconds
            line = f"{self._label}: waiting {seconds:,.0f} s, as the server asked ({reason})."
            print(printable(line), file=sys.stderr, flush=True)

    def close(self) -> None:
        self._waits_until = 0.0
        if self._bar:
            self._bar.stop()
        if self._total:
            print(self._line(), file=sys.stderr, flush=True)

    @property
    def _done(self) -> int:
        return self.asked + self.cached + self.failed

    def _line(self) -> str:
        counts = {
            "reused": self.cached,
            "failed": self.failed,
            "retries": self.retries,
            "with absurd token counts": self.miscounted,
        }
        parts = [f"{self._label}: {self._done:,}/{self._total:,}"]
        parts += [f"{number:,} {what}" for what, number in counts.items() if number]
        if (wait := math.ceil(self._waits_until - time.monotonic())) > 0:
            parts.append(f"waiting {wait:,} s more, as the server asked")
        elif self.asked:  # cached replies would make the rate, and so the time left, a fiction
            rate = self.asked / (time.monotonic() - self._started)
            left = timedelta(seconds=round((self._total - self._done) / rate))
            parts.append(f"{rate:.2f}/s" if rate < 10 else f"{rate:,.0f}/s")
            if self._done < self._total:
                parts.append(f"{left} left")
        return ", ".join(filter(None, [*parts, self.note]))
