"""Gather a model's replies into a frame."""

from collections.abc import Iterable
from itertools import islice

import polars as pl

from folkways.core.reply import Reply
from folkways.tasks.frames import REPLIES, REPLY

_ROWS_AT_ONCE = 50_000


def gather(keys: pl.DataFrame, replies: Iterable[tuple[int, Reply]]) -> pl.DataFrame:
    """Each key with its reply. `replies` come in any order, tagged with their key's `REPLY`."""
    chunks = [pl.DataFrame(schema=REPLIES)]
    rows = (_as_row(number, reply) for number, reply in replies)
    while chunk := list(islice(rows, _ROWS_AT_ONCE)):
        chunks.append(pl.DataFrame(chunk, REPLIES, orient="row"))
    return keys.join(pl.concat(chunks), on=REPLY, how="left", maintain_order="left")


def _as_row(number: int, reply: Reply) -> tuple[object, ...]:
    logprobs = list(reply.logprobs.values()) if reply.logprobs else None
    return (
        number,
        reply.text,
        str(reply.finish),
        reply.reason,
        reply.input_tokens,
        reply.output_tokens,
        reply.served_by,
        reply.note,
        logprobs,
        reply.received,
        reply.sitting,
    )
