"""From scenes to pictures: drawn by a model, composed of emoji, or found in a pool of photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from folkways.benchmarks.norms.scenes import NormScenes, Scene
from folkways.building.context import BuildContext
from folkways.building.own_columns import with_own_columns
from folkways.building.photos import retrieve, usable_photos
from folkways.building.statements import OWN, key_of
from folkways.core.errors import InputError
from folkways.core.hashing import digest
from folkways.core.request import Part, Picture
from folkways.data.emoji import draw_variation, scene_in
from folkways.data.media import FileMedia
from folkways.data.pictures import fine_jpeg
from folkways.engine.progress import Progress
from folkways.storage.data_folder import Row
from folkways.storage.ledger import statement_key
from folkways.storage.review import id_of

_PHOTOS_CONSIDERED = 20


@dataclass(frozen=True)
class Rendered:
    """A picture in the data set's folder."""

    file_name: str
    source: str
    """How it was made: "generated", "edited" or "retrieved"."""
    credits: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ImageSpec:
    """A picture to make: the scene that has one label in a variant of a norm."""

    variant: NormScenes
    label: str
    group: str
    """A name that the two pictures of a pair share, so that they can be made to look alike."""

    @property
    def scene(self) -> Scene:
        return self.variant.scenes[self.label]

    @property
    def name(self) -> str:
        return f"{self.group}, {self.label}"

    @property
    def norm_key(self) -> str:
        return key_of(self.variant.norm)

    def row(self, picture: Rendered, cells: Row) -> Row:
        """Add to `cells` the rest of the picture's row. A photo's licence replaces the norm's."""
        norm = self.variant.rows.get(self.label, self.variant.norm)
        row = cells | {
            "country": norm["country"],
            "label": self.label,
            "norm": norm["text"],
            "description": self.scene.description,
            "contrast": self.variant.contrast,
            "licence": norm["licence"] or self.variant.norm["licence"],
            "file_name": picture.file_name,
            "source": picture.source,
            **picture.credits,
        }
        return with_own_columns(row, norm[OWN])


def choose_method(build: BuildContext) -> str:
    """Choose "generate", "edit" or "retrieve", and check that the other options allow it."""
    settings = build.settings
    method = settings.method or ("retrieve" if settings.pool else "generate")
    if (method == "retrieve") != bool(settings.pool):
        raise InputError("--method retrieve and --pool DIR go together.")
    if build.has_generator:
        build.model("generator")  # a wrong name should stop the build before any writing is paid
    elif method == "edit":
        raise InputError(
            "--method edit needs a --generator that edits: diffusers/NAME or openai/NAME."
        )
    return method


def render(specs: Sequence[ImageSpec], method: str, build: BuildContext) -> dict[str, Rendered]:
    """Make the pictures, and return them by their spec's name. One that fails is dropped."""
    if method == "retrieve":
        return _retrieve_from_pool(specs, build)
    if not build.has_generator:
        return _compose_from_emoji(specs, build)
    drawn = _draw_and_edit(specs, build) if method == "edit" else _draw(specs, build)
    source = "edited" if method == "edit" else "generated"
    kept = _without_reused(specs, drawn, build)
    return {name: Rendered(file.name, source) for name, file in kept.items()}


def _without_reused(
    specs: Sequence[ImageSpec], drawn: Mapping[str, FileMedia], build: BuildContext
) -> dict[str, FileMedia]:
    """Drop a picture that came for several norms, as a service's notice does, or was rejected."""
    norms_by_file: dict[str, set[str]] = {}
    for spec in specs:
        if spec.name in drawn:
            norms_by_file.setdefault(drawn[spec.name].name, set()).add(spec.norm_key)
    rejected_ids = set(build.folder.ledger.review.rejected)
    rejected = {row["file_name"] for row in build.earlier_rows if id_of(row) in rejected_ids}
    held = {
        (row["file_name"], statement_key(row["country"], row["norm"])) for row in build.earlier_rows
    }

    kept = dict(drawn)
    for spec in specs:
        if spec.name not in drawn:
            continue
        file = drawn[spec.name].name
        if len(norms_by_file[file]) > 1 and (file, spec.norm_key) not in held:
            build.drop(spec.name, "the same picture came for several norms")
        elif file in rejected and build.top_up.is_stand_in(spec.name):
            build.drop(spec.name, "the picture was rejected before")
        else:
            continue
        del kept[spec.name]
        build.top_up.failed(spec.name)
    return kept


def _draw(specs: Sequence[ImageSpec], build: BuildContext) -> dict[str, FileMedia]:
    asked = {}
    for spec in specs:
        country = spec.variant.norm["country"]
        build.targets.attribute(spec.name, country)
        prompt = build.prompts.fill("draw", country=country, description=spec.scene.description)
        asked[spec.name] = [prompt]
    return build.draw(asked)


def _draw_and_edit(specs: Sequence[ImageSpec], build: BuildContext) -> dict[str, FileMedia]:
    """Draw the first picture of each pair, and edit it into the second."""
    first_of: dict[str, ImageSpec] = {}
    for spec in specs:
        first_of.setdefault(spec.group, spec)
    drawn = _draw(list(first_of.values()), build)

    edits: dict[str, list[Part]] = {}
    for spec in specs:
        first = first_of[spec.group]
        if spec is not first and first.name in drawn:
            prompt = build.prompts.fill("edit", description=spec.scene.description)
            edits[spec.name] = [Picture(drawn[first.name]), prompt]
    return drawn | build.draw(edits)


def _compose_from_emoji(specs: Sequence[ImageSpec], build: BuildContext) -> dict[str, Rendered]:
    build.folder.card.licences.append("The pictures are drawn from OpenMoji: CC BY-SA 4.0")
    rendered = {}
    progress = Progress("Drawing", len(specs))
    for spec in specs:
        progress.asked += 1
        progress.show()
        emoji = spec.scene.emoji or ""
        if not isinstance(emoji, str):
            emoji = " ".join(emoji)
        emoji_scene = scene_in(emoji, spec.scene.description)
        if emoji_scene is None:
            build.drop(spec.name, "no emoji shows it", spec.scene.description)
            continue
        take = build.folder.ledger.takes.get(spec.name)  # of a picture that the test has too
        seed = build.seed(spec.group, take) if take else build.seed(spec.group)
        key = digest(emoji_scene, seed)
        file = build.folder.file(key, ".jpg")
        if not (file.path.exists() or build.folder.is_dry):
            build.folder.add(fine_jpeg(draw_variation(emoji_scene, seed)), ".jpg", key)
        rendered[spec.name] = Rendered(file.name, "generated")
    progress.close()
    return rendered


def _retrieve_from_pool(specs: Sequence[ImageSpec], build: BuildContext) -> dict[str, Rendered]:
    """Give each scene the photo that it had, or else the most similar that no scene has yet."""
    photos = usable_photos(build.settings.pool, build) if build.settings.pool else []
    if build.held_out:
        copies = build.held_out.copies_among({photo.media.name: photo.media for photo in photos})
        photos = [photo for photo in photos if photo.media.name not in copies]
    descriptions = [spec.scene.description for spec in specs]
    found = retrieve(descriptions, photos, _PHOTOS_CONSIDERED, build)
    matches = {spec.name: its for spec, its in zip(specs, found, strict=True)}
    by_name = {photo.media.name: photo for photo in photos}

    earlier = build.choices("retrieved")
    # Version 0.1 went down the source, and let several norms have one photo.
    is_as_released = bool(build.released) and not earlier
    chosen = {}
    for spec in specs:
        name, description = earlier.get(spec.name, (None, None))
        if name in by_name and description == spec.scene.description:
            chosen[spec.name] = by_name[name]
    used = {("", photo.media.name) for photo in chosen.values()}

    def best_first(spec: ImageSpec) -> tuple[float, str]:
        return -max((match.similarity for match in matches[spec.name]), default=0), spec.name

    for spec in specs if is_as_released else sorted(specs, key=best_first):
        user = spec.norm_key if is_as_released else ""
        free = [one.photo for one in matches[spec.name] if (user, one.photo.media.name) not in used]
        if spec.name not in chosen and free:
            chosen[spec.name] = free[0]
            used.add((user, free[0].media.name))

    rendered = {}
    for spec in specs:
        if photo := chosen.get(spec.name):
            earlier[spec.name] = [photo.media.name, spec.scene.description]
            file = build.folder.add_picture(Picture(photo.media, build.settings.max_side))
            rendered[spec.name] = Rendered(file.name, "retrieved", photo.credits)
        else:
            earlier.pop(spec.name, None)
            build.drop(spec.name, "no picture is like it", spec.scene.description)
    return rendered
