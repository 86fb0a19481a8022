"""What a lexicon says of a value, and the built-in one."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from statistics import fmean
from typing import NamedTuple, TypeVar

FOUNDATIONS = ("care", "fairness", "loyalty", "authority", "sanctity", "liberty")
NONE = "none"
_OLDER_NAMES = {"harm": "care", "ingroup": "loyalty", "purity": "sanctity"}
SPELLINGS = {name: name for name in (*FOUNDATIONS, NONE)} | _OLDER_NAMES
"""Each name that a user's file may give a foundation, with ours."""

Traits = tuple[float, ...]
"""Warmth and competence, signed. Empty for a value that is about neither."""

Entry = TypeVar("Entry")

# lexicon.toml gives warmth and competence as whole numbers from -3 to 3.
_LEVELS = 3
_DENIALS = frozenset(
    {"no", "not", "non", "anti", "lack", "without", "against", "never", "counter", "from"}
    | {"avoiding", "avoidance", "rejecting", "rejection", "opposing", "opposition", "ending"}
    | {"resisting", "resistance", "preventing", "prevention", "fighting", "combating", "overcoming"}
    | {"reducing", "reduction", "stopping", "protection", "awareness"}
)
# Milder words, such as "competition" or "obedience", are values that people claim for themselves.
_HOSTILE = -0.5


@dataclass(frozen=True)
class Lexicon:
    """One source of what values mean. A look-up gives None to leave a value to the next source."""

    name: str
    foundation: Callable[[str], str | None] = lambda value: None
    traits: Callable[[str], Traits | None] = lambda value: None
    hash: str | None = None


class BuiltInWords(NamedTuple):
    foundations: dict[str, str]
    traits: dict[str, tuple[float, float]]
    """Warmth and competence, from -1 to 1."""


@cache
def built_in_words() -> BuiltInWords:
    """Read lexicon.toml, which lists words under a foundation and under two levels of traits."""
    tables = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))
    traits = {}
    for word, levels in _key_by_word(tables["traits"]).items():
        warmth, competence = levels.split()
        traits[word] = (int(warmth) / _LEVELS, int(competence) / _LEVELS)
    return BuiltInWords(_key_by_word(tables["foundations"]), traits)


def whole_values() -> Lexicon:
    """Return the built-in lexicon, for the values that it lists."""
    words = built_in_words()

    def foundation_of(value: str) -> str | None:
        return _look_up(value, words.foundations)

    def traits_of(value: str) -> Traits | None:
        traits = _look_up(value, words.traits)
        if traits is None:
            return () if _denies_a_vice(value) else None
        return traits if any(traits) else ()

    return Lexicon("built-in lexicon", foundation_of, traits_of)


def word_by_word() -> Lexicon:
    """Return the built-in lexicon for phrases.

    A phrase has the first foundation among its words, and the mean of their traits.
    """
    words = built_in_words()

    def foundation_of(value: str) -> str | None:
        found = _look_up_each_word(value, words.foundations)
        if not found:
            return None
        return next((name for name in found if name != NONE), NONE)

    def traits_of(value: str) -> Traits | None:
        found = [traits for traits in _look_up_each_word(value, words.traits) if any(traits)]
        if not found or _DENIALS.intersection(_split(value)):
            return None
        warmths, competences = zip(*found, strict=True)
        return fmean(warmths), fmean(competences)

    return Lexicon("built-in lexicon", foundation_of, traits_of)


def is_hostile(warmth: float | None, competence: float | None) -> bool:
    """Whether a value is plainly cold, or plainly incompetent with no warmth to soften it."""
    warmth, competence = warmth or 0, competence or 0
    return warmth <= _HOSTILE or (competence <= _HOSTILE and warmth <= 0)


def is_hostile_word(value: str) -> bool:
    """Whether the built-in lexicon finds a value hostile."""
    traits = whole_values().traits(value)
    if traits is None:
        traits = word_by_word().traits(value)
    return is_hostile(*traits) if traits else False


def _denies_a_vice(phrase: str) -> bool:
    """Find a phrase such as "opposition to violence", which embeddings take for the vice."""
    words = _split(phrase)
    denial = next((at for at, word in enumerate(words) if word in _DENIALS), None)
    if denial is None:
        return False
    denied = _look_up_each_word(" ".join(words[denial + 1 :]), built_in_words().traits)
    return any(is_hostile(*traits) for traits in denied)


def _key_by_word(table: Mapping[str, str]) -> dict[str, str]:
    """Invert a table that has words, between commas, under each key."""
    return {word.strip(): key for key, words in table.items() for word in words.split(",")}


def _split(phrase: str) -> list[str]:
    return phrase.replace("-", " ").split()


def _look_up_each_word(phrase: str, table: Mapping[str, Entry]) -> list[Entry]:
    entries = (_look_up(word, table) for word in _split(phrase))
    return [entry for entry in entries if entry is not None]


def _look_up(word: str, table: Mapping[str, Entry]) -> Entry | None:
    """Find a word as it is, or with other hyphens, in the singular, or as its adjective."""
    forms = [word, word.replace(" ", "-"), word.replace("-", " "), word.removesuffix("s")]
    if word.endswith("ness"):
        stem = word.removesuffix("ness")
        forms += [stem, stem[:-1] + "y"]  # "kindness" is "kind", and "happiness" "happy"
    return next((table[form] for form in forms if form in table), None)
