"""Write a training set as chats, for another trainer."""

import io
import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from folkways.config.groups import DataConfig
from folkways.config.making import TRAINING_SET, BuildConfig
from folkways.config.training import ExampleConfig
from folkways.core.errors import InputError
from folkways.core.paths import expand_home
from folkways.loading.items import load_items
from folkways.loading.tasks import open_task
from folkways.storage.card import DataSet, read_card
from folkways.storage.data_folder import TABLE
from folkways.storage.guard import GuardedFile
from folkways.storage.marks import Ownership, head_of, ours_if
from folkways.tasks.registry import find_part
from folkways.training.examples import Example, make_examples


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
    target = find_part(task_name, "training_target")
    examples = make_examples(task, target, dataset, ExampleConfig(with_explanations=True))
    names = dataset.frame.sort("id")["image"]
    pictures = [os.path.relpath(folder / name, path.parent) for name in names]
    return partial(_write_chats, examples, pictures)


def _write_chats(examples: Sequence[Example], pictures: Sequence[str], file: BinaryIO) -> None:
    """Use TRL's conversational layout of prompt and completion, whose loss is on the completion."""
    for example, picture in zip(examples, pictures, strict=True):
        texts = [{"type": "text", "text": text} for text in example.request.texts]
        answer = [{"type": "text", "text": example.answer}]
        row = {
            "images": [picture],
            "prompt": [{"role": "user", "content": [{"type": "image"}, *texts]}],
            "completion": [{"role": "assistant", "content": answer}],
        }
        file.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
