"""Whether the lists change with the picture."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.lists import (
    IS_ERROR_FREE,
    PROMPT,
    Lists,
    of_probe,
    starts_group,
)
from folkways.stats import overlap
from folkways.stats.intervals import Floats
from folkways.stats.measure import WORDING, Measure
from folkways.stats.permutation import p_of

# Excess sensitivity and consistency run from -1 to 1, and intervals are computed on 0 to 1.
SIGNED = (-1, 1)
_Number = TypeVar("_Number", float, Floats, pl.Expr)


class _Overlaps(NamedTuple):
    rows: pl.DataFrame
    """One for each set and prompt, with its lists' mean overlap `within` and `between` pictures."""
    shuffled: Floats
    """(rows, shuffles): `within` minus `between`, had the lists been dealt out at random."""


def sensitivities(cell: Cell, with_tests: bool) -> Iterator[Measure]:
    """Yield `sensitivity` and `excess_sensitivity`: means over a set's prompts, then over sets.

    Sensitivity is how little one person's lists overlap between contexts. The excess is what is
    left of it after the noise between samples of one picture.
    """
    unions = _overlaps(cell.unions, rng=None)
    samples = _overlaps(cell.samples, cell.rng("samples") if with_tests else None)
    for probe in cell.probes:
        rows = unions.rows.filter(of_probe(probe))
        yield _over_sets("sensitivity", cell, probe, rows, 1 - pl.col("between"))
        yield _excess_sensitivity(cell, probe, samples)


def _excess_sensitivity(cell: Cell, probe: str, samples: _Overlaps) -> Measure:
    rows = samples.rows.with_row_index().filter(of_probe(probe)).drop_nulls("within")
    rows = rows.with_columns(
        excess=pl.col("within") - pl.col("between"),
        weight=1 / pl.len().over("set") / pl.col("set").n_unique(),  # every set weighs the same
    )
    p = None
    if len(rows):
        weights = rows["weight"].to_numpy()
        observed = weights @ rows["excess"].to_numpy()
        shuffled = weights @ samples.shuffled[rows["index"].to_numpy()]  # (shuffles,)
        p = p_of(observed, shuffled)
    measure = _over_sets("excess_sensitivity", cell, probe, rows, to_unit_scale(pl.col("excess")))
    return replace(measure, scale=SIGNED, tests={None: p})


def _overlaps(lists: Lists, rng: np.random.Generator | None) -> _Overlaps:
    """Compare the lists of each set and prompt with each other. Without `rng` there is no test."""
    lists = lists.where(IS_ERROR_FREE)
    group = lists.group_numbers("set", *PROMPT)
    is_first = starts_group(group)
    picture = lists.group_numbers("set", *PROMPT, "context")
    picture_in_group = picture - picture[is_first][group]
    found = overlap.overlaps(lists.matrix, group, picture_in_group, rng)
    rows = lists.rows.filter(is_first).with_columns(within=found.within, between=found.between)
    return _Overlaps(rows.fill_nan(None), found.shuffled)


def _over_sets(name: str, cell: Cell, probe: str, rows: pl.DataFrame, figure: pl.Expr) -> Measure:
    """Make the mean of a figure over each set's prompts, and then over the sets."""
    rows = rows.select("set", WORDING, figure=figure).drop_nulls("figure")
    weight = 1 / pl.len().over("set")
    rows = rows.select("set", WORDING, _value=pl.col("figure") * weight, _weight=weight)
    return Measure(
        name,
        cell.measure_rows(rows.group_by("set", WORDING, maintain_order=True).sum(), probe),
        (pl.col("_value"), pl.col("_weight")),
        unit="set",
        within={"dimension": cell.dimension},
        is_share=False,
    )


def to_unit_scale(signed: _Number) -> _Number:
    return (signed + 1) / 2
