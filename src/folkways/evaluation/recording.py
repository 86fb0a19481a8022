"""Put together what a run folder stores."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from folkways.config.base import Role, flag
from folkways.config.groups import GenerationConfig
from folkways.config.measuring import EvaluationConfig, RunConfig
from folkways.core.errors import MediaError
from folkways.core.hashing import digest
from folkways.evaluation.grade import Graded, Grader
from folkways.evaluation.workload import Workload
from folkways.stats.measure import CLUSTER, GRADING_WEIGHT
from folkways.storage.record import DataRecord, ModelRecord, RunLayout, RunRecord, RunSettings
from folkways.storage.training_record import AdapterInfo, read_training
from folkways.storage.versions import versions
from folkways.tasks.base import Task
from folkways.tasks.frames import READ_BY_MODEL, key_of

_STORED_IF_PRESENT = (
    "verdict_reason",
    "reason",
    "input_tokens",
    "output_tokens",
    "attempt",
    READ_BY_MODEL,
    GRADING_WEIGHT,
)


def start_record(
    command: str, config: EvaluationConfig, workload: Workload, model: ModelRecord, grader: Grader
) -> RunRecord:
    """Record what is known before the run starts, which is all that makes it this run."""
    task = workload.task
    source = workload.whole.source
    settings = config.recorded(Role.RESULTS)
    return RunRecord(
        command=command,
        task=task.name,
        model=model,
        judge=grader.identity(),
        reader=ModelRecord(**grader.reader.model.identity()) if grader.reader else None,
        data=DataRecord(
            name=source.name,
            revision=source.revision,
            hash=workload.whole.content_hash,
            credit=workload.whole.credit,
            population=workload.population,
        ),
        settings=RunSettings(conditions=workload.conditions, probes=workload.probes, **settings),
        options=config.recorded(Role.EXECUTION),
        prompt_version=task.settings.prompts.version,
        prompts=task.settings.prompts.texts,
        layout=RunLayout(
            title=task.title or task.name,
            metrics=workload.metrics,
            labels=list(task.layout.labels),
            group=task.layout.group,
            culture=task.layout.culture,
            stratify_by=task.layout.stratify_by,
            slices=workload.slices,
            crossings=workload.crossings,
            notes=dict(task.about.notes),
            is_judged=workload.is_judged,
        ),
        deviations=list(_deviations(config, workload)),
        versions=versions(),
    )


def finish_record(started: RunRecord, workload: Workload, graded: Graded) -> RunRecord:
    """Add what the replies have shown."""
    rows = graded.rows
    record = started.model_copy()
    record.finished = datetime.now(UTC).isoformat(timespec="seconds")
    if record.asked_a_model:
        record.data = record.data.model_copy(update={"media_hash": _media_hash(workload)})
        record.served_by = rows["served_by"].drop_nulls().unique().sort().to_list()
        record.tokens = {side: int(rows[f"{side}_tokens"].sum()) for side in ("input", "output")}
        record.deviations = [*record.deviations, *rows["note"].drop_nulls().unique().sort()]
    record.deviations = [*record.deviations, *graded.deviations]
    return record


def stored_items(workload: Workload) -> pl.DataFrame:
    items = workload.dataset.frame
    named = [name for name in items.columns if not name.startswith("_")]
    derived = workload.task.layout.derived_columns
    return items.select(*dict.fromkeys(["id", *named, *derived]), CLUSTER)


def stored_replies(workload: Workload, rows: pl.DataFrame) -> pl.DataFrame:
    layout = workload.task.layout
    names = [*key_of(rows), "reply", "finish", "outcome", "answer"]
    names += [*layout.scores, *layout.stored_columns]
    names += [name for name in _STORED_IF_PRESENT if name in rows.columns]
    if workload.task.settings.answer_mode == "likelihood":
        names.append("logprobs")
    return rows.select(names)


def adapter_info(spec: str) -> AdapterInfo | None:
    """What a model was tuned on, if `train` made it."""
    if not spec.startswith("hf/"):
        return None
    training = read_training(Path(spec.removeprefix("hf/")).expanduser())
    return training.taught if training else None


def _deviations(config: EvaluationConfig, workload: Workload) -> Iterator[str]:
    """Say where the run deviates from the paper's protocol."""
    task = workload.task
    yield from task.about.deviations
    if task.about.paper_judge and not config.judging.is_model:
        yield f"The judge is {config.judging.judge}. The paper's is {task.about.paper_judge}."
    if task.settings.answer_mode == "likelihood":
        yield "The likeliest label was taken, and no reply was generated."
    if task.settings.answer_mode == "prefill":
        yield "The model was given the start of its reply, and the stored reply is what it added."
    used = config.values()
    for name, published in task.defaults.published.items():
        if used.get(name, published) != published:
            yield f"{flag(name)} is {used[name]}; the published setting is {published}."
    if isinstance(config, RunConfig):
        yield from _deviations_in_asking(config.generation, task)
    kept = len(workload.dataset.frame)
    if kept < len(workload.whole.frame):
        yield f"Only {kept:,} of {len(workload.whole.frame):,} items were used."


def _deviations_in_asking(config: GenerationConfig, task: Task) -> Iterator[str]:
    if config.max_side:
        yield f"Pictures were limited to {config.max_side} pixels a side."
    if config.transcribe:
        yield f"Missing transcripts were made by {config.transcriber}."
    if (config.wordings or 1) > 1 and "wordings" not in task.defaults.published:
        yield f"Each question was asked in {config.wordings} wordings."
    if config.thinking:
        yield f"The model's thinking was set to {config.thinking}."
    if config.system:
        yield "The model had a system prompt."
    if config.temperature != task.defaults.temperature:
        yield f"Replies were sampled at temperature {config.temperature}."


def _media_hash(workload: Workload) -> str | None:
    if not any(condition.media for condition in workload.declared_conditions):
        return None
    digests = []
    for reference in workload.dataset.references():
        with suppress(MediaError):
            digests.append(workload.dataset.media[reference].digest())
    return digest(digests)
