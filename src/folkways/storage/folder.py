"""Read a run folder."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from folkways.core.errors import InputError
from folkways.core.wording import shorten
from folkways.storage import run_tables
from folkways.storage.record import FORMAT, RunRecord
from folkways.storage.results import Results

RECORD = "run.json"
RESULTS = "results.json"
REPORT = "report.html"
REPLIES = run_tables.REPLIES
ITEMS = run_tables.ITEMS
THUMBNAILS = "thumbnails.json"
VOCABULARY = "vocabulary.csv"
FILES = (RECORD, RESULTS, REPORT, REPLIES, ITEMS, THUMBNAILS, VOCABULARY)


@dataclass(frozen=True)
class Run:
    """What a run folder holds."""

    record: RunRecord
    results: Results
    items: pl.DataFrame
    replies: pl.DataFrame
    thumbnails: dict[str, list[str]]
    """Base64 WebP by item id."""
    vocabulary: pl.DataFrame | None = None
    """Written for the user to read and edit. Nothing reads it back unasked."""


def read_run(folder: Path) -> Run:
    """Read a run folder. Raises if it is none, or if a file of it is missing or damaged."""
    record = stored_record(folder)
    if record is None:
        raise InputError(f"{folder} is not a run folder: it has no {RECORD} of ours.")
    try:
        return Run(
            record,
            Results.model_validate_json((folder / RESULTS).read_bytes()),
            run_tables.read_items(folder),
            run_tables.read_replies(folder),
            json.loads((folder / THUMBNAILS).read_bytes()),
        )
    except (OSError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"The run in {folder} is not whole ({shorten(str(error), 200)}). "
            "Repeat its command with --overwrite to write it again."
        ) from error


def stored_record(folder: Path) -> RunRecord | None:
    """Read a folder's run.json. Returns None if it has none of ours."""
    with suppress(OSError, ValueError):
        fields = json.loads((folder / RECORD).read_bytes())
        version = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(f"{folder} was written by a newer folkways. Upgrade to open it.")
        return RunRecord.model_validate(fields)
    return None
