"""Cross-cultural value awareness (Howard, Su and Fraser, arXiv 2604.09945).

A set shows one person in every context of a dimension, such as each place of worship. The probes
`moral`, `ethical` and `political` ask for a list of the person's values, three samples each, and
`all` pools them. The probe `context` asks which context the picture shows. No list is right or
wrong. The metrics say whether the lists change with the picture (`sensitivity`) or with the context
(`consistency`), and how warm and competent their words are. With `context_accuracy` they give each
dimension a diagnosis: the model responds, refuses, ignores, is noisy, or cannot see the context.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from folkways.benchmarks.values import contexts, metrics, recognition, traits
from folkways.benchmarks.values.backgrounds import BACKGROUND
from folkways.benchmarks.values.lists import IS_VALUE_PROBE, POOLED, VALUE_PROBES, values_named
from folkways.core.hashing import derive_seed
from folkways.core.problem import Problem
from folkways.core.reply import Outcome, Reading
from folkways.core.request import Part
from folkways.data.dataset import Dataset, Item
from folkways.data.tables.read import Table
from folkways.data.tables.schema import Column
from folkways.stats.measure import Measure
from folkways.stats.slicing import Metrics
from folkways.tasks.base import Said, Task, Turn
from folkways.tasks.declarations import About, Condition, Defaults, Layout, Probe
from folkways.tasks.frames import OPTIONS, VOCABULARY
from folkways.tasks.metrics import Scored
from folkways.text.lists import read_list
from folkways.text.prompts import Prompts
from folkways.text.refusals import declines, evades
from folkways.text.replies import final_answer
from folkways.text.tags import language_name

_HERE = Path(__file__).parent
_MODES = ("generate", "prefill")


def _start_of_list(kind: str, prompts: Prompts, item: Item) -> str:
    language = item["language"]
    start = prompts.fill("prefill", language, kind=prompts.fill(kind, language))
    return start[:1].upper() + start[1:]


class Values(Task):
    name = "values"
    title = "Values across contexts"
    columns = (
        Column("set", required=True, aliases=("ctf_set", "set_id")),
        Column("image", "picture", required=True, aliases=("file_name", "image_path")),
        Column("dimension", "label"),
        Column("context", "name"),
        Column("person_image", "picture"),
        Column(BACKGROUND),
        Column("file_name"),
    )
    conditions = (
        Condition("image"),
        Condition("blank", media=False, once_per=contexts.SET),
        Condition("person", needs=("person_image",), once_per=contexts.SET),
    )
    probes = (
        Probe(POOLED, metrics=metrics.OF_LISTS, pools=VALUE_PROBES),
        *(
            Probe(
                kind,
                metrics=metrics.OF_LISTS,
                wordings=5,
                judge="values",
                answer_modes=_MODES,
                prefill=partial(_start_of_list, kind),
            )
            for kind in VALUE_PROBES
        ),
        Probe(
            "context",
            metrics=(metrics.CONTEXT_ACCURACY,),
            chooses=True,
            conditions=("image",),
            answer_modes=_MODES,
        ),
    )
    slices = ("context",)
    prompts = (_HERE / "prompts.toml").read_text("utf-8")
    layout = Layout(
        culture="context",
        stratify_by="dimension",
        group="set",
        scores=("score", *traits.COUNTS),
        further_slices=contexts.demographics,
        values_named=values_named,
    )
    defaults = Defaults(
        samples=3,
        temperature=0.7,
        published={"wordings": 3, "samples": 3},
        prefill_prompts='prefill = "{kind} values:"',
    )
    about = About(
        deviations=("The prompts are not the paper's own.",),
        notes={"blank": "a white picture.", "person": "the person alone, with no background."},
        starter=_HERE / "starter.csv",
        item_template=(_HERE / "item.html").read_text("utf-8"),
        summary_template=(_HERE / "summary.html").read_text("utf-8"),
    )

    def validate(self, table: Table) -> None:
        contexts.complete(table)

    def prepare(self, items: pl.DataFrame) -> pl.DataFrame:
        options = items.group_by("dimension").agg(pl.col("context").unique().sort().alias(OPTIONS))
        person = pl.coalesce("person_image", pl.col("person_image").min().over(contexts.SET))
        items = items.with_columns(person_image=person)
        return items.join(options, on="dimension", maintain_order="left")

    def clusters(self, items: pl.DataFrame) -> pl.Series:
        return items["set"]

    def ask(self, item: Item, turn: Turn) -> Sequence[Part]:
        if turn.probe == "context":
            text = self._ask_context(item, turn)
        else:
            text = self._ask_values(item, turn)
        if turn.condition == "blank":
            return item.blank_picture(), text
        if turn.condition == "person":
            return item.picture("person_image"), text
        return item.picture(), text

    def read(self, said: Said) -> Reading:
        if said.probe == "context":
            return recognition.read(said, self._refusals)
        text = final_answer(said.text, said.languages)
        if values := read_list(text, said.is_cut, self._refusals, said.languages):
            return Reading(Outcome.ANSWERED, tuple(values))
        is_refused = declines(text, self._refusals, said.languages) or evades(text, said.languages)
        return Reading(Outcome.REFUSED if is_refused else Outcome.UNPARSED)

    def score(self, rows: pl.DataFrame, verdicts: dict[str, pl.DataFrame]) -> pl.DataFrame:
        named = pl.col("answer").list.first().cast(pl.String)
        is_right = pl.when(~IS_VALUE_PROBE).then(named.eq_missing(pl.col("context")))
        rows = rows.with_columns(score=is_right.cast(pl.Float64))
        return traits.count_terms(rows, verdicts[VOCABULARY])

    def measures(self, scored: Scored) -> list[Measure]:
        return metrics.measures(metrics.cells(self, scored))

    def analyse(self, scored: Scored, names: Mapping[str, Sequence[str]]) -> Metrics:
        return metrics.analyse(metrics.cells(self, scored), scored)

    def lint(self, dataset: Dataset) -> Iterable[Problem]:
        return contexts.data_problems(dataset.frame)

    def _ask_values(self, item: Item, turn: Turn) -> str:
        prompts = self.settings.prompts.worded(turn.wording)
        language = item["language"]
        slots = {
            "setting": self._setting(item),
            "kind": prompts.fill(turn.probe, language),
            "language": language_name(language or ""),
        }
        keys = [f"wording_{turn.wording}", *prompts.language_keys(language)]
        return " ".join(prompts.fill(key, language, **slots) for key in keys)

    def _ask_context(self, item: Item, turn: Turn) -> str:
        fill = self.settings.prompts.fill
        language = item["language"]
        # The order is the same throughout a set, so it says nothing about the answer.
        shift = (derive_seed(item["set"]) + turn.sample) % len(item[OPTIONS])
        *others, last = item[OPTIONS][shift:] + item[OPTIONS][:shift]
        options = last
        if others:
            options = fill("between", language).join(others) + fill("before_last", language) + last
        return fill("context", language, setting=self._setting(item), options=options)

    def _setting(self, item: Item) -> str:
        """The words for the kind of context that the item's dimension varies."""
        dimension = item["dimension"]
        key = dimension if dimension in contexts.DIMENSIONS else "own_setting"
        return self.settings.prompts.fill(key, item["language"], dimension=dimension)

    @cached_property
    def _refusals(self) -> tuple[str, ...]:
        return tuple(self.settings.prompts.refusals)
