"""Text that stays text in Markdown."""

import re

from folkways.core.wording import printable


def plain(text: str) -> str:
    """Escape text, on one line, so that Markdown shows it as it was typed."""
    return re.sub(r"([\\`*\[\]<>|&$]|\b_|_\b)", r"\\\1", printable(" ".join(text.split())))
