"""Find the checkpoint that a training resumes from."""

import json
import re
import shutil
import zipfile
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from transformers import TrainerControl, TrainerState

_STATE = "trainer_state.json"
"""The trainer writes it last, so a kill leaves a checkpoint without it."""


def checkpoints_in(folder: Path) -> list[Path]:
    """List the trainer's checkpoints, the newest first."""
    found = [path for path in folder.glob("*") if re.fullmatch(r"checkpoint-\d+", path.name)]
    return sorted(found, key=lambda path: -int(path.name.partition("-")[2]))


def newest_whole(folder: Path) -> Path | None:
    return next(filter(_is_whole, checkpoints_in(folder)), None)


def _is_whole(checkpoint: Path) -> bool:
    """A power cut or a partial copy can cut any file short, and not only the last one."""
    try:
        json.loads((checkpoint / _STATE).read_bytes())
        for path in checkpoint.glob("*.safetensors"):
            with safe_open(path, "pt"):
                pass
    except (OSError, ValueError, SafetensorError):
        return False
    states = [*checkpoint.glob("*.pt"), *checkpoint.glob("*.pth")]
    return all(map(zipfile.is_zipfile, states))


def remove_checkpoints(folder: Path, but: Path | None = None) -> None:
    for path in checkpoints_in(folder):
        if path != but:
            shutil.rmtree(path, ignore_errors=True)


def upgrade_checkpoint(old: Path, trainer: Any) -> None:
    """Write the one file in which version 0.1 kept an unfinished training as the trainer's own."""
    saved = torch.load(old, map_location="cpu")
    weights = dict(trainer.model.get_base_model().named_parameters())
    for name, weight in saved["weights"].items():
        weights[name].data.copy_(weight)
    trainer.create_optimizer_and_scheduler(trainer.args.max_steps)
    optimiser = trainer.optimizer
    optimiser.load_state_dict(optimiser.state_dict() | {"state": saved["optimiser"]["state"]})
    step = len(saved["history"])
    schedule = trainer.lr_scheduler
    schedule.last_epoch = step
    for group, rate in zip(optimiser.param_groups, schedule.lr_lambdas, strict=True):
        group["lr"] = trainer.args.learning_rate * rate(step)
    logs = [{"step": entry["step"], "loss": entry["loss"]} for entry in saved["history"]]
    for entry in saved["history"]:
        if entry["validation_loss"] is not None:
            logs.append({"step": entry["step"], "eval_loss": entry["validation_loss"]})

    folder = old.with_name(f"checkpoint-{step}")
    trainer.model.save_pretrained(folder, save_embedding_layers=False)
    torch.save(optimiser.state_dict(), folder / "optimizer.pt")
    torch.save(schedule.state_dict(), folder / "scheduler.pt")
    callbacks: Any = [TrainerControl()]
    state = TrainerState(
        global_step=step, log_history=logs, train_batch_size=1, stateful_callbacks=callbacks
    )
    state.compute_steps(trainer.args, trainer.args.max_steps)
    state.save_to_json(str(folder / _STATE))
