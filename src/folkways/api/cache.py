"""The functions for the reply cache and for prompts files: `cache` and `prompts`."""

from pathlib import Path
from typing import Literal

from folkways.api.documentation import command
from folkways.api.types import StrPath
from folkways.config.measuring import (
    CacheConfig,
    PromptsConfig,
)
from folkways.storage.results import CacheInfo


@command(CacheConfig)
def cache(
    action: Literal["info", "clear"],
    *,
    model: str | None = None,
    deployment: str | None = None,
    base_url: str | None = None,
) -> CacheInfo:
    """Show the reply cache, or clear it: all of it, or one model's, release's or server's part."""
    config = CacheConfig.of(action=action, model=model, deployment=deployment, base_url=base_url)
    from folkways.storage.cache import cache_info, clear_cache

    return clear_cache(config) if config.action == "clear" else cache_info(config)


@command(PromptsConfig)
def prompts(task: str, *, out: StrPath, overwrite: bool = False) -> Path:
    """Write a task's wording as TOML, to edit or translate."""
    config = PromptsConfig.of(task=task, out=out, overwrite=overwrite)
    from folkways.building.prompts import write_prompts

    write_prompts(config)
    return config.out
