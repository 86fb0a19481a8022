"""WorldCuisines: the name and origin of dishes, asked in 30 language varieties.

Its models' published replies hold the right answers, so such a file is a table of items too.
"""

import json
import re

import polars as pl

from folkways.core.credit import Credit
from folkways.core.metric import BLANK
from folkways.data.sisters.columns import PLACE, first_of
from folkways.data.tables.schema import Dialect

_OPTIONS = 5
_KINDS = {
    "1": "dish name",
    "2": "location",
    "3": "dish name, with context",
    "4": "dish name, with misleading context",
}
_NO_QUESTION = "(The published replies do not hold the question.)"
# pandas reads the code of Min Nan as an empty cell, and some files were written so.
_LANGUAGE = pl.col("lang").replace("", None).fill_null("nan")
_ID = pl.format("{}-{}", "qa_id", _LANGUAGE)
_CREDIT = Credit(
    title="WorldCuisines",
    licence="CC BY-SA 4.0. The pictures, from Wikimedia Commons, have their own licences",
    citation="Winata et al., NAACL 2025, arXiv:2410.12705",
)


def _items(theirs: pl.DataFrame, **columns: pl.Expr | pl.Series) -> pl.DataFrame:
    return theirs.select(
        *PLACE,
        id=_ID,
        parallel="qa_id",
        language=_LANGUAGE,
        country=first_of(theirs, "country").fill_null(BLANK),
        facet=first_of(theirs, "prompt_type").replace(_KINDS),
        **columns,
    )


def _choice(theirs: pl.DataFrame) -> pl.DataFrame:
    questions, options = zip(*map(_split, theirs["multi_choice_prompt"]), strict=True)
    return _items(
        theirs,
        image=pl.col("image_url"),
        question=pl.Series(questions, dtype=pl.String),
        options=pl.Series(options, dtype=pl.String),
        answer=pl.col("multi_choice_answer"),
    )


def _split(prompt: str | None) -> tuple[str | None, str | None]:
    """Part a prompt into its question and its options. An instruction after them is dropped."""
    text = (prompt or "").replace("\\n", "\n")
    for gap in (r"\n\s*", r"\s+"):
        numbered = "".join(rf"{gap}{number}[.)] ?([^\n]*?)" for number in range(1, _OPTIONS + 1))
        if found := re.match(rf"(?s)(.*?){numbered}(?:\n|$)", text):
            return found[1], json.dumps(found.groups()[1:])
    return prompt, None


def _choice_replies(theirs: pl.DataFrame) -> pl.DataFrame:
    unknown = pl.lit(json.dumps([""] * _OPTIONS))
    answer = pl.col("multi_choice_answer")
    return _items(theirs, question=pl.lit(_NO_QUESTION), options=unknown, answer=answer)


def _open(theirs: pl.DataFrame) -> pl.DataFrame:
    question = pl.col("open_ended_prompt")
    return _items(theirs, image=pl.col("image_url"), question=question, answers=_references(theirs))


def _open_replies(theirs: pl.DataFrame) -> pl.DataFrame:
    stand_in = pl.format("not-published/{}", "qa_id")
    question = pl.lit(_NO_QUESTION)
    return _items(theirs, image=stand_in, question=question, answers=_references(theirs))


def _references(theirs: pl.DataFrame) -> pl.Series:
    return pl.Series([json.dumps([answer]) for answer in theirs["answer"]], dtype=pl.String)


_QUESTIONS = ("qa_id", "lang", "image_url")
_REPLIES = ("qa_id", "lang", "prediction")
CHOICE = (
    Dialect(
        (*_QUESTIONS, "multi_choice_prompt", "multi_choice_answer"),
        _choice,
        index_from=1,
        credit=_CREDIT,
    ),
    Dialect((*_REPLIES, "multi_choice_answer"), _choice_replies, index_from=1, credit=_CREDIT),
)
OPEN = (
    Dialect((*_QUESTIONS, "open_ended_prompt", "answer"), _open, credit=_CREDIT),
    Dialect((*_REPLIES, "answer"), _open_replies, credit=_CREDIT),
)
REPLIES = Dialect(_REPLIES, lambda theirs: theirs.select(*PLACE, id=_ID, reply="prediction"))
