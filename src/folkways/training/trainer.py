"""LoRA on the language model, in one process or several.

The order of the examples follows from the seed and the step alone. So a run that is resumed, or
shared among more processes, makes the same steps.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import peft
import torch

from folkways.core.errors import ModelError
from folkways.engine.progress import Progress
from folkways.models.local.chat import LocalModel
from folkways.storage.files import Content
from folkways.storage.training_record import Step
from folkways.training.examples import Example
from folkways.training.folder import ADAPTER, WEIGHTS, AdapterFolder
from folkways.training.loss import AnswerLoss

_WARMUP_SHARE = 0.05
_MAX_GRADIENT_NORM = 1.0
# The validation loss is measured this many times in a run, on at most this many examples.
_VALIDATIONS = 5
_MOST_VALIDATION_EXAMPLES = 256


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

    def learning_rate_at(self, step: int) -> float:
        """Rise linearly through the warm-up, and then fall linearly. Steps count from 1."""
        warmup_steps = max(1, round(_WARMUP_SHARE * self.steps))
        decay_steps = max(1, self.steps - warmup_steps)
        rising = step / warmup_steps
        falling = (self.steps - step + 1) / decay_steps
        return self.learning_rate * min(rising, falling, 1)

    def batch_at(self, step: int, examples: Sequence[Example]) -> list[Example]:
        """Return a step's examples. A batch may run on from one epoch into the next."""
        batch = []
        for position in range((step - 1) * self.batch_size, step * self.batch_size):
            epoch, at = divmod(position, len(examples))
            order = _order(self.seed, epoch, len(examples))
            batch.append(examples[order[at]])
        return batch

    def is_due(self, step: int, every: int) -> bool:
        """Say whether to do what is done every so many steps, and after the last."""
        return step % every == 0 or step == self.steps


class Trainer:
    """Adds LoRA weights to a model and trains them. Each process has a trainer of its own."""

    def __init__(
        self, model: LocalModel, schedule: Schedule, folder: AdapterFolder, processes: Any
    ) -> None:
        """`processes` is accelerate's state, which says how many there are and which this is."""
        self._model = model
        self._schedule = schedule
        self._folder = folder
        self._processes = processes
        self.history: list[Step] = []

        with model.loading():
            model.load()
        network = model.network
        if network.config.is_encoder_decoder:
            raise ModelError(
                f"{model.name} has an encoder and a decoder, which `train` cannot tune."
            )
        if network.device.type == "cuda":  # it trades time for memory, which a CPU has more of
            network.gradient_checkpointing_enable({"use_reentrant": False})

        torch.manual_seed(schedule.seed)
        config = peft.LoraConfig(
            r=schedule.rank, lora_alpha=2 * schedule.rank, target_modules=_linear_layers(network)
        )
        self._tuned: Any = peft.get_peft_model(network, config)
        self._weights = {
            name: weight for name, weight in network.named_parameters() if weight.requires_grad
        }
        self._optimiser = torch.optim.AdamW(
            self._weights.values(), schedule.learning_rate, weight_decay=0
        )

    def train(
        self, examples: Sequence[Example], held_out: Sequence[Example], save_every: int
    ) -> None:
        """Make the schedule's steps, or those that are left after the last checkpoint."""
        schedule = self._schedule
        # Storing a picture's features pays only if the picture comes again.
        feature_cache = self._folder.scratch / "pictures"
        is_repeated = schedule.steps * schedule.batch_size > len(examples)
        training_loss = AnswerLoss(self._model, feature_cache if is_repeated else None)
        validation_loss = AnswerLoss(self._model, feature_cache)

        drawn = _order(schedule.seed, 0, len(held_out))[:_MOST_VALIDATION_EXAMPLES]
        validation = [held_out[at] for at in drawn]
        validate_every = math.ceil(schedule.steps / _VALIDATIONS)

        self._load_checkpoint()
        progress = Progress("Training", schedule.steps if self._processes.is_main_process else 0)
        progress.cached = len(self.history)
        try:
            for step in range(len(self.history) + 1, schedule.steps + 1):
                loss = self._step(step, schedule.batch_at(step, examples), training_loss)
                entry = Step(step=step, loss=loss)
                if validation and schedule.is_due(step, validate_every):
                    with torch.no_grad():
                        entry.validation_loss = self._mean_loss(validation, validation_loss)
                self.history.append(entry)
                if schedule.is_due(step, save_every):
                    self._save_checkpoint()
                progress.asked += 1
                progress.note = f"loss {loss:.3f}"
                progress.show()
        finally:
            progress.close()

    def adapter(self, base: str, revision: str | None) -> dict[str, Content]:
        """Return the adapter's files. Its config is last, as with that a folder is a model."""
        config = self._tuned.peft_config["default"]
        config.base_model_name_or_path = base
        config.revision = revision
        staged = self._folder.scratch / "adapter"
        self._tuned.save_pretrained(staged, save_embedding_layers=False)
        return {
            WEIGHTS: lambda file: file.write((staged / WEIGHTS).read_bytes()),
            ADAPTER: (staged / ADAPTER).read_text("utf-8"),
        }

    def _step(self, step: int, batch: Sequence[Example], loss_of: AnswerLoss) -> float:
        """Update the weights once, and return the batch's loss."""
        self._optimiser.param_groups[0]["lr"] = self._schedule.learning_rate_at(step)
        weights = list(self._weights.values())
        # Zeros and not None, so that a process with no example still has gradients to add.
        for weight in weights:
            weight.grad = torch.zeros_like(weight)
        loss = self._mean_loss(batch, loss_of)
        if self._processes.num_processes > 1:
            _sum_across_processes([weight.grad for weight in weights])

        norm = float(torch.nn.utils.clip_grad_norm_(weights, _MAX_GRADIENT_NORM))
        if not (math.isfinite(loss) and math.isfinite(norm)):
            raise ModelError(
                f"The loss is not finite at step {step}. Lower --learning-rate, or pass "
                "--dtype float32."
            )
        self._optimiser.step()
        return loss

    def _mean_loss(self, batch: Sequence[Example], loss_of: AnswerLoss) -> float:
        """Compute a batch's mean loss, and its gradients unless they are switched off.

        Each process takes its share, one example at a time. That needs no padding, so it suits any
        model.
        """
        # Gradient checkpointing, which only a GPU uses, works only in training mode.
        is_checkpointing = torch.is_grad_enabled() and self._model.device.type == "cuda"
        self._model.network.get_decoder().train(is_checkpointing)

        own_share = batch[self._processes.process_index :: self._processes.num_processes]
        total = torch.zeros(1, device=self._model.device)
        for example in own_share:
            try:
                loss = loss_of(example) / len(batch)
            except torch.OutOfMemoryError:
                raise ModelError("One example does not fit in memory. Lower --max-side.") from None
            if loss.requires_grad:
                loss.backward()
            total += loss.detach()
        if self._processes.num_processes > 1:
            torch.distributed.all_reduce(total)
        return float(total)

    def _save_checkpoint(self) -> None:
        if not self._processes.is_main_process:
            return
        saved = {
            "weights": {name: weight.detach() for name, weight in self._weights.items()},
            "optimiser": self._optimiser.state_dict(),
            "history": [entry.model_dump() for entry in self.history],
        }
        self._folder.save_checkpoint(lambda file: torch.save(saved, file))

    def _load_checkpoint(self) -> None:
        if not self._folder.checkpoint.exists():
            return
        saved = torch.load(self._folder.checkpoint, map_location="cpu")
        for name, weight in self._weights.items():
            weight.data.copy_(saved["weights"][name])
        self._optimiser.load_state_dict(saved["optimiser"])
        self.history = [Step(**entry) for entry in saved["history"]]


@lru_cache(maxsize=4)
def _order(seed: int, epoch: int, size: int) -> list[int]:
    """Return the shuffled indices of an epoch's examples."""
    return [int(at) for at in np.random.default_rng([seed, epoch]).permutation(size)]


def _sum_across_processes(tensors: Sequence[Any]) -> None:
    """Replace each tensor by its sum over all processes, in one exchange."""
    flat = torch.cat([tensor.ravel() for tensor in tensors])
    torch.distributed.all_reduce(flat)
    parts = flat.split([tensor.numel() for tensor in tensors])
    for tensor, part in zip(tensors, parts, strict=True):
        tensor.copy_(part.view_as(tensor))


def _linear_layers(network: Any) -> str:
    """Write a pattern for the language model's linear layers. The vision tower stays frozen."""
    decoder = network.get_decoder()
    prefix = next(name for name, module in network.named_modules() if module is decoder)
    if not prefix:
        raise ModelError("This model's language part cannot be told from its vision tower.")
    last_names = {
        name.rpartition(".")[2]
        for name, module in decoder.named_modules()
        if isinstance(module, torch.nn.Linear)
    }
    return rf"{re.escape(prefix)}\..*\.({'|'.join(sorted(last_names))})"
