"""The answer that `train` teaches: the right option's letter or number."""

from folkways.benchmarks.choice.metrics import RIGHT
from folkways.data.dataset import Item
from folkways.tasks.base import Task
from folkways.training.target import TrainingTarget


def _right_label(task: Task, item: Item) -> str:
    labels = task.choices(item)
    # In a control the place may be that of another question, which had more options.
    return labels[int(item[RIGHT]) % len(labels)]


TARGET = TrainingTarget(_right_label, label_columns=(RIGHT,))
