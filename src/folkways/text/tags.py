"""Tell which language a tag or a name means, and which languages a country speaks."""

import re
import unicodedata
from functools import cache, lru_cache

from babel import Locale
from babel.core import get_global
from babel.languages import get_territory_language_info

ENGLISH = "en"
_LEAST_PERCENT_OF_SPEAKERS = 10
# Names and codes that people use and that the Unicode locale data lacks.
_ALSO = {
    "mandarin": "zh",
    "putonghua": "zh",
    "farsi": "fa",
    "dari": "fa",
    "tagalog": "fil",
    "bengali": "bn",
    "castilian": "es",
    "bahasa": "id",
    "kiswahili": "sw",
    "hokkien": "nan",
    "min nan": "nan",
    "jp": "ja",
    "cn": "zh",
}
_NAMED_IN = "am ar bn de es fa fil fr ha hi id it ja ko mr pt ru sw ta th tr ur vi zh zh_Hant"


@lru_cache(maxsize=4096)
def language_code(typed: str) -> str | None:
    """Find the code of `pt-BR`, `kor_Hang`, `id_casual`, `Mandarin` or `Español`.

    None where it names no language that is known.
    """
    key = " ".join(unicodedata.normalize("NFKC", typed).casefold().split())
    first = re.split(r"[-_.@]", key)[0]
    words = re.findall(r"[^\W_]+", key)
    candidates = [key, first, *(word for word in words if len(word) > 3)]
    for candidate in candidates:
        if code := _by_code_or_english_name().get(candidate):
            return code
    return next(filter(None, map(_by_own_name().get, candidates)), None)


def name_of(code: str) -> str:
    """A language's English name."""
    return str(Locale(ENGLISH).languages.get(code, code))


@cache
def languages_of_territory(territory: str) -> tuple[str, ...]:
    """The languages that are official in a country, or that a tenth of its people speak."""
    codes = [
        _canonical(tag.partition("_")[0])
        for tag, facts in get_territory_language_info(territory).items()
        if facts["official_status"]
        or (facts["population_percent"] or 0) >= _LEAST_PERCENT_OF_SPEAKERS  # type: ignore[operator]
    ]
    return tuple(dict.fromkeys(codes))


def _canonical(code: str) -> str:
    return str(get_global("language_aliases").get(code, code)).partition("_")[0]


@cache
def _by_code_or_english_name() -> dict[str, str]:
    index = {code: _canonical(code) for code in get_global("language_aliases")}
    names = {str(tag): name for tag, name in Locale(ENGLISH).languages.items()}
    for tag in names:
        index[tag.casefold()] = _canonical(tag.partition("_")[0])
    for tag, name in names.items():
        index[name.casefold()] = _canonical(tag.partition("_")[0])
    # A code goes before a name that is spelled the same, such as "ga" or "fon".
    index |= {tag: _canonical(tag) for tag in names if "_" not in tag}
    return index | _ALSO


@cache
def _by_own_name() -> dict[str, str]:
    """Each language's name in the languages that we read. Slow to build, so it is tried last."""
    index = {}
    for locale in _NAMED_IN.split():
        for tag, name in Locale.parse(locale).languages.items():
            index[name.casefold()] = _canonical(tag.partition("_")[0])
    return index | {"汉语": "zh", "普通话": "zh", "國語": "zh", "漢語": "zh"}


@lru_cache(maxsize=1024)
def language_name(typed: str) -> str:
    """Name a language in English: "zh" is "Chinese". What is not known stays as typed."""
    names = Locale(ENGLISH).languages
    by_code = {code.lower(): name for code, name in names.items()}
    by_name = {name.lower(): name for name in names.values()}
    key = typed.strip().lower()
    code = key.replace("-", "_")
    if name := by_name.get(key) or by_code.get(code) or by_code.get(code.split("_")[0]):
        return str(name)
    found = language_code(typed) if key else None
    return str(names.get(found, typed))
