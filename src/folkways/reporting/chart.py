"""One metric by culture and model as an SVG chart: a dot for each value, on its interval."""

from dataclasses import dataclass
from html import escape

from folkways.core.metric import Metric
from folkways.core.wording import shorten
from folkways.reporting.overview import MapSection

_COLOURS = ("#0b62a4", "#b85c00", "#00805e", "#a8468a", "#6b5bd2", "#1f2328")
_TICKS = 5
# In pixels.
_PLOT_LEFT = 170
_PLOT_WIDTH = 400
_LEGEND_TOP = 42
_LINE_HEIGHT = 16
_GAP_BETWEEN_CULTURES = 8
# In characters.
_LONGEST_TEXT = 80
_LONGEST_CULTURE = 24


@dataclass(frozen=True)
class _Axis:
    least: int
    most: int
    label_format: str

    def x(self, value: float) -> str:
        offset = _PLOT_WIDTH * (value - self.least) / (self.most - self.least)
        return f"{_PLOT_LEFT + offset:.1f}"

    def ticks(self) -> list[float]:
        step = (self.most - self.least) / (_TICKS - 1)
        return [self.least + step * at for at in range(_TICKS)]


_SHARE_AXIS = _Axis(0, 1, ".0%")
_FIVE_POINT_AXIS = _Axis(1, 5, "g")


def svg_chart(section: MapSection) -> str:
    """Draw a group of lines for each culture, with a line for each model."""
    models = section.models
    axis = _FIVE_POINT_AXIS if models[0].entry.is_five_point else _SHARE_AXIS
    colours = [_COLOURS[at % len(_COLOURS)] for at in range(len(models))]

    marks = [_text(10, 20, f"{section.title}, with 95% intervals", 'font-weight="bold"')]
    for at, model in enumerate(models):
        y = _LEGEND_TOP + _LINE_HEIGHT * at
        marks.append(_text(_PLOT_LEFT, y, f"● {model.entry.model}", f'fill="{colours[at]}"'))

    group_height = _LINE_HEIGHT * len(models)
    top = _LEGEND_TOP + group_height + 2
    y = top
    for culture in section.row_names:
        name = shorten(culture, _LONGEST_CULTURE)
        marks.append(_text(_PLOT_LEFT - 10, y + group_height / 2 + 4, name, 'text-anchor="end"'))
        for model, colour in zip(models, colours, strict=True):
            if metric := model.by_culture.get(culture):
                marks += _dot_and_interval(metric, axis, y + _LINE_HEIGHT / 2, colour)
            y += _LINE_HEIGHT
        y += _GAP_BETWEEN_CULTURES
    bottom = y

    for tick in axis.ticks():
        x = axis.x(tick)
        # The grid goes first, so that it lies behind the dots.
        marks.insert(0, f'<path d="M{x} {top}V{bottom}" stroke="#ddd"/>')
        label = format(tick, axis.label_format)
        marks.append(_text(x, bottom + _LINE_HEIGHT, label, 'text-anchor="middle"'))

    width = _PLOT_LEFT + _PLOT_WIDTH + 30
    height = bottom + 28
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>'
        f"{''.join(marks)}</svg>\n"
    )


def _dot_and_interval(metric: Metric, axis: _Axis, y: float, colour: str) -> list[str]:
    marks = []
    if metric.low is not None and metric.high is not None:
        path = f"M{axis.x(metric.low)} {y}H{axis.x(metric.high)}"
        marks.append(f'<path d="{path}" stroke="{colour}" stroke-width="3" opacity=".5"/>')
    if metric.value is not None:
        marks.append(f'<circle cx="{axis.x(metric.value)}" cy="{y}" r="4" fill="{colour}"/>')
    return marks


def _text(x: float | str, y: float, words: str, style: str) -> str:
    shown = escape(shorten(words, _LONGEST_TEXT))
    return f'<text x="{x}" y="{y}" {style}>{shown}</text>'
