"""Pair two runs on the items that both have, and test each of their differences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import polars as pl

from folkways.comparison.corrected import corrected_contrasts, corrected_rows
from folkways.core.metric import CORRECTED, OF_SKILL, Metric
from folkways.data.tables.cells import merge_spellings
from folkways.loading.slices import read_by
from folkways.stats.differences import Contrast, contrasts, holm
from folkways.stats.intervals import ALPHA
from folkways.stats.measure import Measure
from folkways.storage.folder import Run
from folkways.storage.results import Difference
from folkways.tasks.base import Task, TaskSettings, facts_of
from folkways.tasks.metrics import Scored, sampling_weights
from folkways.tasks.outcomes import REFUSAL_RATE, outcome_rates
from folkways.tasks.registry import find_task
from folkways.text.prompts import Prompts


@dataclass(frozen=True)
class Side:
    """One of the runs that are compared."""

    name: str
    run: Run
    rows: pl.DataFrame
    """Its replies to the items that it shares with the first run, beside that run's columns."""
    slices: list[str]
    sampling_weights: dict[str, float]
    """By culture, if the shared items are a sample."""
    crossings: Sequence[str] = ()

    @property
    def conditions(self) -> list[str]:
        return self.run.record.settings.conditions


class MeasureKey(NamedTuple):
    probe: str
    condition: str
    name: str
    within: tuple[str, ...] = ()


def task_of(run: Run) -> Task:
    """Open a stored run's task, with the prompts that it had."""
    return find_task(run.record.task)(TaskSettings(Prompts(run.record.prompts)))


def make_side(name: str, run: Run, first: Run, task: Task, by: Sequence[str] = ()) -> Side:
    layout = first.record.layout
    asked = read_by(by, task, first.items, [name for name in first.items.columns if name[0] != "_"])
    slices = list(dict.fromkeys([*layout.slices, *asked.columns]))
    crossings = list(dict.fromkeys([*layout.crossings, *asked.crossings]))
    own = facts_of(task, first.items, [])
    further = [name for name in asked.columns if name not in (*layout.slices, "id")]
    facts = first.items.select("id", *facts_of(task, first.items, slices))
    facts = facts.with_columns(merge_spellings(facts[name]) for name in further)
    # One id with another culture or label is another item.
    identifying = ["id", *(column for column in (task.layout.culture, "label") if column in own)]
    items = facts.join(run.items, on=identifying, how="semi")
    rows = run.replies.join(items, on="id", maintain_order="left")
    population = run.record.data.population or first.record.data.population
    weights = sampling_weights(population, items[task.layout.culture]) if population else {}
    return Side(name, run, rows, slices, weights, crossings)


def measures_of(task: Task, side: Side) -> dict[MeasureKey, Measure]:
    """State each metric that the run reported, and its rate of refusals."""
    if side.rows.is_empty():
        return {}
    reported = side.run.record.layout.metrics
    culture = task.layout.culture
    scored = Scored(side.rows, side.slices, culture=culture, sampling_weights=side.sampling_weights)
    refusals = (rate for rate in outcome_rates(task, scored) if rate.name == REFUSAL_RATE)
    found = {}
    for measure in (*map(scored.weighted, task.measures(scored)), *refusals):
        for probe, condition, cell in measure.cells():
            # Version 0.1 reported no metric of skill, but its replies give them.
            if cell.name in (*reported[probe], REFUSAL_RATE, *OF_SKILL) or cell.within:
                found[MeasureKey(probe, condition, cell.name, tuple(cell.within.values()))] = cell
    return found


def differences(
    task: Task,
    side: Side,
    first: Side,
    is_one_run: bool,
    by: Sequence[str] | None = None,
    alpha: float = ALPHA,
) -> Iterator[Difference]:
    """Test each metric, overall and by each slice or those in `by`.

    One run is tested against its first condition.
    """
    slices = [*first.slices, *first.crossings] if by is None else by
    ours = measures_of(task, side)
    theirs = measures_of(task, replace(first, sampling_weights=side.sampling_weights))
    for condition, against in _condition_pairs(side, first, is_one_run):
        tested = {}
        for key, other in theirs.items():
            one = ours.get(key._replace(condition=condition))
            if key.condition == against and one is not None:
                tested[key] = (list(contrasts(one, other, slices, alpha)), other.within)
        corrected = corrected_rows(side.run, condition)
        if found := list(corrected_contrasts(corrected, corrected_rows(first.run, against))):
            tested[MeasureKey(corrected[0].probe, against, CORRECTED)] = (found, {})

        for key, (found, overall_slice) in tested.items():
            for contrast, p in zip(found, adjusted_ps(found, overall_slice), strict=True):
                yield Difference(
                    name=key.name,
                    probe=key.probe,
                    condition=condition,
                    slice=contrast.slice,
                    value=contrast.value,
                    low=contrast.low,
                    high=contrast.high,
                    n=contrast.n,
                    clusters=contrast.clusters,
                    run=side.name,
                    against=first.name,
                    against_condition=against,
                    p=p,
                    p_unadjusted=contrast.p,
                    run_value=contrast.one,
                    against_value=contrast.other,
                    wordings=contrast.wordings,
                    spread=contrast.spread,
                )


def headline_contrast(one: Run, other: Run) -> Contrast | None:
    """Test the first run's lead in the headline figure, on the items that both have.

    Where people's verdicts correct both, it is their lead in the corrected figure.
    """
    task = task_of(other)
    headline = other.results.headline
    corrected = [corrected_rows(run, headline.condition) for run in (one, other)]
    if all(corrected):
        return next(corrected_contrasts(*corrected))
    key = MeasureKey(headline.probe, str(headline.condition), headline.name)
    side = make_side("", one, other, task)
    first = replace(make_side("", other, other, task), sampling_weights=side.sampling_weights)
    mine = measures_of(task, side).get(key)
    theirs = measures_of(task, first).get(key)
    return next(contrasts(mine, theirs, []), None) if mine and theirs else None


def _condition_pairs(side: Side, first: Side, is_one_run: bool) -> list[tuple[str, str]]:
    """Each condition of `side` that is tested, with the one that it is tested against."""
    reference = first.conditions[0]
    if is_one_run:
        return [(name, reference) for name in side.conditions if name != reference]
    shared = [(name, name) for name in first.conditions if name in side.conditions]
    return shared or [(name, reference) for name in side.conditions]


def adjusted_ps(
    found: Sequence[Contrast | Metric], overall_slice: Mapping[str, str]
) -> list[float | None]:
    """Each contrast's p, with Holm's correction across the slices. The overall one stays."""
    ps = [contrast.p for contrast in found]
    family = {
        at: contrast.p
        for at, contrast in enumerate(found)
        if contrast.slice != overall_slice and contrast.p is not None
    }
    for at, p in zip(family, holm(list(family.values())), strict=True):
        ps[at] = p
    return ps
