"""Find the replies that the rules cannot be trusted on, and have --reader read them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from folkways.core.reply import Outcome
from folkways.core.request import Request
from folkways.core.rotation import rotated
from folkways.engine.engine import Engine
from folkways.evaluation.workload import Workload
from folkways.judges.reader import OTHER, REFUSAL, ModelReader
from folkways.tasks.frames import LANGUAGES, OPTIONS, READ_BY_MODEL, REPLY, UNREAD, rotations
from folkways.tasks.outcomes import has_outcome
from folkways.text.language import installed
from folkways.text.replies import without_reasoning
from folkways.text.unread import unread_language

# A reply that is all in the Latin script is suspect only where its item's languages lack a file.
_OTHER_SCRIPT = r"[\p{L}&&\P{Latin}]"


class _Doubt(NamedTuple):
    """Replies that had the same options, for the reader to read."""

    options: tuple[str, ...]
    numbers: list[int]
    texts: list[str]


def with_unread_languages(workload: Workload, rows: pl.DataFrame) -> pl.DataFrame:
    """Add the language of each reply that is in one without a file. Null for any other."""
    items = workload.dataset.frame
    lacking = [
        codes
        for codes in items[LANGUAGES].unique().cast(pl.String)
        if set(codes.split()) - set(installed())
    ]
    may_be_unread = pl.col(LANGUAGES).cast(pl.String).is_in(lacking) if lacking else pl.lit(False)
    # A label or a refusal that the rules found was read, whatever its language.
    is_open = has_outcome(Outcome.UNPARSED, Outcome.TRUNCATED) | (
        has_outcome(Outcome.ANSWERED) & ~_chooses(workload)
    )
    suspects = rows.select(REPLY, "id", "probe", "outcome", "reply", LANGUAGES).filter(
        is_open, may_be_unread | pl.col("reply").str.contains(_OTHER_SCRIPT)
    )
    stated = set(items.filter(pl.col("language").is_not_null())["id"])

    @lru_cache(maxsize=100_000)
    def language_of(reply: str, codes: str, is_stated: bool) -> str | None:
        return unread_language(without_reasoning(reply) or "", tuple(codes.split()), is_stated)

    found = {
        number: code
        for number, item, reply, codes in suspects.select(REPLY, "id", "reply", LANGUAGES).rows()
        if (code := language_of(reply, codes, item in stated))
    }
    unread = pl.col(REPLY).replace_strict(found, default=None, return_dtype=pl.String)
    return rows.with_columns((unread if found else pl.lit(None)).cast(pl.Categorical).alias(UNREAD))


def read_by_model(
    workload: Workload, rows: pl.DataFrame, reader: ModelReader, engine: Engine
) -> pl.DataFrame:
    """Let the reader decide the replies in doubt. One that it fails on becomes an `error`."""
    changes: list[tuple[int, str | None, str | None, str | None]] = []
    for doubt in _doubts(workload, rows):
        answers = reader.read(doubt.texts, doubt.options, engine, _style(workload))
        for number, said in zip(doubt.numbers, answers, strict=True):
            if said.value is None:
                changes.append((number, Outcome.ERROR, None, f"the reader failed: {said.reason}"))
            elif said.value == REFUSAL:
                changes.append((number, Outcome.REFUSED, None, None))
            elif said.value == OTHER:
                changes.append((number, None, None, None))
            else:
                changes.append((number, Outcome.ANSWERED, said.value, None))

    schema = {REPLY: rows.schema[REPLY]} | dict.fromkeys(("_outcome", "_answer", "_why"), pl.String)
    read = pl.DataFrame(changes, schema, orient="row")
    read = read.with_columns(pl.col("_outcome").is_not_null().alias(READ_BY_MODEL))
    answer = pl.col("_answer")
    if workload.task.layout.answers_are_lists:
        answer = (
            pl.when(answer.is_not_null()).then(pl.concat_list(answer)).cast(rows.schema["answer"])
        )
    rows = rows.join(read, on=REPLY, how="left", maintain_order="left")
    return rows.with_columns(
        outcome=pl.coalesce("_outcome", "outcome"),
        answer=pl.when(READ_BY_MODEL).then(answer).otherwise("answer"),
        reason=pl.coalesce("_why", "reason"),
    ).drop("_outcome", "_answer", "_why")


def reader_requests(
    workload: Workload, rows: pl.DataFrame, reader: ModelReader
) -> Iterator[Request]:
    """Make the requests that `read_by_model` would send, for a dry run."""
    for doubt in _doubts(workload, rows):
        yield from reader.requests(doubt.texts, doubt.options, _style(workload))


def _doubts(workload: Workload, rows: pl.DataFrame) -> list[_Doubt]:
    """The replies in which the rules found nothing, and the open answers in unread languages."""
    is_unread_answer = has_outcome(Outcome.ANSWERED) & pl.col(UNREAD).is_not_null()
    in_doubt = rows.filter(has_outcome(Outcome.UNPARSED) | is_unread_answer)
    items = workload.dataset.frame
    offered = dict(items.select("id", OPTIONS).rows()) if OPTIONS in items.columns else {}

    doubts: dict[tuple[str, ...], _Doubt] = {}
    said = in_doubt.select(REPLY, "id", rotations(rows), "reply", _chooses(workload))
    for number, item, rotation, reply, chooses in said.rows():
        if text := without_reasoning(reply):
            own = offered.get(item) or workload.task.layout.labels
            options = rotated(own, rotation) if chooses else ()
            doubt = doubts.setdefault(options, _Doubt(options, [], []))
            doubt.numbers.append(number)
            doubt.texts.append(text)
    return list(doubts.values())


def _chooses(workload: Workload) -> pl.Expr:
    return pl.col("probe").is_in(
        [probe.name for probe in workload.reported_probes if probe.chooses]
    )


def _style(workload: Workload) -> str:
    task = workload.task
    return task.settings.option_labels if task.layout.has_options else ""
