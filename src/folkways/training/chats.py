"""Write a training set as chats, for another trainer."""

import hashlib
import io
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from folkways.config.groups import DataConfig
from folkways.config.making import TRAINING_SET, BuildConfig
from folkways.config.training import ExampleConfig, LoraConfig, TrainConfig
from folkways.core.errors import InputError
from folkways.core.paths import expand_home
from folkways.core.request import Clip, Picture, Request, Sound
from folkways.data.media import FileMedia
from folkways.data.pictures import encode, fine_jpeg
from folkways.loading.items import load_items
from folkways.loading.tasks import open_task
from folkways.models.timed_pictures import timed_pictures
from folkways.storage.card import DataSet, read_card
from folkways.storage.data_folder import TABLE
from folkways.storage.guard import Guard, GuardedFile
from folkways.storage.marks import Ownership, head_of, ours_if
from folkways.training.examples import Example, make_examples
from folkways.training.material import load_material
from folkways.training.target import find_target


def claim_chats(config: BuildConfig) -> GuardedFile | None:
    """Check --export before the build, and return its file if it is given."""
    path = config.export
    if path is None:
        return None
    taken = (expand_home(config.recipe.source).resolve(), (config.out / TABLE).resolve())
    if config.kind != TRAINING_SET or path.suffix != ".jsonl" or path.resolve() in taken:
        raise InputError("--export takes a new .jsonl file, for the chats of a training set.")
    file = GuardedFile(path, config.overwrite, partial(_recognise, config.out))
    file.claim()
    file.adopt()
    return file


def export_chats(built: DataSet, file: GuardedFile) -> None:
    """Export a training set that `build` wrote, with its explanations."""
    file.write(_chats(built.task, built.path, file.path))


def export_examples(given: TrainConfig, path: Path) -> Path:
    """`train --export`: write what would be trained on, with nothing held out."""
    if path.suffix != ".jsonl":
        raise InputError(f"--export {path}: the name must end in .jsonl.")
    file = GuardedFile(path, given.overwrite)
    file.claim()
    of_training = ("model", "out", "merge", "validation", "dtype", *LoraConfig.options())
    material = load_material(given, dict.fromkeys(of_training, "--export trains nothing"))
    if path.resolve() in [table.resolve() for table in material.dataset.source.files]:
        raise InputError(f"--export {path} would replace the data. Choose another name.")
    asked = material.config.examples
    examples = make_examples(material.task, material.target, material.dataset, asked)
    copies = Guard(path.with_name(f"{path.stem}-media"), given.overwrite)
    file.write(partial(_write_chats, examples, _Pictures(path.parent, copies)))
    return path


def _recognise(folder: Path, path: Path) -> Ownership:
    """Recognise chats that have no manifest, by the set that they were made from."""
    card = read_card(folder)
    if card is None or not head_of(path).startswith(b'{"images": ['):
        return Ownership.FOREIGN
    expected = io.BytesIO()
    with suppress(InputError):
        _chats(card.task, folder, path)(expected)
    return ours_if(path.read_bytes() == expected.getvalue())


def _chats(task_name: str, folder: Path, path: Path) -> Callable[[BinaryIO], None]:
    task = open_task(task_name)
    dataset = load_items(task, DataConfig(data=folder), needs_media=True).selected
    examples = make_examples(
        task, find_target(task), dataset, ExampleConfig(with_explanations=True)
    )
    return partial(_write_chats, examples, _Pictures(path.parent, copies=None))


@dataclass(frozen=True)
class _Pictures:
    """Gives each picture a path from the folder of the chats."""

    home: Path
    copies: Guard | None
    """For the pictures that have no file as the model sees them. A built set has all its own."""

    def path_of(self, shown: Picture | Image.Image) -> str:
        if isinstance(shown, Image.Image):
            return self._copy("image/jpeg", fine_jpeg(shown))
        if not isinstance(shown.media, FileMedia):
            return self._copy(*encode(shown))
        if self.copies:
            media_type, content = encode(shown)
            if hashlib.sha256(content).hexdigest() != shown.media.digest():
                return self._copy(media_type, content)
        return Path(os.path.relpath(shown.media.path, self.home)).as_posix()

    def _copy(self, media_type: str, content: bytes) -> str:
        if self.copies is None:
            raise InputError("A picture of this set has no file. Use `folkways train --export`.")
        name = f"{hashlib.sha256(content).hexdigest()[:24]}.{media_type.partition('/')[2]}"
        if not (self.copies.folder / name).exists():
            self.copies.write({name: lambda file: file.write(content)})
        return f"{self.copies.folder.name}/{name}"


def _write_chats(examples: Sequence[Example], pictures: _Pictures, file: BinaryIO) -> None:
    """Use TRL's conversational layout of prompt and completion, whose loss is on the completion."""
    for example in examples:
        images = []
        content = []
        for piece in _pieces(example.request):
            if isinstance(piece, str):
                content.append({"type": "text", "text": piece})
            else:
                content.append({"type": "image"})
                images.append(pictures.path_of(piece))
        system = example.request.system
        turns = [_turn("system", system)] if system else []
        row = {
            "images": images,
            "prompt": [*turns, {"role": "user", "content": content}],
            "completion": [_turn("assistant", example.answer)],
        }
        file.write(json.dumps(row, ensure_ascii=False).encode(errors="replace") + b"\n")


def _pieces(request: Request) -> Iterator[str | Picture | Image.Image]:
    """A clip becomes its timed frames, as a server gets it."""
    for part in request.parts:
        if isinstance(part, Sound):
            raise InputError("Chats cannot hold sound.")
        yield from timed_pictures(part) if isinstance(part, Clip) else [part]


def _turn(role: str, text: str) -> dict[str, object]:
    return {"role": role, "content": [{"type": "text", "text": text}]}
