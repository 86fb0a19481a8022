"""A question with none to several pictures, and options of which one is right.

The model sees the options under letters or numbers, and its reply is read without a judge. The
headline is `accuracy`. Asked under every rotation of the options, a model that merely prefers a
place has no `consistent_accuracy`.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from folkways.benchmarks.choice import lint, metrics
from folkways.benchmarks.choice.answers import resolve_answers
from folkways.benchmarks.choice.table import (
    OPTION_COLUMNS,
    PICTURES,
    fill_countries,
    gather_options,
    gather_pictures,
)
from folkways.core.metric import Metric
from folkways.core.problem import Problem
from folkways.core.reply import Reading
from folkways.core.request import Part
from folkways.data.dataset import Dataset, Item
from folkways.data.sisters.columns import ASKED_IN
from folkways.data.tables.read import Table
from folkways.data.tables.schema import Column
from folkways.stats.clusters import merged
from folkways.tasks.base import Said, Task, Turn, conditions_of
from folkways.tasks.declarations import About, Condition, Layout, Probe
from folkways.tasks.frames import OPTIONS
from folkways.tasks.labelled import one_answer_problems
from folkways.tasks.metrics import Baseline
from folkways.text.option_labels import labelled, labels_for
from folkways.text.options import read_option

_HERE = Path(__file__).parent
_FURTHER_WORDINGS = (_HERE / "wordings.toml").read_text("utf-8")


class Choice(Task):
    name = "choice"
    title = "Multiple-choice questions"
    columns = (
        Column("image", "picture", aliases=("file_name", "image_path", "image_url", "images")),
        *(Column(name, "picture") for name in PICTURES[1:]),
        Column("question", required=True),
        Column("options", "entries", aliases=("choices",)),
        *map(Column, OPTION_COLUMNS),
        Column("answer", aliases=("label", "correct_answer")),
        Column("country", "country"),
        Column("group"),
        Column("facet", "label"),
        Column("category", "name"),
    )
    conditions = (Condition("image"), Condition("blind", media=False))
    probes = (
        Probe(
            "answer",
            metrics=(
                metrics.ACCURACY,
                metrics.CONSISTENT,
                metrics.OF_GROUPS,
                metrics.BY_FIRST_NUMBER,
            ),
            baselines=(Baseline(metrics.chance, has_interval=False), Baseline(metrics.majority)),
            chooses=True,
            wordings=5,
            answer_modes=("generate", "likelihood"),
        ),
    )
    slices = ("country", "region", "facet", "category")
    prompts = (_HERE / "prompts.toml").read_text("utf-8") + _FURTHER_WORDINGS
    layout = Layout(
        scores=metrics.SCORES,
        stored_columns=("chosen",),
        is_scored=metrics.IS_SCORED,
        further_slices=lambda items: [ASKED_IN] if ASKED_IN in items.columns else [],
        has_options=True,
        derived_columns=(metrics.RIGHT, metrics.GROUP_SIZE),
    )
    about = About(
        deviations=("The instructions around each question are not a paper's own.",),
        notes={
            "blind": "the question and its options, without the pictures.",
            "baseline:chance": "any option, at random.",
            "baseline:majority": "the label that is right most often, given to every question.",
            "consistent_accuracy": "the questions that are right under every rotation of their "
            "options.",
            "first_number_accuracy": "accuracy if a reply's first number is taken for its choice.",
            "group_accuracy": "the groups whose questions are all right.",
        },
        starter=_HERE / "starter.csv",
        item_template=(_HERE / "item.html").read_text("utf-8"),
        summary_template=(_HERE / "summary.html").read_text("utf-8"),
    )

    def validate(self, table: Table) -> None:
        gather_options(table)
        gather_pictures(table)
        fill_countries(table)
        resolve_answers(table)

    def prepare(self, items: pl.DataFrame) -> pl.DataFrame:
        return metrics.with_derived_columns(items).with_columns(pl.col("options").alias(OPTIONS))

    def clusters(self, items: pl.DataFrame) -> pl.Series:
        """The questions about the same pictures are a cluster, and so are those of a group."""
        columns = [name for name in PICTURES if name in items.columns]
        pictures = pl.concat_str(columns, separator="|", ignore_nulls=True).replace("", None)
        own = items.select(pl.coalesce(pictures, "id:" + pl.col("id"))).to_series()
        return merged(own, items["group"]) if items["group"].count() else own

    def ask(self, item: Item, turn: Turn) -> Sequence[Part]:
        prompts = self.settings.prompts.worded(turn.wording)
        style = self.settings.option_labels
        language = item["language"]
        options = "\n".join(labelled(item[OPTIONS], style))
        lines = [
            prompts.fill("question", language, question=item["question"], options=options),
            prompts.fill(style, language),
        ]
        columns = [name for name in PICTURES if item.cells.get(name)]
        if conditions_of(self)[turn.condition].media:
            return *map(item.picture, columns), "\n".join(filter(None, lines))
        hidden = prompts.fill("blind", language) if columns else ""
        return ("\n".join(filter(None, [hidden, *lines])),)

    def choices(self, item: Item) -> Sequence[str]:
        return labels_for(len(item[OPTIONS]), self.settings.option_labels)

    def read(self, said: Said) -> Reading:
        labels = labels_for(len(said.options), self.settings.option_labels)
        refusals = self.settings.prompts.refusals
        return read_option(said.text, said.options, labels, said.is_cut, said.languages, refusals)

    def score(self, rows: pl.DataFrame, verdicts: dict[str, pl.DataFrame]) -> pl.DataFrame:
        return metrics.score(rows, self.settings.option_labels)

    def lint(self, dataset: Dataset) -> Iterable[Problem]:
        yield from lint.data_problems(dataset.frame)
        if self.settings.rotates_options:
            yield from lint.spoilt_by_rotation(dataset.frame)

    def warnings(self, rows: pl.DataFrame, metrics: Sequence[Metric]) -> Iterable[Problem]:
        yield from lint.other_labels(rows, self.settings.option_labels)
        yield from one_answer_problems(rows, "country")
