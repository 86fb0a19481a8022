"""What each training taught a model and what it cost, from the runs of one task."""

import math
from collections.abc import Iterator, Sequence

from folkways.comparison.familiar import (
    SeenNorms,
    has_sources,
    was_on_generated,
    with_picture_kinds,
)
from folkways.comparison.gains import Gains
from folkways.comparison.pairing import MeasureKey, Side, adjusted_ps, task_of
from folkways.comparison.trainings import Trial, trials_of
from folkways.core.metric import CORRECTED, DISCRIMINATION, OF_SKILL
from folkways.reporting.changes import is_loss
from folkways.reporting.findings import is_real
from folkways.reporting.learned import Context, learned_sentences
from folkways.reporting.overview import Entry
from folkways.storage.folder import Run
from folkways.storage.learned import PARTS, SEEN, Gain, Learned, Verdict
from folkways.tasks.base import Task, conditions_of
from folkways.tasks.outcomes import REFUSAL_RATE
from folkways.tasks.registry import task_names

_BLIND = "blind"


def what_was_learned(entries: Sequence[Entry], seen: SeenNorms | None = None) -> list[Learned]:
    """Judge each training among the runs. Without `seen`, no gain is given by kind of norm."""
    first = entries[0].run
    # Lists of values are neither better nor worse.
    if first.record.layout.stratify_by or first.record.task not in task_names():
        return []
    found = (_learned(trial, first, seen) for trial in trials_of(entries))
    return [learned for learned in found if learned]


def _learned(trial: Trial, first: Run, seen: SeenNorms | None) -> Learned | None:
    task = task_of(first)
    tuned, adapter, against, _ = trial
    is_lesson = adapter.task == task.name and not adapter.is_control

    def mark(side: Side) -> Side:
        side = with_picture_kinds(side, task, adapter)
        return seen.marked(side, adapter) if seen else side

    gains = Gains(task, first, tuned, against, mark if is_lesson else None)
    cells = list(_figures(gains, first))
    if not cells:
        return None
    headline, skill, _ = cells[0]
    gain = (skill or headline)[0]
    key = MeasureKey(gain.probe, str(gain.condition), gain.name)
    controls = [
        found
        for control in (trial.controls if is_lesson else [])
        for found in Gains(task, first, tuned, control).of(key)
    ]
    losses = [row for cell in cells for rows in cell for row in rows if _is_shown_loss(row)]
    unsure = [row for row in headline[1:] or headline if row.low is None or row.low < 0]
    unsure = [row for row in unsure if row not in losses]
    learned = Learned(
        task=task.name,
        model=tuned.name,
        runs=[entry.number for entry in tuned.entries],
        seeds=list(tuned.by_seed),
        is_control=adapter.is_control,
        against_run=against.entries[0].number,
        is_against_control=against.is_control,
        verdict=_verdict(trial, task, gain, headline[0], controls),
        gain=gain,
        against_controls=[gain, *controls] if against.is_control else controls,
        losses=losses,
        possible_loss=min(unsure, key=lambda row: row.low or -math.inf, default=None),
    )
    if is_lesson:
        _add_parts(learned, gains, key)
        learned.blind = next(iter(gains.of(MeasureKey(key.probe, _BLIND, "accuracy"))), None)
    has_pairs = gain.name == DISCRIMINATION
    model = against.entries[0].run
    is_other_model = model.record.asked_a_model and model.results.model != adapter.base
    context = Context(
        headline=first.results.headline,
        culture=first.record.layout.culture,
        has_norms=SEEN in gains.slices,
        lacks_norms=has_pairs and seen is not None and SEEN not in gains.slices,
        was_on_generated=has_sources(task) and was_on_generated(adapter),
        blind_hides=_blind_hides(task),
        other_base=adapter.base if is_other_model and not against.is_control else None,
    )
    learned.summary = list(learned_sentences(learned, context))
    return learned


def _blind_hides(task: Task) -> str | None:
    if _BLIND not in conditions_of(task):
        return None
    return "clip" if any(column.kind == "video" for column in task.columns) else "picture"


def _figures(gains: Gains, first: Run) -> Iterator[list[list[Gain]]]:
    """Yield each condition and probe's gains in its headline, in skill and in refusals.

    Each has its overall row, and then the cultures'. Blind conditions come last.
    """
    layout = first.record.layout
    conditions = sorted(first.record.settings.conditions, key=lambda name: name.startswith(_BLIND))
    for condition in conditions:
        for probe, names in layout.metrics.items():
            cell = []
            for choices in ([CORRECTED, *names], OF_SKILL, [REFUSAL_RATE]):
                keys = (MeasureKey(probe, condition, name) for name in choices)
                found = (gains.of(key, [layout.culture]) for key in keys)
                cell.append(_adjusted(next(filter(None, found), [])))
            if cell[0]:
                yield cell


def _adjusted(rows: Sequence[Gain]) -> list[Gain]:
    ps = adjusted_ps(rows, {})
    return [row.model_copy(update={"p": p}) for row, p in zip(rows, ps, strict=True)]


def _is_shown_loss(row: Gain) -> bool:
    return is_real(row) and is_loss(row)


def _verdict(
    trial: Trial, task: Task, gain: Gain, headline: Gain, controls: Sequence[Gain]
) -> Verdict:
    if trial.adapter.task != task.name:
        return "other_task"
    if trial.adapter.is_control:
        return "control"
    if not all(one.is_complete for one in (trial.tuned, trial.against, *trial.controls)):
        return "incomplete"
    if gain.is_beyond_guessing:
        return "taught" if all(control.is_rise for control in controls) else "like_control"
    if trial.against.is_control:
        return "like_control"
    return "guessing" if gain.is_rise or headline.is_rise else "not_shown"


def _add_parts(learned: Learned, gains: Gains, key: MeasureKey) -> None:
    for column, names in PARTS.items():
        if column not in gains.slices:
            continue
        found = {row.slice.get(column): row for row in gains.of(key, [column])}
        parts = [found[name] for name in names if name in found]
        learned.parts += parts
        # In a part with one label, a mere preference for that label would count as a gain.
        is_testable = len(parts) == len(names) and all(part.guess != 1 for part in parts)
        if is_testable and (gap := gains.gap(key, column)):
            learned.gaps.append(gap)
