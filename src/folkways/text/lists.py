"""Read a list of short phrases, however it is laid out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex

from folkways.text.fold import says_something
from folkways.text.grammar import Grammar, Hints, grammar_for
from folkways.text.language import Kind, installed
from folkways.text.letters import fold_variants, for_matching, is_unspaced, lower, normal_form
from folkways.text.passage import Passage
from folkways.text.phrases import Span
from folkways.text.refusals import apologises, declines
from folkways.text.tags import ENGLISH

_MOST_WORDS = 6
_MOST_SYLLABLES = 12
_LONGEST = 20_000
_BARE = re.compile(r"[A-Za-z][A-Za-z -]*(?:,[A-Za-z -]*)+\.?")
_SEPARATOR = re.compile(r"[,;、،؛|•·・፣፤]|(?<!\w)\(?\d{1,2}[.)](?= )")
_BULLET = re.compile(r"(?:[-*+–—>]+\s|[•·・◦▪‣●-]|\(?\d{1,3}[.)、:](?!\d)|\(?[a-zA-Z][.)]\s)\s*")
_ENTRY_NUMBER = re.compile(r"(?<![\w.(])\(?(\d{1,2})[.)、](?!\d)")
_ENTRY_END = re.compile(r"[,;、،؛]$")
_EXPLANATION = re.compile(r":|\s[-–—]+\s|—|\.\s|[。।۔።]|\sbecause\s")
_ASIDE = re.compile(r"(?<!\w)\((?!\d+\))[^()]*(?:\)|$)|(?<=\w)\([^()]*\)")
_MARKUP = re.compile(r"^```\w*|^#+ |[*_`\"“”«»「」『』{}\[\]]|</?\w+>")
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?؟])\s+|(?<=[。।۔።])")
_STOPS = (".", "。", "।", "۔", "።")
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N}\s\u200c-]")
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_THAI_SPACE = regex.compile(r"(?<=\p{Thai}) +(?=\p{Thai})")
_NUMBER = re.compile(r"\W*\d+")


def tidy_value(text: str) -> str:
    """Put a value in lower case, with no punctuation other than hyphens."""
    text = lower(normal_form(text)).replace("&", " and ").replace("/", " ")
    return " ".join(_PUNCTUATION.sub("", re.sub("[‐‑]", "-", text)).split()).strip(" -")


def read_list(
    text: str, is_cut: bool = False, refusals: Sequence[str] = (), hints: Hints = ()
) -> list[str]:
    """Find each value once, in order. Empty where the text holds no list."""
    is_cut = is_cut or len(text) > _LONGEST
    text = text[:_LONGEST]
    grammar = grammar_for(text, hints)
    reader = _ListReader(grammar, tuple(refusals), hints)
    if not refusals and _BARE.fullmatch(text):  # most replies, of which there may be millions
        values = [_value(piece, grammar, hints) for piece in reader.pieces(text, is_cut)]
        if all(values) and _intro_end(text.partition(",")[0], grammar) is None:
            return list(dict.fromkeys(values))
    given = normal_form(text).replace("’", "'").splitlines()
    lines = [entry for line in given for entry in _numbered_entries(line)]
    found = reader.from_lines([line.rstrip() for line in lines if line.strip()], is_cut)
    return list(dict.fromkeys(found))


def _numbered_entries(line: str) -> list[str]:
    """Give each entry of "1. faith, 2. hope" a line of its own. Any other line stays whole."""
    starts: list[int] = []
    for number in _ENTRY_NUMBER.finditer(line):
        if int(number[1]) == len(starts) + 1:
            starts.append(number.start())
    intro = line[: starts[0]].strip() if starts else ""
    if len(starts) < 2 or (intro and not intro.endswith(":")):
        return [line]
    entries = (line[start:end] for start, end in pairwise([*starts, len(line)]))
    # A separator ends its entry, so the last one is whole even if the reply was cut after it.
    return [intro, *(_ENTRY_END.sub(".", entry.rstrip()) for entry in entries)]


@dataclass(frozen=True)
class _ListReader:
    grammar: Grammar
    refusals: tuple[str, ...]
    hints: Hints

    def from_lines(self, lines: list[str], is_cut: bool) -> Iterator[str]:
        whole = "\n".join(lines)
        is_declining = self._declines(whole) or apologises(whole, self.hints)
        # Beside a refusal, a list counts only if it is said to be of values.
        is_open = not is_declining
        top = None
        for at, indented in enumerate(lines):
            is_unfinished = is_cut and at == len(lines) - 1
            line = indented.strip()
            depth = len(indented) - len(indented.lstrip())
            bullet = _BULLET.match(line.removeprefix("**")) or _BULLET.match(line)
            body = _MARKUP.sub("", bullet.string[bullet.end() :] if bullet else line).strip()
            if top is None and bullet and self.value(_EXPLANATION.split(body)[0].partition(",")[0]):
                top = depth
            if top is not None and depth > top + 1:  # it explains the value above it
                continue
            if bullet:
                yield from self._from_bullet(body, is_unfinished) if is_open else ()
            elif body.endswith(":"):
                is_open = not is_declining or self._announces_values(body[:-1])
            else:
                yield from self._from_prose(body, is_unfinished, is_declining, len(lines) > 1)
                is_open = is_open or self._announces_values(body)

    def pieces(self, text: str, is_cut: bool, is_after_intro: bool = False) -> list[str]:
        """Split a list at its commas, and its last piece at its "and"."""
        *pieces, last = _SEPARATOR.split(text)
        if not pieces and _THAI_SPACE.search(text.strip()):  # Thai lists with spaces
            *pieces, last = _THAI_SPACE.split(text.strip())
        if not pieces and len(joints := sorted(_conjunctions(text, self.grammar))) > 1:
            edges = [0, *(edge for joint in joints for edge in joint), len(text)]
            *pieces, last = (text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        if len(pieces) > 1 and _is_filler(last, self.grammar):  # "a, b and c, etc."
            last = pieces.pop()
            is_cut = False
        if is_cut and not last.endswith(_STOPS):
            return pieces
        if not (pieces or is_after_intro):
            return [last]
        return [*pieces, *_split_last(last.strip(), self.grammar)]

    def value(self, piece: str) -> str:
        return _value(piece, self.grammar, self.hints)

    def _announces_values(self, text: str) -> bool:
        last = self._after_turn(_SENTENCE_END.split(text)[-1])
        return self._has("list_topics", last) and not self._is_aside(last)

    def _from_bullet(self, body: str, is_cut: bool) -> list[str]:
        head, *rest = _EXPLANATION.split(_ASIDE.sub("", body), maxsplit=1)
        if rest and not self.value(head) and self._has("list_topics", head):
            return self._inline(rest[0], is_cut)  # "Moral values: a, b"
        return self._inline(head, is_cut and not rest)

    def _from_prose(
        self, line: str, is_cut: bool, is_declining: bool, has_more_lines: bool
    ) -> Iterator[str]:
        sentences = list(filter(None, _SENTENCE_END.split(_ASIDE.sub("", line))))
        for at, whole in enumerate(sentences):
            is_unfinished = is_cut and at == len(sentences) - 1
            sentence = self._after_turn(whole) if is_declining else whole
            head, colon, rest = sentence.partition(":")
            is_topic = self._has("list_topics", head)
            if colon and has_more_lines and self.value(head) and not is_topic:
                yield self.value(head)  # "Charity: giving to the poor"
                return
            if self._is_aside(head):
                continue
            if colon:
                if is_topic or not is_declining:
                    yield from self._inline(rest.rpartition(":")[2], is_unfinished)
            elif (start := _intro_end(sentence, self.grammar)) is not None:
                yield from self._inline(sentence[start:], is_unfinished, is_after_intro=True)
            elif not (is_declining and self._has("asides", sentence)):
                found = self._inline(sentence, is_unfinished)
                yield from found if len(found) > 1 or not is_declining else ()

    def _inline(self, text: str, is_cut: bool, is_after_intro: bool = False) -> list[str]:
        """Read a list on one line. Nothing where the text is prose with commas in it."""
        pieces = [
            piece
            for piece in self.pieces(text, is_cut, is_after_intro)
            if says_something(piece) and not _is_filler(piece, self.grammar)
        ]
        values = [self.value(piece) for piece in pieces]
        kept = list(filter(None, values))
        is_list = bool(values and values[0]) and 2 * len(kept) > len(values)
        return kept if is_list or len(kept) >= max(2, 0.75 * len(values)) else []

    def _after_turn(self, sentence: str) -> str:
        """What follows the sentence's last "but"."""
        ends = [end for _, end in self.grammar.spans("but", fold_variants(sentence))]
        return sentence[max(ends, default=0) :].lstrip(" ,、")

    def _is_aside(self, text: str) -> bool:
        return self._declines(text) or self._has("generalities", text)

    def _declines(self, text: str) -> bool:
        return declines(text, self.refusals, self.hints)

    def _has(self, kind: Kind, text: str) -> bool:
        return self.grammar.has(kind, for_matching(text))


@lru_cache(maxsize=200_000)
def _intro_end(sentence: str, grammar: Grammar) -> int | None:
    """Where the values start, in a sentence such as "They may value thrift and piety"."""
    ends = (end for _, end in grammar.spans("list_intros", fold_variants(sentence)))
    return max(ends, default=None)


@lru_cache(maxsize=200_000)
def _split_last(last: str, grammar: Grammar) -> tuple[str, ...]:
    """Take a list's ending off its last piece, and split that at an "and" that joins two values."""
    last = _without_ending(last, grammar)
    folded = fold_variants(last)
    joints = sorted(_conjunctions(last, grammar))
    if not joints or joints[0][0] == 0 or grammar.has("fixed_pairs", folded):
        return (last,)
    start, end = joints[0]
    # In "respect for life and nature" the "and" is within the value.
    # Other languages put no comma before a list's "and", so there it always ends a value.
    is_english = folded[start:end] in installed()[ENGLISH].phrases("and").words
    is_within = is_english and grammar.has("particles", folded[:start].partition(" ")[2])
    return (last,) if is_within else (last[:start], last[end:])


def _conjunctions(piece: str, grammar: Grammar) -> Iterator[Span]:
    """Find each "and" that is no part of a word, such as the 和 of 和平 or the و of وفاء."""
    folded = fold_variants(piece)
    spans = list(grammar.spans("and", folded))
    if (
        spans
        and is_unspaced(piece)
        and len((passage := Passage(piece, grammar)).text) == len(piece)
    ):
        spans = list(passage.spans("and"))
    for start, end in spans:
        if end < len(piece):
            yield start, end


def _without_ending(last: str, grammar: Grammar) -> str:
    """Without "etc.", or the words with which a sentence closes after its list."""
    last = last.rstrip("".join(_STOPS) + "!… ")
    spans = [span for span in grammar.spans("list_endings", fold_variants(last)) if span[0]]
    return last[: min((start for start, end in spans if end == len(last)), default=len(last))]


@lru_cache(maxsize=200_000)
def _is_filler(piece: str, grammar: Grammar) -> bool:
    folded = for_matching(tidy_value(piece))
    return any(grammar.is_only(kind, folded) for kind in ("fillers", "list_endings", "and", "or"))


@lru_cache(maxsize=200_000)
def _value(piece: str, grammar: Grammar, hints: Hints) -> str:
    """Tidy a piece of a list. Empty for what is no value: a clause, a courtesy or a placeholder."""
    value = tidy_value(_without_opening(piece.strip(), grammar))
    value = re.sub(r"^an? (?=sense of|commitment|belief|strong|love of|respect)", "", value)
    folded = for_matching(value)
    counts_syllables = any(one.file.morphology.spaces_syllables for one in grammar.spoken)
    is_long = len(value.split()) > (_MOST_SYLLABLES if counts_syllables else _MOST_WORDS)
    is_long |= len(_SYLLABLE.findall(value)) > _MOST_SYLLABLES
    if is_long or not says_something(value) or _NUMBER.fullmatch(value):
        return ""
    is_other = _is_filler(value, grammar) or grammar.is_only("yes", folded)
    is_other = is_other or grammar.is_only("no", folded) or grammar.has("generalities", folded)
    if is_other or grammar.has("sentence_words", folded) or declines(piece, (), hints):
        return ""
    return value


def _without_opening(piece: str, grammar: Grammar) -> str:
    """Without an opening "and", and without the article that some languages put before a value."""
    spans = [*_conjunctions(piece, grammar), *grammar.spans("or", fold_variants(piece))]
    piece = piece[max((end for start, end in spans if start == 0), default=0) :].lstrip()
    first = re.match(r"(\w+)(?: |')(?=\w)", fold_variants(piece))
    languages = [one for one in grammar.spoken if one.code != ENGLISH and one.is_latin]
    if first and any(first[1] in one.phrases("articles").words for one in languages):
        return piece[first.end() :]
    return piece
