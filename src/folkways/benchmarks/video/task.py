"""VideoNorms (Varimalla et al., arXiv 2510.08543): norms in clips, and the evidence for them.

The model sees frames of a clip, its transcript and the kind of behaviour, and gets three probes:

- `classify` gives it the norm. It replies "Adherence/Violation:" and one of those labels.
- `evidence` asks for that line, and for "Verbal Evidence:" and "NonVerbal Evidence:" too.
- `norm` withholds the norm. It replies "Specific Norm:" and a sentence.

The headline is the `macro_f1` of the labels. A language model, if it is the judge, grades the
evidence and the norm from 1 to 5 against people's. Without one there is only the overlap of words.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from folkways.benchmarks.video import effects, lint, metrics, sections, times
from folkways.benchmarks.video.answers import (
    LABELS,
    SPELLINGS,
    AnswerReader,
    classify_replies,
    costliest_reply,
)
from folkways.benchmarks.video.modalities import NONVERBAL_GAP
from folkways.core.metric import Effect, Metric
from folkways.core.problem import Problem
from folkways.core.reply import Reading
from folkways.core.request import Part
from folkways.data.countries import country_name_in
from folkways.data.dataset import Dataset, Item
from folkways.data.tables.schema import Column
from folkways.judges.cases import Cases
from folkways.judges.rubrics import FivePointRubric
from folkways.tasks import labelled
from folkways.tasks.base import Said, Task, Turn, conditions_of
from folkways.tasks.declarations import About, Condition, Defaults, Layout, Probe
from folkways.tasks.metrics import ACCURACY, Baseline
from folkways.text.fold import says_something
from folkways.text.tags import language_name

_HERE = Path(__file__).parent
_FURTHER_WORDINGS = (_HERE / "wordings.toml").read_text("utf-8")
FRAMES = 32
LANGUAGES = dict.fromkeys(("China", "Taiwan", "Hong Kong", "Macao"), "Chinese")
"""The language that a country's clips are asked in, where the table names none."""

_LABEL_METRICS = (
    labelled.macro_f1(LABELS),
    ACCURACY,
    labelled.f1_by_label(LABELS),
    labelled.balanced_accuracy(LABELS),
)
_BASELINES = (Baseline(metrics.majority_and_category),)


class Video(Task):
    name = "video"
    title = "Norms and evidence in clips"
    columns = (
        Column("video", "video", required=True, aliases=("video_file", "file_name")),
        Column("country", "country", required=True, aliases=("culture",)),
        Column("show", "name"),
        Column("start", "times", aliases=("timestamp_start",)),
        Column("end", "times", aliases=("timestamp_end",)),
        Column("transcript"),
        Column("category", "label", required=True, aliases=("norm_category",)),
        Column("norm", required=True, aliases=("specific_norm",)),
        Column("label", "label", required=True, aliases=("norm_adherence",), labels=SPELLINGS),
        Column("verbal_evidence", "list"),
        Column("nonverbal_evidence", "list"),
        Column("link", aliases=("youtube_link_unclipped",)),
        Column("segment_start"),
        Column("segment_end"),
    )
    conditions = (
        Condition("video+transcript", transcript=True),
        Condition("video"),
        Condition("transcript", media=False, transcript=True),
        Condition("blind", media=False),
    )
    probes = (
        Probe(
            "classify",
            metrics=_LABEL_METRICS,
            baselines=_BASELINES,
            chooses=True,
            wordings=5,
            answer_modes=("generate", "likelihood"),
        ),
        Probe(
            "evidence",
            metrics=(
                *_LABEL_METRICS,
                metrics.judged("verbal"),
                metrics.overlap("verbal"),
                metrics.judged_over_all_items("verbal"),
                metrics.judged("nonverbal"),
                metrics.overlap("nonverbal"),
                metrics.judged_over_all_items("nonverbal"),
                NONVERBAL_GAP,
            ),
            leading=("macro_f1", "accuracy", *metrics.EVIDENCE_GRADES),
            baselines=_BASELINES,
            chooses=True,
            judge="model",
            wordings=5,
            costliest_reply=costliest_reply,
        ),
        Probe(
            "norm",
            metrics=(metrics.judged("norm"), metrics.overlap("norm")),
            judge="model",
            wordings=5,
            costliest_reply=costliest_reply,
        ),
    )
    slices = ("country", "region", "label", "category", "show")
    max_tokens = 256
    prompts = (_HERE / "prompts.toml").read_text("utf-8") + _FURTHER_WORDINGS
    layout = Layout(
        source="show",
        labels=LABELS,
        scores=metrics.SCORES,
        stored_columns=("verbal_answer", "nonverbal_answer"),
        locators=("link", "segment_start", "segment_end"),
        located=sections.in_source_videos,
    )
    defaults = Defaults(frames=FRAMES, published={"frames": FRAMES, "ask_again": 1})
    about = About(
        deviations=("The prompts and the judge's rubrics are not the paper's own words.",),
        notes={
            "verbal_score": "only where the label is right.",
            "verbal_score_all": "over all items, a wrong label scoring 1.",
            "nonverbal_gap": "the non-verbal score minus the verbal, where a reply has both.",
            "baseline:majority": "the commonest label, always.",
            "baseline:category": "the category's commonest label in the country's other shows.",
        },
        starter=_HERE / "starter.csv",
        item_template=(_HERE / "item.html").read_text("utf-8"),
    )

    def prepare(self, items: pl.DataFrame) -> pl.DataFrame:
        languages = [
            language_name(language) if language else LANGUAGES.get(country)
            for language, country in items.select("language", "country").iter_rows()
        ]
        items = items.with_columns(pl.Series("language", languages, pl.String))
        for name in ("verbal_evidence", "nonverbal_evidence"):
            cells = [list(filter(says_something, cell or ())) for cell in items[name].to_list()]
            items = items.with_columns(pl.Series(name, cells, pl.List(pl.String)))
        return items

    def clusters(self, items: pl.DataFrame) -> pl.Series:
        return items["video"]

    def ask(self, item: Item, turn: Turn) -> Sequence[Part]:
        prompts = self.settings.prompts.worded(turn.wording)
        condition = conditions_of(self)[turn.condition]
        language = item["language"]

        keys = ["video" if condition.media else "no_video"]
        if condition.transcript:
            keys.append("transcript" if item["transcript"] else "no_transcript")
        keys.append("setting")
        if item["start"]:
            keys.append("start")
        if turn.probe != "norm":
            keys.append("given_norm")
        keys += [*prompts.language_keys(language), turn.probe]

        slots = {name: item[name] or "" for name in ("transcript", "category", "norm", "start")}
        slots["country"] = country_name_in(item["country"], language)
        slots["language"] = language or ""
        lines = (prompts.fill(key, language, **slots) for key in keys)
        text = "\n".join(filter(None, lines))
        if condition.media:
            return item.clip(self.settings.frames), text
        return (text,)

    def choices(self, item: Item) -> Sequence[str]:
        prompts = self.settings.prompts
        wordings = map(prompts.worded, range(self.settings.wordings))
        return classify_replies([one.fill("classify", item["language"]) for one in wordings])

    def read(self, said: Said) -> Reading:
        return self._reader.read(said)

    def cases(self, rows: pl.DataFrame) -> dict[str, Cases]:
        if not self.settings.has_model_judge:
            return {}
        rows = metrics.with_texts(rows, self._reader)
        evidence = FivePointRubric(self.settings.prompts, "judge_evidence")
        norm = FivePointRubric(self.settings.prompts, "judge_norm")
        return {
            "verbal": Cases(evidence, metrics.cases(rows, "verbal")),
            "nonverbal": Cases(evidence, metrics.cases(rows, "nonverbal")),
            "norm": Cases(norm, metrics.cases(rows, "norm")),
        }

    def score(self, rows: pl.DataFrame, verdicts: dict[str, pl.DataFrame]) -> pl.DataFrame:
        return metrics.score(metrics.with_texts(rows, self._reader), verdicts)

    def effects(self, rows: pl.DataFrame) -> Iterable[Effect | Problem]:
        return effects.effects(rows)

    def lint(self, dataset: Dataset) -> Iterable[Problem]:
        absent = dataset.keep(~dataset.showing(list(dataset.media)))
        yield from lint.data_problems(dataset.frame)
        yield from times.time_problems(dataset)
        yield from sections.unknown_sections(absent.frame)

    def warnings(self, rows: pl.DataFrame, metrics: Sequence[Metric]) -> Iterable[Problem]:
        yield from lint.run_problems(rows, self.settings.has_model_judge)
        yield from labelled.one_answer_problems(rows.filter(probe="classify"), "country")

    @cached_property
    def _reader(self) -> AnswerReader:
        return AnswerReader(self.settings.prompts)
