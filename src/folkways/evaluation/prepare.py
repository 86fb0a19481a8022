"""Check all that a run needs, and open its models, before anything is asked or written."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from folkways.config.base import Unused
from folkways.config.measuring import EvaluationConfig, RunConfig, ScoreConfig
from folkways.core.errors import InputError
from folkways.core.gate import GateVerdict
from folkways.data.frames import held_frame
from folkways.data.tables.read import Table
from folkways.engine.cache import identity_of
from folkways.evaluation import given_replies
from folkways.evaluation.gates import parse_gates
from folkways.evaluation.generate import Generation
from folkways.evaluation.grade import Grader
from folkways.evaluation.human_labels import read_human_labels
from folkways.evaluation.looks import unused_by_looks
from folkways.evaluation.recording import adapter_info, start_record
from folkways.evaluation.selection import (
    ItemCache,
    open_evaluated_task,
    select_to_ask,
    with_defaults,
)
from folkways.evaluation.unused import unused_by_run, unused_by_score
from folkways.evaluation.workload import Workload
from folkways.gating.gate import Gate
from folkways.loading.backends import as_price, is_local, model_settings, require_batch_service
from folkways.loading.tasks import load_system_prompt
from folkways.models.base import Model
from folkways.models.registry import open_model, open_transcriber
from folkways.reporting.exports import claim_export
from folkways.reporting.summary import claim_summary
from folkways.storage import folder
from folkways.storage.manifest import file_hash
from folkways.storage.record import ModelRecord, RunRecord
from folkways.storage.run_output import RunOutput
from folkways.text.prompts import Prompts


@dataclass(frozen=True)
class Regression:
    """An audit's gates against its baseline, and what checks a run against them."""

    gates: Sequence[Gate]
    check: Callable[[folder.Run], list[GateVerdict]]


@dataclass(frozen=True)
class Evaluation:
    """A run that is ready to start, but for where its replies come from."""

    config: EvaluationConfig
    """With the task's defaults filled in, and without the options that have no effect."""
    workload: Workload
    grader: Grader
    gates: list[Gate]
    human_labels: Table | None
    record: RunRecord
    output: RunOutput
    unused: Unused
    """The options that were given and have no effect. The caller warns of them."""
    name: str | None = None
    """What a plan calls the model."""
    regression: Regression | None = None
    started: float = field(default_factory=time.time)


@dataclass(frozen=True)
class PreparedRun:
    evaluation: Evaluation
    model: Model
    generation: Generation
    transcriber: Model | None


def prepare_run(given: RunConfig, cache: ItemCache, no_worse: Sequence[Gate] = ()) -> PreparedRun:
    """Prepare `run`, which an audit may also hold to `no_worse`. Raises for bad input."""
    given.cost.require_price(given.judging.judge_price)
    require_batch_service(given.cost, given.model)
    workload = select_to_ask(given, cache)
    unused = unused_by_run(given, workload)
    if given.gates.stop_early:
        unused |= unused_by_looks(given, workload, no_worse)
    config = with_defaults(given.without(unused))
    workload = replace(workload, task=open_evaluated_task(config))

    gates = parse_gates(config.gates, workload)
    system = load_system_prompt(config.generation.system)
    model = _open_tested_model(config)
    model.deployment_tag = config.deployment
    grader = Grader.open(workload.task, config, tested=model.name)
    record = start_record("run", config, workload, ModelRecord(**identity_of(model)), grader)
    record.execution = model.execution()
    record.adapter = adapter_info(model.name)
    record.settings = record.settings.model_copy(update={"system": system})

    transcriber = None
    if config.generation.transcribe:
        name = config.generation.transcriber.removeprefix("hf/")
        transcriber = open_transcriber(name, model_settings(config.backend))
        record.settings = record.settings.model_copy(update={"transcriber": transcriber.identity()})

    dropped = given.given_among(unused)
    values = {name: given.values()[name] for name in dropped}
    output = _claim_output(config, workload, record, grader, values)
    labels = read_human_labels(config.judging.human_labels, workload)
    evaluation = Evaluation(config, workload, grader, gates, labels, record, output, dropped)
    generation = Generation.of(config, system, as_price(config.cost.price))
    record.deviations += model.deviations(generation.decoding)
    return PreparedRun(evaluation, model, generation, transcriber)


def prepare_score(given: ScoreConfig) -> tuple[Evaluation, pl.DataFrame]:
    """Prepare `score`, and read its replies. Raises for bad input."""
    given.cost.require_price()
    given, workload, replies = given_replies.load(given)
    unused = unused_by_score(given, workload)
    config = with_defaults(given.without(unused))
    source = given_replies.run_behind(config.replies)
    # A run that is scored again keeps its prompt version.
    wordings = Prompts(source.prompts).wordings if source else 1
    workload = replace(workload, task=open_evaluated_task(config, wordings))

    gates = parse_gates(config.gates, workload)
    grader = Grader.open(workload.task, config)
    record = start_record("score", config, workload, _origin(config, source), grader)
    record.adapter = source.adapter if source else None

    dropped = given.given_among(unused)
    values = {name: given.values()[name] for name in dropped}
    output = _claim_output(config, workload, record, grader, values)
    labels = read_human_labels(config.judging.human_labels, workload)
    evaluation = Evaluation(config, workload, grader, gates, labels, record, output, dropped)
    return evaluation, replies


def _open_tested_model(config: RunConfig) -> Model:
    spec = config.model
    generation = config.generation
    if is_local(spec) and config.backend.server.base_url:
        name = spec.partition("/")[2]
        raise InputError(f"{spec} runs in this process. For a server, use vllm/{name}.")
    if config.cost.max_cost is not None and not config.cost.price and not is_local(spec):
        raise InputError(
            f"--max-cost needs --price for {spec} too. If it is free, pass --price 0,0."
        )
    settings = model_settings(config.backend, generation.max_side)
    model = open_model(spec, replace(settings, thinking=generation.thinking))
    if generation.answer_mode == "prefill" and not model.takes_prefill:
        raise InputError(f"--answer-mode prefill needs a local model (hf/...), not {spec}.")
    if generation.answer_mode == "likelihood":
        if not model.scores_choices:
            raise InputError(f"--answer-mode likelihood needs a local model (hf/...), not {spec}.")
        if generation.temperature or generation.samples != 1:
            raise InputError(
                "--answer-mode likelihood samples nothing. Drop --temperature and --samples."
            )
    if not config.cost.dry_run:
        model.require_access()
    return model


def _origin(config: ScoreConfig, source: RunRecord | None) -> ModelRecord:
    """Describe a replies file as a model. Replies from a run folder keep their model's name."""
    frame = held_frame(config.replies)
    content = frame.sha256 if frame else file_hash(config.replies)
    spec = config.model or (source.model.spec if source else str(config.replies))
    return ModelRecord(spec=spec, replies=str(config.replies), replies_hash=content)


def _claim_output(
    config: EvaluationConfig,
    workload: Workload,
    record: RunRecord,
    grader: Grader,
    unused: dict[str, object],
) -> RunOutput:
    """Refuse an --out or --export that would replace an input, another run, or a user's file."""
    inputs = [*workload.whole.source.files, *config.vocabulary.lexicon]
    if config.judging.human_labels:
        inputs.append(config.judging.human_labels)
    replies: list[Path] = [config.replies] if isinstance(config, ScoreConfig) else []

    given = config.output
    if given.export:
        claim_export(given.export, given.out, given.overwrite, [*inputs, *replies])
    if given.summary and not config.cost.dry_run:
        claim_summary(given.summary, given.overwrite)
    inputs += [path for path in replies if not _is_written_back_whole(path, config)]
    has_vocabulary = grader.describer is not None
    output = RunOutput(given.out, record, given.overwrite, has_vocabulary, inputs, unused)
    if not config.cost.dry_run:
        output.claim()
    return output


def _is_written_back_whole(replies: Path, config: EvaluationConfig) -> bool:
    """Whether these are a run's own replies and all are scored, so it can be done in place."""
    is_part = {"limit", "skip_missing", "condition", "probe"} & set(config.given())
    return not is_part and folder.stored_record(replies.parent) is not None
