"""What a result displays: a line in a terminal, and a short table in a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from folkways.core.problem import Problem
from folkways.core.wording import count, shorten

if TYPE_CHECKING:
    from jinja2 import Template

_LONGEST_LINE = 240


class Mark(NamedTuple):
    """A figure and its interval, as places from 0 to 1 along the chart's axis."""

    value: float
    low: float
    high: float
    zero: float | None = None
    """Where the axis has negative figures too."""


class Row(NamedTuple):
    cells: Sequence[str]
    mark: Mark | None = None


@dataclass(frozen=True)
class Panel:
    """All its texts are plain, and are escaped when it is rendered."""

    title: str
    gist: str = ""
    """The main figure, for the line."""
    alerts: Sequence[str] = ()
    """What must be known before any figure is used."""
    header: Sequence[str] = ()
    rows: Sequence[Row] = ()
    notes: Sequence[str] = ()
    problems: Sequence[Problem] = ()
    problems_at: str = ".warnings"
    """Where those that are not shown can be read."""

    def line(self) -> str:
        parts = [self.title, self.gist, *self.alerts[:1]]
        if warnings := sum(problem.severity == "warning" for problem in self.problems):
            parts.append(count(warnings, "warning"))
        return "; ".join(shorten(part, _LONGEST_LINE).rstrip(".") for part in parts if part)

    def html(self) -> str:
        errors_first = sorted(self.problems, key=lambda problem: problem.severity != "error")
        return _template().render(panel=self, problems=errors_first)


class Displayed:
    """Gives a result its displays. It must come before `BaseModel` among the bases."""

    def _panel(self) -> Panel:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return self._panel().html()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._panel().line()}>"

    def __str__(self) -> str:
        return repr(self)


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined

    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    jinja.filters["shorten"] = shorten
    return jinja.from_string(files(__package__).joinpath("panel.html").read_text("utf-8"))
