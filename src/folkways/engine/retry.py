"""The one retry policy, and the concurrency that a server's answers set for a whole run."""

import random
import time
from dataclasses import dataclass, field

from folkways.models.base import TransientError


@dataclass(frozen=True)
class RetryPolicy:
    """How often a failed request is tried, by the kind of failure, and how many seconds apart."""

    first_delay: float = 0.25
    longest_delay: float = 4.0
    attempts: dict[str, int] = field(
        default_factory=lambda: {
            "failed": 8,
            "unreachable": 8,
            "busy": 20,
            "silent": 3,
            "endless": 3,
        }
    )
    first_contact_attempts: int = 3
    """How often to try an address that has never answered."""
    unusable_attempts: int = 3
    patience: float = 90.0
    """Seconds of nothing but failures after which the run gives up as incomplete."""
    longest_wait: float = 600.0
    """A server that asks for a longer wait also ends the run as incomplete."""

    def delay(self, failures: int, error: TransientError) -> float:
        """Draw the seconds to wait: exponential backoff with jitter, or what the server asked."""
        longest = min(self.first_delay * 2.0 ** (failures - 1), self.longest_delay)
        return max(error.wait or 0, random.uniform(longest / 2, longest))


POLICY = RetryPolicy()


class AdaptiveConcurrency:
    """Halves the requests in flight when the server is busy, and adds them back slowly."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._window = float(most)
        self._last_cut = 0.0
        self.paused_until = 0.0
        self.has_answered = False
        self._failing_since: float | None = None

    @property
    def slots(self) -> int:
        return int(self._window)

    def succeeded(self) -> None:
        """Note a reply. A whole window of them adds one slot."""
        self.has_answered = True
        self._failing_since = None
        self._window = min(self._most, self._window + 1 / self._window)

    def failed(self) -> float:
        """Note a failure, and return for how many seconds there have been only failures."""
        self._failing_since = self._failing_since or time.monotonic()
        return time.monotonic() - self._failing_since

    def slow_down(self, sent_at: float, wait: float | None) -> None:
        """Pause for as long as the server asked, and halve the slots."""
        now = time.monotonic()
        self.paused_until = max(self.paused_until, now + (wait or 0))
        if sent_at > self._last_cut:  # requests that were sent together count as one signal
            self._window = max(1.0, self._window / 2)
            self._last_cut = now
