"""Small pieces of English for messages."""

import re
from collections.abc import Iterable

from folkways.core.metric import Metric

_CONTROLS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"  # all but the tab and the newline
    r"\u2028\u2029"  # these end a line for some programs
    r"\u202a-\u202e\u2066-\u206f"  # these change the direction or shape of what follows
    r"\ud800-\udfff\ufffe\uffff]"  # these are no characters, and UTF-8 or XML refuses them
)


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Write a number with its noun: "1 item", "1,200 items"."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def listing(names: Iterable[str], most: int = 8) -> str:
    """Join the first `most` names with commas, and count the rest."""
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest


def shorten(text: str, most: int = 60) -> str:
    """Cut text to one printable line of at most `most` characters."""
    words = text[: most * 4].split()  # a huge cell is not split whole
    line = printable(" ".join(words))
    return line if len(line) <= most else line[: most - 3] + "..."


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"


def valid_unicode(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can carry and UTF-8 cannot store."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def printable(text: str) -> str:
    r"""Spell out the characters that would steer a terminal, as in `\x1b` or `\u202e`.

    Newlines and tabs stay, and so do the joiners and marks that some scripts need.
    """
    lines = text.replace("\r\n", "\n")
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), lines)


def amount(value: float | None, is_five_point: bool) -> str:
    """Write a share as a percentage, or a rating from 1 to 5 as it is."""
    return f"{value:.2f}" if is_five_point and value is not None else percent(value)


def points(value: float, is_five_point: bool = False) -> str:
    """Write a difference in percentage points, or in points of a five-point scale."""
    return f"{value:.2f}" if is_five_point else f"{value * 100:.1f}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def metric_words(name: str) -> str:
    """Write a metric's name for a reader: "macro_f1" becomes "macro F1"."""
    return name.replace("_", " ").replace("f1", "F1")


def figure_words(name: str) -> str:
    """Write a metric's name as the subject of a sentence: "accuracy", "the refusal rate"."""
    article = "the " if name.endswith(("_rate", "_gap", "_mean", "_score", "_spread")) else ""
    return article + metric_words(name)


def in_prose(names: Iterable[str]) -> str:
    """Join every name, as in "Kenya, Japan and Peru"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def age_words(seconds: float) -> str:
    """Write an age in the largest unit of which it has two."""
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return count(int(seconds // length), unit)
    return count(max(1, round(seconds)), "second")


def part_words(probe: str | None, condition: str | None, headline: Metric) -> str:
    """Name a probe and a condition for a sentence, as far as they are not the headline's."""
    parts = [f"probe {probe}"] if probe not in (None, headline.probe) else []
    if condition not in (None, headline.condition):
        parts.append(f"condition {condition}")
    return f" ({', '.join(parts)})" if parts else ""
