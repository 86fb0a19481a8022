"""What a rater is asked about one unit, and what the answers decide.

A unit is what a rater sees on one page: an item, or several that belong together, such as a pair.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from folkways.core.errors import InputError
from folkways.storage.data_folder import Row

RATERS = 3
"""How many people rate a unit, unless its form decides otherwise."""
RATE = "rate"
"""The usual stage, in which a rater judges a unit as it stands."""
YES_NO = {"yes": "yes", "no": "no"}
"""The `options` of a yes-or-no field."""
UNCONFIRMED = "unconfirmed"
"""The exported column that lists the fields of a row that too few raters confirmed."""
SECONDS = "_seconds"
"""The key under which a study keeps the length of a row's clip."""

Answers = Mapping[str, str]
"""What a rater typed or chose, by the name of the field."""


@dataclass(frozen=True)
class Rating:
    """What one rater answered about one unit."""

    rater: str
    """The rater's pseudonym."""
    stage: str
    """What the rater was asked to do. See `Form.stage`."""
    answers: Answers
    """It has every field that was shown. An optional one that was left out is empty."""


@dataclass(frozen=True)
class Field:
    """One question on a rater's page: radio buttons if it has `options`, or else a text box."""

    name: str
    """The key of its answer, unique on the page, and its column in the exported ratings.csv.

    A final 0 or 1 says which row of a pair it is about: `label0` is exported as the first row's
    `label`. So end no other name in one of those digits.
    """
    asks: str
    """The question, as a key of `Form.wording` or the language files. Other text shows as it is."""
    options: Mapping[str, str | None] = field(default_factory=dict)
    """Each possible answer, with the key of its text, or with None to show the answer itself.
    A list stands for answers that are all shown as they are."""
    draft: str = ""
    """The text that is filled in, or the option that is chosen, when the page opens."""
    is_required: bool = True
    """Whether the page is refused while this field is empty."""
    is_long: bool = False
    """Whether its text box has several lines."""

    def __post_init__(self) -> None:
        if not isinstance(self.options, Mapping):
            object.__setattr__(self, "options", dict.fromkeys(self.options))


@dataclass(frozen=True)
class Block:
    """One section of a rater's page: a picture or clip, some facts, and then the questions."""

    shows: int | None
    """The index of the row whose picture or clip is shown, or None to show none."""
    facts: Mapping[str, str | None]
    """Texts for the rater to read, by the key of their heading. Empty ones are left out."""
    fields: Sequence[Field]
    """The questions, in order."""

    def __post_init__(self) -> None:
        if not isinstance(self.facts, Mapping):
            raise InputError('A Block takes its facts as a dict, such as {"Question": text}.')


@dataclass(frozen=True)
class Decision:
    """What the ratings so far say about a unit."""

    state: Literal["open", "kept", "dropped"]
    """A unit is open until its ratings settle whether it is exported."""
    wanted: int
    """How many more raters it can use now. A unit may be decided before the last has spoken."""
    rows: Sequence[Row] = ()
    """The rows to export, with the raters' edits. Only a unit that is kept has any."""
    reason: str = ""
    """Why it was dropped, for the data card."""


class Form(ABC):
    """What raters are asked about one unit, which is an item or a pair, and what they decide.

    A subclass needs `blocks`, `is_as_intended` and `labels`. The other members have defaults.

    In every method, `rows` are the unit's items, each a dict by column. `ratings` are in the order
    given, without skips and flags.
    """

    wording: ClassVar[Mapping[str, Mapping[str, str]]] = {}
    """The form's own texts, by language code and then by key. English stands in for what is absent.

    The key `about_TASK` is shown on the invitation, and `how_TASK` above each unit.
    """
    answer_column: ClassVar[str | None] = None
    """The column in which a gold item, which raters qualify on, must have its right answer."""
    filled_by_raters: ClassVar[Sequence[str]] = ()
    """Columns that the task requires, but that may be empty until raters fill them in."""
    derived_columns: ClassVar[Sequence[str]] = ()
    """Columns that the task adds to the user's table, and that the form needs in `rows`."""
    heeds_agree: ClassVar[bool] = True
    """Whether `decide` uses `self.agree`. If not, a user who passes `--agree` is warned."""
    checked_columns: ClassVar[Sequence[str]] = ()
    """Columns that raters confirm or write. If it names any, the card lists the others."""
    is_by_culture: ClassVar[bool] = True
    """Whether only raters of an item's own country may rate it."""

    def __init__(self, agree: int) -> None:
        self.agree = agree
        """How many raters must confirm a unit for it to be kept: the study's `--agree`."""

    def unit_of(self, row: Row) -> Any:
        """Return a hashable key that rows share if they are rated together. By default none are."""
        return row["id"]

    def set_of(self, row: Row) -> str | None:
        """Name the set that a row belongs to, if `whole` exports sets only when they are complete.

        Nobody is then asked about a set that has lost a row. By default there are no sets.
        """
        return None

    def name_of(self, row: Row) -> str:
        """Name a row for the organiser and in the exported ratings. By default, by its id."""
        return str(row["id"])

    def stage(self, rows: Sequence[Row], ratings: Sequence[Rating]) -> str:
        """Name what the next rater does with the unit. By default it is always "rate".

        Override it for work in steps, as when one rater writes a question and others answer it.
        The page of another stage shows the text under the key `how_STAGE`.
        """
        return RATE

    @abstractmethod
    def blocks(self, rows: Sequence[Row], stage: str, ratings: Sequence[Rating]) -> list[Block]:
        """Lay out the page that a rater sees for the unit at this stage, from top to bottom."""

    def faults(self, rows: Sequence[Row], stage: str, answers: Answers) -> dict[str, str]:
        """Check a page's answers, and return the key of a message for each field that is wrong.

        It is called once the required fields are filled in. With any fault, nothing is stored and
        the rater gets the page back.
        """
        return {}

    def doubts(self, rows: Sequence[Row], stage: str, answers: Answers) -> dict[str, str]:
        """Like `faults`, for checks that can be mistaken: the same answers pass if sent again."""
        return {}

    @abstractmethod
    def is_as_intended(self, rows: Sequence[Row], answers: Answers) -> bool:
        """Say whether one rater's answers confirm the unit as the data has it.

        This marks the gold items, and the default `decide` counts it as the rater's vote.
        """

    @abstractmethod
    def labels(self, rows: Sequence[Row], rating: Rating, every: Sequence[Rating]) -> list[str]:
        """Return the label that a rating gives each row, for measuring agreement between raters.

        `every` has all the unit's ratings, so that free answers that mean the same can get one
        label. An empty list leaves the rating out of the agreement.
        """

    def decide(self, rows: Sequence[Row], ratings: Sequence[Rating]) -> Decision:
        """Keep the unit, drop it or leave it open, and say how many more raters it wants.

        It is called with no ratings when the study is made, and again after each. By default,
        `self.agree` of three raters must find the unit as it was intended.
        """
        votes = [self.is_as_intended(rows, rating.answers) for rating in ratings[:RATERS]]
        confirmations = sum(votes)
        wanted = RATERS - len(votes)
        if confirmations >= self.agree:
            return Decision("kept", wanted, rows)
        if confirmations + wanted < self.agree:
            return Decision("dropped", wanted, reason="too few raters confirmed it")
        return Decision("open", wanted)

    def wanted_later(self, rows: Sequence[Row], ratings: Sequence[Rating]) -> int:
        """Count the raters that an open unit will want in its later stages. By default, none."""
        return 0

    def edits(self, rows: Sequence[Row], rating: Rating) -> list[bool]:
        """Say, for each field that a model drafted, whether the rater changed it.

        The study reports the share that were changed. By default nothing is drafted.
        """
        return []

    def unconfirmed(self, kept: Sequence[Row]) -> list[str]:
        """Name the columns that too few raters confirmed in a kept unit, for the card to count.

        By default they are those that `decide` listed in the column `unconfirmed`.
        """
        marks = (row.get(UNCONFIRMED) for row in kept)
        return [name for mark in marks if isinstance(mark, list) for name in mark]

    def whole(self, kept: Sequence[Row], every: Iterable[Row]) -> Sequence[Row]:
        """Choose which of the kept rows to export. By default, all of them.

        Override it where rows make sense only as a complete set. `every` has all the study's rows.
        Those of a withdrawn unit have only `id`, `set` and `dimension`.
        """
        return kept


def commonest(values: Sequence[str]) -> str:
    """Return the most frequent value. A tie goes to the first."""
    return max(values, key=values.count)


def is_changed(draft: str, given: str) -> bool:
    """Say whether a rater changed a draft in more than its white space."""
    return draft.split() != given.split()
