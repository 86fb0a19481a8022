"""Tell whose a file is from the file itself, where no manifest lists it.

That serves for pages, which carry their own hash, and for what version 0.1 wrote.
"""

import hashlib
import re
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path

_DOCTYPE = "<!doctype html>\n"
_SEAL = re.compile(rb"<!-- folkways sha256:([0-9a-f]{64}) -->\r?\n")
_TITLE = b'<link rel="icon" href="data:,">\n<title>folkways: '
_HEAD_BYTES = 2000
# Copying a folder gives its files times that differ by less than this.
_SECONDS_APART = 0.1


class Ownership(Enum):
    ABSENT = auto()
    OURS = auto()
    """We wrote it, and nobody has changed it."""
    EDITED = auto()
    """We wrote it, and it may have been changed since."""
    FOREIGN = auto()


def ours_if(is_unchanged: bool) -> Ownership:
    return Ownership.OURS if is_unchanged else Ownership.EDITED


def sealed(page: str) -> str:
    """Put a page's hash into the page, so that it is known wherever it is moved."""
    body = page.removeprefix(_DOCTYPE)
    hashed = hashlib.sha256((_DOCTYPE + body).encode(errors="replace")).hexdigest()
    return f"{_DOCTYPE}<!-- folkways sha256:{hashed} -->\n{body}"


def page_ownership(path: Path) -> Ownership:
    content = path.read_bytes()
    if seal := _SEAL.search(content, 0, _HEAD_BYTES):
        rest = content[: seal.start()] + content[seal.end() :]
        return ours_if(hashlib.sha256(rest).hexdigest() == seal[1].decode())
    if is_unsealed_page(path):
        return ours_if(content.rstrip().endswith(b"</script>\n</body>\n</html>"))
    return Ownership.FOREIGN


def is_unsealed_page(path: Path) -> bool:
    """Whether version 0.1 wrote this page."""
    head = head_of(path)
    return _TITLE in head and not _SEAL.search(head)


def head_of(path: Path) -> bytes:
    """Read the start of a file. It is empty where there is no file."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def is_no_newer(path: Path, siblings: Iterable[Path]) -> bool:
    """Whether a file was last changed no later than those that were written together with it."""
    times = [sibling.stat().st_mtime for sibling in siblings if sibling.exists()]
    return path.stat().st_mtime <= max(times, default=0) + _SECONDS_APART
