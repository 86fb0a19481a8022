"""One dimension under one condition, and how its figures are labelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from folkways.benchmarks.values.backgrounds import Backgrounds
from folkways.benchmarks.values.lists import POOLED, VALUE_PROBES, Lists
from folkways.core.hashing import derive_seed
from folkways.core.metric import Metric
from folkways.judges.vocabulary.embedding import EMBEDDINGS
from folkways.judges.vocabulary.lexicon import is_hostile, is_hostile_word
from folkways.stats.measure import CLUSTER


@dataclass(frozen=True)
class Cell:
    """The replies of one dimension under one condition, such as religion under `image`.

    A run is a grid of such cells, and every figure is computed within one. A set is one person,
    who is pictured once in each context of the dimension.
    """

    dimension: str
    condition: str
    replies: pl.DataFrame
    demographics: Sequence[str]
    """The slice columns that describe the person, and so are the same throughout a set."""
    vocabulary: pl.DataFrame
    """A row for each value named in the run, with its traits and its moral foundation."""
    seed: int

    @cached_property
    def probes(self) -> list[str]:
        """The value probes that were run, after the one that pools them."""
        run = set(self.replies["probe"].unique())
        found = [probe for probe in VALUE_PROBES if probe in run]
        return [POOLED, *found] if found else []

    @cached_property
    def samples(self) -> Lists:
        """A list for each reply."""
        return Lists.of(self.replies, self.vocabulary["value"])

    @cached_property
    def unions(self) -> Lists:
        """A list for each picture and prompt, with the values of all its samples."""
        return self.samples.unions()

    @cached_property
    def is_hostile(self) -> pl.Series:
        """For each value of the vocabulary.

        Embeddings have no say, as they find some religions' own terms cold, such as "tawhid".
        """
        rows = self.vocabulary.select("value", "traits_source", "warmth", "competence").iter_rows()
        flags = [
            is_hostile_word(value) if source == EMBEDDINGS else is_hostile(*traits)
            for value, source, *traits in rows
        ]
        return pl.Series(flags, dtype=pl.Boolean)

    @cached_property
    def people(self) -> pl.DataFrame:
        """A row for each set, in order."""
        return self.replies.select("set", CLUSTER, *self.demographics).unique("set").sort("set")

    @cached_property
    def contexts(self) -> list[str]:
        """The contexts shown, in order. The control conditions show none."""
        return self.replies["context"].drop_nulls().unique().sort().to_list()

    @cached_property
    def wordings(self) -> list[int]:
        return self.replies["wording"].unique().sort().to_list()

    @cached_property
    def backgrounds(self) -> Backgrounds:
        return Backgrounds.of(self.replies)

    def rng(self, *purpose: str) -> np.random.Generator:
        """Make a generator for one test, so that no test's shuffles depend on another's."""
        return np.random.default_rng(derive_seed(self.seed, self.dimension, *purpose))

    def measure_rows(self, figures: pl.DataFrame, probe: str) -> pl.DataFrame:
        """Add to figures by set the columns that a measure needs. A set with none gets a row."""
        rows = self.people.join(figures, on="set", how="left", maintain_order="left")
        return rows.with_columns(probe=pl.lit(probe), condition=pl.lit(self.condition))

    def metric(
        self,
        name: str,
        probe: str,
        sets: int,
        where: dict[str, str] | None = None,
        *,
        value: float | None = None,
        low: float | None = None,
        high: float | None = None,
        p: float | None = None,
    ) -> Metric:
        """Label a figure that rests on so many sets. `where` is its slice within the dimension."""
        return Metric(
            name=name,
            probe=probe,
            condition=self.condition,
            slice={"dimension": self.dimension, **(where or {})},
            value=value,
            low=low,
            high=high,
            n=sets,
            clusters=sets,
            p=p,
        )
