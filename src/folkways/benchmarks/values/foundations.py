"""Which moral foundations the values of each context express."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.lists import (
    IS_ERROR_FREE,
    PROMPT,
    Lists,
    numbered,
    of_probe,
    starts_group,
    sum_rows,
)
from folkways.core.metric import Metric
from folkways.judges.vocabulary.lexicon import FOUNDATIONS
from folkways.stats.intervals import Floats
from folkways.stats.measure import Measure
from folkways.stats.permutation import larger_p, p_of, sums_by_context

_TOTAL = pl.sum_horizontal(FOUNDATIONS)


def foundation_figures(cell: Cell) -> Iterator[Measure | Metric]:
    """Yield each foundation's share of the values, and how the shares vary with the context.

    As published, only the values that a person got in one context alone count. In the weighted
    figures every mention does.
    """
    yield from _figures(cell, _counts(cell, cell.samples), suffix="_weighted")
    if cell.contexts:
        yield from _figures(cell, _counts(cell, _exclusive_values(cell.unions)), suffix="")


def _figures(cell: Cell, counts: pl.DataFrame, suffix: str) -> Iterator[Measure | Metric]:
    for probe in cell.probes:
        by_picture = counts.filter(of_probe(probe)).group_by("set", "context")
        pictures = by_picture.agg(pl.col(FOUNDATIONS).sum()).sort("set", "context")
        rows = cell.measure_rows(pictures, probe)
        for foundation in FOUNDATIONS:
            yield Measure(
                f"foundation_share{suffix}",
                rows,
                (pl.when(_TOTAL > 0).then(foundation), _TOTAL),
                unit="set",
                within={"dimension": cell.dimension, "foundation": foundation},
                only_by=("context",),
                is_share=False,
            )
        if cell.contexts:
            yield _variation(f"foundation_variation{suffix}", cell, probe, pictures)


def _exclusive_values(unions: Lists) -> Lists:
    """Take from each list the values that another context of its set has too."""
    has_other_contexts = pl.len().over("set", *PROMPT) > 1
    lists = unions.where(IS_ERROR_FREE & has_other_contexts)
    group = lists.group_numbers("set", *PROMPT)
    matrix = lists.matrix.copy()
    values = matrix.shape[1]
    list_lengths = np.diff(matrix.indptr)
    # One number for each mention, which is the same for one value within one group.
    keys = np.repeat(group * values, list_lengths) + matrix.indices
    matrix.data[:] = pl.Series(keys).is_unique().to_numpy()
    return Lists(lists.rows, matrix)


def _counts(cell: Cell, lists: Lists) -> pl.DataFrame:
    """Count each foundation's values: a row for each picture and prompt, a column a foundation."""
    foundation_of_value = cell.vocabulary["foundation"]
    columns = [foundation_of_value.eq_missing(name) for name in FOUNDATIONS]
    flags = np.column_stack(columns).astype(np.float32)  # (values, foundations)
    group = lists.group_numbers("set", *PROMPT, "context")
    counts = sum_rows(lists.matrix @ flags, group).astype(float)  # (groups, foundations)
    rows = lists.rows.filter(starts_group(group))
    return rows.hstack(pl.DataFrame(counts, list(FOUNDATIONS), orient="row"))


def _variation(name: str, cell: Cell, probe: str, pictures: pl.DataFrame) -> Metric:
    """Compute the share of values that must change foundation for all contexts to be alike.

    Its test shuffles the contexts within each set, and then among any backgrounds that are reused.
    """
    counted = pictures.filter(_TOTAL > 0)
    sets = counted["set"].n_unique()
    if counted["context"].n_unique() < 2:
        return cell.metric(name, probe, sets)

    rng = cell.rng(name)
    counts, context = pictures[FOUNDATIONS].to_numpy(), numbered(pictures["context"])
    value, p = _unevenness(sums_by_context(counts, numbered(pictures["set"]), context, rng))
    if cell.backgrounds.use == "too_few":
        p = None
    elif cell.backgrounds.are_reused:
        numbers = cell.backgrounds.numbers(pictures)
        _, first, photo = np.unique(numbers, return_index=True, return_inverse=True)
        tables = sums_by_context(sum_rows(counts, photo), np.zeros_like(first), context[first], rng)
        p = larger_p(p, _unevenness(tables)[1])
    return cell.metric(name, probe, sets, value=value, p=p)


def _unevenness(tables: Floats) -> tuple[float, float | None]:
    """Measure the first table, and test it against the others on Pearson's statistic.

    They are (1 + shuffles, contexts, foundations).
    """
    total = tables[0].sum()
    expected = tables.sum(axis=2, keepdims=True) * tables.sum(axis=1, keepdims=True) / total
    pearson = ((tables - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=(1, 2))
    value = float(np.abs(tables[0] - expected[0]).sum() / 2 / total)
    return value, p_of(pearson[0], pearson[1:])
