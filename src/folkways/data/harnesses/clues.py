"""Compare what a log shows of each question with the items: its text, options and right answer."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Any, Literal, NamedTuple

import polars as pl

from folkways.core.rotation import rotated
from folkways.data.harnesses.log import OURS, PROMPT, SHOWN, TARGET
from folkways.data.tables.cells import Notation, convert
from folkways.data.tables.schema import Column

_PICTURE = re.compile(r"<image[ _]?[0-9]*>")
_WHOLE_NUMBER = re.compile(r"^(-?[0-9]+)\.0$")
_OPTION = re.compile(r"^[ \t]*\(?([A-Z]|[0-9]{1,2})[.):](?: +|$)(.*)$", re.M)

Options = tuple[str, ...]


class Difference(NamedTuple):
    what: Literal["question", "order", "options", "target"]
    is_certain: bool
    """Whether no edit of the data can explain it."""


class _Item(NamedTuple):
    question: str
    options: Options
    targets: set[str]
    """Each way to write its right answer."""


class _Seen(NamedTuple):
    """What one row of the log shows. None is for what it does not show."""

    questions: set[str] | None
    """The items' questions that are in its prompt."""
    options: Options | None
    target: str | None


class Clues:
    """The rows of a log and the items, each given by its index."""

    def __init__(
        self,
        log: pl.DataFrame,
        items: pl.DataFrame,
        options: pl.Series | None,
        columns: Sequence[Column],
    ) -> None:
        self._items = _read_items(items, options, columns)
        self._option_sets = {_unordered(item.options) for item in self._items}
        known = {target for item in self._items for target in item.targets}
        questions = _questions_in(log, {item.question for item in self._items} - {""})
        targets = _lists(log, TARGET, "list")
        shown = self._shown(log) if options is not None else [None] * len(log)
        self._seen = [
            _Seen(found, offered, next((t for t in map(_plain, target) if t in known), None))
            for found, offered, target in zip(questions, shown, targets, strict=True)
        ]
        for at, rotation in enumerate(_rotations(log)):
            if rotation:
                self._seen[at] = _unrotated(self._seen[at], rotation)

        self._fitting: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for at, item in enumerate(self._items):
            for offered in (None, _unordered(item.options)):
                for target in (None, *item.targets):
                    self._fitting[item.question, offered, target].append(at)

    def only_item(self, row: int) -> int | None:
        """Find the item that a row's question singles out, if need be with its other clues."""
        seen = self._seen[row]
        offered = seen.options and _unordered(seen.options)
        for clues in ((None, None), (offered, None), (offered, seen.target)):
            groups = [self._fitting.get((one, *clues), []) for one in seen.questions or ()]
            if sum(map(len, groups)) == 1:
                return max(groups)[0]
        return None

    def difference(self, row: int, at: int) -> Difference | None:
        """Say how a row contradicts an item, if it does."""
        seen = self._seen[row]
        item = self._items[at]
        offered = seen.options or item.options
        lacks_question = seen.questions is not None and item.question not in seen.questions
        if item.question and lacks_question and seen.questions:
            return Difference("question", True)
        if offered != item.options:
            is_shuffled = _unordered(offered) == _unordered(item.options)
            is_known = _unordered(offered) in self._option_sets
            return Difference("order" if is_shuffled else "options", is_known)
        if seen.target and item.targets and seen.target not in item.targets:
            return Difference("target", False)
        return Difference("question", False) if item.question and lacks_question else None

    def _shown(self, log: pl.DataFrame) -> list[Options | None]:
        """Take the logged options, or those in the prompt if some item has them."""
        shown = []
        for listed, prompt in zip(_lists(log, SHOWN, "entries"), _cells(log, PROMPT), strict=True):
            found = _options(listed or _options_in(prompt or ""))
            is_usable = found and (listed or _unordered(found) in self._option_sets)
            shown.append(found if is_usable else None)
        return shown


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _WHOLE_NUMBER.sub(r"\1", " ".join(_PICTURE.sub(" ", folded).split()))


def _options(texts: Sequence[str | None]) -> Options:
    options = [_plain(text or "") for text in texts]
    while options and not options[-1]:
        options.pop()
    return tuple(options)


def _unordered(options: Options) -> Options:
    return tuple(sorted(options))


def _unrotated(seen: _Seen, rotation: int) -> _Seen:
    """Move the options back. The target is dropped, as it may be a letter of either order."""
    options = seen.options and rotated(seen.options, -rotation)
    return _Seen(seen.questions, options, None)


def _cells(frame: pl.DataFrame, name: str) -> pl.Series:
    return frame.get_column(name, default=pl.Series([None] * len(frame), dtype=pl.String))


def _rotations(log: pl.DataFrame) -> pl.Series:
    return _cells(log, OURS + "rotation").cast(pl.Int64, strict=False)


def _lists(log: pl.DataFrame, name: str, kind: Literal["list", "entries"]) -> list[list[str]]:
    lists, _ = convert(_cells(log, name), Column(name, kind), (), Notation(False, 0))
    return [one or [] for one in lists.to_list()]


def _options_in(prompt: str) -> list[str]:
    """Find the last lines that are labelled A, B, ... or 1, 2, ..."""
    options: list[str] = []
    for label, text in _OPTION.findall(prompt):
        if label in ("A", "1"):
            options = []
        options.append(text)
    return options


def _questions_in(log: pl.DataFrame, questions: set[str]) -> list[set[str] | None]:
    """Find the questions in each prompt, but not those that are only a part of a longer one."""
    if not questions:
        return [None] * len(log)
    plain = [_plain(prompt or "") or None for prompt in _cells(log, PROMPT)]
    found = pl.Series(plain, dtype=pl.String).str.extract_many(list(questions), overlapping=True)
    return [None if some is None else _longest(set(some)) for some in found.to_list()]


def _longest(texts: set[str]) -> set[str]:
    return {text for text in texts if not any(text in other for other in texts - {text})}


def _read_items(
    items: pl.DataFrame, options: pl.Series | None, columns: Sequence[Column]
) -> list[_Item]:
    declared = {column.name: column for column in columns}
    spellings = (declared["label"].labels if "label" in declared else None) or {}
    names = [name for name in ("question", "answer", "answers", "label") if name in declared]
    rows = items.select("id", *(name for name in names if name in items.columns))
    lists = [[]] * len(items) if options is None else options.to_list()
    return [
        _Item(_plain(row.get("question") or ""), _options(own), _targets(row, own, spellings))
        for row, own in zip(rows.iter_rows(named=True), lists, strict=True)
    ]


def _targets(row: dict[str, Any], options: list[str], spellings: Mapping[str, str]) -> set[str]:
    """An option may be given by its letter, its text, or its number from 0 or from 1."""
    words = [word for word, label in spellings.items() if label == row.get("label")]
    given = [row.get("answer"), *(row.get("answers") or []), *words]
    targets = {_plain(str(text)) for text in given if text}
    for at, (letter, option) in enumerate(zip(ascii_lowercase, options, strict=False)):
        if letter.upper() == row.get("answer"):
            targets |= {_plain(option), str(at), str(at + 1)}
    return targets - {""}
