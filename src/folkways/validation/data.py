"""`check`: everything that is wrong or suspect in a data set, with no model."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

import polars as pl

from folkways.config.base import Unused
from folkways.config.groups import DataConfig
from folkways.config.measuring import CheckConfig
from folkways.core.errors import Fault, TableError
from folkways.core.metric import BLANK
from folkways.core.problem import Problem
from folkways.core.wording import count, listing
from folkways.data.countries import country_code, country_names
from folkways.data.dataset import Dataset
from folkways.data.tables.schema import FILE, ROW
from folkways.loading.items import load_whole, subtitled, unused_by_source, unused_by_task
from folkways.loading.leaks import find_leaks, has_norms
from folkways.loading.tasks import open_task
from folkways.models.base import ModelSettings
from folkways.stats.gaps import MIN_CLUSTERS
from folkways.stats.measure import CLUSTER
from folkways.tasks.base import Task
from folkways.validation.drafts import card_problems, draft_columns
from folkways.validation.results import CheckResult

# How like a country's name a misspelling must be, from 0 to 1, for that name to be suggested.
_CLOSE_SPELLING = 0.8


def check_data(config: CheckConfig) -> CheckResult:
    """Load a data set and list its problems. A table that cannot be read is a result too."""
    task = open_task(config.asking.task)
    try:
        dataset = subtitled(task, _load(task, config.dataset), config.dataset.table.encoding)
    except TableError as error:
        problems = [fault.as_problem() for fault in error.faults]
        return CheckResult(items=error.rows, problems=problems)
    config = config.drop_unused(_unused(config, task, dataset))

    culture = task.layout.culture
    unreadable = dataset.unreadable()
    readable = dataset.keep(~dataset.showing(list(unreadable)))
    problems = [
        *_unreadable_files(dataset, unreadable, config.dataset.skip_missing),
        *dataset.warnings,
        *task.lint(dataset),
        *_duplicate_files(readable),
        *_culture_problems(dataset.frame, culture),
        *card_problems(dataset, task),
    ]
    if config.against:
        # The options for reading a table are about DATA. The other set is read as it is.
        other = DataConfig(data=config.against, allow_urls=config.dataset.allow_urls)
        problems += find_leaks(task, dataset, other, config.embedder, ModelSettings())
    return CheckResult(
        items=len(dataset.frame),
        cultures=dict(sorted(Counter(dataset.frame[culture]).items())),
        missing=_missing_files(dataset, task),
        problems=problems,
    )


def _unused(config: CheckConfig, task: Task, dataset: Dataset) -> Unused:
    unused = unused_by_source(dataset.source) | unused_by_task(task)
    if not (config.against and has_norms(dataset.frame)):
        unused["embedder"] = "no norms are compared with those of --against"
    return unused


def _load(task: Task, config: DataConfig) -> Dataset:
    """Load every item. Absent files alone do not stop the other checks."""
    columns = draft_columns(task, config.data)
    try:
        return load_whole(task, config, needs_media=True, columns=columns)
    except TableError as error:
        if any(fault.kind != "missing_media" for fault in error.faults):
            raise
    return load_whole(task, config.updated(skip_missing=True), needs_media=True, columns=columns)


def _missing_files(dataset: Dataset, task: Task) -> list[dict[str, str | None]]:
    """List each absent file once, with the columns that say where it can be got."""
    absent = [reference for reference in dataset.references() if reference not in dataset.media]
    missing = []
    for column in dataset.media_columns:
        rows = dataset.frame.filter(pl.col(column).is_in(absent))
        rows = rows.unique(column, keep="first", maintain_order=True)
        missing += task.layout.located(rows).select(column, *task.layout.locators).to_dicts()
    return missing


def _unreadable_files(
    dataset: Dataset, reasons: dict[str, str], skip_missing: bool
) -> Iterator[Problem]:
    """Yield a problem for each cell that names one of the files in `reasons`."""
    remedy = "Supply a readable file, or pass --media-root DIR or --skip-missing"
    for item in dataset.keep(dataset.showing(list(reasons))).items():
        for column in dataset.media_columns:
            if reason := reasons.get(item[column]):
                kind = "unreadable_media" if item[column] in dataset.media else "missing_media"
                fault = Fault(item[FILE], reason, remedy, item[ROW], column, kind, (item["id"],))
                yield fault.as_problem("warning" if skip_missing else "error")


def _duplicate_files(dataset: Dataset) -> Iterator[Problem]:
    """Find files with the same content under different names."""
    names_by_hash: dict[str, list[str]] = {}
    for reference in dataset.references():
        names_by_hash.setdefault(dataset.media[reference].digest(), []).append(reference)
    copies = [names for names in names_by_hash.values() if len(names) > 1]
    if copies:
        shown = dataset.showing([name for names in copies for name in names])
        message = (
            f"The same file stands under several names in {count(len(copies), 'case')}, such "
            f"as {listing(copies[0], 3)}. Use one name, or their items count as independent."
        )
        ids = dataset.frame.filter(shown)["id"].to_list()
        yield Problem(kind="duplicate_picture", ids=ids, message=message)


def _culture_problems(items: pl.DataFrame, culture: str) -> Iterator[Problem]:
    """Find names that are no country's, and cultures with too few items to compare."""
    groups = items.group_by(culture).agg("id", pl.col(CLUSTER).n_unique()).sort(culture).rows()
    for name, ids, _ in groups:
        if culture == "country" and name != BLANK and not country_code(name):
            close = get_close_matches(name, country_names(), n=1, cutoff=_CLOSE_SPELLING)
            hint = f" Is it {close[0]}?" if close else ""
            message = f"'{name}' is not a country's name, so it is kept as typed.{hint}"
            yield Problem(kind="unknown_country", ids=ids, message=message)
    if small := [name for name, _, clusters in groups if clusters < MIN_CLUSTERS]:
        message = (
            f"Fewer than {MIN_CLUSTERS} independent items, too few to compare: {listing(small)}."
        )
        yield Problem(kind="few_items", message=message)
