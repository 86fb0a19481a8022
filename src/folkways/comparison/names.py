"""What pages and sentences call each run's model."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from folkways.storage.folder import Run


def short_names(models: set[str]) -> dict[str, str]:
    """The last part of each model's spec, unless two models would then share a name."""
    short = {model: model.rpartition("/")[2] or model for model in models}
    return short if len(set(short.values())) == len(models) else {model: model for model in models}


def titles_of(named: Sequence[tuple[str, Run]], short: Mapping[str, str]) -> list[str]:
    """Name runs of one task. Namesakes are told apart by their deployments, or their folders."""
    plain = [run.results.name or short[run.results.model] for _, run in named]
    marks = [
        (run.results.deployment, PurePath(folder).name, folder, f"run {number}")
        for number, (folder, run) in enumerate(named, 1)
    ]
    titles = []
    for name, own in zip(plain, marks, strict=True):
        namesakes = [mark for other, mark in zip(plain, marks, strict=True) if other == name]
        kinds = enumerate(zip(*namesakes, strict=True))
        telling = next(at for at, kind in kinds if all(kind) and len(set(kind)) == len(kind))
        titles.append(name if len(namesakes) == 1 else f"{name} ({own[telling]})")
    return titles
