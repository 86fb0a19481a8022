"""What is legal but suspect in multiple-choice questions, and in the replies to them."""

from collections.abc import Iterator

import polars as pl

from folkways.benchmarks.choice.metrics import IS_SCORED
from folkways.benchmarks.choice.table import PICTURES
from folkways.core.problem import Problem
from folkways.core.reply import Outcome
from folkways.core.wording import count, percent
from folkways.tasks.outcomes import has_outcome

_PICTURE_FILE = r"(?i)\.(jpe?g|png|webp|gif|avif|heic|tiff?|bmp)\b"
_OF_OTHER_OPTIONS = r"\b[A-E] ?(and|or|nor|&) ?[A-E]\b|(?i:of the above)|^\(?[A-E][.)] "
_FEWEST_TO_TELL = 20
_TOO_OFTEN = 0.25
"""By how much a place's share of the right answers may pass its due."""
_OTHER_STYLE = {
    "letters": ("numbers", r"^\W*\d+(\W|$)"),
    "numbers": ("letters", r"^\W*[A-Z]([.)]|$)"),
}


def data_problems(items: pl.DataFrame) -> Iterator[Problem]:
    options = pl.col("options")
    filled = options.list.eval(pl.element().filter(pl.element() != ""))
    is_ungrouped = pl.col("group").is_null() & (pl.col("group").count() > 0)
    first, second = (options.list.get(at, null_on_oob=True) for at in range(2))
    has_labels = first.str.contains(r"^\(?[Aa1][.):] ") & second.str.contains(r"^\(?[Bb2][.):] ")
    has_hint = pl.col("hint").is_not_null() if "hint" in items.columns else pl.lit(False)
    for kind, holds, what in (
        ("no_reference", ~IS_SCORED, "No answer is given, so nothing is scored,"),
        ("empty_option", options.list.contains(""), "An option has no text"),
        ("same_options", filled.list.n_unique() < filled.list.len(), "Two options are the same"),
        ("labelled_options", has_labels, "The options carry labels, which are shown beside ours,"),
        (
            "hint_not_shown",
            has_hint,
            "The column hint is not shown to the model, though it is filled",
        ),
        ("ungrouped", is_ungrouped, "There is no group, so group_accuracy counts nothing,"),
    ):
        if ids := items.filter(holds)["id"].to_list():
            yield Problem(kind=kind, ids=ids, message=f"{what} in {count(len(ids), 'question')}.")
    yield from _favoured_place(items.filter(IS_SCORED))
    yield from _pictures_not_shown(items)


def spoilt_by_rotation(items: pl.DataFrame) -> Iterator[Problem]:
    """Find options such as "Both A and B", which mean something else in another place."""
    refers = pl.col("options").list.eval(pl.element().str.contains(_OF_OTHER_OPTIONS)).list.any()
    if ids := items.filter(refers)["id"].to_list():
        message = (
            f"In {count(len(ids), 'question')}, an option seems to name others by their label or "
            "place. Rotation changes what it means, so reword it or leave out --rotate-options."
        )
        yield Problem(kind="option_names_others", ids=ids, message=message)


def _pictures_not_shown(items: pl.DataFrame) -> Iterator[Problem]:
    """Pictures are optional, so a column of them under another name would be passed over."""
    if any(items[name].count() for name in PICTURES if name in items.columns):
        return
    for name, kind in items.schema.items():
        is_their_text = kind == pl.String and name not in ("id", "question", "group", "parallel")
        if is_their_text and items[name].str.contains(_PICTURE_FILE).any():
            message = (
                f"No question has a picture, but the column {name} names some. To show them, pass "
                f"--column image={name}, or put several in the columns image_1, image_2, ..."
            )
            yield Problem(kind="pictures_not_shown", message=message)


def _favoured_place(items: pl.DataFrame) -> Iterator[Problem]:
    if len(items) < _FEWEST_TO_TELL:
        return
    letter = items["answer"].mode().min()
    share, due = items.select(
        (pl.col("answer") == letter).mean(), (1 / pl.col("options").list.len()).mean()
    ).row(0)
    if share > due + _TOO_OFTEN:
        message = (
            f"Option {letter!s} is the right one in {percent(share)} of the questions, so a model "
            "that prefers that place scores well. --rotate-options takes that away."
        )
        yield Problem(kind="label_imbalance", message=message)


def other_labels(rows: pl.DataFrame, style: str) -> Iterator[Problem]:
    """Warn where the replies seem to have been asked for under the other kind of label."""
    other, pattern = _OTHER_STYLE[style]
    unread = rows.filter(has_outcome(Outcome.UNPARSED), pl.col("reply").str.contains(pattern))
    if len(unread) > len(rows) / 4:
        message = (
            f"{len(unread):,} of {len(rows):,} replies were not read, as they give {other}. If the "
            f"options were shown so, pass --option-labels {other}."
        )
        yield Problem(kind="other_labels", message=message)
