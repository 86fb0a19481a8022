"""Say where two runs differ in the requests that got no answer, beside their difference."""

from collections.abc import Iterator, Sequence

import polars as pl

from folkways.comparison.content import changed_items
from folkways.comparison.pairing import Side
from folkways.core.wording import percent
from folkways.storage.results import Difference
from folkways.tasks.base import Task, probes_of
from folkways.tasks.unanswered import IS_ERROR, IS_REFUSED, IS_UNREAD, NOTABLE_SHARE, share_of


def unanswered(task: Task, side: Side, first: Side, overall: Difference) -> Iterator[str]:
    probes = probes_of(task)[overall.probe].pools or [overall.probe]
    one = _requests(side, overall.condition, probes, overall)
    other = _requests(first, overall.against_condition, probes, overall)
    other = other.join(one, on="id", how="semi")
    one = one.join(other, on="id", how="semi")
    if changed := set(changed_items(side.run, first.run, task)) & set(one["id"]):
        yield (
            f"Of the {one['id'].n_unique():,} paired items, {len(changed):,} differ in content, "
            "so the two did not get the same question there."
        )
    for which, what in (
        (share_of(IS_REFUSED), "were refused"),
        (share_of(IS_UNREAD), "got no answer that could be read"),
    ):
        mine, theirs = (rows.select(which).item() for rows in (one, other))
        if abs(mine - theirs) >= NOTABLE_SHARE:
            yield (
                f"The requests that {what} may account for a difference, or hide one: "
                f"{percent(mine)} against {percent(theirs)}."
            )
    mine, theirs = (rows.select(IS_ERROR.mean()).item() or 0 for rows in (one, other))
    if max(mine, theirs) >= NOTABLE_SHARE:
        yield (
            f"Errors left out {percent(mine)} and {percent(theirs)} of their requests, so this "
            "may not hold for all the items."
        )


def _requests(
    side: Side, condition: str | None, probes: Sequence[str], overall: Difference
) -> pl.DataFrame:
    rows = side.rows.select("id", "probe", "condition", "outcome", *overall.slice)
    return rows.filter(pl.col("probe").is_in(probes), condition=condition, **overall.slice)
