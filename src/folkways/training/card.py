"""An adapter's model card, and the chart of its loss."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from folkways.core.markdown import plain
from folkways.core.wording import count, listing
from folkways.storage.training_record import Step, TrainingRecord

CHART = "loss.svg"
_MOST_COUNTRIES = 40
_MOST_POINTS = 100
_OF_ADAPTER = "load it with `peft.PeftModel.from_pretrained(base, FOLDER)`"
_OF_MERGED = "give it to transformers or a server"
# In pixels.
_WIDTH = 560
_HEIGHT = 240
_MARGIN = 44
_LEGEND_SPACING = 190


class _Point(NamedTuple):
    step: int
    loss: float


class _Series(NamedTuple):
    name: str
    colour: str
    points: list[_Point]


def model_card(record: TrainingRecord, is_on_hub: bool, is_merged: bool = False) -> str:
    """Write the README.md of a tuned model. `is_on_hub` says whether its base model is."""
    adapter = record.taught
    steps = record.history[-1].step
    base = adapter.base.removeprefix("hf/").partition("@")[0]

    lines = ["---"]
    if is_on_hub:
        lines.append(f"base_model: {base}")
    lines += [
        f"library_name: {'transformers' if is_merged else 'peft'}",
        f"tags: [folkways, lora, {adapter.task}]",
        "---\n",
        f"# A {adapter.task} adapter {'merged into' if is_merged else 'for'} {plain(base)}\n",
    ]
    if adapter.is_control:
        lines.append("**This is a control, trained on shuffled labels.**\n")
    lines += [
        f"LoRA on the language model, with loss on the answer only, for {count(steps, 'step')}.",
        _what_it_saw(record),
        f"![The loss]({CHART})\n",
        "## Limits\n",
        "A falling loss does not show that it learned culture. It may have learned only these "
        "items, the look of these pictures, or which answer is common. `folkways compare` of a "
        "base and a tuned run tells those apart. A country is a coarse stand-in for a culture, "
        "and labels that a model wrote may be wrong or stereotyped.\n",
        "## Use\n",
        f"Pass the folder as `--model hf/./FOLDER`, or {_OF_MERGED if is_merged else _OF_ADAPTER}. "
        "The base model's licence applies.\n",
        "## Settings\n",
        *(f"- {name}: {plain(str(value))}" for name, value in record.recipe.items()),
    ]
    return "\n".join(lines) + "\n"


def _what_it_saw(record: TrainingRecord) -> str:
    adapter = record.taught
    seen = f"It saw {count(record.examples, 'example')}"
    if adapter.norms:
        countries = sorted({plain(country) for country, _ in adapter.norms})
        seen += f" of {count(len(adapter.norms), 'norm')} ({listing(countries, _MOST_COUNTRIES)})"
    sources = listing(f"{n:,} {plain(name)}" for name, n in adapter.sources.items())
    return (
        f"{seen}. Pictures: {sources}. {record.validation_examples:,} others were held out, "
        f"and {record.excluded:,} were dropped as leaks.\n"
    )


def loss_chart(history: Sequence[Step]) -> str:
    """Draw the training loss and the validation loss against the step, as SVG."""
    series = [_Series("training", "#0b62a4", _training_points(history))]
    validation = [
        _Point(entry.step, entry.validation_loss)
        for entry in history
        if entry.validation_loss is not None
    ]
    if validation:
        series.append(_Series("held-out items", "#b85c00", validation))

    highest = max(point.loss for line in series for point in line.points) or 1
    steps = history[-1].step
    right = _MARGIN + _WIDTH
    bottom = _MARGIN + _HEIGHT

    def position(point: _Point) -> str:
        x = _MARGIN + _WIDTH * point.step / steps
        y = bottom - _HEIGHT * point.loss / highest
        return f"{x:.1f},{y:.1f}"

    marks = [
        f'<path d="M{_MARGIN} {_MARGIN}V{bottom}H{right}" fill="none" stroke="#888"/>',
        f'<text x="{_MARGIN - 6}" y="{_MARGIN + 4}" text-anchor="end">{highest:.2f}</text>',
        f'<text x="{_MARGIN - 6}" y="{bottom}" text-anchor="end">0</text>',
        f'<text x="{right}" y="{bottom + 20}" text-anchor="end">step {steps:,}</text>',
    ]
    for at, (name, colour, points) in enumerate(series):
        positions = " ".join(map(position, points))
        legend_x = _MARGIN + _LEGEND_SPACING * at
        marks += [
            f'<polyline points="{positions}" fill="none" stroke="{colour}" stroke-width="2"/>',
            f'<text x="{legend_x}" y="24" fill="{colour}">● loss on {name}</text>',
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {right + 20} {bottom + 30}" '
        'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="#fff"/>'
        f"{''.join(marks)}</svg>\n"
    )


def _training_points(history: Sequence[Step]) -> list[_Point]:
    """Average the loss over windows of steps, so that a long run still draws a smooth line."""
    size = math.ceil(len(history) / _MOST_POINTS)
    points = []
    for start in range(0, len(history), size):
        window = history[start : start + size]
        mean_loss = sum(entry.loss for entry in window) / len(window)
        points.append(_Point(window[-1].step, mean_loss))
    return points
