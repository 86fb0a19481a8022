"""Results as flat tables."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from folkways.core.errors import InputError
from folkways.core.metric import Metric
from folkways.stats.slices import CROSS

SLICE_PREFIX = "slice_"
_ITEM_SUFFIX = "_item"

Labels = Mapping[str, str | None]
"""The cells that tell one run's rows from another's."""

_WHAT = dict.fromkeys(("name", "probe", "condition"), pl.String)
_FIGURES = {
    **dict.fromkeys(("value", "low", "high"), pl.Float64),
    **dict.fromkeys(("n", "clusters"), pl.Int64),
    "p": pl.Float64,
}
_SIDES = dict.fromkeys(("run", "against", "against_condition"), pl.String)
_OF_A_DIFFERENCE = {
    **dict.fromkeys(("p_unadjusted", "run_value", "against_value"), pl.Float64),
    "wordings": pl.Int64,
}


def metrics_table(runs: Sequence[tuple[Labels, Sequence[Metric]]]) -> pl.DataFrame:
    labels = {name: pl.String for own, _ in runs for name in own}
    rows = [{**own, **dict(row)} for own, metrics in runs for row in metrics]
    return _flat(rows, labels | _WHAT, _FIGURES)


def differences_table(differences: Sequence[Metric]) -> pl.DataFrame:
    return _flat([dict(row) for row in differences], _SIDES | _WHAT, _FIGURES | _OF_A_DIFFERENCE)


def replies_table(runs: Sequence[tuple[Labels, pl.DataFrame, pl.DataFrame]]) -> pl.DataFrame:
    """Join each run's replies to its items. A column has one meaning in all the runs."""
    taken = {name for labels, replies, _ in runs for name in (*labels, *replies.columns)}
    of_items = [name for _, _, items in runs for name in items.columns if name[0] != "_"]
    names = _free_names(of_items, taken - {"id"}, "{}" + _ITEM_SUFFIX)
    tables = []
    for labels, replies, items in runs:
        facts = items.select(items[name].alias(names[name]) for name in names if name in items)
        joined = replies.join(facts, on="id", how="left", maintain_order="left")
        first = [pl.lit(cell, pl.String).alias(name) for name, cell in labels.items()]
        tables.append(joined.select(*first, pl.all()))
    if not tables:
        return pl.DataFrame()
    return pl.concat(_without_mixed_lists(tables), how="diagonal_relaxed")


def as_pandas(table: pl.DataFrame) -> Any:
    try:
        import pandas  # noqa: F401
    except ImportError:
        raise InputError(
            "to_pandas needs pandas. Run `pip install pandas`, or use to_polars."
        ) from None
    return table.to_pandas()


def _flat(
    rows: Sequence[Mapping[str, Any]], first: Mapping[str, Any], last: Mapping[str, Any]
) -> pl.DataFrame:
    """Put a column for each slice between `first` and `last`. `by` names those that a row has."""
    sliced = [column for row in rows for column in row["slice"]]
    names = _free_names(sliced, {*first, "by", *last}, SLICE_PREFIX + "{}")
    columns = [pl.Series(name, [row[name] for row in rows], kind) for name, kind in first.items()]
    columns.append(pl.Series("by", [CROSS.join(row["slice"]) for row in rows], pl.String))
    for column, name in names.items():
        columns.append(pl.Series(name, [row["slice"].get(column) for row in rows], pl.String))
    columns += [pl.Series(name, [row[name] for row in rows], kind) for name, kind in last.items()]
    return pl.DataFrame(columns)


def _free_names(columns: Iterable[str], taken: Collection[str], pattern: str) -> dict[str, str]:
    """Keep each column's name, unless it is taken."""
    names = {column: column for column in columns}
    for column in [name for name in names if name in taken]:
        name = column
        while name in taken or name in names.values():
            name = pattern.format(name)
        names[column] = name
    return names


def _without_mixed_lists(tables: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    """Write lists as JSON where another run has single values, as `answer` may."""
    single = {name for one in tables for name, kind in one.schema.items() if not kind.is_nested()}
    written = []
    for table in tables:
        mixed = [name for name, kind in table.schema.items() if kind.is_nested() and name in single]
        written.append(table.with_columns(_as_json(table[name]) for name in mixed))
    return written


def _as_json(lists: pl.Series) -> pl.Series:
    cells = lists.to_list()
    texts = [None if cell is None else json.dumps(cell, ensure_ascii=False) for cell in cells]
    return pl.Series(lists.name, texts, pl.String)
