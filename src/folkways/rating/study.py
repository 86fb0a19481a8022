"""The rules of a study: who its raters are, and who may rate what."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from folkways.core.hashing import digest
from folkways.rating.decisions import Rated, decide_together, decide_unit
from folkways.rating.form import RATE, Answers, Block, Field, Rating
from folkways.rating.forms import find_form
from folkways.rating.migration import migrate
from folkways.rating.store import FLAG, SKIP, Store, Unit, counted_ratings

LEASE_SECONDS = 600
"""How long a unit is held for the rater who was given it."""
GOLD_ITEMS = 5
"""How many gold items a rater gets at most, before any other."""
GOLD_SHARE = 0.8
"""The share of them that a rater must get right."""
_CODE_DIGITS = 12

# Conditions on the table of units, for `Store.units`.
_UNSEEN_BY = "NOT EXISTS (SELECT 1 FROM ratings WHERE unit = units.id AND rater = ?)"
_HELD_BY_SINCE = (
    "id IN (SELECT unit FROM leases WHERE rater = ? AND given > ?) AND (wanted > 0 OR is_gold)"
)
_WANTED_SKIPS_OF = "rater = ? AND stage = ? AND (SELECT wanted FROM units WHERE id = unit) > 0"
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
        migrate(self.store, self.form)
        found = self.store.query("SELECT DISTINCT culture FROM units WHERE NOT is_gold ORDER BY 1")
        self.cultures: list[str] = [culture for (culture,) in found if culture]
        """Those that a rater may choose from. Empty where anyone may rate any unit."""

    def close(self) -> None:
        self.store.close()

    @property
    def is_ended(self) -> bool:
        return bool(self.store.query("SELECT 1 FROM ending"))

    def end(self) -> None:
        """Take no more ratings, and count what is still open as dropped."""
        with self.store.transaction():
            if not self.is_ended:
                self.store.query("INSERT INTO ending VALUES (?)", time.time())

    def reopen(self) -> None:
        with self.store.transaction():
            self.store.query("DELETE FROM ending")

    def join(
        self, culture: str, language: str, participant: str | None, visit: str = ""
    ) -> Rater | None:
        """Add a rater, or find the one that this participant or this visit already made.

        Returns None for one who has withdrawn.
        """
        name = f"rater-{secrets.token_hex(4)}"
        token = self._hash(visit or secrets.token_hex(), participant)[:28]
        with self.store.transaction():
            if self.has_departed(token) or self.has_departed(participant):
                return None
            row = (name, token, culture, language, participant, time.time())
            self.store.query("INSERT OR IGNORE INTO raters VALUES (?, ?, ?, ?, ?, ?)", *row)
        return self.rater(token) or self.participant(participant)

    def has_departed(self, identifier: str | None) -> bool:
        """Say whether a token, pseudonym or participant id is that of a rater who withdrew."""
        return bool(
            self.store.query("SELECT 1 FROM departed WHERE hash = ?", self._hash(identifier))
        )

    def remove(self, rater: Rater) -> None:
        """Delete a rater, who cannot then come back for a second try at the gold items."""
        for identifier in filter(None, (rater.name, rater.token, rater.participant)):
            self.store.query("INSERT OR IGNORE INTO departed VALUES (?)", self._hash(identifier))
        self.store.query("DELETE FROM raters WHERE name = ?", rater.name)

    def participant(self, participant: str | None) -> Rater | None:
        found = self.store.query("SELECT * FROM raters WHERE participant = ?", participant)
        return Rater(*found[0]) if found else None

    def return_code(self, rater: Rater) -> str:
        """Return the digits that lead from the invitation back to a rater's own link."""
        number = int(self._hash(rater.token, "code"), 16) % 10**_CODE_DIGITS
        return f"{number:0{_CODE_DIGITS}}"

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

    def stages_of(self, rater: Rater) -> set[str]:
        """Return the stages at which a rater has sent anything, gold items and skips included."""
        sql = "SELECT DISTINCT stage FROM ratings WHERE rater = ?"
        return {stage for (stage,) in self.store.query(sql, rater.name)}

    def is_wanted(self, rater: Rater) -> bool:
        """Say whether any unit may yet come to a rater, even if others hold it now."""
        where = f"culture = ? AND wanted > 0 AND {_UNSEEN_BY} LIMIT 1"
        return bool(self.store.units(where, self.pool(rater), rater.name))

    def has_wanted_skips(self, rater: Rater) -> bool:
        sql = f"SELECT 1 FROM ratings WHERE {_WANTED_SKIPS_OF} LIMIT 1"
        return bool(self.store.query(sql, rater.name, SKIP))

    def forget_skips(self, rater: Rater) -> None:
        """Offer a rater again what they skipped and the study still wants."""
        with self.store.transaction():
            self.store.query(f"DELETE FROM ratings WHERE {_WANTED_SKIPS_OF}", rater.name, SKIP)

    def has_met_quota(self, rater: Rater) -> bool:
        quota = self.settings.per_rater
        if not quota:
            return False
        return self.done_by(rater) >= quota

    def gold_results(self, rater: Rater) -> list[GoldResult]:
        """Return the gold units that qualify a rater, and how the rater did on each."""
        where = "is_gold AND culture = ? AND NOT is_withdrawn ORDER BY id LIMIT ?"
        units = self.store.units(where, self.pool(rater), GOLD_ITEMS)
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
            if self.is_ended:
                return None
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

    def rating_by(self, rater: Rater, key: str) -> Rating | None:
        """Find what a rater sent about the unit of this key, be it a skip or a flag."""
        units = self.store.units("key = ?", key)
        ratings = (rating for unit in units for rating in self.store.ratings(unit))
        return next((rating for rating in ratings if rating.rater == rater.name), None)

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
            self.update_wanted(unit)

    def counted(self, unit: Unit) -> list[Rating]:
        """Return a unit's ratings without the skips and flags."""
        return counted_ratings(self.store.ratings(unit))

    def rated(self, units: Sequence[Unit]) -> list[Rated]:
        """Read these units' ratings and decide them. Gold units only complete their sets."""
        ratings = [(unit, self.store.ratings(unit)) for unit in units]
        return decide_together(self.form, ratings, self.is_ended)

    def update_wanted(self, unit: Unit) -> None:
        """Store how many more raters a unit wants, and each other unit of its set."""
        if unit.set_key is not None:
            members = self.store.units("set_key = ?", unit.set_key)
            rated = decide_together(self.form, [(one, self.store.ratings(one)) for one in members])
            wanted = {one.unit.id: one.decision.wanted for one in rated}
        elif unit.is_gold:
            return
        else:
            wanted = {unit.id: decide_unit(self.form, unit, self.store.ratings(unit)).wanted}
        for unit_id, number in wanted.items():
            self.store.query("UPDATE units SET wanted = ? WHERE id = ?", number, unit_id)

    def pool(self, rater: Rater) -> str:
        """Return the `culture` of the units that a rater may be given."""
        return rater.culture if self.cultures else ""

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
                # Nobody qualifies for nothing, unless they are to earn a completion code by it.
                is_of_use = self.settings.completion_code or self.is_wanted(rater)
                return result.unit if is_of_use else None
        if self.has_failed(rater) or self.has_met_quota(rater):
            return None
        # SQLite uses the index `wanting` only if the query says "wanted > 0" itself.
        where = (
            f"culture = ? AND wanted > 0 AND {_UNSEEN_BY} AND wanted > {_LEASES_SINCE} "
            "ORDER BY id LIMIT 1"
        )
        found = self.store.units(where, self.pool(rater), rater.name, since)
        return found[0] if found else None

    def _hash(self, *values: str | None) -> str:
        return digest(self.settings.secret, *values)
