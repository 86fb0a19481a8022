"""The types of the public functions' arguments."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, TypeAlias

from folkways.storage.results import Audit, Results


class DataFrame(Protocol):
    """A frame of pandas or polars, neither of which is imported to say so."""

    @property
    def columns(self) -> Any: ...


StrPath: TypeAlias = str | PathLike[str]
Table: TypeAlias = StrPath | DataFrame
Runs: TypeAlias = StrPath | Results | Audit | Sequence[StrPath | Results | Audit]
Many: TypeAlias = str | Sequence[str]
"""A repeatable option: one value, or a list."""
Pairs: TypeAlias = Many | Mapping[str, str | float]
"""A repeatable NAME=VALUE option, which may also be a dict."""
Prices: TypeAlias = str | tuple[float, float] | None
