"""Metrics and comparisons in words that a reader can quote."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from folkways.core.metric import (
    BALANCED_ACCURACY,
    CONSISTENCY,
    CORRECTED,
    LANGUAGE_GAP,
    OF_RESPONSE,
    OF_SKILL,
    Effect,
    Metric,
)
from folkways.core.wording import amount, listing, metric_words, p_value, points
from folkways.stats.intervals import ALPHA
from folkways.storage.folder import Run
from folkways.storage.results import Difference, Results
from folkways.text.tags import language_name

_OF_BACKGROUNDS = {
    "unknown": " The backgrounds are unknown, so either figure may come from reused photos.",
    "too_few": " There are too few background photos to say this of the contexts themselves.",
}


def with_interval(metric: Metric, is_five_point: bool) -> str:
    """Write a metric's value with its interval, such as "62.0% (55.1 to 68.4)"."""
    value = amount(metric.value, is_five_point)
    ends = [points(end, is_five_point) for end in (metric.low, metric.high) if end is not None]
    return f"{value} ({' to '.join(ends)})" if ends else value


def is_real(difference: Metric) -> bool:
    """Say whether a difference is statistically significant."""
    return difference.p is not None and difference.p < ALPHA


def headlines(differences: Sequence[Difference], first: Run) -> list[list[Difference]]:
    """Pick each probe's main differences: those in the first of its metrics that was compared.

    They come in a group for each run, probe and condition: the overall one, and then its slices.
    Lists of values lead with `OF_RESPONSE`, on the probe that pools the others.
    """
    layout = first.record.layout
    compared = {(row.run, row.probe, row.condition, row.name) for row in differences}
    groups: dict[tuple[object, ...], list[Difference]] = {}
    for row in differences:
        cell = (row.run, row.probe, row.condition)
        if any((*cell, name) in compared for name in OF_RESPONSE):
            is_leading = row.name in OF_RESPONSE and row.probe == next(iter(layout.metrics))
        else:
            names = [CORRECTED, *layout.metrics[row.probe]]
            is_leading = row.name == next((n for n in names if (*cell, n) in compared), None)
        if is_leading:
            stratum = row.slice.get(layout.stratify_by or "")
            groups.setdefault((*cell, stratum, row.name), []).append(row)
    return list(groups.values())


def finding_sentences(
    differences: Sequence[Difference],
    name: str,
    against: str,
    first: Run,
    doubts: Callable[[Difference], Iterable[str]],
) -> Iterator[str]:
    """Say, for each probe and condition, whether run `name` differs from `against`, and where."""
    has_several_probes = len(first.record.layout.metrics) > 1
    for overall, *slices in headlines(differences, first):
        is_five_point = overall.name in first.results.ratings
        metric = metric_words(overall.name)
        if has_several_probes:
            metric += f" ({overall.probe})"
        for stratum in overall.slice.values():
            metric += f" in {stratum}"

        finding = _overall_sentence(overall, metric, name, against, is_five_point)
        if skill := skill_difference(differences, overall):
            finding += _skill_sentence(overall, skill, first)
        if slices:
            finding += f" {_slices_sentence(slices, overall.slice, is_five_point)}"
        if overall.name == CONSISTENCY:
            finding += _background_sentence(overall, first)
        yield " ".join([finding, *doubts(overall)])


def skill_difference(differences: Sequence[Difference], overall: Difference) -> Difference | None:
    """Find the difference beside `overall` that no preference among the labels can make."""
    cell = (overall.run, overall.probe, overall.condition, overall.slice)
    beside = {r.name: r for r in differences if (r.run, r.probe, r.condition, r.slice) == cell}
    return next((beside[name] for name in OF_SKILL if name in beside), None)


def is_beyond_guessing(skill: Difference, first: Run) -> bool:
    """Say whether the better run's lead holds when it is counted from a guess's figure at least.

    A model that gives no label, or the wrong one, is below a coin, which knows nothing either.
    """
    if skill.low is None or skill.high is None:
        return False
    guess = 1 / first.items["label"].n_unique() if skill.name == BALANCED_ACCURACY else 0
    if guess == 1:  # with one label there is nothing to tell apart
        return False
    shortfall = max(0, guess - min(skill.run_value, skill.against_value))
    return max(skill.low, -skill.high) > shortfall


def wording_sentence(differences: Sequence[Difference], runs: Sequence[Run]) -> str:
    """Say how far a comparison with the first run reaches beyond the words of its prompts."""
    by_run: dict[str, int] = {}
    leading = [overall for overall, *_ in headlines(differences, runs[0])]
    for overall in leading:
        by_run[overall.run] = max(overall.wordings, by_run.get(overall.run, 1))
    wordings = min(by_run.values(), default=1)
    if wordings > 1:
        sample = f"The tests take the {wordings} wordings of the prompt as a sample of all wordings"
        if probes := dict.fromkeys(row.probe for row in leading if row.wordings == 1):
            return f"{sample}, except for {listing(probes)}, where they hold only as it was worded."
        return f"{sample}."
    if all(run.replies["wording"].n_unique() > 1 for run in runs):
        return "This holds for these wordings of the prompt only."
    return (
        "This holds for one wording of the prompt only, and another may give another winner. "
        "Run each model with --wordings 5 to tell."
    )


def _background_sentence(overall: Difference, first: Run) -> str:
    diagnosis = first.results.diagnosis_reasons.get(overall.slice.get("dimension", ""))
    use = diagnosis.backgrounds if diagnosis else None
    return _OF_BACKGROUNDS.get(use or "unknown", "")


def _skill_sentence(overall: Difference, skill: Difference, first: Run) -> str:
    """Say whether a real difference is more than a change in which labels a model prefers."""
    finding = f"{metric_words(skill.name)} shows {size_of(skill, is_five_point=False)}"
    is_skill = is_real(skill) and is_beyond_guessing(skill, first)
    if not is_real(overall):  # a coin's lucky pairs can hide that the other model knows more
        return f" But {finding}, which no preference for other labels explains." if is_skill else ""
    if is_real(skill) and (skill.value or 0) * (overall.value or 0) > 0:
        if is_skill:
            return f" It is more than a preference for other labels: {finding}."
        return f" Guessing could gain as much: {finding}, but from below what a guess gets."
    return f" That may be only a preference for other labels, and no more skill: {finding}."


def _overall_sentence(
    overall: Difference, metric: str, one: str, other: str, is_five_point: bool
) -> str:
    if overall.condition == overall.against_condition:
        metric += f" under {overall.condition}"
    else:
        one += f" under {overall.condition}"
        other += f" under {overall.against_condition}"
    own_value = amount(overall.run_value, is_five_point)
    other_value = amount(overall.against_value, is_five_point)
    if overall.name in OF_RESPONSE:
        own_value, other_value = f"{overall.run_value:z.3f}", f"{overall.against_value:z.3f}"
    size = size_of(overall, is_five_point)
    detail = f"{own_value} against {other_value} on n = {overall.n:,}, {size}"
    if not is_real(overall):
        return f"The data cannot tell {one} from {other} in {metric}: {detail}."
    direction = "higher" if (overall.value or 0) > 0 else "lower"
    return f"{one} has a {direction} {metric} than {other}: {detail}."


def _slices_sentence(
    slices: Sequence[Difference], within: Collection[str], is_five_point: bool
) -> str:
    places = []
    for row in filter(is_real, slices):
        own = (f"{column} {value}" for column, value in row.slice.items() if column not in within)
        places.append(f"{' with '.join(own)} ({signed(row, row.value, is_five_point)})")
    if not places:
        return "No single slice shows a difference after Holm's correction."
    return f"After Holm's correction they differ for {listing(places)}."


def paired_language_gaps(results: Results) -> list[Metric]:
    """List the gaps of the first probe and condition that have any, the largest loss first."""
    gaps = [row for row in results.metrics if row.name == LANGUAGE_GAP and row.slice]
    first = [
        row for row in gaps if (row.probe, row.condition) == (gaps[0].probe, gaps[0].condition)
    ]
    return sorted(first, key=lambda row: row.value or 0)


def language_words(tag: str) -> str:
    """Write a table's language for a reader: "sw" becomes "Swahili (sw)"."""
    name = language_name(tag)
    return tag if name.casefold() == tag.casefold() else f"{name} ({tag})"


def language_sentence(results: Results) -> str:
    """Say in which languages the model does worse, or better, than on the same questions."""
    reference = language_words(results.reference_language or "")
    gaps = paired_language_gaps(results)
    shown = [gap for gap in gaps if gap.p is not None and gap.p < ALPHA]
    sentences = []
    for direction, sign in (("lower", -1), ("higher", 1)):
        places = [
            f"{language_words(gap.slice['language'])} by {points(abs(gap.value))} points"
            for gap in shown
            if gap.value and gap.value * sign > 0
        ]
        if places:
            sentences.append(
                f"Accuracy is {direction} than on the same questions in {reference} for "
                f"{listing(places)}."
            )
    return " ".join(sentences) or (
        f"No language differs from {reference} by more than chance explains. That does not show "
        "that they are equal."
    )


def effect_sentences(effects: Sequence[Effect]) -> Iterator[str]:
    """Put into words each effect of a regression that its task gave a meaning."""
    for effect in effects:
        if not effect.meaning:
            continue
        what = "the log-odds of a right label" if effect.outcome == "correct" else "the score"
        numbers = f"{effect.estimate:+.2f}, standard error {effect.se:.2f}, {p_value(effect.p)}"
        finding = "There is a" if effect.p < ALPHA else "There is no clear"
        yield f"{finding} difference across the models in {what} {effect.meaning} ({numbers})."


def size_of(difference: Metric, is_five_point: bool) -> str:
    """Write how large a difference is, with its interval and p-value."""
    unit = "" if difference.name in OF_RESPONSE else " points"
    size = f"a difference of {signed(difference, difference.value, is_five_point)}{unit}"
    if difference.low is None or difference.high is None or difference.p is None:
        return f"{size}, with too few clusters for an interval"
    low = signed(difference, difference.low, is_five_point)
    high = signed(difference, difference.high, is_five_point)
    return f"{size} (95% interval {low} to {high}, {p_value(difference.p)})"


def signed(of: Metric, value: float | None, is_five_point: bool) -> str:
    value = value or 0
    if of.name in OF_RESPONSE:  # these are no shares, and a run gives them as decimals
        return f"{value:+z.3f}"
    sign = "+" if value >= 0 else ""
    return sign + points(value, is_five_point)
