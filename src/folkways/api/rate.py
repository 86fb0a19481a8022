"""`rate`, the function that has people validate a data set."""

from typing import Literal

from folkways.api.documentation import command
from folkways.api.types import Many, Pairs, StrPath, Table
from folkways.config.rating import RateConfig
from folkways.storage.card import DataSet
from folkways.storage.study_status import StudyStatus


@command(RateConfig)
def rate(
    step: Literal["new", "serve", "status", "export", "withdraw", "end", "reopen"],
    study: StrPath,
    *,
    task: str = "",
    data: Table = "",
    out: StrPath | None = None,
    overwrite: bool = False,
    agree: int = 2,
    per_rater: int | None = None,
    completion_code: str | None = None,
    consent: StrPath | None = None,
    licence: str | None = None,
    host: str | None = None,
    lan: bool = False,
    port: int = 8300,
    public_url: str | None = None,
    rater: Many = (),
    item: Many = (),
    dry_run: bool = False,
    limit: int | None = None,
    seed: int = 0,
    country: str | None = None,
    index_from: int | None = None,
    column: Pairs = (),
    label: Pairs = (),
    sheet: str | None = None,
    encoding: str | None = None,
    split: str | None = None,
    media_root: StrPath | None = None,
    skip_missing: bool = False,
    allow_urls: bool = False,
) -> StudyStatus | DataSet:
    """Have people validate a data set, or grade a run's replies, on a web site.

    Make a study with new, open it to raters with serve, and write what they kept with export.
    """
    config = RateConfig.of(
        step=step,
        study=study,
        task=task,
        data=data,
        out=out,
        overwrite=overwrite,
        agree=agree,
        per_rater=per_rater,
        completion_code=completion_code,
        consent=consent,
        licence=licence,
        host=host,
        lan=lan,
        port=port,
        public_url=public_url,
        rater=rater,
        item=item,
        dry_run=dry_run,
        limit=limit,
        seed=seed,
        country=country,
        index_from=index_from,
        column=column,
        label=label,
        sheet=sheet,
        encoding=encoding,
        split=split,
        media_root=media_root,
        skip_missing=skip_missing,
        allow_urls=allow_urls,
    )
    from folkways.rating.steps import rate_step

    return rate_step(config)
