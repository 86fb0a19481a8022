"""The data card: how a data set was made, as card.json holds it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from folkways.core.errors import InputError
from folkways.core.problem import Problem
from folkways.core.version import VERSION
from folkways.core.wording import count, listing
from folkways.storage.aim import Aim

FORMAT = 1
CARD = "card.json"
UNREADABLE = "unreadable"
DECLINED = "declined"


class Dropped(BaseModel):
    """Something that was left out of a data set, and why."""

    what: str
    reason: str
    detail: str = ""
    is_error: bool = False
    """Whether the same command may yet make it."""
    culture: str | None = None

    @property
    def is_mishap(self) -> bool:
        """Whether a model or a file failed, so that the user cannot have meant it."""
        return self.is_error or self.reason.endswith((UNREADABLE, DECLINED))


class Yield(BaseModel):
    """What a build set out to make for one culture, and what the set holds."""

    culture: str
    target: int
    items: int
    short: int = 0
    """How many items are lacking."""
    label_targets: dict[str, int] = {}
    labels: dict[str, int] = {}
    """The number of items with each label, for a task that has labels."""
    dropped: dict[str, int] = {}
    """How many things were left out, by reason."""
    topped_up: int = 0
    """How many of the items this build's --top-up added."""

    @property
    def lost_labels(self) -> list[str]:
        """The labels that were planned, and that no item has."""
        return [label for label in self.label_targets if not self.labels.get(label)]


class Conflict(BaseModel):
    """A cell that both the user and the source changed. The user's value stays."""

    id: str
    column: str
    yours: Any
    built: Any


class Changes(BaseModel):
    """The ids of the items that a rebuild added, removed or changed, and what it kept."""

    added: list[str] = []
    removed: list[str] = []
    changed: list[str] = []
    unchanged: int = 0
    edited: list[str] = []
    """The items in which the user's edits were kept."""
    rejected: list[str] = []
    """The items that the user took out, and that stay out."""
    conflicts: list[Conflict] = []


class Card(BaseModel):
    """The content of card.json."""

    format: int = FORMAT
    version: str = VERSION
    task: str
    recipe: dict[str, Any]
    """What decides the content, seeds included."""
    complete: bool = False
    items: int = 0
    cultures: dict[str, int] = {}
    sources: list[str] = []
    licences: list[str] = []
    models: dict[str, dict[str, Any]] = {}
    """The identity of each model that had a part in it, by its role."""
    validated: bool = False
    validation: list[dict[str, Any]] = []
    """Figures for each culture, from a rating study."""
    unconfirmed: dict[str, int] = {}
    """For each field, the number of items in which people did not confirm it."""
    yields: list[Yield] = []
    """For each culture, what the build set out to make and what it made."""
    changes: Changes | None = None
    """How this build differs from the one before. None for a first build or a plain repeat."""
    aim: Aim | None = Field(None, exclude_if=lambda aim: aim is None)
    """Under --like-errors-of."""
    excluded_norms: int | None = Field(None, exclude_if=lambda number: number is None)
    """How many of the source's norms were left out for being a test's, if a test was named."""
    notes: list[str] = []
    dropped: list[Dropped] = []
    table_hash: str | None = None
    """Shows whether the table was edited after it was written."""

    def dropped_by_reason(self) -> dict[str, int]:
        """Count what was dropped for each reason, commonest first."""
        return dict(Counter(dropped.reason for dropped in self.dropped).most_common())


class DataSet(Card):
    """A data set that was built or exported, with its card."""

    path: Path


def read_card(folder: Path) -> Card | None:
    """Read a folder's card.json. Returns None if it has none of ours."""
    with suppress(OSError, ValidationError):
        card = Card.model_validate_json((folder / CARD).read_bytes())
        if card.format > FORMAT:
            raise InputError(f"{folder} was written by a newer folkways. Upgrade to open it.")
        return card
    return None


def shortfalls(yields: Sequence[Yield]) -> Iterator[Problem]:
    """Warn of each culture that has fewer items than were planned, or has lost a label."""
    for one in yields:
        if one.short:
            reasons = listing(f"{reason}: {n:,}" for reason, n in one.dropped.items())
            message = (
                f"{one.culture} fell short, with {one.target - one.short:,} of the "
                f"{count(one.target, 'item')} planned" + (f" ({reasons})." if reasons else ".")
            )
            yield Problem(kind="thinned_out", message=message)
        if one.lost_labels:
            message = f"{one.culture} has no item with the label {listing(one.lost_labels)}."
            yield Problem(kind="lost_label", message=message)
