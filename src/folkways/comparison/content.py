"""Find the items that two runs have under one id, and that are not the same item."""

import polars as pl

from folkways.storage.folder import Run
from folkways.tasks.base import Task


def changed_items(one: Run, other: Run, task: Task) -> list[str]:
    """List the shared ids whose question, answer, norm or picture differs between the runs.

    A picture is known by its file's name, as a run keeps no hash for each.
    """
    data = one.record.data
    if data.hash == other.record.data.hash:
        return []
    has_same_media = data.media_hash is not None and data.media_hash == other.record.data.media_hash
    only_sorting = set(task.slices) - {task.layout.culture, "label"}
    cells = []
    for column in task.columns:
        name = column.name
        is_media = column.kind in ("picture", "video")
        kinds = {run.items.schema.get(name) for run in (one, other)}
        if len(kinds) > 1 or None in kinds or name in (*only_sorting, task.layout.group):
            continue
        if not is_media:
            cells.append(pl.col(name))
        elif not has_same_media:
            cells.append(pl.col(name).cast(pl.String).str.extract(r"([^/\\]*)$"))
    if not cells:
        return []
    mine, theirs = (run.items.select("id", content=pl.struct(cells)) for run in (one, other))
    both = mine.join(theirs, on="id", suffix="_other", maintain_order="left")
    return both.filter(pl.col("content").ne_missing(pl.col("content_other")))["id"].to_list()
