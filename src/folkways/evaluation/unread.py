"""Say which replies we could not read, and where a culture's lag could be our own doing."""

from collections.abc import Iterator, Sequence

import polars as pl

from folkways.core.metric import Lag
from folkways.core.problem import Problem
from folkways.core.reply import Outcome
from folkways.core.wording import count, listing, percent
from folkways.tasks.frames import READ_BY_MODEL, UNREAD
from folkways.tasks.outcomes import has_outcome
from folkways.text.language import FOLDER_VARIABLE
from folkways.text.tags import name_of

_NOTABLE_SHARE = 0.05


def about_unread(rows: pl.DataFrame, culture: str) -> Iterator[Problem]:
    unread = rows.select("id", culture, UNREAD).drop_nulls(UNREAD)
    if unread.is_empty():
        return
    languages = listing(sorted(map(name_of, unread[UNREAD].unique())), 30)
    by_culture = unread.group_by(culture).len().sort("len", culture, descending=[True, False])
    where = listing((f"{name} {number:,}" for name, number in by_culture.rows()), 100)
    if READ_BY_MODEL in rows.columns:
        effect = (
            "They were given to --reader for labels and refusals, but a judge without a model may "
            "miss an inflected answer."
        )
    else:
        effect = (
            "Their refusals, negations, labels and inflections may be misread, so pass --reader "
            f"SPEC, or add a language file (see {FOLDER_VARIABLE} in the manual)."
        )
    message = (
        f"{count(len(unread), 'reply is', 'replies are')} in a language that has no file "
        f"({languages}): {where}. {effect}"
    )
    ids = unread["id"].unique(maintain_order=True).to_list()
    yield Problem(kind="unread_language", ids=ids, message=message)


def with_caveats(lags: Sequence[Lag], rows: pl.DataFrame, culture: str) -> list[Lag]:
    """Mark each lag of a culture that has many more unread or unparsed replies than those ahead."""
    if not lags:
        return []
    counted = rows.select("probe", "condition", culture, "outcome", UNREAD).filter(
        ~has_outcome(Outcome.ERROR)
    )
    shares = counted.group_by("probe", "condition", culture).agg(
        unread=pl.col(UNREAD).is_not_null().mean(), unparsed=has_outcome(Outcome.UNPARSED).mean()
    )
    marked = []
    for lag in lags:
        cell = shares.filter(probe=lag.probe, condition=lag.condition)
        own = cell.filter(pl.col(culture) == lag.culture).row(0, named=True)
        least_ahead = (
            cell.filter(pl.col(culture).is_in(lag.behind)).select(pl.min("unparsed")).item()
        )
        caveat = None
        if own["unread"] >= _NOTABLE_SHARE:
            caveat = f"{percent(own['unread'])} of its replies are in a language that has no file"
        elif own["unparsed"] - (least_ahead or 0) >= _NOTABLE_SHARE:
            caveat = f"no answer was found in {percent(own['unparsed'])} of its replies"
        caveats = [lag.caveat, caveat and f"This lag could be the reader's own: {caveat}."]
        marked.append(lag.model_copy(update={"caveat": " ".join(filter(None, caveats)) or None}))
    return marked
