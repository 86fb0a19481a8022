"""Read "yes", "wrong" or "not true", in any language, where the options are True and False."""

from collections.abc import Mapping

import regex

from folkways.text.grammar import Hints
from folkways.text.language import installed
from folkways.text.option_passage import OptionPassage
from folkways.text.passage import Joint, Phrase

_ENGLISH = {"true": True, "false": False}
"""They are not under `right` and `wrong`, since "B is False" gives an option's text."""
_PARTLY = regex.compile(r"\b(?:part(?:ial)?ly|half|sebagian|kismen|kiasi)\b|部分|ஓரளவு")
_QUESTION = regex.compile(r"[?؟]")
_STOP = regex.compile(r"[.!\n。।۔።]")
_NAMES_IN_A_SUBJECT = 2
"""As in "the statement", which some languages write as two words."""
_SHORTEST_TELLING_WORD = 4


def truth_labels(texts: Mapping[str, str], hints: Hints) -> dict[bool, str]:
    """The labels of "true" and "false", if the options are these two."""
    if len(texts) != 2:
        return {}
    labels = {}
    for label, text in texts.items():
        option = OptionPassage.of(text, hints)
        words = range(len(option.words))
        if words and all(option.is_word(at, "no", "wrong") for at in words):
            labels[False] = label
        elif words and all(option.is_word(at, "yes", "right") for at in words):
            labels[True] = label
    return labels if len(labels) == 2 else {}


def truth_of(passage: OptionPassage, is_cut: bool, hints: Hints) -> bool | None:
    """What a reply says of the statement, if all its verdicts agree."""
    said = _said(passage, is_cut)
    is_short = len(passage.words) <= 2 and len(passage.text) >= _SHORTEST_TELLING_WORD
    if not (said or hints) and is_short:
        # So few words do not show their language.
        for code in installed():
            said |= _said(OptionPassage.of(passage.text, (code,)), is_cut)
    return said.pop() if len(said) == 1 else None


def _said(passage: OptionPassage, is_cut: bool) -> set[bool]:
    said: set[bool] = set()
    is_plain = False
    for phrase in passage.phrases:
        value = _lone_word(passage, phrase)
        value = _verdict(passage, phrase) if value is None else value
        if value is None:
            continue
        said.add(value)
        is_over = not is_cut or bool(_STOP.search(passage.gaps(phrase.end, len(passage.words))))
        is_plain |= is_over and _is_plain(passage, phrase)
    return said if is_plain else set()


def _lone_word(passage: OptionPassage, phrase: Phrase) -> bool | None:
    """A "yes" or "no" with its phrase to itself. Elsewhere such words mean "is" and "not"."""
    words = [at for at in range(phrase.start, phrase.end) if not passage.is_word(at, "answer_cues")]
    if words and all(passage.is_word(at, "no") for at in words):
        return False
    return True if words and all(passage.is_word(at, "yes") for at in words) else None


def _verdict(passage: OptionPassage, phrase: Phrase) -> bool | None:
    """A "correct" or "incorrect" after which the phrase names nothing. A negation turns it."""
    words = range(phrase.start, phrase.end)
    for at in reversed(words):
        if passage.is_word(at, "answer_cues", "option_cues", "option_words"):  # "correct answer"
            return None
        value = _ENGLISH.get(passage.between(at, at + 1))
        if passage.wrong[at] or passage.right[at]:
            value = not passage.wrong[at]
        if value and any(passage.wrong[phrase.start : at]):  # "unlikely to be correct"
            return None
        if value is not None:
            before, after = passage.negations("not_before"), passage.negations("not_after")
            is_denied = any(
                (before[one] or (after[one] and one > at))
                and not (passage.wrong[one] or passage.is_word(one, "but"))
                for one in words
            )
            return value != is_denied
        if passage.is_content[at]:
            break
    return None


def _is_plain(passage: OptionPassage, phrase: Phrase) -> bool:
    """Whether a verdict is on the whole statement, and is not asked, supposed or one of two."""
    clause = passage.clause_at(phrase.start)
    if _QUESTION.search(passage.gap_before(phrase.end)):
        return False
    if _PARTLY.search(passage.between(phrase.start, phrase.end)):
        return False
    if phrase.joint is Joint.OR or passage.is_word(phrase.end - 1, "or"):
        return False
    if any(passage.is_word(at, "if", "doubts") for at in range(clause.start, phrase.end)):
        return False
    if passage.is_word(phrase.start, "fillers") and phrase.end - phrase.start == 1:
        return len(passage.words) == 1  # Tamil's "right" also opens a reply, as "okay" does
    names = passage.content(phrase.start, phrase.end)
    is_turned = passage.is_word(phrase.end - 1, "but") or passage.is_word(phrase.end, "but")
    is_reasoned = passage.holds("because", phrase.end - 1, phrase.end + 1)
    if names > _NAMES_IN_A_SUBJECT or (names and is_turned and not is_reasoned):
        return False  # "the left one is correct, but" is about a part
    is_last = clause.end == len(passage.words) and phrase.end == clause.end
    is_drawn = is_last and (phrase == clause or passage.is_word(clause.start - 1, "so"))
    is_cued = passage.holds("answer_cues", phrase.start - 1, phrase.end)
    return phrase.start == 0 or is_drawn or is_cued
