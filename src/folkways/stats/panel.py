"""Several models' figures on the same units, and the tests of contrasts among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
import polars as pl

from folkways.stats.correction import NORMAL
from folkways.stats.differences import PairedTest, across_wordings, paired_difference, t_test
from folkways.stats.intervals import ALPHA, Floats, Formula, freedom_of
from folkways.stats.measure import CLUSTER, WORDING, Measure

_RESAMPLES = 1000


class Figures(Protocol):
    """A figure on 0 to 1 for each of several models."""

    @property
    def values(self) -> Floats: ...

    @property
    def n(self) -> int: ...

    @property
    def clusters(self) -> int: ...

    def test(self, weights: Floats, alpha: float = ALPHA) -> PairedTest | None:
        """Test a weighted sum. The positive weights add up to 1, and the negative ones to -1."""

    def resampled(self) -> tuple[Floats, float]:
        """Draw the figures again, a row each time. With it come the degrees of freedom."""


@dataclass(frozen=True)
class Panel:
    """Figures that are paired by cluster."""

    sums: Floats
    """As (clusters, wordings, models, terms)."""
    sizes: Floats
    n: int
    formula: Formula
    is_share: bool

    @property
    def clusters(self) -> int:
        return len(self.sums)

    @property
    def wordings(self) -> int:
        return int(self.sums.shape[1])

    @property
    def values(self) -> Floats:
        return self.formula(self.sums.sum(axis=(0, 1)))

    def test(self, weights: Floats, alpha: float = ALPHA) -> PairedTest | None:
        """Test a weighted sum as two runs are tested, with the wordings as a random factor."""
        used = self.sums[:, :, weights != 0]
        formula = partial(_weighted_sum, self.formula, weights[weights != 0])
        # The same sum over copies of one model is 0, so the difference from that is the sum itself.
        copies = np.broadcast_to(used[:, :, :1], used.shape)
        one, other = (sums.reshape(self.clusters, self.wordings, -1) for sums in (used, copies))
        value, _, test = paired_difference(
            one.sum(axis=1), other.sum(axis=1), formula, self.sizes, self.is_share, alpha
        )
        if test and self.wordings > 1:
            wider = across_wordings(one, other, formula, value, alpha)
            return wider and test.widened(wider)
        return test

    def resampled(self) -> tuple[Floats, float]:
        """Bootstrap the clusters."""
        generator = np.random.default_rng(0)
        chances = np.full(self.clusters, 1 / self.clusters)
        times = generator.multinomial(self.clusters, chances, _RESAMPLES)
        return self.formula(np.tensordot(times, self.sums.sum(axis=1), 1)), freedom_of(self.sizes)


@dataclass(frozen=True)
class Unpaired:
    """Independent figures, such as those that people's verdicts corrected."""

    values: Floats
    variances: Floats
    n: int
    clusters: int

    def test(self, weights: Floats, alpha: float = ALPHA) -> PairedTest | None:
        variance = float(weights**2 @ self.variances)
        return t_test(float(weights @ self.values), variance, NORMAL, alpha)

    def resampled(self) -> tuple[Floats, float]:
        shape = (_RESAMPLES, len(self.values))
        return np.random.default_rng(0).normal(self.values, np.sqrt(self.variances), shape), NORMAL


def panels_of(measures: Sequence[Measure], column: str) -> dict[str | None, Panel]:
    """Line up one measure of each model, on the units and wordings that all of them scored.

    The overall panel is under None, and the others under the values of `column`.
    """
    first = measures[0]
    keys = ["_unit", "_wording"]
    weight = pl.lit(1.0) if first.sampling_weight is None else first.sampling_weight
    facts = _with_keys(first).unique(keys, keep="first", maintain_order=True)
    units = facts.select(*keys, CLUSTER, _slice=column, _weight=weight)
    for at, measure in enumerate(measures):
        terms = {f"_term{at}_{k}": t.cast(pl.Float64) for k, t in enumerate(measure.terms)}
        rows = _with_keys(measure).select(*keys, _graded=measure.grading_weight, **terms)
        own = rows.group_by(keys).agg(pl.col(list(terms)).sum(), pl.mean("_graded"))
        # A unit is here only if it was graded for every model, so each one's weight applies to all.
        units = units.join(own, on=keys, maintain_order="left")
        units = units.with_columns(pl.col("_weight") * pl.col("_graded")).drop("_graded")
    if units.is_empty():
        return {}
    parts = units.drop_nulls("_slice").partition_by("_slice", as_dict=True)
    panels: dict[str | None, Panel] = {None: _panel(units, measures)}
    panels.update((str(value), _panel(part, measures)) for (value,), part in sorted(parts.items()))
    return panels


def _with_keys(measure: Measure) -> pl.DataFrame:
    wording = WORDING if WORDING in measure.rows.columns else pl.lit(0)
    return measure.scored.with_columns(_unit=measure.unit, _wording=wording)


def _panel(units: pl.DataFrame, measures: Sequence[Measure]) -> Panel:
    cluster, wording = (units[name].rank("dense").to_numpy() - 1 for name in (CLUSTER, "_wording"))
    weights = units["_weight"].to_numpy()
    terms = units.select("^_term.*$").to_numpy() * weights[:, None]
    sums = np.zeros((cluster.max() + 1, wording.max() + 1, terms.shape[1]))
    np.add.at(sums, (cluster, wording), terms)
    return Panel(
        sums=sums.reshape(*sums.shape[:2], len(measures), -1),
        sizes=np.bincount(cluster, weights).astype(float),
        n=units["_unit"].n_unique(),
        formula=measures[0].formula,
        is_share=all(measure.is_share and not measure.is_continuous for measure in measures),
    )


def _weighted_sum(formula: Formula, weights: Floats, sums: Floats) -> Floats:
    return np.asarray(formula(sums.reshape(*sums.shape[:-1], len(weights), -1)) @ weights)
