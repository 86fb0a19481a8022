"""Inspect asks the model. The requests, the reading of replies and the figures are ours."""

import json
import threading
from functools import lru_cache, partial
from typing import Any

import anyio
import polars as pl
from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageSystem,
    ChatMessageUser,
    ContentImage,
    ContentText,
    GenerateConfig,
    ModelOutput,
)
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from folkways.config.base import warn_unused
from folkways.config.groups import MATCH
from folkways.config.measuring import RunConfig
from folkways.core.errors import InputError, MediaError, unknown
from folkways.core.metric import Metric as OurMetric
from folkways.core.reply import Finish, Outcome, Reply
from folkways.data.harnesses.inspect_ai import FINISHES
from folkways.evaluation.generate import Generation
from folkways.evaluation.grade import Graded, Grader
from folkways.evaluation.metrics import compute_metrics
from folkways.evaluation.selection import ItemCache, select_to_ask, with_defaults
from folkways.evaluation.unused import unused_by_run
from folkways.loading.backends import is_local, open_engine
from folkways.loading.judges import NO_EMBEDDER
from folkways.loading.tasks import load_system_prompt
from folkways.models.served.attachments import Attachments
from folkways.storage.gathering import gather
from folkways.tasks.frames import REPLY, key_of

_OPTIONS = (
    "data condition probe protocol prompts system limit seed samples wordings temperature "
    "max_tokens max_side frames judge reader scale judge_base_url judge_max_tokens lexicon "
    "embedder language column label sheet encoding media_root skip_missing allow_urls "
    "limit_seed split judge_thinking judge_extra_body country index_from option_labels "
    "rotate_options"
)


class _Evaluation:
    """A run's requests and grading, which the solver, the scorer and the metric share."""

    def __init__(self, given: dict[str, Any]) -> None:
        known = _OPTIONS.split()
        if others := set(given) - {"task", *known}:
            raise unknown("option", min(others), known)
        config = RunConfig.of(**given)
        self.workload = select_to_ask(config, ItemCache())
        unused = unused_by_run(config, self.workload)
        warn_unused(config.given_among(unused))
        self.config = with_defaults(config.without(unused))
        if self.config.judging.is_nli or any(map(is_local, self.config.judging.models)):
            raise InputError("Under Inspect the judge is match, substring or a model on a server.")
        system = load_system_prompt(self.config.generation.system)
        self.generation = Generation.of(self.config, system)
        self.keys = self.workload.keys(self.generation.samples)
        self.requests = dict(self.workload.requests(self.keys, self.generation.decoding, system))
        self.attachments = Attachments(None)
        self._lock = threading.Lock()

    def grade(self, replies: dict[int, Reply], is_final: bool) -> Graded:
        """Grade some replies. Values are described only for the final figures, which need that."""
        config = self.config
        if not is_final and self.workload.task.layout.answers_are_lists:
            config = config.updated(embedder=NO_EMBEDDER, judge=MATCH)
        rows = gather(self.keys.filter(pl.col(REPLY).is_in(list(replies))), replies.items())
        with self._lock, open_engine(config.cost) as engine:
            engine.is_quiet = True
            return Grader.open(self.workload.task, config).grade(self.workload, rows, engine)


@lru_cache(maxsize=8)
def _evaluation(options: str) -> _Evaluation:
    """Find the evaluation for options in JSON.

    Inspect logs the arguments of a solver or scorer, and makes it again from them to score a log.
    So they get the options as text, and not the evaluation itself.
    """
    return _Evaluation(json.loads(options))


def make_task(given: dict[str, Any]) -> Task:
    """Make an Inspect task with a sample for each request that `run` would make."""
    options = json.dumps(given, default=str)
    _evaluation.cache_clear()  # the table may have changed since
    evaluation = _evaluation(options)
    keys = {row[REPLY]: row for row in evaluation.keys.iter_rows(named=True)}
    samples = []
    for index, request in evaluation.requests.items():
        metadata = {name: keys[index][name] for name in key_of(evaluation.keys)}
        samples.append(Sample("\n".join(request.texts), id=index + 1, metadata=metadata))
    settings = evaluation.generation.decoding
    config = GenerateConfig(max_tokens=settings.max_tokens, temperature=settings.temperature)
    return Task(
        samples,
        solver=ask(options),
        scorer=read(options),
        metrics=[figures(options)],
        config=config,
    )


@solver
def ask(options: str) -> Solver:
    """Send each sample's request, with its pictures, to Inspect's model."""
    evaluation = _evaluation(options)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        request = evaluation.requests[_request_index(state.sample_id)]
        try:
            pieces, _ = await anyio.to_thread.run_sync(evaluation.attachments.pieces, request)
        except MediaError as error:
            state.output.error = str(error)
            return state
        content: list[Any] = [
            ContentText(text=piece)
            if isinstance(piece, str)
            else ContentImage(image=piece.data_url)
            for piece in pieces
        ]
        system = [ChatMessageSystem(content=request.system)] if request.system else []
        state.messages = [*system, ChatMessageUser(content=content)]
        return await generate(state, seed=request.decoding.seed)

    return solve


@scorer(metrics=[])
def read(options: str) -> Scorer:
    """Grade each reply, and keep it in the score's metadata for `figures`."""
    evaluation = _evaluation(options)

    async def score(state: TaskState, target: Target) -> Score:
        reply = _as_reply(state.output)
        replies = {_request_index(state.sample_id): reply}
        graded = await anyio.to_thread.run_sync(partial(evaluation.grade, replies, is_final=False))
        row = graded.rows.row(0, named=True)
        value = row["score"]
        if value is None:
            # Inspect hides an unscored sample from the metrics. A list of values has no score of
            # its own and must reach them, so it shows whether it was answered.
            value = 1.0 if row["outcome"] == Outcome.ANSWERED else 0.0
        metadata = {
            "reply": reply.text,
            "finish": str(reply.finish),
            "outcome": row["outcome"],
            "score": row["score"],
        }
        answer = str(row["answer"] or "")
        return Score(value=value, answer=answer, explanation=row["reason"], metadata=metadata)

    return score


@metric
def figures(options: str) -> Metric:
    """Compute the overall metrics with their intervals, and count the errors."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        evaluation = _evaluation(options)
        replies = {}
        for sample in scores:
            if metadata := sample.score.metadata:
                reply = Reply(metadata["reply"], Finish(metadata["finish"]))
                replies[_request_index(sample.sample_id or 0)] = reply
        if not replies:
            return {}

        graded = evaluation.grade(replies, is_final=True)
        rows = compute_metrics(evaluation.workload, graded).metrics
        stratify_by = evaluation.workload.task.layout.stratify_by
        overall = [row for row in rows if set(row.slice) <= {stratify_by}]
        values: dict[str, float] = {}
        for row in overall:
            name = _metric_name(row, first=rows[0])
            named = {name: row.value, f"{name} low": row.low, f"{name} high": row.high}
            values |= {key: value for key, value in named.items() if value is not None}
        values["errors"] = float((graded.rows["outcome"] == Outcome.ERROR.value).sum())
        return values

    return compute


def _request_index(sample_id: int | str) -> int:
    """Turn a sample's id, which counts from 1, into its request's index, which counts from 0."""
    return int(sample_id) - 1


def _as_reply(output: ModelOutput) -> Reply:
    if not output.choices:
        return Reply.failed(output.error or "no reply")
    # Inspect turns a server's "maximum context length" error into a completion that used nothing.
    if output.stop_reason == "model_length" and not (output.usage and output.usage.output_tokens):
        return Reply.failed(output.completion)
    content = output.message.content
    parts = [] if isinstance(content, str) else content
    if any(getattr(part, "refusal", None) for part in parts):
        return Reply(output.completion, Finish.REFUSED)
    return Reply(output.completion, FINISHES.get(output.stop_reason, Finish.STOP))


def _metric_name(row: OurMetric, first: OurMetric) -> str:
    """Name a metric METRIC, or beyond the first condition and probe METRIC@CONDITION/PROBE."""
    name = ":".join([*row.slice.values(), row.name])
    if (row.condition, row.probe) == (first.condition, first.probe):
        return name
    return f"{name}@{row.condition or ''}/{row.probe}"
