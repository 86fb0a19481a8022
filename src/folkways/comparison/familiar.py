"""Mark the test items that training made familiar, by their norms or their pictures' look."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from folkways.comparison.pairing import Side
from folkways.config.groups import CostConfig
from folkways.loading.backends import open_engine
from folkways.loading.judges import open_text_embedder
from folkways.loading.leaks import BY_WORDS, Norm, embeddings, matching_norms, norms_of
from folkways.models.base import ModelSettings
from folkways.storage.learned import PICTURES, SEEN
from folkways.storage.training_record import AdapterInfo
from folkways.tasks.base import Task

GENERATED = ("generated", "edited")


class SeenNorms:
    """Marks a test's norms, once for all the trainings that had the same ones."""

    def __init__(self, items: pl.DataFrame) -> None:
        self._items = items
        self._tables: dict[frozenset[Norm], pl.DataFrame] = {}

    def marked(self, side: Side, adapter: AdapterInfo) -> Side:
        """Add the slice `SEEN`, if both the test and the training name their norms."""
        if not adapter.norms or not (tested := norms_of(self._items)):
            return side
        trained = frozenset(adapter.norms)
        if trained not in self._tables:
            rows = [(*norm, mark) for norm, mark in _marks(tested, adapter.norms).items()]
            schema = dict.fromkeys(("country", "norm", SEEN), pl.String)
            self._tables[trained] = pl.DataFrame(rows, schema, orient="row")
        joined = side.rows.drop(SEEN, strict=False).join(
            self._tables[trained], on=["country", "norm"], how="left", maintain_order="left"
        )
        return _with_slice(side, joined, SEEN)


def has_sources(task: Task) -> bool:
    return any(column.name == "source" for column in task.columns)


def with_picture_kinds(side: Side, task: Task, adapter: AdapterInfo) -> Side:
    """Add the slice `PICTURES`, if the test or the training has generated ones."""
    if not has_sources(task) or "source" not in side.rows.columns:
        return side
    source = pl.col("source").cast(pl.String).str.to_lowercase()
    is_generated = source.is_in(GENERATED)
    if not (was_on_generated(adapter) or side.rows.select(is_generated.any()).item()):
        return side
    # An empty cell gets a word too, or its pair would pass for what its other half is.
    kind = pl.when(source.is_null()).then(pl.lit("unknown"))
    named = kind.when(is_generated).then(pl.lit("generated")).otherwise(pl.lit("real"))
    return _with_slice(side, side.rows.with_columns(named.alias(PICTURES)), PICTURES)


def was_on_generated(adapter: AdapterInfo) -> bool:
    return any(source.lower() in GENERATED for source in adapter.sources)


def _with_slice(side: Side, rows: pl.DataFrame, name: str) -> Side:
    return replace(side, rows=rows, slices=list(dict.fromkeys([*side.slices, name])))


def _marks(tested: Sequence[Norm], trained: Sequence[Norm]) -> dict[Norm, str]:
    """Match norms by their meaning, where their very words do not settle it."""
    known = set(trained)
    countries = {country.casefold() for country, _ in trained}
    texts = {text for _, text in trained}
    marks = {}
    for country, text in tested:
        if (country, text) in known:
            marks[country, text] = "seen"
        elif text in texts and country.casefold() not in countries:
            marks[country, text] = "elsewhere"
    if not (rest := [norm for norm in tested if norm not in marks]):
        return marks

    embedder = open_text_embedder(None, ModelSettings())
    if embedder is None:
        logging.getLogger("folkways").warning(BY_WORDS)
    with open_engine(CostConfig()) as engine:
        vectors = embeddings(sorted(texts | {text for _, text in rest}), embedder, engine)
    marks |= dict.fromkeys(matching_norms(rest, trained, vectors), "seen")
    rest = [norm for norm in rest if norm not in marks]
    anywhere = matching_norms(_placeless(rest), _placeless(trained), vectors)
    return marks | {norm: "elsewhere" if ("", norm[1]) in anywhere else "unseen" for norm in rest}


def _placeless(norms: Sequence[Norm]) -> list[Norm]:
    return sorted({("", text) for _, text in norms})
