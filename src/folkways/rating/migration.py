"""Bring a study that version 0.1 made to today's format, with its links, raters and ratings."""

import json
from contextlib import suppress

from folkways.core.errors import MediaError
from folkways.data.media import FileMedia
from folkways.data.video import measure
from folkways.rating.decisions import decide_unit
from folkways.rating.form import SECONDS, Form
from folkways.rating.forms import REPLIES
from folkways.rating.store import FORMAT, VIEW, Store, new_key

# No unit gets a `set_key`, so such a study asks for the ratings that it always wanted.
_TO_FORMAT_2 = (
    "ALTER TABLE units ADD COLUMN set_key TEXT",
    "ALTER TABLE departed RENAME COLUMN participant_hash TO hash",
    "CREATE TABLE ending (ended REAL NOT NULL)",
    "PRAGMA user_version = 2",
)


def migrate(store: Store, form: Form) -> None:
    """Do it in one step, so that a kill leaves the study in one format or the other."""
    if store.format == FORMAT:
        return
    with store.transaction():
        if store.format == FORMAT:  # another process was quicker
            return
        for sql in _TO_FORMAT_2:
            store.query(sql)
        _measure_clips(store)
        if store.settings.task == REPLIES:
            _part_replies(store, form)


def _measure_clips(store: Store) -> None:
    for unit in store.units():
        for row in unit.rows:
            if (row.get(VIEW) or "").endswith(".mp4"):
                with suppress(MediaError):
                    row[SECONDS] = measure(FileMedia(row[VIEW], store.folder / row[VIEW])).seconds
                _store_rows(store, unit.id, unit.rows)


def _part_replies(store: Store, form: Form) -> None:
    """Give each reply a unit. Those to one question shared one, which nobody could rate."""
    sql = "INSERT INTO units (key, culture, is_gold, rows, wanted) VALUES (?, ?, 0, ?, 0)"
    for unit in store.units("NOT is_withdrawn"):
        first, *others = unit.rows
        _store_rows(store, unit.id, [first])
        for row in others:
            store.query(sql, new_key(), unit.culture, json.dumps([row]))
    for unit in store.units():
        wanted = decide_unit(form, unit, store.ratings(unit)).wanted
        store.query("UPDATE units SET wanted = ? WHERE id = ?", wanted, unit.id)


def _store_rows(store: Store, unit_id: int, rows: object) -> None:
    store.query("UPDATE units SET rows = ? WHERE id = ?", json.dumps(rows), unit_id)
