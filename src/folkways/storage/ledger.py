"""What a built data set remembers from one build to the next."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from folkways.core.errors import InputError
from folkways.storage.data_folder import LEDGER, Row

FORMAT = 1


class Review(BaseModel):
    """What the user did to the table, by item."""

    edits: dict[str, Row] = {}
    """The cells that are theirs. These outlast their item, in case it comes back."""
    rejected: list[str] = []
    own: list[Row] = []
    """The rows that they added."""


class Released(BaseModel):
    """The set as version 0.1 left it. That numbered its items by their places in the source."""

    rows: list[Row]
    items: int
    dropped: list[str]
    is_edited: bool


class Ledger(BaseModel):
    format: int = FORMAT
    built: list[Row] = []
    """The rows as the recipe made them, against which the user's edits show."""
    shown: list[str] = []
    """The items that were written to the table."""
    review: Review = Review()
    table_hash: str | None = None
    replaced_hash: str | None = None
    """That of the table before. It is still there if the build was killed as it wrote."""
    answered: list[str] = []
    """The names of the requests that a model answered."""
    takes: dict[str, int] = {}
    """How often --top-up has reworded each request."""
    replaced: list[str] = []
    """What --top-up has made a stand-in for."""
    choices: dict[str, dict[str, Any]] = {}
    """What the recipe chose and must choose again, such as a pair's id, by topic and by name."""
    released: Released | None = None

    def rewritten(self) -> set[str]:
        """Name the items in which the user changed a cell of ours, and did not only add one."""
        ours = {column for row in self.built for column in row}
        return {name for name, cells in self.review.edits.items() if not ours.isdisjoint(cells)}


def statement_key(country: str, text: str) -> str:
    """Name a norm or an assertion. Ids, seeds and stored choices all follow from this name."""
    return f"{country}: {text}"


def read_ledger(folder: Path) -> Ledger | None:
    path = folder / LEDGER
    if not path.is_file():
        return None
    try:
        ledger = Ledger.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(
            f"{path} is damaged, and it holds the review. Restore it, or pass --overwrite to "
            "start anew."
        ) from None
    if ledger.format > FORMAT:
        raise InputError(f"{folder} was written by a newer folkways. Upgrade to build it again.")
    return ledger
