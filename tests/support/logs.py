"""Score the logs of other tools."""

from pathlib import Path

import polars as pl
from support.data import read_jsonl

import folkways

WRITTEN = Path(__file__).parents[1] / "data" / "harnesses" / "written"
QUIZ = pl.read_csv(WRITTEN / "quiz.csv")


def scored(folder, data, replies, task="choice", **options):
    """The stored replies. `data` is a path or a frame."""
    if isinstance(data, pl.DataFrame):
        data.write_csv(folder / "items.csv")
        data = folder / "items.csv"
    folkways.score(task, data, replies=replies, out=folder / "scored", overwrite=True, **options)
    return read_jsonl(folder / "scored" / "replies.jsonl")


def column(rows, name):
    return [row.get(name) for row in rows]
