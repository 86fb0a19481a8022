"""Print what an audit found across its runs."""

from itertools import groupby

from rich.console import Console

from folkways.storage.results import Audit


def print_analyses(out: Console, audit: Audit) -> None:
    """Print each claim with its limit. Of cultures, regions and facets, only the findings."""
    shown = [
        one
        for one in audit.analyses
        if one.verdict != "undecided" or not (one.slice or one.kind == "gap")
    ]
    for task, of_task in groupby(shown, lambda analysis: analysis.task):
        out.print(f"\nThe papers' claims on {task}", style="bold")
        for limit, analyses in groupby(of_task, lambda analysis: analysis.limit):
            for analysis in analyses:
                out.print(analysis.message)
            out.print(f"  {limit}")
    for suspects in audit.suspects:
        out.print(f"\nSuspect items of {suspects.task}", style="bold")
        out.print(suspects.message)
        if suspects.table:
            out.print(f"  They are in {suspects.table}. To rate them, run in the audit's folder:")
            out.print(f"  {suspects.command}")
