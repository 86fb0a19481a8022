"""The functions that check data, judges and raters: `check`, `judge` and `agreement`."""

from collections.abc import Mapping
from typing import Any, Literal

from folkways.api.documentation import command
from folkways.api.types import Many, Pairs, Prices, StrPath, Table
from folkways.config.measuring import (
    CheckConfig,
    JudgeAgreementConfig,
    RaterAgreementConfig,
)
from folkways.validation.results import CheckResult, JudgeResult, RaterAgreement


@command(CheckConfig)
def check(
    task: str,
    data: Table,
    *,
    against: Table | None = None,
    embedder: str | None = None,
    country: str | None = None,
    index_from: int | None = None,
    language: str | None = None,
    column: Pairs = (),
    label: Pairs = (),
    sheet: str | None = None,
    encoding: str | None = None,
    split: str | None = None,
    media_root: StrPath | None = None,
    skip_missing: bool = False,
    allow_urls: bool = False,
) -> CheckResult:
    """Validate a data set, open its pictures, and list what is suspect."""
    config = CheckConfig.of(
        task=task,
        data=data,
        against=against,
        embedder=embedder,
        country=country,
        index_from=index_from,
        language=language,
        column=column,
        label=label,
        sheet=sheet,
        encoding=encoding,
        split=split,
        media_root=media_root,
        skip_missing=skip_missing,
        allow_urls=allow_urls,
    )
    from folkways.validation.data import check_data

    return check_data(config)


@command(JudgeAgreementConfig)
def judge(
    labels: Table,
    *,
    judge: str = "match",
    scale: Literal["binary", "three"] | None = None,
    prompts: StrPath | None = None,
    judge_base_url: str | None = None,
    judge_extra_body: str | Mapping[str, Any] | None = None,
    judge_thinking: Literal["off", "low", "medium", "high"] | None = None,
    judge_max_tokens: int = 512,
    limit: int | None = None,
    seed: int = 0,
    language: str | None = None,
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
    no_prefix_sharing: bool = False,
    engine: Literal["local", "ray"] = "local",
    ray_address: str | None = None,
    workers: int | None = None,
    dry_run: bool = False,
    price: Prices = None,
    max_cost: float | None = None,
    no_cache: bool = False,
) -> JudgeResult:
    """Measure how well a judge agrees with people."""
    config = JudgeAgreementConfig.of(
        labels=labels,
        judge=judge,
        scale=scale,
        prompts=prompts,
        judge_base_url=judge_base_url,
        judge_extra_body=judge_extra_body,
        judge_thinking=judge_thinking,
        judge_max_tokens=judge_max_tokens,
        limit=limit,
        seed=seed,
        language=language,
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
        no_prefix_sharing=no_prefix_sharing,
        engine=engine,
        ray_address=ray_address,
        workers=workers,
        dry_run=dry_run,
        price=price,
        max_cost=max_cost,
        no_cache=no_cache,
    )
    from folkways.validation.judge import measure_judge

    return measure_judge(config)


@command(RaterAgreementConfig)
def agreement(
    ratings: Table,
    *,
    by: Many = (),
    column: Pairs = (),
    label: Pairs = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> RaterAgreement:
    """Measure how well raters agree with each other."""
    config = RaterAgreementConfig.of(
        ratings=ratings, by=by, column=column, label=label, sheet=sheet, encoding=encoding
    )
    from folkways.validation.raters import measure_raters

    return measure_raters(config)
