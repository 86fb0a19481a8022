"""A run arranged as its report shows it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from folkways.core.metric import WORDING_SPREAD, Lag, Metric
from folkways.core.reply import Outcome
from folkways.reporting.shown import is_miss, pictured_items
from folkways.stats.slices import columns_in
from folkways.storage.data_folder import Row
from folkways.storage.folder import Run
from folkways.tasks.declarations import PublishedScore
from folkways.tasks.registry import find_task, task_names

_MOST_VALUES = 8
# What guessing scores differs so much between these slices that a score alone would mislead.
_CHARTED_WITH_BASELINES = ("pairing",)
_RESULT_OF_SCORE = {None: "not scored", 0: "wrong", 1: "right"}

Confusion = dict[tuple[str, str | None], int]
"""Counts by true label and answer."""


class ChartGroup(NamedTuple):
    """One value of a chart's column, such as a country, with its metric in each series."""

    name: str
    rows: list[Metric]


@dataclass(frozen=True)
class Chart:
    """The headline metric, sliced by one column."""

    column: str
    series: list[str]
    """The conditions, and perhaps the baselines."""
    groups: list[ChartGroup]
    """Best first."""


class PublishedPair(NamedTuple):
    theirs: PublishedScore
    ours: Metric | None


@dataclass(frozen=True)
class RunView:
    """What the templates know as `view`. A task's own templates use it too."""

    run: Run
    with_media: bool

    def context(self) -> dict[str, object]:
        """Give the names that a task's templates may use."""
        record = self.run.record
        is_judged = record.layout.is_judged
        return {"view": self, "record": record, "results": self.run.results, "is_judged": is_judged}

    @property
    def headline(self) -> Metric:
        return self.run.results.headline

    @property
    def conditions(self) -> list[str]:
        return self.run.record.settings.conditions

    @property
    def lags(self) -> list[Lag]:
        """The cultures that lag under the headline's probe and condition."""
        wanted = (self.headline.probe, self.headline.condition)
        return [lag for lag in self.run.results.lagging if (lag.probe, lag.condition) == wanted]

    @property
    def slice_lags(self) -> list[Lag]:
        """The same for the values of other columns, such as regions."""
        wanted = (self.headline.probe, self.headline.condition)
        lags = self.run.results.lagging_slices
        return [lag for lag in lags if (lag.probe, lag.condition) == wanted]

    def rows(self, name: str, column: str | None = None, probe: str | None = None) -> list[Metric]:
        """List a metric under each condition, and then for each baseline.

        It is overall, or else sliced by `column`. The probe is the headline's by default.
        """
        columns = columns_in([column]) if column else []
        wanted = (name, probe or self.headline.probe, columns)
        metrics = self.run.results.metrics
        return [row for row in metrics if (row.name, row.probe, list(row.slice)) == wanted]

    def figure(self, name: str, culture: str | None = None) -> Metric | None:
        """Find a metric under the headline's probe and condition, overall or for one culture."""
        where = {self.run.record.layout.culture: culture} if culture else {}
        return self.find(name, self.headline.probe, self.headline.condition, where)

    def find(
        self, name: str, probe: str, condition: str | None, where: Any = (), /, **more: str
    ) -> Metric | None:
        """Find a metric for exactly one slice, given as a mapping, as keywords, or as both."""
        wanted_slice = dict(where, **more)
        return self._index.get((name, probe, condition, frozenset(wanted_slice.items())))

    def slice_values(self, column: str, **where: str) -> list[str]:
        """List the values of a column that some metric is sliced by, within the slice `where`."""
        slices = (row.slice for row in self.run.results.metrics if column in row.slice)
        return sorted({found[column] for found in slices if where.items() <= found.items()})

    @cached_property
    def _index(self) -> dict[tuple[object, ...], Metric]:
        return {
            (row.name, row.probe, row.condition, frozenset(row.slice.items())): row
            for row in self.run.results.metrics
        }

    def is_five_point(self, row: Metric | None) -> bool:
        """Say whether a metric is on the scale of 1 to 5."""
        if not row:
            return False
        layout = self.run.record.layout
        name = row.name
        if name in self.run.results.ratings:
            return True
        # One that compares cultures, such as country_gap, is on the scale of its probe's headline.
        if name.startswith(f"{layout.culture}_") or name.endswith(("_gap", WORDING_SPREAD)):
            name = layout.headline_of(row.probe)
        return name in self.run.results.ratings

    is_rating = is_five_point  # as the templates of version 0.1 call it

    def published(self) -> list[PublishedPair]:
        """Pair the paper's scores with ours, if this run is on all of the paper's data."""
        record = self.run.record
        headline = self.headline
        is_partial = record.settings.limit or self.run.results.skipped
        if is_partial or record.task not in task_names() or headline.condition != "image":
            return []
        return [
            PublishedPair(theirs, self.find(headline.name, headline.probe, "image", theirs.where))
            for theirs in find_task(record.task).about.published_scores
            if theirs.data == record.data.name
        ]

    def spanning(self) -> list[Metric]:
        """List the overall metrics that span conditions."""
        return [row for row in self.run.results.metrics if row.condition is None and not row.slice]

    def table(self, probe: str) -> dict[str, dict[str | None, Metric]]:
        """Arrange every overall metric of a probe, by name and then by condition."""
        stratify_by = self.run.record.layout.stratify_by
        table: dict[str, dict[str | None, Metric]] = {}
        for row in self.run.results.metrics:
            columns = [name for name in row.slice if name != stratify_by]
            # A label's F1 is stored as a slice, but is computed from all the items.
            is_overall = not columns or (row.name == "f1" and columns == ["label"])
            if row.probe == probe and row.condition and is_overall:
                title = " ".join([row.name, *row.slice.values()])
                table.setdefault(title, {})[row.condition] = row
        return table

    def charts(self) -> Iterator[Chart]:
        """Yield a chart of the headline metric for each column that the run is sliced by."""
        layout = self.run.record.layout
        for column in [*layout.slices, *layout.crossings, "wording"]:
            rows = [row for row in self.rows(self.headline.name, column) if row.value is not None]
            if column not in _CHARTED_WITH_BASELINES:
                rows = [row for row in rows if not row.is_baseline]
            if rows:
                yield _chart(column, rows)

    def confusions(self) -> dict[tuple[str, str], Confusion]:
        """Return the confusion matrix of each probe and condition that has one."""
        probes = self.run.record.layout.metrics
        tables: dict[tuple[str, str], Confusion] = {
            (probe, condition): {} for probe in probes for condition in self.conditions
        }
        for cell in self.run.results.confusion:
            tables[cell.probe, cell.condition][cell.label, cell.answer] = cell.count
        return {key: table for key, table in tables.items() if table}

    def by_culture(self, rate: str) -> list[Metric]:
        """List a rate, such as of refusals, for the cultures where it is above 0, highest first."""
        rows = self.rows(rate, self.run.record.layout.culture)
        affected = [row for row in rows if row.condition == self.headline.condition and row.value]
        return sorted(affected, key=lambda row: -(row.value or 0))

    def failures(self) -> list[Row]:
        """Count the requests by outcome, for each culture in which some got no answer."""
        culture = self.run.record.layout.culture
        outcomes = self.run.replies.select("id", "outcome")
        outcomes = outcomes.join(self.run.items.select("id", culture), on="id")
        counts = {kind.value: (pl.col("outcome") == kind.value).sum() for kind in Outcome}
        table = outcomes.group_by(culture=culture).agg(requests=pl.len(), **counts)
        return table.filter(pl.col("answered") < pl.col("requests")).sort("culture").to_dicts()

    @cached_property
    def items(self) -> list[Row]:
        """The items that have thumbnails, as `with_replies` gives them."""
        return self.with_replies(pictured_items(self.run))

    def with_replies(self, shown: pl.DataFrame) -> list[Row]:
        """List items with their own columns and `_replies`, `_values` and `_thumbnails`."""
        replies = self.run.replies.join(shown, on="id", how="semi", maintain_order="left")
        replies = replies.with_columns(is_miss=is_miss(self.run))
        replies_by_id: dict[str, list[Row]] = {}
        for reply in replies.to_dicts():
            reply["result"] = self._result(reply)
            replies_by_id.setdefault(reply["id"], []).append(reply)

        thumbnails = self.run.thumbnails if self.with_media else {}
        items = shown.to_dicts()
        for item in items:
            item["_replies"] = replies_by_id.get(item["id"], [])
            item["_values"] = _commonest_values(item["_replies"], self.conditions[0])
            item["_thumbnails"] = thumbnails.get(item["id"], [])
        return items

    def groups(self) -> list[list[Row]]:
        """Group the items shown, so that those of a pair or a set stand side by side."""
        layout = self.run.record.layout
        groups: dict[tuple[object, ...], list[Row]] = {}
        for item in self.items:
            column = layout.group if item[layout.group] else "id"
            stratum = item.get(layout.stratify_by or "")
            groups.setdefault((stratum, column, item[column]), []).append(item)
        return list(groups.values())

    def _result(self, reply: Row) -> str:
        """Choose the tag that a reply is shown with."""
        score = reply["score"]
        if reply["outcome"] != Outcome.ANSWERED:
            return str(reply["outcome"])
        if score is None and isinstance(reply["answer"], list):
            return "listed"
        headline = self.run.record.layout.headline_of(reply["probe"])
        if score is not None and headline in self.run.results.ratings:
            return f"{score:g} of 5"
        return _RESULT_OF_SCORE.get(score, "partly right")


def _chart(column: str, rows: list[Metric]) -> Chart:
    by_value: dict[str, list[Metric]] = {}
    for row in rows:
        by_value.setdefault(" · ".join(row.slice.values()), []).append(row)
    groups = [ChartGroup(name, own_rows) for name, own_rows in by_value.items()]
    groups.sort(key=lambda group: (group.rows[0].value or 0, group.rows[0].n), reverse=True)
    series = list(dict.fromkeys(str(row.condition) for row in rows))
    return Chart(" and ".join(columns_in([column])), series, groups)


def _commonest_values(replies: list[Row], condition: str) -> list[tuple[str, int]]:
    """Count the values that an item's replies list under one condition."""
    counts: Counter[str] = Counter()
    for reply in replies:
        if reply["result"] == "listed" and reply["condition"] == condition:
            counts.update(reply["answer"])
    return counts.most_common(_MOST_VALUES)
