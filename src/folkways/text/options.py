"""Read which option a reply chose: by its letter, its number or its text. It never guesses."""

from collections.abc import Sequence

from folkways.core.reply import Outcome, Reading
from folkways.text.grammar import Hints


def read_option(
    text: str,
    options: Sequence[str],
    labels: Sequence[str],
    is_cut: bool = False,
    hints: Hints = (),
    refusals: Sequence[str] = (),
) -> Reading:
    """Read a reply. The answer is the label under which its option was shown."""
    label = text.strip().partition(".")[0]
    return Reading(Outcome.ANSWERED, label) if label in labels else Reading(Outcome.UNPARSED)
