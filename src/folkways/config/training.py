"""The config of `train`."""

from typing import ClassVar, Literal

from folkways.config.base import Config, group, option
from folkways.config.groups import DataConfig, DeviceConfig
from folkways.config.limits import MAX_BATCH_SIZE, MAX_COUNT, MAX_SIDE
from folkways.config.making import TRAINING_TASK
from folkways.config.types import JsonObject, Location, Names


class LoraConfig(Config):
    """How the adapter is fitted."""

    panel: ClassVar[str] = "Training"

    epochs: float = option(1.0, "X", "How many passes to make over the examples.", gt=0, le=10_000)
    steps: int | None = option(
        None, "N", "How many steps to make, in place of --epochs.", ge=1, le=10_000_000
    )
    batch_size: int | None = option(
        None, "N", "How many examples make a step. Default: 8.", ge=1, le=MAX_BATCH_SIZE
    )
    micro_batch_size: int | None = option(
        None,
        "N",
        "How many examples go through the model at once. It changes memory and speed, and not the "
        "steps. Default: 8, or one clip.",
        ge=1,
        le=MAX_BATCH_SIZE,
    )
    learning_rate: float = option(2e-4, "X", "The learning rate at its peak.", gt=0, le=10)
    rank: int = option(16, "N", "The rank of the LoRA matrices.", ge=1, le=1024)
    save_every: int = option(50, "N", "How many steps lie between checkpoints.", ge=1, le=MAX_COUNT)
    trainer_options: JsonObject = option(
        {}, "JSON", "Further TrainingArguments of transformers, such as report_to."
    )


class ExampleConfig(Config):
    """How items become training examples."""

    panel: ClassVar[str] = "Training"

    prompts: Location | None = option(
        None, "FILE", "Your own wording, in the form that `folkways prompts` writes."
    )
    system: Location | None = option(None, "FILE", "A system prompt to train with.")
    max_side: int | None = option(None, "PIXELS", "Shrink larger pictures.", ge=16, le=MAX_SIDE)
    frames: int | None = option(
        None, "N", "How many frames of a clip to show, as in a run.", ge=1, le=1024
    )
    option_labels: Literal["letters", "numbers"] | None = option(
        None, "letters|numbers", "For choice: how the options are shown, as in a run."
    )
    validation: float = option(
        0.1, "SHARE", "The share of the data to hold out for the validation loss.", ge=0, lt=1
    )
    with_explanations: bool = option(False, "", "Train on each explanation, after its label.")
    shuffle_labels: bool = option(
        False, "", "Shuffle the labels, to train a control that has nothing to learn."
    )


class TrainConfig(Config):
    model: str | None = option(
        None, "SPEC", "The local model to tune, as hf/ORG/NAME or hf/./FOLDER."
    )
    out: Location | None = option(None, "DIR", "The folder for the adapter.")
    merge: Location | None = option(
        None, "DIR", "Also write whole weights here, for hf/DIR or a server."
    )
    export: Location | None = option(
        None, "FILE", "Train nothing, and write the examples as .jsonl chats for another trainer."
    )
    overwrite: bool = option(False, "", "Replace a different adapter, and edits to our files.")
    task: str = option(TRAINING_TASK, "TASK", "vqa, choice, norms, video, or the task of a plugin.")
    exclude: Names = option(
        [], "DATA", "Drop examples that share a norm or a picture with this test set. Repeatable."
    )
    embedder: str | None = option(
        None, "NAME", "The sentence model that compares norms for --exclude, or none."
    )
    dataset: DataConfig = group(DataConfig)
    examples: ExampleConfig = group(ExampleConfig)
    lora: LoraConfig = group(LoraConfig)
    hardware: DeviceConfig = group(DeviceConfig)
