"""Single pictures to train on, and the answer that `train` teaches for each."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from folkways.benchmarks.norms.labels import LABELS
from folkways.benchmarks.norms.rendering import ImageSpec, choose_method, render
from folkways.benchmarks.norms.scenes import (
    PROMPTS,
    NormScenes,
    content_id,
    read_norms,
    scene_options,
    write_scenes,
)
from folkways.building.context import BuildContext
from folkways.building.recipe import Recipe
from folkways.config.making import RecipeConfig
from folkways.core.errors import InputError
from folkways.data.dataset import Item
from folkways.storage.data_folder import Row
from folkways.tasks.base import Task
from folkways.training.target import TrainingTarget


def build_training(build: BuildContext) -> list[Row]:
    """Make single pictures, each with its reason: some of each norm, or --size in all."""
    method = choose_method(build)
    norms = read_norms(build)
    if method == "edit":
        raise InputError("--method edit makes twins, and a training set has single pictures.")
    size = build.settings.size or len(LABELS) * len(norms) * build.settings.per_source

    shuffled = {key: norms[key] for key in sorted(norms, key=build.seed)}
    planned: dict[str, ImageSpec] = {}
    if build.released:
        planned, size = _as_released(shuffled, size, build)
        taught = {spec.norm_key for spec in planned.values()}
        shuffled = {key: rows for key, rows in shuffled.items() if key not in taught} or shuffled
    if build.settings.size or build.released:
        further = _balanced_specs(shuffled, size, build)
    else:
        further = _specs_of_each_norm(shuffled, build)
    planned |= {content_id(spec.name): spec for spec in further}

    specs = {}
    for name, spec in planned.items():
        for group in build.top_up.with_stand_ins(spec.group):
            stand_in = replace(spec, group=group)
            specs[name if group == spec.group else content_id(stand_in.name)] = stand_in
    rendered = render(list(specs.values()), method, build)

    rows = []
    for name, spec in specs.items():
        build.top_up.replace_if_rejected(spec.group, [name])
        if spec.name in rendered:
            row = spec.row(rendered[spec.name], {"id": name})
            rows.append(row | {"explanation": spec.scene.explanation})
    return rows


def _spec(variant: NormScenes, label: str, copy: int) -> ImageSpec:
    return ImageSpec(variant, label, f"{variant.name}, picture {copy + 1} of {label}")


def _specs_of_each_norm(norms: Mapping[str, list[Row]], build: BuildContext) -> Iterator[ImageSpec]:
    """Give each norm three pictures for each of --per-source, whatever other norms there are."""
    per_source = build.settings.per_source
    written = write_scenes(norms, dict.fromkeys(norms, per_source), build)
    for key, rows in norms.items():
        scenes = [(variant, label) for variant in written.get(key, []) for label in variant.scenes]
        wanted = len(LABELS) * per_source
        if build.settings.model:
            build.targets.add(key, rows[0]["country"], LABELS * per_source)
            wanted = len(scenes)
        else:
            scenes.sort(key=lambda scene: build.seed(scene[0].name, scene[1]))
        for at in range(wanted):
            copy, place = divmod(at, len(scenes))
            variant, label = scenes[place]
            if not build.settings.model:
                build.targets.add(key, rows[0]["country"], [label])
            yield _spec(variant, label, copy)


def _as_released(
    norms: Mapping[str, list[Row]], size: int, build: BuildContext
) -> tuple[dict[str, ImageSpec], int]:
    """Plan the numbered examples of version 0.1 again. Returns them by id, and the room left."""
    released = build.released
    assert released
    rows = [(f"{row['country']}: {row['norm']}", row) for row in released.rows]
    scenes = {(key, row["label"], row["description"]) for key, row in rows}
    drafted: Counter[str] = Counter()
    for (key, _), number in Counter(scene[:2] for scene in scenes).items():
        drafted[key] = max(drafted[key], number)
    drafted.update(what.rpartition(" #")[0] for what in released.dropped)
    written = write_scenes(norms, drafted, build)

    specs = {}
    taken: Counter[tuple[str, str]] = Counter()
    for key, row in rows:
        label = row["label"]
        having = [variant for variant in written.get(key, []) if label in variant.scenes]
        if having:
            same = (one for one in having if one.scenes[label].description == row["description"])
            variant = next(same, having[taken[key, label] % len(having)])
            taken[key, label] += 1
            specs[str(row["id"])] = ImageSpec(variant, label, f"picture {row['id']}")
            build.targets.add(key, row["country"], [label])

    # What that version lost, or the user deleted from it, is made up for only by --top-up.
    state = build.choices("training")
    state["is topped up"] = state.get("is topped up") or build.top_up.is_on
    lost = sum(what.startswith("picture ") for what in released.dropped)
    lost += released.items - len(released.rows)
    return specs, max(size - len(specs) - (0 if state["is topped up"] else lost), 0)


def _variants_wanted(norms: Mapping[str, list[Row]], size: int) -> dict[str, int]:
    """Count the variants to write of each norm, so that every country gets the same number.

    Where they do not divide evenly, a country's first norms get one more.
    """
    norms_in = Counter(rows[0]["country"] for rows in norms.values())
    per_country = math.ceil(size / max(len(norms_in), 1) / len(LABELS))
    wanted = {}
    seen: Counter[str] = Counter()
    for key, rows in norms.items():
        country = rows[0]["country"]
        each, remainder = divmod(per_country, norms_in[country])
        wanted[key] = each + 1 if seen[country] < remainder else each
        seen[country] += 1
    return wanted


def _balanced_specs(
    norms: Mapping[str, list[Row]], size: int, build: BuildContext
) -> Iterator[ImageSpec]:
    """Choose `size` scenes to render.

    Countries take turns. Each gives its rarest label so far, from the next variant that has it.
    """
    available: dict[str, dict[str, list[NormScenes]]] = {}  # by country, then by label
    for variants in write_scenes(norms, _variants_wanted(norms, size), build).values():
        for variant in variants:
            for label in variant.scenes:
                by_label = available.setdefault(variant.norm["country"], {})
                by_label.setdefault(label, []).append(variant)

    countries = sorted({rows[0]["country"] for rows in norms.values()})
    taken_in = {country: Counter[str]() for country in countries}
    taken_overall: Counter[str] = Counter()
    for index in range(size):
        country = countries[index % len(countries)]
        taken = taken_in[country]
        labels = available.get(country, LABELS)
        label = min(labels, key=lambda name: (taken[name], taken_overall[name], name))
        build.targets.add(country, country, [label])
        if country in available:
            candidates = available[country][label]
            copy, place = divmod(taken[label], len(candidates))
            yield _spec(candidates[place], label, copy)
        taken[label] += 1
        taken_overall[label] += 1


def _options(config: RecipeConfig) -> list[str]:
    return [*scene_options(config), "size" if config.size else "per_source"]


def _label_in_words(task: Task, item: Item) -> str:
    return task.choices(item)[LABELS.index(item["label"])]


RECIPE = Recipe(build_training, _options, PROMPTS)
TARGET = TrainingTarget(_label_in_words, label_columns=("label",))
