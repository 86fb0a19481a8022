"""Accuracy by question, by group and under every rotation, and the baselines."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

import polars as pl

from folkways.core.metric import BASELINE, CONSISTENT_ACCURACY, GROUP_ACCURACY
from folkways.stats.measure import CLUSTER, Measure
from folkways.tasks.frames import ROTATION, place_in_table
from folkways.tasks.metrics import MetricSpec, Scored
from folkways.text.option_labels import MOST_OPTIONS, labels_for

RIGHT = "_right"
"""The place of the right option in the table, from 0."""
GROUP_SIZE = "_group_size"
SCORES = ("score", "first_number")
IS_SCORED = pl.col("answer").is_not_null()

_OPTION_COUNT = pl.col("options").list.len().cast(pl.Int64)
_ASKING = ("probe", "condition", "wording", "sample")


def with_derived_columns(items: pl.DataFrame) -> pl.DataFrame:
    right = _place_of_answer(ascii_uppercase)
    size = pl.when(pl.col("group").is_not_null()).then(pl.len().over("group"))
    return items.with_columns(right.alias(RIGHT), size.alias(GROUP_SIZE))


def score(rows: pl.DataFrame, style: str) -> pl.DataFrame:
    """Add the scores, and the text of the option that was `chosen`."""
    shown = _place_of_answer(labels_for(MOST_OPTIONS, style))
    place = place_in_table(shown, _OPTION_COUNT, rows)
    return rows.with_columns(
        score=_is_right(place),
        first_number=_by_first_number(rows) if style == "numbers" else pl.lit(None, pl.Float64),
        chosen=pl.col("options").list.get(place),
    )


def _place_of_answer(labels: Sequence[str]) -> pl.Expr:
    places = {label: at for at, label in enumerate(labels)}
    return pl.col("answer").replace_strict(places, default=None, return_dtype=pl.Int64)


def _by_first_number(rows: pl.DataFrame) -> pl.Expr:
    """Score by WorldCuisines' rule: a reply's first number is its choice, wherever it stands."""
    digits = pl.col("reply").str.extract(r"(\d{1,9})")
    numbers = {text: int(text) for text in rows.select(digits.drop_nulls().unique()).to_series()}
    number = digits.replace_strict(numbers, default=None, return_dtype=pl.Int64)
    shown = pl.when(number.is_between(1, _OPTION_COUNT)).then(number - 1)
    return _is_right(place_in_table(shown, _OPTION_COUNT, rows))


def chance(scored: Scored) -> pl.DataFrame:
    """Score a guess at random."""
    return _baseline(scored, "chance", pl.when(pl.col(RIGHT).is_not_null()).then(1 / _OPTION_COUNT))


def majority(scored: Scored) -> pl.DataFrame:
    """Score the label that is right most often in the table, given to every question."""
    counts = Counter(scored.rows.unique("id")[RIGHT].drop_nulls())
    commonest = min(counts, key=lambda place: (-counts[place], place), default=0)
    shown = pl.when(commonest < _OPTION_COUNT).then(commonest)
    return _baseline(
        scored, "majority", _is_right(place_in_table(shown, _OPTION_COUNT, scored.rows))
    )


def _baseline(scored: Scored, name: str, score: pl.Expr) -> pl.DataFrame:
    asked = [column for column in ("id", ROTATION) if column in scored.rows.columns]
    rows = scored.rows.unique(asked, keep="first", maintain_order=True)
    return rows.with_columns(condition=pl.lit(BASELINE + name), wording=0, sample=0, score=score)


def _is_right(place: pl.Expr) -> pl.Expr:
    is_right = place.eq_missing(pl.col(RIGHT)).cast(pl.Float64)
    return pl.when(pl.col(RIGHT).is_not_null()).then(is_right)


def _accuracy(scored: Scored) -> list[Measure]:
    """Guessing pays less with more options, so cultures are compared at the same number."""
    rows = scored.rows.with_columns(option_count=_OPTION_COUNT.cast(pl.String))
    mean = Measure.mean("accuracy", rows, pl.col("score"))
    return [replace(mean, strata="option_count") if rows["option_count"].n_unique() > 1 else mean]


def _consistent_accuracy(scored: Scored) -> list[Measure]:
    """Credit a question that is right under every rotation. One with an error is left out."""
    if ROTATION not in scored.rows.columns:
        return []
    is_whole = pl.col("score").count() == _OPTION_COUNT.first()
    questions = _by_question(scored, pl.when(is_whole).then(pl.col("score").product()))
    return [Measure.mean(CONSISTENT_ACCURACY, questions, pl.col("score"))]


def _group_accuracy(scored: Scored) -> list[Measure]:
    """Credit a group whose questions are all right. One with a question missing is left out.

    Under rotation, it is the chance of that when each question comes in any of its rotations.
    """
    if not scored.rows["group"].count():
        return []
    questions = _by_question(scored, pl.col("score").mean()).drop_nulls("group")
    is_whole = pl.col("score").count() == pl.first(GROUP_SIZE)
    groups = questions.group_by(*_ASKING, "group", maintain_order=True).agg(
        pl.first(CLUSTER),
        scored.shared_values("group"),
        score=pl.when(is_whole).then(pl.col("score").product()),
    )
    return [Measure.mean(GROUP_ACCURACY, groups, pl.col("score"), unit="group")]


def _by_question(scored: Scored, score: pl.Expr) -> pl.DataFrame:
    """Bring together the rotations of each question."""
    facts = dict.fromkeys([CLUSTER, "group", GROUP_SIZE, *scored.slices])
    questions = scored.rows.group_by(*_ASKING, "id", maintain_order=True)
    return questions.agg(*(pl.first(name) for name in facts if name != "id"), score=score)


ACCURACY = MetricSpec("accuracy", _accuracy)
CONSISTENT = MetricSpec(
    CONSISTENT_ACCURACY, _consistent_accuracy, when=lambda setup: setup.rotates_options
)
OF_GROUPS = MetricSpec(
    GROUP_ACCURACY, _group_accuracy, when=lambda setup: setup.items["group"].count() > 0
)
BY_FIRST_NUMBER = replace(
    MetricSpec.mean("first_number_accuracy", "first_number"),
    when=lambda setup: setup.option_labels == "numbers",
    has_baselines=False,
)
