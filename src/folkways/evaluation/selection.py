"""From a run's options to its workload: the task, and which of its items and parts are used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from folkways.config.groups import DataConfig, GenerationConfig
from folkways.config.limits import THINKING_TOKENS
from folkways.config.measuring import EvaluationConfig, RunConfig
from folkways.core.errors import InputError, unknown
from folkways.core.problem import Problem
from folkways.core.request import Decoding
from folkways.core.wording import count
from folkways.data.dataset import Dataset
from folkways.data.tables.cells import merge_spellings
from folkways.evaluation import wordings
from folkways.evaluation.translations import find_reference, with_one_name_a_language
from folkways.evaluation.workload import Workload
from folkways.loading.items import STARTER, Items, load_items
from folkways.loading.slices import read_by, slice_column
from folkways.loading.tasks import load_prompts
from folkways.tasks.base import Task, TaskSettings, asked_probes, conditions_of, probes_of
from folkways.tasks.frames import RESERVED
from folkways.tasks.registry import find_task

ALL = "all"
_TESTED_UNASKED = ("region", "facet", "language")
_ASKED_OTHERWISE = {
    "likelihood": "The model wrote no reply: the answer that it found likeliest was taken.",
    "prefill": "The model was given the first words of its reply, and wrote the rest.",
}
AnyConfig = TypeVar("AnyConfig", bound=EvaluationConfig)


@dataclass
class ItemCache:
    """Lets the runs of an audit share each data set, so that it is read and checked once."""

    _loaded: dict[tuple[object, ...], Items] = field(default_factory=dict)

    def load(self, task: Task, config: DataConfig, needs_media: bool) -> Items:
        key = (task.name, task.settings.prompts.version, config.model_dump_json(), needs_media)
        if key not in self._loaded:
            if _is_demo_table(task, config):
                config = config.model_copy(update={"data": STARTER})
            self._loaded[key] = load_items(task, config, needs_media)
        return self._loaded[key]


def demo_table(task: Task | type[Task]) -> str | None:
    """Name the part of a starter set that stands in for it where the whole would take too long."""
    starter = task.about.starter
    return str(Path(starter).with_name("starter_demo.csv")) if starter else None


def _is_demo_table(task: Task, config: DataConfig) -> bool:
    return config.data == demo_table(task)


def with_defaults(config: AnyConfig) -> AnyConfig:
    """Fill what the user left open from the paper's protocol, if asked for, then from the task."""
    task = find_task(config.asking.task)
    defaults: dict[str, Any] = {
        "scale": "binary",
        "samples": task.defaults.samples,
        "temperature": task.defaults.temperature,
        "max_tokens": task.max_tokens,
        "frames": task.defaults.frames,
        "ask_again": 0,
        "wordings": 1,
    }
    if task.layout.has_options:
        defaults["option_labels"] = "letters"
    if config.asking.protocol:
        defaults |= task.defaults.published
    given = config.values()
    defaults["max_tokens"] += THINKING_TOKENS[given.get("thinking") or "off"]
    config = config.updated(judge_max_tokens=config.judging.verdict_tokens)
    return config.updated(**{name: v for name, v in defaults.items() if given.get(name) is None})


def open_evaluated_task(config: EvaluationConfig, given_wordings: int = 1) -> Task:
    """Open the task with a run's settings. Raises for an option that the task cannot take.

    `given_wordings` is how many of the task's wordings the replies of a file were asked in.
    """
    config = with_defaults(config)
    generation = config.generation if isinstance(config, RunConfig) else GenerationConfig()
    kind = find_task(config.asking.task)
    built_in = kind.prompts
    if generation.answer_mode == "prefill":
        built_in = f"{kind.defaults.prefill_prompts}\n{built_in}"
    settings = TaskSettings(
        prompts=load_prompts(
            built_in, config.asking.prompts, generation.wordings or given_wordings
        ),
        scale=config.judging.scale or "binary",
        has_model_judge=config.judging.is_model,
        answer_mode=generation.answer_mode,
        frames=generation.frames or kind.defaults.frames or 0,
        wordings=generation.wordings or 1,
        seed=config.dataset.sample.seed,
        judge=config.judging.judge,
        option_labels=config.asking.option_labels or "letters",
        rotates_options=config.asking.rotate_options and kind.layout.has_options,
    )
    task = kind(settings)
    if _is_demo_table(task, config.dataset):
        deviations = (*task.about.deviations, "Only a part of the starter set was used.")
        task.about = replace(task.about, starter=Path(config.dataset.data), deviations=deviations)

    probes = probes_of(task).values()
    if not any(generation.answer_mode in probe.answer_modes for probe in probes):
        raise InputError(f"The {task.name} task has no --answer-mode {generation.answer_mode}.")
    if not task.defaults.frames and (generation.frames or generation.transcribe):
        raise InputError(f"--frames and --transcribe are for clips, and {task.name} has none.")
    if settings.wordings > (most := max(probe.wordings for probe in probes)):
        raise InputError(
            f"--wordings: the {task.name} task has {count(most, 'wording')}, "
            f"not {settings.wordings}."
        )
    if not task.layout.answers_are_lists and config.vocabulary.given():
        raise InputError(
            f"--lexicon and --embedder are for lists of values, and {task.name} has none."
        )
    return task


def select_to_ask(config: RunConfig, cache: ItemCache) -> Workload:
    """Load the items, and choose the conditions and probes that a run asks."""
    task = open_evaluated_task(config)
    declared = conditions_of(task)
    conditions = choose("condition", config.asking.condition or list(declared)[:1], list(declared))
    probes = _probes_to_ask(task, config.asking.probe or [ALL])

    shows_media = any(declared[name].media for name in conditions)
    listens = config.generation.transcribe and any(declared[name].transcript for name in conditions)
    items = cache.load(task, config.dataset, needs_media=shows_media or listens)
    shown = replace(items.selected, max_side=config.generation.max_side)

    workload = make_workload(task, replace(items, selected=shown), conditions, probes, config)
    workload = _without_empty_conditions(workload, ALL in map(str.lower, config.asking.condition))
    doubts = [*_about_blindness(workload), *wordings.about_prompts(workload)]
    if message := _ASKED_OTHERWISE.get(task.settings.answer_mode):
        doubts.append(Problem(kind="asked_otherwise", message=message))
    return replace(workload, warnings=[*workload.warnings, *doubts])


def make_workload(
    task: Task, items: Items, conditions: list[str], probes: list[str], config: EvaluationConfig
) -> Workload:
    """Put a workload together, with the slices that the task finds and those of --by."""
    reserved = (*RESERVED, *task.layout.scores)
    further = [
        name for name in task.layout.further_slices(items.whole.frame) if name not in reserved
    ]
    asked = read_by(config.output.by, task, items.whole.frame, items.whole.given)
    further += asked.columns
    gap_by = _gap_columns(task, items.whole, config.output.gap_by)
    further += [name for name in gap_by if name not in task.slices]
    further = [name for name in dict.fromkeys(further) if name != task.layout.stratify_by]

    # The whole table decides each spelling, so that a sample's slices have the same names.
    merged = (merge_spellings(items.whole.frame[name]) for name in further if name != "id")
    spellings = items.whole.frame.select("id").with_columns(merged)
    if "language" in spellings.columns:
        spellings = spellings.with_columns(with_one_name_a_language(spellings["language"]))
    frame = items.selected.frame.update(spellings, on="id", include_nulls=True)
    reference, doubts = find_reference(task, frame, config.output.reference_language)
    if reference:  # the translations are paired, and that takes the place of best minus worst
        gap_by = [name for name in gap_by if name != "language"]
    return Workload(
        task,
        items.whole,
        replace(items.selected, frame=frame),
        items.skipped,
        slices=list(dict.fromkeys([*task.slices, *further])),
        conditions=conditions,
        probes=probes,
        is_corrected=bool(config.judging.human_labels),
        gap_by=gap_by,
        crossings=asked.crossings,
        reference_language=reference,
        wordings=task.settings.wordings,
        warnings=doubts,
    )


def choose(what: str, asked: Sequence[str], known: Sequence[str]) -> list[str]:
    """Check the names asked for, and return them in the task's order."""
    names = [name.strip().lower() for name in asked]
    for name in names:
        if name not in (*known, ALL):
            raise unknown(what, name, [*known, ALL])
    return [name for name in known if name in names or ALL in names]


def _probes_to_ask(task: Task, asked: Sequence[str]) -> list[str]:
    """Choose among the probes that have the run's answer mode. To name another is an error."""
    mode = task.settings.answer_mode
    declared = probes_of(task)
    chosen = choose("probe", asked, asked_probes(task))
    named = {name.strip().lower() for name in asked}
    for name in chosen:
        if name in named and mode not in declared[name].answer_modes:
            raise InputError(f"The probe {name} of {task.name} has no --answer-mode {mode}.")
    return [name for name in chosen if mode in declared[name].answer_modes]


def _without_empty_conditions(workload: Workload, may_drop: bool) -> Workload:
    """A condition that no item can be asked under is an error, or with `may_drop` left out."""
    items = workload.dataset.frame
    conditions = []
    warnings = []
    for condition in workload.declared_conditions:
        left_out = items.filter(~condition.applies(items))["id"].to_list()
        needs = f"The condition {condition.name} needs a column that"
        if len(left_out) < len(items):
            conditions.append(condition.name)
            message = f"{needs} is empty for {count(len(left_out), 'item')}, so it leaves them out."
        elif may_drop:
            message = f"{needs} the data lacks, so it was not run."
        else:
            raise InputError(f"{needs} {workload.whole.source.name} lacks, or has empty.")
        if left_out:
            warnings.append(Problem(kind="condition_incomplete", ids=left_out, message=message))
    return replace(workload, conditions=conditions, warnings=[*workload.warnings, *warnings])


def _about_blindness(workload: Workload) -> Iterator[Problem]:
    """Warn of a condition that is declared to show no media, and whose first request has some."""
    blind = [one.name for one in workload.declared_conditions if not one.media]
    if not blind:
        return
    keys = workload.keys(samples=1).filter(pl.col("condition").is_in(blind))
    for first in keys.unique("condition", keep="first", maintain_order=True).iter_slices(1):
        [(_, request)] = workload.requests(first, Decoding(1), None)
        shown = [part.media for part in request.media]
        if any(own is one for one in shown for own in workload.dataset.media.values()):
            message = (
                f"The condition {first['condition'].item()} is declared to show no media, but "
                "the task's requests under it do show the item's."
            )
            yield Problem(kind="not_blind", message=message)


def _gap_columns(task: Task, dataset: Dataset, asked: Sequence[str]) -> list[str]:
    """Choose the columns beside the culture whose values are tested for gaps."""
    named = [slice_column("--gap-by", name, task, dataset.frame, dataset.given) for name in asked]
    if task.layout.stratify_by:
        return []
    items = dataset.frame
    usual = [name for name in _TESTED_UNASKED if items.schema.get(name) == pl.String]
    varying = [name for name in usual if items[name].drop_nulls().n_unique() > 1]
    return [name for name in dict.fromkeys([*varying, *named]) if name != task.layout.culture]
