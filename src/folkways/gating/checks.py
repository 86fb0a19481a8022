"""Test each figure against its gate, and work out how much more data an undecided one needs."""

from collections.abc import Sequence

from folkways.core.gate import GateCheck, Verdict
from folkways.core.metric import Metric
from folkways.gating.gate import Gate
from folkways.gating.wording import Words
from folkways.stats.differences import holm
from folkways.stats.intervals import ALPHA
from folkways.stats.power import clusters_to_clear, clusters_to_detect, design_effect
from folkways.storage.results import Difference

EARLY_ALPHA = 0.01
"""Of the intervals at each look of --stop-early, so 0.005 on one side."""


def check_threshold(words: Words, row: Metric, on_value: bool) -> GateCheck:
    """Pass where the whole interval clears the threshold, and fail where none of it does."""
    gate = words.gate
    worst, best = (row.low, row.high) if gate.is_floor else (row.high, row.low)
    if on_value:
        worst = best = row.value
    verdict: Verdict = "undecided"
    if worst is not None and _clears(gate, worst):
        verdict = "passed"
    elif best is not None and not _clears(gate, best):
        verdict = "failed"
    needed = _needed_to_clear(words, row) if verdict == "undecided" else None
    return _check(words, row, verdict, needed, words.of_threshold(row, verdict, needed))


def check_margins(words: Words, rows: Sequence[Difference], is_early: bool) -> list[GateCheck]:
    """Pass where a loss of the margin is ruled out, and fail where a loss that large is shown.

    Among many cultures one drops by chance, so a loss is shown only after Holm's correction.
    """
    gate = words.gate
    alpha = EARLY_ALPHA if is_early else ALPHA
    adjusted = holm([1.0 if row.p_unadjusted is None else row.p_unadjusted for row in rows])
    checks = []
    for row, p in zip(rows, adjusted, strict=True):
        loss = -(row.value or 0) if gate.is_floor else row.value or 0
        is_drop = loss > 0 and p < alpha
        verdict: Verdict = "undecided"
        if row.low is not None and row.high is not None:
            least, most = (-row.high, -row.low) if gate.is_floor else (row.low, row.high)
            # A run ends for a failure only if no further data could bring it within the margin.
            shown_loss = least if is_early else loss
            if round(most, 12) < gate.threshold:
                verdict = "passed"
            elif is_drop and round(shown_loss, 12) >= gate.threshold:
                verdict = "failed"
        needed = _needed_for_margin(gate, row, loss, len(rows)) if verdict == "undecided" else None
        reason = words.of_margin(row, verdict, needed, is_drop)
        checks.append(_check(words, row, verdict, needed, reason))
    return checks


def _check(
    words: Words, row: Metric, verdict: Verdict, needed: int | None, reason: str
) -> GateCheck:
    return GateCheck(
        slice=row.slice,
        culture=row.slice.get(words.culture),
        verdict=verdict,
        value=row.value,
        low=row.low,
        high=row.high,
        clusters=row.clusters,
        clusters_needed=needed,
        reason=reason,
    )


def _clears(gate: Gate, figure: float) -> bool:
    # Sums of thirds must not fail a threshold that they meet exactly.
    figure = round(figure, 12)
    return figure >= gate.threshold if gate.is_floor else figure <= gate.threshold


def _needed_to_clear(words: Words, row: Metric) -> int | None:
    """Only a share or a grade has Wilson's interval, from which the answer follows."""
    if row.value is None or row.low is None or row.high is None or words.is_difference:
        return None
    least, span = (1, 4) if words.is_five_point else (0, 1)
    figures = (row.value, words.gate.threshold, row.low, row.high)
    value, threshold, *ends = ((figure - least) / span for figure in figures)
    end = max(ends, key=lambda end: abs(end - value))
    if not 0 < end < 1:
        return None
    needed = clusters_to_clear(value, threshold, design_effect(value, end, row.clusters))
    return needed and max(needed, row.clusters + 1)


def _needed_for_margin(gate: Gate, row: Difference, loss: float, cultures: int) -> int | None:
    """Size the data for an equal model or, if it is that large already, for the loss as it is."""
    if row.spread is None:
        return None
    for_equal = clusters_to_detect(row.spread, gate.threshold) if gate.threshold else None
    if for_equal and for_equal > row.clusters:
        return for_equal
    if loss < gate.threshold:
        needed = clusters_to_detect(row.spread, gate.threshold - loss)
    else:
        needed = clusters_to_detect(row.spread, loss, ALPHA / cultures)
    # Where the items would suffice, it is the wordings that disagree.
    return needed if needed and needed > row.clusters else None
