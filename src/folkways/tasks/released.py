"""Keep a `Task` subclass that was written for version 0.1 working.

Many members of that `Task` are now fields of `Condition`, `Probe`, `Layout`, `Defaults` and
`About`. `adapt` wraps such a subclass in a task that declares what it overrode.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from folkways.core.metric import Effect, Metric
from folkways.core.problem import Problem
from folkways.core.reply import Reading
from folkways.core.request import Part
from folkways.data.dataset import Dataset, Item
from folkways.data.tables.read import Table
from folkways.judges.cases import Cases
from folkways.stats.measure import Measure
from folkways.stats.slicing import Metrics
from folkways.tasks import analysis
from folkways.tasks.base import Said, Task, TaskSettings, Turn, conditions_of, probes_of
from folkways.tasks.declarations import About, Condition, Defaults, Layout, Probe, PublishedScore
from folkways.tasks.metrics import Scored, Setup

# Each attribute that moved, with the field that it became.
_IN_ABOUT = {
    name: name
    for name in ("notes", "starter", "item_template", "summary_template", "published_scores")
}
_IN_DEFAULTS = {name: name for name in ("samples", "temperature", "frames", "published")}
_IN_LAYOUT = {
    name: name for name in ("culture", "group", "labels", "scores", "locators", "further_slices")
} | {"apart": "stratify_by", "kept": "stored_columns"}
_IN_PROBE = {name: name for name in ("wordings", "answer_modes", "costliest_reply")}


class ReleasedTask(Task):
    """The members that moved, with their defaults, for a subclass to use on `self` or `super()`."""

    pooled: ClassVar[Mapping[str, Sequence[str]]] = {}
    wordings = 1
    answers_are_lists = False
    labels: Sequence[str] = ()
    answer_modes: Sequence[str] = ("generate",)
    scores: Sequence[str] = ("score",)
    kept: Sequence[str] = ()
    ratings: Sequence[str] = ()
    group = "id"
    locators: Sequence[str] = ()
    culture = "country"
    apart: str | None = None
    temperature = 0.0
    samples = 1
    frames: int | None = None
    published: ClassVar[Mapping[str, object]] = {}
    published_scores: Sequence[PublishedScore] = ()
    notes: ClassVar[Mapping[str, str]] = {}
    starter: Path | None = None
    item_template: str | None = None
    summary_template: str | None = None

    def further_slices(self, items: pl.DataFrame) -> list[str]:
        return []

    def applies(self, condition: str) -> pl.Expr:
        return pl.lit(True)

    def wordings_of(self, condition: str, probe: str) -> int:
        return self.settings.wordings

    def asked_once_for(self, condition: str) -> Sequence[str]:
        return conditions_of(self)[condition].once_per

    def shows_media(self, condition: str) -> bool:
        return conditions_of(self)[condition].media

    def reads_transcript(self, condition: str) -> bool:
        return conditions_of(self)[condition].transcript

    def is_scored(self) -> pl.Expr:
        return pl.lit(True)

    def language_line(self, language: str | None) -> list[str]:
        return self.settings.prompts.language_keys(language)

    def costliest_reply(self, unique: pl.Expr) -> pl.Expr:
        return unique

    def values_named(self, rows: pl.DataFrame) -> pl.Series:
        return rows["answer"].explode().drop_nulls()

    def is_judged(self) -> bool:
        return False

    def metric_names(self, items: pl.DataFrame, conditions: Sequence[str], probe: str) -> list[str]:
        declared = probes_of(self).get(probe, Probe(probe))
        return declared.metric_names(Setup(items, conditions, self.settings.has_model_judge))

    def baselines(self, scored: Scored) -> list[Measure]:
        return analysis.baseline_measures(probes_of(self).values(), scored)

    def derived(self, scored: Scored) -> Iterable[Metric]:
        return ()

    def analyse(self, scored: Scored, names: Mapping[str, Sequence[str]]) -> Metrics:
        measures = [*self.measures(scored), *self.baselines(scored)]
        declared = analysis.derived(probes_of(self).values(), scored, names)
        return analysis.slice_all(measures, [*declared, *self.derived(scored)], scored, names)

    def doubts(self, rows: pl.DataFrame, metrics: Sequence[Metric]) -> Iterable[Problem]:
        return ()

    def departures(self, judge: str) -> Iterable[str]:
        return ()


_MOVED = [name for name in vars(ReleasedTask) if name[0] != "_" and not hasattr(Task, name)]


@cache
def adapt(task: type[Task]) -> type[Task]:
    """Wrap a task that may rely on members that moved. Any other is returned as it is."""
    declarations = (("about", About), ("layout", Layout), ("defaults", Defaults))
    is_declared = any(
        isinstance(getattr(task, name), kind) and getattr(task, name) is not getattr(Task, name)
        for name, kind in declarations
    )
    if is_declared and not any(hasattr(task, name) for name in _MOVED):
        return task

    members = {name: getattr(task, name) for name in ("name", "title", "columns", "max_tokens")}
    members["prompts"] = task.prompts
    members["about"] = replace(_declared(task.about, About), **_moved(task, task, _IN_ABOUT))
    members["defaults"] = replace(
        _declared(task.defaults, Defaults), **_moved(task, task, _IN_DEFAULTS)
    )
    if task.cases is not Task.cases:
        members["defaults"] = replace(members["defaults"], has_scale=True)
    members["written"] = task
    members["completed"] = type(task.__name__, (task, ReleasedTask), {})
    return type(task.__name__, (_Adapter,), members)


def _declared(value: object, kind: type[Any]) -> Any:
    """A released subclass may have had a member of its own under what is now a declaration."""
    return value if isinstance(value, kind) else kind()


def _moved(written: type[Task], source: object, fields: Mapping[str, str]) -> dict[str, Any]:
    """The members that the subclass overrode, under the names of their new fields."""
    return {new: getattr(source, old) for old, new in fields.items() if hasattr(written, old)}


@dataclass(frozen=True)
class _AdaptedCondition(Condition):
    task: ReleasedTask = field(kw_only=True)

    def applies(self, items: pl.DataFrame) -> pl.Expr:
        return super().applies(items) & self.task.applies(self.name)


@dataclass(frozen=True)
class _AdaptedProbe(Probe):
    task: ReleasedTask = field(kw_only=True)

    def metric_names(self, setup: Setup) -> list[str]:
        return list(self.task.metric_names(setup.items, setup.conditions, self.name))

    def five_point_metrics(self) -> list[str]:
        return [*super().five_point_metrics(), *self.task.ratings]

    def wordings_under(self, condition: str, wanted: int) -> int:
        if type(self.task).wordings_of is ReleasedTask.wordings_of:
            return super().wordings_under(condition, wanted)
        return self.task.wordings_of(condition, self.name)


class _Adapter(Task):
    """Declares what the wrapped task overrode, and hands every hook on to it."""

    written: ClassVar[type[Task]]
    """The subclass as its author wrote it."""
    completed: ClassVar[type[ReleasedTask]]
    """The same, with the defaults of the members that moved."""

    def __init__(self, settings: TaskSettings) -> None:
        super().__init__(settings)
        self._task = self.completed(settings)
        self.slices = self._task.slices
        self.conditions = [self._condition(one) for one in conditions_of(self._task).values()]
        pools = [Probe(name, pools=pooled) for name, pooled in self._task.pooled.items()]
        self.probes = [self._probe(one) for one in (*pools, *probes_of(self._task).values())]
        self.layout = self._layout()
        deviations = [*self.about.deviations, *self._task.departures(settings.judge)]
        self.about = replace(self.about, deviations=deviations)

    def _condition(self, declared: Condition) -> Condition:
        return _AdaptedCondition(
            declared.name,
            media=self._task.shows_media(declared.name),
            transcript=self._task.reads_transcript(declared.name),
            needs=declared.needs,
            once_per=self._task.asked_once_for(declared.name),
            task=self._task,
        )

    def _probe(self, declared: Probe) -> Probe:
        fields = vars(declared) | _moved(self.written, self._task, _IN_PROBE)
        asks_judge = self.written.cases is not Task.cases or self._task.is_judged()
        if asks_judge and declared.judge == "none":
            fields["judge"] = "any"
        elif self._task.answers_are_lists:
            fields["judge"] = "values"
        fields["chooses"] = declared.chooses or bool(self._task.labels)
        return _AdaptedProbe(**fields, task=self._task)

    def _layout(self) -> Layout:
        fields = _moved(self.written, self._task, _IN_LAYOUT)
        if hasattr(self.written, "is_scored"):
            fields["is_scored"] = self._task.is_scored()
        if self._task.answers_are_lists:
            fields["values_named"] = self._task.values_named
        layout: Layout = _declared(self._task.layout, Layout)
        return replace(layout, **fields)

    def validate(self, table: Table) -> None:
        self._task.validate(table)

    def prepare(self, items: pl.DataFrame) -> pl.DataFrame:
        return self._task.prepare(items)

    def clusters(self, items: pl.DataFrame) -> pl.Series:
        return self._task.clusters(items)

    def lint(self, dataset: Dataset) -> Iterable[Problem]:
        return self._task.lint(dataset)

    def ask(self, item: Item, turn: Turn) -> Sequence[Part]:
        return self._task.ask(item, turn)

    def choices(self, item: Item) -> Sequence[str]:
        return self._task.choices(item)

    def read(self, said: Said) -> Reading:
        return self._task.read(said)

    def cases(self, rows: pl.DataFrame) -> dict[str, Cases]:
        return self._task.cases(rows)

    def score(self, rows: pl.DataFrame, verdicts: dict[str, pl.DataFrame]) -> pl.DataFrame:
        return self._task.score(rows, verdicts)

    def measures(self, scored: Scored) -> list[Measure]:
        return self._task.measures(scored)

    def analyse(self, scored: Scored, names: Mapping[str, Sequence[str]]) -> Metrics:
        return self._task.analyse(scored, names)

    def effects(self, rows: pl.DataFrame) -> Iterable[Effect | Problem]:
        return self._task.effects(rows)

    def warnings(self, rows: pl.DataFrame, metrics: Sequence[Metric]) -> Iterable[Problem]:
        yield from self._task.doubts(rows, metrics)
        if callable(self._task.warnings):
            yield from self._task.warnings(rows, metrics)
