"""The items that a command trains on or exports: with an answer, readable, and no test's."""

import logging
from dataclasses import dataclass, replace

import polars as pl

from folkways.config.base import Unused
from folkways.config.groups import BackendConfig, DataConfig
from folkways.config.training import TrainConfig
from folkways.core.errors import InputError
from folkways.core.wording import count, listing
from folkways.data.dataset import Dataset
from folkways.loading.backends import model_settings
from folkways.loading.items import load_items, unused_by_source, unused_by_task
from folkways.loading.leaks import find_leaks, has_norms
from folkways.loading.tasks import open_task
from folkways.tasks.base import Task, conditions_of
from folkways.training.target import TrainingTarget, find_target


@dataclass(frozen=True)
class Material:
    config: TrainConfig
    """Without the options that have no effect."""
    task: Task
    target: TrainingTarget
    dataset: Dataset
    excluded: int
    """How many items were dropped as leaks."""


def load_material(config: TrainConfig, unused: Unused) -> Material:
    """Load and check the items. `unused` has the options that the caller cannot use."""
    asked = config.examples
    seed = config.dataset.sample.seed
    task = open_task(config.task, asked.prompts, seed, asked.frames, asked.option_labels)
    target = find_target(task)
    selected = load_items(task, config.dataset, needs_media=True, to_train=True).selected
    config = config.drop_unused(_unused(config, task, selected) | unused)
    answered = _with_answers(task, target, selected)
    dataset = _without_leaks(task, answered, config)
    if unreadable := dataset.unreadable():
        reasons = listing(unreadable.values(), 3)
        raise InputError(f"{reasons}. Replace them, or pass --skip-missing.")
    return Material(config, task, target, dataset, len(answered.frame) - len(dataset.frame))


def _unused(config: TrainConfig, task: Task, dataset: Dataset) -> Unused:
    unused = unused_by_source(dataset.source) | unused_by_task(task)
    if config.lora.steps:
        unused["epochs"] = "--steps is given"
    if not (config.exclude and has_norms(dataset.frame)):
        unused["embedder"] = "no norms are compared with those of --exclude"
    if not task.defaults.frames:
        unused["frames"] = f"{task.name} has no clips"
    if not task.layout.has_options:
        unused["option_labels"] = f"{task.name} shows no options under letters or numbers"
    return unused


def _with_answers(task: Task, target: TrainingTarget, dataset: Dataset) -> Dataset:
    """Keep the items that a run would ask and score."""
    condition = next(iter(conditions_of(task).values()))
    scored = dataset.keep(task.layout.is_scored & condition.applies(dataset.frame))
    has_answer = [bool(target.answer(task, item).strip()) for item in scored.items()]
    kept = replace(scored, frame=scored.frame.filter(pl.Series(has_answer, dtype=pl.Boolean)))
    if kept.frame.is_empty():
        raise InputError(f"No item of {dataset.source.name} has a right answer to teach.")
    if lacking := len(dataset.frame) - len(kept.frame):
        logging.getLogger("folkways").warning("Left out %s with no answer.", count(lacking, "item"))
    return kept


def _without_leaks(task: Task, dataset: Dataset, config: TrainConfig) -> Dataset:
    if not config.exclude:
        return dataset
    settings = model_settings(BackendConfig(hardware=config.hardware), config.examples.max_side)
    ids: set[str] = set()
    for name in config.exclude:
        other = DataConfig(data=name, allow_urls=config.dataset.allow_urls)
        for leak in find_leaks(task, dataset, other, config.embedder, settings):
            ids.update(leak.ids)
    if ids:
        message = "Dropped %s that would leak into the test set."
        logging.getLogger("folkways").warning(message, count(len(ids), "example"))
    if len(ids) == len(dataset.frame):
        raise InputError("Every example leaks into the test set, so nothing is left to train on.")
    return dataset.keep(~pl.col("id").is_in(list(ids)))
