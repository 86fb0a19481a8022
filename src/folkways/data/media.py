"""Where a picture's or clip's bytes come from: a file, a URL or memory."""

import hashlib
import io
import os
import posixpath
import shutil
import tempfile
import unicodedata
import weakref
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from folkways.core.errors import MediaError
from folkways.data.limits import MAX_PICTURE_BYTES

_TOO_LARGE = f"reaches the limit of {MAX_PICTURE_BYTES // 1_000_000} MB for a download"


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
        try:
            if not self.path.is_file():
                raise MediaError(f"{self.name} is not there")
            # A reply is cached under the digest, so it must be about these very bytes.
            status = self.path.stat()
            state = (status.st_size, status.st_mtime_ns)
            if self._state not in (None, state):
                raise MediaError(f"{self.name} changed during the run")
            self._state = state
            return self.path.open("rb")
        except OSError as error:
            raise MediaError(f"{self.name} cannot be read ({error.strerror})") from None


class Downloads:
    """A temporary folder for fetched pictures, removed when nothing refers to it any more."""

    @cached_property
    def folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="folkways-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)


class UrlMedia:
    """A picture or clip at a URL. It is fetched once a run, as it may change between runs."""

    def __init__(self, url: str, downloads: Downloads) -> None:
        self.name = url
        self._downloads = downloads

    def digest(self) -> str:
        return self._file().digest()

    def open(self) -> BinaryIO:
        return self._file().open()

    def _file(self) -> FileMedia:
        if isinstance(self._fetched, str):
            raise MediaError(f"{self.name} {self._fetched}")
        return self._fetched

    @cached_property
    def _fetched(self) -> FileMedia | str:
        """The downloaded file, or why there is none."""
        from folkways.data.http import BodyTooLargeError, download

        path = self._downloads.folder / hashlib.sha256(self.name.encode()).hexdigest()
        try:
            download(self.name, path, MAX_PICTURE_BYTES)
        except BodyTooLargeError:
            return _TOO_LARGE
        except OSError as error:
            return f"cannot be fetched ({error})"
        return FileMedia(self.name, path)


def files_in(folder: Path, suffixes: Collection[str], but: Path | None = None) -> list[FileMedia]:
    """List a folder's files at any depth, in name order, but not hidden ones or any under `but`."""
    skipped = but.resolve() if but else None
    files = []
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() not in suffixes or not path.is_file():
            continue
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in relative.parts)
        is_skipped = skipped and path.resolve().is_relative_to(skipped)
        if not is_hidden and not is_skipped:
            files.append(FileMedia(relative.as_posix(), path))
    return files


def is_url(reference: str) -> bool:
    return reference.lower().startswith(("http://", "https://"))


def plain_path(reference: str) -> str:
    """Give a path one spelling, with forward slashes and no "./". A URL stays as it is."""
    return reference if is_url(reference) else posixpath.normpath(reference.replace("\\", "/"))


def locate(reference: str, folder: Path) -> Path:
    """Find the file that a cell names. macOS stores accents apart, so both forms are tried."""
    decomposed = folder / unicodedata.normalize("NFD", reference)
    return decomposed if not reference.isascii() and exists(decomposed) else folder / reference


def exists(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on an overlong name)


def escapes(reference: str, folder: Path, root: Path) -> bool:
    """Whether a reference leaves a downloaded data set, by its name or through a link."""
    from huggingface_hub import constants

    path = Path(os.path.normpath(folder.absolute() / reference))
    is_absolute = bool(PureWindowsPath(reference).anchor)  # in either system's spelling
    is_inside = path.is_relative_to(os.path.normpath(root.absolute()))
    if is_absolute or not is_inside:
        return True
    # The hub's cache keeps a data set's files as links into its own store.
    homes = (root.resolve(), Path(constants.HF_HUB_CACHE).resolve())
    return exists(path) and not any(path.resolve().is_relative_to(home) for home in homes)
