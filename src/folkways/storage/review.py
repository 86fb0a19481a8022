"""Read what a user did to a built set's table, and lay it over the rows of a new build."""

import json
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from folkways.core.errors import InputError
from folkways.core.wording import shorten
from folkways.data.tables.schema import YES_NO
from folkways.storage.card import Changes, Conflict
from folkways.storage.data_folder import Row, media_of
from folkways.storage.ledger import Review

REJECTED = "rejected"
"""The column in which a user marks an item as rejected."""


def id_of(row: Row) -> str:
    """Name a row. A plugin's rows may have only their files to go by."""
    return str(row.get("id") or row.get("file_name") or "")


def by_id(rows: Sequence[Row]) -> dict[str, Row]:
    return {id_of(row): row for row in rows}


def is_marked(cell: object) -> bool:
    """Whether a cell of `rejected` says so. Any text but a no does, so it may give the reason."""
    text = str(cell or "").strip().lower()
    return bool(text) and YES_NO.get(text) != "false"


def broken(table: Path, problem: str) -> InputError:
    return InputError(
        f"This would replace {table}, which was edited in a way that cannot be kept: {problem}. "
        "Mend that, write to another place, or pass --overwrite to lose the edits."
    )


def read_rows(table: Path, fault: Callable[[Path, str], InputError] = broken) -> list[Row]:
    """Read a table that the user may have edited. Raises the `fault` of a broken line."""
    rows: dict[str, Row] = {}
    for number, line in enumerate(table.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line, parse_constant=lambda _: None)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise fault(table, f"line {number} is not a JSON object in UTF-8")
        if not id_of(row):
            raise fault(table, f"line {number} has no id")
        if id_of(row) in rows:
            raise fault(table, f"line {number} repeats the id '{shorten(id_of(row))}'")
        rows[id_of(row)] = row
    return list(rows.values())


def find_review(
    present: Sequence[Row],
    built: Sequence[Row],
    shown: Collection[str],
    earlier: Review,
    is_replaced: Callable[[str], bool],
) -> Review:
    """Compare the table with what was `built`, of which the items `shown` were written to it."""
    originals = by_id(built)
    written = set(shown)
    rows = by_id(present)
    edits = dict(earlier.edits)
    rejected = {*earlier.rejected, *written} - set(rows)
    own = []
    for name, row in rows.items():
        if is_marked(row.get(REJECTED)):
            rejected.add(name)
        original = originals.get(name)
        if original is None:
            own.append(row)
            continue
        if name not in written:  # it is being taken back, for which its id is enough
            row = original | edits.get(name, {}) | row
        replaced = set(filter(is_replaced, media_of([row])))
        edits[name] = {
            column: cell
            for column in [*row, *original]
            for cell in [row.get(column)]
            if column not in ("id", REJECTED)
            and (cell != original.get(column) or (isinstance(cell, str) and cell in replaced))
        }
    edits = {name: cells for name, cells in edits.items() if cells}
    rejected -= set(by_id(earlier.own))
    own = [row for row in own if not is_marked(row.get(REJECTED))]
    return Review(edits=edits, rejected=sorted(rejected), own=own)


def reviewed(built: Sequence[Row], review: Review, together: Sequence[str]) -> list[Row]:
    """Apply a review. A rejected row takes along those that share its cells in `together`."""

    def group_of(row: Row) -> str:
        cells = [row.get(column) for column in together]
        return json.dumps(cells) if cells and all(cells) else id_of(row)

    rows = {name: row | review.edits.get(name, {}) for name, row in by_id(built).items()}
    groups = {group_of(rows[name]) for name in review.rejected if name in rows}
    kept = {name: row for name, row in rows.items() if group_of(row) not in groups}
    return list((kept | by_id(review.own)).values())


def list_changes(
    before: Sequence[Row], after: Sequence[Row], review: Review, kept: Collection[str]
) -> Changes:
    """Compare what two builds made, and find where that meets the user's edits.

    `kept` names the items that the review leaves in the set.
    """
    old = by_id(before)
    new = by_id(after)
    rejected = set(review.rejected) | new.keys() - kept
    changes = Changes(
        added=[name for name in new if name not in old and name not in rejected],
        removed=[name for name in old if name not in new and name not in rejected],
        rejected=review.rejected,
    )
    for name, was in old.items():
        if name in rejected:
            continue
        now = new.get(name, {})
        differing = {column for column in was | now if was.get(column) != now.get(column)}
        if now and differing:
            changes.changed.append(name)
        elif now:
            changes.unchanged += 1
        # An edit was made with the earlier picture in view, and may not fit another.
        is_another = not now or "file_name" in differing
        changes.conflicts += [
            Conflict(id=name, column=column, yours=cell, built=now.get(column))
            for column, cell in review.edits.get(name, {}).items()
            if is_another or (column in differing and cell != now.get(column))
        ]
    changes.edited = [name for name in new if name in review.edits and name not in rejected]
    changes.edited += by_id(review.own)
    return changes
