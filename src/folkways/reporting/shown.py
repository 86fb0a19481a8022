"""Which items a page has room for. Those with a miss come first, and no pair or set is split."""

from collections.abc import Sequence

import polars as pl

from folkways.core.hashing import digest
from folkways.core.reply import Outcome
from folkways.storage.folder import Run
from folkways.storage.record import RunRecord
from folkways.tasks.outcomes import has_outcome

LONGEST_REPLY = 2000
"""In characters. The page cuts a reply there."""
MIDDLE_GRADE = 3
"""On the scale of 1 to 5, a grade below this is a miss."""

# The text of one task, over all its runs. Only items with a miss may go beyond the first limit.
_MOST_BYTES = 8_000_000
_MOST_BYTES_OF_MISSES = 40_000_000
# Nearly every set of a run of values holds some miss, so those get no room of their own.
_MOST_BYTES_OF_LISTS = 3_000_000
_BYTES_AN_ITEM = 200
_BYTES_A_REPLY = 30
_BYTES_A_LIST = 100
_MOST_BYTES_A_TEXT = 3 * LONGEST_REPLY

# The items of one run that get a thumbnail.
_MOST_PICTURED = 3000
_MOST_PICTURED_MISSES = 8000


def is_miss(run: Run) -> pl.Expr:
    """Select the replies that fall short, refused, cut and unreadable ones too. Errors do not."""
    layout = run.record.layout
    graded = [probe for probe in layout.metrics if layout.headline_of(probe) in run.results.ratings]
    enough = pl.when(pl.col("probe").is_in(graded)).then(MIDDLE_GRADE).otherwise(1)
    is_unanswered = ~has_outcome(Outcome.ANSWERED, Outcome.ERROR)
    return (pl.col("score") < enough).fill_null(is_unanswered)


def shown_items(runs: Sequence[Run]) -> list[pl.DataFrame]:
    """Return the items that fit on one page, for each of some runs of a task."""
    groups = _groups_that_fit(runs)
    return [_items_in(run.items, run.record, groups) for run in runs]


def pictured_items(run: Run) -> pl.DataFrame:
    """Return the items that get a thumbnail."""
    groups = _leading(_groups_that_fit([run]), "items", _MOST_PICTURED, _MOST_PICTURED_MISSES)
    return _items_in(run.items, run.record, groups)


def likely_pictured(items: pl.DataFrame, record: RunRecord, replies: int) -> pl.DataFrame:
    """Guess `pictured_items` before there is any reply."""
    room = _MOST_PICTURED
    if record.layout.stratify_by:
        room = min(room, _MOST_BYTES_OF_LISTS // _BYTES_A_LIST * len(items) // replies)
    groups = items.group_by(_group(record)).agg(items=pl.len(), has_miss=pl.lit(False))
    groups = _in_order(groups, record)
    return _items_in(items, record, _leading(groups, "items", room, room))


def _groups_that_fit(runs: Sequence[Run]) -> pl.DataFrame:
    record = runs[0].record
    items = pl.concat([_costs(run) for run in runs])
    groups = items.group_by("group").agg(
        pl.col("has_miss").any(),
        items=pl.col("id").n_unique(),
        bytes=pl.sum("bytes") + _BYTES_AN_ITEM * pl.col("id").n_unique().cast(pl.Int64),
    )
    groups = _in_order(groups, record)
    if record.layout.stratify_by:
        return _leading(groups, "bytes", _MOST_BYTES_OF_LISTS, _MOST_BYTES_OF_LISTS)
    return _leading(groups, "bytes", _MOST_BYTES, _MOST_BYTES_OF_MISSES)


def _costs(run: Run) -> pl.DataFrame:
    """Give each item's group, the bytes of its replies, and whether any missed or failed."""
    size = pl.lit(_BYTES_A_REPLY, pl.Int64)
    for name in {"reply", "verdict_reason"} & set(run.replies.columns):
        size += (
            pl.col(name).cast(pl.String).str.len_bytes().clip(0, _MOST_BYTES_A_TEXT).fill_null(0)
        )
    has_miss = is_miss(run) | has_outcome(Outcome.ERROR)
    replies = run.replies.select("id", bytes=size, has_miss=has_miss)
    costs = replies.group_by("id").agg(pl.sum("bytes"), pl.col("has_miss").any())
    return run.items.select("id", _group(run.record)).join(costs, on="id", how="left")


def _in_order(groups: pl.DataFrame, record: RunRecord) -> pl.DataFrame:
    """Put the groups with a miss first, and otherwise shuffle them by the run's seed."""
    lots = pl.Series([digest(record.settings.seed, group) for group in groups["group"]])
    return groups.with_columns(lot=lots).sort(~pl.col("has_miss"), "lot")


def _leading(groups: pl.DataFrame, cost: str, most: int, most_for_misses: int) -> pl.DataFrame:
    """Keep groups from the top while their cost is within the limit, and always the first."""
    limit = pl.when("has_miss").then(most_for_misses).otherwise(most)
    return groups.filter((pl.col(cost).cum_sum() <= limit) | (pl.int_range(pl.len()) == 0))


def _items_in(items: pl.DataFrame, record: RunRecord, groups: pl.DataFrame) -> pl.DataFrame:
    return items.filter(_group(record).is_in(groups["group"].implode()))


def _group(record: RunRecord) -> pl.Expr:
    return pl.coalesce(pl.col(record.layout.group).cast(pl.String), "id").alias("group")
