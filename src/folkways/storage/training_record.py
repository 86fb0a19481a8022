"""training.json: how an adapter was made. A run of the adapter carries its `AdapterInfo` along."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from folkways.core.errors import InputError

FORMAT = 1
TRAINING = "training.json"


class AdapterInfo(BaseModel):
    """What an adapter was trained on."""

    base: str
    task: str = "norms"
    """Version 0.1 could train on no other, and stored none."""
    norms: list[tuple[str, str]]
    """The country and text of each norm that was trained on."""
    sources: dict[str, int]
    """The pictures, by how they were made."""
    is_control: bool
    """Whether the labels were shuffled."""
    seed: int | None = None
    lineage: str | None = None
    """A hash of all that decides the weights but the seed. Version 0.1 stored neither."""


class Step(BaseModel):
    step: int
    loss: float
    validation_loss: float | None = None


class TrainingRecord(BaseModel):
    format: int = FORMAT
    complete: bool = False
    recipe: dict[str, Any]
    """What decides the weights."""
    taught: AdapterInfo
    examples: int
    validation_examples: int
    excluded: int
    """Examples dropped for what they share with `--exclude`."""
    history: list[Step] = []
    versions: dict[str, str]


class Trained(TrainingRecord):
    """An adapter that was trained, with its record."""

    path: Path
    merged: Path | None = None
    """The folder of --merge."""


def read_training(folder: Path) -> TrainingRecord | None:
    with suppress(OSError, ValidationError):
        record = TrainingRecord.model_validate_json((folder / TRAINING).read_bytes())
        if record.format > FORMAT:
            raise InputError(f"{folder} was written by a newer folkways. Upgrade to open it.")
        return record
    return None
