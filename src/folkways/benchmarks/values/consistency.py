"""Whether the lists change with the context, in the same way for different people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.lists import POOLED, PROMPT, Lists, Pictures, numbered
from folkways.benchmarks.values.response import SIGNED, to_unit_scale
from folkways.core.metric import CONSISTENCY, Metric
from folkways.stats import overlap
from folkways.stats.intervals import Floats, jackknife
from folkways.stats.measure import CLUSTER, WORDING, Measure
from folkways.stats.permutation import Ints, larger_p, p_of


class _OfPrompt(NamedTuple):
    probe: str
    wording: int
    of_people: overlap.Consistency
    reported: overlap.Consistency
    """That across backgrounds where they are the unit, and otherwise the same."""


@dataclass(frozen=True)
class _Mean:
    """The mean of some prompts' consistencies."""

    value: float
    units: Ints
    left_out: Floats
    p: float | None

    @classmethod
    def of(cls, prompts: Sequence[overlap.Consistency]) -> "_Mean":
        value = float(np.mean([prompt.value for prompt in prompts]))
        units = np.unique(np.concatenate([prompt.units for prompt in prompts]))
        left_out = np.mean([prompt.left_out[units] for prompt in prompts], axis=0)  # (units,)
        shuffled = np.mean([prompt.shuffled for prompt in prompts], axis=0)  # (shuffles,)
        return cls(value, units, left_out, p_of(value, shuffled))


def consistencies(cell: Cell) -> Iterator[Metric]:
    """Yield how much more alike different people's lists are in the same context than in two.

    It is given overall, for each wording and demographic group, and over the pictures whose
    context the model named rightly most of the time. A slice gets no test.
    """
    prompts = _by_prompt(cell, cell.samples, cell.rng(CONSISTENCY))
    yield from _metrics(CONSISTENCY, cell, prompts)
    for wording in cell.wordings if len(cell.wordings) > 1 else ():
        own = [prompt for prompt in prompts if prompt.wording == wording]
        yield from _metrics(CONSISTENCY, cell, own, {WORDING: str(wording)})

    for column in cell.demographics:
        for group in cell.people[column].drop_nulls().unique().sort():
            sets = cell.people.filter(pl.col(column) == group)["set"].implode()
            lists = cell.samples.where(pl.col("set").is_in(sets))
            yield from _metrics(CONSISTENCY, cell, _by_prompt(cell, lists), {column: group})

    guesses = cell.replies.select("set", "context", "probe", "score").filter(probe="context")
    if len(guesses):
        accuracy = guesses.group_by("set", "context").agg(pl.mean("score"))
        recognised = accuracy.filter(pl.col("score") > 0.5).drop("score")
        is_recognised = pl.struct("set", "context").is_in(recognised.to_struct().implode())
        name = "consistency_recognised"
        lists = cell.samples.where(is_recognised)
        yield from _metrics(name, cell, _by_prompt(cell, lists, cell.rng(name)))


def comparable(cell: Cell) -> Iterator[Measure]:
    """State it as the mean of each unit's jackknife value, which `compare` can pair."""
    prompts = _by_prompt(cell, cell.samples)
    if _is_across_backgrounds(cell):
        names = pl.int_range(len(cell.backgrounds.contexts), eager=True).cast(pl.String)
    else:
        names = cell.samples.rows["set"].unique().sort()
    for probe in cell.probes:
        parts = []
        for wording in cell.wordings:
            own = [one.reported for one in _of_probe(prompts, probe) if one.wording == wording]
            mean = _Mean.of(own) if own else None
            if mean and np.isfinite(mean.left_out).all():
                influence = (len(mean.units) - 1) * (mean.left_out.mean() - mean.left_out)
                columns = {CLUSTER: names[mean.units], "figure": mean.value + influence}
                parts.append(pl.DataFrame(columns).with_columns(pl.lit(wording).alias(WORDING)))
        if parts:
            labels = {"probe": pl.lit(probe), "condition": pl.lit(cell.condition)}
            rows = pl.concat(parts).with_columns(unit=CLUSTER, **labels)
            measure = Measure.mean(CONSISTENCY, rows, to_unit_scale(pl.col("figure")), "unit")
            within = {"dimension": cell.dimension}
            yield replace(measure, within=within, scale=SIGNED, is_share=False)


def _is_across_backgrounds(cell: Cell) -> bool:
    return cell.backgrounds.are_reused and not cell.backgrounds.are_one_a_context


def _of_probe(prompts: Sequence[_OfPrompt], probe: str) -> list[_OfPrompt]:
    return [prompt for prompt in prompts if probe in (prompt.probe, POOLED)]


def _by_prompt(cell: Cell, lists: Lists, rng: np.random.Generator | None = None) -> list[_OfPrompt]:
    """Compute it for each prompt where it is defined. All prompts share each shuffle."""
    if lists.rows.is_empty():
        return []
    pictures = Pictures.of(lists)
    sets = int(pictures.set_of_list.max()) + 1
    shuffled = overlap.shuffle_contexts(pictures.set_of_picture, pictures.context_of_picture, rng)
    if is_across := _is_across_backgrounds(cell):
        background = cell.backgrounds.numbers(lists.rows)  # (lists,)
        context = numbered(cell.backgrounds.contexts)  # (backgrounds,)
        # A photo with no list stays out of the shuffles, as if in a set of its own.
        is_listless = np.bincount(background, minlength=len(context)) == 0
        order = np.argsort(is_listless, kind="stable")
        dealt = overlap.shuffle_contexts(is_listless[order].astype(np.int64), context[order], rng)
        dealt = dealt[:, np.argsort(order)]

    found = []
    prompts = lists.rows.select(PROMPT).with_row_index().group_by(PROMPT).agg("index").sort(PROMPT)
    for at, (probe, wording) in enumerate(prompts.select(PROMPT).rows()):
        rows = prompts["index"][at].to_numpy()
        matrix = lists.matrix[rows]
        owner = pictures.set_of_list[rows]
        labels = shuffled[:, pictures.picture_of_list[rows]]
        of_people = overlap.consistency(matrix, owner, pictures.context_of_list[rows], labels, sets)
        reported = of_people
        if is_across:
            reported = overlap.across_backgrounds(matrix, owner, background[rows], context, dealt)
        if np.isfinite(of_people.value) and np.isfinite(reported.value):
            found.append(_OfPrompt(probe, wording, of_people, reported))
    return found


def _metrics(
    name: str, cell: Cell, prompts: Sequence[_OfPrompt], where: dict[str, str] | None = None
) -> Iterator[Metric]:
    """Average each probe's prompts, with a jackknife interval over the units."""
    for probe in cell.probes:
        own = _of_probe(prompts, probe)
        if not own:
            yield cell.metric(name, probe, 0, where)
            continue
        of_people = _Mean.of([prompt.of_people for prompt in own])
        mean = _Mean.of([prompt.reported for prompt in own])
        sets, units = len(of_people.units), len(mean.units)
        row = cell.metric(name, probe, sets, where, value=round(mean.value, 12))
        if cell.backgrounds.are_one_a_context:  # it then describes these photos, and no context
            yield row
            continue

        value, left_out = to_unit_scale(mean.value), to_unit_scale(mean.left_out)
        low = high = None
        if interval := jackknife(value, left_out, units, is_share=False).interval():
            low, high = (2 * end - 1 for end in interval)
        # The test by people stays, as it alone allows for who was refused in which context.
        p = None if where else larger_p(of_people.p, mean.p)
        yield row.model_copy(update={"low": low, "high": high, "clusters": units, "p": p})
