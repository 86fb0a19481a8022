"""LoRA on the language model, with transformers' `Trainer` and a loss on the answer alone."""

import inspect
import math
import re
from collections.abc import Sequence
from typing import Any

import peft
import torch
import transformers

from folkways.core.errors import ModelError
from folkways.engine.progress import Progress
from folkways.models.local.chat import LocalModel
from folkways.models.local.soundness import context_length, forget_positions
from folkways.storage.training_record import Step
from folkways.training.arguments import Schedule
from folkways.training.batches import Collator, TrainingBatches, validation_batches
from folkways.training.examples import Example
from folkways.training.loss import answer_losses

_MOST_VALIDATION_EXAMPLES = 256


class AnswerTrainer(transformers.Trainer):
    """A `Trainer` for the batches of `Collator`."""

    def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> Any:
        tuned: Any = self.model
        network = tuned.get_base_model()
        can_limit = "logits_to_keep" in inspect.signature(network.forward).parameters
        losses = []
        for group in inputs["groups"]:
            forget_positions(network)
            losses.append(answer_losses(model, group, can_limit))
        total = torch.cat(losses).sum()
        return (total * inputs["weight"][0].to(total.device)).to(self.args.device)

    def prediction_step(self, model: Any, inputs: Any, *_: Any, **__: Any) -> Any:
        with torch.no_grad():
            return self.compute_loss(model, self._prepare_inputs(inputs)), None, None


class _Watch(transformers.TrainerCallback):
    """Shows progress, validates after the last step too, and stops if a loss is not finite."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._progress.cached = state.global_step

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step == state.max_steps and args.eval_strategy != "no":
            control.should_evaluate = True

    def on_log(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        logs = more["logs"]
        if "loss" not in logs:
            return
        # In float16 the trainer itself skips a step whose gradients overflow.
        norm = 0.0 if args.fp16 else float(logs.get("grad_norm", 0))
        if not math.isfinite(float(logs["loss"]) + norm):
            raise ModelError(
                f"The loss is not finite at step {state.global_step}. Lower --learning-rate, or "
                "pass --dtype float32."
            )
        self._progress.asked += 1
        self._progress.note = f"loss {float(logs['loss']):.3f}"
        self._progress.show()


def make_trainer(
    model: LocalModel,
    schedule: Schedule,
    arguments: transformers.TrainingArguments,
    examples: Sequence[Example],
    held_out: Sequence[Example],
) -> AnswerTrainer:
    """Load the model, and give it new LoRA weights to train."""
    with model.loading():
        model.load()
    network = model.network
    if network.config.is_encoder_decoder:
        raise ModelError(f"{model.name} has an encoder and a decoder, which `train` cannot tune.")
    torch.manual_seed(schedule.seed)
    layers = _linear_layers(network)
    config = peft.LoraConfig(r=schedule.rank, lora_alpha=2 * schedule.rank, target_modules=layers)
    tuned = peft.get_peft_model(network, config)
    config.base_model_name_or_path = None  # or each checkpoint would ask the hub about it
    parts = arguments.gradient_accumulation_steps * arguments.world_size
    size = math.ceil(schedule.batch_size / parts)
    checks = validation_batches(held_out, _MOST_VALIDATION_EXAMPLES, size, schedule.seed)
    most_tokens = context_length(network.config)
    trainer = AnswerTrainer(
        tuned,
        arguments,
        data_collator=Collator(model.inputs, model.ends, network.dtype, most_tokens),
        train_dataset=TrainingBatches(
            examples, schedule.steps, schedule.batch_size, parts, schedule.seed
        ),
        eval_dataset=checks or None,
    )
    trainer.remove_callback(transformers.PrinterCallback)
    return trainer


def fit(trainer: AnswerTrainer, checkpoint: str | None) -> list[Step]:
    """Make the steps that are left after a checkpoint, and return the loss of every step."""
    progress = Progress("Training", trainer.args.max_steps if trainer.args.should_save else 0)
    trainer.add_callback(_Watch(progress))
    try:
        trainer.train(resume_from_checkpoint=checkpoint)
    except torch.OutOfMemoryError:
        raise ModelError(
            "A batch does not fit in memory. Lower --micro-batch-size, which changes no result, "
            "or else --max-side or --frames."
        ) from None
    finally:
        progress.close()
    logs = trainer.state.log_history
    checked = {log["step"]: log["eval_loss"] for log in logs if "eval_loss" in log}
    return [
        Step(step=int(log["step"]), loss=log["loss"], validation_loss=checked.get(log["step"]))
        for log in logs
        if "loss" in log
    ]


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
