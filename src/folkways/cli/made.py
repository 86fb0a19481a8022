"""Print what `build` and `train` made."""

from pathlib import Path

from rich.console import Console

from folkways.cli.console import complain, decimals, print_table, warn
from folkways.core.wording import count, listing, shorten
from folkways.storage.aim import AIM_COLUMNS, aim_in_words
from folkways.storage.build_plan import BuildDryRun
from folkways.storage.card import Changes, DataSet
from folkways.storage.training_record import Trained

_NAMES_SHOWN = 3
_LONGEST_REASON = 200


def print_data_set(out: Console, made: DataSet) -> None:
    _print_aim(out, made)
    if any(one.short for one in made.yields):
        rows = [[one.culture, one.items, one.target, one.short] for one in made.yields]
        print_table(out, ["culture", "items", "target", "short"], rows)
    elif made.cultures:
        print_table(out, ["culture", "items"], made.cultures.items())
    for reason, number in made.dropped_by_reason().items():
        names = [dropped.what for dropped in made.dropped if dropped.reason == reason]
        out.print(f"Left out, {reason}: {number:,} ({_some(names)})")
    if waiting := sum(one.items + one.short - one.target for one in made.yields if one.short):
        out.print(f"In the set with a placeholder for the lost draft: {waiting:,}")
    if made.changes:
        _print_changes(out, made.changes)
    state = "validated by people" if made.validated else "not validated by people"
    out.print(
        f"Wrote {count(made.items, 'item')}, {state}, to {made.path}. README.md there is its card."
    )
    if errors := [dropped for dropped in made.dropped if dropped.is_error]:
        detail = shorten(errors[0].detail, _LONGEST_REASON)
        failures = f"{count(len(errors), 'request')} failed ({detail})"
        complain(
            f"Error: the data set is incomplete: {failures}. The same command tries these again."
        )


def print_build_dry_run(out: Console, plan: BuildDryRun) -> None:
    _print_aim(out, plan)
    rows = [
        [name, one.items, one.drafts, one.pictures, one.cached, decimals(one.estimated_cost, 2)]
        for name, one in [*plan.by_country.items(), ("all", plan)]
    ]
    print_table(out, ["culture", "items", "drafts", "pictures", "cached", "cost"], rows)
    out.print(f"Nothing was asked or written. A build would send {count(plan.to_ask, 'request')}.")
    if plan.estimated_cost is not None:
        at_most = f", or {plan.highest_cost:,.2f} if every draft reaches its token limit"
        out.print(f"That costs about {plan.estimated_cost:,.2f}{at_most if plan.drafts else ''}.")
    warn(plan.warnings)


def _print_aim(out: Console, made: DataSet | BuildDryRun) -> None:
    for sentence in aim_in_words(made.aim, made.excluded_norms):
        out.print(sentence)
    if made.aim:
        print_table(out, list(AIM_COLUMNS), made.aim.rows())


def _some(names: list[str]) -> str:
    """List the first few names, in quotes if any holds a comma."""
    short = [shorten(name) for name in names]
    has_comma = any("," in name for name in short[:_NAMES_SHOWN])
    return listing((f"'{name}'" if has_comma else name for name in short), _NAMES_SHOWN)


def _print_changes(out: Console, changes: Changes) -> None:
    conflicts = [f"{one.column} of {one.id}" for one in changes.conflicts]
    for title, names in (
        ("Added", changes.added),
        ("Removed", changes.removed),
        ("Changed", changes.changed),
        ("Kept with your edits", changes.edited),
        ("Kept out, as you rejected them", changes.rejected),
        ("Changed both by you and by the source", conflicts),
    ):
        if names:
            out.print(f"{title}: {len(names):,} ({_some(names)})")
    out.print(f"Built as before: {changes.unchanged:,}. card.json lists the changes in full.")


def print_training(out: Console, trained: Trained) -> None:
    first = trained.history[0]
    last = trained.history[-1]
    norms = f" of {count(len(trained.taught.norms), 'norm')}" if trained.taught.norms else ""
    loss = f"went from {first.loss:.3f} to" if len(trained.history) > 1 else "was"
    out.print(
        f"{count(last.step, 'step')} on {count(trained.examples, 'example')}{norms}. "
        f"The loss {loss} {last.loss:.3f}."
    )
    if last.validation_loss is not None:
        out.print(f"On the items that were held out it is {last.validation_loss:.3f}.")
    out.print(f"Use it as --model {_spec(trained.path)}. README.md there is its card.")
    if trained.merged:
        out.print(f"Its whole weights are {_spec(trained.merged)}.")


def _spec(folder: Path) -> str:
    return f"hf/{folder}" if folder.is_absolute() else f"hf/./{folder}"
