"""Read a prediction sheet of VLMEvalKit, which is its data with the column `prediction`."""

import json
from itertools import takewhile
from pathlib import Path
from string import ascii_uppercase

import polars as pl

from folkways.core.errors import Fault, TableError
from folkways.core.problem import Problem
from folkways.core.reply import Finish
from folkways.data.harnesses.log import OURS, POSITION, PROMPT, SHOWN, TARGET, Log
from folkways.data.tables.read import Table
from folkways.data.tables.schema import Dialect

SHEET = Dialect(
    ("index", "prediction"),
    lambda theirs: theirs,
    unless=("reply", "pred"),
    yields_to_columns=False,
)
# Some models put words before the first, and a local model's failure is the second.
_FAILURE = r"Failed to obtain answer (via )?(\w+ )?API|^Failed to obtain answer([.:]|$)"
_ROTATED_BY = 1_000_000
"""A circular data set adds this to the index of a question for each rotation."""


def as_log(path: Path, table: Table) -> Log:
    """Take a table that was read as `SHEET`. Raises `TableError`."""
    table.raise_faults()
    if table.frame.is_empty():
        raise TableError([Fault(str(path), "the table has no rows", "Add rows below the header")])
    frame = table.frame
    ours = frame.select(reply="prediction", finish=pl.lit(None, pl.String), reason=None)
    frame = frame.with_columns(
        *with_failures(ours).select(pl.all().name.prefix(OURS)),
        pl.int_range(pl.len()).cast(pl.String).alias(POSITION),
    )
    for name, theirs in {PROMPT: "question", TARGET: "answer"}.items():
        if theirs in frame.columns:
            frame = frame.with_columns(pl.col(theirs).alias(name))
    if letters := list(takewhile(frame.columns.__contains__, ascii_uppercase)):
        shown = [json.dumps(cells) for cells in frame.select(letters).iter_rows()]
        frame = frame.with_columns(pl.Series(SHOWN, shown))
    return Log(str(path), frame, warnings=[*table.warnings, *_rotations(path, frame)])


def with_failures(replies: pl.DataFrame) -> pl.DataFrame:
    """Mark as errors the rows of our table whose reply is VLMEvalKit's text for a failure."""
    has_failed = pl.col("reply").str.contains(_FAILURE)
    return replies.with_columns(
        reply=pl.when(has_failed).then(pl.lit("")).otherwise("reply"),
        finish=pl.when(has_failed).then(pl.lit(Finish.ERROR.value)).otherwise("finish"),
        reason=pl.when(has_failed).then("reply").otherwise("reason"),
    )


def _rotations(path: Path, frame: pl.DataFrame) -> list[Problem]:
    index = frame["index"].cast(pl.Int64, strict=False)
    first = index.filter(index >= _ROTATED_BY) % _ROTATED_BY
    if not first.is_in(index.implode()).any():
        return []
    message = (
        f"{path} seems to hold each question in several rotations. They are scored as separate "
        "questions, so the intervals are too narrow unless they share a picture or a group."
    )
    return [Problem(kind="logged_replies", message=message)]
