"""Where each sister benchmark is published, and which of its layouts serve which task."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from folkways.data.sisters import cvqa, k_viscuit, marvl, worldcuisines
from folkways.data.tables.schema import Dialect


class OnTheHub(NamedTuple):
    configs: Sequence[str]
    splits: Sequence[str]
    """Those that are read without --split."""
    has_urls: bool = False
    """Whether its pictures are given by URL."""


_WORLDCUISINES = ("hf:worldcuisines/vqa:task1", "hf:worldcuisines/vqa:task2")
ON_THE_HUB = {
    "cvqa": OnTheHub(["hf:afaji/cvqa"], ["test"]),
    "k-viscuit": OnTheHub(["hf:ddehun/k-viscuit"], ["test"]),
    "marvl": OnTheHub(["hf:floschne/marvl"], list(marvl.COUNTRIES)),
    "worldcuisines": OnTheHub(_WORLDCUISINES, ["test_small"], has_urls=True),
    "worldcuisines:task1": OnTheHub(_WORLDCUISINES[:1], ["test_small"], has_urls=True),
    "worldcuisines:task2": OnTheHub(_WORLDCUISINES[1:], ["test_small"], has_urls=True),
}


def dialects_of(task: str, media_root: Path | None) -> list[Dialect]:
    """List the published layouts that a task reads."""
    if task == "vqa":
        return [*worldcuisines.OPEN]
    if task == "choice":
        return [cvqa.DIALECT, k_viscuit.DIALECT, *marvl.dialects(media_root), *worldcuisines.CHOICE]
    return []
