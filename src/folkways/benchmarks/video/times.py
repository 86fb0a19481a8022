"""Find the times of a behaviour that cannot be right."""

from collections.abc import Iterator
from contextlib import suppress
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
        return as_seconds(read_times(cell or ""))
    except ValueError:
        return []


def as_seconds(times: str) -> list[float]:
    """Turn times as `read_times` writes them, such as "0:07, 1:02", into seconds."""
    pairs = (time.split(":") for time in times.split(", ") if time)
    return [_MINUTE * float(minutes) + float(seconds) for minutes, seconds in pairs]


def time_problems(dataset: Dataset) -> Iterator[Problem]:
    """Give a problem for each kind of wrong time, which shows its first row."""
    measured = cache(partial(_measured_length, dataset))
    found: dict[tuple[str, str, str], list[tuple[Item, _Finding]]] = {}
    for item in dataset.items():
        if not (item["start"] or item["end"]):
            continue
        length = measured(item["video"]) or _stated_length(item)
        if finding := _beyond_the_clip(item, length) or _reversed(item, length):
            key = (finding.kind, finding.severity, finding.remedy)
            found.setdefault(key, []).append((item, finding))
    for alike in found.values():
        item, (kind, severity, column, problem, remedy) = alike[0]
        if len(alike) > 1:
            problem += f" (and likewise in {count(len(alike) - 1, 'more row')})"
        ids = tuple(one["id"] for one, _ in alike)
        yield Fault(item[FILE], problem, remedy, item[ROW], column, kind, ids).as_problem(severity)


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
