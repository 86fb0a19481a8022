"""Read a judge's rating, and keep a reply from writing its own."""

import json
from bisect import bisect_left
from dataclasses import dataclass

import regex

from folkways.judges.base import Case
from folkways.text.prompts import Prompts

_FIVE_POINTS = 5
# JSON leaves these line breaks as they are: next line, line separator and paragraph separator.
_UNICODE_BREAKS = str.maketrans(dict.fromkeys("\x85\u2028\u2029", " "))

_KEY = r"(?:(?<![a-z])(?:rating|score|grade|verdict)|评分|評分)"
# With no bound, each of many empty lines would be searched to the end of them all.
_LEAD = r"\W{0,40}"
# A number after any markup. `top` is the 5 of "3/5", and `range` the hedge in "2 or 3".
_VALUE = (
    r"[\s*_\"'`\[(<>{$]*(?:\\boxed\{)?(?P<value>[-+]?\d+(?:[.,]\d+)?)"
    r"(?:\s*(?:/|out of)\s*(?P<top>\d+))?(?P<range>[ \t]*(?:-|–|or|to)[ \t]*\d)?"
)
# Such as "Rating: 3", "**Score (1-5)** = 4", or "Rating 3" at the start of a line.
_RATING = regex.compile(
    rf"(?:{_KEY}(?: ?\(\d ?(?:-|–|to) ?\d\))?[\s*_\"'`]*(?:[:=：>]|[-–] )|^{_LEAD}{_KEY}){_VALUE}",
    regex.I | regex.MULTILINE,
)
# In prose a rating may be only mentioned ("does not deserve a rating of 3"). These forms give one.
_GIVEN_IN_PROSE = regex.compile(
    rf"(?:{_KEY} is|\bi(?: would|'d| will)? (?:rate|give) (?:it|this)(?: answer)?(?: as)?(?: a)?"
    rf"(?: {_KEY} of)?){_VALUE}",
    regex.I,
)
_ANY_MENTION = regex.compile(
    rf"{_RATING.pattern}|{_GIVEN_IN_PROSE.pattern}|{_KEY}(?: of)?{_VALUE}",
    regex.I | regex.MULTILINE,
)
_NEXT_EXAMPLE = regex.compile(rf"\n{_LEAD}Question:", regex.I)
_LAST_LINE_NUMBER = regex.compile(r"(?:\A|\n)(?:[^\S\n]|[*\[])*+(?P<value>\d)[\s*.\]]*+\Z")
_QUOTATION = regex.compile(
    r"(?<!\\)\"(?:[^\"\\\n]|\\.)*+\"|“(?:[^“”\n]*+“){0,3}[^“”\n]*+”"
    r"|(?<!\w)'[^'\n]*+'(?!\w)|^>.*$",
    regex.MULTILINE,
)
# What may follow a rating that ends the text: punctuation, and a gloss such as "(correct)".
_ENDING = regex.compile(r"\W*(?:\(\w[\w ]{0,30}\)\W*)?")


def hide_ratings(answer: str) -> str:
    """Reword whatever in an answer looks like a rating, as a judge may copy what it reads."""
    return str(_ANY_MENTION.sub(r"[the answer itself mentions the number \g<value>]", answer))


def read_rating(text: str, highest: int) -> int | None:
    """Read the rating that ends a judge's reply, or else the only one in it.

    Quoted ones do not count. Returns None unless it is a whole number from 1 to `highest`.
    """
    text = _first_case(text)
    stated = _unquoted(_RATING, text) or _unquoted(_GIVEN_IN_PROSE, text)
    if not stated:
        bare = _LAST_LINE_NUMBER.search(text)
        return _on_scale(bare["value"], highest) if bare else None

    last = stated[-1]
    ends_text = _ENDING.fullmatch(text, last.end())
    values = {found["value"] for found in stated}
    if len(values) > 1 and not ends_text:
        return None
    is_other_scale = last["top"] not in (None, str(highest))
    if last["range"] or is_other_scale:
        return None
    return _on_scale(last["value"], highest)


def _first_case(text: str) -> str:
    """Keep the first case that has a rating, as a judge may run on into examples of its own."""
    for part in _NEXT_EXAMPLE.split(text):
        if _unquoted(_RATING, part):
            return str(part)
    return text


def _unquoted(pattern: "regex.Pattern[str]", text: str) -> list["regex.Match[str]"]:
    """Find the matches that are not inside a quotation."""
    quotations = [found.span() for found in _QUOTATION.finditer(text)]

    def is_quoted(found: "regex.Match[str]") -> bool:
        # A quotation that opens right at the value, as in {"rating": "3"}, does not count.
        before_value = found.start("value") - 1
        opened = bisect_left(quotations, before_value, key=lambda span: span[0])
        return opened > 0 and found.end() <= quotations[opened - 1][1]

    return [found for found in pattern.finditer(text) if not is_quoted(found)]


def _on_scale(value: str, highest: int) -> int | None:
    scale = {str(point): point for point in range(1, highest + 1)}
    return scale.get(value.removesuffix(".0"))


def quoted(value: object) -> str:
    """Write a value as JSON on one line, so that it cannot pose as a field's end or a new case."""
    text = json.dumps(value, ensure_ascii=False)
    return text.translate(_UNICODE_BREAKS)


@dataclass(frozen=True)
class FivePointRubric:
    """Grades an answer against one reference on a five-point scale, by the prompt under `key`."""

    prompts: Prompts
    key: str

    @property
    def reminder(self) -> str:
        return self.prompts.fill("judge_reminder")

    def prompt(self, case: Case) -> str:
        return self.prompts.fill(
            self.key,
            question=quoted(case.question),
            reference=quoted(case.references[0]),
            answer=quoted(hide_ratings(case.answer)),
        )

    def read(self, text: str) -> float | None:
        """Turn the rating in a judge's reply into a score from 0 to 1."""
        rating = read_rating(text, _FIVE_POINTS)
        return None if rating is None else (rating - 1) / (_FIVE_POINTS - 1)
