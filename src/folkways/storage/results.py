"""What a run, a comparison and an audit found: the objects returned, and their JSON files."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field, PrivateAttr, SerializeAsAny

from folkways.core.decision import Decision
from folkways.core.errors import unknown
from folkways.core.gate import GateVerdict
from folkways.core.metric import (
    Association,
    Confusion,
    Coverage,
    Diagnosis,
    Effect,
    Finding,
    Lag,
    Metric,
)
from folkways.core.problem import Problem
from folkways.core.spread import Spread
from folkways.notebook.panel import Displayed, Panel
from folkways.notebook.panels import audit_panel, comparison_panel, run_panel
from folkways.storage.analyses import Analysis, Suspects
from folkways.storage.home import Home
from folkways.storage.learned import Learned
from folkways.storage.record import FORMAT

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

NOT_WRITTEN = "not_written"
"""The kind of the warning that a repeat gave less than its folder holds."""


class ReaderInfo(BaseModel):
    """How a run's replies were read."""

    version: int = 1
    """Of the rules. Version 0.1 stored none, and had 1."""
    language_files: str | None = None
    """A hash of the user's own language files."""
    model: str | None = None
    """The model of --reader."""
    asked: int = 0
    """How many replies that model was given."""
    changed: int = 0
    """In how many of them it found a label, an option or a refusal."""


class Reused(BaseModel):
    """The tested model's replies that an earlier command had received."""

    count: int = 0
    oldest: datetime | None = None
    newest: datetime | None = None
    age: float | None = Field(None, exclude_if=lambda age: age is None)
    """Of the oldest when the run started, in seconds."""
    undated: int = Field(0, exclude_if=lambda number: not number)
    """How many of them version 0.1 cached, which kept no times."""


class Results(Displayed, BaseModel):
    """The figures of one run, as results.json holds them."""

    format: int = FORMAT
    task: str
    model: str
    name: str | None = None
    """What a plan calls the model."""
    deployment: str | None = None
    served_by: list[str] = []
    """The models that the server said it used."""
    complete: bool
    stopped_early: bool = False
    """Whether --stop-early ended it on a sample, as its gates were decided."""
    reused: Reused = Field(default_factory=Reused)
    items: int
    unscored: int = 0
    """Items that have no reference."""
    skipped: dict[str, int] = {}
    """Items left out by `--skip-missing`, by culture."""
    ratings: list[str] = []
    """The metrics that run from 1 to 5. All others are shares."""
    outcomes: dict[str, int] = {}
    reader: ReaderInfo = Field(default_factory=ReaderInfo)
    headline_metric: str | None = None
    """The name of the metric that leads. Version 0.1 stored none, and put its row first."""
    reference_language: str | None = Field(None, exclude_if=lambda name: name is None)
    """Where translations are paired: the language that `language_gap` is measured against."""
    metrics: list[Metric] = []
    confusion: list[Confusion] = []
    lagging: list[Lag] = []
    lagging_slices: list[Lag] = []
    """The same for regions, facets, languages and the columns of --gap-by."""
    diagnosis: dict[str, str] = {}
    """For `values`: what the model does with each dimension."""
    diagnosis_reasons: dict[str, Diagnosis] = {}
    findings: list[Finding] = []
    drawn_out: list[Association] = []
    coverage: list[Coverage] = []
    gates: list[GateVerdict] = []
    warnings: list[Problem] = []

    _home: Home = PrivateAttr(default_factory=Home)

    def metric(
        self, name: str, condition: str | None = None, probe: str | None = None, **where: object
    ) -> Metric:
        """Find one row, by default of the first condition and probe.

        For example `results.metric("accuracy", country="KE", year=2020)`. None is the slice of
        empty cells. If there is no such row, a `KeyError` lists the choices.
        """
        from folkways.notebook.lookup import find_metric

        return find_metric(self.metrics, name, condition, probe, where)

    def to_polars(self, table: str = "metrics") -> "pl.DataFrame":
        """Give the `metrics`, or the `replies` with their items, as a polars frame."""
        return _table_of_runs(table, [({}, self)])

    def to_pandas(self, table: str = "metrics") -> "pd.DataFrame":
        """Give a table of `to_polars` as a pandas frame. pandas must be installed."""
        from folkways.notebook.tables import as_pandas

        return as_pandas(self.to_polars(table))

    def __eq__(self, other: object) -> bool:
        """A run equals its repeat, though that took its replies from the cache."""
        if not isinstance(other, Results):
            return NotImplemented
        return super().__eq__(other.model_copy(update={"reused": self.reused}))

    def _panel(self) -> Panel:
        return run_panel(self)

    @property
    def headline(self) -> Metric:
        """The figure that leads: the headline metric of the first probe and condition."""
        return next(row for row in self.metrics if self.headline_metric in (None, row.name))

    @property
    def is_written(self) -> bool:
        """Whether these figures are in the run's folder."""
        return all(warning.kind != NOT_WRITTEN for warning in self.warnings)

    @property
    def passed(self) -> bool:
        """Whether the run is complete and cleared every gate."""
        return self.complete and all(gate.passed for gate in self.gates)


class Detection(BaseModel):
    """What a data set can show of two models' difference, before either is asked."""

    size: float
    clusters: dict[str, int]
    detectable: dict[str, float | None]
    """Both are overall, and for each culture. This is the least difference that it can show."""


class DryRun(Results):
    """What a run would do. It has no metrics, and nothing is written."""

    dry_run: bool = True
    requests: int
    cached: int
    to_ask: int
    judge_requests: int
    """At most. Equal answers are judged once, and cached verdicts are free."""
    estimated_cost: float | None
    example: str | None
    interval_width: dict[str, float | None]
    """For a score of one half: overall, and for each culture."""
    detection: Detection | None = Field(None, exclude_if=lambda found: found is None)
    clusters_needed: int | None = None
    can_detect: bool | None = None
    """Under --detect: whether the whole data has `clusters_needed`."""


class Difference(Metric):
    """`value` is the figure of `run` minus that of `against`, on the units that both scored."""

    run: str
    against: str
    against_condition: str
    p: float | None = Field()
    """For a slice, after Holm's correction across the metric's slices."""
    p_unadjusted: float | None
    run_value: float
    against_value: float
    wordings: int = 1
    """Over how many wordings of the prompt the test generalises."""
    clusters_needed: int | None = Field(None, exclude_if=lambda needed: needed is None)
    """Under --detect: how many it takes to find a difference of that size here."""
    spread: Spread | None = Field(None, exclude=True)


class Comparison(Displayed, BaseModel):
    """The differences between runs, as comparison.json holds them."""

    format: int = FORMAT
    task: str
    summary: list[str]
    """The findings in words."""
    differences: list[Difference]
    effects: list[Effect]
    warnings: list[Problem]
    complete: bool = True
    """Whether every run is."""
    gates: list[GateVerdict] = []
    passed: bool = True
    """Whether every run is complete and cleared every gate."""
    clusters_needed: int | None = None
    """Under --detect: how many it takes to find that difference in the headline figure."""
    decision: Decision | None = None
    learned: list[Learned] = Field([], exclude_if=lambda learned: not learned)
    """For each training and task, where tuned models are compared."""

    def to_polars(self, table: str = "differences") -> "pl.DataFrame":
        """Give the `differences` as a polars frame."""
        from folkways.notebook.tables import differences_table

        if table != "differences":
            raise unknown("table", str(table), ["differences"])
        return differences_table(self.differences)

    def to_pandas(self, table: str = "differences") -> "pd.DataFrame":
        """Give a table of `to_polars` as a pandas frame. pandas must be installed."""
        from folkways.notebook.tables import as_pandas

        return as_pandas(self.to_polars(table))

    def _panel(self) -> Panel:
        return comparison_panel(
            self.task, self.summary, self.differences, self.warnings, self.gates
        )


class Audit(Displayed, BaseModel):
    """The runs of one plan, as audit.json holds them."""

    format: int = FORMAT
    report: Path | None = None
    tables: list[Path] = []
    folders: list[Path] = []
    runs: list[SerializeAsAny[Results]] = []
    """In the order of `folders`."""
    baseline: str | None = None
    decision: Decision | None = None
    analyses: list[Analysis] = []
    suspects: list[Suspects] = []
    stopped: list[str] = []
    """For each model or judge that had to stop, why. The runs that it lacks are not in `runs`."""
    example: str | None = Field(None, exclude_if=lambda text: text is None)

    @property
    def complete(self) -> bool:
        return not self.stopped and all(run.complete for run in self.runs)

    @property
    def passed(self) -> bool:
        return not self.stopped and all(run.passed for run in self.runs)

    def to_polars(self, table: str = "metrics") -> "pl.DataFrame":
        """Give the `metrics` or `replies` of all runs, with the columns model, task and run."""
        # A plan may have one model or task twice, and then only the folder tells them apart.
        runs = [
            ({"model": run.model, "task": run.task, "run": "/".join(folder.parts[-2:])}, run)
            for run, folder in zip(self.runs, self.folders, strict=True)
        ]
        return _table_of_runs(table, runs)

    def to_pandas(self, table: str = "metrics") -> "pd.DataFrame":
        """Give a table of `to_polars` as a pandas frame. pandas must be installed."""
        from folkways.notebook.tables import as_pandas

        return as_pandas(self.to_polars(table))

    def _panel(self) -> Panel:
        return audit_panel(self.runs, self.stopped, self.example)


class CacheInfo(BaseModel):
    """What the reply cache holds."""

    path: Path
    replies: int
    bytes: int
    models: dict[str, int]
    removed: int | None = None


def _table_of_runs(table: str, runs: Sequence[tuple[dict[str, str], Results]]) -> "pl.DataFrame":
    """Each run comes with the cells that tell its rows from the others'."""
    from folkways.notebook.tables import metrics_table, replies_table

    if table == "metrics":
        return metrics_table([(labels, run.metrics) for labels, run in runs])
    if table == "replies":
        return replies_table([(labels, *run._home.replies_and_items()) for labels, run in runs])
    raise unknown("table", str(table), ["metrics", "replies"])
