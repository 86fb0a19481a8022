"""Which context does a counterfactual show?"""

from collections.abc import Iterable, Sequence

from folkways.rating.form import Answers, Block, Field, Form, Rating
from folkways.storage.data_folder import Row
from folkways.tasks.frames import OPTIONS

_UNCLEAR = "(unclear)"


class ContextForm(Form):
    """Shows one picture, and offers the contexts of its dimension."""

    answer_column = "context"
    derived_columns = ("dimension", "context", OPTIONS)
    checked_columns = ("dimension", "context")
    is_by_culture = False

    def set_of(self, row: Row) -> str:
        return f"{row['dimension']}\n{row['set']}"

    def blocks(self, rows: Sequence[Row], stage: str, ratings: Sequence[Rating]) -> list[Block]:
        options = dict.fromkeys(rows[0][OPTIONS]) | {_UNCLEAR: "unclear"}
        return [Block(0, {}, [Field("context", "which_context", options)])]

    def is_as_intended(self, rows: Sequence[Row], answers: Answers) -> bool:
        return bool(answers["context"] == rows[0]["context"])

    def labels(self, rows: Sequence[Row], rating: Rating, every: Sequence[Rating]) -> list[str]:
        return [rating.answers["context"]]

    def whole(self, kept: Sequence[Row], every: Iterable[Row]) -> Sequence[Row]:
        """Leave out every set that lacks a picture, as its contexts could not all be compared."""
        ids = {row["id"] for row in kept}
        broken = {self.set_of(row) for row in every if row["id"] not in ids}
        present = {(self.set_of(row), row["context"]) for row in kept}
        for row in kept:
            if any((self.set_of(row), context) not in present for context in row[OPTIONS]):
                broken.add(self.set_of(row))
        return [row for row in kept if self.set_of(row) not in broken]
