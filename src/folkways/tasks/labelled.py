"""The metrics and baselines of tasks whose answer is one of a few labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from folkways.core.metric import BALANCED_ACCURACY, BASELINE
from folkways.core.problem import Problem
from folkways.core.reply import Outcome
from folkways.core.wording import listing
from folkways.stats import f1
from folkways.stats.measure import Measure
from folkways.tasks.metrics import MetricSpec, Scored
from folkways.tasks.outcomes import has_outcome

IS_RIGHT = pl.col("answer").eq_missing(pl.col("label")).cast(pl.Float64)
_TERMS_A_LABEL = 3
_ONE_ANSWER = 0.9
_FEWEST_TO_TELL = 8


def macro_f1(labels: Sequence[str]) -> MetricSpec:
    """The mean F1 over the labels that the data has."""
    return MetricSpec("macro_f1", lambda scored: [_macro_f1(scored.rows, labels)])


def balanced_accuracy(labels: Sequence[str]) -> MetricSpec:
    """The mean recall over the labels that the data has. Their mix does not move it."""

    def measure(scored: Scored) -> list[Measure]:
        sums = _macro_f1(scored.rows, labels)
        recall = replace(sums, formula=f1.mean_recall, efficiency=f1.recall_efficiency)
        return [replace(recall, name=BALANCED_ACCURACY)]

    return MetricSpec(BALANCED_ACCURACY, measure)


def f1_by_label(labels: Sequence[str]) -> MetricSpec:
    """The F1 of each label that the data has, overall and by culture."""

    def measure(scored: Scored) -> Iterator[Measure]:
        macro = _macro_f1(scored.rows, labels)
        present = set(scored.rows["label"].unique())
        for at, label in enumerate(labels):
            if label in present:
                start = at * _TERMS_A_LABEL
                yield replace(
                    macro,
                    name="f1",
                    terms=macro.terms[start : start + _TERMS_A_LABEL],
                    within={"label": label},
                    only_by=(scored.culture,),
                )

    return MetricSpec("f1", measure, has_overall=False)


def one_answer_problems(rows: pl.DataFrame, culture: str) -> Iterator[Problem]:
    """Warn where nearly all of a culture's replies under a condition give one label.

    If no culture has items enough to tell, they are taken together.
    """
    replies = rows.filter(~has_outcome(Outcome.ERROR))
    cell = ("probe", "condition", culture)
    has_enough = pl.col("id").n_unique().over(cell) >= _FEWEST_TO_TELL
    if replies.filter(has_enough).is_empty():
        replies = replies.with_columns(pl.lit("all cultures together").alias(culture))
    replies = replies.filter(has_enough)
    counts = replies.group_by(*cell, "answer").len().with_columns(all=pl.sum("len").over(cell))
    stuck = counts.drop_nulls("answer").filter(pl.col("len") >= _ONE_ANSWER * pl.col("all"))
    places = stuck.select("condition", "answer", culture).unique().sort(pl.all())
    for (condition, answer), own in places.group_by("condition", "answer", maintain_order=True):
        message = (
            f"Under {condition}, {_ONE_ANSWER:.0%} or more of the replies are '{answer}' for "
            f"{listing(own[culture])}. The scores there say little more than how common that "
            "label is."
        )
        yield Problem(kind="constant_answer", message=message)


def baseline_rows(rows: pl.DataFrame, name: str, chances: Mapping[str, pl.Expr]) -> pl.DataFrame:
    """Score a rule that gives each label with some chance: a row for each item and probe."""
    items = rows.unique(["id", "probe"], keep="first", maintain_order=True)
    right = (pl.when(pl.col("label") == label).then(p).otherwise(0) for label, p in chances.items())
    return items.with_columns(
        *(chance.cast(pl.Float64).alias(_said(label)) for label, chance in chances.items()),
        condition=pl.lit(BASELINE + name),
        sample=pl.lit(0, pl.Int64),
        score=pl.sum_horizontal(right).cast(pl.Float64),
    )


def always(answer: pl.Expr, labels: Sequence[str]) -> dict[str, pl.Expr]:
    """The chances of a rule that is sure of its answer."""
    return {label: (answer == label).cast(pl.Float64) for label in labels}


def majority_rows(rows: pl.DataFrame, labels: Sequence[str]) -> pl.DataFrame:
    """Score the rule that always gives the commonest label. A tie goes to the first."""
    given = rows.unique("id")["label"].to_list()
    commonest = max(labels, key=given.count)
    return baseline_rows(rows, "majority", always(pl.lit(commonest), labels))


def _said(label: str) -> str:
    """The column of how much of a row's answer goes to a label."""
    return f"_said_{label}"


def _macro_f1(rows: pl.DataFrame, labels: Sequence[str]) -> Measure:
    if _said(labels[0]) not in rows.columns:  # a baseline brings its own chances
        counted = pl.when(~has_outcome(Outcome.ERROR))
        rows = rows.with_columns(
            counted.then(pl.col("answer").eq_missing(label)).cast(pl.Float64).alias(_said(label))
            for label in labels
        )
    rows = rows.with_columns(_weight=1 / pl.col("score").count().over("probe", "condition", "id"))
    said = [pl.col(_said(label)) for label in labels]
    terms = f1.f1_terms(pl.col("label"), said, labels, pl.col("_weight"))
    return Measure("macro_f1", rows, terms, f1.macro_f1, not_by=("label",))
