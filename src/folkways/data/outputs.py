"""Recognise what our commands wrote into a user's folder, so that it is not taken for data."""

import os
import re
from pathlib import Path
from typing import NamedTuple


class _Mark(NamedTuple):
    """A file that marks a folder as ours. Its name is not enough, as a user's file may have it."""

    name: str
    start: re.Pattern[bytes]
    beside: tuple[str, ...] = ()
    """What the same command writes beside it."""


def _record(second_key: str) -> re.Pattern[bytes]:
    return re.compile(rb'\{\s*"format":\s*\d+,\s*"%b"' % second_key.encode())


_SQLITE = re.compile(rb"SQLite format 3")
_OF_A_RUN = ("results.json", "items.jsonl", "replies.jsonl", "thumbnails.json", "vocabulary.csv")
_RESULTS = (
    _Mark("run.json", _record("command"), _OF_A_RUN),
    _Mark("comparison.json", _record("task")),
    _Mark("audit.json", _record("report"), ("tables", "suspects")),
    _Mark("training.json", _record("complete"), ("adapter_config.json",)),
    _Mark("study.sqlite", _SQLITE),
)
_CARD = _Mark("card.json", _record("version"))
_EXPORT = re.compile(
    rb'(\xef\xbb\xbf)?"?id"?,"?condition"?,"?probe"?,"?wording"?,"?sample"?,"?reply"?,'
    rb'|\[\s*\{\s*"id": "[^"]*",\s*"pred":'
    rb'|\{"images": \["[^"]*"\], "prompt": \[\{"role"'
)
_OF_A_REPORT = ("ranks.csv", "map.csv", "changes.csv", "diagnoses.csv")
_BYTES_READ = 512


def outputs_in(folder: Path) -> set[str]:
    """Name the entries of a folder that make up a run, comparison, audit, adapter or study."""
    marks = [mark for mark in _RESULTS if _starts_with(folder / mark.name, mark.start)]
    return {name for mark in marks for name in (mark.name, *mark.beside)}


def is_built_set(folder: Path) -> bool:
    """Whether `build` or `rate export` wrote this folder."""
    return _starts_with(folder / _CARD.name, _CARD.start)


def is_export(table: Path) -> bool:
    """Whether a table looks like one that --export or `report --tables` wrote."""
    is_of_a_report = table.name in _OF_A_REPORT and any(table.parent.glob("*.tex"))
    return is_of_a_report or _starts_with(table, _EXPORT)


def _starts_with(path: Path, start: re.Pattern[bytes]) -> bool:
    if not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        return False
    try:
        with path.open("rb") as file:
            return bool(start.match(file.read(_BYTES_READ)))
    except OSError:
        return False
