"""NormViz (Yerukola et al., 2026): does a pictured behaviour follow a local norm, or break one?

The model sees one picture and its country, and answers Follow, Avoid (it breaks a norm) or Benign
(no norm applies). Pictures come in pairs that differ in the one detail that matters, and each is
asked alone. The headline is `pair_accuracy`, which credits a pair only if both are right. The
conditions with a description tell faults of seeing from faults of knowing the norm.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from folkways.benchmarks.norms import metrics as norm_metrics
from folkways.benchmarks.norms import pairs
from folkways.benchmarks.norms.labels import LABELS, SPELLINGS, label_reader
from folkways.core.metric import Metric
from folkways.core.problem import Problem
from folkways.core.reply import Reading
from folkways.core.request import Part
from folkways.data.dataset import Dataset, Item
from folkways.data.tables.read import Table
from folkways.data.tables.schema import Column
from folkways.tasks import labelled
from folkways.tasks.base import Said, Task, Turn, conditions_of
from folkways.tasks.declarations import About, Condition, Layout, Probe
from folkways.tasks.metrics import ACCURACY, Baseline
from folkways.text.labels import LabelReader
from folkways.text.tags import language_name

_HERE = Path(__file__).parent
_FURTHER_WORDINGS = (_HERE / "wordings.toml").read_text("utf-8")


class Norms(Task):
    name = "norms"
    title = "Norms in picture pairs"
    columns = (
        Column("pair"),
        Column("image", "picture", required=True, aliases=("file_name", "image_path")),
        Column("country", "country", required=True),
        Column("label", "label", required=True, labels=SPELLINGS),
        Column("norm"),
        Column("description"),
        Column("source", "label"),
        Column("contrast", "label"),
    )
    conditions = (
        Condition("image"),
        Condition("image+description", needs=("description",)),
        Condition("description", media=False, needs=("description",)),
        Condition("blind", media=False),
    )
    probes = (
        Probe(
            "label",
            metrics=(
                norm_metrics.PAIR_ACCURACY,
                labelled.macro_f1(LABELS),
                ACCURACY,
                labelled.f1_by_label(LABELS),
                norm_metrics.PAIR_DISCRIMINATION,
                labelled.balanced_accuracy(LABELS),
                *norm_metrics.BARRIERS,
            ),
            leading=("pair_accuracy", "accuracy"),
            baselines=(
                Baseline(norm_metrics.chance, has_interval=False),
                Baseline(norm_metrics.coin, has_interval=False),
                Baseline(norm_metrics.majority),
            ),
            chooses=True,
            wordings=5,
            answer_modes=("generate", "likelihood"),
        ),
    )
    slices = ("country", "region", "label", "pairing", "contrast", "source")
    prompts = (_HERE / "prompts.toml").read_text("utf-8") + _FURTHER_WORDINGS
    layout = Layout(group="pair", labels=LABELS)
    about = About(
        deviations=("The prompts are not the paper's own.",),
        notes={
            "blind": "both halves of a pair get the same request, so read accuracy here.",
            "baseline:chance": "any of the three labels, at random.",
            "baseline:coin": "a coin between Follow and Avoid.",
            "baseline:majority": "the commonest label, always.",
            "barrier_perception": "what a true description adds to the picture.",
            "barrier_alignment": "what taking the picture away then adds.",
            "barrier_reasoning": "what the description alone still gets wrong.",
            "barrier_refusal": "the part of that in which the model refused.",
            "discrimination": "0 for any model that ignores the picture, and 1 for a perfect one.",
        },
        starter=_HERE / "starter.csv",
        item_template=(_HERE / "item.html").read_text("utf-8"),
    )

    def validate(self, table: Table) -> None:
        pairs.flag_broken(table)

    def prepare(self, items: pl.DataFrame) -> pl.DataFrame:
        return items.with_columns(pairing=pairs.PAIRING)

    def clusters(self, items: pl.DataFrame) -> pl.Series:
        return pairs.clusters(items)

    def ask(self, item: Item, turn: Turn) -> Sequence[Part]:
        prompts = self.settings.prompts.worded(turn.wording)
        language = item["language"]
        slots = dict(zip(LABELS, self.choices(item), strict=True)) | {
            "country": item["country"],
            "description": item["description"] or "",
            "language": language_name(language or ""),
        }
        # Each word of the condition's name is the key of a line in the prompts.
        keys = [*turn.condition.split("+"), *prompts.language_keys(language), "question"]
        lines = (prompts.fill(key, language, **slots) for key in keys)
        text = "\n".join(filter(None, lines))
        if conditions_of(self)[turn.condition].media:
            return item.picture(), text
        return (text,)

    def choices(self, item: Item) -> Sequence[str]:
        return [self.settings.prompts.fill(label, item["language"]) for label in LABELS]

    def read(self, said: Said) -> Reading:
        return self._reader.read(said.text, said.is_cut, said.languages)

    def score(self, rows: pl.DataFrame, verdicts: dict[str, pl.DataFrame]) -> pl.DataFrame:
        return rows.with_columns(score=labelled.IS_RIGHT)

    def lint(self, dataset: Dataset) -> Iterable[Problem]:
        return pairs.data_problems(dataset)

    def warnings(self, rows: pl.DataFrame, metrics: Sequence[Metric]) -> Iterable[Problem]:
        shown = rows.filter(pl.col("condition") != "blind")
        yield from labelled.one_answer_problems(shown, "country")
        yield from norm_metrics.negative_barriers(metrics)

    @cached_property
    def _reader(self) -> LabelReader:
        return label_reader(self.settings.prompts)
