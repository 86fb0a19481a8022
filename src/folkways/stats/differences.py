"""Paired, clustered differences between two sets of scores on the same units."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import stdtr, stdtridf, stdtrit

from folkways.core.spread import Spread
from folkways.stats import sign_flips
from folkways.stats.grouping import Grouping
from folkways.stats.intervals import ALPHA, Floats, Formula, freedom_of, ratio
from folkways.stats.measure import CLUSTER, WORDING, Measure
from folkways.stats.slices import as_slice, columns_in, slice_cells


@dataclass(frozen=True)
class Contrast:
    """One figure minus another."""

    slice: dict[str, str]
    value: float
    low: float | None
    high: float | None
    p: float | None
    n: int
    clusters: int
    one: float
    other: float
    wordings: int = 1
    """Over how many wordings the test generalises."""
    spread: Spread | None = None
    freedom: float | None = None
    """Of the clusters."""


class PairedTest(NamedTuple):
    """The 95% interval of a difference, and its two-sided p."""

    low: float
    high: float
    p: float

    def widened(self, other: "PairedTest") -> "PairedTest":
        return PairedTest(
            min(self.low, other.low), max(self.high, other.high), max(self.p, other.p)
        )


class PairedDifference(NamedTuple):
    """Two figures, and the test of the first minus the second where there can be one."""

    one: float
    other: float
    test: PairedTest | None


def t_test(difference: float, variance: float, freedom: float, alpha: float = ALPHA) -> PairedTest:
    """Test a difference of two figures on 0 to 1 by Student's t."""
    error = math.sqrt(variance)
    margin = float(stdtrit(freedom, 1 - alpha / 2)) * error
    if error > 1e-12:
        p = 2 * float(stdtr(freedom, -abs(difference) / error))
    else:
        p = float(abs(difference) < 1e-12)
    return PairedTest(max(difference - margin, -1.0), min(difference + margin, 1.0), p)


def freedom_of_sum(variances: Sequence[float], freedoms: Sequence[float]) -> float:
    """Give a sum of variances the degrees of freedom of Cochran and Cox's critical value.

    That is the parts' own, weighed by their variances. Satterthwaite's are too many where a few
    wordings or shows agree by chance.
    """
    if not sum(variances):
        return min(freedoms)
    level = 1 - ALPHA / 2
    return float(stdtridf(level, np.average(stdtrit(freedoms, level), weights=variances)))


def paired_difference(
    one: Floats,
    other: Floats,
    formula: Formula = ratio,
    sizes: Floats | None = None,
    is_share: bool = True,
    alpha: float = ALPHA,
) -> PairedDifference:
    """Test the difference of two figures by a jackknife. Both have a row of sums a cluster."""
    first, second, pseudo_values = jackknifed(one, other, formula)
    clusters = len(one)
    if clusters < 2 or not np.isfinite(pseudo_values).all():
        return PairedDifference(first, second, None)
    sizes = np.ones(clusters) if sizes is None else sizes
    difference = first - second

    if not is_share and clusters <= sign_flips.MOST_CLUSTERS:
        shares = sizes / sizes.sum()
        influence = (pseudo_values - difference) / (clusters - 1)
        parts = shares * difference + (1 - shares) * influence  # for a mean, the cluster's own
        low, high, p = sign_flips.flip_signs(parts, shares, alpha)
        return PairedDifference(first, second, PairedTest(max(low, -1.0), min(high, 1.0), p))
    if is_share:  # two pseudo-clusters keep a few alike from seeming sure
        pseudo_values = np.append(pseudo_values, [1.0, -1.0])
    variance = pseudo_values.var(ddof=1) / len(pseudo_values)
    return PairedDifference(first, second, t_test(difference, variance, freedom_of(sizes), alpha))


def across_wordings(
    one: Floats, other: Floats, formula: Formula, difference: float, alpha: float = ALPHA
) -> PairedTest | None:
    """Test a difference with the wordings as a random factor.

    Both arrays are (clusters, wordings, terms).
    """
    clusters, wordings, _ = one.shape
    columns = [jackknifed(one[:, at], other[:, at], formula) for at in range(wordings)]
    cells = np.column_stack([pseudo_values for _, _, pseudo_values in columns])
    if clusters < 2 or not np.isfinite(cells).all():
        return None
    by_wording = np.array([first - second for first, second, _ in columns])
    by_cluster = cells.mean(axis=1)
    residuals = cells - by_cluster[:, None] - cells.mean(axis=0) + cells.mean()
    residual_square = (residuals**2).sum() / ((clusters - 1) * (wordings - 1))

    of_wordings = by_wording.var(ddof=1) / wordings
    of_clusters = max(0.0, by_cluster.var(ddof=1) / clusters - residual_square / cells.size)
    variance = of_wordings + of_clusters
    freedom = freedom_of_sum([of_wordings, of_clusters], [wordings - 1, clusters - 1])
    return t_test(difference, variance, freedom, alpha)


def contrasts(
    one: Measure, other: Measure, slices: Sequence[str], alpha: float = ALPHA
) -> Iterator[Contrast]:
    """Yield `one` minus `other`, overall and by slice, on the units scored in both.

    Each has one probe and condition. The clusters, slices and sampling weights are those of
    `other`. Where both have several wordings, the test covers the choice of wording too.
    """
    wordings = sorted(set(one.wordings) & set(other.wordings))
    slices = other.slices_among(slices)
    units = _paired_units(one, other, columns_in(slices), wordings)
    is_share = all(measure.is_share and not measure.is_continuous for measure in (one, other))
    least, most = one.scale
    span = most - least
    for where, n, sums in _overall_and_by_slice(units, slices, other.unit, max(len(wordings), 1)):
        sizes = sums[..., 0].sum(axis=1)
        ones, others = np.split(sums[..., 1:], 2, axis=-1)
        first, second, test = paired_difference(
            ones.sum(axis=1), others.sum(axis=1), one.formula, sizes, is_share, alpha
        )
        if not math.isfinite(first - second):
            continue
        spread = None
        if test:
            *_, pseudo_values = jackknifed(ones.sum(axis=1), others.sum(axis=1), one.formula)
            spread = Spread(float(pseudo_values.var(ddof=1)) * span**2, span, is_share)
        if test and len(wordings) > 1:
            wider = across_wordings(ones, others, one.formula, first - second, alpha)
            test = wider and test.widened(wider)
        yield Contrast(
            slice={**where, **one.within},
            value=(first - second) * span,
            low=test.low * span if test else None,
            high=test.high * span if test else None,
            p=test.p if test else None,
            n=n,
            clusters=len(sums),
            one=least + first * span,
            other=least + second * span,
            wordings=max(len(wordings), 1),
            spread=spread,
            freedom=freedom_of(sizes),
        )


def under_wording(measure: Measure, wording: int) -> Measure:
    """Keep one wording's rows, in a form that pairs with those of any other wording."""
    return replace(measure, rows=measure.rows.filter(wording=wording).drop(WORDING))


def holm(ps: Sequence[float]) -> list[float]:
    """Adjust p values by Holm's method, so the chance of any false finding stays at 5%."""
    adjusted = [0.0] * len(ps)
    highest = 0.0
    rising = sorted(range(len(ps)), key=ps.__getitem__)
    for rank, at in enumerate(rising):
        scaled = min(1.0, (len(ps) - rank) * ps[at])
        highest = max(highest, scaled)
        adjusted[at] = highest
    return adjusted


def jackknifed(one: Floats, other: Floats, formula: Formula) -> tuple[float, float, Floats]:
    """Return both figures, and each cluster's pseudo-value of their difference."""
    with np.errstate(divide="ignore", invalid="ignore"):
        first = float(formula(one.sum(axis=0)))
        second = float(formula(other.sum(axis=0)))
        left_out = formula(one.sum(axis=0) - one) - formula(other.sum(axis=0) - other)
        return first, second, len(one) * (first - second) - (len(one) - 1) * left_out


def _paired_units(
    one: Measure, other: Measure, slices: Sequence[str], wordings: list[int]
) -> pl.DataFrame:
    """Give each unit and wording that both scored its weight and both sides' weighted terms."""
    facts = [pl.col(name).first() for name in (CLUSTER, *slices) if name != other.unit]
    own = _by_unit(one, "_a", wordings, [one.grading_weight.mean().alias("_one_weight")])
    units = _by_unit(other, "_b", wordings, [*facts, other.weight.mean().alias("_weight")])
    units = units.join(own, on=[other.unit, "_wording"]).sort(other.unit, "_wording")
    # A unit is here only if both judges graded it, so both sides' weights apply to both.
    weight = pl.col("_weight") * pl.col("_one_weight")
    terms = [f"{side}{at}" for side in ("_a", "_b") for at in range(len(one.terms))]
    sums = pl.concat_list(weight, *(pl.col(name) * weight for name in terms))
    keys = dict.fromkeys([other.unit, "_wording", CLUSTER, *slices])
    return units.select(*keys, _sums=sums.list.to_array(len(terms) + 1))


def _by_unit(measure: Measure, side: str, wordings: list[int], more: list[pl.Expr]) -> pl.DataFrame:
    """Sum a measure's terms within each scored unit and shared wording, which is numbered."""
    terms = {f"{side}{at}": term.cast(pl.Float64) for at, term in enumerate(measure.terms)}
    rows = measure.scored.with_columns(_wording=0, **terms)
    if wordings:
        number = pl.col(WORDING).replace_strict(wordings, range(len(wordings)), default=None)
        rows = rows.with_columns(_wording=number.cast(pl.Int32)).drop_nulls("_wording")
    return rows.group_by(measure.unit, "_wording").agg(pl.col(list(terms)).sum(), *more)


def _overall_and_by_slice(
    units: pl.DataFrame, slices: Sequence[str], unit: str, wordings: int
) -> Iterator[tuple[dict[str, str], int, Floats]]:
    """Yield each slice with its number of units, and its sums as (clusters, wordings, terms)."""
    if units.is_empty():
        return
    own = units["_sums"].to_numpy()
    terms = np.zeros((len(units), wordings, own.shape[1]))
    terms[np.arange(len(units)), units["_wording"].to_numpy()] = own
    terms = terms.reshape(len(units), -1)
    grouping = Grouping.of(units[CLUSTER], units[unit])
    sums, n = grouping.overall(terms)
    yield {}, n, sums.reshape(len(sums), wordings, -1)
    for name in slices:
        for cell, sums, n in grouping.by(slice_cells(units, name, units), terms):
            yield as_slice(name, cell), n, sums.reshape(len(sums), wordings, -1)
