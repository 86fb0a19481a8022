"""The answer that `train` teaches: the line that the probe `classify` asks for."""

from contextlib import suppress

from folkways.benchmarks.video.answers import LABELS
from folkways.core.errors import InputError
from folkways.data.dataset import Item
from folkways.tasks.base import Task
from folkways.training.target import TrainingTarget


def _label_line(task: Task, item: Item) -> str:
    with suppress(InputError):  # a user's own prompt may ask for no key
        return task.choices(item)[LABELS.index(item["label"])]
    return str(item["label"]).capitalize()


TARGET = TrainingTarget(_label_line, label_columns=("label",))
