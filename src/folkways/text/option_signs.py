"""Find the letters and numbers in a reply that may be labels, and are no words of its language."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from folkways.text.letters import for_matching
from folkways.text.option_passage import CLOSES_MARK, OptionPassage

_NUMBER = regex.compile(r"(?<![0-9]|[0-9][.,:])[0-9]{1,2}(?![0-9%]|[.,:][0-9])")
_ALPHABETS = ("абвгде", "αβγδε", "ابجده", "กขคงจ", "कखगघ", "কখগঘ", "ሀለ")
"""In the order in which each labels a list."""
_LOOK_ALIKES = {"а": "A", "в": "B", "с": "C", "е": "E"}
_NAMES = {
    name: label
    for names in ("ए बी सी डी ई", "এ বি সি ডি ই", "ஏ பி சி டி ஈ")
    for name, label in zip(for_matching(names).split(), "ABCDE", strict=True)
}
"""The Latin letters, as other scripts spell them."""
_ABBREVIATION = regex.compile(
    r"\b(?:[Zz][.。] B|[Dd][.。] h|[UuVv][.。] a|[Ee][.。] g|[Ii][.。] e|[Тт][.。] [ед])[.。]"
)
_LETTER = regex.compile(
    # Not a part of "T-shirt", "D.C.", "°C", "c'est" or "vitamin C". "B'dir" is Turkish.
    r"(?<![\p{Latin}0-9°&]|\p{Latin}['.]|\p{Latin}{2}-)"
    r"(?<!(?:vitamin[ae]?|витамин|维生素|ビタミン|비타민) ?)"
    r"[a-z](?![\p{Latin}\p{M}0-9&+]|-\p{Latin}{2}|\.\p{Latin}\b|'(?![dt][iuü]r\b|yi\b)\p{Latin})"
    rf"|(?<![\p{{L}}\p{{M}}]\.?)(?!ج ?:)"
    rf"(?:{'|'.join(_NAMES)}|[{''.join([*_ALPHABETS, *_LOOK_ALIKES])}])"
    r"(?![\p{L}\p{M}]|\.\p{L}\b)"
)
_WORDS = frozenset("AEIOUY")
"""The capitals that are words in some language."""
_NEXT_WORD = regex.compile(r" ['\"“«]?[\p{Latin}0-9]")
_AFTER_LABEL = regex.compile(
    r" (?:is|isn't|was|seems|looks|fits|matches|would|could|est|n'est|es|no es|é|não é|è|non è"
    r"|ist|está|adalah|là|ni|ay|ne|ce|değil\w*|seçene\w+|şikk\w+"
    r"|eller|tai|of|lub|albo|nebo|alebo|vagy|sau|ili|ali|või|arba|vai|utawa|atawa|və ya)\b"
)
"""What never follows an article: a verb, or the "or" of a language without a file."""
_SENTENCE_START = regex.compile(r"[.!?:;\n。\"“«(\-–—]")


class Sign(NamedTuple):
    start: int
    end: int
    label: str | None
    """None if it could be either of two."""
    is_marked: bool
    """Whether it stands in brackets, in quotes or in bold."""


def signs_in(passage: OptionPassage, labels: Sequence[str]) -> Iterator[Sign]:
    are_numbers = labels[0].isdigit()
    last_end = None
    shortened = {at for one in _ABBREVIATION.finditer(passage.text) for at in range(*one.span())}
    for found in (_NUMBER if are_numbers else _LETTER).finditer(passage.folded):
        meant = _meant(found[0]) & set(labels)
        start, end = passage.places(found.span())
        if not meant or start >= end or found.start() in shortened:
            continue
        is_marked = passage.text.startswith(CLOSES_MARK, found.end())
        is_next = last_end is not None and start - last_end < 2
        if are_numbers or is_marked or _is_label(passage, found.start(), start, is_next):
            yield Sign(start, end, meant.pop() if len(meant) == 1 else None, is_marked)
            last_end = end


def _meant(sign: str) -> set[str]:
    """The labels that a sign may mean. Cyrillic's third letter looks like B."""
    if sign.isascii():
        return {sign.upper().lstrip("0")}
    if sign in _NAMES:
        return {_NAMES[sign]}
    by_order = {chr(ord("A") + one.index(sign)) for one in _ALPHABETS if sign in one}
    return by_order | {_LOOK_ALIKES.get(sign, "")}


def _is_label(passage: OptionPassage, place: int, at: int, follows_label: bool) -> bool:
    """Whether the letter at `place`, in the word `at`, is used as a label."""
    letter = passage.text[place]
    is_named = passage.is_word(at - 1, "option_words") and passage.gap_before(at) in ("", " ")
    is_joined = passage.is_word(at + 1, "or", "and", "because")
    if not (letter.isascii() and letter.isupper()):
        goes_on = at + 1 < len(passage.words) and passage.gap_before(at + 1) == " "
        is_unled = at == 0 or bool(passage.gap_before(at).strip(" :"))
        is_small_word = passage.is_word(at, "but") or passage.words[at].text == "এ"
        if goes_on and is_unled and is_small_word and not (is_joined or letter.isupper()):
            return False  # Russian's "but" in "не A, а B", and Bengali's "this"
        is_led = at == 0 or is_named or follows_label or passage.is_cued(at, at + 1)
        # Within a sentence no word has a capital, as in "это не А".
        is_within = passage.gap_before(at) == " " and letter.isupper()
        is_led |= is_within and not passage.content(passage.phrase_start(at), at)
        is_last = passage.phrase_end(at + 1) == at + 1
        is_last |= not letter.isascii() and passage.is_closed(at + 1)
        is_head = passage.opens_line(at) and is_last
        return is_head or (is_led and (is_last or is_joined))
    if letter not in _WORDS or not _NEXT_WORD.match(passage.folded, place + 1):
        return True
    if is_named or is_joined:
        return True
    if letter == "I":
        return False
    if _AFTER_LABEL.match(passage.folded, place + 1):
        return True
    if passage.verdict(at + 1) is not None and passage.is_closed(at + 1):
        # Not in "A correct answer" or "A opção correta".
        return not any(passage.is_word(at + by, "option_cues", "option_words") for by in (1, 2))
    # An article has a capital only where a sentence starts, or in a title.
    is_title = passage.text[place + 2].isupper()
    return not (at == 0 or is_title or _SENTENCE_START.search(passage.gap_before(at)))
