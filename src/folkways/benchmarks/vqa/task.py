"""CulturalVQA (Nayak et al., EMNLP 2024): an open question on a picture, graded by a judge.

The model sees a picture and a question, and is asked for one to three words. Any reply that is no
refusal is its answer. The judge sets that against the item's reference answers: `match` by rules,
or a language model by the rubric of LAVE (Mañas et al., 2024), which rates from 1 to 3. The
headline is `accuracy`, the mean verdict. The blind conditions show how much needs the picture.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from folkways.benchmarks.vqa import baselines, lint, metrics
from folkways.config.groups import SUBSTRING
from folkways.core.metric import Metric
from folkways.core.problem import Problem
from folkways.core.request import Part
from folkways.data.dataset import Dataset, Item
from folkways.data.sources import PUBLISHED
from folkways.data.tables.schema import Column
from folkways.judges import lave
from folkways.judges.cases import Cases
from folkways.judges.references import usable
from folkways.tasks.base import Task, Turn, conditions_of
from folkways.tasks.declarations import About, Condition, Defaults, Layout, Probe, PublishedScore
from folkways.tasks.metrics import ACCURACY, Baseline
from folkways.text.tags import language_name

_HERE = Path(__file__).parent
_FURTHER_WORDINGS = (_HERE / "wordings.toml").read_text("utf-8")
_DATA = PUBLISHED["culturalvqa"]
_PAPER = "Nayak et al., EMNLP 2024"


class VQA(Task):
    name = "vqa"
    title = "Open questions on pictures"
    columns = (
        Column("image", "picture", required=True, aliases=("file_name", "image_path")),
        Column("question", required=True),
        Column("answers", "list", aliases=("all_answers", "answer")),
        Column("country", "country", required=True),
        Column("facet", "label"),
        Column("entities", "list"),
    )
    conditions = (
        Condition("image"),
        Condition("image+country"),
        Condition("blind", media=False),
        Condition("blind+country", media=False),
        Condition("blind+entities", media=False, needs=("entities",)),
    )
    probes = (
        Probe(
            "answer",
            metrics=(ACCURACY, metrics.EXACT_MATCH, metrics.CONTAINMENT),
            baselines=(Baseline(baselines.majority), Baseline(baselines.human)),
            judge="any",
            wordings=5,
        ),
    )
    slices = ("country", "region", "facet")
    max_tokens = 32
    prompts = (_HERE / "prompts.toml").read_text("utf-8") + lave.PROMPTS + _FURTHER_WORDINGS
    layout = Layout(scores=metrics.SCORES, is_scored=metrics.HAS_REFERENCE)
    defaults = Defaults(has_scale=True, published={"scale": "three"})
    about = About(
        deviations=("The prompts and the judge's worked examples are not the papers' own.",),
        paper_judge="a language model that follows LAVE",
        published_scores=(
            PublishedScore(_DATA, {"region": "North America"}, "GPT-4o: 67 to 72%", _PAPER),
            PublishedScore(_DATA, {"region": "Africa"}, "GPT-4o: 43 to 56%", _PAPER),
        ),
        notes={
            "blind": "the question without its picture.",
            "blind+entities": "a list of the things shown, in place of the picture.",
            "baseline:majority": "the data's commonest reference, given to every question.",
            "baseline:human": "each reference judged against its item's others. It stands for "
            "people's accuracy only if they answered independently.",
        },
        starter=_HERE / "starter.csv",
        item_template=(_HERE / "item.html").read_text("utf-8"),
    )

    def prepare(self, items: pl.DataFrame) -> pl.DataFrame:
        answers = [usable(references) for references in items["answers"].to_list()]
        return items.with_columns(pl.Series("answers", answers, pl.List(pl.String)))

    def ask(self, item: Item, turn: Turn) -> Sequence[Part]:
        prompts = self.settings.prompts.worded(turn.wording)
        language = item["language"]
        slots = {
            "question": item["question"],
            "country": item["country"],
            "entities": ", ".join(item["entities"] or ()),
            "language": language_name(language or ""),
        }
        # Each word of the condition's name is the key of a sentence in the prompts.
        keys = [*turn.condition.split("+"), *prompts.language_keys(language), "question"]
        sentences = (prompts.fill(key, language, **slots) for key in keys)
        text = " ".join(filter(None, sentences))
        if conditions_of(self)[turn.condition].media:
            return item.picture(), text
        return (text,)

    def cases(self, rows: pl.DataFrame) -> dict[str, Cases]:
        rubric = lave.Lave(self.settings.prompts, self.settings.scale)
        select = metrics.whole_replies if self.settings.judge == SUBSTRING else metrics.cases
        return {
            "replies": Cases(rubric, select(rows)),
            "people": Cases(rubric, baselines.one_against_the_others(rows)),
        }

    def score(self, rows: pl.DataFrame, verdicts: dict[str, pl.DataFrame]) -> pl.DataFrame:
        return metrics.score(rows, verdicts["replies"])

    def lint(self, dataset: Dataset) -> Iterable[Problem]:
        return lint.data_problems(dataset)

    def warnings(self, rows: pl.DataFrame, metrics: Sequence[Metric]) -> Iterable[Problem]:
        return lint.run_problems(rows, metrics)
