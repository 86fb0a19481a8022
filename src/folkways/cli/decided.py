"""Print a decision: the verdict first, then the losses, and then all else that was found."""

from rich.console import Console

from folkways.core.decision import Claim, Decision

_TAGS = {
    "incomplete": ("INCOMPLETE", "bold red"),
    "failed": ("FAILED", "bold red"),
    "drop": ("Drop", "red"),
    "undecided": ("UNDECIDED", "yellow"),
    "lag": ("Lag", "red"),
    "finding": ("Finding", "red"),
    "caution": ("Note", "yellow"),
    "passed": ("Passed", "green"),
}


def print_decision(out: Console, decision: Decision, but: tuple[str, ...] = ()) -> None:
    """Print all but the claims of some kinds, which the caller tells in its own way."""
    out.print(decision.headline, style="bold")
    for standing in decision.standings:
        out.print(f"{standing.model}: {standing.text}")
    claims = [claim for claim in decision.claims if claim.kind not in but]
    if not decision.standings:  # with no verdict to qualify, the findings come before the notes
        claims.sort(key=lambda claim: claim.kind == "caution")
    if claims:
        out.print()
    for claim in claims:
        _print_claim(out, claim)


def _print_claim(out: Console, claim: Claim) -> None:
    if claim.kind in _TAGS:
        tag, style = _TAGS[claim.kind]
        out.print(f"{tag}: ", style=style, end="")
    out.print(f"{claim.gate}: {claim.text}" if claim.gate else claim.text)
