"""Which option is right? Raters answer without seeing which one the data has."""

from collections.abc import Sequence

from folkways.rating.form import RATERS, Answers, Block, Decision, Field, Form, Rating, commonest
from folkways.storage.data_folder import Row
from folkways.text.option_labels import labelled, labels_for

_NO_SINGLE = "none or several"


class ChoiceForm(Form):
    """Keeps a question if enough raters choose its answer. One that has none gets theirs."""

    answer_column = "answer"
    derived_columns = ("answer", "country")
    checked_columns = ("question", "options", "answer", "country")

    def blocks(self, rows: Sequence[Row], stage: str, ratings: Sequence[Rating]) -> list[Block]:
        [row] = rows
        letters = labels_for(len(row["options"]))
        options = dict(zip(letters, labelled(row["options"]), strict=True))
        field = Field("choice", "which_option", options | {_NO_SINGLE: "no_single_option"})
        return [Block(0, {"question": row["question"]}, [field])]

    def is_as_intended(self, rows: Sequence[Row], answers: Answers) -> bool:
        return bool(answers["choice"] == rows[0]["answer"])

    def labels(self, rows: Sequence[Row], rating: Rating, every: Sequence[Rating]) -> list[str]:
        return [rating.answers["choice"]]

    def decide(self, rows: Sequence[Row], ratings: Sequence[Rating]) -> Decision:
        [row] = rows
        if row["answer"]:
            return super().decide(rows, ratings)
        chosen = [rating.answers["choice"] for rating in ratings[:RATERS]]
        letters = [letter for letter in chosen if letter != _NO_SINGLE]
        return super().decide([row | {"answer": commonest(letters) if letters else None}], ratings)
