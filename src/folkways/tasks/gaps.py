"""Set the cultures, other slices and the wordings against each other on a probe's headline."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

import polars as pl

from folkways.core.metric import BALANCED_ACCURACY, WORDING_SPREAD, Lag, Metric
from folkways.core.problem import Problem
from folkways.core.wording import listing
from folkways.stats.differences import contrasts, under_wording
from folkways.stats.gaps import MIN_CLUSTERS, gap, pair_alpha
from folkways.stats.lags import Lead, leads
from folkways.stats.measure import WORDING, Measure
from folkways.stats.slicing import Metrics
from folkways.tasks.doubts import Doubts
from folkways.tasks.metrics import Scored

_OF_LABELS = ("macro_f1", "accuracy", BALANCED_ACCURACY)


def add_gaps(
    metrics: Metrics, headline: Measure, scored: Scored, skill: Measure | None = None
) -> None:
    """Add who lags, and the gaps over `scored.gap_by`. `headline` has one probe and condition.

    `skill` is a figure beside it that no preference among the labels can move.
    """
    basis = _basis(headline, scored)
    found = _leads(basis, scored.culture, scored.source)
    metrics.metrics += _gap_rows(headline, scored.culture, found)
    metrics.lags += _lags(found, Doubts(basis, scored.culture, scored, scored.source, skill))
    for problem in _not_compared(basis, found, scored.culture):
        if problem not in metrics.warnings:
            metrics.warnings.append(problem)
    for column in headline.slices_among(scored.gap_by):
        # Countries are the units of a region. With one in each, only the countries can be compared.
        source = scored.culture if column == "region" else None
        found = _leads(basis, column, source)
        if any(lead.is_of_sources for lead in found.values()):
            found = dict.fromkeys(found, Lead(-1, 1))
        metrics.metrics += _gap_rows(headline, column, found)[:1]
        lags = _lags(found, Doubts(basis, column, scored, source, skill))
        metrics.slice_lags += [lag.model_copy(update={"column": column}) for lag in lags]
    metrics.metrics += wording_spread(headline)


def wording_spread(measure: Measure) -> Iterator[Metric]:
    """Give the best wording's figure minus the worst's, bounded by every paired difference."""
    wordings = measure.wordings
    if len(wordings) < 2:
        return
    alpha = pair_alpha(len(wordings))
    apart = [under_wording(measure, wording) for wording in wordings]
    pairs = [found for two in combinations(apart, 2) for found in contrasts(*two, [], alpha)]
    values = [found.value for found in measure.by(WORDING).values() if found]
    span = measure.scale[1] - measure.scale[0]
    value = (max(values) - min(values)) * span
    ends = [(one.low, one.high) for one in pairs if one.low is not None and one.high is not None]
    low = high = None
    if len(ends) == math.comb(len(wordings), 2):
        low = min(value, max(0.0, *(max(low, -high) for low, high in ends)))
        high = max(value, *(max(high, -low) for low, high in ends))
    yield _row(measure, WORDING_SPREAD, value, low, high)


def _basis(headline: Measure, scored: Scored) -> Measure:
    """Choose what lags are decided on. An F1 or an accuracy moves with the mix of labels."""
    if not (scored.has_labels and headline.name in _OF_LABELS):
        return headline
    mean = Measure.mean(BALANCED_ACCURACY, headline.rows, pl.col("score"))
    return replace(mean, strata="label", sampling_weight=headline.sampling_weight)


def _leads(basis: Measure, column: str, source: str | None) -> dict[tuple[str, str], Lead]:
    has_sources = source in basis.rows.columns and basis.rows[source or ""].count() > 0
    return leads(basis, column, basis.name == BALANCED_ACCURACY, source if has_sources else None)


def _not_compared(
    basis: Measure, found: Mapping[tuple[str, str], Lead], culture: str
) -> Iterator[Problem]:
    """Warn of cultures that are large enough but went untested, or silence would pass for a tie."""
    if not basis.strata:
        return
    large = [
        name for name, one in basis.by(culture).items() if one and one.clusters >= MIN_CLUSTERS
    ]
    untested = [" with ".join(two) for two in combinations(large, 2) if two not in found]
    if untested:
        message = (
            f"These share too few items of the same {basis.strata}s to be tested for a lag, "
            f"however far apart their figures are: {listing(untested)}."
        )
        yield Problem(kind="not_compared", message=message)


def _lags(found: Mapping[tuple[str, str], Lead], doubts: Doubts) -> Iterator[Lag]:
    basis = doubts.basis
    behind: dict[str, list[str]] = {}
    for (better, worse), lead in found.items():
        if lead.low > 0:
            behind.setdefault(worse, []).append(better)
    probe, condition = basis.rows.select("probe", "condition").row(0)
    for name, ahead in sorted(behind.items()):
        yield Lag(
            metric=basis.name,
            probe=probe,
            condition=condition,
            culture=name,
            behind=ahead,
            caveat=doubts.about(name, ahead),
        )


def _gap_rows(
    headline: Measure, column: str, found: Mapping[tuple[str, str], Lead]
) -> list[Metric]:
    """Give best minus worst, and that by chance. Its low end is above 0 only where one lags."""
    names = (f"{column}_gap", f"{column}_gap_by_chance")
    plain = gap({name: one for name, one in headline.by(column).items() if one})
    if plain is None:
        empty = {"n": 0, "clusters": 0}
        return [_row(headline, name, None, None, None).model_copy(update=empty) for name in names]
    rows = headline.rows.filter(pl.col(column).cast(pl.String).is_in(plain.cultures))
    used = replace(headline, rows=rows)
    span = headline.scale[1] - headline.scale[0]
    low = min(plain.low, max([0.0, *(lead.low for lead in found.values())]))
    high = min(1.0, max([plain.high, *(lead.high for lead in found.values())]))
    return [
        _row(used, names[0], plain.value * span, low * span, high * span),
        _row(used, names[1], plain.by_chance * span, None, None),
    ]


def _row(
    measure: Measure, name: str, value: float | None, low: float | None, high: float | None
) -> Metric:
    overall = measure.overall()
    probe, condition = measure.rows.select("probe", "condition").row(0)
    return Metric(
        name=name,
        probe=probe,
        condition=condition,
        slice=dict(measure.within),
        value=value,
        low=low,
        high=high,
        n=overall.n if overall else 0,
        clusters=overall.clusters if overall else 0,
    )
