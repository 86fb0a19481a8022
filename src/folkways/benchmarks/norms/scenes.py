"""From written norms to scenes: for each label, a description that one picture could show."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from folkways.benchmarks.norms.labels import LABELS, SPELLINGS
from folkways.benchmarks.norms.task import Norms
from folkways.building.context import BuildContext, Draft
from folkways.building.recipe import TABLE_OPTIONS, WRITER_OPTIONS
from folkways.building.statements import OWN, Selection, key_of, merged, read_statements
from folkways.config.making import EMOJI, RecipeConfig
from folkways.core.errors import InputError
from folkways.core.hashing import digest
from folkways.data.tables.schema import Column
from folkways.judges.rubrics import quoted
from folkways.loading.items import STARTER
from folkways.storage.data_folder import Row
from folkways.text.fold import fold, same_text

PROMPTS = (Path(__file__).parent / "recipe.toml").read_text("utf-8")
_CONTRASTS = ("object", "attribute", "spatial", "action")
_ID_LENGTH = 14
_TEMPERATURE = 0.7  # so that several drafts for one norm differ


class Scene(Draft):
    """What one picture shows, and why it has its label."""

    description: str = Field(min_length=4)
    emoji: str | list[str] | None = None
    explanation: str = Field(min_length=4)


@dataclass(frozen=True)
class NormScenes:
    """One variant of a norm: scenes that differ only in the detail that decides their label."""

    name: str
    """It begins with the norm's key, and no other row of the source has a part in it."""
    norm: Row
    scenes: Mapping[str, Scene]
    """By label."""
    contrast: str | None
    """The kind of detail in which they differ, such as "object"."""
    rows: Mapping[str, Row] = field(default_factory=dict)
    """The table's row for each label, if the scenes are the table's."""


class _DraftedScenes(NamedTuple):
    scenes: dict[str, Scene]
    """By label. Empty if the writer found that no picture can show the norm."""
    contrast: str | None


def scene_options(config: RecipeConfig) -> list[str]:
    """Name the options of `build` that decide the scenes and their pictures."""
    options = ["country", "limit", "method", "pool", *WRITER_OPTIONS, *TABLE_OPTIONS]
    if config.model:
        options += ["language", "prompts"]
    if config.pool:
        options += ["embedder", "min_similarity", "min_side", "max_side"]
    else:
        options.append("generator")
        if config.generator not in (None, EMOJI):
            options += ["max_side", "prompts"]
    return options


def read_norms(build: BuildContext, select: Selection | None = None) -> dict[str, list[Row]]:
    """Read the source's rows, and group them by the key of their norm."""
    is_starter = build.settings.source == STARTER
    scene_columns = (
        Column("label", "label", labels=None if build.settings.model else SPELLINGS),
        Column("description"),
        Column("emoji", aliases=("image",) if is_starter else ()),
        Column("explanation"),
        Column("contrast", "label"),
    )
    path = Norms.about.starter if is_starter else None
    rows = read_statements(build, "norm", scene_columns, path, select)
    if is_starter:
        build.note("The norms and scenes are the starter set's, which are model-written.")
    norms: dict[str, list[Row]] = {}
    for row in rows:
        if is_starter:
            row[OWN] = {}
        elif build.settings.model:  # its scenes take the place of the table's
            row[OWN] |= {f"their_{column.name}": row[column.name] for column in scene_columns}
        norms.setdefault(key_of(row), []).append(row)
    for key, its_rows in norms.items():
        build.targets.add(key, its_rows[0]["country"], labels=())
    return norms


def content_id(name: str) -> str:
    """Make an id of a name. Its first letter keeps a spreadsheet from reading it as a number."""
    return f"n{digest(name)[:_ID_LENGTH]}"


def draft_names(key: str, wanted: int) -> list[str]:
    return [f"{key} #{number}" for number in range(1, wanted + 1)]


def write_scenes(
    norms: Mapping[str, list[Row]], wanted: Mapping[str, int], build: BuildContext
) -> dict[str, list[NormScenes]]:
    """Have the writer draft as many variants of each norm as `wanted` says, by the norm's key.

    Without a writer, the variants are those that the table gives.
    """
    if not build.settings.model:
        return {key: _scenes_in_table(rows, build) for key, rows in norms.items()}

    asked = {}
    key_by_name = {}
    for key, rows in norms.items():
        for first in draft_names(key, wanted[key]):
            for name in build.top_up.with_stand_ins(first):
                asked[name] = [_prompt(rows[0], build)]
                key_by_name[name] = key
    drafts = build.draft(asked, _read_draft, _TEMPERATURE, _usual_draft)

    variants: dict[str, list[NormScenes]] = {}
    for name, key in key_by_name.items():  # in the order asked, as replies come in any
        if name not in drafts:
            continue
        scenes, contrast = drafts[name]
        if scenes:
            variants.setdefault(key, []).append(
                NormScenes(name, merged(norms[key]), scenes, contrast)
            )
        else:
            build.drop(name, "no picture can show it")
            build.top_up.retake(name, most=1)  # to insist would get scenes that do not show it
    return variants


def _prompt(norm: Row, build: BuildContext) -> str:
    return build.prompts.fill(
        "scenes",
        country=norm["country"],
        norm=quoted(norm["text"]),
        language=build.settings.language or "English",
    )


def _usual_draft(name: str) -> dict[str, Any]:
    """Make up a draft for a dry run, with sentences of a usual length."""
    sentence = f"{digest(name)[:_ID_LENGTH]} {'word ' * 18}"
    return {
        label: {"description": f"{label} {sentence}", "emoji": "🧍", "explanation": sentence}
        for label in LABELS
    }


def _read_draft(fields: dict[str, Any]) -> _DraftedScenes:
    if fields.get("unfit") is True:
        return _DraftedScenes({}, None)
    scenes = {label: Scene.model_validate(fields.get(label)) for label in LABELS}
    for one, other in combinations(scenes.values(), 2):
        if same_text(one.description, other.description):
            raise ValueError("two scenes are the same")
    # A writer that copies the prompt's whole list of contrasts has chosen none.
    named = [name for name in _CONTRASTS if name in str(fields.get("contrast")).lower()]
    return _DraftedScenes(scenes, named[0] if len(named) == 1 else None)


def _scenes_in_table(rows: list[Row], build: BuildContext) -> list[NormScenes]:
    """Group a norm's rows into variants, each with at most one row of a label."""
    if not all(row["label"] and row["description"] for row in rows):
        raise InputError(
            "Writing scenes takes a model: pass --model SPEC. Or write them yourself, a row a "
            "scene, in the columns label and description."
        )
    key = key_of(rows[0])
    variants: dict[str, NormScenes] = {}
    for group in _in_order(rows) if _goes_by_order(key, rows, build) else _by_likeness(rows):
        by_label = {row["label"]: row for row in group}
        scenes = {label: _scene_in_row(row) for label, row in by_label.items()}
        words = {label: scene.description for label, scene in scenes.items()}
        name = f"{key} {digest(words)[:_ID_LENGTH]}"
        while name in variants:  # the same words with other emoji
            name += "+"
        variants[name] = NormScenes(name, group[0], scenes, group[0]["contrast"], by_label)
    return list(variants.values())


def _goes_by_order(key: str, rows: list[Row], build: BuildContext) -> bool:
    """Version 0.1 matched scenes by their order. Its sets do so while the rows stay the same."""
    if not build.released:
        return False
    scenes = digest([(row["label"], row["description"]) for row in rows])
    return bool(build.choices("scenes in order").setdefault(key, scenes) == scenes)


def _in_order(rows: list[Row]) -> list[list[Row]]:
    by_label = [[row for row in rows if row["label"] == label] for label in LABELS]
    return [[row for row in padded if row] for padded in zip_longest(*by_label)]


def _by_likeness(rows: list[Row]) -> list[list[Row]]:
    """Join the scenes that share a `pair`, or else the most words, as twins differ in a detail."""
    repeats: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        scene = (row["label"], row["description"], row["emoji"] or "", _pair_of(row))
        repeats.setdefault(scene, []).append(row)
    distinct = [merged(repeats[scene]) for scene in sorted(repeats)]

    groups: list[list[Row]] = []
    for label in LABELS:
        left = dict(enumerate(row for row in distinct if row["label"] == label))
        offers = sorted(
            (_distance(group[0], row), place, at)
            for place, group in enumerate(groups)
            for at, row in left.items()
        )
        for _, place, at in offers:
            if at in left and groups[place][-1]["label"] != label:
                groups[place].append(left.pop(at))
        groups += [[row] for row in left.values()]
    return groups


def _pair_of(row: Row) -> str:
    return str(row.get("pair") or "")


def _distance(one: Row, other: Row) -> tuple[bool, float]:
    words, others = (set(fold(row["description"])) for row in (one, other))
    unshared = len(words ^ others) / max(len(words | others), 1)
    return _pair_of(one) != _pair_of(other), unshared


def _scene_in_row(row: Row) -> Scene:
    # Not validated: the least lengths are there to catch a writer's placeholders.
    return Scene.model_construct(
        description=row["description"],
        emoji=row["emoji"],
        explanation=row["explanation"] or f"{row['description']} {row['text']}",
    )
