"""A run's replies for a spreadsheet or a leaderboard."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import polars as pl

from folkways.core.errors import InputError
from folkways.storage.folder import FILES, Run, read_run
from folkways.storage.guard import GuardedFile
from folkways.storage.marks import Ownership, head_of
from folkways.storage.spreadsheet import lists_as_text, spreadsheet_csv
from folkways.tasks.frames import KEY

_CSV_HEADER = ",".join(f'"{name}"' for name in KEY).encode()


def claim_export(path: Path, out: Path, overwrite: bool, inputs: Sequence[Path]) -> None:
    """Refuse a name of an unknown format, a file that the run needs, or one that is not ours."""
    if path.suffix.lower() not in (".csv", ".json"):
        raise InputError(f"--export {path}: the name must end in .csv or .json.")
    taken = [*inputs, *(out / name for name in FILES)]
    if path.resolve() in [other.resolve() for other in taken]:
        raise InputError(f"--export {path} would replace a file of this run. Choose another name.")
    _file(path, out, overwrite).claim()


def export_file(path: Path, out: Path, overwrite: bool) -> GuardedFile:
    """Open the export for writing. Do so before the run in `out` is replaced."""
    file = _file(path, out, overwrite)
    file.adopt()
    return file


def export_text(path: Path, run: Run) -> str:
    """Give every reply with its item as CSV, or each item's prediction as JSON."""
    return _spreadsheet(run) if path.suffix.lower() == ".csv" else _predictions(run)


def _file(path: Path, out: Path, overwrite: bool) -> GuardedFile:
    return GuardedFile(path, overwrite, partial(_recognise, out))


def _recognise(out: Path, path: Path) -> Ownership:
    """Recognise an export that has no manifest, by the run that it was made from."""
    with suppress(InputError):
        if path.read_bytes() == export_text(path, read_run(out)).encode(errors="replace"):
            return Ownership.OURS
    return Ownership.EDITED if _CSV_HEADER in head_of(path) else Ownership.FOREIGN


def _spreadsheet(run: Run) -> str:
    items = run.items.select(pl.exclude("^_.*$"))
    return spreadsheet_csv(run.replies.join(items, on="id", suffix="_item", maintain_order="left"))


def _predictions(run: Run) -> str:
    """List each item's first answer under the first condition, or an empty one if it has none."""
    first = run.replies.filter(pl.col("condition") == run.record.settings.conditions[0])
    answers = lists_as_text(first.unique("id", keep="first", maintain_order=True))
    predictions = answers.select("id", pred=pl.col("answer").fill_null("")).to_dicts()
    return json.dumps(predictions, ensure_ascii=False, indent=1) + "\n"
