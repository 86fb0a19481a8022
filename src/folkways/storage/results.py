"""What a run, a comparison and an audit found: the objects returned, and their JSON files."""

from pathlib import Path

from pydantic import BaseModel, Field, SerializeAsAny

from folkways.core.metric import (
    Association,
    Confusion,
    Coverage,
    Diagnosis,
    Effect,
    Finding,
    GateVerdict,
    Lag,
    Metric,
)
from folkways.core.problem import Problem
from folkways.storage.analyses import Analysis, Suspects
from folkways.storage.record import FORMAT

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


class Results(BaseModel):
    """The figures of one run, as results.json holds them."""

    format: int = FORMAT
    task: str
    model: str
    complete: bool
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

    def metric(
        self, name: str, condition: str | None = None, probe: str | None = None, **where: str
    ) -> Metric:
        """Find one row, by default of the first condition and probe.

        For example `results.metric("accuracy", country="Kenya")`. Raises `KeyError` if absent.
        """
        for row in self.metrics:
            is_condition = row.condition == condition if condition else not row.is_baseline
            if (
                (row.name, row.slice) == (name, where)
                and is_condition
                and probe in (None, row.probe)
            ):
                return row
        raise KeyError(f"No metric {name} for condition={condition}, probe={probe}, {where}")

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


class Comparison(BaseModel):
    """The differences between runs, as comparison.json holds them."""

    format: int = FORMAT
    task: str
    summary: list[str]
    """The findings in words."""
    differences: list[Difference]
    effects: list[Effect]
    warnings: list[Problem]


class Audit(BaseModel):
    """The runs of one plan, as audit.json holds them."""

    format: int = FORMAT
    report: Path | None = None
    tables: list[Path] = []
    folders: list[Path] = []
    runs: list[SerializeAsAny[Results]] = []
    """In the order of `folders`."""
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


class CacheInfo(BaseModel):
    """What the reply cache holds."""

    path: Path
    replies: int
    bytes: int
    models: dict[str, int]
    removed: int | None = None
