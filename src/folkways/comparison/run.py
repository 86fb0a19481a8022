"""`compare`: which differences between runs, or between conditions, are real."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from folkways.comparison.doubts import unanswered
from folkways.comparison.finetuning import finetune_summary, what_was_learned, with_seen_norms
from folkways.comparison.pairing import Side, differences, make_side, task_of
from folkways.comparison.ranks import make_overview
from folkways.comparison.warnings import about_all, about_pair
from folkways.config.measuring import CompareConfig
from folkways.core.errors import InputError
from folkways.core.metric import Effect
from folkways.core.problem import Problem
from folkways.core.wording import listing
from folkways.reporting.findings import effect_sentences, finding_sentences, wording_sentence
from folkways.reporting.page import render_comparison
from folkways.storage.comparison_output import ComparisonOutput
from folkways.storage.folder import Run, read_run
from folkways.storage.lock import locked
from folkways.storage.results import Comparison
from folkways.tasks.base import Task

NamedRun = tuple[str, Run]


def compare_runs(config: CompareConfig) -> Comparison:
    if not config.runs:
        raise InputError("Name the run folders to compare.")
    if config.out is None:
        config.drop_unused({"overwrite": "without --out nothing is written"})
        return _compare(config, None)
    with locked(config.out):
        return _compare(config, ComparisonOutput(config.out, config.overwrite))


def _compare(config: CompareConfig, output: ComparisonOutput | None) -> Comparison:
    by_task: dict[str, list[NamedRun]] = {}
    runs = [(folder, read_run(folder)) for folder in config.runs]
    for folder, run in runs:
        by_task.setdefault(run.record.task, []).append((str(folder), run))
    if len(by_task) > 1 and min(map(len, by_task.values())) < 2:
        raise InputError(
            f"These runs are of different tasks ({listing(sorted(by_task))}). Name two of each."
        )

    parts = [_compare_task(named, config.by) for named in by_task.values()]
    comparison = Comparison(
        task="+".join(by_task),
        summary=[sentence for part in parts for sentence in part.summary],
        differences=[difference for part in parts for difference in part.differences],
        effects=[effect for part in parts for effect in part.effects],
        warnings=[warning for part in parts for warning in part.warnings],
    )
    if output:
        firsts = [named[0][1] for named in by_task.values()]
        overview = make_overview([(folder.name, run) for folder, run in runs])
        page = render_comparison(comparison, list(zip(parts, firsts, strict=True)), overview)
        output.write(comparison, page)
    return comparison


def _compare_task(named: Sequence[NamedRun], by: Sequence[str]) -> Comparison:
    """Compare runs of one task with the first, or one run's conditions with its first."""
    _, base = named[0]
    task = task_of(base)
    sides = [make_side(name, run, base, task, by) for name, run in named]
    first, *others = sides
    if not others and len(first.conditions) < 2:
        raise InputError("Name two runs, or one that has several conditions.")

    result = Comparison(task=task.name, summary=[], differences=[], effects=[], warnings=[])
    for side in others or [first]:
        adapter = side.run.record.adapter if others else None
        against = first
        if adapter and adapter.task == task.name:
            against = with_seen_norms(first, adapter)
        found = list(differences(task, side, against, is_one_run=not others))
        if not found:
            raise InputError(
                f"{side.name} and {first.name} have no scored item and probe in common."
            )
        result.differences += found
        if adapter and adapter.task == task.name:
            result.summary += what_was_learned(found, base)
        titles = (_title(side, sides), _title(first, sides))
        result.summary += finding_sentences(
            found, *titles, base, partial(unanswered, task, side, first)
        )
        if adapter:
            result.summary += finetune_summary(found, adapter, task.name)
        result.warnings += about_pair(side, first, task)

    fitted = list(_effects(task, sides)) if len(others) > 1 else []
    result.effects = [entry for entry in fitted if isinstance(entry, Effect)]
    result.summary += effect_sentences(result.effects)
    result.summary.append(wording_sentence(result.differences, [run for _, run in named]))
    result.warnings += about_all(sides)
    result.warnings += [entry for entry in fitted if isinstance(entry, Problem)]
    return result


def _title(side: Side, sides: Sequence[Side]) -> str:
    """The model's name, with the run's where several runs are of that model."""
    model = side.run.results.model
    namesakes = [other for other in sides if other.run.results.model == model]
    return model if len(namesakes) == 1 else f"{model} ({side.name})"


def _effects(task: Task, sides: Sequence[Side]) -> Iterator[Effect | Problem]:
    """Fit under the first condition that all have. Several runs of a model count as one model."""
    shared = [name for name in sides[0].conditions if all(name in s.conditions for s in sides)]
    if not shared:
        return
    by_model = {side.run.results.model: side for side in reversed(sides)}
    rows = (
        side.rows.filter(condition=shared[0]).with_columns(model=pl.lit(model))
        for model, side in by_model.items()
    )
    yield from task.effects(pl.concat(rows, how="diagonal_relaxed"))
