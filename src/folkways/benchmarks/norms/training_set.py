"""`build training`: single pictures to train on, each with its label and the reason for it."""

import heapq
import math
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, cycle, islice, takewhile

from folkways.benchmarks.norms.aiming import Aiming
from folkways.benchmarks.norms.exclusion import without_test_norms, without_test_pictures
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
from folkways.storage.data_folder import Row
from folkways.storage.ledger import statement_key


def build_training(build: BuildContext) -> list[Row]:
    """Make single pictures with their reasons: evenly by country, or aimed at a run's errors."""
    method = choose_method(build)
    norms = read_norms(build, without_test_norms)
    if method == "edit":
        raise InputError("--method edit makes twins, and a training set has single pictures.")
    size = build.settings.size or len(LABELS) * len(norms) * build.settings.per_source

    shuffled = {key: norms[key] for key in sorted(norms, key=build.seed)}
    planned: dict[str, ImageSpec] = {}
    if build.released:
        planned, size = _as_released(shuffled, size, build)
        taught = {spec.norm_key for spec in planned.values()}
        shuffled = {key: rows for key, rows in shuffled.items() if key not in taught} or shuffled
    further = _balanced_specs(shuffled, size, build)
    planned |= {content_id(spec.name): spec for spec in further}

    specs = {}
    for name, spec in planned.items():
        for group in build.top_up.with_stand_ins(spec.group):
            stand_in = replace(spec, group=group)
            specs[name if group == spec.group else content_id(stand_in.name)] = stand_in
    rendered = without_test_pictures(render(list(specs.values()), method, build), build)

    rows = []
    for name, spec in specs.items():
        build.top_up.replace_if_rejected(spec.group, [name])
        if spec.name in rendered:
            row = spec.row(rendered[spec.name], {"id": name})
            rows.append(row | {"explanation": spec.scene.explanation})
    # A repeat plans in another order, and to `train` that would be other data.
    places = {row["id"]: at for at, row in enumerate(build.earlier_rows)}
    return sorted(rows, key=lambda row: places.get(row["id"], len(places)))


def _spec(variant: NormScenes, label: str, copy: int) -> ImageSpec:
    return ImageSpec(variant, label, f"{variant.name}, picture {copy + 1} of {label}")


def _as_released(
    norms: Mapping[str, list[Row]], size: int, build: BuildContext
) -> tuple[dict[str, ImageSpec], int]:
    """Plan the numbered examples of version 0.1 again. Returns them by id, and the room left."""
    released = build.released
    assert released
    rows = [(statement_key(row["country"], row["norm"]), row) for row in released.rows]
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


def _variants_wanted(
    norms: Mapping[str, list[Row]], size: int, build: BuildContext
) -> dict[str, int]:
    """Count the variants to write of each norm, so that every country gets the same number.

    A norm keeps those of earlier builds. Each further one goes to the norm that has the fewest.
    """
    earlier = build.choices("variants")
    wanted = {key: earlier.get(key, 0) for key in norms}
    keys_in = _keys_by_country(norms)
    for keys in keys_in.values():
        share = math.ceil(size / len(keys_in) / len(LABELS))
        queue = [(wanted[key], at, key) for at, key in enumerate(keys)]
        heapq.heapify(queue)
        for _ in range(share - sum(wanted[key] for key in keys)):
            _, at, key = queue[0]
            wanted[key] += 1
            heapq.heapreplace(queue, (wanted[key], at, key))
    earlier.update(wanted)
    return wanted


def _variants_aimed(
    norms: Mapping[str, list[Row]], shares: Mapping[str, int], aiming: Aiming, build: BuildContext
) -> dict[str, int]:
    """Count them as the aim deals them out. Here too a norm keeps those of earlier builds."""
    earlier = build.choices("variants")
    wanted = {key: earlier.get(key, 0) for key in norms}
    for country, keys in _keys_by_country(norms).items():
        lacking = math.ceil(shares[country] / len(LABELS)) - sum(wanted[key] for key in keys)
        dealt: Counter[str] = Counter()
        turns = aiming.norm_turns(keys)
        while lacking > 0:
            key = next(turns)
            dealt[key] += 1
            if dealt[key] > wanted[key]:
                wanted[key] += 1
                lacking -= 1
    earlier.update(wanted)
    return wanted


def _keys_by_country(norms: Mapping[str, list[Row]]) -> dict[str, list[str]]:
    keys_in: dict[str, list[str]] = {}
    for key, rows in norms.items():
        keys_in.setdefault(rows[0]["country"], []).append(key)
    return keys_in


def _balanced_specs(
    norms: Mapping[str, list[Row]], size: int, build: BuildContext
) -> list[ImageSpec]:
    """Choose the scenes to render, beginning with those that earlier builds chose.

    Countries take turns until each has its share of `size`. Each gives its rarest label so far.
    """
    aiming = Aiming(build.run_errors, norms, build) if build.run_errors and norms else None
    countries = sorted(_keys_by_country(norms))
    turns = list(islice(aiming.country_turns() if aiming else cycle(countries), size))
    shares = Counter(turns)
    if aiming:
        wanted = _variants_aimed(norms, shares, aiming, build)
    else:
        wanted = _variants_wanted(norms, size, build)
    written = write_scenes(norms, wanted, build)
    available: dict[str, dict[str, list[NormScenes]]] = {}  # by country, then by label
    for variant in chain.from_iterable(written.values()):
        for label in variant.scenes:
            by_label = available.setdefault(variant.norm["country"], {})
            by_label.setdefault(label, []).append(variant)

    taken_in = {country: Counter[str]() for country in countries}
    taken_overall: Counter[str] = Counter()
    specs: dict[str, ImageSpec] = {}

    def take(country: str, label: str, spec: ImageSpec | None) -> None:
        build.targets.add(country, country, [label])
        taken_in[country][label] += 1
        taken_overall[label] += 1
        if spec:
            specs[spec.name] = spec

    earlier = build.choices("training pictures")
    may_exceed = not (build.settings.size or build.released)
    for spec in _chosen_before(written, earlier, build):
        country = spec.variant.norm["country"]
        if may_exceed or taken_in[country].total() < shares[country]:
            take(country, spec.label, spec)

    scene_aiming = None if build.settings.model else aiming  # a writer's drafts are aimed already
    offers = {
        (country, label): _copies(variants, label, scene_aiming)
        for country, by_label in available.items()
        for label, variants in by_label.items()
    }
    for country in turns:
        taken = taken_in[country]
        if taken.total() < shares[country]:
            labels = available.get(country, LABELS)
            label = min(labels, key=lambda name: (taken[name], taken_overall[name], name))
            unused = (one for one in offers.get((country, label), ()) if one.name not in specs)
            take(country, label, next(unused, None))
    earlier.update(dict.fromkeys(map(content_id, specs), True))
    return list(specs.values())


def _copies(
    variants: Sequence[NormScenes], label: str, aiming: Aiming | None = None
) -> Iterator[ImageSpec]:
    """Offer a picture of each variant, then a second one of each, and so on. Or follow the aim."""
    evenly = ((variant, copy) for copy in count() for variant in variants)
    turns = aiming.scene_turns(variants, label) if aiming else evenly
    return (_spec(variant, label, copy) for variant, copy in turns)


def _chosen_before(
    written: Mapping[str, list[NormScenes]], ids: Container[str], build: BuildContext
) -> Iterator[ImageSpec]:
    """With a writer, a scene's second picture only fills in for a lost draft, which may come."""
    for variant in chain.from_iterable(written.values()):
        for label in variant.scenes:
            copies = islice(_copies([variant], label), 1 if build.settings.model else None)
            yield from takewhile(lambda spec: content_id(spec.name) in ids, copies)


def _options(config: RecipeConfig) -> list[str]:
    return [*scene_options(config), "size" if config.size else "per_source"]


RECIPE = Recipe(build_training, _options, PROMPTS)
