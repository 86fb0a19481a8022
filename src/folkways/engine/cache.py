"""The reply cache: one SQLite file that several runs may share and a kill cannot damage."""

import json
import os
import shlex
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from folkways.core.errors import StorageError
from folkways.core.hashing import digest
from folkways.core.reply import Finish, Reply
from folkways.core.request import Request
from folkways.models.base import Model

FORMAT = 2
DEPLOYMENT = "deployment_tag"
"""The key of --deployment in a model's identity."""
_LOCK_SECONDS = 60
_COLUMNS = "key BLOB PRIMARY KEY, model TEXT NOT NULL, reply TEXT NOT NULL"
_ADDED_IN_FORMAT_2 = (
    "received REAL NOT NULL DEFAULT 0",
    "sitting REAL NOT NULL DEFAULT 0",
    "server TEXT",
    "deployment TEXT",
)
_IS_SELECTED = """
    (:model IS NULL OR model = :model)
    AND (:deployment IS NULL OR deployment = :deployment)
    AND (:server IS NULL OR instr(server || '/', :server || '/') = 1)
"""
_NETWORK_DISKS = ("nfs", "cifs", "smb", "lustre", "gpfs", "beegfs", "ceph", "fuse", "9p", "afs")


def cache_file() -> Path:
    """Return the cache's path: in FOLKWAYS_CACHE, or else in the user's cache folder."""
    folder = os.environ.get("FOLKWAYS_CACHE") or user_cache_path("folkways")
    return Path(folder).expanduser() / "replies.sqlite"


def identity_of(model: Model) -> dict[str, Any]:
    """Return what stands for a model in a cache key.

    The name is added, so that two models whose authors forgot it share no replies.
    """
    deployment = {DEPLOYMENT: model.deployment_tag} if model.deployment_tag else {}
    return {"spec": model.name} | model.identity() | deployment


def request_key(model: dict[str, Any], request: Request) -> str:
    """Hash a request and a model's identity into a cache key.

    Stored caches depend on this exact recipe. Raises `MediaError` for an unreadable file.
    """
    parts = [part if isinstance(part, str) else part.identity() for part in request.parts]
    decoding = request.decoding
    settings = [decoding.max_tokens, float(decoding.temperature), decoding.seed, request.sample]
    prefill = [["prefill", request.prefill]] if request.prefill else []
    return digest(model, request.system, parts, settings, *request.choices, *prefill)


@dataclass(frozen=True)
class Selection:
    """Some of the cached replies. What is None selects any."""

    model: str | None = None
    deployment: str | None = None
    server: str | None = None
    """An address, or the start of one up to a slash."""


class ReplyCache:
    """Stores replies by their requests' keys.

    It is safe across threads and processes. With no path it lives in memory. `started` is when
    the command did. A reply older than `max_age` seconds at that time counts as absent, but stays
    until a new one takes its place.
    """

    def __init__(
        self, path: Path | None, started: float | None = None, max_age: float | None = None
    ) -> None:
        self._path = path
        self._started = time.time() if started is None else started
        # An undated reply has the time 0, and is older than any age.
        self._not_before = 0.0 if max_age is None else max(self._started - max_age, 1.0)
        self._lock = threading.Lock()
        with self._guarded():
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(
                path or ":memory:", _LOCK_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._prepare()

    def get(self, key: str) -> Reply | None:
        with self._guarded():
            return self._stored(key)

    def forget(self, key: str) -> None:
        with self._guarded():
            self._db.execute("DELETE FROM replies WHERE key = ?", (bytes.fromhex(key),))

    def put(
        self, key: str, model: str, reply: Reply, identity: Mapping[str, Any] | None = None
    ) -> Reply:
        """Store a reply, and return what is now stored: of two runs at once, the first stands."""
        bare = replace(reply, received=None, sitting=None)
        fields = {name: value for name, value in asdict(bare).items() if value is not None}
        received = max(time.time(), self._started)  # a clock may be set back
        origin = [(identity or {}).get(name) for name in ("server", DEPLOYMENT)]
        origin = [part if isinstance(part, str) else None for part in origin]
        row = (bytes.fromhex(key), model, json.dumps(fields), received, self._started, *origin)
        query = """
            INSERT INTO replies VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
            SET (reply, received, sitting, server, deployment) = (
                excluded.reply, excluded.received, excluded.sitting, excluded.server,
                excluded.deployment
            )
            WHERE received < ?
        """
        with self._guarded():
            if self._db.execute(query, (*row, self._not_before)).rowcount:
                return replace(reply, received=received, sitting=self._started)
            return self._stored(key) or reply

    def counts(self, selection: Selection | None = None) -> dict[str, int]:
        """Count the stored replies of each model."""
        query = f"SELECT model, count(*) FROM replies WHERE {_IS_SELECTED} GROUP BY model"
        with self._guarded():
            return dict(self._db.execute(query, asdict(selection or Selection())))

    def count_undated(self, model: str | None) -> int:
        """Count the replies that version 0.1 stored, with neither their time nor their server."""
        query = f"SELECT count(*) FROM replies WHERE received = 0 AND {_IS_SELECTED}"
        with self._guarded():
            return int(self._db.execute(query, asdict(Selection(model))).fetchone()[0])

    def clear(self, selection: Selection) -> int:
        """Remove some replies, and return how many."""
        with self._guarded():
            query = f"DELETE FROM replies WHERE {_IS_SELECTED}"
            removed = self._db.execute(query, asdict(selection)).rowcount
            self._db.execute("VACUUM")
            return removed

    def how_to_clear(self, model: str) -> str:
        """Tell the user how to be rid of a model's replies. --no-cache has a file of its own."""
        if self._path and self._path != cache_file():
            return f"delete {self._path}"
        return f"run `folkways cache clear --model {shlex.quote(model)}`"

    def close(self) -> None:
        with self._guarded():
            self._db.close()

    def _stored(self, key: str) -> Reply | None:
        query = "SELECT reply, received, sitting FROM replies WHERE key = ? AND received >= ?"
        row = self._db.execute(query, (bytes.fromhex(key), self._not_before)).fetchone()
        if row is None:
            return None
        fields = json.loads(row[0])
        fields["finish"] = Finish(fields["finish"])
        return Reply(**fields, received=row[1], sitting=row[2])

    def _prepare(self) -> None:
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise StorageError(
                f"The cache {self._path} was written by a newer folkways. Upgrade, or point "
                "FOLKWAYS_CACHE to another folder."
            )
        if not _holds_only_replies(self._db):
            raise StorageError(
                f"{self._path} is another program's database. Point FOLKWAYS_CACHE to another "
                "folder."
            )
        if self._path and not _on_network_disk(self._path):
            self._use_write_ahead_log()
        if version < FORMAT:
            self._upgrade()

    def _upgrade(self) -> None:
        """Make the table, or add what format 1 lacks. Another run may just have done so."""
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if self._db.execute("PRAGMA user_version").fetchone()[0] == FORMAT:
                return
            self._db.execute(f"CREATE TABLE IF NOT EXISTS replies ({_COLUMNS})")
            for column in _ADDED_IN_FORMAT_2:
                self._db.execute(f"ALTER TABLE replies ADD COLUMN {column}")
            self._db.execute(f"PRAGMA user_version = {FORMAT}")

    def _use_write_ahead_log(self) -> None:
        # SQLite does not wait for the lock here, and two runs may start at the same moment.
        deadline = time.monotonic() + _LOCK_SECONDS
        while True:
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                self._db.execute("PRAGMA synchronous = NORMAL")
                return
            except sqlite3.OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Hold the lock, and turn SQLite's errors into ones that say what to do."""
        try:
            with self._lock:
                yield
        except (sqlite3.OperationalError, OSError) as error:
            raise StorageError(
                f"Cannot use the reply cache {self._path}: {error}. If the disk is full, free "
                "some space; or point FOLKWAYS_CACHE to another folder. Then repeat the command. "
                "The replies stored so far are safe."
            ) from error
        except sqlite3.DatabaseError as error:
            raise DamagedCacheError(
                f"The reply cache {self._path} is damaged: {error}. "
                "Move it away, or run `folkways cache clear`."
            ) from error


class DamagedCacheError(StorageError):
    """The cache's file is not a database that SQLite can read."""


def is_cache_file(path: Path) -> bool:
    """Whether a file is a reply cache, or the empty database that a kill left of one."""
    address = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
        return _holds_only_replies(db)
    return False


def _holds_only_replies(db: sqlite3.Connection) -> bool:
    tables = db.execute("SELECT sql FROM sqlite_master WHERE type = 'table'")
    return all(_COLUMNS in sql for (sql,) in tables)


def remove_cache_file(path: Path) -> None:
    """Delete a cache, with the files that SQLite keeps beside it."""
    for suffix in ("", "-wal", "-shm", "-journal"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _on_network_disk(path: Path, mounts: Path = Path("/proc/mounts")) -> bool:
    """Whether a path is on a network disk, where the write-ahead log has no shared memory."""
    if not mounts.exists():
        return False
    file_systems = {}
    for line in mounts.read_text(errors="replace").splitlines():
        mount_point, file_system = line.split()[1:3]
        if path.resolve().is_relative_to(mount_point):
            file_systems[mount_point] = file_system
    if not file_systems:
        return False
    innermost = max(file_systems, key=len)
    return file_systems[innermost].startswith(_NETWORK_DISKS)
