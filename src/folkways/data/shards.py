"""Group the files that are shards of one table."""

import re
from collections.abc import Iterable
from pathlib import Path

from folkways.core.errors import InputError

_SHARD = re.compile(r"[-_.]?\d+(-of-\d+)?(-[0-9a-f]{8,})?$")


def tables_of(files: Iterable[Path]) -> dict[Path, list[Path]]:
    """Give each table's files, under its path without the number of a shard."""
    tables: dict[Path, list[Path]] = {}
    for path in files:
        is_shard = path.suffix.lower() == ".parquet" or "-of-" in path.stem
        stem = _SHARD.sub("", path.stem) if is_shard else path.stem
        tables.setdefault(path.with_name(stem + path.suffix), []).append(path)
    return tables


def require_every_shard(name: str, files: Iterable[Path]) -> None:
    """Raise if the files' names tell of shards that are not among them."""
    shards = [path for path in files if "-of-" in path.stem]
    # The shards of one table may lie in several folders.
    for group in tables_of(Path(path.name) for path in shards).values():
        total = re.search(r"\d-of-(\d+)", group[0].stem)
        if total and len(group) < int(total[1]):
            raise InputError(
                f"{name} has {len(group)} of its {int(total[1])} shards. Download the rest, "
                "or name one shard's file to use it alone."
            )
