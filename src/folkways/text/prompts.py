"""A task's wording, with the user's changes laid over it.

The keys at the top of a file are wording 0. A table `[wordings.N]` holds the keys that wording N
says differently, and `[wordings.N.languages.fr]` their translations.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from folkways.core.errors import InputError, unknown
from folkways.core.hashing import digest
from folkways.text.tags import language_name

_SLOT = re.compile(r"\{(\w+)\}")
_OPTIONAL_SLOTS = {"language", "examples"}
_LANGUAGES = "languages"
_REFUSALS = "refusals"
_WORDINGS = "wordings"

Texts = dict[str, Any]


@dataclass(frozen=True)
class Prompts:
    texts: Texts
    unmatched: tuple[str, ...] = ()
    """The keys that the user changed in wording 0, and left as built in in another one in use."""

    @classmethod
    def parse(
        cls, built_in: str, changes: str = "", file: str = "", wordings: int = 1
    ) -> "Prompts":
        """Both are TOML. `changes` needs only the keys that differ.

        Of the tables `[wordings.N]`, only those below `wordings` are kept. So a wording that is
        not used is no part of `version`, and adding one to a task leaves its earlier runs alone.
        """
        ours: Texts = {_REFUSALS: [], _LANGUAGES: {}} | tomllib.loads(built_in)
        our_further = ours.pop(_WORDINGS) if _is_tables(ours.get(_WORDINGS)) else {}
        try:
            theirs = tomllib.loads(changes.lstrip("\ufeff"))
            their_further = theirs.pop(_WORDINGS, {}) if our_further else {}
            _check_table(theirs, ours)
            _check_wordings(their_further, our_further)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{file} is not valid TOML: {error}.") from None
        except InputError as error:
            raise InputError(f"{file}: {error}") from None

        texts = _laid_over(ours, theirs)
        further = {}
        unmatched: set[str] = set()
        for number in map(str, range(1, wordings)):
            if table := our_further.get(number):
                further[number] = _laid_over(table, their_further.get(number, {}))
                _require_translations(texts, further[number], number, file)
                unchanged = _entries(further[number]).keys() - _changed(table, further[number])
                unmatched |= {key for _, key in _changed(ours, texts) & unchanged}
        return cls(texts | {_WORDINGS: further} if further else texts, tuple(sorted(unmatched)))

    def worded(self, wording: int) -> "Prompts":
        """The prompts of one wording: its table `[wordings.N]`, if any, laid over the rest."""
        return self._further.get(wording, self)

    @property
    def wordings(self) -> int:
        """The number that `parse` needs to keep these wordings."""
        return max(self._further, default=0) + 1

    @cached_property
    def _further(self) -> dict[int, "Prompts"]:
        tables = self.texts[_WORDINGS] if _is_tables(self.texts.get(_WORDINGS)) else {}
        return {int(n): Prompts(_laid_over(self.texts, table)) for n, table in tables.items()}

    @property
    def version(self) -> str:
        return digest(self.texts)[:12]

    @property
    def refusals(self) -> list[str]:
        return self.phrases(_REFUSALS)

    def phrases(self, key: str) -> list[str]:
        """What a key holds, in every language together."""
        values = [table.get(key, []) for table in (self.texts, *self.texts[_LANGUAGES].values())]
        return [phrase for v in values for phrase in ([v] if isinstance(v, str) else v)]

    def language_keys(self, language: str | None) -> list[str]:
        """The key of the line that names the language, unless the prompts are in it already."""
        name = language_name(language or "English")
        return [] if name == "English" or name in self.texts[_LANGUAGES] else ["language"]

    def fill(self, key: str, in_language: str | None = None, /, **values: str) -> str:
        """In one pass, so braces in a value stay as they are."""
        translated = self.texts[_LANGUAGES].get(language_name(in_language or ""), {})
        return _SLOT.sub(lambda slot: values[slot[1]], translated.get(key, self.texts[key]))


def _is_tables(value: object) -> bool:
    return isinstance(value, dict) and all(type(table) is dict for table in value.values())


def _laid_over(under: Texts, over: Texts) -> Texts:
    languages: dict[str, Texts] = {}
    for texts in (under, over):
        for language, table in dict(texts.get(_LANGUAGES, {})).items():
            languages.setdefault(language_name(language), {}).update(table)
    return under | over | {_LANGUAGES: languages}


def _entries(texts: Texts) -> dict[tuple[str, str], object]:
    """Each text by its language and key. That of the keys at the top is empty."""
    tables = {"": texts, **_laid_over(texts, {})[_LANGUAGES]}
    return {
        (language, key): text
        for language, table in tables.items()
        for key, text in table.items()
        if key != _LANGUAGES
    }


def _changed(before: Texts, after: Texts) -> set[tuple[str, str]]:
    old = _entries(before)
    return {place for place, text in _entries(after).items() if old.get(place) != text}


def _require_translations(texts: Texts, wording: Texts, number: str, file: str) -> None:
    """Otherwise wordings would differ in language, or be the same, and seem to be compared."""
    for language, table in texts[_LANGUAGES].items():
        due = {key for key in wording if key in table or key not in texts}
        if absent := due - set(wording[_LANGUAGES].get(language, ())):
            raise InputError(
                f"Wording {number} has no '{min(absent)}' in {language}. Add it to {file} under "
                f'[wordings.{number}.languages."{language}"], or ask for fewer --wordings.'
            )


def _check_wordings(theirs: Any, ours: dict[str, Texts]) -> None:
    if not _is_tables(theirs):
        raise InputError("Give each wording a table of its own, such as [wordings.1].")
    for number, table in theirs.items():
        if number not in ours:
            raise unknown("wording", number, ours)
        try:
            _check_table(table, ours[number])
        except InputError as error:
            raise InputError(f"under [wordings.{number}]: {error}") from None


def _check_table(theirs: Texts, ours: Texts) -> None:
    if not _is_tables(theirs.get(_LANGUAGES, {})):
        raise InputError("Give each language a table of its own, such as [languages.fr].")
    own = {key: text for key, text in theirs.items() if key != _LANGUAGES}
    for table in (own, *theirs.get(_LANGUAGES, {}).values()):
        for key, text in table.items():
            _check(key, text, ours)


def _check(key: str, text: object, ours: Texts) -> None:
    if key not in ours or key == _LANGUAGES:
        raise unknown("prompt", key, ours)
    if isinstance(ours[key], list):
        if not isinstance(text, list) or not all(isinstance(phrase, str) for phrase in text):
            raise InputError(f"'{key}' must be a list of phrases in quotes.")
        return
    if not isinstance(text, str):
        raise InputError(f"'{key}' must be text in quotes.")
    allowed, used = set(_SLOT.findall(ours[key])), set(_SLOT.findall(text))
    if extra := used - allowed:
        slots = ", ".join(f"{{{slot}}}" for slot in sorted(allowed)) or "none"
        raise InputError(f"'{key}' has no slot {{{min(extra)}}}. Its slots: {slots}.")
    if absent := allowed - used - _OPTIONAL_SLOTS:
        raise InputError(f"'{key}' must keep its slot {{{min(absent)}}}.")
