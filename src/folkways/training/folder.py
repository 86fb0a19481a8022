"""An adapter's folder: who may write to it, and the files that it gets."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from folkways.core.errors import InputError
from folkways.core.wording import listing
from folkways.storage.files import Content
from folkways.storage.guard import Guard
from folkways.storage.marks import Ownership, is_no_newer, ours_if
from folkways.storage.training_record import TRAINING, TrainingRecord, read_training
from folkways.training.card import CHART, loss_chart, model_card
from folkways.training.checkpoints import checkpoints_in, remove_checkpoints

WEIGHTS = "adapter_model.safetensors"
ADAPTER = "adapter_config.json"
SCRATCH = ".folkways-scratch"
_CHECKPOINT = "unfinished/checkpoint.pt"
"""That of version 0.1. The trainer's are folders beside it."""
_FEATURES = "unfinished/pictures"
"""Where version 0.1 cached what the vision tower made of each picture, under its hash."""
_FILES = (WEIGHTS, ADAPTER, "README.md", CHART, TRAINING)
_REMEDY = "Choose another --out, or pass --overwrite."


class AdapterFolder:
    def __init__(self, path: Path, overwrite: bool) -> None:
        self.path = path
        self.old_checkpoint = path / _CHECKPOINT
        self.checkpoints = self.old_checkpoint.parent
        self.scratch = path / SCRATCH
        """For what can be computed again. It goes when the training ends."""
        self._overwrite = overwrite
        self._guard = Guard(path, overwrite, self._recognise)

    @property
    def has_adapter(self) -> bool:
        return (self.path / ADAPTER).exists()

    def claim(self, record: TrainingRecord) -> TrainingRecord | None:
        """Refuse a folder that holds anything else. Return its record if it is of this training."""
        out = self.path
        if out.is_file() or (out / "config.json").exists():
            raise InputError(
                f"--out {out} is a file or a model. Give the adapter a folder of its own."
            )
        stored = read_training(out)
        is_same = stored is not None and stored.recipe == record.recipe
        if stored and is_same and stored.complete and self.has_adapter:
            return stored  # so nothing will be written
        self._guard.claim([*_FILES, _CHECKPOINT])
        if is_same:
            return stored
        if stored is None and checkpoints_in(self.checkpoints):
            raise InputError(
                f"{self.checkpoints} holds another program's checkpoints. Move it away."
            )
        if self._overwrite or (stored and not stored.complete and not self._has_weights()):
            return None
        if stored:
            every = record.recipe | stored.recipe
            names = [name for name in every if stored.recipe.get(name) != record.recipe.get(name)]
            raise InputError(
                f"{out} holds another training (it differs in: {listing(names)}). {_REMEDY}"
            )
        if others := self._guard.others():
            raise InputError(f"{out} holds other files ({listing(others)}). {_REMEDY}")
        return None

    def begin(self, record: TrainingRecord) -> None:
        """Clear another training away, and mark the folder as this one's."""
        self._clear_unfinished()
        earlier = [name for name in (*_FILES, _CHECKPOINT) if name != TRAINING]
        self._guard.write({TRAINING: record.model_dump_json(indent=1)}, remove_first=earlier)

    def finish(
        self, adapter: Mapping[str, Content], record: TrainingRecord, is_base_on_hub: bool
    ) -> None:
        self._guard.write(
            {
                **adapter,
                "README.md": model_card(record, is_base_on_hub),
                CHART: loss_chart(record.history),
                TRAINING: record.model_dump_json(indent=1),
            }
        )
        self._guard.remove([_CHECKPOINT])
        self._guard.tidy()
        self._clear_unfinished()
        with suppress(OSError):
            self.checkpoints.rmdir()

    def _has_weights(self) -> bool:
        """A training that failed before its first checkpoint has nothing to lose."""
        saved = (self.path / WEIGHTS, self.old_checkpoint, *checkpoints_in(self.checkpoints))
        return any(path.exists() for path in saved)

    def _clear_unfinished(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        remove_checkpoints(self.checkpoints)
        features = self.path / _FEATURES
        for path in features.glob("[0-9a-f]" * 64 + ".pt"):
            path.unlink()
        with suppress(OSError):
            features.rmdir()

    def _recognise(self, path: Path) -> Ownership:
        """Recognise the files of an adapter that has no manifest, by its record."""
        stored = read_training(self.path)
        if stored is None:
            return Ownership.FOREIGN
        if path.name in ("README.md", CHART):
            siblings = [self.path / name for name in (TRAINING, WEIGHTS)]
            return ours_if(is_no_newer(path, siblings)) if stored.complete else Ownership.FOREIGN
        return Ownership.OURS
