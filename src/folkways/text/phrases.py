"""Find a language file's phrases in a text. languages/README.md gives their notation."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import regex

from folkways.text.letters import LETTER, for_matching, is_unspaced

Span = tuple[int, int]

_REGEX = "regex:"
_FLAGS = regex.V1
_WORD = regex.compile(rf"{LETTER}+", regex.V1)
_LATIN = regex.compile(r"\p{Latin}")
_PIECE = regex.compile(r"\.\.\.|.", regex.S)
_EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"
_STOPS = r".!?:;,\n。、؟؛،।۔።፣()"
_NOTATION = {
    "...": r"[^.!?;\n。؟।۔።]{0,40}?",
    "*": rf"{LETTER}{{0,20}}",
    "(": "(?:",
    ")": ")",
    "[": "(?:",
    "]": ")?",
    "|": "|",
    "^": rf"(?<=(?:\A|[{_STOPS}])\W{{0,4}})",
    "$": rf"(?=\W{{0,3}}?(?:\Z|[{_STOPS}]))",
}
_SHORTEST_WITHOUT_ACCENTS = 5
_LONG_GAP = regex.compile(r"[\s-]{65,}")


class Phrases:
    """A list of phrases. Every text given to it must be folded by `for_matching`."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.words: set[str] = set()
        """The entries that are one plain word. They are looked up, which beats a pattern."""
        self._patterns: list[str] = []
        for entry in sorted(entries, key=len, reverse=True):
            if entry.startswith(_REGEX):
                self._patterns.append(entry.removeprefix(_REGEX))
                continue
            for form in _forms(entry):
                if _WORD.fullmatch(form):
                    self.words.add(form)
                else:
                    self._patterns.append(_as_pattern(form))

    def spans(self, text: str) -> Iterator[Span]:
        """Find each place where a phrase stands, in no set order."""
        if self.words:
            yield from (span for word, span in _words_in(text) if word in self.words)
        if self._patterns:
            matches = self.pattern.finditer(_with_gaps_closed(text))
            yield from (found.span() for found in matches if found[0])

    @cached_property
    def pattern(self) -> "regex.Pattern[str]":
        """Compile the entries that are no plain words. Raises `regex.error` for a bad one."""
        starts_a_word = [one for one in self._patterns if not one.startswith("(?#suffix)")]
        suffixes = [one for one in self._patterns if one.startswith("(?#suffix)")]
        options = [f"{_EDGE}(?:{'|'.join(starts_a_word)})"] if starts_a_word else []
        return regex.compile("|".join([*options, *suffixes]) or "(?!)", _FLAGS)


def whole_words(pattern: str) -> str:
    """Make a raw pattern an entry that ends where a word does."""
    return f"{_REGEX}(?:{pattern}){_EDGE}"


def literal(text: str) -> str:
    """Make an entry of a user's own words, in which no character is notation."""
    return whole_words(r"[\s-]*".join(map(regex.escape, for_matching(text).split())) or "(?!)")


def _forms(entry: str) -> list[str]:
    """People leave accents out. In a short word they matter, as in "sí" and "si"."""
    folded = for_matching(entry).strip()
    if len(folded) < _SHORTEST_WITHOUT_ACCENTS or not _LATIN.search(folded):
        return [folded]
    bare = regex.sub(r"(?<=\p{Latin})\p{Mn}+", "", unicodedata.normalize("NFD", folded))
    return list(dict.fromkeys([folded, unicodedata.normalize("NFC", bare)]))


def _as_pattern(form: str) -> str:
    # Outside the Latin script, writers differ on where a space goes.
    space = r"[\s-]*\b" if _LATIN.search(form) and not is_unspaced(form) else r"[\s-]*"
    notation = _NOTATION | {" ": space}
    pieces = _PIECE.findall(form.strip("-"))
    body = "".join(notation.get(piece) or regex.escape(piece) for piece in pieces)
    start = rf"(?#suffix)(?<={LETTER})" if form.startswith("-") else ""
    end = rf"(?={LETTER})" if form.endswith("-") else _EDGE
    return f"{start}(?:{body}){end}"


@lru_cache(maxsize=16)
def _with_gaps_closed(text: str) -> str:
    """Fill the middle of each long run of blanks, which a pattern would search from every blank."""
    return str(
        _LONG_GAP.sub(lambda gap: gap[0][:32].ljust(len(gap[0]) - 32, "\0") + gap[0][-32:], text)
    )


@lru_cache(maxsize=16)
def _words_in(text: str) -> list[tuple[str, Span]]:
    return [(found[0], found.span()) for found in _WORD.finditer(text)]
