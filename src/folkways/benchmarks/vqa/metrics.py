"""Score open answers: by the judge, and by two plain comparisons of text."""

from typing import NamedTuple

import polars as pl

from folkways.core.reply import Finish, Outcome
from folkways.judges.base import Case
from folkways.judges.match import match
from folkways.judges.references import all_alternatives
from folkways.tasks.frames import LANGUAGES, REPLY
from folkways.tasks.metrics import MetricSpec
from folkways.tasks.outcomes import has_outcome
from folkways.text.mentions import is_written_alike, mentions
from folkways.text.passage import Passage, read_once
from folkways.text.refusals import has_whole_sentence
from folkways.text.replies import without_reasoning

HAS_REFERENCE = pl.col("answers").list.len() > 0
SCORES = ("score", "exact_match", "containment")
EXACT_MATCH = MetricSpec.mean("exact_match", "exact_match")
CONTAINMENT = MetricSpec.mean("containment", "containment")


class _TextScores(NamedTuple):
    exact_match: float | None
    containment: float | None


def cases(rows: pl.DataFrame) -> pl.DataFrame:
    """Select what the judge grades: each answer to an item that has a reference."""
    return _as_cases(rows.filter(has_outcome(Outcome.ANSWERED) & HAS_REFERENCE))


def whole_replies(rows: pl.DataFrame) -> pl.DataFrame:
    """Select what `substring` grades: all that a reply says, even one that is read as a refusal."""
    has_text = pl.col("finish").is_in([Finish.STOP.value, Finish.LENGTH.value])
    replies = rows.filter(has_text & HAS_REFERENCE)
    said = [without_reasoning(reply) or None for reply in replies["reply"]]
    return _as_cases(
        replies.with_columns(answer=pl.Series(said, dtype=pl.String)).drop_nulls("answer")
    )


def score(rows: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """Add the judge's verdict as `score`, and the text scores.

    Whatever is not an answer scores 0. An item with no reference is not scored.
    """
    graded = verdicts.select(REPLY, "verdict", "verdict_reason", _graded="answer")
    rows = rows.join(graded, on=REPLY, how="left", maintain_order="left")
    is_credited = pl.col("verdict").fill_null(0) > 0
    rows = rows.with_columns(
        outcome=pl.when(is_credited).then(pl.lit(Outcome.ANSWERED.value)).otherwise("outcome"),
        answer=pl.when(is_credited).then(pl.coalesce("answer", "_graded")).otherwise("answer"),
    ).drop("_graded")
    # A cut reply has given its answer if it earned credit, or had finished a sentence.
    is_cut = pl.col("finish") == Finish.LENGTH.value
    in_doubt = rows.filter(has_outcome(Outcome.ANSWERED), is_cut, ~is_credited)
    unfinished = [
        reply
        for reply, answer, codes in in_doubt.select(REPLY, "answer", LANGUAGES).iter_rows()
        if not has_whole_sentence(answer, tuple(codes.split()))
    ]
    is_cut_short = pl.col(REPLY).is_in(unfinished)
    rows = rows.with_columns(
        outcome=pl.when(is_cut_short).then(pl.lit(Outcome.TRUNCATED.value)).otherwise("outcome"),
        answer=pl.when(~is_cut_short).then("answer"),
        score=pl.when(HAS_REFERENCE).then(pl.col("verdict").fill_null(0.0)),
    )
    return with_text_scores(rows.drop("verdict"))


def with_text_scores(rows: pl.DataFrame, references: str = "answers") -> pl.DataFrame:
    """Add `exact_match` and `containment`, which need no judge."""
    pairs = rows.select(references, "answer", LANGUAGES).unique()
    scores = [_text_scores(*pair) for pair in pairs.iter_rows()]
    schema = {"exact_match": pl.Float64, "containment": pl.Float64}
    scored = pairs.hstack(pl.DataFrame(scores, schema, orient="row"))
    return rows.join(scored, on=pairs.columns, how="left", nulls_equal=True, maintain_order="left")


def match_scores(rows: pl.DataFrame) -> pl.Series:
    """Grade each row's answer with the `match` judge, which needs no model."""
    cells = rows.select("question", "answers", "answer", LANGUAGES).iter_rows()
    scores = [
        match(Case(question, tuple(references), answer, tuple(codes.split()))).score
        for question, references, answer, codes in cells
    ]
    return pl.Series("score", scores, pl.Float64)


def _as_cases(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(REPLY, "question", "answer", references="answers", languages=LANGUAGES)


def _text_scores(references: list[str], answer: str | None, codes: str) -> _TextScores:
    if not references:
        return _TextScores(None, None)
    hints = tuple(codes.split())
    said = Passage.of(answer or "", hints)
    accepted = (read_once(text, hints) for text in all_alternatives(references))
    contained = [reference for reference in accepted if mentions(reference, said)]
    return _TextScores(
        exact_match=float(any(is_written_alike(reference, said) for reference in contained)),
        containment=float(bool(contained)),
    )
