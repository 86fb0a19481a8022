"""Paths as users type them."""

import os
from pathlib import Path


def expand_home(path: str | Path) -> Path:
    """Replace a leading ~ as a shell does, which leaves a name such as ~draft.csv alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises for that name)
