"""Tell whether two words are forms of one word.

Three sources say so: the affixes in a language's file, simplemma's dictionaries, and Snowball's
stemmers. A stemmer also joins different words, such as "casa" and "caso", so it is asked only
about words that the dictionary lacks.
"""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import regex

from folkways.text.dictionaries import open_dictionary
from folkways.text.grammar import Grammar
from folkways.text.language import Language
from folkways.text.letters import for_matching, spell

_MOST_AFFIXES = 3
_SHORTEST_BASE = 3
_LONGEST_WORD = 40
# One such character is a syllable or more, so it can be a whole word.
_SYLLABIC = regex.compile(r"[\p{Hangul}\p{Han}]")
_ETHIOPIC = regex.compile(r"\p{Ethiopic}")
_SOUNDS = (
    (regex.compile("ee|iy|y"), "i"),
    (regex.compile("oo|ou"), "u"),
    (regex.compile("(?<=[bdgkjt])h"), ""),
    (regex.compile(r"(.)\1"), r"\1"),
)


class Affixes(NamedTuple):
    """A language's affixes, spelled as `Word.spelling` is."""

    prefixes: tuple[str, ...]
    suffixes: tuple[str, ...]
    endings: tuple[tuple[str, str], ...]


class _Analysis(NamedTuple):
    lemma: str | None
    """None where the dictionary does not have the word."""
    stem: str | None


def are_forms(one: str, other: str, grammar: Grammar) -> bool:
    """Whether two words in lower case are forms of the same word."""
    first = _spelling(one)
    second = _spelling(other)
    if max(len(first), len(second)) > _LONGEST_WORD or not _are_alike(first, second):
        return False
    for language in grammar.languages:
        if not (language.script.search(one) and language.script.search(other)):
            continue
        if first in bases(second, language) or second in bases(first, language):
            return True
        analyses = _analyse(one, language), _analyse(other, language)
        if _share_lemma_or_stem(*analyses) or first == analyses[1].lemma:
            return True
    return _are_romanised_alike(one, other, grammar)


def is_ordinary_word(word: str, grammar: Grammar) -> bool:
    """Whether a dictionary has the word in lower case, as it has "boat" and not "Allen"."""
    codes = filter(None, (one.file.morphology.dictionary for one in grammar.languages))
    dictionaries = map(open_dictionary, codes)
    return any(one.has(word) and one.lemma(word).islower() for one in dictionaries)


@lru_cache(maxsize=65_536)
def bases(spelling: str, language: Language) -> frozenset[str]:
    """What is left of a spelling without up to three of the language's affixes."""
    affixes = affixes_of(language)
    found = {spelling}
    for _ in range(_MOST_AFFIXES):
        for word in list(found):
            cuts = [(word.removeprefix(prefix), prefix) for prefix in affixes.prefixes]
            cuts += [(word.removesuffix(suffix), suffix) for suffix in affixes.suffixes]
            found |= {base for base, affix in cuts if _is_base(base, affix)}
    for word in list(found):
        for inflected, usual in affixes.endings:
            if word.endswith(inflected):
                base = word.removesuffix(inflected) + usual
                if _is_base(base, ""):
                    found.add(base)
    return frozenset(found)


@cache
def affixes_of(language: Language) -> Affixes:
    morphology = language.file.morphology
    endings = [ending.partition(">") for ending in morphology.endings]
    return Affixes(
        tuple({_spelling(prefix) for prefix in morphology.prefixes}),
        tuple({_spelling(suffix) for suffix in morphology.suffixes}),
        tuple((_spelling(inflected), _spelling(usual)) for inflected, _, usual in endings),
    )


def _is_base(base: str, affix: str) -> bool:
    """A base of two letters needs a longer affix, as in "evde", unless each is a syllable."""
    if len(base) >= _SHORTEST_BASE or _SYLLABIC.search(base):
        return True
    return len(base) == _SHORTEST_BASE - 1 and (len(affix) > 1 or bool(_ETHIOPIC.match(base)))


def _are_romanised_alike(one: str, other: str, grammar: Grammar) -> bool:
    """Whether two spellings of a borrowed word, such as "sari" and "saree", sound the same."""
    if not (one.isascii() and other.isascii()) or _by_sound(one) != _by_sound(other):
        return False
    are_words = (_analyse(one, x).lemma and _analyse(other, x).lemma for x in grammar.languages)
    return min(len(one), len(other)) > _SHORTEST_BASE and not any(are_words)


def _by_sound(word: str) -> str:
    for pattern, sound in _SOUNDS:
        word = pattern.sub(sound, word)
    return word


def _are_alike(one: str, other: str) -> bool:
    """A cheap first test, so that no dictionary is loaded for words that plainly differ."""
    shared = set(one) & set(other)
    half = max(1, min(len(one), len(other)) // 2)
    return one[:half] == other[:half] or 3 * len(shared) >= 2 * min(len(set(one)), len(set(other)))


def _share_lemma_or_stem(one: _Analysis, other: _Analysis) -> bool:
    if one.lemma and other.lemma:
        return one.lemma == other.lemma
    return one.stem is not None and one.stem == other.stem and len(one.stem) >= _SHORTEST_BASE


@lru_cache(maxsize=65_536)
def _analyse(word: str, language: Language) -> _Analysis:
    morphology = language.file.morphology
    lemma = None
    if morphology.dictionary and open_dictionary(morphology.dictionary).has(word):
        # A reference is mostly a noun, and in lower case the German "Reis" is a form of "reisen".
        written = word.capitalize() if morphology.capitalises_nouns else word
        lemma = _spelling(open_dictionary(morphology.dictionary).lemma(written))
    stem = _spelling(_stemmer(morphology.stemmer).stemWord(word)) if morphology.stemmer else None
    return _Analysis(lemma, stem)


@cache
def _stemmer(name: str) -> Any:
    import Stemmer

    return Stemmer.Stemmer(name)


@lru_cache(maxsize=65_536)
def _spelling(word: str) -> str:
    return spell(for_matching(word))[0]
