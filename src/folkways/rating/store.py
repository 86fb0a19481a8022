"""A study's SQLite file. What it has acknowledged survives a kill or a power cut."""

import json
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from folkways.core.errors import InputError, StorageError
from folkways.rating.form import Rating
from folkways.storage.card import Card
from folkways.storage.data_folder import STUDY, Row
from folkways.storage.files import partial_path

FORMAT = 2
FILE = STUDY

# A skip and a flag are stored as ratings, with these as their stage.
SKIP = "skip"
FLAG = "flag"

# A study adds these keys to each row, and does not export them.
VIEW = "_view"
"""The file that a rater's browser gets."""
PLACE = "_place"
"""The row's position in the data, before the units were shuffled."""

_LOCK_WAIT_SECONDS = 30
# A lease says that a unit was given to a rater, who has not yet rated it. `wanted` is how many more
# raters a unit can use. `departed` has hashes of what identified those who withdrew, so that they
# cannot join again. `ending` has a row once the study is ended.
_SCHEMA = f"""
CREATE TABLE study (settings TEXT NOT NULL);
CREATE TABLE units (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, culture TEXT NOT NULL,
    is_gold INTEGER NOT NULL, rows TEXT NOT NULL, wanted INTEGER NOT NULL,
    is_withdrawn INTEGER NOT NULL DEFAULT 0, set_key TEXT
);
CREATE INDEX sets ON units (set_key) WHERE set_key IS NOT NULL;
CREATE INDEX wanting ON units (culture, id) WHERE wanted > 0;
CREATE INDEX gold ON units (culture, id) WHERE is_gold;
CREATE TABLE raters (
    name TEXT PRIMARY KEY, token TEXT NOT NULL UNIQUE, culture TEXT NOT NULL,
    language TEXT NOT NULL, participant TEXT UNIQUE, consented REAL NOT NULL
);
CREATE TABLE departed (hash TEXT PRIMARY KEY);
CREATE TABLE ending (ended REAL NOT NULL);
CREATE TABLE leases (
    unit INTEGER NOT NULL, rater TEXT NOT NULL REFERENCES raters ON DELETE CASCADE,
    stage TEXT NOT NULL, given REAL NOT NULL, PRIMARY KEY (unit, rater)
);
CREATE INDEX leases_of ON leases (rater);
CREATE TABLE ratings (
    id INTEGER PRIMARY KEY, unit INTEGER NOT NULL,
    rater TEXT NOT NULL REFERENCES raters ON DELETE CASCADE,
    stage TEXT NOT NULL, answers TEXT NOT NULL, seconds REAL NOT NULL, UNIQUE (unit, rater)
);
CREATE INDEX ratings_of ON ratings (rater, stage);
PRAGMA user_version = {FORMAT};
"""


class Settings(BaseModel):
    """What was fixed when the study was made."""

    task: str
    source: str
    invitation: str
    """The secret in the link that raters join by."""
    secret: str
    """The secret in the organiser's link."""
    agree: int
    per_rater: int | None
    completion_code: str | None
    consent: str | None
    licence: str | None
    card: Card | None
    """The data's card, if `build` made it."""
    media_columns: dict[str, str] = {
        "image": "picture",
        "video": "video",
        "person_image": "picture",
    }
    """The kind of each. Raters see the first that a row has. Version 0.1 stored none."""


@dataclass(frozen=True)
class Unit:
    """What a rater sees on one page: an item, or the two of a pair."""

    id: int
    key: str
    """Names it to a browser. It is random, as an item's own id often holds its label."""
    culture: str
    """Empty where anyone may rate it."""
    is_gold: bool
    """Whether its answer is known, so that it serves to qualify raters."""
    rows: list[Row]
    is_withdrawn: bool = False
    set_key: str | None = None
    """Units that share one are rated no further once one of them is lost."""

    @classmethod
    def of(cls, row: sqlite3.Row) -> "Unit":
        return cls(
            id=row["id"],
            key=row["key"],
            culture=row["culture"],
            is_gold=bool(row["is_gold"]),
            rows=json.loads(row["rows"]),
            is_withdrawn=bool(row["is_withdrawn"]),
            set_key=row["set_key"],
        )

    def files(self, media_columns: Iterable[str]) -> set[str]:
        """Return the names of its pictures and clips in the study's folder."""
        names = (*media_columns, VIEW)
        return {row[name] for row in self.rows for name in names if row.get(name)}


def new_key() -> str:
    return secrets.token_urlsafe(9)


def create(
    folder: Path, settings: Settings, units: Sequence[Unit], wanted: Mapping[int, int]
) -> None:
    """Write a new study's file. `wanted` has, by id, how many raters each unit wants at first."""
    partial = partial_path(folder / FILE)
    partial.touch(0o600)  # for the owner alone, as it holds the secret links
    with closing(sqlite3.connect(partial)) as db, db:
        db.executescript(_SCHEMA)
        db.execute("INSERT INTO study VALUES (?)", [settings.model_dump_json()])
        for unit in units:
            cells = (unit.id, unit.key, unit.culture, unit.is_gold, json.dumps(unit.rows))
            sql = "INSERT INTO units VALUES (?, ?, ?, ?, ?, ?, 0, ?)"
            db.execute(sql, (*cells, wanted[unit.id], unit.set_key))
    partial.replace(folder / FILE)


class Store:
    """One connection to a study's file, which threads may share."""

    def __init__(self, folder: Path) -> None:
        if not (folder / FILE).is_file():
            raise InputError(f"{folder} is not a study. Make one with `folkways rate new`.")
        self.folder = folder
        self._lock = threading.RLock()
        with self._guarded():
            self._db = sqlite3.connect(
                folder / FILE, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._db.row_factory = sqlite3.Row
            if self.format > FORMAT:
                raise InputError(f"{folder} was written by a newer folkways. Upgrade to open it.")
            for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
                self._db.execute(f"PRAGMA {pragma}")
        self.settings = Settings.model_validate_json(self.query("SELECT * FROM study")[0][0])

    @property
    def format(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._guarded():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self, is_durable: bool = True) -> Iterator[None]:
        """Make the queries inside one step. Unless it is durable, a power cut may undo it."""
        with self._guarded():
            self.query(f"PRAGMA synchronous = {'FULL' if is_durable else 'NORMAL'}")
            self.query("BEGIN IMMEDIATE")
            with self._db:
                yield

    def roll_back(self) -> None:
        """Undo what the current transaction has done."""
        self.query("ROLLBACK")

    def units(self, where: str = "1", *values: object) -> list[Unit]:
        """Select units by an SQL condition, with `values` for its placeholders."""
        return [Unit.of(row) for row in self.query(f"SELECT * FROM units WHERE {where}", *values)]

    def ratings(self, unit: Unit) -> list[Rating]:
        """Return a unit's ratings in the order given, with the skips and flags."""
        rows = self.query("SELECT * FROM ratings WHERE unit = ? ORDER BY id", unit.id)
        return [Rating(row["rater"], row["stage"], json.loads(row["answers"])) for row in rows]

    def erase_deleted(self) -> None:
        """Empty the write-ahead log, which still holds copies of deleted rows."""
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._guarded():
            self._db.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Hold the lock, and turn SQLite's errors into ours."""
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            raise StorageError(
                f"Cannot use the study {self.folder}: {error}. If the disk is full, free some "
                "space."
            ) from error


def counted_ratings(ratings: Sequence[Rating]) -> list[Rating]:
    """Return the ratings that count towards a decision: all but the skips and flags."""
    return [rating for rating in ratings if rating.stage not in (SKIP, FLAG)]
