"""The function that writes a prompts file: `prompts`."""

from pathlib import Path

from folkways.api.documentation import command
from folkways.api.types import StrPath
from folkways.config.measuring import PromptsConfig


@command(PromptsConfig)
def prompts(task: str, *, out: StrPath, overwrite: bool = False) -> Path:
    """Write a task's wording as TOML, to edit or translate."""
    config = PromptsConfig.of(task=task, out=out, overwrite=overwrite)
    from folkways.building.prompts import write_prompts

    write_prompts(config)
    return config.out
