"""Which source a data set was built from. The card is published, so it gives only the name."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from folkways.core.hashing import digest
from folkways.data.folders import LeaveOut, find_files
from folkways.storage.manifest import file_hash

FORMAT = 1
ORIGIN = ".folkways-origin"


class Origin(BaseModel):
    format: int = FORMAT
    place: str
    """A hash of the way from the data set to its sources."""
    content: str
    """A hash of the sources' files."""
    unreachable: int = 0
    """How many of their links lead nowhere, as to an unplugged disk, or folders cannot be read."""

    @classmethod
    def of(cls, sources: Sequence[Path], out: Path) -> Self:
        ways = [os.path.relpath(source.resolve(), out.resolve()) for source in sources]
        left_out: list[Path] = []  # the recipe warns of these, when it lists the folder
        content = [_content(one, out, lambda path, _: left_out.append(path)) for one in sources]
        return cls(place=digest(ways), content=digest(content), unreachable=len(left_out))

    def is_like(self, other: "Origin") -> bool:
        """Whether both are one source, which may have been either edited or moved."""
        return self.place == other.place or self.content == other.content


def read_origin(folder: Path) -> Origin | None:
    with suppress(OSError, ValidationError):
        return Origin.model_validate_json((folder / ORIGIN).read_bytes())
    return None


def _content(source: Path, out: Path, leave_out: LeaveOut) -> list[str]:
    listed = find_files(source, leave_out=leave_out)
    paths = [source] if source.is_file() else [found.path for found in listed]
    outside = (path for path in paths if not path.resolve().is_relative_to(out.resolve()))
    return [file_hash(path) for path in outside if path.is_file() and os.access(path, os.R_OK)]
