"""Read a LIWC .dic file, such as the Moral Foundations Dictionary.

It has numbered categories between two lines of %. Then each line has a word and the numbers of its
categories. A word that ends in * stands for all that begin so.
"""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from folkways.core.errors import Fault, InputError, TableError
from folkways.core.hashing import digest
from folkways.core.wording import listing, shorten
from folkways.data.tables.encoding import read_text
from folkways.judges.vocabulary.lexicon import FOUNDATIONS, NONE, SPELLINGS, Lexicon
from folkways.text.lists import tidy_value

_DIVIDER = re.compile(r"(?m)^[^\S\n]*+%[^\S\n]*+$")
_CATEGORY = re.compile(r"(?m)^[^\S\n]*+(\d++)[^\S\n]++(\S+)")


def read_liwc(path: Path) -> Lexicon:
    """Make a lexicon that gives every value the foundation that most of its words have."""
    parts = _DIVIDER.split(read_text(path).lstrip("\ufeff"))
    if len(parts) != 3:
        remedy = "Put the numbered categories between two lines of %, and the words after them"
        raise TableError([Fault(str(path), "this is not a LIWC dictionary", remedy)])
    _, header, body = parts
    categories = {
        number.lstrip("0"): _foundation_named(name) for number, name in _CATEGORY.findall(header)
    }
    if not any(categories.values()):
        raise InputError(f"{path} has no category named for one of {listing(FOUNDATIONS)}.")
    entries = _read_entries(path, body, categories)

    def foundations_of_word(word: str) -> list[str]:
        prefixes = [f"{word[:end]}*" for end in range(len(word), 0, -1)]
        return next((entries[form] for form in (word, *prefixes) if form in entries), [])

    def foundation_of(value: str) -> str:
        found = entries.get(value)
        if not found:
            found = [name for word in value.split() for name in foundations_of_word(word)]
        counts = Counter(found)
        return max(counts, key=counts.__getitem__, default=NONE)

    return Lexicon(path.name, foundation_of, hash=digest(entries))


def _read_entries(
    path: Path, body: str, categories: Mapping[str, str | None]
) -> dict[str, list[str]]:
    """Read each word's foundations. `categories` has each number's, or None if it names none."""
    entries: dict[str, list[str]] = {}
    lines = filter(str.strip, body.splitlines())
    for row, line in enumerate(lines, 1):
        entry, numbers = _split_entry(line)
        if not numbers or any(number not in categories for number in numbers):
            problem = f"'{shorten(line)}', entry {row}, is not a word with its categories' numbers"
            raise TableError([Fault(str(path), problem, "Mend or remove it")])
        word = tidy_value(entry)
        if entry.endswith("*"):
            word += "*"
        foundations = [categories[number] for number in numbers]
        entries.setdefault(word, []).extend(name for name in foundations if name)
    return entries


def _split_entry(line: str) -> tuple[str, list[str]]:
    """Split a line into its word or phrase, and the numbers after that."""
    fields = line.split()
    end = len(fields)
    while end > 1 and fields[end - 1].isdecimal():
        end -= 1
    return " ".join(fields[:end]), [number.lstrip("0") for number in fields[end:]]


def _foundation_named(category: str) -> str | None:
    """Find the foundation in a category's name, such as "HarmVirtue" or "care.vice"."""
    for spelling, foundation in SPELLINGS.items():
        if foundation != NONE and category.lower().startswith(spelling):
            return foundation
    return None
