"""Tables that are given as pandas or polars frames. Nothing of them is written to disk.

While a command runs, each frame is held under a name such as "a pandas frame (3f2a1c9e)". The name
goes wherever a file's would. It has no folder, so paths in cells start from the working directory.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from folkways.core.request import Media

Cell = str | bytes | Media | None
"""`Media` is surely a picture. Bytes are one only in a column of pictures."""


@dataclass(frozen=True)
class Frame:
    """A copy of a frame's cells."""

    header: list[str]
    columns: list[list[Cell]]
    sha256: str


_HELD: ContextVar[Mapping[str, Frame] | None] = ContextVar("frames", default=None)


def library_of(value: object) -> str | None:
    """Name the library whose frame this is. If it was never imported, there can be none."""
    for library, kind in (
        ("pandas", "DataFrame"),
        ("polars", "DataFrame"),
        ("polars", "LazyFrame"),
    ):
        if isinstance(value, getattr(sys.modules.get(library), kind, ())):
            return library
    return None


@contextmanager
def holding(frames: Mapping[str, Frame]) -> Iterator[None]:
    """Let these names stand for their frames."""
    token = _HELD.set(frames)
    try:
        yield
    finally:
        _HELD.reset(token)


def held_frame(name: str | Path) -> Frame | None:
    return (_HELD.get() or {}).get(str(name))
