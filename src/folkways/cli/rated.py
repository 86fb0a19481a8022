"""Print how a rating study stands."""

import shlex

from rich.console import Console

from folkways.cli.console import decimals, print_table
from folkways.core.wording import count, listing, percent, shorten
from folkways.storage.study_status import CultureStatus, RaterStatus, StudyStatus, Withdrawal

_LONGEST_REASON = 200


def print_study(out: Console, status: StudyStatus, is_new: bool) -> None:
    """Print what a new study has to rate, or how far an older one has come."""
    study = shlex.quote(str(status.study))
    if status.withdrawal:
        _print_withdrawal(out, status.withdrawal)
        return
    if is_new:
        sizes = [[row.culture, row.open] for row in status.cultures]
        print_table(out, ["culture", "to rate"], sizes)
        out.print(f"Made the study. Open it with: folkways rate serve {study}")
        return
    _print_cultures(out, status.cultures)
    _print_raters(out, status.raters)
    for flag in status.flags:
        reason = shorten(flag.reason, _LONGEST_REASON)
        out.print(f"Flagged: {shorten(flag.item)}, by {flag.rater}: {reason}")
    for row in status.cultures:
        if row.items_kept != row.kept:
            out.print(f"{row.culture}: what is kept makes {count(row.items_kept, 'item')}.")
        if row.open:
            out.print(f"{row.culture}: {_waiting_for(row)}")
    if any(row.stuck for row in status.cultures):
        out.print(f"To go without what is open: folkways rate end {study}")
    if not any(row.open for row in status.cultures):
        state = "The study is ended" if status.ended else "Nothing is open"
        out.print(f"{state}. Export it with: folkways rate export {study} --out DIR")


def _waiting_for(row: CultureStatus) -> str:
    waiting = f"waiting for {count(row.ratings_wanted, 'more rating')}."
    if not row.stuck:
        return f"{waiting} Those who have joined can give them."
    return (
        f"{waiting} Those who have joined cannot settle {count(row.stuck, 'open item')}. "
        f"Invite at least {count(row.raters_needed, 'new rater')}."
    )


def _print_withdrawal(out: Console, gone: Withdrawal) -> None:
    if not (gone.raters or gone.items):
        out.print("That was withdrawn before. Nothing more is deleted.")
        return
    out.print("This would delete:" if gone.is_dry_run else "Deleted:")
    for noun, names in (("rater", gone.raters), ("item", gone.items)):
        if names:
            out.print(f"  {count(len(names), noun)}: {_all_of(names)}")
    if gone.files:
        out.print(f"  {count(gone.files, 'picture or clip', 'pictures or clips')}")
    others = f", of which others gave {gone.ratings_of_others:,}" if gone.ratings_of_others else ""
    out.print(f"  {count(gone.ratings, 'rating')}{others}")
    if gone.no_longer_kept:
        out.print(f"Not deleted, but no longer kept: {_all_of(gone.no_longer_kept)}")
    if gone.is_dry_run:
        out.print("Nothing was deleted. To go ahead, leave out --dry-run.")


def _all_of(names: list[str]) -> str:
    return listing([shorten(name, _LONGEST_REASON) for name in names], len(names))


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
    header = ["rater", "culture", "ratings", "agreement", "gold", "to rate"]
    rows = [
        [
            row.rater,
            row.culture,
            row.ratings,
            percent(row.agreement),
            percent(row.gold),
            row.to_rate,
        ]
        for row in raters
    ]
    print_table(out, header, rows)
    # In one table, a terminal would break the names and ids that `rate withdraw` needs whole.
    if participants := [[row.rater, row.participant] for row in raters if row.participant]:
        print_table(out, ["rater", "participant"], participants)
