"""Find the times of a behaviour that cannot be right."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Literal, NamedTuple

from folkways.core.errors import Fault, MediaError
from folkways.core.problem import Problem
from folkways.core.wording import count
from folkways.data.dataset import Dataset, Item
from folkways.data.media import FileMedia
from folkways.data.tables.schema import FILE, ROW
from folkways.data.tables.times import read_times
from folkways.data.video import measure

# People round, and some of VideoNorms' released times pass their clip's end a little.
_SLACK_SECONDS = 2
_MINUTE = 60


class _Finding(NamedTuple):
    kind: str
    severity: Literal["error", "warning"]
    column: str
    problem: str
    remedy: str


def seconds_in(cell: str | None) -> list[float]:
    """Read a cell's times as seconds. There are none if it holds anything else."""
    try:
        times = read_times(cell or "")
    except ValueError:
        return []
    pairs = (time.split(":") for time in times.split(", ") if time)
    return [_MINUTE * float(minutes) + float(seconds) for minutes, seconds in pairs]


def impossible_times(dataset: Dataset) -> list[Fault]:
    """Give a fault for each item whose times cannot be put into a prompt."""
    return list(_faults(dataset, "error"))


def doubtful_times(dataset: Dataset) -> Iterator[Problem]:
    """Give a warning for each kind of doubtful time, which shows its first row."""
    found: dict[tuple[str, str], list[Fault]] = {}
    for fault in _faults(dataset, "warning"):
        found.setdefault((fault.kind, fault.remedy), []).append(fault)
    for alike in found.values():
        problem = alike[0].problem
        if len(alike) > 1:
            problem += f" (and likewise in {count(len(alike) - 1, 'more row')})"
        ids = tuple(one.ids[0] for one in alike)
        yield replace(alike[0], problem=problem, ids=ids).as_problem("warning")


def _faults(dataset: Dataset, wanted: Literal["error", "warning"]) -> Iterator[Fault]:
    measured = cache(partial(_measured_length, dataset))
    for item in dataset.items():
        if not (item["start"] or item["end"]):
            continue
        length = measured(item["video"]) or _stated_length(item)
        findings = filter(None, (_beyond_the_clip(item, length), _reversed(item, length)))
        gravest = min(findings, key=lambda one: one.severity != "error", default=None)
        if gravest and gravest.severity == wanted:
            kind, _, column, problem, remedy = gravest
            yield Fault(item[FILE], problem, remedy, item[ROW], column, kind, (item["id"],))


def _measured_length(dataset: Dataset, reference: str) -> float | None:
    clip = dataset.media.get(reference)
    if isinstance(clip, FileMedia):  # a URL is not fetched for this
        with suppress(MediaError):  # an unreadable clip has a message of its own
            return measure(clip).seconds
    return None


def _stated_length(item: Item) -> float | None:
    starts = seconds_in(item["segment_start"])
    ends = seconds_in(item["segment_end"])
    return ends[-1] - starts[0] if starts and ends and ends[-1] > starts[0] else None


def _beyond_the_clip(item: Item, length: float | None) -> _Finding | None:
    if length is None:
        return None
    for column in ("start", "end"):
        time = max(seconds_in(item[column]), default=0)
        if time <= length + _SLACK_SECONDS:
            continue
        problem = f"{item[column]} is beyond the end of the clip, which lasts {length:.1f} s"
        if time >= _MINUTE and time / _MINUTE <= length + _SLACK_SECONDS and time % _MINUTE == 0:
            remedy = "Excel takes 0:05 for five minutes, so type the seconds alone, or 0:00:05"
        else:
            remedy = "Give times in seconds from the start of the clip, and not of its source"
        severity: Literal["error", "warning"] = "error" if time >= _MINUTE else "warning"
        return _Finding("time_beyond_clip", severity, column, problem, remedy)
    return None


def _reversed(item: Item, length: float | None) -> _Finding | None:
    starts = seconds_in(item["start"])
    ends = seconds_in(item["end"])
    if not (starts and ends):
        return None
    if len(starts) != len(ends):  # they cannot be paired
        starts = [min(starts)]
        ends = [max(ends)]
    if all(start <= end for start, end in zip(starts, ends, strict=True)):
        return None
    # Lists may be in two orders, and an end may have been cut back to that of the clip.
    is_list = "," in item["start"] + item["end"]
    is_at_the_end = length is not None and ends[0] >= round(length)
    severity: Literal["error", "warning"] = "warning" if is_list or is_at_the_end else "error"
    problem = f"the start, {item['start']}, is after the end, {item['end']}"
    return _Finding("start_after_end", severity, "start", problem, "Swap or mend them")
