"""The interface's languages. Each is one TOML file, ours or in a study's `languages` folder."""

import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from babel import Locale, UnknownLocaleError, negotiate_locale

from folkways.core.errors import InputError
from folkways.data.countries import country_code
from folkways.data.tables.encoding import read_text

_OURS = Path(__file__).parent / "wording"
_ENGLISH = "en"

Texts = Mapping[str, str]


def load_languages(study: Path, of_form: Mapping[str, Texts] = {}) -> dict[str, dict[str, str]]:
    """Load each language's texts, by its code. What a language leaves out is in English.

    A form's own texts override ours, and the study's files override both.
    """
    layers = [
        *((path.stem, _read(path)) for path in sorted(_OURS.glob("*.toml"))),
        *of_form.items(),
        *((path.stem, _read(path)) for path in sorted(study.glob("languages/*.toml"))),
    ]
    languages: dict[str, dict[str, str]] = {_ENGLISH: {}}
    for code, texts in layers:
        languages.setdefault(code, {"name": code}).update(texts)
    return {code: languages[_ENGLISH] | texts for code, texts in languages.items()}


def _read(path: Path) -> Texts:
    try:
        table = tomllib.loads(read_text(path).lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    return {key: str(text) for key, text in table.items()}


def negotiate_language(accept_language: str, available: Iterable[str]) -> str:
    """Choose the first available language in a browser's Accept-Language header, or English."""
    wanted = [part.partition(";")[0].strip() for part in accept_language.lower().split(",")]
    codes = {code.lower(): code for code in available}
    chosen = negotiate_locale(wanted, codes, sep="-", aliases={})
    return codes[chosen] if chosen else _ENGLISH


def place_name(name: str, language: str) -> str:
    """Translate a country's name. Any other name is returned as it is."""
    if language.startswith(_ENGLISH):
        return name
    with suppress(UnknownLocaleError, ValueError, KeyError):
        return str(Locale.parse(language, sep="-").territories[country_code(name)])
    return name
