"""Requests that got no answer. They move a figure, and say nothing of what a model knows."""

import polars as pl

from folkways.core.reply import Outcome

NOTABLE_SHARE = 0.05
"""A verdict names the requests without an answer where their shares differ by this much."""

IS_ERROR = pl.col("outcome") == Outcome.ERROR.value
IS_REFUSED = pl.col("outcome").is_in([Outcome.REFUSED.value, Outcome.BLOCKED.value])
IS_CUT_OFF = pl.col("outcome") == Outcome.TRUNCATED.value
IS_UNREAD = IS_CUT_OFF | (pl.col("outcome") == Outcome.UNPARSED.value)


def share_of(which: pl.Expr) -> pl.Expr:
    """Take a share of the requests that did not end in an error."""
    return which.filter(~IS_ERROR).mean().fill_null(0)
