"""Where a rating study stands. `rate status --json` prints this."""

from pathlib import Path

from pydantic import BaseModel


class CultureStatus(BaseModel):
    culture: str
    units: int
    """Items, or pairs."""
    kept: int
    dropped: int
    open: int
    share_kept: float | None
    """Of those decided."""
    ratings: int
    ratings_wanted: int
    raters: int
    alpha: float | None
    fleiss_kappa: float | None
    share_edited: float | None
    """Of the drafted fields that raters saw."""
    items_kept: int = 0
    """The rows that an export would have: two for each pair that is kept."""
    stuck: int = 0
    """The open units that want more ratings than those who have joined can give."""
    raters_needed: int = 0
    """How many more must join to settle those, at the least."""


class RaterStatus(BaseModel):
    rater: str
    participant: str | None
    culture: str
    gold: float | None
    ratings: int
    agreement: float | None
    """The share of their labels that side with an item's majority."""
    median_seconds: float | None
    skips: int
    flags: int
    to_rate: int = 0
    """The units that still want a rating, and that this rater could give it."""


class Flag(BaseModel):
    item: str
    rater: str
    reason: str


class Withdrawal(BaseModel):
    """All that a withdrawal deleted, or would."""

    is_dry_run: bool
    raters: list[str]
    items: list[str]
    files: int
    """Pictures and clips."""
    ratings: int
    """Skips and flags are not counted."""
    ratings_of_others: int
    """Those among them that answer what a withdrawn rater wrote."""
    no_longer_kept: list[str]
    """Further items that were kept, and that an export will now lack."""


class StudyStatus(BaseModel):
    study: Path
    task: str
    cultures: list[CultureStatus]
    raters: list[RaterStatus]
    flags: list[Flag]
    ended: bool = False
    withdrawal: Withdrawal | None = None
    """Only from `rate withdraw`."""
