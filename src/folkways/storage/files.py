"""Write files so that neither a kill nor a full disk leaves half of one.

Whether a file may be written at all is for `guard.py` to say.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from folkways.core.errors import InputError, StorageError

PARTIAL = ".folkways-partial"
"""Ends the name of a file that is still being written."""

Content = str | Callable[[BinaryIO], object]
"""A file's text, or a function that writes its bytes."""


def write_files(
    contents: Mapping[Path, Content],
    remove_first: Sequence[Path] = (),
    before_moving: Callable[[Mapping[Path, Path]], None] | None = None,
) -> None:
    """Write every file aside, and only then move each into place, in order.

    Between those two steps, `before_moving` is told where each file lies, and the files in
    `remove_first` are deleted.
    """
    partials = {path: partial_path(path) for path in contents}
    path = next(iter(contents))  # the error names whichever path the loops have reached
    try:
        for path, content in contents.items():
            _write_to_disk(partials[path], content)
        if before_moving:
            before_moving(partials)
        for path in remove_first:
            path.unlink(missing_ok=True)
        for path, partial in partials.items():
            partial.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()


def partial_path(path: Path) -> Path:
    """Make up a name beside `path`, under which to write it."""
    return path.with_name(f".{uuid4().hex}{PARTIAL}")


def require_writable(folder: Path) -> None:
    """Refuse a folder that cannot be written to, or that could not be made."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(
            f"Cannot write to {folder}: {nearest} is not a folder that can be written to."
        )


def cannot_write(path: Path, error: OSError) -> StorageError:
    return StorageError(
        f"Cannot write {path}: {error.strerror or error}. If the disk is full, free some "
        "space; or choose another place. Then repeat the command. Nothing was lost."
    )


def _write_to_disk(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        if isinstance(content, str):
            file.write(content.encode(errors="replace"))
        else:
            content(file)
        file.flush()
        os.fsync(file.fileno())
