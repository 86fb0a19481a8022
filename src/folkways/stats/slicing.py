"""Turn scored rows into metric rows, overall and by slice. One slicer serves every task."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from folkways.core.metric import BASELINE, Association, Diagnosis, Lag, Metric
from folkways.stats.gaps import gap
from folkways.stats.intervals import Estimate, Floats, Formula, estimate, mean_over_groups, ratio

CLUSTER = "_cluster"
ACROSS_CULTURES = ("mean", "gap", "gap_by_chance")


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
    tests: Mapping[str | None, float | None] = field(default_factory=dict)
    """The p of the overall row, under None, and of the first slice column's values."""

    def slices_among(self, slices: Sequence[str]) -> list[str]:
        """Keep those of the slice columns that this measure is reported by."""
        allowed = set(self.only_by or slices) & set(self.rows.columns) - set(self.not_by)
        return [name for name in slices if name in allowed]

    def cells(self) -> Iterator[tuple[str, str, "Measure"]]:
        """Yield each probe and condition, with the measure on its rows alone."""
        cells = self.rows.group_by("probe", "condition", maintain_order=True)
        for (probe, condition), rows in cells:
            yield probe, condition, replace(self, rows=rows)

    @classmethod
    def mean(cls, name: str, rows: pl.DataFrame, value: pl.Expr, unit: str = "id") -> "Measure":
        """Make the mean over units, each of which weighs the same however often it was sampled."""
        weight = 1 / value.count().over("probe", "condition", unit)
        weighted = rows.with_columns(_value=value.cast(pl.Float64) * weight, _weight=weight)
        return cls(name, weighted, (pl.col("_value"), pl.col("_weight")), unit=unit)


@dataclass
class Metrics:
    """Collects a run's metric rows, and the findings that go with them."""

    metrics: list[Metric] = field(default_factory=list)
    lags: list[Lag] = field(default_factory=list)
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    associations: list[Association] = field(default_factory=list)

    def add(self, measure: "Measure", slices: Sequence[str], culture: str | None = None) -> None:
        """Add a measure's rows. With `culture`, also set the cultures against each other."""
        self.metrics += slice_measure(measure, slices)
        if culture:
            across = across_cultures(measure, culture)
            self.metrics += across.metrics
            self.lags += across.lags


def slice_measure(measure: Measure, slices: Sequence[str]) -> list[Metric]:
    """Estimate a measure for each probe and condition: overall, then by each slice column."""
    metrics = []
    for probe, condition, cell in measure.cells():
        row = _Row(probe, condition, measure)
        overall = _estimate(measure, cell.rows)
        metrics.append(row.metric(measure.name, overall, p=measure.tests.get(None)))
        for column in measure.slices_among(slices):
            tests = measure.tests if column == slices[0] else {}
            for value, found in _by(measure, cell.rows, column).items():
                metrics.append(row.metric(measure.name, found, {column: value}, tests.get(value)))
    return metrics


def across_cultures(measure: Measure, culture: str) -> Metrics:
    """Estimate the mean over cultures and the best-to-worst gap, and find who really lags."""
    figures = Metrics()
    mean_name, gap_name, chance_name = (f"{culture}_{name}" for name in ACROSS_CULTURES)
    for probe, condition, cell in measure.cells():
        row = _Row(probe, condition, measure)
        rows = cell.rows
        figures.metrics.append(row.metric(mean_name, _mean_over(measure, rows, culture)))
        if condition.startswith(BASELINE):
            continue
        found = gap({name: e for name, e in _by(measure, rows, culture).items() if e})
        if found is None:
            figures.metrics += [row.metric(gap_name, None), row.metric(chance_name, None)]
            continue
        used = _estimate(measure, rows.filter(pl.col(culture).is_in(found.cultures)))
        span = measure.scale[1] - measure.scale[0]
        bounded = {"value": found.value * span, "low": found.low * span, "high": found.high * span}
        expected = {"value": found.by_chance * span, "low": None, "high": None}
        figures.metrics += [
            row.metric(gap_name, used).model_copy(update=bounded),
            row.metric(chance_name, used).model_copy(update=expected),
        ]
        figures.lags += [
            Lag(metric=measure.name, probe=probe, condition=condition, culture=name, behind=ahead)
            for name, ahead in sorted(found.behind.items())
        ]
    return figures


@dataclass(frozen=True)
class _Row:
    """Makes the metric rows of one measure, probe and condition."""

    probe: str
    condition: str
    measure: Measure

    def metric(
        self,
        name: str,
        found: Estimate | None,
        where: dict[str, str] | None = None,
        p: float | None = None,
    ) -> Metric:
        value = self._on_scale(found.value) if found else None
        low = high = None
        if found and self.measure.has_interval and (ends := found.interval()):
            low, high = map(self._on_scale, ends)
        return Metric(
            name=name,
            probe=self.probe,
            condition=self.condition,
            slice={**(where or {}), **self.measure.within},
            value=value,
            low=low,
            high=high,
            n=found.n if found else 0,
            clusters=found.clusters if found else 0,
            p=p,
        )

    def _on_scale(self, share: float) -> float:
        least, most = self.measure.scale
        return least + share * (most - least)


def _by(measure: Measure, rows: pl.DataFrame, column: str) -> dict[str, Estimate | None]:
    """Estimate a measure for each value of a column, in order."""
    rows = rows.drop_nulls(column)
    sums, _ = _sums(measure, rows, column, CLUSTER)
    units = _scored(measure, rows).group_by(column).agg(_n=pl.col(measure.unit).n_unique())
    n = dict(units.iter_rows())
    found = {
        value: estimate(own, n[value], measure.formula, measure.is_share)
        for value, own in split_by(sums[column], sums.drop(column, CLUSTER).to_numpy())
    }
    return {str(value): found.get(value) for value in sorted(rows[column].unique())}


def split_by(values: pl.Series, sums: Floats) -> Iterator[tuple[object, Floats]]:
    """Split rows of sums by their sorted values. A query for each value would take far longer."""
    start = 0
    for length, value in values.rle().struct.unnest().iter_rows():
        yield value, sums[start : start + length]
        start += length


def _scored(measure: Measure, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(measure.terms[0].is_not_null())


def _sums(measure: Measure, rows: pl.DataFrame, *keys: str) -> tuple[pl.DataFrame, int]:
    """Sum the terms within the keys, which come first, and count the units scored."""
    scored = _scored(measure, rows)
    terms = {f"_{at}": term.cast(pl.Float64) for at, term in enumerate(measure.terms)}
    sums = scored.select(*keys, **terms).group_by(keys).sum().sort(keys)
    return sums, scored[measure.unit].n_unique()


def _estimate(measure: Measure, rows: pl.DataFrame) -> Estimate | None:
    sums, n = _sums(measure, rows, CLUSTER)
    if not n:
        return None
    return estimate(sums.drop(CLUSTER).to_numpy(), n, measure.formula, measure.is_share)


def _mean_over(measure: Measure, rows: pl.DataFrame, culture: str) -> Estimate | None:
    sums, n = _sums(measure, rows, CLUSTER, culture)
    if not n:
        return None
    cluster = sums[CLUSTER].rank("dense").to_numpy().astype(np.int64) - 1
    group = sums[culture].rank("dense").to_numpy().astype(np.int64) - 1
    return mean_over_groups(
        sums.drop(CLUSTER, culture).to_numpy(),
        cluster,
        group,
        n,
        measure.formula,
        measure.is_share,
    )
