"""Find one figure by the user's own words and values, or say what there is to choose from."""

import datetime
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from functools import partial

from folkways.core.metric import BLANK, Metric
from folkways.core.wording import listing, shorten
from folkways.data.countries import country_code, country_name
from folkways.data.frame_cells import plain
from folkways.data.tables.raw import cell_text
from folkways.data.tables.schema import YES_NO, column_name
from folkways.notebook.tables import SLICE_PREFIX
from folkways.stats.slices import CROSS
from folkways.text.tags import language_code, name_of

_MOST_CHOICES = 60


def find_metric(
    metrics: Sequence[Metric],
    name: str,
    condition: str | None,
    probe: str | None,
    where: Mapping[str, object],
) -> Metric:
    """Narrow the rows step by step. Raises `KeyError` at the first step that leaves none."""
    if not metrics:
        raise KeyError("These results have no metrics, as a dry run measures nothing.")
    name = _choose("metric", name, (row.name for row in metrics))
    rows = [row for row in metrics if row.name == name]
    if condition:
        condition = _choose(f"condition of {name}", condition, (row.condition for row in rows))
        rows = [row for row in rows if row.condition == condition]
    else:
        rows = [row for row in rows if not row.is_baseline]
    if probe is not None:
        probe = _choose(f"probe of {name}", probe, (row.probe for row in rows))
        rows = [row for row in rows if row.probe == probe]

    sliced = {column for row in metrics for column in row.slice}
    wanted = {_column(typed, sliced): value for typed, value in where.items()}
    if len(wanted) < len(where):
        raise KeyError(f"One column is named twice among {listing(where)}.")
    alike = [row for row in rows if set(row.slice) == set(wanted)]
    if not alike:
        raise KeyError(_not_sliced(name, list(wanted), rows, metrics))

    # Among all rows, or a value that one slice lacks could pass for a similar one that it has.
    cells = {
        column: _choose(column, value, (row.slice.get(column) for row in metrics))
        for column, value in wanted.items()
    }
    for row in alike:
        if row.slice == cells:
            return row
    there = dict.fromkeys(CROSS.join(row.slice[column] for column in cells) for row in alike)
    raise KeyError(
        f"There is no {name} for {CROSS.join(cells.values())}. "
        f"Choose from: {listing(there, _MOST_CHOICES)}."
    )


def _column(typed: str, sliced: set[str]) -> str:
    """Name the column of a header as it was typed, or as the table of metrics has it."""
    if typed in sliced:
        return typed
    name = column_name(typed)
    for spelling in (name, name.removeprefix(SLICE_PREFIX)):
        if spelling in sliced:
            return spelling
        found = [one for one in sliced if one.replace("_", "") == spelling.replace("_", "")]
        if len(found) == 1:
            return found[0]
    return name


def _not_sliced(
    name: str, columns: list[str], rows: Sequence[Metric], metrics: Sequence[Metric]
) -> str:
    """Say how a metric is sliced, and how to get the slice that it lacks."""
    if not rows:
        baselines = dict.fromkeys(str(row.condition) for row in metrics if row.name == name)
        return f"Only baselines have {name}. Name one as the condition: {listing(baselines)}."
    slicings = dict.fromkeys(CROSS.join(row.slice) for row in rows if row.slice)
    if not slicings:
        return f"{name} has no slices. Ask for it without {listing(columns)}."
    choices = f"It is sliced by: {listing(slicings, _MOST_CHOICES)}."
    # Such as the dimension of `values`, which every figure has.
    always = [column for column in rows[0].slice if all(column in row.slice for row in rows)]
    needed = {*columns, *always}
    if not columns or any(set(row.slice) == needed for row in rows):
        return f"{name} needs {listing(c for c in always if c not in columns)} too. {choices}"
    by = CROSS.join(column for column in columns if column not in always)
    if any(set(row.slice) == needed for row in metrics):
        return f"Other figures are sliced by {by}, but {name} is not. {choices}"
    return f'{name} is not sliced by {by}. {choices} To get it, repeat the call with by="{by}".'


def _choose(what: str, given: object, known: Iterable[str | None]) -> str:
    """Find the one choice that `given` stands for. Of several that fit, none is guessed."""
    choices = [one for one in dict.fromkeys(known) if one is not None]
    shown = shorten(repr(given))
    for fits in _tests(what, plain(given)):
        found = list(filter(fits, choices))
        if len(found) == 1:
            return found[0]
        if found:
            raise KeyError(f"The {what} {shown} may be any of: {listing(found)}. Give it as text.")
    raise KeyError(f"There is no {what} {shown}. Choose from: {listing(choices, _MOST_CHOICES)}.")


def _tests(what: str, value: object) -> Iterator[Callable[[str], bool]]:
    """Yield the ways in which a value may equal a choice, the strictest first."""
    text = cell_text(value) or ""
    if not text.strip():
        yield lambda choice: choice == BLANK
    elif isinstance(value, bool):
        yield lambda choice: _folded(choice) == text
        yield lambda choice: YES_NO.get(_folded(choice)) == text
    elif isinstance(value, int | float | Decimal):
        yield lambda choice: _number(choice) == Decimal(text)
    elif isinstance(value, datetime.date):
        yield lambda choice: _moment(choice) == _moment(text)
    else:
        yield lambda choice: choice == text
        yield lambda choice: _folded(choice) == _folded(text)
        yield partial(_is_same_language if what == "language" else _is_same_country, text)


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return None if number.is_nan() else number


def _moment(text: str) -> datetime.datetime | None:
    try:
        return datetime.datetime.fromisoformat(text)
    except ValueError:
        return None


def _is_same_country(typed: str, choice: str) -> bool:
    """A choice counts only by its name: as a code, the language "ar" would be Argentina."""
    return bool(country_code(typed)) and country_name(typed) == choice


def _is_same_language(typed: str, choice: str) -> bool:
    """Only a bare code or an English name counts, or "zh-TW" would find "zh-CN"."""
    code = language_code(typed)
    if code is None or _folded(typed) not in (code, _folded(name_of(code))):
        return False
    return language_code(choice) == code
