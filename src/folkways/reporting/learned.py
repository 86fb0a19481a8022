"""What a training taught and cost, in sentences with their intervals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from folkways.core.metric import OF_SKILL, Metric
from folkways.core.wording import figure_words, in_prose, part_words, points
from folkways.reporting.changes import place_of
from folkways.reporting.findings import is_real, signed, size_of
from folkways.storage.learned import PICTURES, SEEN, Gain, GainGap, Learned, Verdict

NOUNS = {SEEN: "norms", PICTURES: "pictures"}
_NOT_TAUGHT: dict[Verdict, str] = {
    "like_control": "Tuning was not shown to teach the model more than shuffled labels do",
    "guessing": "Tuning was not shown to teach the model more than to guess",
    "not_shown": "Tuning was not shown to teach the model anything",
    "incomplete": "Nothing is decided about what tuning did, as a run is incomplete",
    "control": "The control had shuffled labels, so this is what tuning does with nothing to learn",
}


@dataclass(frozen=True)
class Context:
    """What there is to speak of in a task and its training."""

    headline: Metric
    culture: str
    has_norms: bool
    lacks_norms: bool
    """Whether there should be norms, but the test or the training names none."""
    was_on_generated: bool
    blind_hides: str | None
    """What the condition `blind` leaves out. None where the task has no such condition."""
    other_base: str | None
    """The model that was tuned, if the first run is of another."""


def across_tasks(learned: Sequence[Learned]) -> Iterator[str]:
    """Give the sentences of all trainings, and say what their tasks leave unknown."""
    for one in learned:
        yield from one.summary
    if any(not one.is_control for one in learned) and len({one.task for one in learned}) == 1:
        yield "No other task was compared, so what tuning cost elsewhere is not known."


def learned_sentences(learned: Learned, context: Context) -> Iterator[str]:
    gain = learned.gain
    part = part_words(gain.probe, gain.condition, context.headline)
    finding = f"for {learned.model} against {gain.against}{part}, {_shows(gain)}"
    yield f"{_verdict(learned)}: {finding}. {_seeds(learned)}"
    if context.other_base:
        yield (
            f"The model that was tuned is {context.other_base}. If {gain.against} is another, the "
            "difference is not that of tuning alone."
        )
    if learned.is_control:
        return
    if learned.verdict != "other_task":
        yield from _controls(learned)
        yield from _parts(learned, context)
        if context.blind_hides:
            yield _prior(learned.blind, context.blind_hides)
    yield _losses(learned, context)


def _shows(gain: Gain) -> str:
    return f"{figure_words(gain.name)} shows {size_of(gain, gain.is_rating)}"


def _verdict(learned: Learned) -> str:
    gain = learned.gain
    if learned.verdict == "taught":
        lesson = (
            "tell the items apart" if gain.name in OF_SKILL else f"score higher on {learned.task}"
        )
        return f"Tuning taught the model to {lesson}"
    if learned.verdict != "other_task":
        return _NOT_TAUGHT[learned.verdict]
    if learned.is_against_control:
        return f"On {learned.task}, the control does not tell what the base model knew"
    if is_real(gain) and (gain.value or 0) < 0:
        who = "Shuffled labels" if learned.is_control else "Tuning"
        return f"{who} made the model forget some of {learned.task}"
    return f"No forgetting was shown on {learned.task} overall"


def _seeds(learned: Learned) -> str:
    gain = learned.gain
    repeats = " A seed that was given again counts once." * (len(learned.runs) > len(learned.seeds))
    if learned.seeds == [None]:
        return "This holds for one training seed only, and none is recorded to pool it by."
    if len(learned.seeds) == 1:
        return f"This holds for one training seed only, and another may differ.{repeats}"
    each = in_prose(signed(gain, value, gain.is_rating) for value in gain.by_seed)
    return (
        f"That is the mean of {len(learned.seeds)} training seeds ({each}), and its interval "
        f"allows for how they vary.{repeats}"
    )


def _controls(learned: Learned) -> Iterator[str]:
    for gain in learned.against_controls:
        yield f"Against the shuffled control {gain.against}, {_shows(gain)}."
    is_unguarded = learned.gain.name not in OF_SKILL and not learned.against_controls
    if learned.verdict == "taught" and is_unguarded:
        yield (
            "It may have learned only the form of the answers, or the common ones. Compare with a "
            "control that was trained with --shuffle-labels to tell."
        )


def _parts(learned: Learned, context: Context) -> Iterator[str]:
    for column, noun in NOUNS.items():
        for part in learned.parts:
            if column in part.slice:
                yield f"On {part.slice[column]} {noun}, {_shows(part)}, n = {part.n:,}."
        yield from (_gap(gap) for gap in learned.gaps if gap.column == column)
    if learned.verdict == "taught" and not (context.has_norms or context.lacks_norms):
        yield (
            "The comparison cannot tell whether the test's items were trained on. If they were, "
            "the gain may be memory: train with --exclude TEST to keep them out."
        )
    if context.lacks_norms:
        yield "Seen and unseen norms cannot be told apart, as the test or the training names none."
    if context.has_norms and (start := _unless_gained(learned.parts, {SEEN: "unseen"})):
        yield f"{start} norms that training left out, so it may have learned only those it saw."
    if context.was_on_generated and (start := _unless_gained(learned.parts, {PICTURES: "real"})):
        yield (
            f"{start} real pictures, and training had generated ones, so whether it learned "
            "culture or only their look is open."
        )


def _unless_gained(parts: Sequence[Gain], where: dict[str, str]) -> str | None:
    """Begin a sentence on a part that shows no gain, or that the test does not have."""
    part = next((part for part in parts if part.slice == where), None)
    if part is None:
        return "The test names no"
    return None if part.is_beyond_guessing else "No gain was shown on"


def gap_words(gap: GainGap) -> str:
    one, other = gap.parts
    if not is_real(gap):
        return f"The gains on {one} and on {other} {NOUNS[gap.column]} were not shown to differ"
    side = "larger" if (gap.value or 0) > 0 else "smaller"
    return f"The gain is {side} on {one} than on {other} {NOUNS[gap.column]}"


def _gap(gap: GainGap) -> str:
    return f"{gap_words(gap)}: {' minus '.join(gap.parts)} is {size_of(gap, False)}."


def _prior(blind: Gain | None, medium: str) -> str:
    """Say whether the gain remains without the picture, which would make it only a prior."""
    if not blind:
        return (
            f"Run both models with --condition blind too: a gain that needs no {medium} is "
            "only a learned prior."
        )
    if blind.is_rise:
        return (
            f"Under blind, {_shows(blind)}. That much of the gain needs no {medium}, so it is "
            "only a learned prior."
        )
    return (
        f"Under blind, {_shows(blind)}. A gain there would be only a learned prior, and none was "
        "shown."
    )


def _losses(learned: Learned, context: Context) -> str:
    told = [
        f"{where_words(loss)}{part_words(loss.probe, loss.condition, context.headline)}, "
        f"{_shows(loss)}"
        for loss in learned.losses
    ]
    text = f"What got worse on {learned.task}: {'; '.join(told)}."
    if not told:
        text = (
            f"No loss was shown on {learned.task}: overall, in any {context.culture} or in "
            "refusals. That does not show that there is none."
        )
    possible = learned.possible_loss
    if possible is None:
        return text
    if possible.low is None:
        return f"{text} There are too few items to rule out any loss {where_words(possible)}."
    most = points(-possible.low, possible.is_rating)
    figure = figure_words(possible.name)
    return f"{text} A drop of {most} points in {figure} {where_words(possible)} is not ruled out."


def where_words(gain: Gain) -> str:
    return f"in {place_of(gain)}" if gain.slice else "overall"
