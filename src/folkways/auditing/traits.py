"""What a plan says of a model beyond how to run it: its size, family and group."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from folkways.core.errors import InputError

KEYS = ("size", "family", "group")


@dataclass(frozen=True)
class Traits:
    size: float | None = None
    """In billions of parameters."""
    family: str | None = None
    group: str | None = None


def read_traits(models: Sequence[Mapping[str, Any]]) -> list[Traits]:
    """Check each model's traits. Labels that differ only in case or spacing are one label."""
    spellings: dict[tuple[str, str], str] = {}
    traits = []
    for model in models:
        labels = {}
        for key in ("family", "group"):
            if key in model:
                label = _label(model, key)
                labels[key] = spellings.setdefault((key, label.casefold()), label)
        traits.append(Traits(_size(model), **labels))
    return traits


def families(traits: Sequence[Traits]) -> dict[str, dict[int, float]]:
    """Find each family that has two sizes or more, with its models' places and sizes."""
    found: dict[str, dict[int, float]] = {}
    for at, model in enumerate(traits):
        if model.family and model.size:
            found.setdefault(model.family, {})[at] = model.size
    return {name: sizes for name, sizes in found.items() if len(set(sizes.values())) > 1}


def groups(traits: Sequence[Traits]) -> dict[str, list[int]]:
    """Find each group's models by their places, if there are two groups or more."""
    found: dict[str, list[int]] = {}
    for at, model in enumerate(traits):
        if model.group:
            found.setdefault(model.group, []).append(at)
    return found if len(found) > 1 else {}


def warn_of_unused(traits: Sequence[Traits]) -> None:
    log = logging.getLogger("folkways")
    if any(model.size or model.family for model in traits) and not families(traits):
        log.warning("size and family have no effect, as no family has models of two sizes.")
    if any(model.group for model in traits) and not groups(traits):
        log.warning("group has no effect, as the plan has only one group.")


def _label(model: Mapping[str, Any], key: str) -> str:
    label = model[key]
    if not (isinstance(label, str) and label.strip()):
        raise InputError(f'The {key} of {model["model"]} must be a name, as in {key} = "...".')
    return " ".join(label.split())


def _size(model: Mapping[str, Any]) -> float | None:
    size = model.get("size")
    if size is None:
        return None
    # The upper limit also catches a size that is given in parameters.
    if isinstance(size, bool) or not isinstance(size, int | float) or not 0 < size < 1e6:
        raise InputError(
            f"The size of {model['model']} must be its billions of parameters, as in size = 7 "
            "or size = 0.5."
        )
    return float(size)
