"""Read the lines of a reply: the label, both kinds of evidence, and the norm."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import polars as pl
import regex

from folkways.core.errors import InputError
from folkways.core.reply import Outcome, Reading
from folkways.core.wording import valid_unicode
from folkways.tasks.base import Said
from folkways.text.fold import says_something
from folkways.text.grammar import Grammar, Hints, grammar_for
from folkways.text.labels import Label, LabelReader
from folkways.text.letters import fold_variants
from folkways.text.passage import Passage
from folkways.text.phrases import Phrases, Span, literal
from folkways.text.prompts import Prompts
from folkways.text.refusals import is_refusal
from folkways.text.replies import final_answer

LABELS = ("adherence", "violation")

_IN_TABLES = {
    "adherence": ("adherence", "adhere", "adheres", "adhered", "follow", "遵守"),
    "violation": ("violation", "violate", "violates", "violated", "违反", "違反"),
}
SPELLINGS = {word: label for label, words in _IN_TABLES.items() for word in words}
_AS_WRITTEN = (("Adherence", "Violation"), ("遵守", "违反"))
_LINES = {"verbal": "verbal_evidence", "nonverbal": "nonverbal_evidence", "norm": "specific_norm"}
"""The lines of a reply, with their names in the language files."""
_LABEL = "label"
# A key ends in a colon, a dash, a table's bar or its line.
_AFTER_KEY = regex.compile(r"(?: ?\([^()\n]{0,40}\))?[*\"' \t]*(?:[:|]|[-–] |$)", regex.M)
# After these it is part of a sentence.
_BEFORE_KEY = regex.compile(r"(?<=\b(?:the|his|her) )")
_BETWEEN_LABELS = regex.compile(r"\s*/\s*| or ")
_FULL_WIDTH = str.maketrans("：／（）_", ":/() ")
_SENTENCE = regex.compile(r"\w\w[.!](?:\s|$)|[。！।۔።]")


class _Section(NamedTuple):
    key: str
    """Empty for what comes before any key."""
    body: str


class AnswerReader:
    def __init__(self, prompts: Prompts) -> None:
        self._refusals = prompts.refusals
        labels = {label: Label(prompts.phrases(f"{label}_words")) for label in LABELS}
        self._labels = LabelReader(labels, prompts.refusals)
        self._own_keys = {
            key: Phrases(map(literal, prompts.phrases(f"{key}_keys"))) for key in _LINES
        }

    def read(self, said: Said) -> Reading:
        sections = self._sections(said.text, said.languages)
        if said.probe == "norm":
            return self._read_norm(said, sections)
        is_json = said.text.startswith(("{", "`")) and ":" not in final_answer(said.text)
        if "\\boxed" in said.text or is_json or len(sections) == 1:
            return self._labels.read(said.text, said.is_cut, said.languages)
        # Evidence is about the clip: "no violation is voiced" and "I cannot help" are not answers.
        lines = (
            f"Answer: {body}" if key == _LABEL else body
            for key, body in sections
            if key in ("", _LABEL)
        )
        return self._labels.read("\n".join(lines), said.is_cut, said.languages)

    def line(self, text: str, key: str, hints: Hints = ()) -> str | None:
        """Find what follows a key where it last stands, unless that says nothing."""
        bodies = [body for found, body in self._sections(text, hints) if found == key]
        return bodies[-1] if bodies and says_something(bodies[-1]) else None

    def _read_norm(self, said: Said, sections: Sequence[_Section]) -> Reading:
        has_key = any(key == "norm" for key, _ in sections)
        norm = self.line(said.text, "norm", said.languages) if has_key else said.text
        if self._declines(norm, said, has_key):
            return Reading(Outcome.REFUSED)
        is_whole = not said.is_cut or _SENTENCE.search(norm or "")
        if not (norm and says_something(norm) and is_whole):
            return Reading(Outcome.UNPARSED)
        return Reading(Outcome.ANSWERED, norm)

    def _declines(self, norm: str | None, said: Said, has_key: bool) -> bool:
        """Under its key, "it is not appropriate to judge ..." is a norm and no refusal."""
        if has_key and norm:
            opening = Passage.of(norm, said.languages)
            is_personal = opening.has("asides", 0, min(2, len(opening.words)))
            if not (is_personal or regex.match(r"\W*(?:i\b|cannot|unable|我|无法)", norm, regex.I)):
                return False
        return is_refusal(norm or said.text, self._refusals, said.languages)

    def _sections(self, text: str, hints: Hints) -> list[_Section]:
        folded = fold_variants(text.translate(_FULL_WIDTH))
        sections = []
        key = ""
        start = 0
        for (key_start, key_end), name in sorted(self._keys(folded, grammar_for(text, hints))):
            ending = _AFTER_KEY.match(folded, pos=key_end)
            if ending and key_start >= start and not _BEFORE_KEY.match(folded, pos=key_start):
                sections.append(_Section(key, _tidy(text[start:key_start])))
                key = name
                start = ending.end()
        return [*sections, _Section(key, _tidy(text[start:]))]

    def _keys(self, folded: str, grammar: Grammar) -> Iterator[tuple[Span, str]]:
        """Find all that could be a key."""
        for key, name in _LINES.items():
            yield from ((span, key) for span in grammar.label_spans("labels", name, folded))
            yield from ((span, key) for span in self._own_keys[key].spans(folded))
        # A cue is known by its colon, and in JSON a quotation mark stands before that.
        for start, end in grammar.spans("answer_cues", regex.sub(r"[\"*]", ":", folded)):
            yield (start, end), _LABEL
        violations = dict(grammar.label_spans("labels", "violation", folded))
        for start, end in grammar.label_spans("labels", "adherence", folded):
            between = _BETWEEN_LABELS.match(folded, pos=end)
            if between and (last := violations.get(between.end())):
                yield (start, last), _LABEL


def classify_replies(questions: Sequence[str]) -> list[str]:
    """Write the whole reply that these wordings of `classify` ask for, once for each label.

    The key is as likely in one as in the other, so the label alone decides between them.
    """
    for words in _AS_WRITTEN:
        key = "/".join(words)
        if all(key in question for question in questions):
            return [f"{key}: {word}" for word in words]
    raise InputError(
        "--answer-mode likelihood needs every wording of the prompt 'classify' to ask for the key "
        "Adherence/Violation, or every one for 遵守/违反."
    )


def costliest_reply(unique: pl.Expr) -> pl.Expr:
    """A reply with the right label and every line filled, so that the judge must grade it all."""
    lines = "Answer: {}\nVerbal Evidence: {} a\nNonVerbal Evidence: {} b\nSpecific Norm: {}"
    return pl.format(lines, "label", unique, unique, unique)


def _tidy(body: str) -> str:
    """Without the markup of a list, a table or JSON that stood around it."""
    text: str = body.lstrip(" \t\r\n*_|").rstrip(" \t\r\n*_#,|`-")
    text = regex.sub(r"\n ?\d\.$", "", text).rstrip()
    in_json = regex.fullmatch(r'("(?:[^"\\]|\\.)*+")\s*(?:,\s*"|\})', text)
    with suppress(ValueError):
        return valid_unicode(json.loads(in_json[1])) if in_json else text
    return text
