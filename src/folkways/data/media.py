"""Pictures and clips in files or in memory, and how the file that a cell names is found."""

import hashlib
import io
import os
import posixpath
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from folkways.core.errors import MediaError
from folkways.data.folders import find_files

CLIP_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg"),
    *(".ts", ".flv", ".ogv", ".wmv", ".mxf"),
)

_ANY_SPACE = re.compile(r"\s")


@dataclass(frozen=True)
class BytesMedia:
    """A picture or clip in memory."""

    name: str
    content: bytes

    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def open(self) -> BinaryIO:
        return io.BytesIO(self.content)


class FileMedia:
    """A picture or clip in a file, which must not change once it has been opened."""

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.path = path
        self._digest: str | None = None
        self._state: tuple[int, int] | None = None

    def digest(self) -> str:
        if self._digest is None:
            with self.open() as file:
                self._digest = hashlib.file_digest(file, "sha256").hexdigest()
        return self._digest

    def open(self) -> io.BufferedReader:
        self.state()
        try:
            return self.path.open("rb")
        except OSError as error:
            raise self._unreadable(error) from None

    def state(self) -> tuple[int, int]:
        """Return the file's size and time of change, which must stay as they first were."""
        try:
            if not self.path.is_file():
                raise MediaError(f"{self.name} is not there")
            status = self.path.stat()
        except OSError as error:
            raise self._unreadable(error) from None
        state = (status.st_size, status.st_mtime_ns)
        # A reply is cached under the digest, so it must be about these very bytes.
        if self._state not in (None, state):
            raise MediaError(f"{self.name} changed during the run")
        self._state = state
        return state

    def _unreadable(self, error: OSError) -> MediaError:
        return MediaError(f"{self.name} cannot be read ({error.strerror})")


def files_in(folder: Path, suffixes: Collection[str], but: Path | None = None) -> list[FileMedia]:
    """List a folder's files at any depth, in name order, but not hidden ones or any under `but`.

    The copies in a data set that we built there count only if there is nothing else.
    """
    found = find_files(folder, suffixes)
    if but:
        skipped = but.resolve()
        found = [one for one in found if not one.path.resolve().is_relative_to(skipped)]
    found = [one for one in found if not one.is_built] or found
    return [FileMedia(one.path.relative_to(folder).as_posix(), one.path) for one in found]


def is_url(reference: str) -> bool:
    return reference.lower().startswith(("http://", "https://"))


def plain_path(reference: str) -> str:
    """Give a path one spelling, with forward slashes and no "./". A URL stays as it is."""
    return reference if is_url(reference) else posixpath.normpath(reference.replace("\\", "/"))


def plain_name(name: str) -> str:
    """Give one spelling to names that look alike, whatever their form of accents and spaces."""
    return _ANY_SPACE.sub(" ", unicodedata.normalize("NFC", name)).strip()


class Locator:
    """Finds the files that cells name, and lists each folder at most once to do so.

    A cell's spaces and accents were tidied. A file's were not: macOS may store accents apart, and
    puts a narrow space in a screenshot's name.
    """

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def locate(self, reference: str, folder: Path) -> Path:
        """Return the only file that fits, or else the path as it is written."""
        written = folder / reference
        if exists(written):
            return written
        anchor = Path(reference).anchor
        paths = [folder / anchor]
        for part in Path(reference).relative_to(anchor).parts:
            paths = [entry for path in paths for entry in self._entries(path, part)]
        files = list(filter(exists, paths))
        return files[0] if len(files) == 1 else written

    def _entries(self, folder: Path, name: str) -> list[Path]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            with suppress(OSError, ValueError):
                for path in folder.iterdir():
                    listing.setdefault(plain_name(path.name), []).append(path)
        return self._listings[folder].get(plain_name(name), [folder / name])


def exists(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on an overlong name)


def escapes(reference: str, located: Path, root: Path) -> bool:
    """Whether a reference, or the file found for it, leaves a downloaded data set."""
    from huggingface_hub import constants

    path = Path(os.path.normpath(located.absolute()))
    is_absolute = bool(PureWindowsPath(reference).anchor)  # in either system's spelling
    is_inside = path.is_relative_to(os.path.normpath(root.absolute()))
    if is_absolute or not is_inside:
        return True
    # The hub's cache keeps a data set's files as links into its own store.
    homes = (root.resolve(), Path(constants.HF_HUB_CACHE).resolve())
    return exists(located) and not any(located.resolve().is_relative_to(home) for home in homes)
