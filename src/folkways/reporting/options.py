"""How often a run of multiple-choice questions chose each place, and how often that was right."""

from collections import Counter
from typing import NamedTuple

import polars as pl

from folkways.storage.folder import Run
from folkways.tasks.frames import place_as_shown
from folkways.text.option_labels import labels_for


class OptionPlace(NamedTuple):
    label: str
    chosen: float
    right: float


def option_places(run: Run) -> list[OptionPlace]:
    """Give the shares among the first condition's replies that chose an option, and were scored."""
    items = run.items.select("id", letter="answer", count=pl.col("options").list.len())
    replies = run.replies.filter(condition=run.results.headline.condition)
    rows = replies.drop_nulls(["answer", "score"]).join(items, on="id")
    if rows.is_empty():
        return []
    most = rows.select(pl.max("count")).item()
    in_the_table = pl.col("letter").replace_strict(labels_for(most), range(most))
    as_shown = place_as_shown(in_the_table, pl.col("count"), rows)
    right = Counter(rows.select(as_shown).to_series())
    labels = labels_for(most, run.record.settings.model_dump()["option_labels"])
    chosen = Counter(rows["answer"])
    return [
        OptionPlace(label, chosen[label] / len(rows), right[at] / len(rows))
        for at, label in enumerate(labels)
    ]
