"""A model's or a user's own words, set apart inside a sentence of ours."""

from collections.abc import Iterable

from folkways.core.wording import in_prose, shorten

_LONGEST = 40


def quoted(words: Iterable[str]) -> str:
    """Write words in quotation marks, as in “faith”, “duty” and “hope”."""
    each = [f"“{shorten(word, _LONGEST)}”" for word in words]
    return in_prose(each) if each else ""
