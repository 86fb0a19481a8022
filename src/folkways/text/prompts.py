"""A task's wording, with the user's changes laid over it."""

import re
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from babel import Locale

from folkways.core.errors import InputError, unknown
from folkways.core.hashing import digest
from folkways.core.request import Request
from folkways.text.tags import language_code

_SLOT = re.compile(r"\{(\w+)\}")
_OPTIONAL_SLOTS = {"language", "examples"}
_LANGUAGES = "languages"
_REFUSALS = "refusals"


@dataclass(frozen=True)
class Prompts:
    texts: dict[str, Any]

    @classmethod
    def parse(cls, built_in: str, changes: str = "", file: str = "") -> "Prompts":
        """Both are TOML. `changes` needs only the keys that differ."""
        ours: dict[str, Any] = {_REFUSALS: [], _LANGUAGES: {}} | tomllib.loads(built_in)
        try:
            theirs = tomllib.loads(changes.lstrip("\ufeff"))
            languages = theirs.pop(_LANGUAGES, {})
            if not isinstance(languages, dict) or any(
                type(t) is not dict for t in languages.values()
            ):
                raise InputError("Give each language a table of its own, such as [languages.fr].")
            for table in (theirs, *languages.values()):
                for key, text in table.items():
                    _check(key, text, ours)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{file} is not valid TOML: {error}.") from None
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        merged: dict[str, dict[str, str]] = {}
        for language, table in [*dict(ours[_LANGUAGES]).items(), *languages.items()]:
            merged.setdefault(language_name(language), {}).update(table)
        return cls(ours | theirs | {_LANGUAGES: merged})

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


def request_as_text(request: Request | None) -> str | None:
    """Show a request to a person, with a word in place of each picture or clip."""
    if request is None:
        return None
    lines = [f"[system] {request.system}"] if request.system else []
    for part in request.parts:
        lines.append(part if isinstance(part, str) else f"[{type(part).__name__.lower()}]")
    return "\n".join(lines)


@lru_cache(maxsize=1024)
def language_name(typed: str) -> str:
    """Name a language in English: "zh" is "Chinese". What is not known stays as typed."""
    names = Locale("en").languages
    by_code = {code.lower(): name for code, name in names.items()}
    by_name = {name.lower(): name for name in names.values()}
    key = typed.strip().lower()
    code = key.replace("-", "_")
    if name := by_name.get(key) or by_code.get(code) or by_code.get(code.split("_")[0]):
        return str(name)
    found = language_code(typed) if key else None
    return str(names.get(found, typed))


def _check(key: str, text: object, ours: dict[str, Any]) -> None:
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
