"""A language's file: what it holds, and how ours and a user's are found."""

import os
import tomllib
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, get_args

import regex
from pydantic import BaseModel, ConfigDict, ValidationError

from folkways.core.errors import InputError, unknown
from folkways.core.hashing import digest
from folkways.text.phrases import Phrases
from folkways.text.tags import language_code

READER_VERSION = 2
"""Goes up whenever the same reply could be read differently. Version 0.1 had reader 1."""
FOLDER_VARIABLE = "FOLKWAYS_LANGUAGES"
_OURS = Path(__file__).parent / "languages"

Kind = Literal[
    "refusals",
    "dont_know",
    "objections",
    "apologies",
    "asides",
    "thinking",
    "yes",
    "no",
    "not_before",
    "not_after",
    "not_negation",
    "or",
    "and",
    "but",
    "because",
    "so",
    "if",
    "hedges",
    "doubts",
    "corrections",
    "fillers",
    "remarks",
    "option_cues",
    "option_words",
    "right",
    "wrong",
    "answer_cues",
    "articles",
    "particles",
    "counters",
    "function_words",
    "colours",
    "compounds",
    "list_intros",
    "list_topics",
    "generalities",
    "list_endings",
    "fixed_pairs",
    "sentence_words",
]
"""The kinds of phrase. languages/README.md says what each is for."""
_INCLUDES = {"but": ("because", "so"), "asides": ("objections", "apologies")}


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Morphology(_Strict):
    dictionary: str | None = None
    """The language's code in simplemma."""
    stemmer: str | None = None
    """Its name in Snowball."""
    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    """Each as INFLECTED>BASE, such as "ies>y"."""
    capitalises_nouns: bool = False
    spaces_syllables: bool = False
    """Whether a space stands between the syllables of a word, as in Vietnamese."""
    marks_matter: bool = False
    """Whether two words that differ in any accent are different words, as in Vietnamese."""


class LanguageFile(_Strict):
    scripts: tuple[str, ...]
    phrases: dict[str, tuple[str, ...]] = {}
    morphology: Morphology = Morphology()
    numbers: dict[str, int] = {}
    labels: dict[str, tuple[str, ...]] = {}
    label_phrases: dict[str, tuple[str, ...]] = {}


class Language:
    """A language's file, with each list of phrases compiled when it is first used."""

    def __init__(self, code: str, file: LanguageFile) -> None:
        self.code = code
        self.file = file
        self._compiled: dict[tuple[str, str], Phrases] = {}

    def __repr__(self) -> str:
        return f"Language({self.code})"

    def phrases(self, key: str, table: str = "phrases") -> Phrases:
        """The phrases of one kind, or with another `table` those of one label."""
        if (table, key) not in self._compiled:
            lists = getattr(self.file, table)
            keys = (key, *_INCLUDES.get(key, ()))
            self._compiled[table, key] = Phrases(e for one in keys for e in lists.get(one, ()))
        return self._compiled[table, key]

    @cached_property
    def script(self) -> "regex.Pattern[str]":
        """Matches a letter of the language's scripts."""
        return regex.compile("|".join(rf"\p{{Script={name}}}" for name in self.file.scripts))

    @property
    def is_latin(self) -> bool:
        return "Latin" in self.file.scripts

    def check(self) -> None:
        """Compile everything now. Raises `InputError` for a faulty file."""
        try:
            self.script.search("")
        except regex.error as error:
            names = ", ".join(self.file.scripts)
            raise InputError(
                f"scripts takes Unicode's names, such as Latin, not {names}."
            ) from error
        for kind in self.file.phrases:
            if kind not in get_args(Kind):
                raise unknown("kind of phrase", kind, get_args(Kind))
        for table in ("phrases", "labels", "label_phrases"):
            for key in getattr(self.file, table):
                try:
                    self.phrases(key, table).pattern.search("")
                except regex.error as error:
                    entries = getattr(self.file, table)[key]
                    faulty = next((one for one in entries if not _compiles(one)), "")
                    raise InputError(f"'{faulty}' under {key} has unmatched brackets.") from error
        _check_morphology(self.file.morphology)
        if not (self.file.phrases.get("refusals") or self.file.phrases.get("dont_know")):
            raise InputError("It lists no refusals or dont_know, so they would pass for answers.")


def _compiles(entry: str) -> bool:
    try:
        return bool(Phrases([entry]).pattern)
    except regex.error:
        return False


def installed() -> dict[str, Language]:
    """Every language that has a file, by its code. A user's file adds to ours."""
    return _load(os.environ.get(FOLDER_VARIABLE, ""))


def own_files_hash() -> str | None:
    """A hash of the user's language files, if there are any."""
    paths = _files_in(os.environ.get(FOLDER_VARIABLE, ""))
    return digest([(path.name, path.read_bytes().hex()) for path in paths])[:12] if paths else None


@cache
def _load(folder: str) -> dict[str, Language]:
    languages = {}
    for path in sorted(_OURS.glob("*.toml")):
        languages[path.stem] = Language(path.stem, _read(path))
    for path in _files_in(folder):
        code = language_code(path.stem) or path.stem.casefold()
        ours = languages[code].file if code in languages else None
        languages[code] = Language(code, _read(path, ours))
        try:
            languages[code].check()
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return languages


def _files_in(folder: str) -> list[Path]:
    if not folder:
        return []
    if not Path(folder).expanduser().is_dir():
        raise InputError(f"{FOLDER_VARIABLE} is {folder}, which is not a folder.")
    return sorted(Path(folder).expanduser().glob("*.toml"))


def _read(path: Path, base: LanguageFile | None = None) -> LanguageFile:
    """Read a file. Its lists are added to those of `base`, and its other values replace them."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        return LanguageFile.model_validate(_merged(base.model_dump() if base else {}, table))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(f"{path}, {place}: {fault['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from None


def _merged(ours: object, theirs: object) -> object:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours | {key: _merged(ours.get(key), value) for key, value in theirs.items()}
    if isinstance(ours, tuple) and isinstance(theirs, list):
        return (*ours, *theirs)
    return theirs


def _check_morphology(morphology: Morphology) -> None:
    import simplemma
    import Stemmer

    if morphology.stemmer and morphology.stemmer not in Stemmer.algorithms():
        raise unknown("stemmer", morphology.stemmer, Stemmer.algorithms())
    if any(ending.count(">") != 1 for ending in morphology.endings):
        raise InputError('Write each of the endings as INFLECTED>BASE, such as "ies>y".')
    if morphology.dictionary:
        try:
            simplemma.is_known("a", morphology.dictionary, low_memory=True)
        except ValueError:
            raise InputError(f"simplemma has no dictionary '{morphology.dictionary}'.") from None
