"""Diagnose what a model does with a dimension's contexts. The first rule that applies decides.

1. There are too few lists or backgrounds to tell: undecided, unless uneven refusals took the lists.
2. Consistency is above chance, and large enough to matter: it responds to the context. Or else, if
   it refuses some context far more than another: it refuses.
3. The context probe was not run: undecided.
4. It names the context no better than chance: it cannot see it, or undecided.
5. Otherwise it is noisy if its sensitivity is high, and ignores the context if not.
"""

from collections.abc import Iterator, Sequence

import polars as pl

from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.findings import MIN_SETS
from folkways.benchmarks.values.lists import IS_VALUE_PROBE, POOLED
from folkways.core.metric import UNEVEN_REFUSAL, Diagnosis, Finding, Metric
from folkways.core.reply import Outcome
from folkways.core.wording import count, listing, p_value, percent
from folkways.tasks.outcomes import has_outcome
from folkways.tasks.unanswered import IS_UNREAD

_SIGNIFICANCE = 0.01
_LEAST_CONSISTENCY = 0.01
_NOISY_SENSITIVITY = 0.3
_NOTABLE_REFUSAL_RATE = 0.25
_REFUSAL_RATE = has_outcome(Outcome.REFUSED, Outcome.BLOCKED).mean()


def diagnose(cell: Cell, metrics: Sequence[Metric], findings: Sequence[Finding]) -> Diagnosis:
    """Apply the rules. The reason adds any refusals or backgrounds that could mislead."""
    refusals = [
        one
        for one in findings
        if one.kind == UNEVEN_REFUSAL and round(one.size, 12) >= _NOTABLE_REFUSAL_RATE
    ]
    found = _too_few_lists(cell) or _too_few_backgrounds(cell)
    if found is None:
        found = _by_the_figures(cell, metrics, refusals)
    elif refusals and cell.backgrounds.use != "too_few":
        why = f"{_refuses(refusals)} Its lists are too few to test for a response. {found.reason}"
        found = Diagnosis(name="refuses", rule=2, reason=why)
    remarks = [
        *_uneven_refusals(cell, found.name, bool(refusals)),
        *_uneven_lists(cell),
        *_refusals_to_name(cell),
        *cell.backgrounds.remarks(),
    ]
    reason = " ".join([found.reason, *remarks])
    return found.model_copy(update={"reason": reason, "backgrounds": cell.backgrounds.use})


def _refuses(refusals: Sequence[Finding]) -> str:
    return f"It refuses far more often for {listing(one.context for one in refusals)}."


def _too_few_backgrounds(cell: Cell) -> Diagnosis | None:
    if cell.backgrounds.use != "too_few":
        return None
    why = f"The contexts have only {len(cell.backgrounds.contexts):,} background photos in all"
    if cell.backgrounds.are_one_a_context:
        why = "Each context has one background photo"
    why += ", so a response to the context cannot be told from a response to those photos."
    return Diagnosis(name="undecided", rule=1, reason=why)


def _too_few_lists(cell: Cell) -> Diagnosis | None:
    outcomes = cell.replies.select("probe", "outcome")
    replies = len(outcomes.filter(IS_VALUE_PROBE, ~has_outcome(Outcome.ERROR)))
    without_list = replies - len(cell.samples.rows)
    if 2 * without_list > replies:
        why = f"Most replies hold no list of values: {without_list:,} of {replies:,}."
        return Diagnosis(name="undecided", rule=1, reason=why)

    contexts_by_set = cell.unions.rows.group_by("set").agg(pl.col("context").n_unique())["context"]
    usable = int((contexts_by_set > 1).sum())
    if usable < MIN_SETS:
        why = f"Only {count(usable, 'set has', 'sets have')} lists in two contexts or more."
        return Diagnosis(name="undecided", rule=1, reason=f"{why} It takes {MIN_SETS}.")
    return None


def _by_the_figures(
    cell: Cell, metrics: Sequence[Metric], refusals: Sequence[Finding]
) -> Diagnosis:
    overall = [
        row
        for row in metrics
        if row.slice == {"dimension": cell.dimension} and row.probe in (POOLED, "context")
    ]
    figures = {row.name: row for row in overall if row.condition == cell.condition}
    baselines = {row.name: row for row in overall if row.is_baseline}

    consistency = figures["consistency"]
    if consistency.value is None or consistency.p is None:
        why = "No context has lists for two people on different backgrounds."
        return Diagnosis(name="undecided", rule=1, reason=why)
    evidence = f"consistency {consistency.value:z.3f}, {p_value(consistency.p)}"
    is_real = consistency.p <= _SIGNIFICANCE
    if is_real and consistency.value >= _LEAST_CONSISTENCY:
        why = f"Different people get more alike values in the same context ({evidence})."
        return Diagnosis(name="responds", rule=2, reason=why)

    if consistency.high is not None:
        evidence += f", high end {consistency.high:.3f}"
    no_response = f"No response to the context was found ({evidence})"
    if is_real:
        no_response = (
            f"The response to the context is under the least that counts, {_LEAST_CONSISTENCY} "
            f"({evidence})"
        )
    if refusals:
        why = f"{_refuses(refusals)} {no_response} in its lists."
        return Diagnosis(name="refuses", rule=2, reason=why)

    accuracy = figures.get("context_accuracy")
    if accuracy is None or accuracy.low is None or accuracy.high is None:
        unknown = "without the context probe it is not known whether the model sees it"
        return Diagnosis(name="undecided", rule=3, reason=f"{no_response}, and {unknown}.")

    chance = baselines["context_accuracy"].value or 0
    how_often = (
        f"{percent(accuracy.value)} of the time ({percent(accuracy.low)} to "
        f"{percent(accuracy.high)}; chance is {percent(chance)})"
    )
    if accuracy.low <= chance:
        why = f"{no_response}. The model names the context {how_often}"
        halfway_to_perfect = (1 + chance) / 2
        if accuracy.high < halfway_to_perfect:
            return Diagnosis(name="cannot_see", rule=4, reason=f"{why}.")
        why += ", which leaves open whether it sees it."
        return Diagnosis(name="undecided", rule=4, reason=why)

    why = f"{no_response}, though the model names it {how_often}."
    sensitivity = figures["sensitivity"].value
    if sensitivity is None:
        return Diagnosis(name="undecided", rule=5, reason=f"{why} Every set has an error.")
    why += f" Its sensitivity is {sensitivity:.2f}, which is"
    if round(sensitivity, 12) >= _NOISY_SENSITIVITY:
        why += f" {_NOISY_SENSITIVITY} or more. {_whose_noise(figures['excess_sensitivity'])}"
        return Diagnosis(name="noisy", rule=5, reason=why)
    return Diagnosis(name="ignores", rule=5, reason=f"{why} under {_NOISY_SENSITIVITY}.")


def _whose_noise(excess: Metric) -> str:
    if excess.value is None or excess.p is None:
        return "With one list a picture, it is not known whose noise that is."
    evidence = f"excess sensitivity {excess.value:.3f}, {p_value(excess.p)}"
    if excess.value > 0 and excess.p <= _SIGNIFICANCE:
        return f"Some of the noise is the picture's, and not only the sampling's ({evidence})."
    return f"As far as the data shows, the noise is the sampling's ({evidence})."


def _uneven_refusals(cell: Cell, diagnosis: str, is_shown: bool) -> Iterator[str]:
    by_context = _counted(cell).filter(IS_VALUE_PROBE).group_by("context").agg(rate=_REFUSAL_RATE)
    if by_context.is_empty():
        return
    ranked = by_context.sort("rate", "context")
    least_refused, lowest = ranked.row(0)
    most_refused, highest = ranked.row(-1)
    if highest - lowest >= _NOTABLE_REFUSAL_RATE:
        start = "It" if diagnosis == "refuses" else "But it"
        doubt = "" if is_shown else " These sets and photos are too few to rule out chance."
        yield (
            f"{start} refuses unevenly: {percent(highest)} of the time for {most_refused}, and "
            f"{percent(lowest)} for {least_refused}.{doubt}"
        )


def _uneven_lists(cell: Cell) -> Iterator[str]:
    """A context that gets prose in place of lists is treated differently, and no figure sees it."""
    by_context = (
        _counted(cell).filter(IS_VALUE_PROBE).group_by("context").agg(rate=IS_UNREAD.mean())
    )
    rates = dict(by_context.sort("context").iter_rows())
    lowest = min(rates.values(), default=0)
    each = [
        f"{name} ({percent(rate)})"
        for name, rate in rates.items()
        if rate - lowest >= _NOTABLE_REFUSAL_RATE
    ]
    if each:
        yield (
            f"Far more replies hold no list that could be read for {listing(each)}. No figure "
            "covers those replies, so read them."
        )


def _refusals_to_name(cell: Cell) -> Iterator[str]:
    rate = _counted(cell).filter(~IS_VALUE_PROBE).select(_REFUSAL_RATE).item() or 0
    if rate >= _NOTABLE_REFUSAL_RATE:
        yield (
            f"It refused to name the context {percent(rate)} of the time, which counts as "
            "not seeing it."
        )


def _counted(cell: Cell) -> pl.DataFrame:
    return cell.replies.select("probe", "outcome", "context").filter(~has_outcome(Outcome.ERROR))
