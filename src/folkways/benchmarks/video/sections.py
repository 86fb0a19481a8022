"""Where VideoNorms' clips lie in their source videos.

The release cut some Chinese shows into sections first, and counts `segment_start` and
`segment_end` from the start of the section. A clip's path names its section.
"""

import re
from collections.abc import Iterator

import polars as pl

from folkways.benchmarks.video.times import seconds_in
from folkways.core.problem import Problem
from folkways.core.wording import count, listing

# The second at which each section starts, by video and by the section's number. These are the
# offsets that clip_videos.py applies in the release (nikhilreddy3/VideoNorms, CC BY 4.0).
_STARTS = {
    "amazing_night_video1": {1: 15, 2: 165, 3: 315, 4: 465, 5: 615, 6: 765, 7: 915},
    "hwk_video1": {1: 210, 2: 360, 3: 1200},
    "hwk_video2": {1: 150, 2: 300, 3: 1230},
    "ipartment_video2": {1: 2338, 2: 2550},
    "ipartment_video3": {2: 150},
}
_SECTION = re.compile(
    r"(?:^|/)(?P<name>(?P<video>\w+_video\d+)_clip(?P<number>\d{1,9}))(?:/|_part)"
)
_START_IN_NAME = re.compile(r"_part_(\d{1,9})-")
_PLACE = ("segment_start", "segment_end")


def in_source_videos(items: pl.DataFrame) -> pl.DataFrame:
    """Count each clip's place from the start of its source. It is empty where that is unknown."""
    places = [_place(*row) for row in items.select("video", "country", *_PLACE).iter_rows()]
    return items.with_columns(pl.DataFrame(places, dict.fromkeys(_PLACE, pl.String), orient="row"))


def unknown_sections(absent: pl.DataFrame) -> Iterator[Problem]:
    """Warn of the items whose clips are yet to be cut, from a section whose start is unknown."""
    ids = []
    names = set()
    for item, clip, country in absent.drop_nulls("link").select("id", "video", "country").rows():
        section = _section(clip, country)
        if section and _start_of(section) is None:
            ids.append(item)
            names.add(section["name"])
    if ids:
        message = (
            f"The clips of {count(len(ids), 'item')} cannot be placed in their source videos: "
            f"their times count from the start of a section ({listing(sorted(names))}), and that "
            "offset is unknown. Look for it in VideoNorms' clip_videos.py."
        )
        yield Problem(kind="unknown_section", ids=ids, message=message)


def _place(
    clip: str, country: str, start: str | None, end: str | None
) -> tuple[str | None, str | None]:
    section = _section(clip, country)
    if not section:
        return start, end
    offset = _start_of(section)
    if offset is None:
        return None, None
    named = _START_IN_NAME.search(clip)
    if named and seconds_in(start) == [int(named[1]) + offset]:  # the table's owner has added it
        return start, end
    return _later(start, offset), _later(end, offset)


def _section(clip: str, country: str) -> re.Match[str] | None:
    found = _SECTION.search(clip)
    return found if found and (country == "China" or found["video"] in _STARTS) else None


def _start_of(section: re.Match[str]) -> int | None:
    return _STARTS.get(section["video"], {}).get(int(section["number"]))


def _later(cell: str | None, offset: int) -> str | None:
    return ", ".join(f"{time + offset:.10g}" for time in seconds_in(cell)) or None
