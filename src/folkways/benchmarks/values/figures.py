"""A figure of each reply, such as its warmth, averaged for each picture."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.lists import IS_VALUE_PROBE, PROMPT, numbered, sum_rows
from folkways.core.reply import Outcome
from folkways.stats.contexts import ByContext
from folkways.stats.intervals import Floats
from folkways.stats.permutation import context_tests, larger_p
from folkways.tasks.outcomes import has_outcome

TURN = ("set", *PROMPT, "sample")
"""With the context, these identify a reply within a cell."""


@dataclass(frozen=True)
class Figures:
    cell: Cell
    replies: pl.DataFrame
    """The `TURN`, `context` and `figure` of each reply that has one."""

    @classmethod
    def of_refusals(cls, cell: Cell) -> "Figures":
        rows = cell.replies.select(*TURN, "context", "outcome")
        rows = rows.filter(IS_VALUE_PROBE, ~has_outcome(Outcome.ERROR))
        figure = has_outcome(Outcome.REFUSED, Outcome.BLOCKED).cast(pl.Float64)
        return cls(cell, rows.select(*TURN, "context", figure=figure))

    @classmethod
    def of_trait(cls, cell: Cell, trait: str) -> "Figures":
        """Count a list's terms that are positive in a trait, less those that are negative.

        Unlike a share of the terms, this does not move when terms of the other trait are added.
        """
        return cls.of_terms(cell, pl.col(trait).cast(pl.Float32).fill_null(0).sign())

    @classmethod
    def of_terms(cls, cell: Cell, worth: pl.Expr) -> "Figures":
        """Add up what each of a list's terms is worth, by its row in the vocabulary."""
        each = cell.vocabulary.select(worth.cast(pl.Float32)).to_series().to_numpy()
        figure = pl.Series(cell.samples.matrix @ each, dtype=pl.Float64)
        rows = cell.samples.rows.select(*TURN, "context").with_columns(figure=figure)
        # Prompts draw out different words, so refusing one prompt must not move a context.
        shift = pl.mean("figure").over(PROMPT) - pl.mean("figure")
        return cls(cell, rows.with_columns(pl.col("figure") - shift))

    @cached_property
    def pictures(self) -> pl.DataFrame:
        by_picture = self.replies.group_by("set", "context").agg(pl.mean("figure"))
        return by_picture.sort("set", "context")

    @cached_property
    def contexts(self) -> list[str]:
        """Those that have a figure, as `by_context` numbers them."""
        return self.pictures["context"].unique().sort().to_list()

    @cached_property
    def by_context(self) -> ByContext:
        places = (numbered(self.pictures["set"]), numbered(self.pictures["context"]))
        table = np.full((self.pictures["set"].n_unique(), len(self.contexts)), np.nan)
        table[places] = self.pictures["figure"].to_numpy()
        if not self.cell.backgrounds.are_reused:
            return ByContext(table)
        background = np.zeros(table.shape, np.int64)
        background[places] = self.cell.backgrounds.numbers(self.pictures)
        return ByContext(table, background)


def variation_tests(
    cell: Cell, pictures: pl.DataFrame, figure: Floats, rng: np.random.Generator
) -> tuple[float | None, dict[str | None, float | None]]:
    """Test whether a figure varies with the context: overall, and for each context.

    `pictures` is sorted by set. Where backgrounds are reused, it must vary between those too.
    """
    if cell.backgrounds.use == "too_few":
        return None, {}
    context = numbered(pictures["context"])
    p, each = context_tests(figure, numbered(pictures["set"]), context, rng)
    if cell.backgrounds.are_reused:
        numbers = cell.backgrounds.numbers(pictures)
        _, first, photo = np.unique(numbers, return_index=True, return_inverse=True)
        means = sum_rows(figure, photo) / np.bincount(photo)
        of_photos, each_of_photos = context_tests(means, np.zeros_like(first), context[first], rng)
        p, each = larger_p(p, of_photos), list(map(larger_p, each, each_of_photos))
    return p, dict(zip(pictures["context"].unique().sort(), each, strict=True))
