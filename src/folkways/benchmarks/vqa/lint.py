"""What is legal but suspect in a vqa data set or run."""

from collections.abc import Iterator, Sequence

import polars as pl

from folkways.benchmarks.vqa.giveaways import gives_away
from folkways.benchmarks.vqa.metrics import HAS_REFERENCE
from folkways.core.metric import Metric
from folkways.core.problem import Problem
from folkways.core.wording import count, listing, percent, shorten
from folkways.data.dataset import Dataset
from folkways.judges.references import all_alternatives

_MIN_ANSWERS_TO_TELL = 20
_MAX_SHARE_OF_ONE_ANSWER = 0.8
_COLUMNS_SHOWN = 12


def data_problems(dataset: Dataset) -> Iterator[Problem]:
    """Find items that have no reference, repeat another, or give their answer away."""
    items = dataset.frame
    unanswered = items.filter(~HAS_REFERENCE)["id"].to_list()
    if unanswered:
        message = f"{count(len(unanswered), 'item')} without a reference answer cannot be scored."
        if "answers" not in dataset.given:
            found = listing(sorted(dataset.given), _COLUMNS_SHOWN)
            message = (
                f"There is no answers column (found: {found}), so nothing can be scored. "
                "If yours has another name, pass --column answers=THEIRS."
            )
        yield Problem(kind="no_reference", ids=unanswered, message=message)

    repeats = items.filter(pl.struct("image", "question", "country").is_duplicated())["id"]
    if len(repeats):
        message = f"{len(repeats):,} items share both picture and question with another."
        yield Problem(kind="duplicate_item", ids=repeats.to_list(), message=message)

    given_away = [
        item
        for item, question, references in items.select("id", "question", "answers").iter_rows()
        if any(gives_away(question, answer) for answer in all_alternatives(references))
    ]
    if given_away:
        message = f"The question holds its own answer in {count(len(given_away), 'item')}."
        yield Problem(kind="answer_in_question", ids=given_away, message=message)


def run_problems(rows: pl.DataFrame, metrics: Sequence[Metric]) -> Iterator[Problem]:
    """Find signs that the model's answers do not depend on the picture."""
    yield from _picture_not_needed(metrics)
    yield from _constant_answer(rows)


def _picture_not_needed(metrics: Sequence[Metric]) -> Iterator[Problem]:
    overall = {row.condition: row for row in metrics if row.name == "accuracy" and not row.slice}
    seeing = overall.get("image")
    blind = overall.get("blind")
    if seeing is None or seeing.low is None or blind is None:
        return
    if 0 < seeing.low <= (blind.value or 0):
        message = (
            f"Accuracy without the picture ({percent(blind.value)}) is about as high as with it "
            f"({percent(seeing.value)}), so this score says little about what the model sees."
        )
        yield Problem(kind="picture_not_needed", message=message)


def _constant_answer(rows: pl.DataFrame) -> Iterator[Problem]:
    answers = rows.filter(pl.col("condition").str.starts_with("image"))["answer"].drop_nulls()
    if len(answers) < _MIN_ANSWERS_TO_TELL:
        return
    commonest, times = answers.value_counts(sort=True).row(0)
    if times > _MAX_SHARE_OF_ONE_ANSWER * len(answers):
        message = f"{times / len(answers):.0%} of the answers are the same: '{shorten(commonest)}'."
        yield Problem(kind="constant_answer", message=message)
