"""Match a file of replies that were made elsewhere to a task's items."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from folkways.config.groups import DataConfig
from folkways.config.measuring import ScoreConfig
from folkways.core.errors import InputError
from folkways.core.problem import Problem
from folkways.core.reply import Finish
from folkways.data.dataset import Dataset
from folkways.data.harnesses.log import Log
from folkways.data.tables.schema import column_name
from folkways.evaluation import wordings
from folkways.evaluation.selection import ALL, choose, make_workload, open_evaluated_task
from folkways.evaluation.workload import Workload
from folkways.loading.items import load_items, load_whole, table_options, unused_by_source
from folkways.storage import folder
from folkways.storage.record import RunRecord
from folkways.storage.replies import (
    OWN_COLUMNS,
    checked_replies,
    fill_absent,
    read_replies_file,
    table_of_log,
)
from folkways.tasks.base import Task, asked_probes, conditions_of
from folkways.tasks.frames import KEY, OPTIONS, REPLY, ROTATION, key_of


def load(config: ScoreConfig) -> tuple[ScoreConfig, Workload, pl.DataFrame]:
    """Load the items and the replies. An item that lacks its reply gets an error in its place.

    The config comes back with what the file shows of how its options were offered.
    """
    config = _with_stored_labels(config)
    task = open_evaluated_task(config)
    options = table_options(config.dataset.table)
    words = {*conditions_of(task), *asked_probes(task), *Finish}
    of_replies = [pair for pair in options.labels if pair[0].lower() in words]
    of_data = [pair for pair in options.labels if pair not in of_replies]
    data = _for_the_data(config.dataset, task)
    items = load_items(task, data, needs_media=False, labels_for_others=of_replies)
    options = replace(options, labels_for_others=of_data)
    if "sheet" not in unused_by_source(items.whole.source):  # it is the data's sheet
        options = replace(options, sheet=None)
    named = [(column_name(ours), theirs) for ours, theirs in config.replies_column]
    table = read_replies_file(config.replies, task, options, named)
    doubts: list[Problem] = []
    if isinstance(table, Log):
        config = _with_logged_settings(config, table)
        task = open_evaluated_task(config)
        every = _of_every_country(items.whole, task, data)
        table = table_of_log(table, task, every, options, named)
        doubts, table.warnings = table.warnings, []  # these are kept with the results
    ids = pl.concat([items.whole.frame["id"], pl.Series(items.whole.left_out, dtype=pl.String)])
    given = checked_replies(config.replies, table, task, ids, options)
    if ROTATION in given.columns:
        _require_possible_rotations(given, items.whole.frame)
        config = config.updated(rotate_options=True)
        task = open_evaluated_task(config)

    conditions = _held("condition", config.asking.condition, list(conditions_of(task)), given)
    probes = _held("probe", config.asking.probe, asked_probes(task), given)
    workload = make_workload(task, items, conditions, probes, config)
    workload = replace(workload, wordings=given["wording"].n_unique())
    workload = replace(workload, warnings=[*workload.warnings, *doubts])
    keys = _keys_to_score(workload, given)
    if workload.wordings > 1:
        workload = replace(workload, warnings=[*workload.warnings, *wordings.about_replies(keys)])
    return config, workload, fill_absent(keys, given)


def run_behind(replies: Path) -> RunRecord | None:
    """Find the record of the run whose own replies these are, if they are a run's."""
    return folder.stored_record(replies.parent) if replies.name == folder.REPLIES else None


def _with_stored_labels(config: ScoreConfig) -> ScoreConfig:
    """Read a run's own replies under the labels that it showed."""
    source = run_behind(config.replies)
    if source is None or config.asking.option_labels:
        return config
    return config.updated(option_labels=source.settings.model_dump().get("option_labels"))


def _with_logged_settings(config: ScoreConfig, log: Log) -> ScoreConfig:
    """Take the model's name and the options' labels from a log, unless they are given."""
    if log.model and not config.model:
        config = config.updated(model=log.model)
    if log.option_labels and not config.asking.option_labels:
        config = config.updated(option_labels=log.option_labels)
    return config


def _of_every_country(whole: Dataset, task: Task, config: DataConfig) -> Dataset:
    """A log counts the items that --country leaves out too."""
    if not whole.left_out:
        return whole
    return load_whole(task, config.updated(country=None), needs_media=False)


def _require_possible_rotations(given: pl.DataFrame, items: pl.DataFrame) -> None:
    options = items.select("id", options=pl.col(OPTIONS).list.len())
    beyond = given.join(options, on="id").filter(pl.col(ROTATION) >= pl.col("options"))
    if len(beyond):
        item, rotation, number = beyond.select("id", ROTATION, "options").row(0)
        raise InputError(
            f"A reply to {item} has the rotation {rotation}, but that question has {number} "
            "options. Rotations count from 0."
        )


def _for_the_data(config: DataConfig, task: Task) -> DataConfig:
    """Leave out the pairs of --column that are about the replies file."""
    only_in_replies = set(OWN_COLUMNS) - {column.name for column in task.columns}
    pairs = [pair for pair in config.table.column if column_name(pair[0]) not in only_in_replies]
    return config.updated(column=pairs)


def _held(what: str, asked: list[str], known: Sequence[str], given: pl.DataFrame) -> list[str]:
    """The conditions or probes that the file holds, or those of them that were asked for."""
    held = set(given[what].unique())
    chosen = choose(what, asked or [ALL], known)
    absent = set(chosen) - held
    if asked and ALL not in asked and absent:
        raise InputError(f"The replies file holds nothing for the {what} {min(absent)}.")
    return [name for name in chosen if name in held]


def _keys_to_score(workload: Workload, given: pl.DataFrame) -> pl.DataFrame:
    """The file's own keys and the absent ones, in the order in which a run would have them."""
    key = key_of(given)
    keys = given.select(key).filter(
        pl.col("condition").is_in(workload.conditions), pl.col("probe").is_in(workload.probes)
    )
    positions = workload.dataset.frame.select("id").with_row_index("_position")
    keys = pl.concat([keys, *_absent_keys(workload, keys)]).join(positions, on="id")
    keys = keys.sort(
        "_position",
        pl.col("condition").cast(pl.Enum(workload.conditions)),
        pl.col("probe").cast(pl.Enum(workload.probes)),
        *key[KEY.index("wording") :],
    )
    return keys.select(key).with_row_index(REPLY)


def _absent_keys(workload: Workload, given: pl.DataFrame) -> list[pl.DataFrame]:
    """A key for each item that lacks a reply under a condition and probe where others have one."""
    cell = ["condition", "probe"]
    expected = workload.keys(samples=1).filter(wording=0).join(given.select(cell).unique(), on=cell)
    turn = [name for name in ("probe", ROTATION) if name in given.columns]
    held = given.select("id", "condition", *turn).unique()
    absent = []
    for condition in workload.declared_conditions:
        items = workload.dataset.frame.select(*dict.fromkeys(["id", *condition.once_per]))
        wanted = expected.filter(condition=condition.name).join(items, on="id")
        had = held.filter(condition=condition.name).join(items, on="id")
        lacking = wanted.join(had, on=[*condition.once_per, *turn], how="anti")
        absent.append(lacking.select(key_of(given)))
    return absent
