"""`train`: fit a LoRA adapter to a task's right answers, with the prompt that `run` uses."""

import logging
import math
import os
from collections import Counter
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import polars as pl
from accelerate import PartialState

from folkways.config.base import Unused
from folkways.config.groups import BackendConfig, DataConfig
from folkways.config.training import TrainConfig
from folkways.core.errors import InputError
from folkways.core.hashing import digest
from folkways.core.wording import count, listing
from folkways.data.dataset import Dataset
from folkways.loading.backends import model_settings
from folkways.loading.items import load_items, unused_by_source
from folkways.loading.leaks import find_leaks, has_norms, norms_of
from folkways.loading.tasks import load_system_prompt, open_task
from folkways.models.base import ModelSettings
from folkways.models.local.chat import LocalModel
from folkways.storage.lock import locked
from folkways.storage.training_record import AdapterInfo, Trained, TrainingRecord
from folkways.storage.versions import versions
from folkways.tasks.base import Task
from folkways.tasks.registry import find_part
from folkways.training.examples import make_examples, split
from folkways.training.folder import AdapterFolder
from folkways.training.trainer import Schedule, Trainer

_BATCH_SIZE = 8


def train_model(config: TrainConfig) -> Trained:
    task = open_task(config.task, config.examples.prompts, config.dataset.sample.seed)
    target = find_part(config.task, "training_target")
    selected = load_items(task, config.dataset, needs_media=True, to_train=True).selected
    config = config.drop_unused(_unused(config, selected))
    settings = model_settings(BackendConfig(hardware=config.hardware), config.examples.max_side)

    dataset = _without_leaks(task, selected, config, settings)
    if unreadable := dataset.unreadable():
        raise InputError(
            f"{listing(unreadable.values(), 3)}. Replace them, or pass --skip-missing."
        )
    taught, held_out = split(task, dataset, config.examples.validation)
    examples = make_examples(task, target, taught, config.examples)
    checks = make_examples(task, target, held_out, config.examples)
    schedule = _schedule(config, len(examples))

    processes = _processes(config)
    if processes.num_processes > 1:
        settings = replace(settings, device=str(processes.device))
    model = LocalModel(config.model.removeprefix("hf/"), settings)
    if model.adapter:
        raise InputError(f"{config.model} is an adapter. Train its base model.")
    record = TrainingRecord(
        recipe=asdict(schedule) | _recipe(config, task, model, taught),
        taught=_adapter_info(config, taught),
        examples=len(examples),
        validation_examples=len(checks),
        excluded=len(selected.frame) - len(dataset.frame),
        versions=versions(),
    )

    with locked(config.out) if processes.is_main_process else nullcontext():
        folder = AdapterFolder(config.out, config.overwrite)
        stored = folder.claim(record)
        if stored and stored.complete and folder.has_adapter:
            return Trained(path=config.out, **dict(stored))
        processes.wait_for_everyone()
        if processes.is_main_process and not stored:
            folder.begin(record)
        processes.wait_for_everyone()

        trainer = Trainer(model, schedule, folder, processes)
        trainer.train(examples, checks, config.lora.save_every)
        record.history = trainer.history
        record.complete = True
        processes.wait_for_everyone()
        if processes.is_main_process:
            if model.is_folder:
                adapter = trainer.adapter(str(Path(model.source).resolve()), revision=None)
            else:
                adapter = trainer.adapter(model.source, model.revision)
            folder.finish(adapter, record, is_base_on_hub=not model.is_folder)
    return Trained(path=config.out, **dict(record))


class _OneProcess:
    """Stands in for accelerate's state, which is global and could not change between calls."""

    is_main_process = True
    process_index = 0
    num_processes = 1

    def wait_for_everyone(self) -> None:
        pass


def _processes(config: TrainConfig) -> Any:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:  # accelerate or torchrun started this process
        return PartialState(cpu=config.hardware.device == "cpu")
    return _OneProcess()


def _unused(config: TrainConfig, dataset: Dataset) -> Unused:
    unused = unused_by_source(dataset.source)
    if config.lora.steps:
        unused["epochs"] = "--steps is given"
    if not (config.exclude and has_norms(dataset.frame)):
        unused["embedder"] = "no norms are compared with those of --exclude"
    return unused


def _without_leaks(
    task: Task, dataset: Dataset, config: TrainConfig, settings: ModelSettings
) -> Dataset:
    if not config.exclude:
        return dataset
    ids: set[str] = set()
    for name in config.exclude:
        other = DataConfig(data=name, allow_urls=config.dataset.allow_urls)
        for leak in find_leaks(task, dataset, other, config.embedder, settings):
            ids.update(leak.ids)
    logging.getLogger("folkways").warning(
        "Dropped %s that share a norm or a picture with the test set.", count(len(ids), "example")
    )
    if len(ids) == len(dataset.frame):
        raise InputError("Every example leaks into the test set, so nothing is left to train on.")
    return dataset.keep(~pl.col("id").is_in(list(ids)))


def _schedule(config: TrainConfig, examples: int) -> Schedule:
    lora = config.lora
    batch_size = lora.batch_size or _BATCH_SIZE
    steps = lora.steps or math.ceil(lora.epochs * examples / batch_size)
    return Schedule(steps, batch_size, lora.learning_rate, lora.rank, config.dataset.sample.seed)


def _recipe(
    config: TrainConfig, task: Task, model: LocalModel, taught: Dataset
) -> dict[str, object]:
    """What decides the weights, beside the schedule."""
    pictures = [taught.media[name].digest() for name in taught.references()]
    return {
        "max_side": config.examples.max_side,
        "validation": config.examples.validation,
        "with_explanations": config.examples.with_explanations,
        "shuffle_labels": config.examples.shuffle_labels,
        "base_revision": model.revision,
        "dtype": model.dtype,
        "system": load_system_prompt(config.examples.system),
        "prompts": task.settings.prompts.version,
        "data": digest(taught.content_hash, pictures),
    }


def _adapter_info(config: TrainConfig, taught: Dataset) -> AdapterInfo:
    sources = (
        row.get("source") or "of unknown source" for row in taught.frame.iter_rows(named=True)
    )
    return AdapterInfo(
        base=config.model,
        task=config.task,
        norms=norms_of(taught.frame),
        sources=Counter(sources),
        is_control=config.examples.shuffle_labels,
    )
