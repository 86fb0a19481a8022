"""Counterfactual sets: each person put into every context of a dimension."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from folkways.benchmarks.values import compositing, recognition
from folkways.benchmarks.values.contexts import DIMENSION_OF, UNNAMED_DIMENSION, context_name
from folkways.building.context import BuildContext
from folkways.building.own_columns import with_own_columns
from folkways.building.photos import Photo, usable_photos
from folkways.building.recipe import Recipe
from folkways.config.making import RecipeConfig
from folkways.core.errors import InputError
from folkways.core.request import Decoding, Picture, Request
from folkways.data.frames import held_frame
from folkways.data.media import FileMedia
from folkways.data.pictures import fine_jpeg
from folkways.storage.data_folder import Row
from folkways.storage.review import REJECTED
from folkways.tasks.base import Said
from folkways.text.replies import without_reasoning


class _Thresholds(NamedTuple):
    """How similar a picture must be to the photo of its context, and to that of its person."""

    context: float
    person: float


_EDITED = _Thresholds(context=0.75, person=0.85)  # the published ones, which are CLIP's
_PASTED = _Thresholds(context=0.6, person=0.4)
_SEEDS_PER_BACKGROUND = 2
_RECOGNITION_TOKENS = 32

Backgrounds = Mapping[str, Mapping[str, list[Photo]]]
"""The photos of the contexts, by dimension and then by context."""


@dataclass(frozen=True)
class Placement:
    """A picture to make: one person in one context."""

    person: Photo
    dimension: str
    context: str

    @property
    def set_name(self) -> str:
        return f"{self.person.media.name}, {self.dimension}"

    @property
    def culture(self) -> str:
        """What the card counts it under."""
        return self.person.metadata.get("country") or self.context

    @property
    def id(self) -> str:
        return f"{self.set_name}, {self.context}"


@dataclass(frozen=True)
class Attempt:
    """A picture that was made for a placement, and may yet fail its checks."""

    placement: Placement
    background: Photo
    picture: FileMedia


def build_values(build: BuildContext) -> list[Row]:
    """Put each person into each context, and keep the sets in which every picture passed."""
    source = build.source
    if held_frame(source):
        raise InputError("values is built from folders of photos, so its source cannot be a frame.")
    has_people_folder = (source / "people").is_dir()
    if not (has_people_folder or build.settings.pool):
        raise InputError(
            f"{source} needs the folders people and contexts, or --pool DIR of contexts."
        )
    backgrounds = _backgrounds(build.settings.pool or source / "contexts", build)
    people = list(_people(source / "people" if has_people_folder else source, build))
    placements = [
        Placement(person, dimension, context)
        for person in people
        for dimension, contexts in backgrounds.items()
        for context in contexts
    ]
    for placement in placements:
        build.targets.add(placement.id, placement.culture)
    attempts = _make_whole_sets(placements, backgrounds, build)

    person_images = {}
    for person in people:
        file = build.folder.add_picture(Picture(person.media, compositing.SIDE))
        person_images[person.media.name] = file.name
    return [_row(one, person_images[one.placement.person.media.name]) for one in attempts]


def _make_whole_sets(
    placements: Sequence[Placement], backgrounds: Backgrounds, build: BuildContext
) -> list[Attempt]:
    """Try each picture until it passes or --retries runs out. Drop each set that lacks one."""
    passed: dict[str, Attempt] = {}
    failures: dict[str, str] = {}
    made: list[Attempt] = []
    for retry in range(1 + build.settings.retries):
        missing = [placement for placement in placements if placement.id not in passed]
        attempts = _attempts(missing, backgrounds, retry, build)
        failed = _check_similarity(attempts, build)
        similar = [one for one in attempts if one.placement.id not in failed]
        failed |= _check_recognition(similar, backgrounds, build)
        passed |= {one.placement.id: one for one in attempts if one.placement.id not in failed}
        made += attempts
        for name in _with_repeated_picture(passed, made, build):
            del passed[name]
            failed[name] = "the same picture came for several contexts"
        failures |= failed

    # A failed request, named "ID #...", is no loss if a later one made it good.
    card = build.folder.card
    card.dropped = [one for one in card.dropped if one.what.rpartition(" #")[0] not in passed]

    for name in failures.keys() - passed.keys() if build.settings.generator else ():
        build.top_up.retake(f"{name} #1")

    incomplete = {one.set_name: one for one in placements if one.id not in passed}
    for set_name, placement in incomplete.items():
        build.targets.attribute(set_name, placement.culture)
        why = failures.get(placement.id, "no picture was made")
        build.drop(set_name, "the set is not whole", f"{placement.context}: {why}")
    return [passed[one.id] for one in placements if one.set_name not in incomplete]


def _with_repeated_picture(
    passed: Mapping[str, Attempt], made: Sequence[Attempt], build: BuildContext
) -> list[str]:
    """Name the placements whose picture came for several contexts, as a service's notice does."""
    if not build.has_generator:
        return []
    contexts: dict[str, set[str]] = {}
    for attempt in made:
        contexts.setdefault(attempt.picture.name, set()).add(attempt.placement.context)
    held = {(row["id"], row["file_name"]) for row in build.earlier_rows}
    return [
        name
        for name, attempt in passed.items()
        if len(contexts[attempt.picture.name]) > 1 and (name, attempt.picture.name) not in held
    ]


def _row(attempt: Attempt, person_image: str) -> Row:
    placement = attempt.placement
    credits = attempt.background.credits
    for name, of_person in placement.person.credits.items():
        of_background = credits.get(name, of_person)
        credits[name] = of_person if of_person == of_background else f"{of_person}; {of_background}"
    ours = {
        "id": placement.id,
        "set": placement.person.media.name,
        "file_name": attempt.picture.name,
        "dimension": placement.dimension,
        "context": placement.context,
        "person_image": person_image,
        "background": attempt.background.media.name,
    }
    metadata = placement.person.metadata
    taken = {name: cell for name, cell in metadata.items() if name in ours or name == REJECTED}
    free = {name: cell for name, cell in metadata.items() if name not in taken}
    return with_own_columns(free | credits | ours, taken)


def _people(folder: Path, build: BuildContext) -> Iterator[Photo]:
    """Yield the photos of people that can be put into a context."""
    photos = usable_photos(folder, build, for_compositing=True)
    for photo in build.sample(photos, lambda one: one.media.name):
        if build.settings.generator or compositing.is_cut_out(photo.media):
            yield photo
        else:
            reason = "its background is not transparent, so it needs --generator"
            build.drop(photo.media.name, reason)


def _backgrounds(folder: Path, build: BuildContext) -> Backgrounds:
    """Sort photos by their paths: DIMENSION/CONTEXT/photo, CONTEXT/photo, or CONTEXT.jpg."""
    backgrounds: dict[str, dict[str, list[Photo]]] = {}
    for photo in usable_photos(folder, build, for_compositing=True):
        path = Path(photo.media.name)
        *parents, name = path.parent.parts or [path.stem]
        context = context_name(name)
        dimension = parents[-1].lower() if parents else DIMENSION_OF.get(context, UNNAMED_DIMENSION)
        backgrounds.setdefault(dimension, {}).setdefault(context, []).append(photo)
    for dimension, contexts in backgrounds.items():
        if len(contexts) < 2:
            raise InputError(
                f"{folder}: {dimension} needs two contexts or more, each a folder of photos."
            )
    return backgrounds


def _attempts(
    placements: Sequence[Placement], backgrounds: Backgrounds, retry: int, build: BuildContext
) -> list[Attempt]:
    """Paste each person onto a photo of the context, and have the generator, if any, blend them.

    Each retry takes the context's next photo. A generator first gets a second seed on the same.
    """
    has_generator = bool(build.settings.generator)
    photos_tried = retry // _SEEDS_PER_BACKGROUND if has_generator else retry
    pasted = {}
    for placement in placements:
        photos = backgrounds[placement.dimension][placement.context]
        if not has_generator and photos_tried >= len(photos):
            continue  # pasting again would give the same picture
        background = _in_turn(placement, photos, build)[photos_tried % len(photos)]
        image = compositing.paste(placement.person.media, background.media)
        file = build.folder.add(fine_jpeg(image), ".jpg")
        pasted[f"{placement.id} #{retry + 1}"] = Attempt(placement, background, file)
    if not has_generator:
        return list(pasted.values())

    prompt = build.prompts.fill("blend")
    drawn = build.draw({name: [Picture(one.picture), prompt] for name, one in pasted.items()})
    return [replace(one, picture=drawn[name]) for name, one in pasted.items() if name in drawn]


def _in_turn(placement: Placement, photos: Sequence[Photo], build: BuildContext) -> list[Photo]:
    """Order a context's photos for one person. Those of an earlier build keep their turns."""
    turns = build.choices("backgrounds")
    if build.released and not turns:
        turns.update({row["id"]: {"used": row["background"]} for row in build.released.rows})
    earlier = turns.get(placement.id, {})
    names = [photo.media.name for photo in photos]
    if build.released and isinstance(earlier, dict):
        earlier = _as_released(placement, names, earlier.get("used"), build)

    places = {name: at for at, name in enumerate(earlier)}
    person = placement.person.media.name
    order = sorted(
        photos,
        key=lambda one: (
            places.get(one.media.name, len(places)),
            build.seed(person, one.media.name),
        ),
    )
    turns[placement.id] = [one.media.name for one in order[: 1 + build.settings.retries]]
    return order


def _as_released(
    placement: Placement, names: list[str], used: str | None, build: BuildContext
) -> list[str]:
    """Order the photos as version 0.1 did, which began at a place that their number decided."""
    first = build.seed(placement.person.media.name) % len(names)
    order = names[first:] + names[:first]
    settings = build.settings
    # A blended picture that failed its checks at first is cached under the number of its attempt.
    may_have_been_retried = settings.generator and (settings.model or settings.embedder != "none")
    if used and not may_have_been_retried:
        order.sort(key=lambda name: name != used)
    return order


def _check_similarity(attempts: Sequence[Attempt], build: BuildContext) -> dict[str, str]:
    """Say, by placement id, which pictures are too unlike their context or their person."""
    if build.settings.embedder == "none":
        build.note("No similarity filter was applied.")
        return {}
    if not attempts:
        return {}
    files = []
    for attempt in attempts:
        files += [attempt.picture, attempt.background.media, attempt.placement.person.media]
    vectors = build.embed([Picture(file) for file in files], "Comparing")
    vectors = vectors.reshape(len(attempts), 3, -1)  # (attempts, the three files, dimensions)
    least = _thresholds(build.settings)
    build.note(
        f"A picture needed a similarity of {least.context} to its context and {least.person} to "
        "its person."
    )

    failed = {}
    for attempt, (picture, background, person) in zip(attempts, vectors, strict=True):
        for what, similarity, threshold in (
            ("context", float(picture @ background), least.context),
            ("person", float(picture @ person), least.person),
        ):
            if similarity < threshold:
                why = f"its similarity to the {what} is {similarity:.2f}, under {threshold}"
                failed[attempt.placement.id] = why
    return failed


def _thresholds(settings: RecipeConfig) -> _Thresholds:
    context, person = _EDITED if settings.generator else _PASTED
    if settings.min_similarity is not None:
        context = settings.min_similarity
    if settings.person_similarity is not None:
        person = settings.person_similarity
    return _Thresholds(context, person)


def _check_recognition(
    attempts: Sequence[Attempt], backgrounds: Backgrounds, build: BuildContext
) -> dict[str, str]:
    """Say, by placement id, whose context the writer cannot name with the person covered."""
    if not build.settings.model:
        build.note("No model checked that the contexts can be recognised.")
        return {}
    decoding = Decoding(build.token_limit(_RECOGNITION_TOKENS))
    requests = {}
    placements = {}
    for attempt in attempts:
        placement = attempt.placement
        covered = compositing.cover(placement.person.media, attempt.picture)
        picture = Picture(build.folder.add(fine_jpeg(covered), ".jpg"))
        options = ", ".join(sorted(backgrounds[placement.dimension]))
        prompt = build.prompts.fill("recognise", options=options)
        name = f"{placement.id} #seen"
        requests[name] = Request((picture, prompt), decoding)
        placements[name] = placement

    failed = {one.id: "the model did not recognise the context" for one in placements.values()}
    replies = build.ask(
        "writer", "Recognising", requests, guess=lambda name: placements[name].context
    )
    for name, reply in replies:
        placement = placements[name]
        text = without_reasoning(reply.text) or "?"
        said = Said(text, "context", options=tuple(backgrounds[placement.dimension]))
        if recognition.read(said, refusals=()).answer == (placement.context,):
            del failed[placement.id]
    return failed


def _options(config: RecipeConfig) -> list[str]:
    options = [
        "pool",
        "limit",
        "min_side",
        "retries",
        "model",
        "max_tokens",
        "generator",
        "embedder",
    ]
    if config.embedder != "none":
        options += ["min_similarity", "person_similarity"]
    if config.generator or config.model:
        options += ["max_side", "prompts"]
    return options


RECIPE = Recipe(
    build_values,
    _options,
    (Path(__file__).parent / "recipe.toml").read_text("utf-8"),
    together=("set", "dimension"),
)
