"""Several runs arranged for one page: leaderboards, what changed, and the map.

The map is the table with a row for each culture, and a column for each metric and model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from folkways.core.decision import Claim
from folkways.core.metric import CORRECTED, Metric
from folkways.core.reply import Outcome
from folkways.core.wording import metric_words
from folkways.reporting.contender import short_name
from folkways.reporting.findings import with_interval
from folkways.storage.data_folder import Row
from folkways.storage.folder import Run
from folkways.tasks.outcomes import REFUSAL_RATE, has_outcome

OVERALL = "overall"
REFERENCE_SEPARATOR = " · "
_ROUNDING_ERROR = 1e-9


@dataclass(frozen=True)
class Entry:
    """One model on one leaderboard."""

    model: str
    number: int
    """The number of its run's section on the page."""
    run: Run
    rank: int | None
    is_tied: bool

    @cached_property
    def headline(self) -> Metric:
        return self.run.results.headline

    @property
    def is_five_point(self) -> bool:
        return self.headline.name in self.run.results.ratings

    @property
    def place(self) -> str:
        """The rank as it is shown, such as "2 (tied)"."""
        if self.rank is None:
            return ""
        return f"{self.rank} (tied)" if self.is_tied else str(self.rank)

    def by_culture(self, name: str) -> dict[str, Metric]:
        """Find a metric for each culture and OVERALL, under the headline's probe and condition."""
        return self._by_name_and_culture.get(name, {})

    @cached_property
    def _by_name_and_culture(self) -> dict[str, dict[str, Metric]]:
        culture = self.run.record.layout.culture
        wanted = (self.headline.probe, self.headline.condition)
        found: dict[str, dict[str, Metric]] = {}
        for row in self.run.results.metrics:
            if (row.probe, row.condition) == wanted and set(row.slice) <= {culture}:
                found.setdefault(row.name, {})[row.slice.get(culture, OVERALL)] = row
        return found

    def in_words(self, metric: Metric) -> str:
        return with_interval(metric, self.is_five_point)

    def lags(self, culture: str) -> bool:
        """Say whether a culture lags behind another, under the headline's probe and condition."""
        wanted = (culture, self.headline.probe, self.headline.condition)
        lagging = self.run.results.lagging
        return any((lag.culture, lag.probe, lag.condition) == wanted for lag in lagging)

    def named_in(self, claims: Sequence[Claim], culture: str) -> list[str]:
        """List the kinds of the claims about a culture under the headline's probe and condition."""
        kinds = (
            claim.kind + (" on refusals" if claim.metric == REFUSAL_RATE else "")
            for claim in claims
            if claim.run == self.number
            and culture in claim.cultures
            and claim.probe in (None, self.headline.probe)
            and claim.condition in (None, self.headline.condition)
        )
        return list(dict.fromkeys(kinds))

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The replies under the headline's condition.

        Each has its item's `culture`, what the item `asks`, and its `truth`: the label or the
        references.
        """
        items = self.run.items
        layout = self.run.record.layout
        if layout.labels:
            truth = pl.col("label")
        elif items.schema.get("answers") == pl.List(pl.String):
            truth = pl.col("answers").list.join(REFERENCE_SEPARATOR)
        else:
            truth = pl.lit(None, pl.String)
        texts = [name for name in ("question", "description", "norm") if name in items.columns]
        asks = pl.coalesce(*texts, "id")
        facts = items.select("id", culture=layout.culture, asks=asks, truth=truth)

        replies = self.run.replies.filter(condition=self.headline.condition)
        replies = replies.select("id", "probe", "reply", "outcome", "answer", "score")
        return replies.join(facts, on="id", maintain_order="left")

    @cached_property
    def results_by_culture(self) -> dict[str, list[Row]]:
        """`rows` without the requests that failed, for each culture."""
        found: dict[str, list[Row]] = {}
        results = self.rows.filter(~has_outcome(Outcome.ERROR))
        # A card has no use for the lists of a run of values, which are many.
        if self.run.record.layout.stratify_by:
            results = results.select("culture", "outcome")
        for row in results.iter_rows(named=True):
            found.setdefault(row["culture"], []).append(row)
        return found

    def item_scores(self) -> pl.DataFrame:
        """Return each item's mean score on the headline's probe, with its first reply."""
        scored = self.rows.filter(probe=self.headline.probe).drop_nulls("score")
        items = scored.group_by("id", "culture", "asks", "truth", maintain_order=True)
        return items.agg(pl.mean("score"), pl.first("reply"))


@dataclass(frozen=True)
class Leaderboard:
    """Runs on the same items, under the same condition and judge."""

    name: str
    entries: list[Entry]
    caveat: str | None

    @property
    def first(self) -> Entry:
        return self.entries[0]

    @property
    def is_scored(self) -> bool:
        """Whether its runs can be better or worse. A run of values has only a diagnosis."""
        return not self.first.run.record.layout.stratify_by

    @property
    def ranked(self) -> list[Entry]:
        """The entries by rank, and then by their headline, highest first."""

        def order(entry: Entry) -> tuple[int, float]:
            rank = entry.rank or len(self.entries)
            return rank, -(entry.headline.value or 0)

        return sorted(self.entries, key=order)

    @property
    def metrics(self) -> list[str]:
        """The names of the metrics that the map shows for it."""
        names = [self.first.headline.name]
        if any(entry.by_culture(CORRECTED) for entry in self.entries):
            names.append(CORRECTED)
        return names

    def changes(self, entry: Entry) -> pl.DataFrame:
        """Find the items that `entry` scored otherwise than the first model, gains first."""
        before = self.first.item_scores()
        after = entry.item_scores().select("id", "score", "reply")
        both = before.join(after, on="id", suffix="_after", maintain_order="left")
        both = both.with_columns(change=pl.col("score_after") - pl.col("score"))
        changed = both.filter(pl.col("change").abs() > _ROUNDING_ERROR)
        return changed.sort("change", descending=True, maintain_order=True)


class MapColumn(NamedTuple):
    """One model's values of a metric."""

    entry: Entry
    by_culture: dict[str, Metric]


class MapSection(NamedTuple):
    """One metric of one leaderboard, with a column for each model."""

    title: str
    models: list[MapColumn]

    @property
    def cultures(self) -> set[str]:
        return {name for model in self.models for name in model.by_culture} - {OVERALL}

    @property
    def row_names(self) -> list[str]:
        return [OVERALL, *sorted(self.cultures)]


@dataclass(frozen=True)
class Overview:
    """What a report of several runs shows above the runs themselves."""

    leaderboards: list[Leaderboard]

    @classmethod
    def of_one(cls, run: Run) -> "Overview":
        name = short_name(run.results)
        return cls([Leaderboard(run.record.task, [Entry(name, 1, run, None, False)], None)])

    @property
    def entries(self) -> list[tuple[Leaderboard, Entry]]:
        return [(board, entry) for board in self.leaderboards for entry in board.entries]

    @property
    def in_order(self) -> list[Entry]:
        """The entries in the order in which their runs were given."""
        return sorted((entry for _, entry in self.entries), key=lambda entry: entry.number)

    @property
    def by_task(self) -> dict[str, list[tuple[Leaderboard, Entry]]]:
        """The entries of each task, in the order in which their runs were given."""
        found: dict[str, list[tuple[Leaderboard, Entry]]] = {}
        for board, entry in sorted(self.entries, key=lambda pair: pair[1].number):
            found.setdefault(entry.run.record.task, []).append((board, entry))
        return found

    def tasks_about(self, culture: str) -> list[str]:
        """List the tasks that have replies about a culture."""
        entries = [entry for entry in self.in_order if culture in entry.results_by_culture]
        return list(dict.fromkeys(entry.run.record.task for entry in entries))

    @cached_property
    def sections(self) -> list[MapSection]:
        """The map, from left to right."""
        sections = []
        for board in self.leaderboards:
            if not board.is_scored:
                continue
            for name in board.metrics:
                models = [MapColumn(entry, entry.by_culture(name)) for entry in board.entries]
                sections.append(MapSection(f"{board.name}: {metric_words(name)}", models))
        return sections

    @cached_property
    def cultures(self) -> list[str]:
        """The map's rows, after the overall one."""
        return sorted({name for section in self.sections for name in section.cultures})

    @property
    def countries(self) -> list[str]:
        """Those that get a card: the map's cultures, and the countries in a run of values."""
        countries = set(self.cultures)
        for _, entry in self.entries:
            for row in entry.run.results.metrics:
                if row.slice.get("dimension") == "nationality" and "context" in row.slice:
                    countries.add(row.slice["context"])
        return sorted(countries)
