"""Pairs: their checks and their clusters."""

from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from folkways.core.errors import MediaError
from folkways.core.problem import Problem
from folkways.core.wording import count, listing, shorten
from folkways.data.dataset import Dataset
from folkways.data.tables.read import Table
from folkways.stats.clusters import joined
from folkways.text.fold import fold, says_something

IS_PAIRED = pl.col("pair").is_not_null()
PAIRING = pl.when(IS_PAIRED).then(pl.col("label").sort().str.join("+").over("pair"))
"""The two labels of a row's pair, such as "avoid+follow"."""

_MAX_LABEL_SHARE = 0.6
_MIN_PICTURES_FOR_BALANCE = 4


def flag_broken(table: Table) -> None:
    """Note a fault for each pair that is not two rows of one country."""

    def flag(is_broken: pl.Expr, problem: str, remedy: str) -> None:
        def describe(pair: str) -> tuple[str, str]:
            return f"the pair '{shorten(pair)}' {problem}", remedy

        table.flag(IS_PAIRED & is_broken, "pair", describe, "broken_pair")

    rows = pl.len().over("pair")
    countries = pl.col("country").drop_nulls().n_unique().over("pair")
    flag(rows == 1, "has only this row", "Add its twin, or empty this cell")
    flag(rows > 2, "has more than two rows", "Give each pair its own name")
    flag(countries > 1, "spans countries", "Give both rows one country")


def clusters(items: pl.DataFrame) -> pl.Series:
    """Name each row's cluster: the rows that share a norm or a pair, directly or through others."""
    keys_by_row = []
    for norm, pair, image in items.select("norm", "pair", "image").iter_rows():
        keys = []
        if says_something(norm or ""):
            keys.append(f"norm:{' '.join(fold(norm))}")
        if pair:
            keys.append(f"pair:{pair}")
        keys_by_row.append(keys or [f"image:{image}"])
    return joined(keys_by_row)


def data_problems(dataset: Dataset) -> Iterator[Problem]:
    """Find what is legal but suspect in a data set of pairs."""
    yield from _identical_halves(dataset)
    yield from _unpaired(dataset.frame)
    yield from _label_imbalance(dataset.frame)


def _identical_halves(dataset: Dataset) -> Iterator[Problem]:
    digests = {}
    for reference in set(dataset.references()) & set(dataset.media):
        with suppress(MediaError):
            digests[reference] = dataset.media[reference].digest()
    for kind, what, column in (
        ("identical_twins", "picture", pl.col("image").replace(digests)),
        ("identical_descriptions", "description", pl.col("description").str.to_lowercase()),
        ("same_label", "label", pl.col("label")),
    ):
        is_same = (column.count() == 2) & (column.n_unique() == 1)
        ids = dataset.frame.filter(IS_PAIRED & is_same.over("pair"))["id"].to_list()
        if ids:
            message = f"Both halves have the same {what} in {count(len(ids) // 2, 'pair')}."
            yield Problem(kind=kind, ids=ids, message=message)


def _unpaired(items: pl.DataFrame) -> Iterator[Problem]:
    singles = items.filter(~IS_PAIRED)["id"].to_list()
    if 0 < len(singles) < len(items):
        message = f"pair_accuracy leaves out {count(len(singles), 'picture')} without a pair."
        yield Problem(kind="unpaired", ids=singles, message=message)


def _label_imbalance(items: pl.DataFrame) -> Iterator[Problem]:
    pictures = pl.len().over("country")
    is_dominant = pl.len().over("country", "label") > _MAX_LABEL_SHARE * pictures
    dominant = items.filter(is_dominant, pictures >= _MIN_PICTURES_FOR_BALANCE)
    countries = dominant["country"].unique().sort()
    if len(countries):
        message = (
            f"One label has over {_MAX_LABEL_SHARE:.0%} of the pictures in {listing(countries)}, "
            "so a fixed answer scores well there."
        )
        yield Problem(kind="label_imbalance", message=message)
