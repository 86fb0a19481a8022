"""`judge`: how well a judge agrees with people."""

from collections import Counter
from pathlib import Path

import polars as pl

from folkways.config.base import Unused
from folkways.config.measuring import JudgeAgreementConfig
from folkways.core.paths import expand_home
from folkways.core.request import request_as_text
from folkways.data.dataset import sample_clusters
from folkways.data.tables.read import read_table
from folkways.data.tables.schema import Column, Schema
from folkways.judges.cases import Cases, forecast_cases, judge_cases
from folkways.judges.lave import Lave
from folkways.judges.references import usable
from folkways.loading.backends import is_served, open_engine, unused_by_backends
from folkways.loading.items import log_warnings, table_options, unused_by_tables
from folkways.loading.judges import open_judge, unused_by_judge
from folkways.loading.languages import check_language, with_languages
from folkways.loading.tasks import open_task
from folkways.loading.verdicts import CORRECT, verdicts_file
from folkways.stats.agreement import cohen_kappa, share_agreeing
from folkways.tasks.base import Said, Task, asked_probes
from folkways.tasks.frames import LANGUAGES
from folkways.tasks.outcomes import read_reply
from folkways.validation.results import Agreement, JudgeDryRun, JudgeResult

_TASK = "vqa"
"""Its reader and its rubric are used, so that a reply is graded here as in a run."""
_COLUMNS = (
    Column("question", required=True),
    Column("answers", "list", required=True, aliases=("all_answers",)),
    Column("reply", "verbatim", required=True, may_be_empty=True),
    CORRECT,
    Column("country", "country"),
    Column("language"),
)
_REASONS_SHOWN = 5


def measure_judge(config: JudgeAgreementConfig) -> JudgeResult:
    config.cost.require_price()
    path = verdicts_file(expand_home(config.labels))
    config = config.drop_unused(_unused(config, path))
    task = open_task(_TASK, config.prompts)
    labels = _load_labels(path, task, config)
    judge = open_judge(config.judging, config.backend, config.cost)

    rubric = Lave(task.settings.prompts, config.judging.scale or "binary")
    has_answer = pl.col("answer").is_not_null()
    cases = {"labels": Cases(rubric, labels.filter(has_answer))}
    with open_engine(config.cost) as engine:
        if config.cost.dry_run:
            forecast = forecast_cases(cases, judge, engine)
            return JudgeDryRun(
                judge=judge.name,
                n=len(labels),
                requests=forecast.requests,
                cached=forecast.cached,
                to_ask=forecast.to_ask,
                estimated_cost=forecast.cost,
                example=request_as_text(forecast.example),
            )
        judged = judge_cases(cases, judge, engine)["labels"]

    # As in a run, an empty reply or a refusal is wrong, and no judge sees it.
    unanswered = labels.filter(~has_answer).with_columns(verdict=0.0)
    rows = pl.concat([judged, unanswered], how="diagonal")
    countries = rows.drop_nulls("country").sort("country").group_by("country", maintain_order=True)
    failures = Counter(rows.filter(pl.col("verdict").is_null())["verdict_reason"])
    return JudgeResult(
        judge=judge.name,
        by_country={country: _agreement(part) for (country,), part in countries},
        deviations=judge.deviations(),
        reasons=dict(failures.most_common(_REASONS_SHOWN)),
        **_agreement(rows).model_dump(),
    )


def _unused(config: JudgeAgreementConfig, path: Path) -> Unused:
    judging = config.judging
    unused = unused_by_judge(judging) | unused_by_tables([path])
    if not is_served(judging.judge):
        unused |= dict.fromkeys(("price", "max_cost"), "no model on a server is asked")
    if not config.sample.limit:
        unused["seed"] = "without --limit nothing is drawn"
    return unused | unused_by_backends(config.backend, judging.models, judging.is_nli)


def _load_labels(path: Path, task: Task, config: JudgeAgreementConfig) -> pl.DataFrame:
    table = read_table([path], Schema(_COLUMNS, table_options(config.table)))
    log_warnings(table.warnings)
    probe = asked_probes(task)[0]
    references = [usable(cell) for cell in table.frame["answers"].to_list()]
    check_language(config.language)
    language = pl.col("language").fill_null(pl.lit(config.language, pl.String))
    table.frame = with_languages(table.frame.with_columns(language))
    answers = [
        read_reply(task, Said(reply or "", probe, languages=tuple(codes.split()))).answer
        for reply, codes in table.frame.select("reply", LANGUAGES).rows()
    ]
    table.frame = table.frame.with_columns(
        pl.Series("references", references, pl.List(pl.String)),
        pl.Series("answer", answers, pl.String),
    )
    is_blank = pl.col("answers").is_not_null() & (pl.col("references").list.len() == 0)
    table.flag(
        is_blank, "answers", lambda _: ("there is no reference", "Add one, or remove the row")
    )
    table.raise_faults()

    labels = table.frame.select(
        "question",
        "references",
        "answer",
        "correct",
        "country",
        languages=pl.col(LANGUAGES).cast(pl.String),
    )
    if limit := config.sample.limit:
        return labels.filter(
            sample_clusters(labels, "question", "country", limit, config.sample.seed)
        )
    return labels


def _agreement(rows: pl.DataFrame) -> Agreement:
    """People say right or wrong, so only a judge's full credit counts as right."""
    judged = rows.drop_nulls("verdict")
    pairs = judged.select(pl.col("verdict") == 1, pl.col("correct") == "true").rows()
    return Agreement(
        n=len(pairs),
        agreement=share_agreeing(pairs),
        kappa=cohen_kappa(pairs),
        failed=len(rows) - len(judged),
        judge_accuracy=judged.select(pl.col("verdict").mean()).item(),
        human_accuracy=judged.select((pl.col("correct") == "true").mean()).item(),
    )
