"""What one data set shares with another: norms by meaning, pictures by their look, questions."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from folkways.config.groups import CostConfig, DataConfig
from folkways.core.errors import MediaError
from folkways.core.problem import Problem
from folkways.core.request import Media
from folkways.core.wording import count, listing, shorten
from folkways.data.dataset import Dataset
from folkways.data.near_duplicates import Fingerprint, alike, fingerprint
from folkways.engine.embedding import embed
from folkways.engine.engine import Engine
from folkways.judges.vocabulary.embedding import can_read
from folkways.loading.backends import open_engine
from folkways.loading.items import load_whole, log_warnings
from folkways.loading.judges import open_text_embedder
from folkways.models.base import Model, ModelSettings
from folkways.tasks.base import Task
from folkways.tasks.frames import OPTIONS
from folkways.text.fold import fold, says_something

SAME_MEANING = 0.62
"""The cosine similarity of embeddings from which two norms count as one."""
_SAME_WORDS = 0.6
"""The share of their words that two norms must have in common, if they cannot be embedded."""
BY_WORDS = "With no sentence model, norms are compared by their words and not their meaning."
_LONGEST_NORM = 90
_FILES_SHOWN = 3
_THREADS = 4

Norm = tuple[str, str]
"""A country and a text, as an adapter's record stores them."""
Vector = NDArray[np.float32]


def find_leaks(
    task: Task, dataset: Dataset, other: DataConfig, embedder: str | None, settings: ModelSettings
) -> list[Problem]:
    """Load another data set of the same task, and find what `dataset` shares with it.

    The `ids` of each problem are those of the items in `dataset`.
    """
    theirs = load_whole(task, other, needs_media=True)
    log_warnings(theirs.source.warnings)
    model = None
    if has_norms(dataset.frame):
        model = open_text_embedder(embedder, settings)
        if not model:
            logging.getLogger("folkways").warning(BY_WORDS)
        _warn_of_unnamed_norms(dataset)
        _warn_of_unnamed_norms(theirs)
    with open_engine(CostConfig()) as engine:
        norms = list(_norm_leaks(dataset, theirs, model, engine))
    return [*norms, *_picture_leaks(dataset, theirs), *_question_leaks(dataset, theirs)]


def has_norms(items: pl.DataFrame) -> bool:
    return {"norm", "country"} <= set(items.columns)


def norms_of(items: pl.DataFrame) -> list[Norm]:
    """List the distinct norms that the items name, in order."""
    if not has_norms(items):
        return []
    found = items.select("country", "norm").drop_nulls().unique().sort("*").rows()
    return [(country, text) for country, text in found if says_something(text)]


def shared_norms(
    mine: Sequence[Norm], theirs: Sequence[Norm], embedder: Model | None, engine: Engine
) -> dict[Norm, Norm]:
    """Map each of my norms that they have too to theirs. Another country's is another norm."""
    return matching_norms(
        mine, theirs, embeddings(texts_to_compare(mine, theirs), embedder, engine)
    )


def texts_to_compare(mine: Sequence[Norm], theirs: Sequence[Norm]) -> list[str]:
    """List the texts of the countries that both have."""
    countries = _by_country(mine).keys() & _by_country(theirs).keys()
    return sorted({text for country, text in (*mine, *theirs) if country.casefold() in countries})


def matching_norms(
    mine: Sequence[Norm], theirs: Sequence[Norm], vectors: Mapping[str, Vector]
) -> dict[Norm, Norm]:
    """Do as `shared_norms` does, with embeddings that are at hand."""
    my_norms = _by_country(mine)
    their_norms = _by_country(theirs)
    words = {text: set(fold(text)) for text in texts_to_compare(mine, theirs)}
    shared: dict[Norm, Norm] = {}
    for country in my_norms.keys() & their_norms.keys():
        shared |= _matches(my_norms[country], their_norms[country], words, vectors)
    return shared


def _by_country(norms: Sequence[Norm]) -> dict[str, list[Norm]]:
    groups: dict[str, list[Norm]] = {}
    for country, text in norms:
        groups.setdefault(country.casefold(), []).append((country, text))
    return groups


def embeddings(texts: Sequence[str], embedder: Model | None, engine: Engine) -> dict[str, Vector]:
    """Embed those of the texts that the model can read."""
    if embedder is None:
        return {}
    readable = [text for text in texts if can_read(embedder, text)]
    if not readable:
        return {}
    return dict(zip(readable, embed(readable, embedder, engine, "Embedding norms"), strict=True))


def _matches(
    mine: Sequence[Norm],
    theirs: Sequence[Norm],
    words: Mapping[str, set[str]],
    vectors: Mapping[str, Vector],
) -> dict[Norm, Norm]:
    """Match one country's norms: by meaning where both have an embedding, or else by words."""
    embedded = [(country, text) for country, text in theirs if text in vectors]
    not_embedded = [(country, text) for country, text in theirs if text not in vectors]
    matrix = np.array([vectors[text] for _, text in embedded])

    matches = {}
    for country, text in mine:
        compared_by_words = theirs
        if text in vectors and embedded:
            similarities = matrix @ vectors[text]
            if similarities.max() >= SAME_MEANING:
                matches[country, text] = embedded[int(similarities.argmax())]
                continue
            compared_by_words = not_embedded
        for their_country, their_text in compared_by_words:
            in_both = words[text] & words[their_text]
            in_either = words[text] | words[their_text]
            if len(in_both) >= _SAME_WORDS * len(in_either):
                matches[country, text] = (their_country, their_text)
    return matches


def _warn_of_unnamed_norms(dataset: Dataset) -> None:
    if not has_norms(dataset.frame):
        return
    if unnamed := dataset.frame["norm"].null_count():
        logging.getLogger("folkways").warning(
            "%s names no norm for %s.", dataset.source.name, count(unnamed, "item")
        )


def _norm_leaks(
    mine: Dataset, theirs: Dataset, embedder: Model | None, engine: Engine
) -> Iterator[Problem]:
    if not (has_norms(mine.frame) and has_norms(theirs.frame)):
        return
    shared = shared_norms(norms_of(mine.frame), norms_of(theirs.frame), embedder, engine)
    ids_by_norm = mine.frame.group_by("country", "norm").agg("id").sort("country", "norm")
    for country, text, ids in ids_by_norm.rows():
        if (country, text) not in shared:
            continue
        _, their_text = shared[country, text]
        message = (
            f"{country}'s norm '{shorten(text, _LONGEST_NORM)}' is in {theirs.source.name} too, "
            f"as '{shorten(their_text, _LONGEST_NORM)}'."
        )
        yield Problem(kind="leak_norm", ids=ids, message=message)


def _picture_leaks(mine: Dataset, theirs: Dataset) -> Iterator[Problem]:
    my_names, my_fingerprints = _fingerprints(mine)
    their_names, their_fingerprints = _fingerprints(theirs)
    copies: dict[str, list[str]] = {}
    for my_index, their_index in alike(my_fingerprints, their_fingerprints):
        their_file = theirs.media[their_names[their_index]]
        copies.setdefault(my_names[my_index], []).append(their_file.name)
    for name, their_files in copies.items():
        message = (
            f"The picture {mine.media[name].name} is in {theirs.source.name} too, as "
            f"{listing(their_files, _FILES_SHOWN)}."
        )
        ids = mine.frame.filter(mine.showing([name]))["id"].to_list()
        yield Problem(kind="leak_picture", ids=ids, message=message)


def _question_leaks(mine: Dataset, theirs: Dataset) -> Iterator[Problem]:
    tested = _bare_questions(theirs)
    for (question, options), ids in _bare_questions(mine).items():
        if (question, options) in tested:
            shown = shorten(question, _LONGEST_NORM)
            message = f"The question '{shown}' is in {theirs.source.name} too."
            yield Problem(kind="leak_question", ids=ids, message=message)


def _bare_questions(dataset: Dataset) -> dict[tuple[str, frozenset[str]], list[str]]:
    """Group the ids of the items that show nothing by their question and options."""

    def plain(text: str | None) -> str:
        return " ".join((text or "").casefold().split())

    ids: dict[tuple[str, frozenset[str]], list[str]] = {}
    for item in dataset.items():
        question = item.cells.get("question")
        if isinstance(question, str) and not any(item[name] for name in dataset.shown_columns):
            options = frozenset(map(plain, item.cells.get(OPTIONS) or ()))
            ids.setdefault((plain(question), options), []).append(item["id"])
    return ids


def _fingerprints(dataset: Dataset) -> tuple[list[str], list[Fingerprint]]:
    """Return the names of the pictures that can be read, and the fingerprint of each."""
    names = [name for name, kind in dataset.references().items() if kind == "picture"]
    found = fingerprints({name: dataset.media[name] for name in names if name in dataset.media})
    return list(found), list(found.values())


def fingerprints(pictures: Mapping[str, Media]) -> dict[str, Fingerprint]:
    """Take the fingerprint of each picture that can be read."""

    def if_readable(media: Media) -> Fingerprint | None:
        with suppress(MediaError):  # `check` reports these
            return fingerprint(media)
        return None

    with ThreadPoolExecutor(_THREADS) as pool:
        results = zip(pictures, pool.map(if_readable, pictures.values()), strict=True)
        return {name: result for name, result in results if result}
