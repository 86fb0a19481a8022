"""Open a task with a user's prompts and settings."""

from pathlib import Path

from folkways.data.tables.encoding import read_text
from folkways.tasks.base import Task, TaskSettings
from folkways.tasks.registry import find_task
from folkways.text.prompts import Prompts


def open_task(
    name: str,
    prompts: Path | None = None,
    seed: int = 0,
    frames: int | None = None,
    option_labels: str | None = None,
) -> Task:
    """Open a task for a command that runs no evaluation, so most settings keep their defaults."""
    task = find_task(name)
    settings = TaskSettings(
        load_prompts(task.prompts, prompts),
        frames=frames or task.defaults.frames or 0,
        seed=seed,
        option_labels=option_labels or "letters",
    )
    return task(settings)


def load_prompts(built_in: str, changes: Path | None, wordings: int = 1) -> Prompts:
    """Lay a user's file, if there is one, over the built-in wording."""
    text = read_text(changes) if changes else ""
    return Prompts.parse(built_in, text, str(changes or "a --prompts file"), wordings)


def load_system_prompt(path: Path | None) -> str | None:
    return read_text(path).strip() if path else None
