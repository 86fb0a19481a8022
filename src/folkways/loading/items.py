"""Load a task's items from their source, and select those that a command uses."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from folkways.config.base import Unused
from folkways.config.groups import DataConfig, TableConfig
from folkways.core.errors import InputError
from folkways.core.problem import Problem
from folkways.data.dataset import Dataset, sample_clusters, with_subtitles
from folkways.data.loader import MediaOptions, load_dataset
from folkways.data.sisters.names import dialects_of
from folkways.data.sources import Source, find_source
from folkways.data.tables.cells import Relabel
from folkways.data.tables.read import kind_of_file
from folkways.data.tables.schema import Column, TableOptions, column_name
from folkways.engine.cache import cache_file
from folkways.loading.languages import check_language, with_languages
from folkways.stats.clusters import merged
from folkways.stats.measure import CLUSTER
from folkways.tasks.base import Task, conditions_of
from folkways.tasks.language_gap import PARALLEL

STARTER = "starter"


@dataclass(frozen=True)
class Items:
    whole: Dataset
    selected: Dataset
    """What is left after --skip-missing and --limit."""
    skipped: dict[str, int]
    """How many items of each culture were left out for missing media."""


def load_items(
    task: Task,
    config: DataConfig,
    needs_media: bool,
    columns: Sequence[Column] | None = None,
    to_train: bool = False,
    labels_for_others: Relabel = (),
) -> Items:
    """Load the data set and select from it. `columns` stand in for the task's own."""
    needs_media = needs_media or config.skip_missing
    whole = load_whole(task, config, needs_media, columns, to_train, labels_for_others)
    log_warnings(whole.warnings)
    selected = subtitled(task, whole, config.table.encoding)
    culture = task.layout.culture

    skipped: Counter[str] = Counter()
    if config.skip_missing:
        is_missing = selected.showing(list(selected.unreadable()))
        skipped.update(selected.frame.filter(is_missing)[culture])
        selected = selected.keep(~is_missing)
        if selected.frame.is_empty():
            raise InputError(f"No item of {config.data} has readable media. Check --media-root.")

    if limit := config.sample.limit:
        seed = config.sample.seed if config.limit_seed is None else config.limit_seed
        selected = selected.keep(sample_clusters(selected.frame, CLUSTER, culture, limit, seed))
    return Items(whole, selected, dict(sorted(skipped.items())))


def load_whole(
    task: Task,
    config: DataConfig,
    needs_media: bool,
    columns: Sequence[Column] | None = None,
    to_train: bool = False,
    labels_for_others: Relabel = (),
) -> Dataset:
    """Read and validate every item, and give each its cluster."""
    if config.data == STARTER and task.about.starter:
        source = Source(STARTER, [task.about.starter], is_starter=True)
    elif config.data == STARTER and not Path(STARTER).exists():
        raise InputError(f"The task {task.name} has no starter set. Name a table of its items.")
    else:
        source = find_source(config.data, config.split, to_train)
        source = replace(source, may_have_subtitles=_shows_transcripts(task))
    media = MediaOptions(config.media_root, config.allow_urls, needs_media, config.skip_missing)
    media = replace(media, kept_downloads=cache_file().with_name("pictures"))
    options = table_options(config.table)
    options = replace(options, labels_for_others=labels_for_others, index_from=config.index_from)
    columns = _with_file_name(columns or task.columns)
    country = None if "country" in unused_by_task(task) else config.country
    dialects = dialects_of(task.name, config.media_root)
    dataset = load_dataset(source, columns, options, media, task.validate, country, dialects)
    items = dataset.frame
    check_language(config.language)
    if config.language:
        items = items.with_columns(pl.col("language").fill_null(config.language))
    items = with_languages(task.prepare(items))
    clusters = task.clusters(items)
    if items[PARALLEL].count():
        clusters = merged(clusters, items[PARALLEL])
    else:
        items = items.drop(PARALLEL)
    items = items.with_columns(clusters.alias(CLUSTER))
    return replace(dataset, frame=items, warnings=[*source.warnings, *dataset.warnings])


def _with_file_name(columns: Sequence[Column]) -> list[Column]:
    """Let the first media column be called `file_name`, as `build` and the hub's layout call it."""
    media = next((column for column in columns if column.kind in ("picture", "video")), None)
    if media is None or any("file_name" in (column.name, *column.aliases) for column in columns):
        return list(columns)
    aliased = replace(media, aliases=(*media.aliases, "file_name"))
    return [aliased if column is media else column for column in columns]


def subtitled(task: Task, dataset: Dataset, encoding: str | None) -> Dataset:
    """Fill missing transcripts from the subtitles beside the clips, if the task shows any."""
    return with_subtitles(dataset, encoding) if _shows_transcripts(task) else dataset


def _shows_transcripts(task: Task) -> bool:
    return any(condition.transcript for condition in conditions_of(task).values())


def table_options(config: TableConfig) -> TableOptions:
    columns = [(column_name(ours), theirs) for ours, theirs in config.column]
    return TableOptions(columns, config.label, config.sheet, config.encoding)


def unused_by_task(task: Task) -> Unused:
    """Find the options for reading items that mean nothing in this task's table."""
    unused = {}
    if not any(column.name == "country" for column in task.columns):
        unused["country"] = f"the items of {task.name} have no country"
    if not task.layout.has_options:
        unused["index_from"] = f"the answers of {task.name} are no numbers of options"
    return unused


def unused_by_tables(files: Sequence[Path]) -> Unused:
    """Find the options for reading a table that mean nothing in these files' formats."""
    try:
        kinds = set(map(kind_of_file, files))
    except OSError:  # reading the table will name the fault
        return {}
    unused = {}
    if "workbook" not in kinds:
        unused["sheet"] = "the table is no workbook"
    if "text" not in kinds:
        unused["encoding"] = "the table is no text file"
    return unused


def unused_by_source(source: Source, other_files: Sequence[Path] = ()) -> Unused:
    """The same for a data set. `other_files` are read with the same options."""
    unused = unused_by_tables([*source.files, *other_files])
    if source.may_have_subtitles:
        unused.pop("encoding", None)
    if source.split is None:
        unused["split"] = "the data is one table"
    if source.is_starter:
        unused["media_root"] = "the starter set's pictures are drawn"
    return unused


def log_warnings(problems: Sequence[Problem]) -> None:
    for problem in problems:
        logging.getLogger("folkways").warning("%s", problem.message)
