"""Where results in memory were written, and whether that folder still holds them."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from folkways.core.errors import InputError
from folkways.core.hashing import digest
from folkways.storage.manifest import file_hash

if TYPE_CHECKING:
    import polars as pl

_OF_ONE_CALL = ("finished", "options", "execution", "versions", "reused")
"""The keys of run.json and results.json that may differ when the same run is repeated."""


@dataclass(frozen=True)
class Home:
    """All homes are equal, as results are equal by their figures alone."""

    given: Path = field(default=Path(), compare=False)
    """As the user named it."""
    folder: Path | None = field(default=None, compare=False)
    """Its full path, which holds in any working directory. None if nothing was written."""
    hashes: Mapping[str, str | None] = field(default_factory=dict, compare=False)
    """By file name."""

    @classmethod
    def of(cls, folder: Path, names: Iterable[str]) -> Self:
        """Note the files that have just been written."""
        return cls(folder, folder.resolve(), {name: _hash(folder / name) for name in names})

    def unchanged(self, names: Iterable[str] | None = None) -> Path:
        """Return the folder. Raises unless these files, or else all, are as they were written."""
        if self.folder is None:
            raise InputError(
                "These results were not written to a folder by the call that returned them, so "
                "their replies are not at hand. That is so for a dry run, for a repeat that gave "
                "less than its folder holds, and for results read from JSON."
            )
        for name in names or self.hashes:
            if _hash(self.folder / name) != self.hashes[name]:
                raise InputError(
                    f"The folder {self.folder} has changed since these results were written: its "
                    f"{name} is another, or is gone. Repeat the call, with an `out` of its own."
                )
        return self.given if self.given.resolve() == self.folder else self.folder

    def replies_and_items(self) -> tuple["pl.DataFrame", "pl.DataFrame"]:
        from folkways.storage.run_tables import ITEMS, REPLIES, read_items, read_replies

        folder = self.unchanged((REPLIES, ITEMS))
        return read_replies(folder), read_items(folder)


def _hash(path: Path) -> str | None:
    """Hash what a repeat of the same run leaves as it is. None if the file is gone or damaged."""
    with suppress(OSError, ValueError, TypeError):
        if path.suffix != ".json":
            return file_hash(path)
        fields = dict(json.loads(path.read_bytes()))
        return digest({key: value for key, value in fields.items() if key not in _OF_ONE_CALL})
    return None
