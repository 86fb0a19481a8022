"""Pictures for open questions: a folder of photos, or those of a pool that match assertions."""

import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from folkways.building.context import BuildContext, Draft
from folkways.building.photos import Photo, metadata_tables, retrieve, usable_photos
from folkways.building.recipe import TABLE_OPTIONS, WRITER_OPTIONS, Recipe
from folkways.building.statements import key_of, read_statements
from folkways.config.making import RecipeConfig
from folkways.core.errors import InputError
from folkways.core.paths import expand_home
from folkways.core.request import Picture
from folkways.judges.rubrics import quoted
from folkways.storage.data_folder import Row
from folkways.text.fold import contains


class Question(Draft):
    """What the writer drafts for a picture."""

    question: str = Field(min_length=4)
    answer: str = Field(min_length=1)
    facet: str | None = None


class _Chosen(NamedTuple):
    photo: Photo
    columns: Row
    """Its `country`, and from a pool also the `assertion` that it matched and the `similarity`."""


def build_vqa(build: BuildContext) -> list[Row]:
    """Make a row for each chosen photo, with the writer's question or else a placeholder."""
    chosen = _from_folder(build) if build.source.is_dir() else _from_assertions(build)
    pictures: dict[str, Picture] = {}
    rows: dict[str, Row] = {}
    for photo, columns in chosen:
        name = " ".join(unicodedata.normalize("NFC", photo.media.name).split())
        if name in rows:
            name += f" ({len(rows) + 1})"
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

    if build.settings.model:
        asked = {name: (pictures[name], _prompt(row, build)) for name, row in rows.items()}
        for name, draft in build.draft(asked, _read_draft).items():
            rows[name] |= {
                "question": draft.question,
                "answers": [draft.answer],
                "facet": draft.facet and draft.facet.lower(),
                "question_by": "model",
            }
    if any(row["question_by"] == "nobody" for row in rows.values()):
        build.note("Where question_by is nobody, a placeholder waits for a rater's question.")
    return list(rows.values())


def _from_folder(build: BuildContext) -> list[_Chosen]:
    photos = usable_photos(build.source, build)
    chosen = []
    for photo in build.sample(photos, lambda photo: photo.media.name):
        country = photo.metadata.get("country") or build.require_country()
        chosen.append(_Chosen(photo, {"country": country}))
    return chosen


def _from_assertions(build: BuildContext) -> list[_Chosen]:
    """Match assertions to the pool. In each country, a photo goes to the one that it suits best."""
    assertions = read_statements(build, "assertion")
    if not build.settings.pool:
        raise InputError("Assertions need --pool DIR, a folder of pictures to match them to.")
    photos = usable_photos(build.settings.pool, build)
    texts = [assertion["text"] for assertion in assertions]
    found = retrieve(texts, photos, build.settings.per_source, build)

    best: dict[tuple[str, str], _Chosen] = {}
    for assertion, matches in zip(assertions, found, strict=True):
        if not matches:
            build.drop(key_of(assertion), "no picture is like it")
        country = assertion["country"]
        for photo, similarity in matches:
            key = (photo.media.name, country)
            columns = {"country": country, "assertion": assertion["text"], "similarity": similarity}
            if key in best:
                earlier = best[key].columns
                if similarity > earlier["similarity"]:
                    loser = earlier
                else:
                    loser = columns
                    columns = earlier
                what = f"{country}: {loser['assertion']}"
                build.drop(what, "its picture suits another better", photo.media.name)
            best[key] = _Chosen(photo, columns)
    return list(best.values())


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
