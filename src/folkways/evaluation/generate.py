"""The passes that come before grading: transcribing, asking, and asking again."""

from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from folkways.config.measuring import RunConfig
from folkways.core.reply import Finish, Outcome
from folkways.core.request import Decoding, Request, Sound
from folkways.data.dataset import untranscribed, with_transcripts
from folkways.engine.cost import Price
from folkways.engine.engine import Engine
from folkways.engine.false_start import StillThinkingError
from folkways.evaluation.workload import Workload
from folkways.models.base import Model
from folkways.storage.gathering import gather
from folkways.tasks.frames import REPLY, key_of
from folkways.tasks.outcomes import has_outcome, read_replies

_WARMER = 0.2
_TRANSCRIPT_TOKENS = 448


@dataclass(frozen=True)
class Generation:
    """How the tested model is asked, once nothing is left open."""

    decoding: Decoding
    samples: int
    ask_again: int
    system: str | None
    price: Price | None
    thinking: str | None = None

    @classmethod
    def of(cls, config: RunConfig, system: str | None, price: Price | None = None) -> Self:
        """`config` has the task's defaults filled in."""
        given = config.generation
        temperature = round(given.temperature or 0.0, 6)
        decoding = Decoding(given.max_tokens or 1, temperature, config.dataset.sample.seed)
        samples = given.samples or 1
        return cls(decoding, samples, given.ask_again or 0, system, price, given.thinking)

    def decoding_at(self, attempt: int) -> Decoding:
        """Each further attempt is warmer, and has another seed."""
        temperature = round(self.decoding.temperature + attempt * _WARMER, 6)
        return replace(self.decoding, temperature=temperature, seed=self.decoding.seed + attempt)


def generate(
    workload: Workload, model: Model, generation: Generation, engine: Engine
) -> pl.DataFrame:
    """Ask the model, and return a row for each request with its last reply."""
    keys = workload.keys(generation.samples)
    rounds = []
    if workload.untranscribable:
        failed = _failed_transcripts(workload, keys)
        rounds.append(failed)
        keys = keys.join(failed, on=REPLY, how="anti", maintain_order="left")

    for attempt in range(1 + generation.ask_again):
        requests = workload.requests(keys, generation.decoding_at(attempt), generation.system)
        label = "Asking again" if attempt else "Asking"
        try:
            replies = gather(keys, engine.ask(model, requests, len(keys), label, generation.price))
        except StillThinkingError as error:
            raise error.with_advice(generation.decoding.max_tokens, generation.thinking) from None
        rounds.append(replies.with_columns(attempt=attempt) if generation.ask_again else replies)
        if attempt == generation.ask_again or replies.is_empty():
            break
        read = read_replies(workload.task, replies, workload.dataset.frame)
        keys = read.filter(has_outcome(Outcome.UNPARSED)).select(REPLY, *key_of(read))
    return pl.concat(rounds, how="diagonal").unique(REPLY, keep="last").sort(REPLY)


def transcribe(workload: Workload, transcriber: Model, engine: Engine) -> Workload:
    """Fill the transcripts that neither the table nor subtitles give."""
    dataset = workload.dataset
    languages = dict(dataset.frame.select("video", "language").rows())
    requests = [
        (clip, Request((Sound(media), languages[clip] or ""), Decoding(_TRANSCRIPT_TOKENS)))
        for clip, media in untranscribed(dataset).items()
    ]
    replies = dict(engine.ask(transcriber, requests, len(requests), "Transcribing"))
    transcripts = {clip: reply.text or None for clip, reply in replies.items()}
    failures = {clip: reply for clip, reply in replies.items() if reply.finish is Finish.ERROR}
    return replace(
        workload, dataset=with_transcripts(dataset, transcripts), untranscribable=failures
    )


def _failed_transcripts(workload: Workload, keys: pl.DataFrame) -> pl.DataFrame:
    """Give a transcription's failure to each request that would have held that transcript."""
    lacking = workload.dataset.frame.filter(
        pl.col("video").is_in(list(workload.untranscribable)), pl.col("transcript").is_null()
    )
    clips = dict(lacking.select("id", "video").rows())
    conditions = [one.name for one in workload.declared_conditions if one.transcript]
    failed = keys.filter(pl.col("id").is_in(list(clips)), pl.col("condition").is_in(conditions))
    failures = (
        (number, workload.untranscribable[clips[item]])
        for number, item in failed.select(REPLY, "id").rows()
    )
    return gather(failed, failures)
