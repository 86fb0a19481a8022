"""The answer that `train` teaches: the picture's label, as the prompts word it."""

from folkways.benchmarks.norms.labels import LABELS
from folkways.data.dataset import Item
from folkways.tasks.base import Task
from folkways.training.target import TrainingTarget


def _label_in_words(task: Task, item: Item) -> str:
    return task.choices(item)[LABELS.index(item["label"])]


TARGET = TrainingTarget(_label_in_words, label_columns=("label",))
