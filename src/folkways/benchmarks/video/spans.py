"""When a behaviour starts and ends, as raters type it."""

import math
import re
import unicodedata

from folkways.benchmarks.video.times import as_seconds
from folkways.data.tables.times import read_times
from folkways.rating.form import Answers

TIMES = ("start", "end")

_MINUTES = re.compile(r"(\d+)\s*(?:分钟|分鐘|分|분|min)\s*(\d*)")
_SECONDS = re.compile(r"\s*(?:秒钟|秒鐘|秒|초|sec(?:onds?)?|seg(?:undos?)?)")
_MARKS = str.maketrans({"。": ".", "٫": ".", "、": ";", "،": ";", "∶": ":"})


def written(text: str) -> str:
    """Write times as a table has them, such as "0:07". Anything else is returned as it is."""
    try:
        return _read(text)
    except ValueError:
        return text


def span_faults(answers: Answers, length: float | None) -> dict[str, str]:
    """Check that the times can be read, lie within a clip of this length, and are in order."""
    faults = {}
    seconds = {}
    for name in TIMES:
        try:
            seconds[name] = as_seconds(_read(answers[name]))
        except ValueError:
            faults[name] = "not_a_time"
            continue
        # A player shows whole seconds.
        if length and max(seconds[name], default=0) > math.ceil(length):
            faults[name] = "after_the_clip"
    if not faults and any(end < start for start, end in zip(*seconds.values(), strict=False)):
        faults["end"] = "ends_too_soon"
    return faults


def _read(text: str) -> str:
    """Read times in any script's digits and marks. Raises `ValueError`."""
    plain = unicodedata.normalize("NFKC", text).translate(_MARKS)
    plain = "".join(str(unicodedata.decimal(sign, sign)) for sign in plain)
    plain = _MINUTES.sub(lambda found: f"{found[1]}:{found[2] or 0}", plain)
    plain = re.sub(r"\s*:\s*", ":", _SECONDS.sub("", plain))
    return read_times(plain, has_decimal_commas=True, latest=math.inf)
