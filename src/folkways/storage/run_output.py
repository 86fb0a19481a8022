"""Write a run folder, without losing anything that it holds."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

import polars as pl
from pydantic import ValidationError

from folkways.core.errors import InputError
from folkways.core.reply import Finish, Outcome
from folkways.core.wording import count, listing
from folkways.storage.files import Content
from folkways.storage.folder import (
    FILES,
    ITEMS,
    RECORD,
    REPLIES,
    REPORT,
    RESULTS,
    THUMBNAILS,
    VOCABULARY,
    Run,
    stored_record,
)
from folkways.storage.guard import Guard
from folkways.storage.home import Home
from folkways.storage.journal import remove_journal, without_journal
from folkways.storage.marks import Ownership, head_of, is_no_newer, ours_if
from folkways.storage.record import RunRecord
from folkways.storage.results import Results
from folkways.storage.run_tables import read_items, read_replies
from folkways.storage.spreadsheet import spreadsheet_csv
from folkways.tasks.frames import key_of

_ROWS_A_WRITE = 50_000
_DATA_FILES = (RECORD, RESULTS, REPLIES, ITEMS, THUMBNAILS)
_VOCABULARY_HEADER = '\ufeff"value",'.encode()
_REMEDY = "Choose another --out, or pass --overwrite."


@dataclass(frozen=True)
class RunOutput:
    """The folder that a run is to be written to."""

    folder: Path
    record: RunRecord
    overwrite: bool
    has_vocabulary: bool
    inputs: Sequence[Path]
    unused: Mapping[str, object]
    """The options that were given and have no effect. Version 0.1 recorded them."""

    def claim(self) -> None:
        """Refuse a folder that holds a different run, edits, or someone else's files."""
        names = [name for name in FILES if name != VOCABULARY or self.has_vocabulary]
        outputs = {(self.folder / name).resolve() for name in names}
        if clash := outputs & {path.resolve() for path in self.inputs}:
            raise InputError(
                f"The run would replace its own input, {min(clash)}. Choose another --out, or "
                "move it."
            )
        guard = self._guard()
        guard.claim(names)
        if self.overwrite:
            return

        stored = stored_record(self.folder)
        if stored is None:
            if others := without_journal(guard.others(), self.folder):
                raise InputError(
                    f"{self.folder} holds files that are not a run's ({listing(others)}). {_REMEDY}"
                )
            return
        differences = [n for n in self.record.differences(stored) if not stored.has(n, self.unused)]
        # More replies in the same file finish an incomplete run.
        if differences == ["model replies_hash"] and not _is_complete(self.folder):
            return
        if differences:
            raise InputError(
                f"{self.folder} holds a different run (it differs in: {listing(differences)}). "
                f"{_REMEDY}"
            )

    def held_ids(self) -> set[str]:
        """The items of the run that this one repeats."""
        if self.overwrite or not (self.folder / ITEMS).exists():
            return set()
        return set(read_items(self.folder)["id"])

    def loss(self, run: Run) -> str | None:
        """Say what the folder has that this repeat of its run lacks, if anything."""
        if self.overwrite or run.results.complete or not (self.folder / REPLIES).exists():
            return None
        stored = _progress(read_replies(self.folder))
        both = stored.join(_progress(run.replies), on=key_of(stored), how="left", suffix="_now")
        lost = both.filter(pl.col("progress") > pl.col("progress_now").fill_null(0))
        if len(lost):
            return f"{count(len(lost), 'reply', 'replies')} that failed this time"
        return "a complete run" if _is_complete(self.folder) else None

    def write(self, run: Run, report: str) -> None:
        """Write a run's files.

        results.json is removed first and written last, so where it stands the others belong to it.
        """
        contents: dict[str, Content] = {}
        if run.vocabulary is not None:
            contents[VOCABULARY] = spreadsheet_csv(run.vocabulary)
        contents |= {
            RECORD: run.record.model_dump_json(indent=2) + "\n",
            ITEMS: partial(_write_lines, run.items),
            REPLIES: partial(_write_lines, run.replies),
            THUMBNAILS: json.dumps(run.thumbnails),
            REPORT: report,
            RESULTS: run.results.model_dump_json(indent=2) + "\n",
        }
        guard = self._guard()
        guard.adopt(FILES)
        guard.write(contents, remove_first=[RESULTS])
        if run.vocabulary is None:
            guard.remove([VOCABULARY])  # that of a run which was overwritten
        guard.tidy()
        if run.results.complete:
            remove_journal(self.folder)
        run.results._home = Home.of(self.folder, (RESULTS, RECORD, REPLIES, ITEMS))

    def _guard(self) -> Guard:
        return Guard(self.folder, self.overwrite, _recognise)


def _recognise(path: Path) -> Ownership:
    """Recognise the files of a run that has no manifest."""
    folder = path.parent
    if stored_record(folder) is None:
        return Ownership.FOREIGN
    if path.name != VOCABULARY:
        return Ownership.OURS
    results = _stored_results(folder)
    if results is None or not results.coverage:  # only a run of values has one
        return Ownership.FOREIGN
    is_as_saved = head_of(path).startswith(_VOCABULARY_HEADER)
    return ours_if(is_as_saved and is_no_newer(path, [folder / name for name in _DATA_FILES]))


def _progress(replies: pl.DataFrame) -> pl.DataFrame:
    """Count how far each request got: 1 for a reply, and 1 more for its verdict."""
    has_reply = pl.col("finish") != Finish.ERROR.value
    is_graded = pl.col("outcome") != Outcome.ERROR.value
    keys = pl.col(key_of(replies)).cast(pl.String)
    return replies.select(keys, progress=has_reply.cast(pl.Int8) + is_graded.cast(pl.Int8))


def _stored_results(folder: Path) -> Results | None:
    with suppress(OSError, ValidationError):
        return Results.model_validate_json((folder / RESULTS).read_bytes())
    return None


def _is_complete(folder: Path) -> bool:
    results = _stored_results(folder)
    return results is not None and results.complete


def _write_lines(frame: pl.DataFrame, file: BinaryIO) -> None:
    # Through Python's own file, so that a full disk is an OSError.
    for chunk in frame.iter_slices(_ROWS_A_WRITE):
        file.write(chunk.write_ndjson().encode())
