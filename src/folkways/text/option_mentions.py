"""Put a reply's labels and option texts together, as the places where it speaks of an option."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from folkways.text.grammar import Hints
from folkways.text.option_passage import OptionPassage
from folkways.text.option_signs import Sign, signs_in
from folkways.text.option_texts import Text, texts_in

_MOST_MENTIONS = 200
_MOST_ADJECTIVES = 4
_NOUN_FIRST = frozenset({"ha", "sw"})
"""The languages in which a number follows what it counts."""


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    label: str | None
    """None if it could be either of two, or contradicts itself."""
    has_sign: bool = False
    """Whether it gives the label, and not only the text."""
    is_marked: bool = False
    """Whether it is plainly a label: "(2)", "option 2", or "2" with its own text."""


def mentions_in(
    passage: OptionPassage, labels: Sequence[str], options: Mapping[str, str], hints: Hints
) -> list[Mention]:
    """In the order of the reply. `options` has each label's text."""
    texts = texts_in(passage, options, hints)
    in_longer = {at for one in texts if one.end - one.start > 1 for at in range(one.start, one.end)}
    starting = {text.start: text for text in texts}
    found = []
    taken: set[int] = set()
    for sign in signs_in(passage, labels):
        if sign.start in taken or sign.start in in_longer:
            continue
        mention = _with_text(passage, _with_option_words(passage, sign), starting)
        if sign.start in starting and not _is_given_as_label(passage, mention):
            # "There are 3" may give the third option, or the one that says 3.
            mention = replace(mention, label=None)
        if text := _described(passage, mention, starting):
            # One word between may be a verb, as in "A beats hanbok".
            if text.start - mention.end > 1 and passage.is_closed(text.end):
                continue
            mention = replace(mention, label=None)
        found.append(mention)
        taken.update(range(mention.start, mention.end))
    found += _lone_texts(texts, taken)
    found.sort(key=lambda one: one.start)
    if len(found) > 2 * _MOST_MENTIONS:
        return found[:_MOST_MENTIONS] + found[-_MOST_MENTIONS:]
    return found


def counts_something(passage: OptionPassage, one: Mention) -> bool:
    """Whether a number goes with a noun, as in "the 2 people"."""
    if not one.has_sign or one.is_marked or passage.is_cued(one.start, one.end):
        return False
    start = passage.phrase_start(one.start)
    is_noun_first = any(language.code in _NOUN_FIRST for language in passage.grammar.spoken)
    if is_noun_first and one.start > start and passage.is_content[one.start - 1]:
        return True
    if one.end == passage.phrase_end(one.end):
        return False
    if passage.is_word(one.start - 1, "but") and one.end + 1 == passage.phrase_end(one.end):
        return False  # "but 2 fits"
    # "2 Tres leches" gives a label and a name.
    if one.start == start and passage.text[passage.words[one.end].start].isupper():
        return False
    return passage.is_content[one.end] or passage.is_word(one.end, "counters")


def _described(passage: OptionPassage, one: Mention, starting: Mapping[int, Text]) -> Text | None:
    """The other option's text, in "A traditional Korean hanbok", of which A may be the article."""
    if one.is_marked or not passage.is_word(one.start, "articles"):
        return None
    for at in range(one.end, min(one.end + _MOST_ADJECTIVES + 1, len(passage.words))):
        if passage.gap_before(at) not in (" ", "-"):
            break
        if at in starting:
            return None if one.label in starting[at].labels else starting[at]
        if not (passage.is_content[at] and passage.words[at].text.isascii()):
            break
    return None


def _lone_texts(texts: Sequence[Text], taken: set[int]) -> Iterator[Mention]:
    for start, end, labels in texts:
        if end - 1 not in taken:
            yield Mention(start, end, min(labels) if len(labels) == 1 else None)


def _is_given_as_label(passage: OptionPassage, mention: Mention) -> bool:
    is_led = mention.start == 0 or passage.is_cued(mention.start, mention.end)
    return mention.is_marked or (is_led and passage.is_closed(mention.end))


def _with_option_words(passage: OptionPassage, sign: Sign) -> Mention:
    """Take in the "option" of "option 2", and the 번 of "2번"."""
    start, end = sign.start, sign.end
    while passage.is_word(start - 1, "option_words") and not _parts(passage, start):
        start -= 1
    while passage.is_word(end, "option_words") and not _parts(passage, end):
        end += 1
    is_named = (start, end) != (sign.start, sign.end)
    return Mention(start, end, sign.label, has_sign=True, is_marked=sign.is_marked or is_named)


def _parts(passage: OptionPassage, at: int) -> bool:
    return bool(passage.gap_before(at).strip(" ⟦⟧"))


def _with_text(passage: OptionPassage, mention: Mention, starting: Mapping[int, Text]) -> Mention:
    """Take in the text that follows a label. Another option's text voids the label."""
    start = mention.end
    if start not in starting and passage.is_word(start, "articles"):
        start += 1
    text = starting.get(start)
    gap = passage.gap_before(mention.end)
    if not text or "\n" in gap:
        return mention
    if mention.label in text.labels:
        return replace(mention, end=text.end, is_marked=True)
    if mention.label is None and len(text.labels) == 1:
        return replace(mention, end=text.end, label=min(text.labels), is_marked=True)
    is_caption = passage.phrase_end(text.end) == text.end and "," not in gap
    if is_caption:
        return replace(mention, end=text.end, label=None, is_marked=True)
    return mention
