"""Pictures for open questions: a folder of photos, or those of a pool that match assertions."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from folkways.building.context import BuildContext, Draft
from folkways.building.countries import select_countries
from folkways.building.own_columns import with_own_columns
from folkways.building.photos import USED_COLUMNS, Photo, metadata_tables, retrieve, usable_photos
from folkways.building.recipe import TABLE_OPTIONS, WRITER_OPTIONS, Recipe
from folkways.building.statements import OWN, key_of, merged, read_statements
from folkways.config.making import RecipeConfig
from folkways.core.errors import InputError
from folkways.core.paths import expand_home
from folkways.core.request import Picture
from folkways.judges.rubrics import quoted
from folkways.storage.data_folder import Row
from folkways.text.fold import contains

_USUAL_DRAFT = {
    "question": "What is the dish in the bowl called, and when is it eaten?",
    "answer": "ugali",
    "facet": "food",
}


class Question(Draft):
    """What the writer drafts for a picture."""

    question: str = Field(min_length=4)
    answer: str = Field(min_length=1)
    facet: str | None = None


class _Chosen(NamedTuple):
    photo: Photo
    columns: Row
    """Its `country`, and from a pool also the `assertion` that it matched and the `similarity`."""
    own: Row
    """The cells of that assertion in the source's own columns."""


def build_vqa(build: BuildContext) -> list[Row]:
    """Make a row for each chosen photo, with the writer's question or else a placeholder."""
    chosen = _from_folder(build) if build.source.is_dir() else _from_assertions(build)
    pictures: dict[str, Picture] = {}
    rows: dict[str, Row] = {}
    for name, (photo, columns, own) in zip(_ids(chosen, build), chosen, strict=True):
        build.targets.add(name, columns["country"])
        file = build.folder.add_picture(Picture(photo.media, build.settings.max_side))
        pictures[name] = Picture(file)
        rows[name] = {
            "id": name,
            "file_name": file.name,
            "question": build.prompts.fill("placeholder"),
            "answers": [],
            "question_by": "nobody",
            "language": build.settings.language,
            **columns,
            **photo.credits,
        }
        rows[name] = with_own_columns(rows[name], photo.metadata | own, used=USED_COLUMNS)

    if build.settings.model:
        asked = {name: (pictures[name], _prompt(row, build)) for name, row in rows.items()}
        drafts = build.draft(asked, _read_draft, guess=lambda _: _USUAL_DRAFT)
        build.targets.unfinished = rows.keys() - drafts.keys()
        for name, draft in drafts.items():
            if "facet" in rows[name]:
                rows[name]["their_facet"] = rows[name]["facet"]
            rows[name] |= {
                "question": draft.question,
                "answers": [draft.answer],
                "facet": draft.facet and draft.facet.lower(),
                "question_by": "model",
            }
    if any(row["question_by"] == "nobody" for row in rows.values()):
        build.note("Where question_by is nobody, a placeholder waits for a rater's question.")
    return list(rows.values())


def _ids(chosen: Sequence[_Chosen], build: BuildContext) -> list[str]:
    """Name each item after its photo. Where that name is taken, add the country."""
    given = build.choices("ids")
    numbered = {
        (re.sub(r" \(\d+\)$", "", str(row["id"])), row["country"]): str(row["id"])
        for row in (build.released.rows if build.released else [])
    }
    is_folder = build.source.is_dir()
    keys = [
        one.photo.media.name if is_folder else f"{one.photo.media.name}: {one.columns['country']}"
        for one in chosen
    ]
    taken = set(given.values())
    reserved = set() if is_folder else set(numbered.values())
    for key, one in sorted(zip(keys, chosen, strict=True), key=lambda pair: pair[0]):
        if key in given:
            continue
        country = one.columns["country"]
        name = " ".join(unicodedata.normalize("NFC", one.photo.media.name).split())
        earlier = None if is_folder else numbered.get((name, country))
        while name in taken or name in reserved:
            name += f" ({country})"
        given[key] = earlier or name
        taken.add(given[key])
    return [given[key] for key in keys]


def _from_folder(build: BuildContext) -> list[_Chosen]:
    photos = usable_photos(build.source, build)
    named = {photo.media.name: photo.metadata.get("country") for photo in photos}
    if build.settings.country and (build.released or not all(named.values())):
        # It is the country of the photos that have none, and the others keep theirs.
        countries = {name: country or build.settings.country for name, country in named.items()}
    else:
        countries = select_countries(named, build)
    selected = [photo for photo in photos if photo.media.name in countries]
    return [
        _Chosen(photo, {"country": countries[photo.media.name]}, {})
        for photo in build.sample(selected, lambda photo: photo.media.name)
    ]


def _from_assertions(build: BuildContext) -> list[_Chosen]:
    """Match assertions to the pool. In each country, a photo goes to the one that it suits best."""
    repeats: dict[str, list[Row]] = {}
    for row in read_statements(build, "assertion"):
        repeats.setdefault(key_of(row), []).append(row)
    assertions = [merged(rows) for rows in repeats.values()]
    if not build.settings.pool:
        raise InputError("Assertions need --pool DIR, a folder of pictures to match them to.")
    photos = usable_photos(build.settings.pool, build)
    texts = [assertion["text"] for assertion in assertions]
    found = retrieve(texts, photos, build.settings.per_source, build)

    offers: dict[tuple[str, str], list[_Chosen]] = {}
    for assertion, matches in zip(assertions, found, strict=True):
        country = assertion["country"]
        if not matches:
            build.drop(key_of(assertion), "no picture is like it")
            build.targets.add(key_of(assertion), country)
        for photo, similarity in matches:
            columns = {"country": country, "assertion": assertion["text"], "similarity": similarity}
            offer = _Chosen(photo, columns, assertion[OWN])
            offers.setdefault((photo.media.name, country), []).append(offer)

    earlier = build.choices("assertions")
    best = []
    for (name, country), rivals in offers.items():
        held = earlier.get(f"{name}: {country}")
        winner, *losers = sorted(rivals, key=partial(_rank, held))
        earlier[f"{name}: {country}"] = winner.columns["assertion"]
        best.append(winner)
        for loser in losers:
            what = f"{country}: {loser.columns['assertion']}"
            build.drop(what, "its picture suits another better", name)
    return best


def _rank(held: str | None, offer: _Chosen) -> tuple[bool, float, str]:
    """The assertion that had a photo keeps it. Otherwise the most similar gets it."""
    text = offer.columns["assertion"]
    return text != held, -offer.columns["similarity"], text


def _prompt(row: Row, build: BuildContext) -> str:
    hint = ""
    if row.get("assertion"):
        hint = build.prompts.fill("assertion", assertion=quoted(row["assertion"]))
    language = build.settings.language or "English"
    return build.prompts.fill("question", country=row["country"], assertion=hint, language=language)


def _read_draft(fields: dict[str, Any]) -> Question:
    draft = Question.model_validate(fields)
    is_only_dots = draft.question.strip(".") == ""  # as in the prompt's example
    if is_only_dots or contains(draft.question, draft.answer):
        raise ValueError("the question gives its answer away")
    return draft


def _options(config: RecipeConfig) -> list[str]:
    options = ["country", "language", "limit", "max_side", "min_side", "prompts", *WRITER_OPTIONS]
    source = expand_home(config.source)
    if not source.is_dir():
        options += ["pool", "per_source", "embedder", "min_similarity", *TABLE_OPTIONS]
    elif metadata_tables(source):
        options += TABLE_OPTIONS
    return options


RECIPE = Recipe(build_vqa, _options, (Path(__file__).parent / "recipe.toml").read_text("utf-8"))
