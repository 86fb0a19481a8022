"""Does each picture match its description, what is its label, and do the two differ as meant?"""

from collections.abc import Sequence
from typing import Any

from folkways.benchmarks.norms.labels import LABELS
from folkways.rating.form import YES_NO, Answers, Block, Field, Form, Rating
from folkways.storage.data_folder import Row


class PairForm(Form):
    """Shows both pictures of a pair together. A picture without a pair is rated alone."""

    answer_column = "label"
    checked_columns = ("label", "description", "norm", "country")

    def unit_of(self, row: Row) -> Any:
        return ("pair", row["pair"]) if row.get("pair") else row["id"]

    def blocks(self, rows: Sequence[Row], stage: str, ratings: Sequence[Rating]) -> list[Block]:
        blocks = []
        for at, row in enumerate(rows):
            fields = []
            if row.get("description"):
                fields.append(Field(f"matches{at}", "matches", YES_NO))
            fields.append(Field(f"label{at}", "label_of_picture", {name: name for name in LABELS}))
            blocks.append(Block(at, {"description": row.get("description")}, fields))
        if len(rows) == 2:
            norm = rows[0].get("norm")
            differs = Field("differs", "differs_by_norm" if norm else "differs", YES_NO)
            blocks.append(Block(None, {"norm": norm}, [differs]))
        return blocks

    def is_as_intended(self, rows: Sequence[Row], answers: Answers) -> bool:
        has_labels = all(answers[f"label{at}"] == row["label"] for at, row in enumerate(rows))
        return has_labels and "no" not in answers.values()

    def labels(self, rows: Sequence[Row], rating: Rating, every: Sequence[Rating]) -> list[str]:
        return [rating.answers[f"label{at}"] for at in range(len(rows))]

    def unconfirmed(self, kept: Sequence[Row]) -> list[str]:
        """Raters see a norm only beside a pair, and then it is that of the pair's first row."""
        shown = kept[0].get("norm") if len(kept) == 2 else None
        return ["norm" for row in kept if row.get("norm") and row["norm"] != shown]
