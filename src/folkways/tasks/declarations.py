"""The data that a task declares: its conditions, probes, layout, defaults and background."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import polars as pl

from folkways.data.dataset import Item
from folkways.tasks.metrics import ACCURACY, Baseline, MetricSpec, Setup
from folkways.text.prompts import Prompts


@dataclass(frozen=True)
class Condition:
    """What a model is shown of an item: its picture, for example, or nothing at all."""

    name: str
    media: bool = True
    """Whether the item's picture or clip is shown."""
    transcript: bool = False
    """Whether the clip's transcript is shown."""
    needs: Sequence[str] = ()
    """An item is left out if one of these columns is empty."""
    once_per: Sequence[str] = ("id",)
    """Of the items that agree in these columns, only the first is asked."""

    def applies(self, items: pl.DataFrame) -> pl.Expr:
        """Select the items that can be asked under this condition."""
        applies = pl.lit(True)
        for name in self.needs:
            if isinstance(items.schema[name], pl.List):
                applies &= pl.col(name).list.len().fill_null(0) > 0
            else:
                applies &= pl.col(name).is_not_null()
        return applies


@dataclass(frozen=True)
class Probe:
    """One of the questions that a task asks about each item, and what is measured on it."""

    name: str
    metrics: Sequence[MetricSpec] = (ACCURACY,)
    baselines: Sequence[Baseline] = ()
    leading: Sequence[str] = ()
    """Metrics to name before the others. The first that a run reports is the probe's headline."""
    judge: Literal["none", "model", "any", "values"] = "none"
    """Which judges can grade its replies: `match` and `nli` are no models. With "values" nothing
    is graded, and a model may sort the values that the replies list."""
    chooses: bool = False
    """Whether its answer is one of `Layout.labels`, or of the item's options."""
    wordings: int = 1
    """How many ways there are of asking it. `Task.ask` gets the number of one, from 0."""
    answer_modes: Sequence[str] = ("generate",)
    """With "likelihood", a local model may choose among `Task.choices`. With "prefill", it may
    go on from `prefill`. A run asks only the probes that have its mode."""
    prefill: Callable[[Prompts, Item], str] | None = None
    """Gives the start of the reply in that mode. `Task.read` gets what follows it."""
    conditions: Sequence[str] | None = None
    """The conditions that it is asked under. Default: all."""
    pools: Sequence[str] = ()
    """If given, it is not asked itself, and reports these probes' replies together."""
    costliest_reply: Callable[[pl.Expr], pl.Expr] | None = None
    """For a dry run: turns a unique text into the reply that gives the judge most to do."""

    def metric_names(self, setup: Setup) -> list[str]:
        """The metrics that such a run reports overall, with the headline first."""
        names = [spec.name for spec in self.metrics if spec.has_overall and spec.when(setup)]
        leading = [name for name in self.leading if name in names]
        return list(dict.fromkeys([*leading, *names]))

    def five_point_metrics(self) -> list[str]:
        return [spec.name for spec in self.metrics if spec.is_five_point]

    def wordings_under(self, condition: str, wanted: int) -> int:
        """In how many wordings it is asked under a condition. 0 leaves it out."""
        if self.conditions is not None and condition not in self.conditions:
            return 0
        return min(wanted, self.wordings)


@dataclass(frozen=True, eq=False)
class Layout:
    """What the columns of a task's items and scored replies mean."""

    culture: str = "country"
    """The column whose values are compared for gaps."""
    stratify_by: str | None = None
    """A column across whose values no figure is pooled."""
    source: str | None = None
    """A column, such as the show, of which a culture has only a few values. A culture lags only
    if that holds between their means."""
    group: str = "id"
    """Items with the same value in this column stand side by side in the report."""
    labels: Sequence[str] = ()
    """If answers are among these and the truth is in `label`, there is a confusion matrix."""
    scores: Sequence[str] = ("score",)
    """The columns of numbers that `Task.score` adds."""
    stored_columns: Sequence[str] = ()
    """Further columns that `Task.score` adds and that the run folder stores."""
    locators: Sequence[str] = ()
    """Columns that tell a user where to get an item's missing media."""
    located: Callable[[pl.DataFrame], pl.DataFrame] = lambda items: items
    """Amends those columns, for the list of missing files in `check`."""
    is_scored: pl.Expr = field(default_factory=lambda: pl.lit(True))
    """Selects the items that have what scoring needs."""
    further_slices: Callable[[pl.DataFrame], list[str]] = lambda items: []
    """Finds the columns of a table that are sliced on without being asked for."""
    values_named: Callable[[pl.DataFrame], pl.Series] | None = None
    """Where answers are lists: finds every mention of a value in the replies. The values are
    then described, and come to `Task.score` as the verdicts `VOCABULARY`."""
    has_options: bool = False
    """Whether the items' `OPTIONS` are shown under letters or numbers, and can be rotated."""
    derived_columns: Sequence[str] = ()
    """Columns that `Task.prepare` adds to the items, and that scoring needs."""

    @property
    def answers_are_lists(self) -> bool:
        return self.values_named is not None


@dataclass(frozen=True)
class Defaults:
    """The settings that a run takes where the user gives none."""

    samples: int = 1
    temperature: float = 0.0
    frames: int | None = None
    """Only a task that shows clips has frames."""
    has_scale: bool = False
    """Whether its rubric heeds `--scale`."""
    published: Mapping[str, object] = field(default_factory=dict)
    """The paper's settings, by the names of our options. `--protocol published` uses them."""
    prefill_prompts: str = ""
    """Further top-level keys, which are part of the prompts only under `--answer-mode prefill`."""


class PublishedScore(NamedTuple):
    """A paper's figure, which is shown only beside a run on all of the same data."""

    data: str
    where: dict[str, str]
    figure: str
    source: str


@dataclass(frozen=True)
class About:
    """What the report and `starter` need to know of a task."""

    deviations: Sequence[str] = ()
    """Where every run deviates from the paper."""
    paper_judge: str | None = None
    """The paper's judge, for the deviation of a run that has no model as its judge."""
    published_scores: Sequence[PublishedScore] = ()
    notes: Mapping[str, str] = field(default_factory=dict)
    """What a condition, baseline or metric means, where its name does not say."""
    starter: Path | None = None
    """A small table to try the task on. Its picture cells hold emoji, which are drawn."""
    item_template: str | None = None
    """Jinja that shows `item` in the report."""
    summary_template: str | None = None
    """Jinja that stands in the report for the score and its charts."""
