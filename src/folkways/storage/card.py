"""The data card: how a data set was made, as card.json and in words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from folkways.core.errors import InputError
from folkways.core.problem import Problem
from folkways.core.version import VERSION
from folkways.core.wording import count, listing, printable
from folkways.storage.aim import AIM_COLUMNS, Aim, aim_in_words

FORMAT = 1
CARD = "card.json"
UNREADABLE = "unreadable"
DECLINED = "declined"
_MOST_CULTURES = 100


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


def unconfirmed_in_words(card: Card) -> str:
    fields = [f"{name} in {count(n, 'item')}" for name, n in card.unconfirmed.items()]
    return f"People did not confirm {listing(fields, _MOST_CULTURES)}."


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


def card_in_words(card: Card) -> str:
    """Write the card as the data set's README.md."""
    return "\n".join(_lines(card)) + "\n"


def _lines(card: Card) -> Iterator[str]:
    yield f"---\ntags: [folkways, {card.task}]\n---\n\n# A data set for {card.task}\n"
    cultures = [f"{plain(name)} ({n:,})" for name, n in card.cultures.items()]
    yield f"{count(card.items, 'item')}: {listing(cultures, _MOST_CULTURES) or 'none'}.\n"
    if card.validated:
        yield "People have validated it in a rating study.\n"
    else:
        yield "**People have not validated it.** What a model wrote or drew may be wrong.\n"
    if card.unconfirmed:
        yield f"**{plain(unconfirmed_in_words(card))}**\n"
    if not card.complete:
        yield "**It is incomplete.**\n"
    sections = {
        "Sources": card.sources,
        "Licences": card.licences or ["not stated, so ask before you pass it on"],
        "Models": [
            f"{role}: {model['spec']} {model.get('revision', '')}"
            for role, model in card.models.items()
        ],
        "Settings": [
            f"{name}: {value}" for name, value in card.recipe.items() if value not in (None, [], {})
        ],
        "Notes": card.notes,
        "Dropped": [f"{reason}: {n:,}" for reason, n in card.dropped_by_reason().items()],
    }
    for title, lines in sections.items():
        yield f"## {title}\n"
        yield "\n".join(f"- {plain(line)}" for line in lines or ["none"]) + "\n"
    if sentences := aim_in_words(card.aim, card.excluded_norms):
        yield "## Aim\n" if card.aim else "## Excluded\n"
        yield plain(" ".join(sentences)) + "\n"
    if card.aim:
        yield from _table([dict(zip(AIM_COLUMNS, row, strict=True)) for row in card.aim.rows()])
        yield ""
    if card.yields:
        yield "## Yield\n"
        shown = {"culture", "target", "items", "short"}
        yield from _table([one.model_dump(include=shown) for one in card.yields])
        yield ""
    if card.validation:
        yield "## Validation\n"
        yield from _table(card.validation)
    yield f"\n{CARD} has all this as JSON, and lists each thing that was dropped."
    yield "Both files are written anew by each build or export."


def _table(rows: list[dict[str, Any]]) -> Iterator[str]:
    names = list(rows[0])
    yield f"| {' | '.join(name.replace('_', ' ') for name in names)} |"
    yield "|---" * len(names) + "|"
    for row in rows:
        yield f"| {' | '.join(_cell(row[name]) for name in names)} |"


def _cell(value: object) -> str:
    if value is None:
        return "n/a"
    if isinstance(value, float):
        return f"{value:.2f}"
    return plain(str(value))


def plain(text: str) -> str:
    """Escape text, on one line, so that Markdown shows it as it was typed."""
    return re.sub(r"([\\`*\[\]<>|&$]|\b_|_\b)", r"\\\1", printable(" ".join(text.split())))
