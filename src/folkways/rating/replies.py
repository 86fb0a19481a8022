"""The form for grading a model's replies. The judge's verdict is not in the study at all."""

from collections.abc import Sequence
from typing import Any

from folkways.rating.form import (
    RATERS,
    YES_NO,
    Answers,
    Block,
    Decision,
    Field,
    Form,
    Rating,
)
from folkways.storage.data_folder import Row
from folkways.tasks.frames import KEY


class ReplyForm(Form):
    """Asks whether a reply is right, given the question and its references."""

    def unit_of(self, row: Row) -> Any:
        return tuple(row[name] for name in KEY)

    def name_of(self, row: Row) -> str:
        """Name an item's first reply by the item, and any other by its numbers too."""
        numbers = [f"{name} {row[name]}" for name in ("wording", "sample") if row.get(name)]
        return f"{row['id']} ({', '.join(numbers)})" if numbers else str(row["id"])

    def blocks(self, rows: Sequence[Row], stage: str, ratings: Sequence[Rating]) -> list[Block]:
        [row] = rows
        facts = {
            "question": row["question"],
            "references": " · ".join(row["answers"]),
            "reply": row["reply"] or "…",
        }
        question = Field("correct", asks="is_correct", options=YES_NO)
        return [Block(shows=0, facts=facts, fields=[question])]

    def is_as_intended(self, rows: Sequence[Row], answers: Answers) -> bool:
        return answers["correct"] == "yes"

    def labels(self, rows: Sequence[Row], rating: Rating, every: Sequence[Rating]) -> list[str]:
        return [rating.answers["correct"]]

    def decide(self, rows: Sequence[Row], ratings: Sequence[Rating]) -> Decision:
        """Keep a reply with the verdict that enough raters gave, whichever it is."""
        votes = [self.is_as_intended(rows, rating.answers) for rating in ratings[:RATERS]]
        wanted = RATERS - len(votes)
        row = {name: cell for name, cell in rows[0].items() if name != "image"}
        for verdict in (True, False):
            if votes.count(verdict) >= self.agree:
                return Decision("kept", wanted, [row | {"correct": verdict}])
        if max(votes.count(True), votes.count(False)) + wanted < self.agree:
            return Decision("dropped", wanted, reason="the raters disagree on the verdict")
        return Decision("open", wanted)
