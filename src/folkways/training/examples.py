"""What is trained on: the request that `run` makes, and the answer to it."""

import random
from dataclasses import dataclass, replace

from folkways.config.training import ExampleConfig
from folkways.core.errors import InputError
from folkways.core.request import Decoding, Request
from folkways.data.dataset import Dataset, Item, sample_clusters
from folkways.loading.tasks import load_system_prompt
from folkways.stats.measure import CLUSTER
from folkways.tasks.base import Task, Turn, asked_probes, conditions_of, parts_of
from folkways.training.target import TrainingTarget

_EXPLANATION = "explanation"


@dataclass(frozen=True)
class Example:
    request: Request
    answer: str


def make_examples(
    task: Task, target: TrainingTarget, dataset: Dataset, config: ExampleConfig
) -> list[Example]:
    """Make an example of each item, in the order of their ids."""
    if config.with_explanations and _EXPLANATION not in dataset.given:
        raise InputError(f"--with-explanations needs the column {_EXPLANATION}.")
    system = load_system_prompt(config.system)
    turn = Turn(next(iter(conditions_of(task))), asked_probes(task)[0])
    items = sorted(replace(dataset, max_side=config.max_side).items(), key=lambda item: item["id"])
    donors = items
    if config.shuffle_labels:
        donors = random.Random(task.settings.seed).sample(items, len(items))

    examples = []
    for item, donor in zip(items, donors, strict=True):
        answer = target.answer(task, _labelled_by(donor, item, target))
        if config.with_explanations and donor[_EXPLANATION]:
            answer += f"\n{donor[_EXPLANATION]}"
        examples.append(Example(Request(parts_of(task, item, turn), Decoding(1), system), answer))
    return examples


def split(task: Task, dataset: Dataset, share: float) -> tuple[Dataset, Dataset]:
    """Hold out whole clusters, spread over the cultures. A cluster's items tell of each other."""
    clusters = dataset.frame[CLUSTER].n_unique()
    wanted = max(1, round(share * clusters)) if share else 0
    held_out = min(wanted, clusters - 1)
    culture = task.layout.culture
    is_held_out = sample_clusters(dataset.frame, CLUSTER, culture, held_out, task.settings.seed)
    return dataset.keep(~is_held_out), dataset.keep(is_held_out)


def _labelled_by(donor: Item, item: Item, target: TrainingTarget) -> Item:
    """The item with the donor's label. Unless labels are shuffled, the donor is the item."""
    if not target.label_columns:
        return donor
    return replace(
        item, cells={**item.cells, **{name: donor[name] for name in target.label_columns}}
    )
