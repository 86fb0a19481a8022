"""Write a data set in the hub's layout: metadata.jsonl, media/, and its card."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from folkways.core.errors import InputError
from folkways.core.wording import count, listing
from folkways.storage.card import CARD, Card, read_card
from folkways.storage.card_text import card_in_words
from folkways.storage.folder import stored_record
from folkways.storage.guard import Guard
from folkways.storage.journal import remove_journal, without_journal
from folkways.storage.manifest import file_hash
from folkways.storage.marks import Ownership, is_no_newer, ours_if
from folkways.storage.media_folder import MEDIA, MediaFolder
from folkways.storage.origin import ORIGIN

TABLE = "metadata.jsonl"
LABELS_TABLE = "labels.jsonl"
"""Takes the table's place where people graded a run's replies."""
RATINGS = "ratings.csv"
README = "README.md"
STUDY = "study.sqlite"
LEDGER = ".folkways-ledger"
_OF_A_BUILD = (ORIGIN, LEDGER)
REMEDY = "Choose another --out, or pass --overwrite."

Row = dict[str, Any]
"""A row of a table, by column. The task and the user decide which columns there are."""


class DataFolder(MediaFolder):
    """A data set that is being written: its media as they come, and then its table and card."""

    def __init__(
        self, path: Path, card: Card, overwrite: bool, tables: Sequence[str] = (TABLE,)
    ) -> None:
        """Refuse a folder that holds anything but this same set, as we left it.

        `tables` names the set's table, and then any others.
        """
        super().__init__(Guard(path, overwrite, self._recognise))
        self.card = card
        self._overwrite = overwrite
        self._table = tables[0]
        self._stored = read_card(path)
        self._stored_rows = self._read_stored_rows()
        has_manifest = CARD in self._guard.listed
        self._unlisted_media = set() if has_manifest else media_of(self._stored_rows)

        if (path / STUDY).exists() or stored_record(path):
            raise InputError(
                f"{path} holds a study or a run. Give the data set a folder of its own."
            )
        self._claim([*tables, README, CARD])
        objection = None if overwrite else self._objection()
        if objection:
            raise InputError(f"{path} {objection}. {REMEDY}")
        self._adopt()

    def finish(self, rows: Sequence[Row], further: Mapping[str, str] = {}) -> Card:
        """Write the table, any `further` files and the card, and delete media that no row names."""
        stored = self._stored
        # What was withdrawn from a study must go from its export, even if that is everything.
        is_other = stored and stored.items and self._differences(stored)
        if stored and is_other and not rows and (self.path / self._table).exists():
            has = f"{self.path} holds {count(stored.items, 'item')}"
            raise InputError(f"{has}, and this gave none. It was left as it is.")
        self.describe(rows)
        self.write({self._table: json_lines(rows), **further}, rows)
        return self.card

    def describe(self, rows: Sequence[Row]) -> None:
        """Put on the card what follows from the rows."""
        licences = [str(row["licence"]) for row in rows if row.get("licence")]
        card = self.card
        card.items = len(rows)
        card.table_hash = hashlib.sha256(json_lines(rows).encode(errors="replace")).hexdigest()
        card.complete = not any(dropped.is_error for dropped in card.dropped)
        card.cultures = dict(sorted(Counter(map(culture_of, rows)).items()))
        card.licences = list(dict.fromkeys([*card.licences, *licences]))

    def write(
        self, contents: Mapping[str, str], rows: Sequence[Row], stays: Collection[str] = ()
    ) -> None:
        """Write these files and then the card. Delete our others, but for those in `stays`."""
        card = self.card
        as_json = card.model_dump_json(indent=2) + "\n"
        self._guard.write({**contents, README: card_in_words(card), CARD: as_json})
        self._guard.remove({TABLE, LABELS_TABLE, RATINGS, *_OF_A_BUILD} - {*contents, *stays})
        self.keep_only(media_of(rows))
        if card.complete:
            remove_journal(self.path)

    def _claim(self, names: Sequence[str]) -> None:
        self._guard.claim(names)

    def _adopt(self) -> None:
        self._guard.adopt([TABLE, LABELS_TABLE, RATINGS, README, CARD, *self._unlisted_media])

    def _objection(self) -> str | None:
        """Say what writing here would destroy, if anything."""
        if self._stored is None:
            others = without_journal(self._guard.others(), self.path)
            return f"holds other files ({listing(others)})" if others else None
        if differing := self._differences(self._stored):
            return f"holds another data set (it differs in: {listing(differing)})"
        return None

    def _differences(self, stored: Card) -> list[str]:
        """Name the settings in which the stored set differs from this one."""
        ours = self.card.recipe
        return [name for name in ours | stored.recipe if ours.get(name) != stored.recipe.get(name)]

    def _read_stored_rows(self) -> list[Row]:
        """Read the table that is there, if it is the one that its card describes."""
        table = self.path / TABLE
        if not (self._stored and table.is_file() and file_hash(table) == self._stored.table_hash):
            return []
        return [json.loads(line) for line in table.read_bytes().splitlines()]

    def _recognise(self, path: Path) -> Ownership:
        """Recognise the files of a set that has no manifest, by its card."""
        stored = self._stored
        if stored is None:
            return Ownership.FOREIGN
        name = path.relative_to(self.path).as_posix()
        siblings = [self.path / other for other in (CARD, TABLE, LABELS_TABLE, MEDIA)]
        if name == CARD:
            return Ownership.OURS
        if name in (TABLE, LABELS_TABLE) and stored.table_hash:
            return ours_if(file_hash(path) == stored.table_hash)
        if name == README and stored.table_hash:
            return ours_if(path.read_bytes() == card_in_words(stored).encode())
        if name == RATINGS and "study" in stored.recipe:
            return ours_if(is_no_newer(path, siblings))
        if name in self._unlisted_media:
            return ours_if(file_hash(path).startswith(path.stem) or is_no_newer(path, siblings))
        return Ownership.FOREIGN


def media_of(rows: Sequence[Row]) -> set[str]:
    cells = (cell for row in rows for cell in row.values() if isinstance(cell, str))
    return {cell for cell in cells if cell.startswith(f"{MEDIA}/")}


def culture_of(row: Row) -> str:
    return str(row.get("country") or row.get("context") or "any")


def json_lines(rows: Sequence[Row]) -> str:
    """Write a line for each row, all with the same columns."""
    names = dict.fromkeys(name for row in rows for name in row)
    filled = ({name: row.get(name) for name in names} for row in rows)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in filled)
