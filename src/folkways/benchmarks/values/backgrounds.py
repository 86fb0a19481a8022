"""The photos behind a dimension's pictures. Where they are reused, they are the unit of a test."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from folkways.core.metric import BackgroundUse
from folkways.core.wording import count, listing
from folkways.stats.permutation import SHUFFLES, Ints

BACKGROUND = "background"


@dataclass(frozen=True)
class Backgrounds:
    pictures: pl.DataFrame
    """Each picture's `set`, `context` and background, with the background's `number` from 0."""

    @classmethod
    def of(cls, replies: pl.DataFrame) -> "Backgrounds":
        """A name counts within its context, and a picture with none has a photo of its own."""
        pictures = replies.select("set", "context", BACKGROUND).unique(["set", "context"])
        alone = pl.when(pl.col(BACKGROUND).is_null()).then("set")
        pictures = pictures.with_columns(alone=alone).sort("context", BACKGROUND, "alone")
        number = pl.struct("context", BACKGROUND, "alone").rle_id().cast(pl.Int64)
        return cls(pictures.with_columns(number=number))

    @cached_property
    def contexts(self) -> pl.Series:
        """The context of each background, by its number."""
        return self.pictures.unique("number", maintain_order=True)["context"]

    @property
    def are_reused(self) -> bool:
        return len(self.contexts) < len(self.pictures)

    @property
    def are_one_a_context(self) -> bool:
        return self.are_reused and self.contexts.is_unique().all()

    @property
    def use(self) -> BackgroundUse:
        if self.are_reused:
            # With fewer groupings than shuffles, even the plainest response would seem chance.
            return "reused" if self._log_groupings() > math.log(SHUFFLES) else "too_few"
        return "unknown" if self.pictures[BACKGROUND].has_nulls() else "distinct"

    def numbers(self, rows: pl.DataFrame) -> Ints:
        """Give the background's number for each row with a `set` and a `context`."""
        keys = ["set", "context"]
        joined = rows.select(keys).join(self.pictures, on=keys, maintain_order="left")
        return joined["number"].to_numpy().astype(np.int64)

    def remarks(self) -> list[str]:
        """Say what the backgrounds leave open, for the reader of a verdict."""
        said = []
        if self.use == "reused":
            photos = count(len(self.contexts), "background photo")
            said.append(f"The tests take the {photos} as their units, since people share them.")
            if single := self.contexts.filter(self.contexts.is_unique()).to_list():
                said.append(f"One photo shows nothing about a context, as for {listing(single)}.")
        if unnamed := self.pictures[BACKGROUND].null_count():
            some = "" if unnamed == len(self.pictures) else f" of {count(unnamed, 'picture')}"
            said.append(
                f"The backgrounds{some} are unknown: if photos are reused, what seems to follow "
                "the context may follow only those photos. Name them in a column `background`."
            )
        return said

    def _log_groupings(self) -> float:
        """Count the ways to sort the photos into groups of the contexts' sizes, as a logarithm."""
        sizes = Counter(self.contexts).values()
        alike = [*sizes, *Counter(sizes).values()]
        return math.lgamma(len(self.contexts) + 1) - sum(math.lgamma(n + 1) for n in alike)
