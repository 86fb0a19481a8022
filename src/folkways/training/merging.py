"""`train --merge`: write the base model with an adapter's changes in its own weights."""

import shutil
from functools import partial
from pathlib import Path
from typing import BinaryIO

import transformers

from folkways.core.errors import InputError
from folkways.core.wording import listing
from folkways.models.base import ModelSettings
from folkways.models.local.chat import LocalModel
from folkways.storage.files import Content
from folkways.storage.guard import Guard
from folkways.storage.lock import locked
from folkways.storage.training_record import TRAINING, TrainingRecord, read_training
from folkways.training.card import CHART, loss_chart, model_card
from folkways.training.folder import ADAPTER, SCRATCH

_CONFIG = "config.json"


class MergedFolder:
    def __init__(
        self, path: Path, adapter: Path, base: LocalModel, record: TrainingRecord, overwrite: bool
    ) -> None:
        """Refuse a folder that holds anything but the merged weights of this same training."""
        if path.is_file():
            raise InputError(f"--merge {path} is a file. Choose a folder.")
        if base.is_folder and path.resolve() == Path(base.source).resolve():
            raise InputError(
                f"--merge {path} is the base model, which the adapter needs as it is. "
                "Choose another folder."
            )
        if path.resolve() == adapter.resolve():
            raise InputError(f"--merge {path} must be a folder of its own, and not that of --out.")
        self._path = path
        self._adapter = adapter
        self._guard = Guard(path, overwrite)
        self._guard.claim([*self._guard.listed, _CONFIG, TRAINING])
        stored = read_training(path)
        if (path / ADAPTER).exists():
            raise InputError(f"--merge {path} holds an adapter. Choose another folder.")
        if overwrite:
            return
        if stored and stored.recipe != record.recipe:
            raise InputError(f"{path} holds another model. Choose another, or pass --overwrite.")
        if others := self._guard.others():
            raise InputError(f"--merge {path} holds other files ({listing(others)}).")
        if self._guard.listed and not stored:
            raise InputError(f"--merge {path} holds another command's files. Choose another.")

    def write(self, record: TrainingRecord, trusts_code: bool) -> None:
        """Merge on the CPU and in 32 bits, as 16 would round small changes away."""
        settings = ModelSettings(device="cpu", dtype="float32", trust_remote_code=trusts_code)
        model = LocalModel(str(self._adapter.absolute()), settings)
        with locked(self._path):
            staged = self._path / SCRATCH
            try:
                with model.loading():
                    _save(model, staged)
                contents: dict[str, Content] = {
                    TRAINING: record.model_dump_json(indent=1),
                    "README.md": model_card(record, not model.is_folder, is_merged=True),
                    CHART: loss_chart(record.history),
                }
                # With its config a folder is a model, so that is removed first and written last.
                files = sorted(staged.rglob("*"), key=lambda file: file.name == _CONFIG)
                for file in filter(Path.is_file, files):
                    contents[file.relative_to(staged).as_posix()] = partial(_copy, file)
                self._guard.write(contents, remove_first=[_CONFIG])
                self._guard.remove(set(self._guard.listed) - set(contents))
                self._guard.tidy()
            finally:
                shutil.rmtree(staged, ignore_errors=True)


def _save(model: LocalModel, folder: Path) -> None:
    """Save the network and its processor as they are shipped, without our settings for a run."""
    model.load_network(transformers.AutoModelForImageTextToText).save_pretrained(folder)
    model.from_pretrained(transformers.AutoProcessor).save_pretrained(folder)


def _copy(source: Path, file: BinaryIO) -> None:
    with source.open("rb") as given:
        shutil.copyfileobj(given, file)
