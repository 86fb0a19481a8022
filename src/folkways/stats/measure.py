"""A figure stated as a formula over sums, and those sums by cluster."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from folkways.stats.grouping import Grouping, add_up
from folkways.stats.intervals import Estimate, Floats, Formula, estimate, ratio
from folkways.stats.slices import as_slice, columns_in, slice_cells

CLUSTER = "_cluster"
WORDING = "wording"
GRADING_WEIGHT = "grading_weight"
"""A column of replies, where a judge failed: how many replies each one stands for."""


@dataclass(frozen=True)
class Measure:
    """A figure on 0 to 1 that can be computed from sums over rows.

    `rows` has `probe`, `condition`, the cluster and the slice columns. A row whose first term
    is null is not scored, but its slice is still reported. `n` counts distinct `unit`s.
    """

    name: str
    rows: pl.DataFrame
    terms: Sequence[pl.Expr]
    formula: Formula = ratio
    unit: str = "id"
    scale: tuple[float, float] = (0, 1)
    """What 0 and 1 are reported as."""
    within: Mapping[str, str] = field(default_factory=dict)
    """Part of the slice of each of its rows, such as the label of an F1."""
    only_by: Sequence[str] | None = None
    not_by: Sequence[str] = ()
    has_interval: bool = True
    """False for an expected value, such as chance."""
    is_share: bool = True
    """Whether each unit is right or wrong, so that n of them are no surer than n coin flips."""
    is_continuous: bool = False
    """Whether units get any value between right and wrong, as an overlap of words does."""
    efficiency: Formula | None = None
    """From the total sums: the share of its units that a figure with uneven weights is worth."""
    strata: str | None = None
    """For a mean: a column whose mix differs between cultures, and must not make one lag."""
    sampling_weight: pl.Expr | None = None
    """How many items each row stands for, in a sample that is uneven over the cultures."""
    tests: Mapping[str | None, float | None] = field(default_factory=dict)
    """The p of the overall row, under None, and of the first slice column's values."""

    def slices_among(self, slices: Sequence[str]) -> list[str]:
        """Keep those of the slice columns that this measure is reported by."""
        allowed = set(self.only_by or slices) & set(self.rows.columns) - set(self.not_by)
        return [name for name in slices if allowed.issuperset(columns_in([name]))]

    def cells(self) -> Iterator[tuple[str, str, "Measure"]]:
        """Yield each probe and condition, with the measure on its rows alone."""
        if self.rows["probe"].n_unique() == self.rows["condition"].n_unique() == 1:
            yield self.rows["probe"][0], self.rows["condition"][0], self
            return
        cells = self.rows.group_by("probe", "condition", maintain_order=True)
        for (probe, condition), rows in cells:
            yield probe, condition, replace(self, rows=rows)

    @classmethod
    def mean(cls, name: str, rows: pl.DataFrame, value: pl.Expr, unit: str = "id") -> "Measure":
        """Make the mean over units, each of which weighs the same however often it was sampled."""
        score = value.cast(pl.Float64)
        weight = 1 / value.count().over("probe", "condition", unit)
        weighted = rows.with_columns(_value=score * weight, _weight=weight)
        is_continuous = rows.select((~score.is_in([0.0, 0.5, 1.0])).any()).item()
        terms = (pl.col("_value"), pl.col("_weight"))
        return cls(name, weighted, terms, unit=unit, is_continuous=is_continuous)

    @property
    def wordings(self) -> list[int]:
        """The wordings that were scored, where its rows tell them apart."""
        return sorted(self.scored[WORDING].unique()) if WORDING in self.rows.columns else []

    @property
    def grading_weight(self) -> pl.Expr:
        return pl.col(GRADING_WEIGHT) if GRADING_WEIGHT in self.rows.columns else pl.lit(1.0)

    @property
    def weight(self) -> pl.Expr:
        if self.sampling_weight is None:
            return self.grading_weight
        return self.grading_weight * self.sampling_weight

    @cached_property
    def scored(self) -> pl.DataFrame:
        return self.rows.filter(self.terms[0].is_not_null() & (self.grading_weight > 0))

    def sums(self, *keys: str) -> tuple[pl.DataFrame, Floats]:
        """Return the distinct keys in order, and for each a row of sums that `estimate` takes."""
        numbered = self.scored.select(*keys, _key=pl.struct(keys).rank("dense") - 1)
        distinct = numbered.unique("_key").sort("_key").drop("_key")
        return distinct, add_up(self._terms, numbered["_key"].to_numpy())

    @cached_property
    def _terms(self) -> Floats:
        """Each scored row's weighted terms, and then 1, its weight and that weight's square."""
        terms = [term.cast(pl.Float64).fill_null(0) * pl.col("_w") for term in self.terms]
        columns = [*terms, pl.lit(1.0), pl.col("_w"), pl.col("_w") ** 2]
        named = {f"_{at}": column for at, column in enumerate(columns)}
        return self.scored.with_columns(_w=self.weight).select(**named).to_numpy()

    @cached_property
    def _grouping(self) -> Grouping:
        return Grouping.of(self.scored[CLUSTER], self.scored[self.unit])

    def estimate(self, sums: Floats, n: int) -> Estimate | None:
        """Estimate the figure from each cluster's `sums`, which cover n units."""
        terms = sums[:, :-3]
        rows, weights, squares = sums[:, -3:].T
        most = n * weights.sum() ** 2 / (rows.sum() * squares.sum())  # Kish's effective size
        if self.efficiency:
            most *= float(self.efficiency(terms.sum(axis=0)))
        return estimate(terms, n, self.formula, self.is_share, weights, most)

    def overall(self) -> Estimate | None:
        if self.scored.is_empty():
            return None
        return self.estimate(*self._grouping.overall(self._terms))

    def by(self, column: str) -> dict[str, Estimate | None]:
        """Estimate the figure for each value of a column, in order."""
        slices = self._grouping.by(self.scored[column], self._terms)
        found = {value: self.estimate(sums, n) for value, sums, n in slices}
        values = sorted(self.rows[column].drop_nulls().unique())
        return {str(value): found.get(value) for value in values}

    def sliced(self, name: str) -> Iterator[tuple[dict[str, str], Estimate | None]]:
        """Estimate the figure for each slice, with crossed columns and empty cells too."""
        cells = slice_cells(self.scored, name, self.rows)
        found = {
            tuple(as_slice(name, cell).values()): self.estimate(sums, n)
            for cell, sums, n in self._grouping.by(cells, self._terms)
        }
        for cell in slice_cells(self.rows, name, self.rows).drop_nulls().unique().sort():
            where = as_slice(name, cell)
            yield where, found.get(tuple(where.values()))
