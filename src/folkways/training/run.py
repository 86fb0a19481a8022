"""`train`: fit a LoRA adapter to a task's right answers, with the prompt that `run` uses."""

import math
from collections import Counter
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from accelerate.utils import patch_environment

from folkways.config.groups import BackendConfig
from folkways.config.training import TrainConfig
from folkways.core.errors import InputError
from folkways.core.hashing import digest
from folkways.data.dataset import Dataset
from folkways.loading.backends import model_settings
from folkways.loading.leaks import norms_of
from folkways.loading.tasks import load_system_prompt
from folkways.models.local.chat import LocalModel
from folkways.storage.files import Content
from folkways.storage.lock import locked
from folkways.storage.training_record import AdapterInfo, Trained, TrainingRecord
from folkways.storage.versions import versions
from folkways.training.arguments import (
    DEVICE_VARIABLE,
    Schedule,
    deciding_weights,
    naming_options,
    processes,
    training_arguments,
)
from folkways.training.checkpoints import newest_whole, remove_checkpoints, upgrade_checkpoint
from folkways.training.examples import make_examples, split
from folkways.training.folder import ADAPTER, WEIGHTS, AdapterFolder
from folkways.training.material import Material, load_material
from folkways.training.merging import MergedFolder
from folkways.training.trainer import AnswerTrainer, fit, make_trainer

_BATCH_SIZE = 8
_PICTURES_A_PASS = 8


def train_model(given: TrainConfig, spec: str, out: Path) -> Trained:
    material = load_material(given, {})
    config = material.config
    taught, held_out = split(material.task, material.dataset, config.examples.validation)
    examples = make_examples(material.task, material.target, taught, config.examples)
    checks = make_examples(material.task, material.target, held_out, config.examples)
    schedule = _schedule(config, len(examples))
    settings = model_settings(BackendConfig(hardware=config.hardware), config.examples.max_side)
    model = LocalModel(spec.removeprefix("hf/"), settings)
    if model.adapter:
        raise InputError(f"{spec} is an adapter. Train its base model, or merge it first.")
    record = _record(material, spec, model, schedule, taught, len(checks))

    folder = AdapterFolder(out, config.overwrite)
    size = config.lora.micro_batch_size or (
        1 if material.task.settings.frames else _PICTURES_A_PASS
    )
    is_one_gpu = processes() == 1 and model.device.type == "cuda" and model.device.index
    with patch_environment(**({DEVICE_VARIABLE: str(model.device)} if is_one_gpu else {})):
        arguments = training_arguments(
            schedule, config.lora, size, model.device, model.dtype, folder.checkpoints, bool(checks)
        )
        if processes() > 1:
            model = LocalModel(
                spec.removeprefix("hf/"), replace(settings, device=str(arguments.device))
            )
        is_main = arguments.should_save
        with locked(out) if is_main else nullcontext():
            merged = config.merge and MergedFolder(
                config.merge, out, model, record, config.overwrite
            )
            stored = folder.claim(record)
            if stored and stored.complete and folder.has_adapter:
                record = stored
            else:
                _wait(arguments)
                if is_main and not stored:
                    folder.begin(record)
                with naming_options(config.lora.trainer_options):
                    trainer = make_trainer(model, schedule, arguments, examples, checks)
                    _train(trainer, model, folder, record)
                del trainer  # it holds the whole model, and merging loads another
            if merged and is_main:
                merged.write(record, config.hardware.trust_remote_code)
    return Trained(path=out, merged=config.merge, **dict(record))


def _train(
    trainer: AnswerTrainer, model: LocalModel, folder: AdapterFolder, record: TrainingRecord
) -> None:
    """Train from the last checkpoint, fill in the record, and write the adapter."""
    record.history = fit(trainer, _checkpoint(folder, trainer))
    record.complete = True
    _wait(trainer.args)
    if trainer.args.should_save:
        folder.finish(_adapter(trainer, model, folder), record, not model.is_folder)
    model.close()


def _wait(arguments: Any) -> None:
    arguments.distributed_state.wait_for_everyone()


def _checkpoint(folder: AdapterFolder, trainer: AnswerTrainer) -> str | None:
    """Find where to go on, and clear away what a kill left half written."""
    if trainer.args.should_save:
        if folder.old_checkpoint.exists() and not newest_whole(folder.checkpoints):
            upgrade_checkpoint(folder.old_checkpoint, trainer)
        whole = newest_whole(folder.checkpoints)
        remove_checkpoints(folder.checkpoints, but=whole)
    _wait(trainer.args)
    whole = newest_whole(folder.checkpoints)
    return str(whole) if whole else None


def _adapter(trainer: Any, model: LocalModel, folder: AdapterFolder) -> dict[str, Content]:
    """Return the adapter's files. Its config is last, as with that a folder is a model."""
    config = trainer.model.peft_config["default"]
    config.base_model_name_or_path = model.source
    config.revision = model.revision
    if model.is_folder:
        config.base_model_name_or_path = str(Path(model.source).resolve())
        config.revision = None
    staged = folder.scratch / "adapter"
    trainer.model.save_pretrained(staged, save_embedding_layers=False)
    return {
        WEIGHTS: lambda file: file.write((staged / WEIGHTS).read_bytes()),
        ADAPTER: (staged / ADAPTER).read_text("utf-8"),
    }


def _schedule(config: TrainConfig, examples: int) -> Schedule:
    lora = config.lora
    batch_size = lora.batch_size or _BATCH_SIZE
    steps = lora.steps or math.ceil(lora.epochs * examples / batch_size)
    return Schedule(steps, batch_size, lora.learning_rate, lora.rank, config.dataset.sample.seed)


def _record(
    material: Material,
    spec: str,
    model: LocalModel,
    schedule: Schedule,
    taught: Dataset,
    held_out: int,
) -> TrainingRecord:
    config = material.config
    recipe = asdict(schedule) | _recipe(material, model) | {"data": _content_hash(taught)}
    # The seed decides which items are held out, and through their number the steps of an epoch.
    length = {"steps": config.lora.steps, "epochs": config.lora.epochs}
    lineage = recipe | length | {"seed": None, "data": _content_hash(material.dataset)}
    rows = taught.frame.iter_rows(named=True)
    adapter = AdapterInfo(
        base=spec,
        task=config.task,
        norms=norms_of(taught.frame),
        sources=Counter(row.get("source") or "of unknown source" for row in rows),
        is_control=config.examples.shuffle_labels,
        seed=schedule.seed,
        lineage=digest(config.task, lineage),
    )
    return TrainingRecord(
        recipe=recipe,
        taught=adapter,
        examples=len(taught.frame),
        validation_examples=held_out,
        excluded=material.excluded,
        versions=versions(),
    )


def _recipe(material: Material, model: LocalModel) -> dict[str, object]:
    """What decides the weights, beside the schedule and the data."""
    config = material.config
    task = material.task
    recipe: dict[str, object] = {
        "max_side": config.examples.max_side,
        "validation": config.examples.validation,
        "with_explanations": config.examples.with_explanations,
        "shuffle_labels": config.examples.shuffle_labels,
        "base_revision": model.revision,
        "dtype": model.dtype,
        "system": load_system_prompt(config.examples.system),
        "prompts": task.settings.prompts.version,
    }
    # Version 0.1 recorded none of these, so they stand only where they apply.
    further = {
        "frames": task.settings.frames,
        "option_labels": task.layout.has_options and task.settings.option_labels,
        "trainer_options": deciding_weights(config.lora.trainer_options),
    }
    return recipe | {name: value for name, value in further.items() if value}


def _content_hash(dataset: Dataset) -> str:
    pictures = [dataset.media[name].digest() for name in dataset.references()]
    return digest(dataset.content_hash, pictures)
