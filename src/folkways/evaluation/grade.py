"""From replies to scored rows: read them, ask the judge each distinct thing once, and score."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from folkways.config.measuring import EvaluationConfig
from folkways.core.reply import Outcome
from folkways.engine.engine import Engine
from folkways.evaluation.reading import read_by_model, with_unread_languages
from folkways.evaluation.workload import Workload
from folkways.judges.base import Judge
from folkways.judges.cases import judge_cases
from folkways.judges.reader import ModelReader
from folkways.judges.vocabulary.describing import Describer
from folkways.loading.judges import open_describer, open_judge, open_reader
from folkways.stats.measure import GRADING_WEIGHT
from folkways.storage.record import ModelRecord
from folkways.tasks.base import Task, facts_of
from folkways.tasks.frames import LANGUAGES, OFFERED, OPTIONS, REPLY, VOCABULARY
from folkways.tasks.language_gap import PARALLEL
from folkways.tasks.outcomes import has_outcome, read_replies


@dataclass(frozen=True)
class Graded:
    rows: pl.DataFrame
    verdicts: dict[str, pl.DataFrame]
    deviations: list[str]
    """Of the judge and the reader."""

    @property
    def failed_verdicts(self) -> int:
        return sum(
            frame["foundation" if name == VOCABULARY else "verdict"].null_count()
            for name, frame in self.verdicts.items()
        )

    @property
    def is_complete(self) -> bool:
        return not self.failed_verdicts and self.rows.filter(has_outcome(Outcome.ERROR)).is_empty()


@dataclass(frozen=True)
class Grader:
    """The judge, any model that reads replies, and for lists of values what describes them."""

    judge: Judge
    describer: Describer | None
    reader: ModelReader | None

    @classmethod
    def open(cls, task: Task, config: EvaluationConfig, tested: str | None = None) -> Self:
        """Without a `tested` model, the server options are the judge's own."""
        judge = open_judge(config.judging, config.backend, config.cost, tested)
        describer = open_describer(task, config.vocabulary, config.backend, judge)
        return cls(
            judge, describer, open_reader(config.judging, config.backend, config.cost, tested)
        )

    def identity(self) -> ModelRecord:
        described = self.describer.identity() if self.describer else {}
        return ModelRecord(**self.judge.identity(), **described)

    def grade(self, workload: Workload, replies: pl.DataFrame, engine: Engine) -> Graded:
        task = workload.task
        rows = read_rows(workload, replies)
        if self.reader:
            rows = read_by_model(workload, rows, self.reader, engine)
        judged = judge_cases(task.cases(rows), self.judge, engine)
        verdicts = dict(judged)
        if self.describer:
            verdicts[VOCABULARY] = self.describer.describe(value_counts(task, rows), engine)

        rows = _count_failures_as_wrong(workload, task.score(rows, verdicts))
        for frame in judged.values():
            rows = _fail_unjudged(rows, frame)
        rows = _with_grading_weights(task, rows, list(judged.values()))
        is_counted = ~has_outcome(Outcome.ERROR)
        rows = rows.with_columns(pl.when(is_counted).then(name) for name in task.layout.scores)
        deviations = self.judge.deviations()
        if self.reader:
            deviations += self.reader.model.deviations()
        return Graded(rows, verdicts, list(dict.fromkeys(deviations)))


def read_rows(workload: Workload, replies: pl.DataFrame) -> pl.DataFrame:
    """Give each reply its outcome and answer, and the columns of its item."""
    items = workload.dataset.frame
    paired = [PARALLEL] if workload.reference_language else []
    facts = items.select(LANGUAGES, *facts_of(workload.task, items, [*workload.slices, *paired]))
    if OPTIONS in items.columns:
        facts = facts.with_columns(items[OPTIONS].list.len().alias(OFFERED))
    position = replies["id"].replace_strict(items["id"], pl.int_range(len(items), eager=True))
    rows = read_replies(workload.task, replies, items).hstack(facts[position])
    return with_unread_languages(workload, rows)


def value_counts(task: Task, rows: pl.DataFrame) -> pl.DataFrame:
    """Count each value that the replies name, commonest first."""
    mentions = task.layout.values_named(rows) if task.layout.values_named else pl.Series()
    counts = mentions.alias("value").value_counts().cast({"value": pl.String})
    return counts.sort("count", "value", descending=[True, False])


def _count_failures_as_wrong(workload: Workload, rows: pl.DataFrame) -> pl.DataFrame:
    """Score 0 where a task left a reply without an answer unscored, which would raise its mean."""
    layout = workload.task.layout
    if layout.answers_are_lists or "score" not in rows.columns:
        return rows
    # Where only a model can grade, a null says that there was no such judge.
    probes = [
        probe.name
        for probe in workload.reported_probes
        if probe.judge != "model" and not probe.five_point_metrics()
    ]
    scored_items = workload.dataset.frame.filter(layout.is_scored)["id"].implode()
    is_failure = ~has_outcome(Outcome.ANSWERED, Outcome.ERROR)
    is_due = is_failure & pl.col("probe").is_in(probes) & pl.col("id").is_in(scored_items)
    score = pl.col("score").cast(pl.Float64)
    return rows.with_columns(score=pl.when(is_due).then(score.fill_null(0)).otherwise(score))


def _fail_unjudged(rows: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """A missing verdict is not the model's doing: it is an `error`, never a zero."""
    failed = verdicts.filter(pl.col("verdict").is_null()).unique(REPLY)
    why = failed.select(
        REPLY, _why="the judge gave no verdict: " + pl.col("verdict_reason").fill_null("")
    )
    rows = rows.join(why, on=REPLY, how="left", maintain_order="left")
    is_failed = pl.col("_why").is_not_null()
    return rows.with_columns(
        outcome=pl.when(is_failed).then(pl.lit(Outcome.ERROR.value)).otherwise("outcome"),
        reason=pl.coalesce("_why", "reason"),
    ).drop("_why")


def _with_grading_weights(
    task: Task, rows: pl.DataFrame, verdicts: list[pl.DataFrame]
) -> pl.DataFrame:
    """Let the replies that were graded stand for those like them on which the judge failed.

    A refusal needs no judge, so without weights the wrong replies alone would all stay in.
    """
    cases = [frame.select(REPLY, "verdict").drop_nulls(REPLY) for frame in verdicts]
    if not any(frame["verdict"].has_nulls() for frame in cases):
        return rows
    is_due = pl.col(REPLY).is_in(pl.concat([frame[REPLY] for frame in cases]).implode())
    alike = ["probe", "condition", task.layout.culture, *(["label"] if task.layout.labels else [])]
    due = is_due.sum().over(alike)
    graded = (is_due & ~has_outcome(Outcome.ERROR)).sum().over(alike)
    weight = pl.when(is_due).then(due / graded).otherwise(1.0)
    is_unknown = (due > 0) & (graded == 0)
    return rows.with_columns(pl.when(is_unknown).then(0.0).otherwise(weight).alias(GRADING_WEIGHT))
