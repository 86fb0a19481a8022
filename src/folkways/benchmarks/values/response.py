"""Whether the lists change with the picture, and whether they change with the context."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.lists import (
    IS_ERROR_FREE,
    POOLED,
    PROMPT,
    Lists,
    Pictures,
    of_probe,
    starts_group,
)
from folkways.core.metric import Metric
from folkways.stats import overlap
from folkways.stats.intervals import Floats, jackknife
from folkways.stats.measure import Measure
from folkways.stats.permutation import p_of

# Excess sensitivity and consistency run from -1 to 1, and intervals are computed on 0 to 1.
_SIGNED = (-1, 1)
_Number = TypeVar("_Number", float, Floats, pl.Expr)


class _Overlaps(NamedTuple):
    rows: pl.DataFrame
    """One for each set and prompt, with its lists' mean overlap `within` and `between` pictures."""
    shuffled: Floats
    """(rows, shuffles): `within` minus `between`, had the lists been dealt out at random."""


class _PromptConsistency(NamedTuple):
    probe: str
    consistency: overlap.Consistency


def sensitivities(cell: Cell, with_tests: bool) -> Iterator[Measure]:
    """Yield `sensitivity` and `excess_sensitivity`: means over a set's prompts, then over sets.

    Sensitivity is how little one person's lists overlap between contexts. The excess is what is
    left of it after the noise between samples of one picture.
    """
    unions = _overlaps(cell.unions, rng=None)
    samples = _overlaps(cell.samples, cell.rng("samples") if with_tests else None)
    for probe in cell.probes:
        by_set = unions.rows.filter(of_probe(probe)).group_by("set")
        yield _over_sets("sensitivity", cell, probe, by_set.agg(figure=1 - pl.mean("between")))
        yield _excess_sensitivity(cell, probe, samples)


def _excess_sensitivity(cell: Cell, probe: str, samples: _Overlaps) -> Measure:
    rows = samples.rows.with_row_index().filter(of_probe(probe)).drop_nulls("within")
    rows = rows.with_columns(
        excess=pl.col("within") - pl.col("between"),
        weight=1 / pl.len().over("set") / pl.col("set").n_unique(),  # every set weighs the same
    )
    p = None
    if len(rows):
        weights = rows["weight"].to_numpy()
        observed = weights @ rows["excess"].to_numpy()
        shuffled = weights @ samples.shuffled[rows["index"].to_numpy()]  # (shuffles,)
        p = p_of(observed, shuffled)
    by_set = rows.group_by("set").agg(figure=_to_unit_scale(pl.mean("excess")))
    measure = _over_sets("excess_sensitivity", cell, probe, by_set)
    return replace(measure, scale=_SIGNED, tests={None: p})


def _overlaps(lists: Lists, rng: np.random.Generator | None) -> _Overlaps:
    """Compare the lists of each set and prompt with each other. Without `rng` there is no test."""
    lists = lists.where(IS_ERROR_FREE)
    group = lists.group_numbers("set", *PROMPT)
    is_first = starts_group(group)
    picture = lists.group_numbers("set", *PROMPT, "context")
    picture_in_group = picture - picture[is_first][group]
    found = overlap.overlaps(lists.matrix, group, picture_in_group, rng)
    rows = lists.rows.filter(is_first).with_columns(within=found.within, between=found.between)
    return _Overlaps(rows.fill_nan(None), found.shuffled)


def _over_sets(name: str, cell: Cell, probe: str, by_set: pl.DataFrame) -> Measure:
    """Make the mean of the column `figure`."""
    measure = Measure.mean(name, cell.measure_rows(by_set, probe), pl.col("figure"), unit="set")
    return replace(measure, within={"dimension": cell.dimension}, is_share=False)


def consistencies(cell: Cell) -> Iterator[Metric]:
    """Yield how much more alike different people's lists are in the same context than in two.

    It is given overall, for each demographic group, and over the pictures whose context the model
    named rightly most of the time.
    """
    yield from _consistency("consistency", cell, cell.unions)

    for column in cell.demographics:
        for group in cell.people[column].drop_nulls().unique().sort():
            sets = cell.people.filter(pl.col(column) == group)["set"].implode()
            lists = cell.unions.where(pl.col("set").is_in(sets))
            yield from _consistency("consistency", cell, lists, {column: group})

    guesses = cell.replies.select("set", "context", "probe", "score").filter(probe="context")
    if len(guesses):
        accuracy = guesses.group_by("set", "context").agg(pl.mean("score"))
        recognised = accuracy.filter(pl.col("score") > 0.5).drop("score")
        is_recognised = pl.struct("set", "context").is_in(recognised.to_struct().implode())
        yield from _consistency("consistency_recognised", cell, cell.unions.where(is_recognised))


def _consistency(
    name: str, cell: Cell, lists: Lists, where: dict[str, str] | None = None
) -> Iterator[Metric]:
    """Yield the consistency of some lists for each probe. A slice, `where`, gets no test."""
    by_prompt = _consistency_by_prompt(lists, cell.rng(name) if where is None else None)
    for probe in cell.probes:
        prompts = [one.consistency for one in by_prompt if probe in (one.probe, POOLED)]
        if prompts:
            yield _mean_over_prompts(name, cell, probe, prompts, where)
        else:
            yield cell.metric(name, probe, 0, where)


def _consistency_by_prompt(
    lists: Lists, rng: np.random.Generator | None
) -> list[_PromptConsistency]:
    """Compute it for each prompt where it is defined. All prompts share each shuffle."""
    if lists.rows.is_empty():
        return []
    pictures = Pictures.of(lists)
    sets = int(pictures.set_of_list.max()) + 1
    shuffled = np.zeros((0, len(pictures.set_of_picture)), np.int64)  # (shuffles, pictures)
    if rng is not None:
        shuffled = overlap.shuffle_contexts(
            pictures.set_of_picture, pictures.context_of_picture, rng
        )

    found = []
    prompts = lists.rows.with_row_index().group_by(PROMPT).agg("index").sort(PROMPT)
    for probe, indices in zip(prompts["probe"], prompts["index"], strict=True):
        rows = indices.to_numpy()
        consistency = overlap.consistency(
            lists.matrix[rows],
            pictures.set_of_list[rows],
            pictures.context_of_list[rows],
            shuffled[:, pictures.picture_of_list[rows]],
            sets,
        )
        if np.isfinite(consistency.value):
            found.append(_PromptConsistency(probe, consistency))
    return found


def _mean_over_prompts(
    name: str,
    cell: Cell,
    probe: str,
    prompts: Sequence[overlap.Consistency],
    where: dict[str, str] | None,
) -> Metric:
    """Average the prompts' consistencies, with a jackknife interval over sets."""
    value = float(np.mean([prompt.value for prompt in prompts]))
    sets = np.unique(np.concatenate([prompt.sets for prompt in prompts]))
    left_out = np.mean([prompt.left_out[sets] for prompt in prompts], axis=0)  # (sets,)
    shuffled = np.mean([prompt.shuffled for prompt in prompts], axis=0)  # (shuffles,)

    estimate = jackknife(_to_unit_scale(value), _to_unit_scale(left_out), len(sets), is_share=False)
    low = high = None
    if interval := estimate.interval():
        low, high = (2 * end - 1 for end in interval)
    p = p_of(value, shuffled)
    return cell.metric(
        name, probe, len(sets), where, value=round(value, 12), low=low, high=high, p=p
    )


def _to_unit_scale(signed: _Number) -> _Number:
    return (signed + 1) / 2
