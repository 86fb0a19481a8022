"""Turn the options of servers, hardware and cost into a model's settings and an engine."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from folkways.config.base import Unused
from folkways.config.groups import BackendConfig, CostConfig, DeviceConfig, ServerConfig
from folkways.core.errors import InputError
from folkways.engine.cache import ReplyCache, cache_file
from folkways.engine.cost import Budget, Price
from folkways.engine.engine import Engine
from folkways.models.base import ModelSettings
from folkways.models.batched.registry import has_batch_service
from folkways.models.providers import PROVIDERS
from folkways.storage.journal import JOURNAL, claim_journal

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_VARIABLE_NAME = re.compile(r"[A-Z][A-Z0-9_]{0,40}")


def provider_of(spec: str) -> str:
    return spec.partition("/")[0]


def is_local(spec: str) -> bool:
    """Whether a model runs in this process. A plugin's model is neither local nor served."""
    return provider_of(spec) in ("hf", "diffusers")


def is_served(spec: str) -> bool:
    return provider_of(spec) in PROVIDERS


def model_settings(config: BackendConfig, max_side: int | None = None) -> ModelSettings:
    return ModelSettings(
        base_url=config.server.base_url,
        headers=read_headers(config.server.header),
        extra_body=config.server.extra_body,
        api_version=config.server.api_version,
        timeout=config.server.timeout,
        concurrency=config.server.concurrency,
        batch_size=config.batch_size,
        device=config.hardware.device,
        dtype=config.hardware.dtype,
        trust_remote_code=config.hardware.trust_remote_code,
        max_side=max_side,
        shares_prefixes=not config.no_prefix_sharing,
        engine=config.engine,
        ray_address=config.ray_address,
        workers=config.workers,
    )


def unused_by_backends(
    config: BackendConfig, chat_models: Iterable[str], has_local_helper: bool = False
) -> Unused:
    """Find the options that none of a command's models can use.

    A local helper is a model that does not chat, such as an embedder or Whisper.
    """
    specs = list(chat_models)
    may_be_served = any(not is_local(spec) for spec in specs)
    may_chat_here = any(not is_served(spec) for spec in specs)
    unused: Unused = {}
    if not may_be_served:
        unused |= dict.fromkeys(ServerConfig.options(), "no model is on a server")
    if config.engine != "ray":
        unused |= dict.fromkeys(("ray_address", "workers"), "--engine is not ray")
    if not may_chat_here:
        names = ("no_prefix_sharing", "engine", "ray_address", "workers")
        unused |= dict.fromkeys(names, "it is for local models (hf/...) that are asked")
    if not (may_chat_here or has_local_helper):
        names_here = (*DeviceConfig.options(), "batch_size")
        unused |= dict.fromkeys(names_here, "no model runs in this process")
    return unused


def read_headers(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Take each header's value from the environment variable that is named for it."""
    headers = {}
    for name, variable in pairs:
        if not _HEADER_NAME.fullmatch(name):
            raise InputError("--header takes NAME=VARIABLE, and that NAME is not a header's.")
        value = os.environ.get(variable, "").strip()
        if not (value and value.isascii() and value.isprintable()):
            # A user may have typed the secret itself in place of a variable's name.
            shown = variable if _VARIABLE_NAME.fullmatch(variable) else "after the ="
            raise InputError(
                f"--header {name}: the environment variable {shown} is not set to plain text. "
                "Give a variable's name, not the header's value."
            )
        headers[name] = value
    return headers


def as_price(prices: tuple[float, float] | None) -> Price | None:
    return Price(*prices) if prices else None


def require_batch_service(config: CostConfig, spec: str) -> None:
    """Raise if --batch-api cannot serve the tested model."""
    if config.batch_api and not has_batch_service(spec):
        raise InputError(
            f"--batch-api is for models of openai, azure and anthropic, not for {spec}. In a "
            "plan, put batch_api = true under each model that has a batch service."
        )
    if config.batch_api and config.no_cache:
        raise InputError(
            "--batch-api keeps track of its batches beside the cache, so it cannot go with "
            "--no-cache. For fresh replies, pass --refresh."
        )


@contextmanager
def open_engine(
    config: CostConfig,
    out: Path | None = None,
    budget: Budget | None = None,
    started: float | None = None,
) -> Iterator[Engine]:
    """Open the engine on the reply cache.

    Under --no-cache it uses a journal in the folder `out`, or without one only memory. A command
    that opens it several times passes when it `started`, so that it refreshes nothing twice.
    """
    path = None if config.no_cache else cache_file()
    if config.no_cache and out:
        claim_journal(out)
        path = out / JOURNAL
    if config.dry_run and path and not path.exists():
        path = None
    cache = ReplyCache(path, started, config.max_age_seconds)
    try:
        yield Engine(cache, budget or Budget(config.max_cost), uses_batches=config.batch_api)
    finally:
        cache.close()
