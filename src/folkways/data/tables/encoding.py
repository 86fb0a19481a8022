"""Turn a file's bytes into text. chardet names the encoding."""

import errno
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chardet

from folkways.core.errors import Fault, InputError, TableError
from folkways.core.problem import Problem

# Left out are those that give ASCII bytes another meaning, such as UTF-7, HZ and EBCDIC: they
# would misread a plain file that happens to hold one of their escapes.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("cp850", "cp874", "iso8859-1", "iso8859-2", "iso8859-9", "koi8-r", "mac-roman"),
    *("big5", "cp932", "cp949", "euc-jp", "euc-kr", "gb18030"),
)


def refuse_stream(path: Path) -> None:
    """Raise `OSError` for a pipe or a device. A file is read twice, and these would seem empty."""
    if path.is_fifo() or (path.is_char_device() and str(path) != os.devnull):
        raise OSError(errno.ESPIPE, "it is a pipe or a device, and not a file on disk")


def detect_encoding(path: Path, given: str | None) -> tuple[str, list[Problem]]:
    """Name a file's encoding, with a warning where it is a guess.

    `given` is for files that are not Unicode, since one --encoding serves all of a command's files.
    """
    refuse_stream(path)
    data = path.read_bytes()
    detected = chardet.detect(
        data,
        max_bytes=len(data) + 1,  # the first byte beyond ASCII may be the file's last
        include_encodings=_ENCODINGS,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if detected is None:  # many control characters
        return given or "utf-8", []
    if detected.startswith("utf") or data.isascii():
        return detected, []
    if given:
        return given, []
    message = f"{path} is not UTF-8. It was read as {detected}. If that is wrong, pass --encoding."
    return detected, [Problem(kind="guessed_encoding", message=message)]


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[TextIO]:
    """Open a text file. Bytes that the encoding does not allow raise `TableError`."""
    try:
        file = path.open(encoding=encoding, newline=newline)
    except LookupError:
        raise InputError(f"Unknown --encoding '{encoding}'. Try cp1252 or gb18030.") from None
    try:
        with file:
            yield file
    except UnicodeError:
        remedy = "Save the file as UTF-8, or name its encoding with --encoding"
        raise TableError([Fault(str(path), f"the file is not valid {encoding}", remedy)]) from None


def read_text(path: Path, given: str | None = None) -> str:
    """Read a text file in any common encoding, and log a warning if that was a guess."""
    try:
        encoding, warnings = detect_encoding(path, given)
        for warning in warnings:
            logging.getLogger("folkways").warning(warning.message)
        with open_text(path, encoding) as file:
            return file.read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
