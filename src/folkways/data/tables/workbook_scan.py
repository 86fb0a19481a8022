"""Measure a workbook before it is loaded.

The library that loads a sheet sets memory aside for every cell up to the last filled one, and ends
the process if there is too little. So the XML of .xlsx and .ods is first read as a stream.
That also finds the cells with an error such as #NAME?, which the library gives as empty.
"""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from string import ascii_uppercase
from typing import NoReturn
from xml.parsers import expat

from folkways.core.errors import Fault, TableError
from folkways.core.wording import shorten
from folkways.data.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS

UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, expat.ExpatError),
    *(EOFError, LookupError, RuntimeError, ValueError),
)
"""What a damaged workbook raises here."""

_ADDRESS = re.compile(r"([A-Z]{1,7})([0-9]+)")
_LIMIT = f"the limit of {MAX_WORKBOOK_BYTES // 10**6} MB"

UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula with no stored result, as pandas saves a text that starts with =."""

_Attributes = dict[str, str]
ErrorCells = dict[tuple[int, int], str]
"""Each error of a sheet, by its row and column from 0."""


def scan(path: Path, is_wanted: Callable[[str], bool]) -> dict[str, ErrorCells]:
    """Find the errors in each sheet that `is_wanted`. Raises `TableError` if they are too large."""
    with zipfile.ZipFile(path) as archive:
        parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        markup = [part for part in archive.infolist() if "/media/" not in part.filename]
        if sum(part.file_size for part in markup) > MAX_WORKBOOK_BYTES:
            _refuse(path, f"this workbook unpacks beyond {_LIMIT}", "Save its table as CSV")
        if "xl/workbook.xml" in parts:
            return _scan_xlsx(archive, parts, _Extent(path), is_wanted)
        if "content.xml" not in parts:
            raise ValueError("it is neither .xlsx nor .ods")
        _parse(archive, parts["content.xml"], _OdsSheets(_Extent(path)))
        return {}


def _refuse(path: Path, problem: str, remedy: str) -> NoReturn:
    raise TableError([Fault(str(path), problem, remedy)])


class _Extent:
    """How far the filled cells reach, and how much text they hold."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._sheet = ""
        self._rows = 0
        self._columns = 0
        self._cells_before = 0
        self._text = 0

    def next_sheet(self, name: str) -> None:
        self._cells_before += self._rows * self._columns
        self._sheet = shorten(name)
        self._rows = 0
        self._columns = 0

    def fill(self, row: int, column: int) -> None:
        self._rows = max(self._rows, row)
        self._columns = max(self._columns, column)
        if self._cells_before + self._rows * self._columns > MAX_WORKBOOK_CELLS:
            problem = (
                f"sheet '{self._sheet}' reaches row {self._rows:,} and column "
                f"{_letters(self._columns)} at cell {_letters(column)}{row}, which passes the "
                f"limit of {MAX_WORKBOOK_CELLS:,} cells"
            )
            _refuse(self._path, problem, "Delete any stray cell, or save the table as CSV")

    def add_text(self, length: int) -> None:
        self._text += length
        if self._text > MAX_WORKBOOK_BYTES:
            _refuse(self._path, f"the text of its cells passes {_LIMIT}", "Save it as CSV")


class _Listener:
    """Hears a part's tags, by their names without a prefix, and its text."""

    def start(self, tag: str, attributes: _Attributes) -> None:
        pass

    def text(self, text: str) -> None:
        pass


def _parse(archive: zipfile.ZipFile, part: str, listener: _Listener) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, given: listener.start(tag.rpartition(":")[2], given)
    parser.CharacterDataHandler = listener.text
    parser.buffer_text = True
    with archive.open(part) as file:
        # In one piece, so that no value is cut in two. A part may be longer than it states.
        parser.Parse(file.read(MAX_WORKBOOK_BYTES), True)


def _scan_xlsx(
    archive: zipfile.ZipFile,
    parts: dict[str, str],
    extent: _Extent,
    is_wanted: Callable[[str], bool],
) -> dict[str, ErrorCells]:
    errors = {}
    index = _XlsxIndex()
    for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/sharedstrings.xml"):
        if part in parts:
            _parse(archive, parts[part], index)
    for name, relation in index.sheets:
        if is_wanted(name):
            extent.next_sheet(name)
            target = index.targets[relation].lower().removeprefix("/").removeprefix("xl/")
            part = parts[posixpath.normpath(f"xl/{target}")]
            sheet = _XlsxSheet(extent, index.lengths)
            _parse(archive, part, sheet)
            errors[name] = sheet.errors
    return errors


class _XlsxIndex(_Listener):
    """Where each sheet is, and the length of each text that cells share."""

    def __init__(self) -> None:
        self.sheets: list[tuple[str, str]] = []
        self.targets: dict[str, str] = {}
        self.lengths: list[int] = []

    def start(self, tag: str, attributes: _Attributes) -> None:
        if tag == "si":
            self.lengths.append(0)
        elif tag == "Relationship":
            self.targets[attributes["Id"]] = attributes["Target"]
        elif tag == "sheet":
            [relation] = (value for key, value in attributes.items() if key.endswith(":id"))
            self.sheets.append((attributes["name"], relation))
        elif tag == "sst" and int(attributes.get("uniqueCount") or 0) > MAX_WORKBOOK_CELLS:
            raise ValueError("it counts more texts than it can have cells")

    def text(self, text: str) -> None:
        if self.lengths:
            self.lengths[-1] += len(text.encode())


class _XlsxSheet(_Listener):
    def __init__(self, extent: _Extent, lengths: list[int]) -> None:
        self._extent = extent
        self._lengths = lengths
        self._row = 0
        self._column = 0
        self._type: str | None = None
        self._is_in_value = False
        self.errors: ErrorCells = {}

    def start(self, tag: str, attributes: _Attributes) -> None:
        self._is_in_value = tag == "v"
        if tag == "c":
            self._type = attributes.get("t")
            self._column += 1  # a cell with no address follows the one before it
            if address := _ADDRESS.fullmatch(attributes.get("r", "").upper()):
                self._column = _column_number(address[1])
                self._row = int(address[2])
        elif tag in ("v", "is"):  # a cell that has only a format takes no memory
            self._extent.fill(self._row, self._column)
        elif tag == "f" and self._type in (None, "n"):  # until its value comes
            self.errors[self._row - 1, self._column - 1] = UNCALCULATED
        elif tag == "row":
            self._row = int(attributes.get("r", self._row + 1))
            self._column = 0

    def text(self, text: str) -> None:
        if self._is_in_value and self._type == "s" and text.strip():
            self._extent.add_text(self._lengths[int(text)])
        elif self._is_in_value and self._type == "e":
            self.errors[self._row - 1, self._column - 1] = text
        elif self._is_in_value and text.strip():
            self.errors.pop((self._row - 1, self._column - 1), None)
        self._is_in_value = False


class _OdsSheets(_Listener):
    """One tag may stand for many rows, cells or spaces. All sheets are loaded together."""

    def __init__(self, extent: _Extent) -> None:
        self._extent = extent
        self._row = 0
        self._column = 0
        self._rows = 1
        self._copies = 1

    def start(self, tag: str, attributes: _Attributes) -> None:
        if tag == "table":
            self._extent.next_sheet(attributes.get("table:name", ""))
            self._row = 0
        elif tag == "table-row":
            self._rows = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self._row += self._rows
            self._column = 0
        elif tag in ("table-cell", "covered-table-cell"):
            columns = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self._column += columns
            self._copies = self._rows * columns
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                self._extent.fill(self._row, self._column)
                self.text(attributes.get("office:string-value", ""))
        elif tag == "s":
            self._extent.add_text(self._copies * abs(int(attributes.get("text:c", 1))))

    def text(self, text: str) -> None:
        self._extent.add_text(self._copies * len(text.strip().encode()))


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ascii_uppercase.index(letter) + 1
    return number


def _letters(column: int) -> str:
    letters = ""
    while column:
        column, last = divmod(column - 1, 26)
        letters = ascii_uppercase[last] + letters
    return letters
