"""The `Task` class: how items become requests, replies become scores, and scores metrics."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import polars as pl

from folkways.core.metric import Effect, Metric
from folkways.core.problem import Problem
from folkways.core.reply import Outcome, Reading
from folkways.core.request import Part
from folkways.data.dataset import Dataset, Item
from folkways.data.tables.read import Table
from folkways.data.tables.schema import Column
from folkways.judges.cases import Cases
from folkways.stats.measure import CLUSTER, Measure
from folkways.stats.slicing import Metrics
from folkways.tasks import analysis
from folkways.tasks.declarations import About, Condition, Defaults, Layout, Probe
from folkways.tasks.frames import RESERVED
from folkways.tasks.metrics import Scored
from folkways.text.fold import fold
from folkways.text.prompts import Prompts
from folkways.text.refusals import is_refusal
from folkways.text.replies import final_answer


class Turn(NamedTuple):
    """Which of an item's requests this is."""

    condition: str
    probe: str
    wording: int = 0
    sample: int = 0


class Said(NamedTuple):
    """A reply without its reasoning. The text is not empty."""

    text: str
    probe: str
    is_cut: bool = False
    """Whether it hit the token limit."""
    options: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    """The codes of the languages that it is expected in, beside English."""


@dataclass(frozen=True)
class TaskSettings:
    """The options of a run that a task may read."""

    prompts: Prompts
    scale: str = "binary"
    has_model_judge: bool = False
    answer_mode: str = "generate"
    frames: int = 0
    wordings: int = 1
    seed: int = 0
    judge: str = "match"
    option_labels: str = "letters"
    rotates_options: bool = False


class Task(ABC):
    """A protocol for evaluating a model. A subclass needs `name`, `columns`, `ask` and `score`.

    A task does no I/O and knows no backend. From the replies on, it works on the polars frames
    that `folkways.tasks.frames` describes.
    """

    name: ClassVar[str]
    """The name on the command line, which is also its entry point's."""
    title: ClassVar[str] = ""
    columns: ClassVar[Sequence[Column]]
    """The columns of its table."""
    conditions: Sequence[str | Condition] = ("image",)
    """What a model can be shown. The first is the default."""
    probes: Sequence[str | Probe] = ("answer",)
    """What it is asked. A plain name reports `accuracy`."""
    slices: Sequence[str] = ("country", "region")
    """Each figure is also given for each value of these columns."""
    max_tokens: ClassVar[int] = 64
    prompts: ClassVar[str] = ""
    """The wording, as TOML. `--prompts` can replace it."""
    about: About = About()
    layout: Layout = Layout()
    defaults: ClassVar[Defaults] = Defaults()
    settings: TaskSettings

    def __init__(self, settings: TaskSettings) -> None:
        self.settings = settings

    def validate(self, table: Table) -> None:  # noqa: B027 (most tasks need no more checks)
        """Flag the faults of a table that span rows."""

    def prepare(self, items: pl.DataFrame) -> pl.DataFrame:
        """Tidy the items, or add columns."""
        return items

    def clusters(self, items: pl.DataFrame) -> pl.Series:
        """Name each item's cluster. The items of one cluster are not independent evidence."""
        return items["image"]

    def lint(self, dataset: Dataset) -> Iterable[Problem]:
        """Find what is legal but suspect in a data set."""
        return ()

    @abstractmethod
    def ask(self, item: Item, turn: Turn) -> Sequence[Part]:
        """Make the parts of a request: the picture or clip first, and then text."""

    def choices(self, item: Item) -> Sequence[str]:
        """List the replies that `--answer-mode likelihood` chooses among."""
        return ()

    def read(self, said: Said) -> Reading:
        """Find the answer in a reply. By default it is any text that is no refusal."""
        answer = final_answer(said.text, said.languages)
        if is_refusal(answer, self.settings.prompts.refusals, said.languages):
            return Reading(Outcome.REFUSED)
        if fold(answer) in ((), ("answer",), ("short", "answer")):
            return Reading(Outcome.UNPARSED)
        return Reading(Outcome.ANSWERED, answer)

    def cases(self, rows: pl.DataFrame) -> dict[str, Cases]:
        """List what the judge is to grade. `score` gets the verdicts under the same names."""
        return {}

    @abstractmethod
    def score(self, rows: pl.DataFrame, verdicts: dict[str, pl.DataFrame]) -> pl.DataFrame:
        """Add the columns `layout.scores`. Those of errors are made null afterwards."""

    def measures(self, scored: Scored) -> list[Measure]:
        """State the metrics as sums over rows, which `compare` can pair across runs."""
        return analysis.measures(probes_of(self).values(), scored)

    def analyse(self, scored: Scored, names: Mapping[str, Sequence[str]]) -> Metrics:
        """Compute every figure but the rates of outcomes. `names` has each probe's metrics."""
        probes = probes_of(self).values()
        measures = [*self.measures(scored), *analysis.baseline_measures(probes, scored)]
        return analysis.slice_all(measures, analysis.derived(probes, scored, names), scored, names)

    def effects(self, rows: pl.DataFrame) -> Iterable[Effect | Problem]:
        """Fit a statistical model to several models' replies, which `rows` tells by `model`."""
        return ()

    def warnings(self, rows: pl.DataFrame, metrics: Sequence[Metric]) -> Iterable[Problem]:
        """Find what makes a run of this task doubtful, beyond what holds for every task."""
        return ()


def conditions_of(task: Task) -> dict[str, Condition]:
    """The task's conditions by name, whether it gives them as names or in full."""
    conditions = [Condition(one) if isinstance(one, str) else one for one in task.conditions]
    return {condition.name: condition for condition in conditions}


def probes_of(task: Task) -> dict[str, Probe]:
    """The task's probes by name, whether it gives them as names or in full."""
    probes = [Probe(one) if isinstance(one, str) else one for one in task.probes]
    return {probe.name: probe for probe in probes}


def asked_probes(task: Task) -> list[str]:
    """The names of the probes that are asked, without those that only pool others."""
    return [name for name, probe in probes_of(task).items() if not probe.pools]


def facts_of(task: Task, items: pl.DataFrame, slices: Sequence[str]) -> list[str]:
    """Name the columns of the items that stand beside their replies, from scoring on."""
    own = [column.name for column in task.columns if column.name not in RESERVED]
    names = dict.fromkeys([CLUSTER, *own, *task.layout.derived_columns, *slices])
    return [name for name in names if name in items.columns and name != "id"]


def parts_of(task: Task, item: Item, turn: Turn) -> tuple[Part, ...]:
    """Make a request's parts. A text on its own is one part, and not one for each letter."""
    parts = task.ask(item, turn)
    return (parts,) if isinstance(parts, str) else tuple(parts)
