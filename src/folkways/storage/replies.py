"""Replies as a frame: gathered from a model, or read from a file made anywhere."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import polars as pl

from folkways.core.reply import Finish, Reply
from folkways.core.wording import listing, shorten
from folkways.data.sisters import worldcuisines
from folkways.data.tables.ids import as_known
from folkways.data.tables.read import read_table
from folkways.data.tables.schema import Column, Schema, TableOptions
from folkways.tasks.base import Task, asked_probes, conditions_of
from folkways.tasks.frames import REPLIES, REPLY, ROTATION, key_of

_FINISHES = {finish.value: finish.value for finish in Finish} | {"content_filter": "blocked"}
_ROWS_AT_ONCE = 50_000
OWN_COLUMNS = ("reply", "condition", "probe", "wording", "sample", ROTATION, "finish")
"""The columns of a replies file that `--column` may name, beside `id`."""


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
    )


def read_replies_file(
    path: Path, task: Task, ids: pl.Series, options: TableOptions
) -> pl.DataFrame:
    """The key, `reply`, `finish` and `reason` of each row. Raises `TableError`."""
    conditions = list(conditions_of(task))
    probes = asked_probes(task)
    their_ids = [theirs for ours, theirs in options.columns if ours == "id"]
    own = [pair for pair in options.columns if pair[0] in OWN_COLUMNS]
    columns = (
        Column("id", required=True, aliases=(*their_ids, "u_id", "item_id")),
        Column("reply", "verbatim", required=True, may_be_empty=True, aliases=("pred",)),
        Column("condition", "label", labels={name: name for name in conditions}),
        Column("probe", "label", labels={name: name for name in probes}),
        Column("wording", "integer"),
        Column("sample", "integer"),
        Column("finish", "label", aliases=("finish_reason",), labels=_FINISHES),
        Column("reason"),
        *([Column(ROTATION, "integer")] if task.layout.has_options else []),
    )
    table = read_table(
        [path], Schema(columns, replace(options, columns=own), [worldcuisines.REPLIES])
    )
    defaults = {
        "reply": "",
        "condition": conditions[0],
        "probe": probes[0],
        "wording": 0,
        "sample": 0,
        "finish": Finish.STOP.value,
    }
    if task.layout.has_options and (ROTATION in table.given or task.settings.rotates_options):
        defaults[ROTATION] = 0
    else:
        table.frame = table.frame.drop(ROTATION, strict=False)
    key = key_of(table.frame)
    has_bad_cells = bool(table.faults)
    table.frame = table.frame.with_columns(
        pl.col(name).fill_null(default) for name, default in defaults.items()
    )
    table.frame = table.frame.with_columns(as_known(table.frame["id"], ids))
    remedy = f"Use the data's ids, such as {listing(ids.head(3))}"
    table.flag(
        ~pl.col("id").is_in(ids.implode()),
        "id",
        lambda cell: (f"'{shorten(cell)}' is not in the data", remedy),
    )
    if not has_bad_cells:  # a bad cell took its default above, and would seem to repeat
        table.flag_repeats(key, "Keep one reply, or tell them apart by condition, probe or sample")
    for warning in table.warnings:
        logging.getLogger("folkways").warning("%s", warning.message)
    table.raise_faults()
    return table.frame.select(*key, "reply", "finish", "reason")


def fill_absent(keys: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """Each key with its reply from a file. A key with none is an `error`."""
    rows = keys.join(given, on=key_of(keys), how="left", maintain_order="left")
    is_absent = pl.col("finish").is_null()
    return rows.with_columns(
        pl.col("reply").fill_null(""),
        pl.col("finish").fill_null(Finish.ERROR.value),
        reason=pl.when(is_absent).then(pl.lit("the file has no reply for it")).otherwise("reason"),
    )
