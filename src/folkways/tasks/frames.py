"""The columns of the frames that travel from requests to scores. Each stage adds to the last.

keys      REPLY and KEYS        a row a request, perhaps with its ROTATION
replies   + REPLIES             what came back
readings  + READINGS            what the task read in it
scored    + the item's columns and cluster, and the task's `Layout.scores`
"""

import polars as pl

REPLY = "_reply"
"""Numbers the rows, so that a reply or a verdict finds its way back."""

KEYS = pl.Schema(
    {
        "id": pl.String(),
        "condition": pl.String(),
        "probe": pl.String(),
        "wording": pl.Int64(),
        "sample": pl.Int64(),
    }
)
KEY = tuple(KEYS)
ROTATION = "rotation"
"""A further key, under --rotate-options: how many options were moved from the top to the end."""

RECEIVED = "_received"
SITTING = "_sitting"
"""When a reply was cached, and when the command that received it started."""

REPLIES = pl.Schema(
    {
        REPLY: pl.UInt32(),
        "reply": pl.String(),
        "finish": pl.String(),
        "reason": pl.String(),
        "input_tokens": pl.Int64(),
        "output_tokens": pl.Int64(),
        "served_by": pl.String(),
        "note": pl.String(),
        "logprobs": pl.List(pl.Float64),
        RECEIVED: pl.Float64(),
        SITTING: pl.Float64(),
    }
)
"""Replies that were made elsewhere have only `reply`, `finish` and `reason` of these."""

READINGS = pl.Schema({"outcome": pl.String(), "answer": pl.String()})
"""Where a task's answers are lists, `answer` becomes a list."""

RESERVED = (*KEY[1:], ROTATION, *REPLIES, *READINGS, "verdict", "verdict_reason")
"""No column of the items can be sliced on under one of these names."""

LANGUAGES = "_languages"
"""Of each item: the codes of the languages that its replies are read in, beside English."""
UNREAD = "_unread"
"""Of a reply in a language that has no file: that language's code."""
READ_BY_MODEL = "read_by_model"
"""Under --reader: whether its model changed a reply's reading. Null where it was not asked."""
OPTIONS = "_options"
"""If `Task.prepare` adds this list to the items, `Task.read` gets it."""
OFFERED = "_offered"
"""The number of those options, beside each reply."""
VOCABULARY = "vocabulary"
"""Among the verdicts, the frame that describes each value named."""


def key_of(rows: pl.DataFrame) -> list[str]:
    """Name the columns that tell these requests apart."""
    return [*KEY, ROTATION] if ROTATION in rows.columns else [*KEY]


def rotations(rows: pl.DataFrame) -> pl.Expr:
    """Each request's rotation, which is 0 in a run that has none."""
    return pl.col(ROTATION) if ROTATION in rows.columns else pl.lit(0, pl.Int64).alias(ROTATION)


def place_in_table(shown: pl.Expr, options: pl.Expr, rows: pl.DataFrame) -> pl.Expr:
    """Turn the place at which one of so many `options` was shown into its place in the table."""
    return (shown + rotations(rows)) % options


def place_as_shown(in_table: pl.Expr, options: pl.Expr, rows: pl.DataFrame) -> pl.Expr:
    """Undo `place_in_table`."""
    return (in_table - rotations(rows)) % options
