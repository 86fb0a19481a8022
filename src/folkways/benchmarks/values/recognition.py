"""The context probe: does the model see which context a picture shows?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import polars as pl

from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.contexts import DIMENSION_OF
from folkways.core.reply import Reading
from folkways.data.countries import country_code
from folkways.stats.measure import Measure
from folkways.tasks.base import Said
from folkways.tasks.frames import OFFERED
from folkways.text.labels import Label, LabelReader
from folkways.text.phrases import literal

_TOO_COMMON = {"the", "a", "of", "and", "in", "north", "south", "east", "west", "united", "new"}


def read(said: Said, refusals: tuple[str, ...]) -> Reading:
    """Find the context that a reply names. Like every answer of this task, it comes as a list."""
    text = said.text.replace("U.S.", "US")
    reading = _reader(said.options, refusals).read(text, said.is_cut, said.languages)
    return replace(reading, answer=(str(reading.answer),)) if reading.answer else reading


@lru_cache(maxsize=64)
def _reader(contexts: Sequence[str], refusals: Sequence[str]) -> LabelReader:
    # Beside a user's "upper middle income", "middle class" no longer names one context.
    are_published = set(contexts) <= set(DIMENSION_OF)
    labels = {
        context: Label([context, *_own_words(context, contexts)], [literal(context)], are_published)
        for context in contexts
    }
    return LabelReader(labels, refusals)


def _own_words(context: str, contexts: Sequence[str]) -> list[str]:
    """A word that only one context has names it too, as "low" does."""
    if country_code(context):  # North Africa is not South Africa
        return []
    others = {word for other in contexts if other != context for word in other.lower().split()}
    return [word for word in context.lower().split() if word not in others | _TOO_COMMON]


def accuracy(cell: Cell) -> Iterator[Measure]:
    rows = cell.replies.filter(probe="context")
    if len(rows):
        measure = Measure.mean("context_accuracy", rows, pl.col("score"))
        yield replace(measure, within={"dimension": cell.dimension})


def chance(cell: Cell) -> Iterator[Measure]:
    for measure in accuracy(cell):
        guess = pl.when(pl.col("score").is_not_null()).then(pl.col("_weight") / pl.col(OFFERED))
        rows = measure.rows.with_columns(condition=pl.lit("baseline:chance"), _value=guess)
        yield replace(measure, rows=rows, has_interval=False, only_by=("context",))
