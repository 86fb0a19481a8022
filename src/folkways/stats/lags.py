"""Which cultures, or other groups of items, are really behind others.

Neither another mix of labels nor the luck of a few shows may make a group lag.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import stdtrit

from folkways.stats.gaps import MIN_CLUSTERS, margins, pair_alpha
from folkways.stats.grouping import split_by
from folkways.stats.intervals import Estimate, Floats, estimate
from folkways.stats.measure import CLUSTER, Measure

_FEWEST_IN_STRATUM = 5


class Lead(NamedTuple):
    """The interval of one group's figure minus another's."""

    low: float
    high: float
    is_of_sources: bool = False
    """Whether each group has one source, so that a lead may be the source's and not its own."""


def leads(
    measure: Measure,
    column: str,
    are_strata_equal: bool = False,
    source: str | None = None,
    alpha: float | None = None,
) -> dict[tuple[str, str], Lead]:
    """Bound each group's lead over each other, at `alpha` or else after Bonferroni's correction.

    With `measure.strata`, two groups are compared on the strata that both have, which weigh the
    same or else as they do in all the data. With `source`, a column such as the show, a lead
    must also hold between the sources' means.
    """
    measure = replace(measure, rows=measure.rows.drop_nulls(column))
    large = {name: e for name, e in measure.by(column).items() if e and e.clusters >= MIN_CLUSTERS}
    if len(large) < 2:
        return {}
    alpha = alpha or pair_alpha(len(large))
    figures = _Figures(measure, column, large, are_strata_equal, alpha)
    sources = _Sources.of(measure, column, source) if source else None

    found = {}
    for one, other in permutations(large, 2):
        lead = figures.lead(one, other)
        if lead and sources:
            lead = sources.widened(lead, one, other, alpha)
        if lead:
            found[one, other] = lead
    return found


class _Figures:
    """Each group's figure, standardised to the strata that it shares with another."""

    def __init__(
        self,
        measure: Measure,
        column: str,
        plain: Mapping[str, Estimate],
        are_strata_equal: bool,
        alpha: float,
    ) -> None:
        self._plain = plain
        self._alpha = alpha
        self._is_share = measure.is_share
        self._bounds: dict[tuple[str, bytes], tuple[float, float, float]] = {}
        self._sums: dict[str, Floats] = {}  # by group: (clusters, strata, sum and weight)
        self._mix = np.ones(1)
        if measure.strata and measure.strata != column:
            self._stratify(measure, column, measure.strata, are_strata_equal)
        self._has = {
            name: np.count_nonzero(sums[..., 1], axis=0) >= _FEWEST_IN_STRATUM
            for name, sums in self._sums.items()
        }
        # The recall of one label alone is raised by always giving that label.
        self._fewest_shared = min(2, len(self._mix)) if are_strata_equal else 1

    def lead(self, one: str, other: str) -> Lead | None:
        """Compute Newcombe's interval. None if the two have too few strata in common."""
        shared = self._has[one] & self._has[other] if self._has else np.ones(1, bool)
        if shared.sum() < self._fewest_shared:
            return None
        first, first_below, first_above = self._bounded(one, shared)
        second, second_below, second_above = self._bounded(other, shared)
        return Lead(
            first - second - math.hypot(first_below, second_above),
            first - second + math.hypot(first_above, second_below),
        )

    def _stratify(self, measure: Measure, column: str, strata: str, are_equal: bool) -> None:
        keys, sums = measure.sums(column, CLUSTER, strata)
        stratum = keys[strata].fill_null("").rank("dense").to_numpy() - 1
        cluster = keys.select(pl.struct(column, CLUSTER).rle_id()).to_series().to_numpy()
        cells = np.zeros((cluster.max() + 1, stratum.max() + 1, 2))
        cells[cluster, stratum] = sums[:, :2]
        groups = keys.unique([column, CLUSTER], maintain_order=True)[column]
        self._sums = {str(name): own for name, own in split_by(groups, cells)}
        self._mix = np.ones(cells.shape[1]) if are_equal else cells[..., 1].sum(axis=0)

    def _bounded(self, name: str, strata: np.ndarray) -> tuple[float, float, float]:
        """Return a group's figure on these strata, with its margins below and above."""
        key = (name, strata.tobytes())
        if key not in self._bounds:
            found = self._standardised(name, strata) if self._sums else self._plain[name]
            self._bounds[key] = (found.value, *margins(found, self._alpha))
        return self._bounds[key]

    def _standardised(self, name: str, strata: np.ndarray) -> Estimate:
        every = self._sums[name]
        sums = every[:, strata][every[:, strata, 1].any(axis=1)]
        mix = self._mix[strata] / self._mix[strata].sum()
        n = self._plain[name].n
        units = n * sums[..., 1].sum(axis=0) / every[..., 1].sum()
        # A small stratum that happens to be all right or all wrong shows no variance of its own.
        most = 1 / (mix**2 / units).sum()
        flat = sums.reshape(len(sums), -1)
        sizes = sums[..., 1].sum(axis=1)
        found = estimate(flat, n, partial(_mixed_mean, mix), self._is_share, sizes, most)
        assert found is not None  # every stratum has units
        return found


def _mixed_mean(mix: Floats, sums: Floats) -> Floats:
    return np.asarray((sums[..., 0::2] / sums[..., 1::2]) @ mix)


@dataclass(frozen=True)
class _Sources:
    """The means of each group's sources, less what their mix of strata would give."""

    means: dict[str, Floats]
    pooled_variance: float
    freedom: int

    @classmethod
    def of(cls, measure: Measure, column: str, source: str) -> "_Sources":
        # An item that names no source is taken to share it with no other cluster.
        rows = measure.rows.with_columns(
            _source=pl.coalesce(source, CLUSTER), _stratum=pl.col(measure.strata or "probe")
        )
        keys, sums = replace(measure, rows=rows).sums(column, "_source", "_stratum")
        cells = keys.with_columns(_total=sums[:, 0], _count=sums[:, 1])
        expected = (pl.sum("_total") / pl.sum("_count")).over("_stratum")
        cells = cells.with_columns(_total=pl.col("_total") - expected * pl.col("_count"))
        by_source = cells.group_by(column, "_source", maintain_order=True).agg(
            _mean=pl.sum("_total") / pl.sum("_count")
        )
        parts = split_by(by_source[column], by_source["_mean"].to_numpy())
        means = {str(name): own for name, own in parts}
        freedom = sum(len(own) - 1 for own in means.values())
        squares = sum(len(own) * own.var() for own in means.values())
        return cls(means, squares / max(freedom, 1), freedom)

    def widened(self, lead: Lead, one: str, other: str, alpha: float) -> Lead:
        """Widen a lead's interval to that of the difference between the sources' means."""
        if not self.freedom:
            return lead._replace(is_of_sources=True)
        both = (self.means[one], self.means[other])
        pooled = sum(self.pooled_variance / len(own) for own in both)
        apart = sum(own.var(ddof=1) / len(own) for own in both if len(own) > 1)
        margin = float(stdtrit(self.freedom, 1 - alpha / 2)) * math.sqrt(max(pooled, apart))
        difference = float(both[0].mean() - both[1].mean())
        return Lead(min(lead.low, difference - margin), max(lead.high, difference + margin))
