"""What the reader of each tool produces: a row of text for each reply."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from folkways.core.errors import Fault, TableError
from folkways.core.problem import Problem
from folkways.core.wording import listing, shorten
from folkways.data.tables.raw import cell_text, frame_of
from folkways.data.tables.schema import FILE, ROW, column_name

OURS = "_ours:"
"""Stands before each column of our table of replies, apart from the log's own fields."""
PROMPT = "_prompt"
SHOWN = "_shown"
"""The options as a JSON list, in the order in which the model saw them."""
TARGET = "_target"
POSITION = "_position"
"""The item's place in the tool's own data, from 0."""

_START_BYTES = 4096


@dataclass(frozen=True)
class Log:
    """Its frame has the log's own fields, and the columns above where the log shows them."""

    file: str
    frame: pl.DataFrame
    counter: str | None = None
    """The field in which the tool numbers the items itself, so that it may be no id."""
    model: str | None = None
    task: str | None = None
    """If one of our tasks wrote the log: its name."""
    option_labels: str | None = None
    warnings: Sequence[Problem] = field(default_factory=list)

    @property
    def fields(self) -> list[str]:
        return [name for name in self.frame.columns if not name.startswith("_")]

    def find(self, name: str) -> str:
        """Find the field that a user means, in full or by its last part. Raises `TableError`."""
        wanted = column_name(name)
        whole = [one for one in self.fields if column_name(one) == wanted]
        found = whole or [one for one in self.fields if last_part(one) == wanted]
        if len(found) == 1:
            return found[0]
        problem = f"{'several fields are' if found else 'no field is'} called '{shorten(name)}'"
        choices = listing(map(shorten, found or self.fields), 30)
        raise TableError([Fault(self.file, problem, f"Give --replies-column one of: {choices}")])

    def with_fields(self, fields: Mapping[str, str]) -> "Log":
        """Take some of our columns from the fields that the user names."""
        frame = self.frame
        taken = {OURS + ours: pl.col(self.find(theirs)) for ours, theirs in fields.items()}
        if "finish" in fields:  # a failure stays one
            finish = pl.col(OURS + "finish")
            kept = pl.when(finish == "error").then(finish)
            taken[OURS + "finish"] = kept.otherwise(taken[OURS + "finish"])
        return replace(self, frame=frame.with_columns(**taken))

    def replies(self) -> pl.DataFrame:
        """Select our columns, under our names."""
        ours = [name for name in self.frame.columns if name.startswith(OURS)]
        return self.frame.select(FILE, ROW, *(pl.col(n).alias(n.removeprefix(OURS)) for n in ours))


def last_part(name: str) -> str:
    """Turn "doc.Question ID" into "question_id"."""
    return column_name(name.rpartition(".")[2])


def start_of(path: Path) -> bytes:
    """Read a file's first bytes. If it cannot be read, the reader of tables says why."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(_START_BYTES).removeprefix(b"\xef\xbb\xbf")
    except OSError:
        return b""


def fields_of(record: Mapping[str, Any]) -> dict[str, Any]:
    """Collect a record's single values, and those of its objects under names such as doc.id."""
    fields: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            fields |= {f"{name}.{key}": inner for key, inner in value.items()}
        else:
            fields[name] = value
    return {
        name: value
        for name, value in fields.items()
        if not (isinstance(value, dict | list) or name.startswith("_"))
    }


def frame_of_log(path: Path, records: Iterable[tuple[int, Mapping[str, Any]]]) -> pl.DataFrame:
    """Build a log's frame from row numbers and their values."""

    def as_text() -> Iterator[tuple[int, dict[str, str | None]]]:
        for row, values in records:
            yield row, {cell_text(name) or "_": cell_text(value) for name, value in values.items()}

    return frame_of(path, as_text()).with_columns(pl.lit(str(path), pl.Categorical).alias(FILE))
