"""Warn where a run's wordings may not be different ways of asking one thing."""

from collections.abc import Iterator

import polars as pl

from folkways.core.problem import Problem
from folkways.core.request import Decoding, request_as_text
from folkways.core.wording import count, listing
from folkways.evaluation.workload import Workload


def about_prompts(workload: Workload) -> Iterator[Problem]:
    if workload.wordings == 1:
        return
    if unmatched := workload.task.settings.prompts.unmatched:
        message = (
            f"The prompts file changes {listing(unmatched)} in wording 0, and leaves other "
            "wordings as they are built in. If they no longer mean the same, change them too, "
            "under [wordings.1] and the tables after it."
        )
        yield Problem(kind="mixed_wordings", message=message)
    if alike := _probes_asked_alike(workload):
        message = (
            f"Some wordings of {listing(alike)} make the same request, so the figures seem to "
            "depend less on the wording than they do."
        )
        yield Problem(kind="same_wordings", message=message)


def about_replies(keys: pl.DataFrame) -> Iterator[Problem]:
    """Warn of a file of replies in which the wordings were put to different items."""
    cell = ["condition", "probe"]
    held = keys.group_by(*cell, "id").agg(_held=pl.col("wording").n_unique())
    every = keys.group_by(cell).agg(_every=pl.col("wording").n_unique())
    lacking = held.join(every, on=cell).filter(pl.col("_held") < pl.col("_every"))
    if ids := lacking["id"].unique().sort().to_list():
        message = (
            f"The file lacks some of its wordings for {count(len(ids), 'item')}, so a difference "
            "between wordings may be one between their items."
        )
        yield Problem(kind="uneven_wordings", ids=ids, message=message)


def _probes_asked_alike(workload: Workload) -> list[str]:
    """Find the probes whose first item is asked twice in the same words."""
    cell = ["condition", "probe"]
    firsts = workload.keys(samples=1).unique([*cell, "wording"], keep="first")
    alike = set()
    for (_, probe), keys in firsts.group_by(cell):
        requests = [request for _, request in workload.requests(keys, Decoding(1), None)]
        shown = {
            (request_as_text(one), *(id(part.media) for part in one.media)) for one in requests
        }
        if len(shown) < len(requests):
            alike.add(str(probe))
    return sorted(alike)
