"""A folder of photos: which are fit to use, what is known of them, and which match a text."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from folkways.building.context import BuildContext
from folkways.core.errors import Fault, InputError, MediaError
from folkways.core.request import Part, Picture
from folkways.core.wording import listing, shorten
from folkways.data.media import FileMedia, files_in, plain_name, plain_path
from folkways.data.near_duplicates import Fingerprint, alike, fingerprint
from folkways.data.pictures import decode
from folkways.data.tables.read import TABLE_SUFFIXES
from folkways.data.tables.schema import ROW, Column
from folkways.storage.card import UNREADABLE

_SUFFIXES = ".jpg .jpeg .jpe .jfif .png .webp .gif .avif .heic .heif .tif .tiff .bmp .mpo"
# Cameras' raw files cannot be read. They are taken so as to be named among the dropped.
_SUFFIXES += " .dng .cr2 .cr3 .nef .arw .orf .raf .rw2"
_MAX_ASPECT_RATIO = 3
_MIN_SIMILARITY = 0.05
_DECODING_THREADS = 4
_DARKEST = 2  # in levels of 255
_METADATA_TABLES = ("metadata", "credits")
_METADATA_COLUMNS = (
    Column("image", "picture", required=True, aliases=("file_name", "file", "video")),
    Column("country", "country"),
    Column("licence", aliases=("license",)),
)
USED_COLUMNS = ("country", "credit", "licence")
"""A folder's two tables must agree in these. In another, such as a note, they may differ."""


@dataclass(frozen=True)
class Photo:
    media: FileMedia
    metadata: dict[str, str] = field(default_factory=dict)
    """Its row in the folder's metadata or credits table, without the empty cells."""

    @property
    def credits(self) -> dict[str, str]:
        """Its `credit` and `licence`, as far as they are known."""
        names = ("credit", "licence")
        return {name: self.metadata[name] for name in names if name in self.metadata}


class Match(NamedTuple):
    """A photo, and how similar it is to a text."""

    photo: Photo
    similarity: float


class _Decoded(NamedTuple):
    file: FileMedia
    width: int
    height: int
    fingerprint: Fingerprint


def usable_photos(folder: Path, build: BuildContext, for_compositing: bool = False) -> list[Photo]:
    """List a folder's photos by name, and drop those that are unfit.

    Unfit are the unreadable, the small, the narrow, the blank, and all but one of near-duplicates.
    With `for_compositing` the last three kinds stay, as a cut-out person may well seem any.
    """
    files = files_in(folder, _SUFFIXES.split(), but=build.folder.path)
    if not files:
        raise InputError(f"{folder} is not a folder that holds pictures.")
    with ThreadPoolExecutor(_DECODING_THREADS) as pool:
        results = list(pool.map(_decode, files))

    usable = []
    for file, result in zip(files, results, strict=True):
        if isinstance(result, str):
            build.drop(file.name, UNREADABLE, result)
            continue
        short_side, long_side = sorted((result.width, result.height))
        size = f"{result.width} by {result.height} pixels"
        if short_side < build.settings.min_side:
            build.drop(file.name, "too small", size)
        elif long_side > _MAX_ASPECT_RATIO * short_side and not for_compositing:
            build.drop(file.name, "too narrow", size)
        elif _is_black_or_white(result.fingerprint) and not for_compositing:
            build.drop(file.name, "blank")
        else:
            usable.append(result)
    if not for_compositing:
        usable = _without_duplicates(usable, build)

    metadata = metadata_of(files, folder, build)
    for file in files:
        if country := metadata[file.name].get("country"):
            build.targets.attribute(file.name, country)
    kept = sorted((one.file for one in usable), key=lambda file: file.name)
    return [Photo(file, metadata[file.name]) for file in kept]


def metadata_of(
    files: Sequence[FileMedia], folder: Path, build: BuildContext
) -> dict[str, dict[str, str]]:
    """Give the cells that the folder's tables have for each file, by its name."""
    metadata = _read_metadata(folder, build)
    absent = set(metadata) - {_name_key(file.name) for file in files}
    if absent:
        logging.getLogger("folkways").warning(
            "A table in %s names files that are not there: %s.", folder, listing(sorted(absent))
        )
    return {file.name: metadata.get(_name_key(file.name), {}) for file in files}


def metadata_tables(folder: Path) -> list[Path]:
    """List the tables that describe a folder's photos, with `metadata` before `credits`."""
    tables = sorted(path for path in folder.glob("*") if path.suffix.lower() in TABLE_SUFFIXES)
    return [path for name in _METADATA_TABLES for path in tables if path.stem.lower() == name]


def retrieve(
    texts: Sequence[str], photos: Sequence[Photo], most: int, build: BuildContext
) -> list[list[Match]]:
    """Find for each text up to `most` photos that are similar enough to it, the best first."""
    if not (texts and photos):
        return [[] for _ in texts]
    parts: list[Part] = [*(Picture(photo.media) for photo in photos), *texts]
    vectors = build.embed(parts, "Embedding")
    if build.guesses_similarity:  # so that a dry run counts as many photos as there could be
        places = (range(at * most, at * most + min(most, len(photos))) for at in range(len(texts)))
        return [[Match(photos[at % len(photos)], 1.0) for at in some] for some in places]
    photo_vectors = vectors[: len(photos)]  # (photos, dimensions)
    text_vectors = vectors[len(photos) :]  # (texts, dimensions)
    threshold = build.settings.min_similarity
    if threshold is None:
        threshold = _MIN_SIMILARITY

    found = []
    for text_vector in text_vectors:
        similarities = photo_vectors @ text_vector  # (photos,)
        best = np.argsort(-similarities, kind="stable")[:most]
        similar = [at for at in best if similarities[at] >= threshold]
        found.append([Match(photos[at], round(float(similarities[at]), 4)) for at in similar])
    return found


def _decode(file: FileMedia) -> _Decoded | str:
    """Measure and fingerprint a picture, or say why it cannot be read."""
    try:
        width, height = decode(Picture(file)).size
        return _Decoded(file, width, height, fingerprint(file))
    except MediaError as error:
        return str(error)


def _without_duplicates(pictures: Sequence[_Decoded], build: BuildContext) -> list[_Decoded]:
    """Keep of each group of near-duplicates the one that the set has, or else the largest."""
    kept = build.choices("photos")
    earlier = {*kept, *(row["id"] for row in build.earlier_rows if "id" in row)}
    by_size = sorted(
        pictures, key=lambda one: (one.file.name not in earlier, -one.width * one.height)
    )
    fingerprints = [one.fingerprint for one in by_size]
    duplicates: set[int] = set()
    for at, original in alike(fingerprints, fingerprints):
        if original < at and duplicates.isdisjoint((at, original)):
            duplicates.add(at)
            build.drop(by_size[at].file.name, "duplicate", f"of {by_size[original].file.name}")
    originals = [one for at, one in enumerate(by_size) if at not in duplicates]
    kept.update(dict.fromkeys((one.file.name for one in originals), True))
    return originals


def _is_black_or_white(picture: Fingerprint) -> bool:
    return bool(picture.colours.max() <= _DARKEST or picture.colours.min() >= 255 - _DARKEST)


def _read_metadata(folder: Path, build: BuildContext) -> dict[str, dict[str, str]]:
    """Read what the folder's tables say of each photo, by the `_name_key` of its file."""
    metadata: dict[str, dict[str, str]] = {}
    for at, path in enumerate(metadata_tables(folder)):
        is_main = at == 0 and folder == build.source
        table = build.open_table(_METADATA_COLUMNS, path, is_main)
        for row in table.frame.iter_rows(named=True):
            file = row.pop("image")
            known = metadata.setdefault(_name_key(plain_path(file)), {})
            for name, cell in row.items():
                if not cell or name.startswith("_") or known.setdefault(name, cell) == cell:
                    continue
                if name in USED_COLUMNS:
                    problem = f"{shorten(file)} was already given '{shorten(known[name])}'"
                    table.faults.append(Fault(str(path), problem, "Keep one", row[ROW], name))
        table.raise_faults()
    return metadata


def _name_key(name: str) -> str:
    """Normalise a file's name, which a table may spell in another case or with other spaces."""
    return plain_name(name).casefold()
