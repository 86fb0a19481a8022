"""The one guard on what we write.

A file is replaced or deleted only if we can show that we wrote it and that nobody has changed it.
--overwrite also gives up the changes to a file of ours. It never reaches anyone else's file.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from folkways.core.errors import InputError
from folkways.core.wording import listing
from folkways.storage.files import (
    PARTIAL,
    Content,
    cannot_write,
    require_writable,
    write_files,
)
from folkways.storage.manifest import (
    MANIFEST,
    add_to_manifest,
    file_hash,
    manifest_text,
    read_manifest,
)
from folkways.storage.marks import Ownership, page_ownership

Recogniser = Callable[[Path], Ownership]
"""Tells from a file itself whose it is. It is asked about those that the manifest lacks."""

_PAGES = (".html", ".htm")
_OUR_HIDDEN_FILES = ".folkways-"
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".gitignore", ".gitattributes")


def recognise_nothing(path: Path) -> Ownership:
    return Ownership.FOREIGN


class Guard:
    """Writes and deletes in one folder. A name is a path within it, with forward slashes."""

    def __init__(
        self, folder: Path, overwrite: bool = False, recognise: Recogniser = recognise_nothing
    ) -> None:
        self.folder = folder
        self._overwrite = overwrite
        self._recognise = recognise
        self._hashes = read_manifest(folder)

    @property
    def listed(self) -> list[str]:
        """The names in the manifest."""
        return sorted(self._hashes)

    def ownership(self, name: str) -> Ownership:
        path = self.folder / name
        if not path.is_file():
            is_taken = path.exists() or path.is_symlink()
            return Ownership.FOREIGN if is_taken else Ownership.ABSENT
        if _is_page(name):
            return page_ownership(path)
        if name not in self._hashes:
            return self._recognise(path)
        return Ownership.OURS if file_hash(path) in self._hashes[name] else Ownership.EDITED

    def others(self) -> list[str]:
        """List the folder's files and subfolders that are neither ours nor litter."""
        listed = {name.partition("/")[0] for name in self._hashes}
        paths = sorted(self.folder.iterdir()) if self.folder.is_dir() else []
        return [path.name for path in paths if path.name not in listed and not is_litter(path)]

    def claim(self, names: Iterable[str]) -> None:
        """Raise unless all these files may be written. Call it before any work."""
        require_writable(self.folder)
        found = {str(self.folder / name): self.ownership(name) for name in names}
        foreign = [path for path, whose in found.items() if whose is Ownership.FOREIGN]
        edited = [path for path, whose in found.items() if whose is Ownership.EDITED]
        if foreign:
            raise InputError(
                f"This would replace {listing(foreign)}, which folkways did not write. Move that "
                "away, or write to another place. Not even --overwrite replaces such a file."
            )
        if edited and not self._overwrite:
            was, it = ("was", "it") if len(edited) == 1 else ("were", "them")
            raise InputError(
                f"This would replace {listing(edited)}, which {was} edited since folkways wrote "
                f"{it}. Move {it} away, write to another place, or pass --overwrite to lose the "
                "edits."
            )

    def changed_by(self, contents: Mapping[str, Content]) -> list[str]:
        """Name the files that do not hold their content already."""
        return [name for name, new in contents.items() if not self._holds(name, new)]

    def write(self, contents: Mapping[str, Content], remove_first: Sequence[str] = ()) -> None:
        """Write files atomically, in order. Those in `remove_first` go before any is replaced."""
        self.claim([*self.changed_by(contents), *remove_first])  # again, as time has passed
        paths = {self.folder / name: content for name, content in contents.items()}
        write_files(paths, [self.folder / name for name in remove_first], self._record)

    def adopt(self, names: Iterable[str]) -> None:
        """List the files of ours that the manifest lacks, while they can still be recognised."""
        unlisted = [name for name in names if name not in self._hashes]
        paths = [self.folder / n for n in unlisted if self.ownership(n) is Ownership.OURS]
        try:
            self._record({path: path for path in paths})
        except OSError as error:
            raise cannot_write(self.folder, error) from error

    def absorb(self, name: str) -> None:
        """Let an edited file be replaced, because what replaces it holds the edits."""
        self._record({self.folder / name: self.folder / name})

    def remove(self, names: Iterable[str]) -> list[str]:
        """Delete those of these files that are ours. Returns those that stay for being edited."""
        found = {name: self.ownership(name) for name in names}
        for name, whose in found.items():
            if whose is Ownership.OURS:
                (self.folder / name).unlink(missing_ok=True)
        return [name for name, whose in found.items() if whose is Ownership.EDITED]

    def tidy(self) -> None:
        """Drop what the manifest says of files that are gone, and what a kill left half written."""
        listed = read_manifest(self.folder)
        for name in {Path(name).parent for name in listed}:
            for partial in (self.folder / name).glob(f".*{PARTIAL}"):
                partial.unlink(missing_ok=True)
        self._hashes = {name: listed[name] for name in listed if (self.folder / name).exists()}
        write_files({self.folder / MANIFEST: manifest_text(self._hashes)})

    def _holds(self, name: str, content: Content) -> bool:
        path = self.folder / name
        if not (isinstance(content, str) and path.is_file()):
            return False
        return file_hash(path) == hashlib.sha256(content.encode(errors="replace")).hexdigest()

    def _record(self, written: Mapping[Path, Path]) -> None:
        """List each path with the hash of the file that is about to be moved there.

        Its earlier hashes stay, so the file is ours whether or not a kill comes before the move.
        """
        names = {path.relative_to(self.folder).as_posix(): new for path, new in written.items()}
        hashes = {name: file_hash(new) for name, new in names.items() if not _is_page(name)}
        if hashes:
            add_to_manifest(self.folder, hashes)
        for name, one in hashes.items():
            self._hashes.setdefault(name, set()).add(one)


class GuardedFile:
    """One file that the user named, in a folder that is theirs."""

    def __init__(
        self, path: Path, overwrite: bool, recognise: Recogniser = recognise_nothing
    ) -> None:
        self.path = path
        self._guard = Guard(path.parent, overwrite, recognise)

    def claim(self) -> None:
        self._guard.claim([self.path.name])

    def adopt(self) -> None:
        self._guard.adopt([self.path.name])

    def write(self, content: Content) -> None:
        self._guard.write({self.path.name: content})


def is_litter(path: Path) -> bool:
    """Whether a file is bookkeeping, ours or git's or a desktop's, and so nobody's work."""
    name = path.name
    return name.startswith(_OUR_HIDDEN_FILES) or name.endswith(PARTIAL) or name in _LITTER


def _is_page(name: str) -> bool:
    """A page carries its own hash, and needs no line in the manifest."""
    return name.lower().endswith(_PAGES)
