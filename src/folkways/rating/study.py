"""The rules of a study: who may rate what, and what a withdrawal takes with it."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from folkways.core.errors import InputError
from folkways.core.hashing import digest
from folkways.rating.form import RATE, Answers, Block, Decision, Field, Rating
from folkways.rating.forms import REPLIES, find_form
from folkways.rating.store import FLAG, SKIP, Store, Unit, counted_ratings
from folkways.storage.guard import Guard
from folkways.storage.marks import Ownership
from folkways.storage.media_folder import MediaFolder

LEASE_SECONDS = 600
"""How long a unit is held for the rater who was given it."""
GOLD_ITEMS = 5
"""How many gold items a rater gets at most, before any other."""
GOLD_SHARE = 0.8
"""The share of them that a rater must get right."""
_FLAGS_TO_DROP = 2
# All that is left of a withdrawn row: enough for `Form.whole` to tell which set lacks it.
_LEFT_OF_WITHDRAWN = ("id", "set", "dimension")

# Conditions on the table of units, for `Store.units`.
_UNSEEN_BY = "NOT EXISTS (SELECT 1 FROM ratings WHERE unit = units.id AND rater = ?)"
_HELD_BY_SINCE = "id IN (SELECT unit FROM leases WHERE rater = ? AND given > ?)"
_LEASES_SINCE = "(SELECT count(*) FROM leases WHERE unit = units.id AND given > ?)"


@dataclass(frozen=True)
class Rater:
    name: str
    """A pseudonym."""
    token: str
    """The secret in the rater's own link."""
    culture: str
    language: str
    participant: str | None
    """The id that Prolific gave, if the rater came from there."""
    consented: float
    """When, in seconds since the epoch."""


@dataclass(frozen=True)
class Assignment:
    """A unit that was given to a rater, with the page to show for it."""

    unit: Unit
    stage: str
    blocks: list[Block]

    @property
    def fields(self) -> list[Field]:
        return [field for block in self.blocks for field in block.fields]


class GoldResult(NamedTuple):
    unit: Unit
    passed: bool | None
    """None until the rater has answered it."""


class Study:
    """An open study. All its state is in the store, so other processes may open it too."""

    def __init__(self, folder: Path) -> None:
        self.store = Store(folder)
        self.settings = self.store.settings
        self.form = find_form(self.settings.task)(self.settings.agree)
        found = self.store.query("SELECT DISTINCT culture FROM units WHERE NOT is_gold ORDER BY 1")
        self.cultures: list[str] = [culture for (culture,) in found if culture]
        """Those that a rater may choose from. Empty where anyone may rate any unit."""

    def close(self) -> None:
        self.store.close()

    def join(self, culture: str, language: str, participant: str | None) -> Rater | None:
        """Add a rater. Returns None if that participant has joined before."""
        name = f"rater-{secrets.token_hex(4)}"
        token = secrets.token_urlsafe(18)
        with self.store.transaction():
            sql = "SELECT 1 FROM departed WHERE participant_hash = ?"
            has_withdrawn = self.store.query(sql, self._hash(participant))
            if not has_withdrawn:
                row = (name, token, culture, language, participant, time.time())
                self.store.query("INSERT OR IGNORE INTO raters VALUES (?, ?, ?, ?, ?, ?)", *row)
        return self.rater(token)

    def rater(self, token: str) -> Rater | None:
        found = self.store.query("SELECT * FROM raters WHERE token = ?", token)
        return Rater(*found[0]) if found else None

    def raters(self) -> list[Rater]:
        """Return every rater, in the order in which they joined."""
        return [Rater(*row) for row in self.store.query("SELECT * FROM raters ORDER BY consented")]

    def set_language(self, rater: Rater, language: str) -> None:
        self.store.query("UPDATE raters SET language = ? WHERE name = ?", language, rater.name)

    def done_by(self, rater: Rater) -> int:
        """Count a rater's ratings, without gold items, skips and flags."""
        sql = (
            "SELECT count(*) FROM ratings JOIN units ON units.id = unit "
            "WHERE rater = ? AND stage NOT IN (?, ?) AND NOT is_gold"
        )
        [(done,)] = self.store.query(sql, rater.name, SKIP, FLAG)
        return int(done)

    def has_met_quota(self, rater: Rater) -> bool:
        quota = self.settings.per_rater
        if not quota:
            return False
        return self.done_by(rater) >= quota

    def gold_results(self, rater: Rater) -> list[GoldResult]:
        """Return the gold units that qualify a rater, and how the rater did on each."""
        where = "is_gold AND culture = ? AND NOT is_withdrawn ORDER BY id LIMIT ?"
        units = self.store.units(where, self._pool(rater), GOLD_ITEMS)
        return [GoldResult(unit, self._passed(rater, unit)) for unit in units]

    def has_failed(self, rater: Rater) -> bool:
        """Say whether a rater has answered all the gold items, and got too few right."""
        passes = [result.passed for result in self.gold_results(rater)]
        return None not in passes and passes.count(True) < GOLD_SHARE * len(passes)

    def assign(self, rater: Rater) -> Assignment | None:
        """Return the unit that a rater holds, or lease them a new one. None if there is none.

        A unit whose lease has run out goes back to the pool.
        """
        with self.store.transaction(is_durable=False):
            now = time.time()
            since = now - LEASE_SECONDS
            if held := self.store.units(_HELD_BY_SINCE, rater.name, since):
                return self.assignment(rater, held[0].key)
            unit = self._next_unit(rater, since)
            if unit is None:
                return None
            stage = RATE if unit.is_gold else self.form.stage(unit.rows, self.counted(unit))
            lease = (unit.id, rater.name, stage, now)
            self.store.query("INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?)", *lease)
            return self.assignment(rater, unit.key)

    def assignment(self, rater: Rater, key: str) -> Assignment | None:
        """Find a unit that was given to this rater, however long ago, and is not yet rated."""
        sql = "SELECT * FROM units JOIN leases ON unit = id WHERE key = ? AND rater = ?"
        found = self.store.query(sql, key, rater.name)
        if not found:
            return None
        unit = Unit.of(found[0])
        stage = found[0]["stage"]
        return Assignment(unit, stage, self.form.blocks(unit.rows, stage, self.counted(unit)))

    def has_rated(self, rater: Rater, key: str) -> bool:
        return bool(self.store.units(f"key = ? AND NOT {_UNSEEN_BY}", key, rater.name))

    def submit(self, rater: Rater, unit: Unit, stage: str, answers: Answers) -> None:
        """Store a rating. It ends the lease in the same step, so a repeat stores nothing."""
        with self.store.transaction():
            sql = "DELETE FROM leases WHERE unit = ? AND rater = ? RETURNING given"
            ended = self.store.query(sql, unit.id, rater.name)
            if not ended:
                return
            seconds = time.time() - ended[0]["given"]
            row = (unit.id, rater.name, stage, json.dumps(answers), seconds)
            self.store.query("INSERT INTO ratings VALUES (NULL, ?, ?, ?, ?, ?)", *row)
            self._update_wanted(unit)

    def counted(self, unit: Unit) -> list[Rating]:
        """Return a unit's ratings without the skips and flags."""
        return counted_ratings(self.store.ratings(unit))

    def decide(self, unit: Unit, ratings: Sequence[Rating]) -> Decision:
        """Drop a unit that was withdrawn or flagged, and leave any other to the form."""
        if unit.is_withdrawn:
            return Decision("dropped", 0, reason="withdrawn")
        flags = [rating for rating in ratings if rating.stage == FLAG]
        # Dropping a reply would spoil the random sample.
        if len(flags) >= _FLAGS_TO_DROP and self.settings.task != REPLIES:
            return Decision("dropped", 0, reason="flagged by two raters")
        return self.form.decide(unit.rows, counted_ratings(ratings))

    def withdraw_rater(self, name: str) -> None:
        """Delete a rater, named by pseudonym or participant id, with all their ratings.

        With a question that they wrote go the others' answers to it.
        """
        query = self.store.query
        with self.store.transaction():
            sql = "SELECT name, participant FROM raters WHERE ? IN (name, participant)"
            found = query(sql, name)
            if not found:
                raise InputError(f"The study has no rater '{name}'. `rate status` lists them.")
            pseudonym, participant = found[0]
            if participant:  # or withdrawing would give a second try at the gold items
                query("INSERT OR IGNORE INTO departed VALUES (?)", self._hash(participant))

            rated = self.store.units(f"NOT {_UNSEEN_BY}", pseudonym)
            for unit in rated:
                if self._writer_of(unit) == pseudonym:
                    query("DELETE FROM ratings WHERE unit = ? AND stage != ?", unit.id, FLAG)
                    query("DELETE FROM leases WHERE unit = ?", unit.id)
            query("DELETE FROM raters WHERE name = ?", pseudonym)  # cascades to their ratings
            for unit in rated:
                self._update_wanted(unit)
        self.store.erase_deleted()

    def withdraw_item(self, name: str) -> None:
        """Delete an item, named by its id or its unit's key, with its files and ratings.

        Every other unit that shows the same picture or clip goes too.
        """
        with self.store.transaction():
            units = self.store.units("NOT is_withdrawn")
            named = [unit for unit in units if _is_named(unit, name)]
            if not named:
                raise InputError(
                    f"The study has no item '{name}'. The organiser's page lists them."
                )
            media = self._media(units)
            withdrawn_files = self._files_of(named)
            remaining = []
            for unit in units:
                if unit in named or self._files_of([unit]) & withdrawn_files:
                    self._erase(unit)
                else:
                    remaining.append(unit)
        self.store.erase_deleted()
        media.keep_only(self._files_of(remaining))

    def _media(self, units: Sequence[Unit]) -> MediaFolder:
        """Open the study's media. Where there is no manifest, its units say which are ours."""
        folder = self.store.folder
        guard = Guard(folder, recognise=lambda _: Ownership.OURS)
        if not guard.listed:
            guard.adopt(self._files_of(units))
        return MediaFolder(guard)

    def _erase(self, unit: Unit) -> None:
        left = [{name: row.get(name) for name in _LEFT_OF_WITHDRAWN} for row in unit.rows]
        sql = "UPDATE units SET is_withdrawn = 1, wanted = 0, rows = ? WHERE id = ?"
        self.store.query(sql, json.dumps(left), unit.id)
        self.store.query("DELETE FROM ratings WHERE unit = ?", unit.id)
        self.store.query("DELETE FROM leases WHERE unit = ?", unit.id)

    def _files_of(self, units: Sequence[Unit]) -> set[str]:
        return {file for unit in units for file in unit.files(self.settings.media_columns)}

    def _writer_of(self, unit: Unit) -> str | None:
        """Name the rater who wrote what the others rate, if the unit began with such a stage."""
        ratings = self.counted(unit)
        if ratings and ratings[0].stage != RATE:
            return ratings[0].rater
        return None

    def _passed(self, rater: Rater, gold: Unit) -> bool | None:
        """Say whether a rater got a gold unit right. A skip is a miss."""
        sql = "SELECT stage, answers FROM ratings WHERE unit = ? AND rater = ?"
        found = self.store.query(sql, gold.id, rater.name)
        if not found:
            return None
        stage, answers = found[0]
        return stage == RATE and bool(self.form.is_as_intended(gold.rows, json.loads(answers)))

    def _next_unit(self, rater: Rater, since: float) -> Unit | None:
        """Choose a gold unit, or else the first that wants more raters than now hold it."""
        for result in self.gold_results(rater):
            if result.passed is None:
                return result.unit
        if self.has_failed(rater) or self.has_met_quota(rater):
            return None
        # SQLite uses the index `wanting` only if the query says "wanted > 0" itself.
        where = (
            f"culture = ? AND wanted > 0 AND {_UNSEEN_BY} AND wanted > {_LEASES_SINCE} "
            "ORDER BY id LIMIT 1"
        )
        found = self.store.units(where, self._pool(rater), rater.name, since)
        return found[0] if found else None

    def _hash(self, participant: str | None) -> str:
        return digest(self.settings.secret, participant)

    def _pool(self, rater: Rater) -> str:
        """Return the `culture` of the units that a rater may be given."""
        return rater.culture if self.cultures else ""

    def _update_wanted(self, unit: Unit) -> None:
        if not unit.is_gold:
            wanted = self.decide(unit, self.store.ratings(unit)).wanted
            self.store.query("UPDATE units SET wanted = ? WHERE id = ?", wanted, unit.id)


def _is_named(unit: Unit, name: str) -> bool:
    return name == unit.key or any(row["id"] == name for row in unit.rows)
