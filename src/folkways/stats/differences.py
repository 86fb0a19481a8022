"""Paired, clustered differences between two sets of scores on the same units."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import stdtr, stdtrit

from folkways.stats.intervals import ALPHA, Floats, Formula, ratio
from folkways.stats.slicing import CLUSTER, Measure, split_by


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


class PairedTest(NamedTuple):
    """The 95% interval of a difference, and its two-sided p."""

    low: float
    high: float
    p: float


class PairedDifference(NamedTuple):
    """Two figures, and the test of the first minus the second where there can be one."""

    one: float
    other: float
    test: PairedTest | None


def paired_difference(one: Floats, other: Floats, formula: Formula = ratio) -> PairedDifference:
    """Test the difference of two figures by a jackknife. Both have a row of sums a cluster."""
    with np.errstate(divide="ignore", invalid="ignore"):
        first = float(formula(one.sum(axis=0)))
        second = float(formula(other.sum(axis=0)))
        left_out = formula(one.sum(axis=0) - one) - formula(other.sum(axis=0) - other)
    clusters = len(one)
    if clusters < 2 or not np.isfinite(left_out).all():
        return PairedDifference(first, second, None)
    difference = first - second
    pseudo_values = clusters * difference - (clusters - 1) * left_out
    # Two pseudo-clusters keep a few alike from seeming sure.
    pseudo_values = np.append(pseudo_values, [1.0, -1.0])
    error = math.sqrt(pseudo_values.var(ddof=1) / len(pseudo_values))
    margin = float(stdtrit(clusters - 1, 1 - ALPHA / 2)) * error
    test = PairedTest(
        low=max(difference - margin, -1.0),
        high=min(difference + margin, 1.0),
        p=2 * float(stdtr(clusters - 1, -abs(difference) / error)),
    )
    return PairedDifference(first, second, test)


def contrasts(one: Measure, other: Measure, slices: Sequence[str]) -> Iterator[Contrast]:
    """Yield `one` minus `other`, overall and by slice, on the units scored in both.

    Each has one probe and condition. The clusters and slices are those of `other`.
    """
    slices = other.slices_among(slices)
    one_terms = [f"_a{at}" for at in range(len(one.terms))]
    other_terms = [f"_b{at}" for at in range(len(one.terms))]
    keys = [pl.col(name).first() for name in (CLUSTER, *slices) if name != other.unit]
    units = _by_unit(other, other_terms, keys).join(_by_unit(one, one_terms, []), on=other.unit)
    least, most = one.scale
    span = most - least
    for where, n, sums in _overall_and_by_slice(units, slices, [*one_terms, *other_terms]):
        one_sums, other_sums = np.hsplit(sums, 2)
        first, second, test = paired_difference(one_sums, other_sums, one.formula)
        if not math.isfinite(first - second):
            continue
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
        )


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


def _overall_and_by_slice(
    units: pl.DataFrame, slices: Sequence[str], terms: list[str]
) -> Iterator[tuple[dict[str, str], int, Floats]]:
    """Yield each slice with its number of units, and the sums of the terms in each cluster."""
    sums = units.group_by(CLUSTER).agg(pl.col(terms).sum()).sort(CLUSTER)
    yield {}, len(units), sums[terms].to_numpy()
    for column in slices:
        sliced = units.drop_nulls(column)
        n = dict(sliced.group_by(column).len("_n").iter_rows())
        sums = sliced.group_by(column, CLUSTER).agg(pl.col(terms).sum()).sort(column, CLUSTER)
        parts = dict(split_by(sums[column], sums[terms].to_numpy()))
        for value in sorted(n):
            yield {column: str(value)}, n[value], parts[value]


def _by_unit(measure: Measure, names: list[str], keys: list[pl.Expr]) -> pl.DataFrame:
    """Sum a measure's terms within each scored unit, as the columns `names`."""
    terms = {name: term.cast(pl.Float64) for name, term in zip(names, measure.terms, strict=True)}
    scored = measure.rows.with_columns(**terms).drop_nulls(names[0])
    return scored.group_by(measure.unit).agg(pl.col(names).sum(), *keys).sort(measure.unit)
