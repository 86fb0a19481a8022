"""`cache`: show what the reply cache holds, or clear it."""

import logging
from contextlib import closing
from pathlib import Path
from uuid import uuid4

from folkways.config.measuring import CacheConfig
from folkways.core.errors import InputError
from folkways.core.wording import count
from folkways.engine.batches.store import count_owed
from folkways.engine.cache import (
    DamagedCacheError,
    ReplyCache,
    Selection,
    cache_file,
    remove_cache_file,
)
from folkways.models.providers import public_url
from folkways.storage.results import CacheInfo


def cache_info(config: CacheConfig) -> CacheInfo:
    """Count the replies of every model, or those that are selected."""
    selection = _selection(config)
    with closing(_open()) as cache:
        counts = cache.counts(selection)
        _mention_batches(cache, config.model)
        _mention_undated(cache, selection)
    if config.model:
        counts = {config.model: counts.get(config.model, 0)}
    return _info(cache_file(), counts)


def clear_cache(config: CacheConfig) -> CacheInfo:
    """Remove every reply, or those that are selected. A damaged cache can only go as a whole."""
    selection = _selection(config)
    try:
        with closing(_open()) as cache:
            removed = cache.clear(selection)
            counts = cache.counts()
            _mention_batches(cache, config.model)
            _mention_undated(cache, selection)
    except DamagedCacheError:
        if selection != Selection():
            raise
        _set_aside(cache_file())
        return _info(cache_file(), {}, removed=0)
    if counts and not removed:
        logging.getLogger("folkways").warning("No cached reply fits, so nothing was cleared.")
    return _info(cache_file(), counts, removed)


def _selection(config: CacheConfig) -> Selection:
    server = None
    if config.base_url is not None:
        if not config.base_url.startswith(("http://", "https://")):
            raise InputError("--base-url must start with http:// or https://.")
        try:
            server = public_url(config.base_url).rstrip("/")
        except ValueError as error:
            raise InputError(f"--base-url is no address: {error}.") from None
    return Selection(config.model, config.deployment, server)


def _mention_undated(cache: ReplyCache, selection: Selection) -> None:
    if selection.server and (undated := cache.count_undated(selection.model)):
        logging.getLogger("folkways").warning(
            "--base-url passes over %s that version 0.1 cached without naming a server. "
            "--model alone reaches those.",
            count(undated, "reply", "replies"),
        )


def _mention_batches(cache: ReplyCache, model: str | None) -> None:
    """Pending batches are paid for and not yet received, so clearing the cache keeps them."""
    for name, owed in count_owed(cache).items():
        if model in (None, name):
            logging.getLogger("folkways").warning(
                "Batches still owe %s of %s. Repeat their command to pick them up.",
                count(owed, "reply", "replies"),
                name,
            )


def _set_aside(damaged: Path) -> None:
    """Nothing shows that a damaged file is ours, so it is renamed and not deleted."""
    aside = damaged.with_name(f"damaged-{uuid4().hex[:8]}.sqlite")
    damaged.rename(aside)
    remove_cache_file(damaged)
    logging.getLogger("folkways").warning("The damaged cache is now %s. You may delete it.", aside)


def _open() -> ReplyCache:
    """Where there is no cache yet, none is made."""
    return ReplyCache(cache_file() if cache_file().exists() else None)


def _info(path: Path, counts: dict[str, int], removed: int | None = None) -> CacheInfo:
    size = sum(file.stat().st_size for file in path.parent.glob(f"{path.name}*"))
    return CacheInfo(
        path=path, replies=sum(counts.values()), bytes=size, models=counts, removed=removed
    )
