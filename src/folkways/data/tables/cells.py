"""Turn a column of text into what its kind calls for, noting each cell that does not fit."""

import ast
import json
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from string import ascii_uppercase
from typing import Any, NamedTuple

import polars as pl

from folkways.core.problem import Problem
from folkways.core.wording import listing, shorten, valid_unicode
from folkways.data.countries import country_name
from folkways.data.tables.json_rows import JsonError, parse_json
from folkways.data.tables.raw import CellError
from folkways.data.tables.schema import Column, Schema
from folkways.data.tables.times import read_times

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_PYTHON_LIST = re.compile(rf"\[\s*+(?:(?:{_QUOTED}|None|nan|[0-9.]++)[\s,]*+)*+\]")
_PYTHON_ITEM = re.compile(rf"{_QUOTED}|None|nan|[0-9.]+")

_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")

Relabel = Sequence[tuple[str, str]]
BadCells = dict[str, tuple[str, str]]
"""Each bad value, with its problem and remedy."""


class Notation(NamedTuple):
    """What a whole table shows of how its cells are meant."""

    has_decimal_commas: bool
    latest_time: float


def tidy(text: pl.Expr) -> pl.Expr:
    """Undo what editors and web pages do to text. An empty cell becomes null."""
    plain = text.str.replace_all(r"[\u00a0\u202f]", " ").str.replace_all(r"[\x00\ufeff]", "")
    plain = plain.str.replace_all(r"\r\n?", "\n").str.normalize("NFC")
    return plain.str.strip_chars().replace("", None)


def convert(
    cells: pl.Series, column: Column, relabel: Relabel, notation: Notation
) -> tuple[pl.Series, BadCells]:
    """Convert a column of text to its kind. A cell that does not fit becomes null."""
    theirs = {_label(their): ours for ours, their in relabel}
    commas = notation.has_decimal_commas
    match column.kind:
        case "text":
            return _with_ascii_digits(cells), {}
        case "list":
            return _each_distinct(cells, _read_list, pl.List(pl.String))
        case "entries":
            return _each_distinct(cells, _read_labelled_entries, pl.List(pl.String))
        case "integer":
            return _each_distinct(cells, _read_integer, pl.Int64())
        case "number":
            return _each_distinct(cells, lambda cell: _read_number(cell, commas), pl.Float64())
        case "label":
            return _each_distinct(cells, lambda cell: _read_label(cell, column, theirs, commas))
        case "country":
            named, _ = _each_distinct(cells, lambda c: country_name(theirs.get(_label(c), c)))
            return merge_spellings(named), {}
        case "name":
            return merge_spellings(cells), {}
        case "times":
            return _each_distinct(
                cells, lambda cell: read_times(cell, commas, notation.latest_time)
            )
        case "picture" | "video":
            return _each_distinct(cells, _read_path)
    return cells, {}


def unmatched_labels(frame: pl.DataFrame, schema: Schema, file: str) -> list[Problem]:
    """Warn of each --label whose word is in no cell that holds a label or a country."""
    options = schema.options
    pairs = [pair for pair in options.labels if pair not in options.labels_for_others]
    if not pairs:
        return []
    names = [column.name for column in schema.columns if column.kind in ("label", "country")]
    words = {_label(cell) for name in names for cell in frame[name].drop_nulls().unique()}
    problems = []
    for ours, theirs in pairs:
        if _label(theirs) not in words:
            hint = " Your own word comes after the =." if _label(ours) in words else ""
            message = (
                f"--label {shorten(ours)}={shorten(theirs)} has no effect, as no label or country "
                f"in {file} is '{shorten(theirs)}'.{hint}"
            )
            problems.append(Problem(kind="unmatched_label", message=message))
    return problems


def merge_spellings(cells: pl.Series) -> pl.Series:
    """Give values that differ only in case or spacing their commonest spelling."""
    counts = Counter(cells.drop_nulls())
    commonest: dict[str, str] = {}
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        commonest.setdefault(_label(value), value)
    return cells.replace({value: commonest[_label(value)] for value in counts}) if counts else cells


def _with_ascii_digits(cells: pl.Series) -> pl.Series:
    """Make a number that is typed in full width, such as a set's, the same as its fellows."""
    is_wide = cells.str.contains("^[０-９]+$")
    return cells.str.normalize("NFKC").zip_with(is_wide, cells) if is_wide.any() else cells


def _each_distinct(
    cells: pl.Series, read: Callable[[str], Any], dtype: pl.DataType | None = None
) -> tuple[pl.Series, BadCells]:
    """Apply `read` to a column, calling it once for each distinct value."""
    distinct = cells.drop_nulls().unique()
    values = []
    bad_cells = {}
    for cell in distinct:
        try:
            values.append(read(cell))
        except CellError as error:
            values.append(None)
            bad_cells[cell] = (error.problem, error.remedy)
    converted = pl.Series(values, dtype=dtype or pl.String())
    lookup = pl.DataFrame({"cell": distinct, "value": converted})
    joined = cells.to_frame("cell").join(lookup, on="cell", how="left", maintain_order="left")
    return joined["value"].alias(cells.name), bad_cells


def _label(cell: str) -> str:
    """Fold a label's case, width and spacing, and drop a full stop after it."""
    words = unicodedata.normalize("NFKC", cell).lower().split()
    return " ".join(words).rstrip(".") or cell


def _read_label(cell: str, column: Column, theirs: dict[str, str], has_decimal_commas: bool) -> str:
    label = _label(theirs.get(_label(cell), cell))
    if has_decimal_commas and label not in (column.labels or ()):
        label = re.sub(r"^(-?[0-9]+),([0-9]+)$", r"\1.\2", label)
    if column.labels is None:
        return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", label)  # pandas writes 1.0 beside an empty cell
    label = re.sub(r" ?\+ ?", "+", label)
    if label not in column.labels:
        choices = listing(dict.fromkeys(column.labels.values()))
        remedy = f"Write one of {choices}, or give its meaning with --label OURS={shorten(cell)}"
        raise CellError(f"'{shorten(cell)}' is not a known value", remedy)
    return column.labels[label]


def _read_integer(cell: str) -> int:
    text = unicodedata.normalize("NFKC", cell).lstrip("'")
    found = re.fullmatch(r"([0-9]{1,9})(?:\.0*|,0{1,2})?(?:[eE]\+?0+)?", text)
    if not found:
        raise CellError(f"'{shorten(cell)}' is not a whole number", "Write 0, 1, 2 and so on")
    return int(found[1])


def _read_number(cell: str, has_decimal_commas: bool) -> float | None:
    if cell.lower() in ("na", "nan", "n/a"):  # as R and pandas write an empty cell
        return None
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").lstrip("'")
    if _MAY_BE_THOUSANDS.fullmatch(text) and not has_decimal_commas:
        remedy = f"Write {text.replace(',', '.')} or {text.replace(',', '')}"
        raise CellError(f"the comma in '{text}' may mark decimals or thousands", remedy)
    text = text.replace(",", ".")
    if not re.fullmatch(
        r"[-+]?(?:[0-9]{1,20}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?", text
    ):
        raise CellError(f"'{shorten(cell)}' is not a number", "Write one such as 1, 0 or -0.5")
    return float(text)


def _read_path(cell: str) -> str:
    if cell.startswith("{"):  # the hub's {"bytes": null, "path": ...}
        try:
            return str(parse_json(cell).get("path") or cell)
        except JsonError:
            return cell
    return cell


def _read_list(cell: str) -> list[str]:
    return [text for text in read_entries(cell) if text]


def _read_labelled_entries(cell: str) -> list[str]:
    """Read a list, which may also be given by letter, as in {"A": "one", "B": "two"}."""
    with suppress(JsonError):
        by_letter = parse_json(cell) if cell.startswith("{") else {}
        letters = sorted(by_letter, key=str.upper)
        if letters and "".join(letters).upper() == ascii_uppercase[: len(letters)]:
            cell = json.dumps([by_letter[letter] for letter in letters])
    return read_entries(cell)


def read_entries(cell: str) -> list[str]:
    """Read a JSON list, a list as pandas or numpy prints it, or values with | between them.

    Every entry keeps its place, even if it is empty.
    """
    values: list[Any] = cell.split("|")
    if cell.startswith("[") and cell.endswith("]"):
        try:
            values = parse_json(cell)
        except JsonError as error:
            if error.line is None:
                raise CellError(error.problem, error.remedy) from None
            if _PYTHON_LIST.fullmatch(cell):
                values = [_unquote(item) for item in _PYTHON_ITEM.findall(cell)]
    if cell.startswith('{"') or any(isinstance(value, list | dict) for value in values):
        raise CellError("this is not a flat list of texts", 'Write ["one", "two"] or one|two')
    if re.match(r"""\[\s*['"“‘]""", cell) and values == cell.split("|"):
        raise CellError("this list is not well formed", 'Write ["one", "two"] or one|two')
    texts = ("" if value is None else valid_unicode(str(value)) for value in values)
    return [unicodedata.normalize("NFC", text).replace("\xa0", " ").strip() for text in texts]


def _unquote(item: str) -> str:
    if item in ("None", "nan"):
        return ""
    if item[0] not in "'\"":
        return item
    with warnings.catch_warnings(action="ignore"):
        try:
            return str(ast.literal_eval(item))
        except (SyntaxError, ValueError):
            return item[1:-1]
