"""One metric by culture and model as an SVG chart: a dot for each value, on its interval.

Every line carries its name and its figure, so the chart needs no colour to be read.
"""

import math
import textwrap
import unicodedata
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from folkways.core.metric import Metric
from folkways.core.wording import shorten
from folkways.reporting.findings import with_interval
from folkways.reporting.overview import MapSection
from folkways.reporting.shortfall import marked_name, shortfall_notes

_COLOURS = ("#0b62a4", "#b85c00", "#00805e", "#a8468a", "#6b5bd2", "#1f2328")
_MOST_STEPS = 8
# In pixels.
_MARGIN = 10
_PLOT_WIDTH = 340
_FIGURE_WIDTH = 190
_LINE_HEIGHT = 16
_LETTER_WIDTH = 7.5
_GAP_BETWEEN_CULTURES = 6
# In characters.
_LONGEST_LABEL_LINE = 32
_LONGEST_TEXT_LINE = 80
_LONGEST_TEXT = 400
_BOLD = 'font-weight="bold"'


class _Row(NamedTuple):
    label: list[str]
    metric: Metric | None
    colour: str


class _Group(NamedTuple):
    heading: list[str]
    rows: list[_Row]


@dataclass(frozen=True)
class _Axis:
    ticks: list[float]
    is_five_point: bool
    left: float

    @property
    def right(self) -> float:
        return self.left + _PLOT_WIDTH

    def x(self, value: float) -> str:
        least, most = self.ticks[0], self.ticks[-1]
        return f"{self.left + _PLOT_WIDTH * (value - least) / (most - least):.1f}"

    def labels(self, y: float) -> list[str]:
        form = "g" if self.is_five_point else ".0%"
        return [_text(self.x(at), y, format(at, form), 'text-anchor="middle"') for at in self.ticks]


def svg_chart(section: MapSection) -> str:
    """Draw a group of lines for each culture, with a line for each model."""
    groups = _groups(section)
    rows = [row for group in groups for row in group.rows]
    is_five_point = section.models[0].entry.is_five_point
    left = 3 * _MARGIN + max(_width(line) for row in rows for line in row.label)
    axis = _Axis(_ticks(rows, is_five_point), is_five_point, left)

    title = _wrapped(f"{section.title}, with 95% intervals")
    if len(section.models) == 1:
        title += _wrapped(marked_name(section.models[0].entry))
    notes = _notes(section, rows)
    marks = _lines(_MARGIN, _MARGIN, title, _BOLD)
    y = _MARGIN + _LINE_HEIGHT * len(title)
    marks += _lines(_MARGIN, y, notes)
    y += _LINE_HEIGHT * (len(notes) + 1)
    marks += axis.labels(y)

    for group in groups:
        y += _GAP_BETWEEN_CULTURES
        marks += _lines(_MARGIN, y, group.heading, _BOLD)
        y += _LINE_HEIGHT * len(group.heading)
        for row in group.rows:
            marks += _row_marks(row, axis, y)
            y += _LINE_HEIGHT * len(row.label)
    marks += axis.labels(y + _LINE_HEIGHT)

    texts = [*title, *notes, *(line for group in groups for line in group.heading)]
    width = max(axis.right + _FIGURE_WIDTH, 2 * _MARGIN + max(map(_width, texts)))
    height = y + _LINE_HEIGHT + _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>'
        f"{''.join(marks)}</svg>\n"
    )


def _groups(section: MapSection) -> list[_Group]:
    """A single model needs no name on each line, so there the cultures name the lines."""
    groups = []
    is_single = len(section.models) == 1
    for culture in section.row_names:
        rows = []
        for at, (entry, by_culture) in enumerate(section.models):
            label = _wrapped(culture if is_single else marked_name(entry), _LONGEST_LABEL_LINE)
            rows.append(_Row(label, by_culture.get(culture), _COLOURS[at % len(_COLOURS)]))
        groups.append(_Group([] if is_single else _wrapped(culture), rows))
    return groups


def _notes(section: MapSection, rows: list[_Row]) -> list[str]:
    notes = shortfall_notes(model.entry for model in section.models)
    if any(row.metric and row.metric.value is not None and row.metric.low is None for row in rows):
        notes.append("A hollow dot has no interval.")
    return notes


def _ticks(rows: list[_Row], is_five_point: bool) -> list[float]:
    """Span the whole scale, and any figure beyond it, such as a negative difference."""
    step, ends = (1.0, [1.0, 5.0]) if is_five_point else (0.25, [0.0, 1.0])
    for metric in filter(None, (row.metric for row in rows)):
        ends += [round(at, 9) for at in (metric.low, metric.value, metric.high) if at is not None]
    while (max(ends) - min(ends)) / step > _MOST_STEPS:
        step *= 2
    first, last = math.floor(min(ends) / step), math.ceil(max(ends) / step)
    return [step * at for at in range(first, last + 1)]


def _row_marks(row: _Row, axis: _Axis, top: float) -> list[str]:
    height = _LINE_HEIGHT * len(row.label)
    y = top + height / 2
    marks = _lines(axis.left - _MARGIN, top, row.label, 'text-anchor="end"')
    for tick in axis.ticks:
        shade = "#ddd" if tick else "#888"
        marks.append(f'<path d="M{axis.x(tick)} {top}v{height}" stroke="{shade}"/>')
    metric = row.metric
    figure = with_interval(metric, axis.is_five_point) if metric else "n/a"
    marks.append(_text(axis.right + _MARGIN, y + 4, figure))
    if metric is None or metric.value is None:
        return marks
    fill = "#fff"
    if metric.low is not None and metric.high is not None:
        fill = row.colour
        path = f"M{axis.x(metric.low)} {y}H{axis.x(metric.high)}"
        marks.append(f'<path d="{path}" stroke="{row.colour}" stroke-width="2"/>')
    place = f'cx="{axis.x(metric.value)}" cy="{y}"'
    return [*marks, f'<circle {place} r="4" fill="{fill}" stroke="{row.colour}"/>']


def _wrapped(text: str, longest: int = _LONGEST_TEXT_LINE) -> list[str]:
    """Long names often differ only at their ends, so they are wrapped and not cut."""
    return textwrap.wrap(shorten(text, _LONGEST_TEXT), longest) or [""]


def _width(line: str) -> float:
    """Estimate it from above, as the reader's font is not known."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in line)
    capitals = sum(letter.isupper() for letter in line)
    return _LETTER_WIDTH * (len(line) + wide + capitals / 2)


def _lines(x: float, top: float, lines: list[str], style: str = "") -> list[str]:
    return [_text(x, top + _LINE_HEIGHT * at - 4, one, style) for at, one in enumerate(lines, 1)]


def _text(x: float | str, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'
