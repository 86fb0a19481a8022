"""The function that drafts data sets: `build`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from folkways.api.documentation import command
from folkways.api.types import Many, Pairs, Prices, StrPath, Table
from folkways.config.groups import TRANSCRIBER
from folkways.config.making import BuildConfig
from folkways.storage.build_plan import BuildDryRun
from folkways.storage.card import DataSet


@command(BuildConfig)
def build(
    kind: str,
    source: Table,
    *,
    out: StrPath,
    model: str | None = None,
    overwrite: bool = False,
    export: StrPath | None = None,
    country: Many | None = None,
    top_up: bool = False,
    language: str | None = None,
    licence: str | None = None,
    pool: StrPath | None = None,
    method: Literal["generate", "edit", "retrieve"] | None = None,
    generator: str | None = None,
    generator_base_url: str | None = None,
    generator_options: str | Mapping[str, Any] | None = None,
    generator_price: Prices = None,
    picture_price: float | None = None,
    per_source: int = 1,
    size: int | None = None,
    like_errors_of: StrPath | None = None,
    exclude: Table | Sequence[Table] = (),
    min_side: int = 128,
    min_similarity: float | None = None,
    person_similarity: float | None = None,
    retries: int = 3,
    embedder: str | None = None,
    prompts: StrPath | None = None,
    limit: int | None = None,
    seed: int = 0,
    temperature: float | None = None,
    max_tokens: int | None = None,
    thinking: Literal["off", "low", "medium", "high"] | None = None,
    max_side: int | None = None,
    frames: int | None = None,
    transcriber: str = TRANSCRIBER,
    column: Pairs = (),
    label: Pairs = (),
    sheet: str | None = None,
    encoding: str | None = None,
    base_url: str | None = None,
    header: Pairs = (),
    extra_body: str | Mapping[str, Any] | None = None,
    api_version: str | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    batch_size: int | None = None,
    device: str | None = None,
    dtype: str | None = None,
    trust_remote_code: bool = False,
    engine: Literal["local", "ray"] = "local",
    ray_address: str | None = None,
    workers: int | None = None,
    price: Prices = None,
    max_cost: float | None = None,
    no_cache: bool = False,
    dry_run: bool = False,
) -> DataSet | BuildDryRun:
    """Draft a benchmark or a training set, with its data card.

    The model writes the drafts. Repeat the same command to finish a build that stopped, or to
    take in a changed source. Your edits to metadata.jsonl stay.
    """
    config = BuildConfig.of(
        kind=kind,
        source=source,
        out=out,
        model=model,
        overwrite=overwrite,
        export=export,
        country=country,
        language=language,
        licence=licence,
        pool=pool,
        method=method,
        generator=generator,
        generator_base_url=generator_base_url,
        generator_options=generator_options,
        generator_price=generator_price,
        per_source=per_source,
        size=size,
        like_errors_of=like_errors_of,
        exclude=exclude,
        min_side=min_side,
        min_similarity=min_similarity,
        person_similarity=person_similarity,
        retries=retries,
        embedder=embedder,
        prompts=prompts,
        limit=limit,
        seed=seed,
        temperature=temperature,
        max_tokens=max_tokens,
        max_side=max_side,
        frames=frames,
        transcriber=transcriber,
        column=column,
        label=label,
        sheet=sheet,
        encoding=encoding,
        base_url=base_url,
        header=header,
        extra_body=extra_body,
        api_version=api_version,
        concurrency=concurrency,
        timeout=timeout,
        batch_size=batch_size,
        device=device,
        dtype=dtype,
        trust_remote_code=trust_remote_code,
        engine=engine,
        ray_address=ray_address,
        workers=workers,
        price=price,
        max_cost=max_cost,
        no_cache=no_cache,
        dry_run=dry_run,
        top_up=top_up,
        picture_price=picture_price,
        thinking=thinking,
    )
    from folkways.building.run import build_data, forecast_build
    from folkways.training.chats import claim_chats, export_chats

    if config.cost.dry_run:
        return forecast_build(config)
    chats = claim_chats(config)
    built = build_data(config)
    if chats and built.items:
        export_chats(built, chats)
    return built
