"""Find the columns that --by and --gap-by name."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import polars as pl

from folkways.core.errors import InputError, unknown
from folkways.data.tables.schema import column_name
from folkways.stats.slices import CROSS
from folkways.tasks.base import Task
from folkways.tasks.frames import RESERVED


class Slicing(NamedTuple):
    columns: list[str]
    """Every column that was named, alone or crossed."""
    crossings: list[str]


def read_by(
    typed: Sequence[str], task: Task, items: pl.DataFrame, given: Collection[str]
) -> Slicing:
    """Read the values of --by, such as facet and country*facet."""
    columns: list[str] = []
    crossings: list[str] = []
    for text in typed:
        names = [slice_column("--by", part, task, items, given) for part in text.split(CROSS)]
        # Every figure is kept apart by such a column anyway.
        names = [name for name in dict.fromkeys(names) if name != task.layout.stratify_by]
        columns += names
        if len(names) > 1 and set(names) not in (set(one.split(CROSS)) for one in crossings):
            crossings.append(CROSS.join(names))
    return Slicing(list(dict.fromkeys(columns)), crossings)


def slice_column(
    flag: str, typed: str, task: Task, items: pl.DataFrame, given: Collection[str]
) -> str:
    """Name a column of text, among those that the table has `given` or the task slices by."""
    name = column_name(typed)
    texts = [column for column, kind in items.schema.items() if kind == pl.String]
    usable = [column for column in texts if column in given or column in task.slices]
    if name not in usable:
        raise unknown(f"column for {flag}", typed, usable)
    if name in (*RESERVED, *task.layout.scores):
        raise InputError(f"{flag} {typed}: replies have a column of that name. Rename the data's.")
    return name
