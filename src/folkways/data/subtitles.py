"""Read a clip's transcript from the subtitle file beside it."""

import html
import logging
import os
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import pysubs2

from folkways.core.errors import InputError
from folkways.core.wording import listing, shorten
from folkways.data.media import CLIP_SUFFIXES, plain_name
from folkways.data.tables.encoding import read_text

Span = tuple[float, float]
"""A start and an end, in seconds."""

_SUFFIXES = (".srt", ".vtt")
_WHOLE = (0.0, float("inf"))
_TAG = re.compile(r"\.(?P<language>[^\W\d_]+)([-_ ][\w() -]+)?(\.(sdh|cc|hi|default))*")
_TIME = r"(?:(\d{1,2}):)?(\d{1,3}):(\d{1,2})(?:[.,:](\d{1,9}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*(?:-+ ?>|→)\s*{_TIME}(?:\s.*)?")
_LIKE_A_TIMING = re.compile(r"\s*-?\d+[:.,][\d:., ]*-->")
# Only the tags that the two formats have, since speech may hold < and > too.
_MARKUP = re.compile(
    r"< */? *(?:[biusc]|em|strong|ruby|rt)(?:\.[\w.-]+)? *>"
    r"|</?(?:v|lang|font|span)(?:[ .][^<>]*)?>"
    r"|<[\d:]+\.\d+>"
    r"|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
# pysubs2 would take these for the start of a tag, and for a part of a time.
_ESCAPES = str.maketrans({"<": "&lt;", ":": "&#58;"})
_LINE_BREAK = r"\N"  # as pysubs2 writes it


class Cue(NamedTuple):
    """Lines that are shown together, and the second in the middle of that time."""

    middle: float
    lines: list[str]


def subtitles_beside(clip: Path, encoding: str | None = None) -> str | None:
    """Read what is said in a clip. None if it has no subtitles."""
    return spoken_text(cues_beside(clip, encoding)) or None


def cues_beside(clip: Path, encoding: str | None = None) -> list[Cue]:
    """Read the cues of a clip's subtitle file. `encoding` is for one that is not Unicode."""
    path = _subtitle_file(clip)
    if path is None:
        return []
    subtitles = read_text(path, encoding)
    try:
        return read_cues(subtitles)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_cues(subtitles: str) -> list[Cue]:
    """Read SubRip or WebVTT. Raises `InputError` for a time that cannot be read."""
    events = pysubs2.SSAFile.from_string(_as_subrip(subtitles), "srt")
    cues = [Cue((event.start + event.end) / 2000, _lines_of(event)) for event in events]
    return [cue for cue in cues if cue.lines]


def spoken_text(cues: Sequence[Cue], span: Span = _WHOLE) -> str:
    """Join the words of the cues whose middles lie within `span`.

    A line that repeats the one before, as in rolling captions, is given once.
    """
    start, end = span
    lines: list[str] = []
    for cue in cues:
        if not start <= cue.middle < end:
            continue
        for line in cue.lines:
            if not lines or line != lines[-1]:
                lines.append(line)
    return " ".join(lines)


def _as_subrip(subtitles: str) -> str:
    """Rewrite subtitles in the strict form that pysubs2 reads, and without markup."""
    lines = ["", ""]
    for line in subtitles.splitlines():
        if timing := _TIMING.fullmatch(line):
            has_name = lines[-1].strip().isdigit() or (lines[-1] and not lines[-2])
            if has_name:
                lines.pop()
            start = _standard_time(*timing.groups("0")[:4])
            end = _standard_time(*timing.groups("0")[4:])
            lines += ["", "0", f"{start} --> {end}"]
        elif _LIKE_A_TIMING.match(line):
            raise InputError(
                f"'{shorten(line)}' is not a cue's time. Write 00:00:01,000 --> 00:00:03,500."
            )
        else:
            text = _MARKUP.sub("", _BREAK_TAG.sub(" ", line)).translate(_ESCAPES)
            if text.strip() or not line.strip():  # markup alone does not end a cue
                lines.append(text.strip())
    # pysubs2 drops a number at the end of a cue, so each cue is followed by one that may go.
    return "\n".join([*lines, "", "0"])


def _standard_time(hours: str, minutes: str, seconds: str, fraction: str) -> str:
    total = 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")
    return pysubs2.time.ms_to_str(round(total * 1000), fractions=True)


def _lines_of(cue: pysubs2.SSAEvent) -> list[str]:
    # A blank line ends a cue. pysubs2 reads on, into WebVTT's notes.
    text, _, _ = cue.text.partition(_LINE_BREAK + _LINE_BREAK)
    lines = [html.unescape(line).strip() for line in text.split(_LINE_BREAK)]
    return [line for line in lines if line]


def _subtitle_file(clip: Path) -> Path | None:
    """Find `clip.srt` or `clip.vtt`, or else `clip.LANGUAGE.srt` if there is only one language."""
    stem = _folded(clip.stem)
    names = os.listdir(clip.parent)  # noqa: PTH208 (a Path for each of thousands is slow)
    beside = sorted(clip.with_name(name) for name in names if _folded(name).startswith(f"{stem}."))
    clips = {path.stem for path in beside if path.suffix.lower() in CLIP_SUFFIXES}
    of_others = clips - {clip.stem}
    tagged: dict[str, Path] = {}
    for path in beside:
        if path.suffix.lower() not in _SUFFIXES or _is_of(path, of_others):
            continue
        tag = _folded(path.stem).removeprefix(stem).removeprefix(clip.suffix.lower())
        if not tag:
            return path
        if _is_language(tag):
            tagged.setdefault(tag, path)
    if len(tagged) > 1:
        logging.getLogger("folkways").warning(
            "%s has several subtitles (%s), so none is used. Rename the right one to %s.",
            clip,
            listing(path.name for path in tagged.values()),
            f"{clip.stem}.srt or .vtt",
        )
        return None
    return next(iter(tagged.values()), None)


def _is_of(subtitles: Path, other_stems: set[str]) -> bool:
    """Whether subtitles are another clip's, as `a.two.srt` is beside `a.two.mp4`."""
    return any(subtitles.name.startswith(f"{stem}.") for stem in other_stems)


def _is_language(tag: str) -> bool:
    found = _TAG.fullmatch(tag)
    if not found:
        return False
    language = found["language"]
    is_code = language.isascii() and len(language) in (2, 3)
    return is_code or language in _language_names()


@cache
def _language_names() -> set[str]:
    from babel import Locale

    return {name.casefold() for name in Locale("en").languages.values()}


@lru_cache(maxsize=100_000)  # each clip looks at every name in its folder
def _folded(name: str) -> str:
    return plain_name(name).casefold()
