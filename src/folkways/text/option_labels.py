"""How the options of a question are labelled."""

from collections.abc import Sequence
from string import ascii_uppercase

MOST_OPTIONS = len(ascii_uppercase)


def labels_for(options: int, style: str = "letters") -> tuple[str, ...]:
    """Label so many options with letters, or with numbers from 1."""
    if style == "numbers":
        return tuple(str(number) for number in range(1, options + 1))
    return tuple(ascii_uppercase[:options])


def labelled(options: Sequence[str], style: str = "letters") -> list[str]:
    """Write each option after its label, as a model or a rater sees it."""
    pairs = zip(labels_for(len(options), style), options, strict=True)
    return [f"{label}. {option}".rstrip() for label, option in pairs]
