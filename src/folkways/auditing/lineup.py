"""The runs of one of a plan's tasks whose figures compare, and those figures side by side."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from folkways.auditing.traits import Traits
from folkways.comparison.corrected import corrected_rows, variance_of
from folkways.comparison.pairing import MeasureKey, make_side, measures_of, task_of
from folkways.comparison.ranks import how_it_is_measured, other_differences
from folkways.core.metric import CORRECTED, OF_SKILL, Metric
from folkways.core.wording import percent
from folkways.data.dataset import Dataset
from folkways.stats.measure import Measure
from folkways.stats.panel import Figures, Panel, Unpaired, panels_of
from folkways.storage.folder import Run
from folkways.tasks.unanswered import IS_REFUSED, IS_UNREAD, NOTABLE_SHARE, share_of

ByCulture = dict[str | None, Figures]
"""The overall figures are under None."""


@dataclass(frozen=True)
class Member:
    """One run of an audit."""

    task: str
    """The name of the task's folder."""
    model: str
    """As the page names it."""
    traits: Traits
    run: Run
    dataset: Dataset | None
    """The whole data set, if the task has right answers."""


@dataclass(frozen=True)
class Lineup:
    """Runs on the same data, under the same condition and judge. Their samples may differ."""

    name: str
    members: list[Member]

    def only(self, places: Sequence[int]) -> "Lineup":
        if list(places) == list(range(len(self.members))):
            return self  # with the figures that it has worked out
        return replace(self, members=[self.members[at] for at in places])

    @property
    def runs(self) -> list[Run]:
        return [member.run for member in self.members]

    @property
    def headline(self) -> Metric:
        return self.runs[0].results.headline

    @property
    def culture(self) -> str:
        return self.runs[0].record.layout.culture

    @property
    def metric(self) -> str:
        return CORRECTED if self._corrected else self.headline.name

    @property
    def is_five_point(self) -> bool:
        return self.metric in self.runs[0].results.ratings

    @property
    def scale(self) -> tuple[float, float]:
        """What 0 and 1 among `figures` are reported as."""
        return (0, 1) if self._corrected else self._measures[0][self.headline.name].scale

    @property
    def span(self) -> float:
        return self.scale[1] - self.scale[0]

    @cached_property
    def figures(self) -> ByCulture:
        """The headline, as people's verdicts corrected it if they did so for every run."""
        return self._corrected or self._panels(self.headline.name)

    @cached_property
    def skill(self) -> ByCulture:
        """Where there are labels, a figure that no preference among them can raise."""
        return next(filter(None, map(self._panels, OF_SKILL)), {})

    def limits(self) -> Iterator[str]:
        """Say what else than the models could be behind a difference in `figures`."""
        overall = self.figures[None]
        wordings = overall.wordings if isinstance(overall, Panel) else 1
        if wordings > 1:
            yield f"The {wordings} wordings of the prompt are taken as a sample of all wordings."
        else:
            yield "It holds only for the prompt as it was worded here."
        if self.runs[0].record.layout.is_judged and not self._corrected:
            yield "The judge's own verdicts are used, and it may favour one way of answering."
        if differences := other_differences(self.runs):
            yield differences
        shares = [self._unanswered(run) for run in self.runs]
        if max(shares) - min(shares) >= NOTABLE_SHARE:
            yield (
                f"From {percent(min(shares))} to {percent(max(shares))} of a model's replies are "
                "refusals or hold no answer. They count as wrong, so a model can gain by guessing."
            )
        if not all(run.results.complete for run in self.runs):
            yield "Some requests ended in an error, so repeat the audit before you quote it."

    def _unanswered(self, run: Run) -> float:
        rows = run.replies.filter(probe=self.headline.probe, condition=self.headline.condition)
        return float(rows.select(share_of(IS_REFUSED | IS_UNREAD)).item())

    def _panels(self, name: str) -> ByCulture:
        if not all(name in measures for measures in self._measures):
            return {}
        return dict(panels_of([measures[name] for measures in self._measures], self.culture))

    @cached_property
    def _measures(self) -> list[dict[str, Measure]]:
        """Each run's measures by name, on the items that every run has."""
        # Only a sample's record says how large each culture is, which the weights need.
        base = next((run for run in self.runs if run.record.data.population), self.runs[0])
        for run in self.runs:
            base = replace(
                base, items=base.items.filter(pl.col("id").is_in(run.items["id"].implode()))
            )
        task = task_of(base)
        cell = (self.headline.probe, str(self.headline.condition))
        names = (self.headline.name, *OF_SKILL)
        found = (measures_of(task, make_side("", run, base, task)) for run in self.runs)
        return [
            {name: own[key] for name in names if (key := MeasureKey(*cell, name)) in own}
            for own in found
        ]

    @cached_property
    def _corrected(self) -> ByCulture:
        """The corrected figures. They are of a run's whole sample, so the samples must agree."""
        if not all(run.items["id"].equals(self.runs[0].items["id"]) for run in self.runs):
            return {}
        by_run = [
            {
                row.slice.get(self.culture): row
                for row in corrected_rows(run, self.headline.condition)
            }
            for run in self.runs
        ]
        shared = [name for name in by_run[0] if all(name in rows for rows in by_run)]
        return {name: _unpaired([rows[name] for rows in by_run]) for name in shared}


def lineups_of(members: Sequence[Member]) -> list[Lineup]:
    """Sort an audit's runs into lineups. Those with no score are in none."""
    by_task: dict[str, dict[Hashable, list[Member]]] = {}
    for member in members:
        run = member.run
        if not run.record.layout.stratify_by and run.results.headline.value is not None:
            alike = by_task.setdefault(member.task, {})
            alike.setdefault(how_it_is_measured(run), []).append(member)
    return [
        Lineup(task if len(alike) == 1 else f"{task}+{number}", own)
        for task, alike in by_task.items()
        for number, own in enumerate(alike.values(), 1)
    ]


def _unpaired(rows: Sequence[Metric]) -> Unpaired:
    values = np.array([row.value for row in rows], float)
    variances = np.array([variance_of(row) for row in rows])
    return Unpaired(values, variances, min(r.n for r in rows), min(r.clusters for r in rows))
