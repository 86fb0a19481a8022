"""What a training taught a model and cost it, as comparison.json holds it."""

from typing import Literal

from pydantic import BaseModel

from folkways.core.metric import Metric

SEEN = "norm_seen"
"""The slice that says whether a norm was "seen" in training, "unseen", or seen "elsewhere"."""
PICTURES = "pictures"
"""The slice that says whether pictures are "generated", which includes edited, or "real"."""
PARTS = {SEEN: ("seen", "unseen"), PICTURES: ("generated", "real")}

Verdict = Literal[
    "taught", "like_control", "guessing", "not_shown", "incomplete", "control", "other_task"
]


class Gain(Metric):
    """The mean figure of a training's seeds, minus that of the model they are set against."""

    against: str
    run_value: float
    against_value: float
    by_seed: list[float]
    """Each seed's own gain."""
    guess: float | None = None
    """What the figure is for a guess, where that is known."""
    is_rating: bool = False
    """Whether the figure runs from 1 to 5."""

    @property
    def is_rise(self) -> bool:
        return self.low is not None and self.low > 0

    @property
    def is_beyond_guessing(self) -> bool:
        """Whether a rise holds when it is counted from a guess's figure at least."""
        shortfall = 0 if self.guess is None else max(0, self.guess - self.against_value)
        return self.low is not None and self.low > shortfall


class GainGap(Metric):
    """The gain on one part of the items minus that on another, such as seen minus unseen."""

    column: str
    parts: tuple[str, str]


class Learned(BaseModel):
    """One training on one task, pooled over its seeds."""

    task: str
    model: str
    runs: list[int]
    """The runs' places among those that were given, from 1."""
    seeds: list[int | None]
    """In the order of `by_seed`. Version 0.1 recorded none."""
    is_control: bool
    against_run: int
    is_against_control: bool
    verdict: Verdict
    gain: Gain
    against_controls: list[Gain] = []
    parts: list[Gain] = []
    gaps: list[GainGap] = []
    blind: Gain | None = None
    """The gain in accuracy with no picture."""
    losses: list[Gain] = []
    """Those that were shown. A country's `p` has Holm's correction."""
    possible_loss: Gain | None = None
    """Of the countries with no shown loss, the one whose interval reaches lowest."""
    summary: list[str] = []

    @property
    def is_better(self) -> bool:
        """Whether its runs may be called better than the one they are set against."""
        if self.verdict == "other_task":
            return not self.is_control and self.gain.is_beyond_guessing
        return self.verdict == "taught"
