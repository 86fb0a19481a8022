"""`cache`: show what the reply cache holds, or clear it."""

import logging
from contextlib import closing
from pathlib import Path
from uuid import uuid4

from folkways.core.wording import count
from folkways.engine.batches.store import count_owed
from folkways.engine.cache import DamagedCacheError, ReplyCache, cache_file, remove_cache_file
from folkways.storage.results import CacheInfo


def cache_info(model: str | None) -> CacheInfo:
    """Count the replies of every model, or of one."""
    with closing(_open()) as cache:
        counts = cache.counts()
        _mention_batches(cache, model)
    if model:
        counts = {model: counts.get(model, 0)}
    return _info(cache_file(), counts)


def clear_cache(model: str | None) -> CacheInfo:
    """Remove the replies of every model, or of one. A damaged cache can only go as a whole."""
    try:
        with closing(_open()) as cache:
            removed = cache.clear(model)
            counts = cache.counts()
            _mention_batches(cache, model)
    except DamagedCacheError:
        if model:
            raise
        _set_aside(cache_file())
        return _info(cache_file(), {}, removed=0)
    return _info(cache_file(), counts, removed)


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
