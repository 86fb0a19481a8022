"""A folder's manifest: the hash of each file that we wrote there."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from folkways.core.errors import InputError

FORMAT = 1
MANIFEST = ".folkways-manifest"


class _Line(BaseModel):
    format: int = FORMAT
    name: str
    sha256: str


def read_manifest(folder: Path) -> dict[str, set[str]]:
    """Return the hashes that each file has had, by its path within the folder."""
    hashes: dict[str, set[str]] = defaultdict(set)
    path = folder / MANIFEST
    for text in path.read_bytes().splitlines() if path.is_file() else []:
        with suppress(ValidationError):  # a full disk may have cut a line
            line = _Line.model_validate_json(text)
            if line.format > FORMAT:
                raise InputError(f"{folder} was written by a newer folkways. Upgrade to use it.")
            hashes[line.name].add(line.sha256)
    return dict(hashes)


def add_to_manifest(folder: Path, hashes: Mapping[str, str]) -> None:
    """Append to the manifest, which several commands may do at once."""
    with (folder / MANIFEST).open("ab") as file:
        file.write(b"\n" + manifest_text({name: {one} for name, one in hashes.items()}).encode())
        file.flush()
        os.fsync(file.fileno())


def manifest_text(hashes: Mapping[str, set[str]]) -> str:
    lines = (
        _Line(name=name, sha256=one) for name in sorted(hashes) for one in sorted(hashes[name])
    )
    return "".join(line.model_dump_json() + "\n" for line in lines)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
