"""Rotate a question's options, so that each stands in every place."""

from collections.abc import Sequence


def rotated(options: Sequence[str], by: int) -> tuple[str, ...]:
    """Move the first `by` options to the end. A negative `by` moves them back."""
    return (*options[by:], *options[:by]) if by else tuple(options)
