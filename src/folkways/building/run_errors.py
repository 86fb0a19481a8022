"""--like-errors-of: read what a run got wrong."""

import logging
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from folkways.core.errors import InputError
from folkways.core.hashing import digest
from folkways.core.reply import Outcome
from folkways.core.wording import count
from folkways.storage.data_folder import Row
from folkways.storage.folder import Run

ERROR = "_error"
"""Of an item: the share of its replies that were wrong, refused or could not be read."""


@dataclass(frozen=True)
class RunErrors:
    items: list[Row]
    """Those that got a reply, in the order of their ids, each with its `ERROR`."""
    condition: str
    content_hash: str


def errors_of(run: Run, task: str, folder: Path) -> RunErrors:
    """Judge each item under the run's first condition. A request that failed says nothing."""
    if run.record.task != task:
        raise InputError(
            f"--like-errors-of: {folder} is a run of {run.record.task}, and a training set is "
            f"aimed by a run of {task}."
        )
    condition = run.record.settings.conditions[0]
    replies = run.replies.filter(
        pl.col("condition") == condition, pl.col("outcome") != Outcome.ERROR.value
    )
    errors = replies.group_by("id").agg((1 - pl.col("score").fill_null(0).mean()).alias(ERROR))
    items = run.items.join(errors, on="id").sort("id")
    if items.is_empty():
        raise InputError(
            f"--like-errors-of: every request of {folder} failed under the condition {condition}, "
            "so it shows nothing of the model. Repeat the run first."
        )
    if not items[ERROR].sum():
        raise InputError(
            f"--like-errors-of: {folder} has no errors under the condition {condition}, so there "
            "is nothing to aim at. Use --exclude alone, or a harder test."
        )
    if unanswered := len(run.items) - len(items):
        logging.getLogger("folkways").warning(
            "%s has no reply for %s, which play no part in the aim.",
            folder,
            count(unanswered, "item"),
        )
    content_hash = digest(run.record.data.hash, condition, items.select("id", ERROR).rows())
    return RunErrors(items.to_dicts(), condition, content_hash)
