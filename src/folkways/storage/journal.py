"""The journal, which stands in for the cache under --no-cache until a run or build is complete."""

from pathlib import Path

from folkways.core.errors import InputError
from folkways.engine.cache import is_cache_file, remove_cache_file

JOURNAL = "unfinished.sqlite"


def claim_journal(folder: Path) -> None:
    path = folder / JOURNAL
    if path.exists() and not is_cache_file(path):
        raise InputError(
            f"--no-cache keeps replies in {path}, and folkways did not write the file that is "
            "there. Move it away, or choose another --out."
        )


def without_journal(names: list[str], folder: Path) -> list[str]:
    """Take our journal, and the files that SQLite keeps beside it, off a folder's names."""
    if not is_cache_file(folder / JOURNAL):
        return names
    return [name for name in names if not name.startswith(JOURNAL)]


def remove_journal(folder: Path) -> None:
    if is_cache_file(folder / JOURNAL):
        remove_cache_file(folder / JOURNAL)
