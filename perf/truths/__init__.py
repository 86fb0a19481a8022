"""Simulated worlds whose truth is known. Each module here lists its own in `TRUTHS`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Truth:
    """A world, and what a run in it should and should not say."""

    words: str
    trial: Callable[[np.random.Generator, Path], dict[str, bool]]
    """Runs the public functions in an empty folder. Says of each name below whether it held."""
    false: tuple[str, ...] = ()
    """The verdicts that would be wrong here."""
    true: tuple[str, ...] = ()
    covered: tuple[str, ...] = ()
    """The figures whose interval should hold the true value."""
