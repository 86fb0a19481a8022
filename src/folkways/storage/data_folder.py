"""Write a data set in the hub's layout: metadata.jsonl, media/, and its card."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from folkways.core.errors import InputError
from folkways.core.wording import count, listing
from folkways.storage.card import CARD, Card, card_in_words, read_card
from folkways.storage.folder import stored_record
from folkways.storage.guard import Guard
from folkways.storage.journal import remove_journal, without_journal
from folkways.storage.manifest import file_hash
from folkways.storage.marks import Ownership, is_no_newer, ours_if
from folkways.storage.media_folder import MEDIA, MediaFolder
from folkways.storage.origin import ORIGIN, Origin, read_origin

TABLE = "metadata.jsonl"
LABELS_TABLE = "labels.jsonl"
"""Takes the table's place where people graded a run's replies."""
RATINGS = "ratings.csv"
README = "README.md"
STUDY = "study.sqlite"
_REMEDY = "Choose another --out, or pass --overwrite."

Row = dict[str, Any]
"""A row of a table, by column. The task and the user decide which columns there are."""


class DataFolder(MediaFolder):
    """A data set that is being written: its media as they come, and then its table and card."""

    def __init__(
        self,
        path: Path,
        card: Card,
        overwrite: bool,
        tables: Sequence[str] = (TABLE,),
        origin: Origin | None = None,
        unused: Collection[str] = (),
    ) -> None:
        """Refuse a folder that holds anything but this same set, as we left it.

        `tables` names the set's table, and then any others. `origin` is that of a set that is
        built. `unused` names the settings that have no effect, which version 0.1 recorded.
        """
        super().__init__(Guard(path, overwrite, self._recognise))
        self.card = card
        self._overwrite = overwrite
        self._table = tables[0]
        self._origin = origin
        self._unused = unused
        self._stored = read_card(path)
        self._stored_rows = self._read_stored_rows()
        has_manifest = CARD in self._guard.listed
        self._unlisted_media = set() if has_manifest else _media_of(self._stored_rows)

        if (path / STUDY).exists() or stored_record(path):
            raise InputError(
                f"{path} holds a study or a run. Give the data set a folder of its own."
            )
        self._guard.claim([*tables, README, CARD])
        objection = None if overwrite else self._objection()
        if objection:
            raise InputError(f"{path} {objection}. {_REMEDY}")
        self._guard.adopt([TABLE, LABELS_TABLE, RATINGS, README, CARD, *self._unlisted_media])

    def finish(self, rows: Sequence[Row], further: Mapping[str, str] = {}) -> Card:
        """Write the table, any `further` files and the card, and delete media that no row names."""
        lines = _json_lines(rows)
        cultures = Counter(row.get("country") or row.get("context") or "any" for row in rows)
        licences = [row["licence"] for row in rows if row.get("licence")]

        card = self.card
        card.items = len(rows)
        card.table_hash = hashlib.sha256(lines.encode(errors="replace")).hexdigest()
        card.complete = not any(dropped.is_error for dropped in card.dropped)
        card.cultures = dict(sorted(cultures.items()))
        card.licences = list(dict.fromkeys([*card.licences, *licences]))
        self._refuse_less(rows)

        contents = {
            self._table: lines,
            **further,
            README: card_in_words(card),
            CARD: card.model_dump_json(indent=2) + "\n",
        }
        if self._origin:
            contents[ORIGIN] = self._origin.model_dump_json()
        self._guard.write(contents)
        self._guard.remove({TABLE, LABELS_TABLE, RATINGS, ORIGIN} - set(contents))
        self.keep_only(_media_of(rows))
        if card.complete:
            remove_journal(self.path)
        return card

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
        names = [name for name in self.card.recipe | stored.recipe if name not in self._unused]
        differing = [n for n in names if self.card.recipe.get(n) != stored.recipe.get(n)]
        earlier = read_origin(self.path)
        if not differing and self._origin and earlier and not self._origin.is_like(earlier):
            return ["source"]
        return differing

    def _refuse_less(self, rows: Sequence[Row]) -> None:
        """Raise rather than put a set in the place of a fuller one."""
        stored = self._stored
        if stored is None or not stored.items or not (self.path / self._table).exists():
            return
        has = f"{self.path} holds {count(stored.items, 'item')}"
        mishap = self._mishap(stored)
        # What was withdrawn from a study must go from its export, even if that is everything.
        is_same_study = self._origin is None and not self._differences(stored)
        if not self.card.items and not is_same_study:
            raise InputError(f"{has}, and this gave none{mishap}. It was left as it is.")
        if self._overwrite or self._origin is None:
            return

        earlier = read_origin(self.path)
        is_unchanged = earlier is not None and earlier.content == self._origin.content
        media = _media_of(self._stored_rows)
        if not is_unchanged and media and not media & _media_of(rows):
            raise InputError(f"{has} that share no picture with these. {_REMEDY}")
        # In a source that was edited, what is gone may well have been taken out on purpose.
        is_unmeant = is_unchanged or earlier is None or bool(mishap)
        if is_unmeant and _filled_cells(self._stored_rows) - _filled_cells(rows):
            raise InputError(
                f"{has}, and this build lacks some of them{mishap}. It was left as it "
                "is. Repeat the command, or pass --overwrite to take what there is."
            )

    def _mishap(self, stored: Card) -> str:
        """Say in brackets what failed in this build and not in the stored one, if anything."""
        known = {(one.what, one.reason) for one in stored.dropped if not one.is_error}
        for one in self.card.dropped:
            if one.is_mishap and (one.what, one.reason) not in known:
                return f" ({one.reason}: {one.detail or one.what})"
        earlier = read_origin(self.path)
        if earlier and self._origin and self._origin.unreachable > earlier.unreachable:
            return " (a part of the source cannot be reached)"
        return ""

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


def _media_of(rows: Sequence[Row]) -> set[str]:
    cells = (cell for row in rows for cell in row.values() if isinstance(cell, str))
    return {cell for cell in cells if cell.startswith(f"{MEDIA}/")}


def _filled_cells(rows: Sequence[Row]) -> set[tuple[object, str]]:
    return {(row.get("id"), name) for row in rows for name, cell in row.items() if cell}


def _json_lines(rows: Sequence[Row]) -> str:
    """Write a line for each row, all with the same columns."""
    names = dict.fromkeys(name for row in rows for name in row)
    filled = ({name: row.get(name) for name in names} for row in rows)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in filled)
