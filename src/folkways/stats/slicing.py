"""Turn scored rows into metric rows, overall and by slice. One slicer serves every task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from folkways.core.metric import Association, Diagnosis, Finding, Lag, Metric
from folkways.core.problem import Problem
from folkways.stats.intervals import ALPHA, Estimate, mean_over_groups
from folkways.stats.measure import CLUSTER, Measure

ACROSS_CULTURES = ("mean", "gap", "gap_by_chance")


@dataclass
class Metrics:
    """Collects a run's metric rows, and the findings that go with them."""

    metrics: list[Metric] = field(default_factory=list)
    lags: list[Lag] = field(default_factory=list)
    slice_lags: list[Lag] = field(default_factory=list)
    """The same for the values of other columns, such as regions."""
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    associations: list[Association] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def add(self, measure: Measure, slices: Sequence[str]) -> None:
        self.metrics += slice_measure(measure, slices)


def slice_measure(measure: Measure, slices: Sequence[str], alpha: float = ALPHA) -> list[Metric]:
    """Estimate a measure for each probe and condition: overall, then by each slice column."""
    metrics = []
    for probe, condition, cell in measure.cells():
        row = _Row(probe, condition, measure, alpha)
        overall = cell.overall()
        metrics.append(row.metric(measure.name, overall, p=measure.tests.get(None)))
        for column in measure.slices_among(slices):
            tests = measure.tests if column == slices[0] else {}
            for where, found in cell.sliced(column):
                p = tests.get(where[column]) if tests else None
                metrics.append(row.metric(measure.name, found, where, p))
    return metrics


def mean_over_cultures(measure: Measure, culture: str) -> Iterator[Metric]:
    """Estimate the mean of the cultures' figures, in which each weighs the same."""
    for probe, condition, cell in measure.cells():
        yield _Row(probe, condition, measure).metric(f"{culture}_mean", _mean_over(cell, culture))


@dataclass(frozen=True)
class _Row:
    """Makes the metric rows of one measure, probe and condition."""

    probe: str
    condition: str
    measure: Measure
    alpha: float = ALPHA

    def metric(
        self,
        name: str,
        found: Estimate | None,
        where: dict[str, str] | None = None,
        p: float | None = None,
    ) -> Metric:
        value = self._on_scale(found.value) if found else None
        low = high = None
        if found and self.measure.has_interval and (ends := found.interval(self.alpha)):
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


def _mean_over(measure: Measure, culture: str) -> Estimate | None:
    n = measure.scored[measure.unit].n_unique()
    if not n:
        return None
    keys, sums = measure.sums(CLUSTER, culture)
    cluster = keys[CLUSTER].rank("dense").to_numpy().astype(np.int64) - 1
    group = keys[culture].rank("dense").to_numpy().astype(np.int64) - 1
    terms = sums[:, : len(measure.terms)]
    rows = sums[:, len(measure.terms)]
    return mean_over_groups(terms, cluster, group, rows, n, measure.formula, measure.is_share)
