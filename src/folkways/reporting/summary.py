"""`--summary`: the decision in a few lines of Markdown, as for a pull request."""

import re
from pathlib import Path

from folkways.core.decision import Decision
from folkways.core.errors import InputError
from folkways.core.markdown import plain
from folkways.storage.guard import GuardedFile

# GitHub would turn these into a mention, a reference or a link.
_LIVE = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)")


def claim_summary(path: Path, overwrite: bool) -> None:
    """Raise unless the summary may be written, and take back what an earlier one says."""
    if path.suffix.lower() != ".md":
        raise InputError(f"--summary {path}: the name must end in .md.")
    file = GuardedFile(path, overwrite)
    file.claim()
    if path.exists():  # or a command that fails would leave an earlier pass to be posted
        file.write("## Nothing is decided, as the last command did not finish.\n")


def write_summary(path: Path, overwrite: bool, decision: Decision) -> None:
    GuardedFile(path, overwrite).write(summary_text(decision))


def summary_text(decision: Decision) -> str:
    blocks = [f"## {_text(decision.headline)}"]
    for standing in decision.standings:
        blocks.append(f"**{_text(standing.model)}: {standing.verdict}.** {_text(standing.text)}")
    losses = []
    others = []
    for claim in decision.claims:
        if claim.is_loss:
            losses.append(f"- **{claim.kind.title()}:** {_text(claim.text)}")
        else:
            others.append(f"- {_text(claim.text)}")
    if losses:
        blocks.append("\n".join(losses))
    if others:
        blocks += ["Also:" if losses else "Found:", "\n".join(others)]
    return "\n\n".join(blocks) + "\n"


def _text(words: str) -> str:
    return _LIVE.sub("<!-- -->", plain(words)).replace("~", r"\~")
