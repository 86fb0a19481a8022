"""`compare`: which differences between runs, or between conditions, are real."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from folkways.comparison.decision import decide_overview
from folkways.comparison.doubts import unanswered
from folkways.comparison.familiar import SeenNorms
from folkways.comparison.finetuning import what_was_learned
from folkways.comparison.names import short_names, titles_of
from folkways.comparison.no_worse import Named, check_no_worse, cultures_of, fitted, parse_no_worse
from folkways.comparison.pairing import Side, differences, make_side, task_of
from folkways.comparison.power import add_power
from folkways.comparison.ranks import make_overview
from folkways.comparison.warnings import about_all, about_pair, about_reuse
from folkways.config.measuring import CompareConfig
from folkways.core.errors import InputError
from folkways.core.metric import Effect
from folkways.core.problem import Problem
from folkways.core.wording import listing
from folkways.gating.gate import Gate
from folkways.reporting.decision import with_conditions
from folkways.reporting.findings import effect_sentences, finding_sentences, wording_sentence
from folkways.reporting.learned import across_tasks
from folkways.reporting.page import render_comparison
from folkways.reporting.summary import claim_summary, write_summary
from folkways.storage.comparison_output import ComparisonOutput
from folkways.storage.folder import Run, read_run
from folkways.storage.lock import locked
from folkways.storage.results import Comparison
from folkways.tasks.base import Task

NamedRun = tuple[str, Run]


def compare_runs(config: CompareConfig) -> Comparison:
    if not config.runs:
        raise InputError("Name the run folders to compare.")
    if config.summary:
        claim_summary(config.summary, config.overwrite)
    if config.out is None:
        unused = ["no_media"] if config.summary else ["no_media", "overwrite"]
        config.drop_unused(dict.fromkeys(unused, "without --out nothing is written"))
        return _compare(config, None)
    with locked(config.out):
        return _compare(config, ComparisonOutput(config.out, config.overwrite))


def _compare(config: CompareConfig, output: ComparisonOutput | None) -> Comparison:
    runs = [(str(folder), read_run(folder)) for folder in config.runs]
    by_task: dict[str, list[int]] = {}
    for at, (_, run) in enumerate(runs):
        by_task.setdefault(run.record.task, []).append(at)
    if len(by_task) > 1 and min(map(len, by_task.values())) < 2:
        raise InputError(
            f"These runs are of different tasks ({listing(sorted(by_task))}). Name two of each."
        )
    places = list(by_task.values())
    firsts = [runs[own[0]][1] for own in places]
    no_worse = _gates_by_task(config, firsts)
    seen = [SeenNorms(first.items) for first in firsts]
    parts = [
        _compare_task([runs[at] for at in own], config, norms)
        for own, norms in zip(places, seen, strict=True)
    ]
    if config.detect:
        for part, first in zip(parts, firsts, strict=True):
            add_power(part, first, config.detect)
    overview = make_overview(_titled(runs, places), is_ranked=output is not None)
    named = [Named(entry.model, entry.run) for entry in overview.in_order]
    references = {at + 1: own[0] + 1 for own in places for at in own[1:]}
    gates = {
        at + 1: check_no_worse(own_gates, named[at], named[own[0]])
        for own, own_gates in zip(places, no_worse, strict=True)
        for at in own[1:]
    }
    verdicts = [gate for own in gates.values() for gate in own]
    is_complete = all(run.results.complete for _, run in runs)
    learned = [
        one
        for own, norms in zip(places, seen, strict=True)
        for one in what_was_learned([overview.in_order[at] for at in own], norms)
    ]
    decision = decide_overview(overview, references, gates, learned=learned)
    comparison = Comparison(
        task="+".join(by_task),
        summary=[*across_tasks(learned), *(line for part in parts for line in part.summary)],
        learned=learned,
        differences=[difference for part in parts for difference in part.differences],
        effects=[effect for part in parts for effect in part.effects],
        warnings=[warning for part in parts for warning in part.warnings],
        complete=is_complete,
        gates=verdicts,
        passed=is_complete and all(gate.passed for gate in verdicts),
        clusters_needed=max((part.clusters_needed or 0 for part in parts), default=0) or None,
        decision=decision if references else with_conditions(decision, parts[0], firsts[0]),
    )
    if output:
        pages = list(zip(parts, firsts, strict=True))
        output.write(
            comparison, render_comparison(comparison, pages, overview, not config.no_media)
        )
    if config.summary and comparison.decision:
        write_summary(config.summary, config.overwrite, comparison.decision)
    return comparison


def _gates_by_task(config: CompareConfig, firsts: Sequence[Run]) -> list[list[Gate]]:
    """Give each task the gates on its own metrics. Raises for a gate that fits none."""
    gates = parse_no_worse(config.no_worse)
    if gates and len(config.runs) < 2:
        raise InputError("--no-worse needs two runs: the baseline first, and then the new one.")
    found: list[list[Gate]] = [[] for _ in firsts]
    for gate in gates:
        faults = []
        for own, first in zip(found, firsts, strict=True):
            try:
                own.append(fitted(gate, task_of(first), first.record, cultures_of(first)))
            except InputError as error:
                faults.append(error)
        if len(faults) == len(firsts):
            raise faults[0]
    return found


def _titled(runs: Sequence[NamedRun], places: Sequence[Sequence[int]]) -> list[NamedRun]:
    """Give the runs of each task names that differ, even where they share no leaderboard."""
    short = short_names({run.results.model for _, run in runs})
    titled = list(runs)
    for own in places:
        for at, title in zip(own, titles_of([runs[at] for at in own], short), strict=True):
            folder, run = runs[at]
            results = run.results.model_copy(update={"name": title})
            titled[at] = (folder, replace(run, results=results))
    return titled


def _compare_task(named: Sequence[NamedRun], config: CompareConfig, seen: SeenNorms) -> Comparison:
    """Compare runs of one task with the first, or one run's conditions with its first."""
    _, base = named[0]
    task = task_of(base)
    sides = [make_side(name, run, base, task, config.by) for name, run in named]
    first, *others = sides
    if not others and len(first.conditions) < 2:
        raise InputError("Name two runs, or one that has several conditions.")

    result = Comparison(task=task.name, summary=[], differences=[], effects=[], warnings=[])
    for side in others or [first]:
        adapter = side.run.record.adapter if others else None
        against = first
        if adapter and adapter.task == task.name:
            against = seen.marked(first, adapter)
        found = list(differences(task, side, against, is_one_run=not others))
        if not found:
            raise InputError(
                f"{side.name} and {first.name} have no scored item and probe in common."
            )
        result.differences += found
        titles = (_title(side, sides), _title(first, sides))
        result.summary += finding_sentences(
            found, *titles, base, partial(unanswered, task, side, first)
        )
        result.warnings += about_pair(side, first, task)
        if config.no_worse:
            result.warnings += about_reuse(side, first)

    effects = list(_effects(task, sides)) if len(others) > 1 else []
    result.effects = [entry for entry in effects if isinstance(entry, Effect)]
    result.summary += effect_sentences(result.effects)
    result.summary.append(wording_sentence(result.differences, [run for _, run in named]))
    result.warnings += about_all(sides)
    result.warnings += [entry for entry in effects if isinstance(entry, Problem)]
    return result


def _title(side: Side, sides: Sequence[Side]) -> str:
    """The model's name, with the run's where several runs are of that model."""
    names = [other.run.results.name or other.run.results.model for other in sides]
    model = side.run.results.name or side.run.results.model
    return model if names.count(model) == 1 else f"{model} ({side.name})"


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
