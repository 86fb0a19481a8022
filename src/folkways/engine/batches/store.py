"""The batches that a service still owes us: a file each, in a folder beside the reply cache."""

import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock
from pydantic import BaseModel, Field

from folkways.core.errors import StorageError
from folkways.core.hashing import digest
from folkways.engine.cache import ReplyCache, cache_file

FORMAT = 1
_KEPT_SECONDS = 32 * 24 * 3600
"""A batch takes up to a day, and no service keeps its results for more than 30."""


class Call(BaseModel):
    """One call of a batch. It is named by its first key."""

    keys: list[str]
    """The cache keys of its replies: several, for the samples of one prompt."""
    fields: dict[str, Any]
    """The settings that were sent, any of which the model may reject."""
    note: str | None = None
    """How it departs from the request."""


class Batch(BaseModel):
    format: int = FORMAT
    name: str = Field(default_factory=lambda: uuid4().hex)
    model: str
    submitted: float = Field(default_factory=time.time)
    mark: dict[str, str | float]
    """Lets the service find the batch without its id."""
    id: str | None = None
    """None from just before it is submitted until the service's answer is stored."""
    rejected: list[str]
    """The settings that the model was known to reject."""
    calls: list[Call]
    taken: set[str] = set()
    """The keys whose results a run has read. The others may be another run's."""

    @property
    def owed(self) -> list[str]:
        return [key for call in self.calls for key in call.keys if key not in self.taken]


class BatchStore:
    """The pending batches of one model. Only the holder of its lock may change them."""

    def __init__(self, identity: dict[str, Any]) -> None:
        self.folder = _root() / digest(identity)[:16]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Raises filelock's `Timeout` if another run holds the lock. A killed one holds none."""
        with _guarded(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "lock", blocking=False)
        with _guarded(self.folder):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def path(self, batch: Batch) -> Path:
        return self.folder / f"{batch.name}.json"

    def load(self) -> Iterator[Batch]:
        """Read the batches one at a time, and drop those whose results are gone."""
        for batch in _batches(self.folder):
            if _is_too_old(batch):
                self.remove(batch)
            else:
                yield batch

    def save(self, batch: Batch) -> None:
        """Replace a batch's file at once, and so that it outlasts a power cut."""
        draft = self.folder / "draft"
        with _guarded(self.folder):
            with draft.open("wb") as file:
                file.write(batch.model_dump_json().encode())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path(batch))

    def remove(self, batch: Batch) -> None:
        with _guarded(self.folder):
            self.path(batch).unlink(missing_ok=True)


def count_owed(cache: ReplyCache, identity: dict[str, Any] | None = None) -> Counter[str]:
    """Count by model the replies that batches owe. It is for notices, so it never raises."""
    owed: Counter[str] = Counter()
    folders = [BatchStore(identity).folder] if identity else _root().glob("*")
    for folder in folders:
        with suppress(StorageError):
            for batch in _batches(folder):
                if not _is_too_old(batch):
                    owed[batch.model] += sum(cache.get(key) is None for key in batch.owed)
    return +owed


def _root() -> Path:
    return cache_file().with_name("batches")


def _is_too_old(batch: Batch) -> bool:
    return time.time() - batch.submitted > _KEPT_SECONDS


def _batches(folder: Path) -> Iterator[Batch]:
    for path in sorted(folder.glob("*.json")):
        yield _read(path)


def _read(path: Path) -> Batch:
    try:
        with _guarded(path.parent):
            fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise StorageError(f"The batch {path} was submitted by a newer folkways. Upgrade.")
        return Batch.model_validate(fields)
    except (ValueError, LookupError, TypeError) as error:
        raise StorageError(
            f"{path}, the record of a pending batch, is damaged. If you delete it, the batch's "
            "requests are submitted and paid for again."
        ) from error


@contextmanager
def _guarded(folder: Path) -> Iterator[None]:
    try:
        yield
    except TimeoutError:  # the lock is held
        raise
    except OSError as error:
        raise disk_error(folder, error) from error


def disk_error(folder: Path, error: OSError) -> StorageError:
    return StorageError(
        f"Cannot keep batches in {folder}: {error}. If the disk is full, free some space. Then "
        "repeat the command, which picks up what was submitted."
    )
