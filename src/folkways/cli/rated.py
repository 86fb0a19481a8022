"""Print how a rating study stands."""

import shlex

from rich.console import Console

from folkways.cli.console import decimals, print_table
from folkways.core.wording import percent, shorten
from folkways.storage.study_status import CultureStatus, RaterStatus, StudyStatus

_LONGEST_REASON = 200


def print_study(out: Console, status: StudyStatus, is_new: bool) -> None:
    """Print what a new study has to rate, or how far an older one has come."""
    if is_new:
        sizes = [[row.culture, row.units] for row in status.cultures]
        print_table(out, ["culture", "to rate"], sizes)
        study = shlex.quote(str(status.study))
        out.print(f"Made the study. Open it with: folkways rate serve {study}")
        return
    _print_cultures(out, status.cultures)
    _print_raters(out, status.raters)
    for flag in status.flags:
        reason = shorten(flag.reason, _LONGEST_REASON)
        out.print(f"Flagged: {shorten(flag.item)}, by {flag.rater}: {reason}")


def _print_cultures(out: Console, cultures: list[CultureStatus]) -> None:
    header = ["culture", "kept", "dropped", "open", "raters", "alpha", "kappa", "edited"]
    rows = [
        [
            row.culture,
            row.kept,
            row.dropped,
            row.open,
            row.raters,
            decimals(row.alpha, 2),
            decimals(row.fleiss_kappa, 2),
            percent(row.share_edited),
        ]
        for row in cultures
    ]
    print_table(out, header, rows)


def _print_raters(out: Console, raters: list[RaterStatus]) -> None:
    header = ["rater", "participant", "culture", "ratings", "agreement", "gold"]
    rows = [
        [
            row.rater,
            row.participant or "",
            row.culture,
            row.ratings,
            percent(row.agreement),
            percent(row.gold),
        ]
        for row in raters
    ]
    print_table(out, header, rows)
