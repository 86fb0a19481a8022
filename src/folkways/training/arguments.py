"""Put the options of `train` in the terms of transformers' `TrainingArguments`."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import torch
import transformers

from folkways.config.training import LoraConfig
from folkways.core.errors import FolkwaysError, InputError, unknown
from folkways.core.wording import listing, shorten

DEVICE_VARIABLE = "ACCELERATE_TORCH_DEVICE"
_WARMUP_SHARE = 0.05
_VALIDATIONS = 5
_GPU_LOADERS = 4
# These options of the trainer change how fast it is or what it tells, and no weight.
_OF_EXECUTION = (
    "activation_",
    "gradient_checkpointing",
    "dataloader_",
    "ddp_",
    "log_",
    "report_to",
    "run_name",
)


@dataclass(frozen=True)
class Schedule:
    """The hyperparameters of a training run."""

    steps: int
    batch_size: int
    """Across all processes."""
    learning_rate: float
    rank: int
    """LoRA's rank."""
    seed: int


class _Arguments(transformers.TrainingArguments):
    """Alone, the trainer would take the first GPU, and copy the model to every other."""

    @property
    def device(self) -> torch.device:
        usual = super().device
        named = os.environ.get(DEVICE_VARIABLE)
        return torch.device(named) if named and usual.type == "cuda" else usual

    @property
    def n_gpu(self) -> int:
        return min(int(super().n_gpu), 1)


def processes() -> int:
    """Count the processes that accelerate or torchrun started."""
    return int(os.environ.get("WORLD_SIZE", 1))


def deciding_weights(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if not name.startswith(_OF_EXECUTION)}


@contextmanager
def naming_options(options: dict[str, Any]) -> Iterator[None]:
    """Name `--trainer-options` in a failure, as the trainer checks many only as it uses them."""
    try:
        yield
    except (ImportError, RuntimeError, TypeError, ValueError) as error:
        if not options or isinstance(error, FolkwaysError):
            raise
        raise InputError(
            f"The trainer failed with {listing(options)} in --trainer-options: "
            f"{shorten(str(error), 300)}"
        ) from error


def training_arguments(
    schedule: Schedule,
    config: LoraConfig,
    micro_batch_size: int,
    device: torch.device,
    dtype: str,
    folder: Path,
    has_validation: bool,
) -> transformers.TrainingArguments:
    """Make the arguments. `--trainer-options` may change the defaults, and none that are fixed."""
    is_gpu = device.type == "cuda"
    defaults: dict[str, Any] = {
        "warmup_steps": round(_WARMUP_SHARE * schedule.steps),
        "optim": "adamw_torch",
        "activation_checkpointing": is_gpu,  # it trades time for memory, which a CPU has more of
        "activation_checkpointing_kwargs": {"use_reentrant": False},
        "dataloader_num_workers": _GPU_LOADERS if is_gpu else 0,
        "dataloader_pin_memory": is_gpu,
        "ddp_find_unused_parameters": True,  # a batch without pictures may pass some layers by
        "ddp_broadcast_buffers": False,
        "report_to": "none",
    }
    fixed: dict[str, Any] = {
        "output_dir": str(folder),
        "max_steps": schedule.steps,
        "learning_rate": schedule.learning_rate,
        "seed": schedule.seed,
        "use_cpu": device.type == "cpu",
        # The adapter's own weights stay in 32 bits.
        "bf16": dtype == "bfloat16",
        "fp16": dtype == "float16" and is_gpu,
        # One element of our data sets is a whole micro-batch, and they are in order.
        "per_device_train_batch_size": 1,
        "per_device_eval_batch_size": 1,
        "gradient_accumulation_steps": math.ceil(
            schedule.batch_size / processes() / micro_batch_size
        ),
        "train_sampling_strategy": "sequential",
        "data_seed": None,
        "label_smoothing_factor": 0.0,  # the loss is our own, and would ignore it
        "remove_unused_columns": False,
        "ignore_data_skip": False,
        "logging_strategy": "steps",
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "disable_tqdm": True,
        "eval_strategy": "steps" if has_validation else "no",
        "eval_steps": math.ceil(schedule.steps / _VALIDATIONS),
        "save_strategy": "steps",
        "save_steps": config.save_every,
        "save_only_model": False,
        "save_total_limit": 2,  # a kill may leave the newer one half written
    }
    known = [field.name for field in fields(transformers.TrainingArguments) if field.init]
    for name in config.trainer_options:
        if name in fixed or name == "num_train_epochs":
            raise InputError(
                f"--trainer-options: {name} is set by folkways, or by its own options."
            )
        if name not in known:
            raise unknown("key in --trainer-options", name, sorted(set(known) - set(fixed)))
    try:
        return _Arguments(**(defaults | config.trainer_options | fixed))
    except (ValueError, TypeError, ImportError) as error:
        raise InputError(f"The trainer refuses its options: {shorten(str(error), 300)}") from error
