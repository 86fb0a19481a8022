"""Join items into clusters."""

from collections.abc import Sequence

import polars as pl


def joined(keys_by_row: Sequence[Sequence[str]]) -> pl.Series:
    """Name each row's cluster: the rows that share a key, directly or through others.

    Every row has a key or more, and a cluster is named by the least of its keys.
    """
    from scipy.cluster.hierarchy import DisjointSet  # slow to load, and vqa needs none of it

    sets = DisjointSet(key for keys in keys_by_row for key in keys)
    for first, *others in keys_by_row:
        for key in others:
            sets.merge(first, key)
    names: dict[str, str] = {}
    for subset in sets.subsets():
        names |= dict.fromkeys(subset, min(subset))
    return pl.Series([names[keys[0]] for keys in keys_by_row], dtype=pl.String)


def merged(clusters: pl.Series, ties: pl.Series) -> pl.Series:
    """Merge the clusters whose rows have the same value in `ties`."""
    rows = zip(clusters.cast(pl.String), ties, strict=True)
    return joined([[own, f"{ties.name}:{tie}"] if tie else [own] for own, tie in rows])
