"""What the translations of the published layouts share."""

import polars as pl

from folkways.data.tables.schema import FILE, ROW

PLACE = (FILE, ROW)
ASKED_IN = "asked_in"
"""The column that tells a benchmark's own questions from their English translations."""


def first_of(theirs: pl.DataFrame, *names: str) -> pl.Expr:
    """Take the first of these columns that is filled. Not every revision has each of them."""
    present = [name for name in names if name in theirs.columns]
    return pl.coalesce(*present, pl.lit(None, pl.String))


def with_translations(originals: pl.DataFrame, english: pl.DataFrame) -> pl.DataFrame:
    """Tie questions to their English translations, which come with the same ids."""
    originals = originals.with_columns(parallel="id", **{ASKED_IN: pl.lit("local language")})
    english = english.with_columns(
        id=pl.col("id") + "-en",
        parallel="id",
        language=pl.lit("en"),
        **{ASKED_IN: pl.lit("English")},
    )
    return pl.concat([originals, english], how="diagonal")
