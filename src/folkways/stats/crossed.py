"""Test a contrast that should hold beyond these models, these shows and these wordings.

Random intercepts have no term for one model or one show leaning to a label, and take such leanings
for a general effect. Here each source of variation adds its own variance, as in Clark's min F'.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import stdtr

from folkways.stats.intervals import Floats


class Source(NamedTuple):
    """A column whose values are a sample, and any column within whose values they were drawn."""

    column: str
    within: str | None = None


class _Variance(NamedTuple):
    value: float
    freedom: int


def crossed_p(rows: pl.DataFrame, sources: Sequence[Source], is_binary: bool) -> float:
    """Give the two-sided p of the mean over models of a signed sum of cells.

    `rows` has `model`, `value`, `cell` and that cell's `sign`, and the columns of `sources`. A
    cell's figure is its mean, or its log odds if `is_binary`.
    """
    cells = rows["cell"].n_unique()
    rows = rows.filter(pl.col("cell").n_unique().over("model") == cells)
    models = rows["model"].n_unique()
    if models < 2:
        return 1.0
    sums, signs = _sums(rows, "model")
    by_model = _contrasts(sums.sum(axis=1, keepdims=True), signs, is_binary)[0]
    parts = [_Variance(by_model.var(ddof=1) / models, models - 1)]
    parts += [_between(rows, source, is_binary) for source in sources]

    variance = sum(part.value for part in parts)
    if variance < 1e-20:
        return float(abs(by_model.mean()) < 1e-10)
    freedom = variance**2 / sum(part.value**2 / part.freedom for part in parts)  # Satterthwaite's
    return 2 * float(stdtr(freedom, -abs(by_model.mean()) / variance**0.5))


def _between(rows: pl.DataFrame, source: Source, is_binary: bool) -> _Variance:
    """Leave out each of a source's values in turn. Its groups are taken to vary alike."""
    sums, signs = _sums(rows, source.column)
    left_out = _contrasts(sums.sum(axis=1, keepdims=True) - sums, signs, is_binary)
    # Without one show a model may lack a cell. It then counts with its whole contrast.
    whole = _contrasts(sums.sum(axis=1, keepdims=True), signs, is_binary)
    means = np.where(np.isnan(left_out), whole, left_out).mean(axis=1)

    within = pl.col(source.within).first() if source.within else pl.lit(0)
    groups = rows.group_by(source.column).agg(_group=within).sort(source.column)["_group"]
    samples = [means[(groups == group).to_numpy()] for group in groups.unique().sort()]
    freedom = len(means) - len(samples)
    if not freedom:
        return _Variance(0.0, 1)
    squares = sum((len(own) - 1) ** 2 * len(own) * own.var() for own in samples)
    return _Variance(squares / freedom * sum(1 / len(own) for own in samples), freedom)


def _sums(rows: pl.DataFrame, column: str) -> tuple[Floats, Floats]:
    """Return totals and counts as (2, values of the column, models, cells), and the signs."""
    places = tuple(rows[name].rank("dense").to_numpy() - 1 for name in (column, "model", "cell"))
    sums = np.zeros((2, *(int(place.max()) + 1 for place in places)))
    np.add.at(sums[0], places, rows["value"].to_numpy())
    np.add.at(sums[1], places, 1)
    signs = np.zeros(sums.shape[-1])
    signs[places[-1]] = rows["sign"].to_numpy()
    return sums, signs


def _contrasts(sums: Floats, signs: Floats, is_binary: bool) -> Floats:
    totals, counts = sums
    counts = np.where(counts > 0, counts, np.nan)
    # Adding a half to each count keeps the log odds finite.
    figures = np.log((totals + 0.5) / (counts - totals + 0.5)) if is_binary else totals / counts
    return np.asarray(figures @ signs)
