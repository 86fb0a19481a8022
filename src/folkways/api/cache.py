"""The function for the reply cache: `cache`."""

from typing import Literal

from folkways.api.documentation import command
from folkways.config.measuring import CacheConfig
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
