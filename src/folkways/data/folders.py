"""List the files of a user's folder that may be data."""

import logging
import os
from collections import deque
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from folkways.data.outputs import is_built_set, outputs_in

# Hidden files, Excel's lock files, and what a Mac adds to an archive.
_NEVER_DATA = (".", "~$", "__MACOSX")

LeaveOut = Callable[[Path, str], object]
"""Is told of a path that cannot be reached, and why."""


class Found(NamedTuple):
    path: Path
    is_linked: bool
    """Whether the way to it leads through a link to a folder."""
    is_built: bool
    """Whether it belongs to a data set that we wrote into a subfolder."""


def _warn(path: Path, reason: str) -> None:
    logging.getLogger("folkways").warning("%s is left out, as %s.", path, reason)


def find_files(
    folder: Path, suffixes: Collection[str] | None = None, leave_out: LeaveOut = _warn
) -> list[Found]:
    """List a folder's files at any depth, in name order, without hidden ones and our own results.

    Links to folders are followed. Each folder is read once, under its own name if it has one here.
    """
    found = []
    root = folder.resolve()
    seen = set()
    waiting = deque([Found(folder, is_linked=False, is_built=False)])
    while waiting:
        here = waiting.popleft()
        target = here.path.resolve()
        if target in seen or target in root.parents:  # a link upwards would bring in everything
            continue
        seen.add(target)
        for entry in _entries(here.path, leave_out, is_top=here.path == folder):
            path = Path(entry.path)
            if entry.is_symlink() and not os.path.exists(path):  # noqa: PTH110 (it never raises)
                leave_out(path, "it is a link to nothing")
            elif entry.is_dir():
                is_built = here.is_built or is_built_set(path)
                if entry.is_symlink():
                    waiting.append(Found(path, True, is_built))
                else:
                    waiting.appendleft(Found(path, here.is_linked, is_built))
            elif (suffixes is None or path.suffix.lower() in suffixes) and entry.is_file():
                found.append(here._replace(path=path))
    return sorted(found)


def _entries(folder: Path, leave_out: LeaveOut, is_top: bool) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listed:
            entries = sorted(listed, key=lambda entry: entry.name)
    except OSError as error:
        if not is_top:  # the caller says that the folder holds nothing
            leave_out(folder, f"it cannot be read ({error.strerror})")
        return
    outputs = outputs_in(folder)
    if outputs and not is_top:
        return
    for entry in entries:
        if not entry.name.startswith(_NEVER_DATA) and entry.name not in outputs:
            yield entry
