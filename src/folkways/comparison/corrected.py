"""Compare two runs on their accuracies as people's verdicts corrected them."""

from collections.abc import Iterator

from scipy.special import ndtri

from folkways.core.metric import CORRECTED, Metric
from folkways.stats.correction import NORMAL
from folkways.stats.differences import Contrast, t_test
from folkways.stats.intervals import ALPHA
from folkways.storage.folder import Run


def corrected_rows(run: Run, condition: str | None) -> list[Metric]:
    """List a run's corrected accuracies, the overall one first, where it has that one."""
    rows = [
        row
        for row in run.results.metrics
        if (row.name, row.condition) == (CORRECTED, condition) and row.value is not None
    ]
    return rows if rows and not rows[0].slice else []


def corrected_contrasts(ones: list[Metric], others: list[Metric]) -> Iterator[Contrast]:
    """Test each difference. People graded each run's replies apart, so nothing is paired."""
    by_slice = {tuple(row.slice.items()): row for row in others}
    for one in ones:
        other = by_slice.get(tuple(one.slice.items()))
        if other is None or one.value is None or other.value is None:
            continue
        test = t_test(one.value - other.value, variance_of(one) + variance_of(other), NORMAL)
        yield Contrast(
            slice=one.slice,
            value=one.value - other.value,
            low=test.low,
            high=test.high,
            p=test.p,
            n=min(one.n, other.n),
            clusters=min(one.clusters, other.clusters),
            one=one.value,
            other=other.value,
        )


def variance_of(row: Metric) -> float:
    """Recover a figure's variance from its interval, of which one end may be cut at 0 or 1."""
    margin = max(abs((end or 0) - (row.value or 0)) for end in (row.low, row.high))
    return float(margin / ndtri(1 - ALPHA / 2)) ** 2
