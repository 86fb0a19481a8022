"""Merge what several raters wrote about a clip, and mark what too few of them confirmed."""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

import regex

from folkways.benchmarks.video.spans import TIMES, span_faults, written
from folkways.rating.form import UNCONFIRMED, Answers, commonest
from folkways.storage.data_folder import Row

NEEDED = ("category", "norm")
"""No clip can be run without these."""
EVIDENCE = ("verbal_evidence", "nonverbal_evidence")
_OPTIONAL = ("context", "actor", "transcript")
_RATERS_TO_CONFIRM = 2
_NOT_SAID = regex.compile(r"[\p{P}\p{Z}\p{C}]")
_Value = TypeVar("_Value", bound=Hashable)


def gist(text: str) -> str:
    """Reduce a text to what it says: no case, width, spacing or punctuation."""
    return str(_NOT_SAID.sub("", unicodedata.normalize("NFKC", text).casefold()))


def merge_edits(draft: Answers, agreeing: Sequence[Answers], length: float | None) -> Row:
    """Merge the answers of the raters who agree on the label of a clip of this length."""
    unconfirmed: list[str] = []
    row: Row = {UNCONFIRMED: unconfirmed}
    for name in (*NEEDED, *_OPTIONAL):
        given = [answers[name] for answers in agreeing]
        confirmed = _confirmed([gist(text) for text in given], gist(draft[name]))
        if confirmed is not None:
            row[name] = commonest([text for text in given if gist(text) == confirmed]) or None
        else:
            row[name] = _most_typical(given, draft[name]) if name in NEEDED else None
            unconfirmed.append(name)

    # Start and end are one vote, or one rater's start could follow another's end.
    span = _confirmed([_span(answers) for answers in agreeing], _span(draft))
    if span is None or span_faults(dict(zip(TIMES, span, strict=True)), length):
        span = ("", "")
        unconfirmed += TIMES
    row |= {name: time or None for name, time in zip(TIMES, span, strict=True)}

    for name in EVIDENCE:
        row[name], is_confirmed = _evidence([answers[name] for answers in agreeing], draft[name])
        if not is_confirmed:
            unconfirmed.append(name)
    return row


def _confirmed(given: Sequence[_Value], draft: _Value) -> _Value | None:
    """Find what two raters or more gave, and at least half. On a tie an edit beats the draft."""
    counts = Counter(given)
    best = max(counts, key=lambda value: (counts[value], value != draft))
    return best if counts[best] >= max(_RATERS_TO_CONFIRM, len(given) / 2) else None


def _span(answers: Answers) -> tuple[str, ...]:
    return tuple(written(answers[name]) for name in TIMES)


def _most_typical(given: Sequence[str], draft: str) -> str:
    """Choose the text that is most like the others, so that a stray one does not win."""

    def rank(text: str) -> tuple[float, bool, int]:
        likeness = sum(SequenceMatcher(None, gist(text), gist(other)).ratio() for other in given)
        return round(likeness, 1), text == draft, len(text)

    return max(given, key=rank)


def _evidence(given: Sequence[str], draft: str) -> tuple[list[str], bool]:
    """Gather each rater's lines, less drafted ones that most deleted. Say if all are confirmed."""
    spellings: dict[str, str] = {}
    raters: Counter[str] = Counter()
    for text in given:
        lines = {gist(line): line.strip() for line in text.splitlines() if gist(line)}
        for said, line in lines.items():
            spellings.setdefault(said, line)
            raters[said] += 1
    drafted = {gist(line) for line in draft.splitlines()}
    kept = [said for said in raters if said not in drafted or 2 * raters[said] > len(given)]
    is_confirmed = all(raters[said] >= _RATERS_TO_CONFIRM for said in kept)
    return [spellings[said] for said in kept], is_confirmed
