"""Read times within a clip, as people type them and as spreadsheets store them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from folkways.core.wording import shorten
from folkways.data.tables.raw import CellError

_BETWEEN_TIMES = re.compile(r"[|;\n\[\]]|,\s")
_DECIMAL_COMMA = re.compile(r"[0-9:]+,[0-9]+(?:[eE][-+]?[0-9]{1,2})? ?s?")
_TWO_NUMBERS = re.compile(r"[1-9][0-9]*,[1-9][0-9]*")
_TIME = re.compile(
    # A workbook gives a time with the day from which it counts, and pandas with a number of days.
    r"(?:(?P<day>1899-12-3\d|1900-01-0\d|1904-01-0\d) |0 days )?"
    r"(?P<fields>(?:[0-9]{1,4}:){0,2}[0-9]{1,6}(?:\.[0-9]+)?(?:e[-+]?0?[0-9])?)"
    r" ?(?:s|(?P<half>[ap])\.? ?m\.?)?",
    re.IGNORECASE,
)
_SHORTEST_FRAME = 0.016
_DAY = 86_400


class _Time(NamedTuple):
    seconds: float
    may_be_shifted: bool
    """Whether it is H:MM:00, which is what a spreadsheet makes of a typed M:SS."""
    is_from_workbook: bool


def read_times(cell: str, has_decimal_commas: bool = False, latest: float = 0) -> str:
    """Read one time or several, as seconds or [H:]M:SS, and write them as "0:15, 1:02.5".

    `latest` is the table's `latest_sure_time`. Raises `CellError`.
    """
    times = [_read_time(part) for part in _split(cell, has_decimal_commas)]
    for time in times:
        # Among times of its size, as 0:01:00 is beside 0:00:55, a whole minute is meant.
        if time.may_be_shifted and (time.is_from_workbook or time.seconds > 2 * latest):
            typed = time.seconds / 60
            raise CellError(
                f"this is stored as {typed:g} minutes, as a spreadsheet stores a typed "
                f"{_written(typed)}",
                f"Write it in seconds: {typed:g}, or {time.seconds:g} if the minutes are meant",
            )
    return ", ".join(_written(time.seconds) for time in times)


def latest_sure_time(cells: Iterable[str], has_decimal_commas: bool) -> float:
    """Find the latest time, in seconds, that no spreadsheet can have shifted."""
    times: list[_Time] = []
    for cell in cells:
        with suppress(CellError):
            times += map(_read_time, _split(cell, has_decimal_commas))
    return max((time.seconds for time in times if not time.may_be_shifted), default=0)


def _split(cell: str, has_decimal_commas: bool) -> list[str]:
    """Split a cell into its times, each with a decimal point."""
    text = unicodedata.normalize("NFKC", cell).strip()
    if _TWO_NUMBERS.fullmatch(text) and not has_decimal_commas:
        shown = shorten(text)
        remedy = f"Write {shown.replace(',', '.')} or {shown.replace(',', '|')}"
        raise CellError(f"'{shown}' may be one time or two", remedy)
    is_json = text.startswith("[") and not re.search(r"[|;'\"]", text)
    parts = []
    for piece in _BETWEEN_TIMES.split(text):
        part = piece.strip(" '\"")
        if not is_json and _DECIMAL_COMMA.fullmatch(part):
            parts.append(part.replace(",", "."))
        else:
            parts += (one.strip(" '\"") for one in part.split(","))
    return [part for part in parts if part]


def _read_time(text: str) -> _Time:
    found = _TIME.fullmatch(text)
    if not found or (found["half"] and ":" not in text):
        raise CellError(f"'{shorten(text)}' is not a time", "Write seconds, or M:SS")
    fields = [float(field) for field in found["fields"].split(":")]
    if found["half"]:  # a time of day, in which 12:00:05 AM is five seconds
        hours = fields[0] % 12 + (12 if found["half"].lower() == "p" else 0)
        fields = [hours, *fields[1:], 0][:3]
    seconds = sum(field * 60**at for at, field in enumerate(reversed(fields)))
    seconds += _DAY * _days_passed(found["day"])
    if 0 < seconds < _SHORTEST_FRAME and seconds != round(seconds, 3):
        problem = f"'{shorten(text)}' looks like a spreadsheet's fraction of a day"
        raise CellError(problem, "Write it in seconds")
    is_whole_minutes = len(fields) == 3 and seconds > 0 and fields[-1] == 0
    # A spreadsheet takes a time with a fraction for minutes and seconds, as it is meant.
    may_be_shifted = is_whole_minutes and "." not in found["fields"]
    return _Time(seconds, may_be_shifted, bool(found["day"]))


def _days_passed(day: str | None) -> int:
    """Count the days from a workbook's first, which is 1899-12-31 or 1904-01-01."""
    if day is None or day.startswith("1899"):
        return 0
    return int(day[-1]) - day.startswith("1904")


def _written(total: float) -> str:
    minutes, seconds = divmod(total, 60)
    if f"{seconds:g}" == "60":  # rounded up
        minutes, seconds = minutes + 1, 0
    padding = "0" if float(f"{seconds:g}") < 10 else ""
    return f"{minutes:.0f}:{padding}{seconds:g}"
