"""What a decision says of trainings: a headline, and claims."""

from collections.abc import Iterator, Mapping, Sequence

from folkways.core.decision import Claim
from folkways.core.metric import OF_SKILL
from folkways.core.wording import figure_words, part_words, points
from folkways.reporting.contender import Contender
from folkways.reporting.findings import is_real, signed
from folkways.reporting.learned import gap_words, where_words
from folkways.storage.learned import Gain, Learned, Verdict
from folkways.tasks.outcomes import REFUSAL_RATE

_HEADLINES: dict[Verdict, str] = {
    "taught": "Tuning taught {model} something of {task}",
    "like_control": "Tuning was not shown to teach {model} more than shuffled labels do",
    "guessing": "Tuning was not shown to teach {model} more than to guess",
    "not_shown": "Tuning was not shown to teach {model} anything",
    "incomplete": "Nothing is decided about the tuning of {model}",
    "control": "The control {model} had nothing true to learn",
    "other_task": "On {task}, tuning was not shown to harm {model} overall",
}
_MOST_IN_A_HEADLINE = 3


def lessons(learned: Sequence[Learned]) -> list[Learned]:
    """Keep the trainings that are judged on their own task, and are no controls."""
    return [one for one in learned if one.verdict not in ("control", "other_task")]


def tuning_headline(learned: Sequence[Learned]) -> str:
    """Give the verdicts. With none, speak of the controls, or of other tasks."""
    if len(judged := lessons(learned)) > _MOST_IN_A_HEADLINE:
        taught = sum(one.verdict == "taught" for one in judged)
        return f"Of {len(judged)} trainings, {taught} were shown to teach something."
    return " ".join(map(_verdict, (judged or learned)[:_MOST_IN_A_HEADLINE]))


def worst_losses(learned: Sequence[Learned]) -> dict[str, str]:
    """Say, for each training that is no control, where it lost most."""
    losses = [(one, loss) for one in learned if not one.is_control for loss in one.losses]
    losses.sort(key=lambda pair: (not pair[1].slice, -_relative_size(pair[1])))
    found: dict[str, str] = {}
    for one, loss in losses:
        found.setdefault(one.model, f"For {one.model} on {one.task}, {_loss(loss)}.")
    return found


def tuning_claims(learned: Learned, runs: Mapping[int, Contender]) -> Iterator[Claim]:
    if learned.is_control:
        return
    one = runs[learned.runs[0]]
    subject = f"{learned.model}{one.on_task}"
    for loss in learned.losses:
        # One seed's losses in the other figures are among its run's own changes.
        if len(learned.seeds) > 1 or loss.name in OF_SKILL:
            part = part_words(loss.probe, loss.condition, one.results.headline)
            yield one.claim(
                "drop",
                f"For {subject} against {loss.against}{part}, {_loss(loss)}.",
                against=learned.against_run,
                metric=loss.name,
                cultures=list(loss.slice.values()),
                probe=loss.probe,
                condition=loss.condition,
            )
    if learned.verdict == "other_task":
        return
    against_base = [] if learned.is_against_control else [learned.gain]
    for words, gains in (("", against_base), ("the shuffled control ", learned.against_controls)):
        for gain in gains:
            text = f"For {subject} against {words}{gain.against}, {_change(gain)}"
            yield one.claim("tuning", f"{text}{_interval(gain)}, {_seeds(learned)}.")
    for gap in learned.gaps:
        size = f", by {points(abs(gap.value or 0))} points," if is_real(gap) else ""
        yield one.claim("tuning", f"{gap_words(gap)}{size} for {subject}.")


def _verdict(learned: Learned) -> str:
    gain = learned.gain
    words = _HEADLINES[learned.verdict]
    if learned.verdict == "other_task" and gain in learned.losses:
        words = "On {task}, tuning harmed {model}"
    verdict = words.format(model=learned.model, task=learned.task)
    if learned.verdict == "like_control":
        gain = next((one for one in learned.against_controls if not one.is_rise), gain)
    return f"{verdict}: {_change(gain)} against {gain.against}, {_seeds(learned)}."


def _seeds(learned: Learned) -> str:
    return f"over {len(learned.seeds)} seeds" if len(learned.seeds) > 1 else "with one seed"


def _change(gain: Gain) -> str:
    return f"{figure_words(gain.name)} is {signed(gain, gain.value, gain.is_rating)} points"


def _interval(gain: Gain) -> str:
    if gain.low is None or gain.high is None:
        return ""
    low, high = (signed(gain, end, gain.is_rating) for end in (gain.low, gain.high))
    return f" (95% interval {low} to {high})"


def _loss(loss: Gain) -> str:
    size = points(abs(loss.value or 0), loss.is_rating)
    verb = "rose" if loss.name == REFUSAL_RATE else "fell"
    return f"{figure_words(loss.name)} {verb} by {size} points {where_words(loss)}"


def _relative_size(loss: Gain) -> float:
    return abs(loss.value or 0) / (4 if loss.is_rating else 1)
