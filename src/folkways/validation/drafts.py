"""What `check` says of a data set that has a card: what it lacks, and what is left to people."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from folkways.core.errors import InputError
from folkways.core.paths import expand_home
from folkways.core.problem import Problem
from folkways.core.wording import count, listing
from folkways.data.dataset import Dataset
from folkways.data.frames import held_frame
from folkways.data.tables.schema import Column
from folkways.storage.card import Card, Yield, read_card, shortfalls
from folkways.storage.card_text import unconfirmed_in_words
from folkways.storage.data_folder import culture_of
from folkways.storage.review import REJECTED, is_marked
from folkways.tasks.base import Task
from folkways.tasks.registry import find_part


def draft_columns(task: Task, data: str) -> list[Column]:
    """Give the task's columns. In a set with a card, those that raters fill in may be empty."""
    path = expand_home(data)
    has_card = not held_frame(data) and read_card(path.parent if path.is_file() else path)
    left = _left_to_raters(task) if has_card else ()
    return [replace(one, may_be_empty=True) if one.name in left else one for one in task.columns]


def card_problems(dataset: Dataset, task: Task) -> Iterator[Problem]:
    card = read_card(dataset.source.folder) if dataset.source.folder else None
    if card is None:
        return
    items = dataset.frame
    if card.unconfirmed:
        yield Problem(kind="unconfirmed", message=unconfirmed_in_words(card))
    yield from _unfilled(items, task)
    if REJECTED in items.columns:
        ids = [name for name, cell in items.select("id", REJECTED).rows() if is_marked(cell)]
        if ids:
            message = (
                f"A run would include {count(len(ids), 'item')} marked as rejected. Repeat the "
                "build to take them out."
            )
            yield Problem(kind="rejected", ids=ids, message=message)
    if not dataset.left_out:
        yield from shortfalls(list(_yields_now(card, items, task)))


def _left_to_raters(task: Task) -> Sequence[str]:
    with suppress(InputError):  # a task need not have a form
        return list(find_part(task.name, "form").filled_by_raters)
    return ()


def _unfilled(items: pl.DataFrame, task: Task) -> Iterator[Problem]:
    required = [one.name for one in task.columns if one.required and not one.may_be_empty]
    empty = [name for name in required if name in items.columns and items[name].has_nulls()]
    if empty:
        ids = items.filter(pl.any_horizontal(pl.col(empty).is_null()))["id"].to_list()
        message = (
            f"Raters must still fill in {listing(empty)} for {count(len(ids), 'item')}, before "
            "the set can be run. Make a study with `folkways rate new`."
        )
        yield Problem(kind="unfilled", ids=ids, message=message)


def _yields_now(card: Card, items: pl.DataFrame, task: Task) -> Iterator[Yield]:
    """Count the table as it is now. A card with no targets is held to the labels of the others."""
    named = items.select(name for name in ("id", "country", "context") if name in items.columns)
    cultures = [culture_of(row) for row in named.iter_rows(named=True)]
    labels = items["label"].to_list() if "label" in items.columns else [None] * len(cultures)
    sizes = Counter(cultures)
    counts = Counter(zip(cultures, labels, strict=True))
    known = sorted(set(filter(None, labels)))
    even = dict.fromkeys(known if task.layout.labels else (), 1)
    unplanned = [
        Yield(culture=name, target=0, items=0, label_targets=even) for name in sorted(sizes)
    ]
    for one in card.yields or unplanned:
        now = sizes[one.culture]
        placeholders = max(one.short - max(one.target - one.items, 0), 0)
        yield one.model_copy(
            update={
                "items": now,
                "short": min(max(one.target - now, 0) + placeholders, one.target),
                "labels": {label: counts[one.culture, label] for label in known},
            }
        )
