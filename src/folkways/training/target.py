"""What a benchmark brings so that `train` can teach it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from folkways.core.errors import InputError
from folkways.data.dataset import Item
from folkways.tasks.base import Task
from folkways.tasks.benchmark import load_part
from folkways.tasks.registry import find_benchmark


@dataclass(frozen=True)
class TrainingTarget:
    """The reply to teach. The prompt is the task's own, under its first condition and probe."""

    answer: Callable[[Task, Item], str]
    """Gives the right reply to an item, in the words that the task reads."""
    label_columns: tuple[str, ...] = ()
    """The columns that `--shuffle-labels` moves between items, for a control. By default it
    moves the whole answers."""


def find_target(task: Task) -> TrainingTarget:
    """Load a benchmark's target. Without one, teach its column label, answer or answers."""
    if declared := find_benchmark(task.name).training_target:
        target: TrainingTarget = load_part(declared)
        return target
    names = [column.name for column in task.columns]
    column = next((name for name in ("label", "answer", "answers") if name in names), None)
    if column is None or task.layout.has_options:
        raise InputError(
            f"The task {task.name} has no right answer to teach. A plugin can bring a training "
            "target that gives one."
        )
    return TrainingTarget(lambda _, item: commonest(item[column]))


def commonest(cell: object) -> str:
    """Take the answer that a list of references gives most often, or the cell's one answer."""
    given = cell if isinstance(cell, list) else [cell]
    counts = Counter(_in_words(one) for one in given if one is not None)
    return counts.most_common(1)[0][0] if counts else ""


def _in_words(answer: object) -> str:
    """A column of numbers holds floats, and its 3 must not be taught as 3.0."""
    return str(answer).removesuffix(".0") if isinstance(answer, float) else str(answer)
