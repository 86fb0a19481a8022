"""Print what `build` and `train` made."""

from rich.console import Console

from folkways.cli.console import complain, print_table
from folkways.core.wording import count, listing, shorten
from folkways.storage.card import DataSet
from folkways.storage.training_record import Trained

_NAMES_SHOWN = 3
_LONGEST_REASON = 200


def print_data_set(out: Console, made: DataSet) -> None:
    if made.cultures:
        print_table(out, ["culture", "items"], made.cultures.items())
    for reason, number in made.dropped_by_reason().items():
        names = [shorten(dropped.what) for dropped in made.dropped if dropped.reason == reason]
        out.print(f"Left out, {reason}: {number:,} ({listing(names, _NAMES_SHOWN)})")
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


def print_training(out: Console, trained: Trained) -> None:
    first = trained.history[0]
    last = trained.history[-1]
    out.print(
        f"{count(last.step, 'step')} on {count(trained.examples, 'example')} of "
        f"{count(len(trained.taught.norms), 'norm')}. The loss went from {first.loss:.3f} to "
        f"{last.loss:.3f}."
    )
    if last.validation_loss is not None:
        out.print(f"On norms that were held out it is {last.validation_loss:.3f}.")
    path = trained.path if trained.path.is_absolute() else f"./{trained.path}"
    out.print(f"Use it as --model hf/{path}. README.md there is its card.")
