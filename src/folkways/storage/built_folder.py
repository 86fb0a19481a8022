"""The folder of a set that `build` makes, in which a user's review outlasts each rebuild."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from folkways.core.errors import InputError
from folkways.core.wording import count
from folkways.data.media import FileMedia
from folkways.storage.card import UNREADABLE, Card, Changes
from folkways.storage.data_folder import (
    LEDGER,
    REMEDY,
    TABLE,
    DataFolder,
    Row,
    json_lines,
    media_of,
)
from folkways.storage.ledger import Ledger, Released, Review, read_ledger
from folkways.storage.manifest import file_hash
from folkways.storage.marks import Ownership
from folkways.storage.media_folder import MEDIA
from folkways.storage.origin import ORIGIN, Origin, read_origin
from folkways.storage.review import (
    broken,
    by_id,
    find_review,
    id_of,
    list_changes,
    read_rows,
    reviewed,
)

_OF_A_RELEASED_ROW = ("id", "pair", "set", "country", "norm", "label", "description", "background")


class BuiltFolder(DataFolder):
    """Add the media, and then call `merge` and `save`."""

    def __init__(
        self,
        path: Path,
        card: Card,
        overwrite: bool,
        origin: Origin,
        unused: Collection[str],
        scratch: Path,
        is_dry: bool,
    ) -> None:
        """`unused` names the settings that have no effect, which version 0.1 recorded.

        A file that may not go into the set, as on a dry run, goes into `scratch`.
        """
        self._origin = origin
        self._unused = unused
        self._scratch = scratch
        self.is_dry = is_dry
        self.ledger = Ledger()
        self._built: list[Row] = []
        self._present: list[Row] = []
        self._read_hash: str | None = None
        self._is_rebuild = False
        self._knows_what_was_built = True
        self._earlier_media = {f"{MEDIA}/{file.name}" for file in (path / MEDIA).glob("*")}
        super().__init__(path, card, overwrite)
        self._takes_before = dict(self.ledger.takes)

    def add(self, content: bytes, suffix: str, key: str | None = None) -> FileMedia:
        """Where the user has replaced the file, models still get ours, so nothing is paid twice."""
        file = self.file(key or hashlib.sha256(content).hexdigest(), suffix)
        if not (self.is_dry or self.is_replaced(file.name)):
            return super().add(content, suffix, key)
        copy = self._scratch / file.path.name
        copy.write_bytes(content)
        return FileMedia(file.name, copy)

    def is_replaced(self, name: str) -> bool:
        """Whether the user has put another picture or clip in the place of this one."""
        if name not in self._earlier_media:
            return False
        whose = self._guard.ownership(name)
        return whose is Ownership.EDITED or (
            whose is Ownership.FOREIGN and name in self._unlisted_media
        )

    def merge(self, built: Sequence[Row], together: Sequence[str]) -> list[Row]:
        """Lay the review over a recipe's rows, and note on the card what changed."""
        self._built = list(json.loads(json.dumps(built)))  # at once, so that rows share their keys
        if not _has_ids(self._built):
            return self._built
        ledger = self.ledger
        if not self._knows_what_was_built:
            self._take_as_built()
        self._read_review()  # again, as the user may have gone on while the models worked
        rows = reviewed(self._built, ledger.review, together)
        if self._is_rebuild:
            changes = list_changes(ledger.built, self._built, ledger.review, by_id(rows))
            if changes != Changes(unchanged=changes.unchanged):
                self.card.changes = changes
        return rows

    def save(self, rows: Sequence[Row], answered: Collection[str]) -> None:
        """Write the rows that `merge` gave, with the ledger and the card."""
        self._refuse_less_built()
        table = self.path / TABLE
        self.describe(rows)
        ledger = self.ledger
        ledger.built = self._built
        ledger.shown = list(by_id(rows))
        ledger.answered = sorted(answered)
        ledger.table_hash = self.card.table_hash
        ledger.replaced_hash = self._read_hash
        contents = {LEDGER: ledger.model_dump_json(), ORIGIN: self._origin.model_dump_json()}
        if not (self._read_hash and _filled(self._present) == _filled(rows)):
            contents[TABLE] = json_lines(rows)
            if self._read_hash and table.is_file() and file_hash(table) == self._read_hash:
                self._guard.absorb(TABLE)
        self.write(contents, rows, stays=[TABLE])

    def _claim(self, names: Sequence[str]) -> None:
        is_same_set = self._stored is not None and not self._differences(self._stored)
        if is_same_set and (self.path / TABLE).is_file():
            self._recall()
        # Another set is refused as such, which says more than that its table was edited.
        is_another_set = self._stored is not None and not is_same_set
        if (self._is_rebuild or is_another_set) and not self._overwrite:
            names = [name for name in names if name != TABLE]
        super()._claim(names)

    def _adopt(self) -> None:
        if not self.is_dry:
            super()._adopt()

    def _recall(self) -> None:
        """Take up the ledger, or begin one from a set that has none."""
        try:
            self.ledger = read_ledger(self.path) or self._first_ledger()
        except InputError:
            if not self._overwrite:
                raise
            return
        self._is_rebuild = _has_ids(self.ledger.built)
        if self._overwrite:
            self._knows_what_was_built = True
            self.ledger.review = Review()
            self.ledger.replaced = []
        elif self._knows_what_was_built:
            self._read_review()

    def _first_ledger(self) -> Ledger:
        assert self._stored
        stored = self._stored
        table = self.path / TABLE
        is_edited = file_hash(table) != stored.table_hash
        rows = read_rows(table) if is_edited else self._stored_rows
        if is_edited and not all(media_of([row]) for row in rows):
            raise broken(table, "a row names no picture or clip of the set")
        if not self._guard.listed:
            self._unlisted_media = media_of(rows)
        has_review = stored.changes and (stored.changes.edited or stored.changes.rejected)
        self._knows_what_was_built = not (is_edited or has_review)
        ledger = Ledger(built=rows, shown=list(by_id(rows)))
        if not stored.yields:
            ledger.released = Released(
                rows=[{name: row.get(name) for name in _OF_A_RELEASED_ROW} for row in rows],
                items=stored.items,
                dropped=[one.what for one in stored.dropped],
                is_edited=is_edited,
            )
        return ledger

    def _take_as_built(self) -> None:
        """With no record of an edited set as it was built, a build of the same source stands in."""
        assert self._stored
        present = by_id(self.ledger.built)
        is_same = len(self._built) <= self._stored.items and all(
            media_of([row]) <= self._earlier_media for row in self._built
        )
        if not (is_same and present.keys() & by_id(self._built).keys()):
            raise broken(
                self.path / TABLE,
                f"the set has no {LEDGER}, and its source or its drafts have changed too. Build "
                "it once from the source as it was",
            )
        # Columns that the table lacks are those that version 0.1 did not carry along.
        columns = {column for row in present.values() for column in row}
        self.ledger.built = [
            {name: cell for name, cell in row.items() if name in columns} for row in self._built
        ]
        self.ledger.shown = list(by_id(self._built))
        self._knows_what_was_built = True

    def _read_review(self) -> None:
        table = self.path / TABLE
        if self._overwrite or not (self._is_rebuild and self._stored and table.is_file()):
            return
        ledger = self.ledger
        self._read_hash = file_hash(table)
        self._present = read_rows(table)
        was_killed = ledger.table_hash not in (None, self._stored.table_hash)
        if not (was_killed and self._read_hash == ledger.replaced_hash):
            ledger.review = find_review(
                self._present, ledger.built, ledger.shown, ledger.review, self.is_replaced
            )

    def _differences(self, stored: Card) -> list[str]:
        """A set that grows by further countries, or a higher --limit or --size, is the same."""
        differing = [
            name
            for name in super()._differences(stored)
            if name not in self._unused
            and not _is_wider(name, self.card.recipe.get(name), stored.recipe.get(name))
        ]
        earlier = read_origin(self.path)
        if not differing and earlier and not self._origin.is_like(earlier):
            return ["source"]
        return differing

    def _refuse_less_built(self) -> None:
        """Raise rather than put a set in the place of a fuller one."""
        stored = self._stored
        if stored is None or not stored.items or not (self.path / TABLE).exists():
            return
        has = f"{self.path} holds {count(stored.items, 'item')}"
        mishap = self._mishap(stored)
        if not self._built:
            raise InputError(f"{has}, and this gave none{mishap}. It was left as it is.")
        if self._overwrite:
            return

        earlier = read_origin(self.path)
        is_unchanged = earlier is not None and earlier.content == self._origin.content
        before = self.ledger.built or self._stored_rows
        media = media_of(before)
        if not is_unchanged and media and not media & media_of(self._built):
            raise InputError(f"{has} that share no picture with these. {REMEDY}")
        # In a source that was edited, what is gone may well have been taken out on purpose.
        is_repeat = self.ledger.takes == self._takes_before and all(
            self.card.recipe.get(name) == stored.recipe.get(name)
            for name in ("country", "limit", "size")
        )
        rejected = set(self.ledger.review.rejected)
        wanted = [row for row in before if id_of(row) not in rejected]
        is_unmeant = (is_unchanged and is_repeat) or bool(mishap)
        if is_unmeant and _filled_cells(wanted) - _filled_cells(self._built):
            raise InputError(
                f"{has}, and this build lacks some of them{mishap}. It was left as it is. Repeat "
                "the command, or pass --overwrite to take what there is and lose your review."
            )

    def _mishap(self, stored: Card) -> str:
        """Say in brackets what failed in this build and not in the stored one, if anything."""
        known = {(one.what, one.reason) for one in stored.dropped if not one.is_error}
        answered = set(self.ledger.answered)
        for one in self.card.dropped:
            is_new = one.is_mishap and (one.what, one.reason) not in known
            # A request that is asked for the first time can take nothing away.
            was_of_use = not answered or one.what in answered
            if is_new and (
                self._may_have_used(one.what) if one.reason == UNREADABLE else was_of_use
            ):
                return f" ({one.reason}: {one.detail or one.what})"
        earlier = read_origin(self.path)
        if earlier and self._origin.unreachable > earlier.unreachable:
            return " (a part of the source cannot be reached)"
        return ""

    def _may_have_used(self, file: str) -> bool:
        """Whether an earlier build may have drawn on a file. It errs towards yes."""
        ledger = self.ledger
        if ledger.released or not ledger.built:
            return True
        remembered = json.dumps([ledger.built, ledger.choices], ensure_ascii=False)
        return all(word in remembered for word in re.findall(r"[A-Za-z0-9]+", Path(file).stem))


def _has_ids(rows: Sequence[Row]) -> bool:
    names = by_id(rows)
    return len(names) == len(rows) and "" not in names


def _is_wider(setting: str, now: object, before: object) -> bool:
    if setting == "limit" and isinstance(before, int):
        return now is None or (isinstance(now, int) and now > before)
    if setting == "size" and isinstance(before, int):
        return isinstance(now, int) and now > before
    if setting == "country" and before and not now:
        return True
    if setting == "country" and before and isinstance(now, list):
        return set(before if isinstance(before, list) else [before]) <= set(now)
    return False


def _filled(rows: Sequence[Row]) -> list[Row]:
    return [{name: cell for name, cell in row.items() if cell is not None} for row in rows]


def _filled_cells(rows: Sequence[Row]) -> set[tuple[object, str]]:
    return {(row.get("id"), name) for row in rows for name, cell in row.items() if cell}
