"""Find where a reply says the text of an option."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import regex

from folkways.text.grammar import Hints
from folkways.text.mentions import Range, mentions
from folkways.text.option_passage import OptionPassage, plain
from folkways.text.passage import Passage


class Text(NamedTuple):
    start: int
    end: int
    labels: frozenset[str]
    """Several, if their options are written alike."""


def texts_in(passage: OptionPassage, options: Mapping[str, str], hints: Hints) -> list[Text]:
    """`options` has each label's text. Of two that overlap, the longer or the more exact counts."""
    fits: dict[Range, dict[str, int]] = {}
    for label, option in options.items():
        name = _name(option, hints)
        if not name.words:
            continue
        places = dict.fromkeys(mentions(name, passage), 0)
        places |= dict.fromkeys(_verbatim(name, passage), len(name.folded))
        for place, fit in places.items():
            is_broken = "\n" in passage.between(*place) and "\n" not in name.folded
            if _is_meant(name, passage, *place) and not is_broken:
                fits.setdefault(place, {})[label] = fit
    kept = []
    reached = 0
    for start, end in sorted(fits, key=lambda place: (place[0], -place[1])):
        if end > reached:
            best = max(fits[start, end].values())
            labels = (label for label, fit in fits[start, end].items() if fit == best)
            kept.append(Text(start, end, frozenset(labels)))
            reached = end
    return kept


@lru_cache(maxsize=4096)
def _name(option: str, hints: Hints) -> Passage:
    return Passage.of(plain(option).rstrip(".。"), hints)


def _verbatim(name: Passage, passage: Passage) -> Iterator[Range]:
    """Tell "in Rome" from "near Rome", and "-3" from "3"."""
    for found in regex.finditer(regex.escape(name.folded), passage.folded):
        start, end = passage.places(found.span())
        if start < end and passage.between(start, end) in found[0]:
            yield start, end


def _is_meant(name: Passage, passage: OptionPassage, start: int, end: int) -> bool:
    """An option such as "No" or "a" is an everyday word, unless nothing follows it."""
    is_last = passage.phrase_end(end) == end or passage.is_word(end, "but", "or", "and")
    if len(name.folded) == 1 and name.folded.isascii() and name.folded.isalpha():
        is_led = start == 0 or passage.is_cued(start, end)
        return is_last and (is_led or passage.text[passage.words[start].start].isupper())
    if any(name.is_content) or name.words[0].number:
        return True
    return is_last or (passage.is_closed(end) and not passage.is_word(start, "not_before"))
