"""Read replies that were made elsewhere, from a table or from the log of another tool."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from folkways.core.errors import Fault, InputError, TableError, unknown
from folkways.core.reply import Finish
from folkways.core.wording import listing, shorten
from folkways.data.dataset import Dataset
from folkways.data.harnesses import inspect_ai, lmms_eval, vlmevalkit
from folkways.data.harnesses.clues import Clues
from folkways.data.harnesses.log import Log
from folkways.data.harnesses.matching import match
from folkways.data.sisters import worldcuisines
from folkways.data.tables.ids import as_known
from folkways.data.tables.read import Table, convert_table, read_cells
from folkways.data.tables.schema import Column, Schema, TableOptions, column_name
from folkways.tasks.base import Task, asked_probes, conditions_of
from folkways.tasks.frames import OPTIONS, ROTATION, key_of

_FINISHES = {finish.value: finish.value for finish in Finish} | {"content_filter": "blocked"}
OWN_COLUMNS = ("reply", "condition", "probe", "wording", "sample", ROTATION, "finish")
"""The columns of a replies file that `--column` may name, beside `id`."""

Pairs = Sequence[tuple[str, str]]


def read_replies_file(
    path: Path, task: Task, options: TableOptions, named: Pairs = ()
) -> Table | Log:
    """Read a table of replies as text, or the log of another tool. `named` is --replies-column."""
    schema = _schema(task, options, named)
    if inspect_ai.is_log(path):
        return inspect_ai.read_log(path)
    # Whoever names the reply with --column describes a table of their own.
    if "reply" in dict(options.columns) and "reply" not in dict(named):
        return read_cells([path], schema)
    if lmms_eval.is_log(path):
        return lmms_eval.read_log(path)
    table = read_cells([path], replace(schema, dialects=[*schema.dialects, vlmevalkit.SHEET]))
    return vlmevalkit.as_log(path, table) if table.dialect is vlmevalkit.SHEET else table


def table_of_log(
    log: Log, task: Task, items: Dataset, options: TableOptions, named: Pairs
) -> Table:
    """Give each reply of a log the id of its item. Raises `TableError` unless that is sure."""
    if log.task and log.task != task.name:
        problem = f"this is a log of the task {log.task}, and not of {task.name}"
        raise TableError([Fault(log.file, problem, f"Run folkways score {log.task}")])
    of_data = {column.name for column in task.columns}
    shared = [pair for pair in _own_pairs(options) if pair[0] not in of_data]
    # A sheet repeats the data's columns. One beyond those that has a name of ours is meant so.
    added = [name for name in log.fields if column_name(name) not in items.given]
    own = [(column_name(name), name) for name in added if column_name(name) in OWN_COLUMNS]
    fields = dict([*own, *shared, *named])
    id_field = fields.pop("id", None)
    log = log.with_fields(fields)

    items_options = items.frame[OPTIONS] if task.layout.has_options else None
    clues = Clues(log.frame, items.frame, items_options, task.columns)
    ids, warnings = match(log, items, clues, id_field, dict(options.columns).get("id"))
    return Table(log.replies().with_columns(id=ids), warnings=[*log.warnings, *warnings])


def _own_pairs(options: TableOptions) -> Pairs:
    return [pair for pair in options.columns if pair[0] in OWN_COLUMNS]


def _schema(task: Task, options: TableOptions, named: Pairs) -> Schema:
    their_ids = [theirs for ours, theirs in options.columns if ours == "id"]
    columns = (
        Column("id", required=True, aliases=(*their_ids, "u_id", "item_id")),
        Column("reply", "verbatim", required=True, may_be_empty=True, aliases=("pred",)),
        Column("condition", "label", labels={name: name for name in conditions_of(task)}),
        Column("probe", "label", labels={name: name for name in asked_probes(task)}),
        Column("wording", "integer"),
        Column("sample", "integer"),
        Column("finish", "label", aliases=("finish_reason",), labels=_FINISHES),
        Column("reason"),
        *([Column(ROTATION, "integer")] if task.layout.has_options else []),
    )
    known = [column.name for column in columns if column.name in ("id", *OWN_COLUMNS)]
    for ours, times in Counter(ours for ours, _ in named).items():
        if ours not in known:
            raise unknown("column in --replies-column OURS=THEIRS", ours, known)
        if times > 1:
            raise InputError(f"--replies-column names {ours} twice. Keep one.")
    pairs = [*named, *(pair for pair in _own_pairs(options) if pair[0] not in dict(named))]
    option = "--replies-column" if named else "--column"
    options = replace(options, columns=pairs, column_option=option)
    return Schema(columns, options, [worldcuisines.REPLIES])


def checked_replies(
    path: Path, table: Table, task: Task, ids: pl.Series, options: TableOptions
) -> pl.DataFrame:
    """The key, `reply`, `finish` and `reason` of each row. Raises `TableError`."""
    conditions = list(conditions_of(task))
    probes = asked_probes(task)
    table = convert_table(table, _schema(task, options, ()), str(path))
    if "finish" not in table.given:
        table.frame = vlmevalkit.with_failures(table.frame)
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
