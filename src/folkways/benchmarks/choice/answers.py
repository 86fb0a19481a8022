"""Tell which option the column `answer` names: by a letter, by its text, or by a number.

A cell such as "2" or "B" can be an option's text too. The column's other cells then say which
form it is in. Where they do not, the cell is a fault, as a wrong guess would go unnoticed.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import polars as pl

from folkways.core.wording import shorten
from folkways.data.tables.raw import CellError
from folkways.data.tables.read import Table
from folkways.text.option_labels import MOST_OPTIONS

_LETTER = re.compile(r"(?:option )?[(\[]?([a-z])(?:[.:)\]]+ ?(.*))?", re.DOTALL)
_NUMBER = re.compile(r"\(?([0-9]{1,2})(?:[.,]0*|\))?(?:e\+?0+)?")
_ASK_FOR_BASE = "Pass --index-from 0 or --index-from 1"


@dataclass(frozen=True)
class _Cell:
    """What one cell could mean. Places count from 0."""

    text: str
    options: int
    by_text: tuple[int, ...]
    by_letter: int | None
    number: int | None

    @property
    def forms(self) -> set[str]:
        fits = {"text": self.by_text or None, "letter": self.by_letter, "number": self.number}
        return {form for form, found in fits.items() if found is not None}


def resolve_answers(table: Table) -> None:
    """Turn each answer into the letter of its option, and flag those that name none."""
    rows = table.frame.select("answer", "options").rows()
    cells = [_read(answer, options) if answer and options else None for answer, options in rows]
    filled = [cell for cell in cells if cell]
    in_use = {form for cell in filled if len(cell.forms) == 1 for form in cell.forms}
    bases = _bases(filled, in_use) if table.index_from is None else [table.index_from]
    if table.index_from is not None:
        in_use = {"number"} | in_use - {"text"}

    letters: list[str | None] = []
    faults: dict[int, CellError] = {}
    for at, cell in enumerate(cells):
        try:
            letters.append(ascii_uppercase[_place(cell, in_use, bases)] if cell else None)
        except CellError as error:
            letters.append(None)
            faults[at] = error
    table.flag_rows("answer", faults)
    table.frame = table.frame.with_columns(pl.Series("answer", letters, pl.String))


def _read(answer: str, options: Sequence[str]) -> _Cell:
    options = options[:MOST_OPTIONS]
    typed = _plain(answer)
    same = [at for at, option in enumerate(options) if option == answer]
    same = same or [at for at, option in enumerate(options) if _plain(option) == typed]

    by_letter = None
    if found := _LETTER.fullmatch(typed):
        place = ord(found[1]) - ord("a")
        if place < len(options) and (not found[2] or found[2] == _plain(options[place])):
            by_letter = place
    found = _NUMBER.fullmatch(typed)
    number = int(found[1]) if found and int(found[1]) <= len(options) else None
    return _Cell(answer, len(options), tuple(same), by_letter, number)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。")


def _bases(cells: Sequence[_Cell], in_use: set[str]) -> list[int]:
    """List what the column's numbers may count from."""
    numbers = [cell for cell in cells if cell.number is not None]
    if "text" in in_use:
        numbers = [cell for cell in numbers if not cell.by_text]
    bases = [
        base for base in (0, 1) if all(0 <= (c.number or 0) - base < c.options for c in numbers)
    ]
    # Options that are themselves 1, 2, 3 and so on are their own labels.
    if numbers and all(cell.by_text == ((cell.number or 0) - 1,) for cell in numbers):
        return [1]
    return bases


def _place(cell: _Cell, in_use: set[str], bases: Sequence[int]) -> int:
    """Find the one option that a cell means. Raises `CellError`."""
    shown = f"'{shorten(cell.text)}'"
    forms = cell.forms & in_use or cell.forms
    places = set(cell.by_text) if "text" in forms else set()
    if "letter" in forms and cell.by_letter is not None:
        places.add(cell.by_letter)
    if "number" in forms and cell.number is not None:
        if not bases:
            problem = "the numbers in this column go from 0 up to the number of options"
            raise CellError(problem, f"{_ASK_FOR_BASE}, and mend those that do not fit")
        if len(bases) > 1:
            also = ", or write letters if these are the options' texts" if places else ""
            raise CellError(
                "the numbers in this column may count from 0 or from 1", _ASK_FOR_BASE + also
            )
        places.add(cell.number - bases[0])

    if len(places) > 1:
        raise CellError(f"{shown} could mean several options", "Write the option's letter")
    if not places or not 0 <= min(places) < cell.options:
        remedy = "Write the option's letter, its number or its text"
        raise CellError(f"{shown} names none of the {cell.options} options", remedy)
    return places.pop()
