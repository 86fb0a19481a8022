"""Which of a run's replies an earlier command received, and whether they belong with the rest."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
from scipy.special import ndtr

from folkways.core.errors import InputError
from folkways.core.metric import Metric
from folkways.core.problem import Problem
from folkways.core.reply import Finish
from folkways.core.wording import count, in_prose, percent
from folkways.storage import folder
from folkways.storage.results import Reused
from folkways.storage.run_tables import read_replies
from folkways.tasks.frames import RECEIVED, SITTING, key_of

MIXED = ("mixed_models", "mixed_sittings")
"""The kinds of warning under which no gate passes."""
# A later sitting may well have the harder items, so only a collapse counts.
_COLLAPSE = 0.4
_COLLAPSE_P = 0.001
_REMEDY = "Pass --refresh to ask everything again, and --deployment TAG to keep releases apart."


def count_reused(rows: pl.DataFrame, started: float) -> Reused:
    if SITTING not in rows.columns:
        return Reused()
    times = rows.select(RECEIVED, SITTING).filter(pl.col(SITTING) != started)[RECEIVED]
    dated = times.filter(times > 0).sort()
    reused = Reused(count=len(times), undated=len(times) - len(dated))
    if len(dated):
        reused.oldest = datetime.fromtimestamp(dated[0], UTC)
        reused.newest = datetime.fromtimestamp(dated[-1], UTC)
        reused.age = max(0.0, round(started - dated[0], 3))
    return reused


def about_mixing(rows: pl.DataFrame, headline: Metric, culture: str) -> Iterator[Problem]:
    """Warn where the replies seem to come from more than one deployment."""
    if SITTING not in rows.columns:
        return
    served = rows["served_by"].drop_nulls().value_counts(name="n").sort("served_by")
    if len(served) > 1:
        models = in_prose(f"{name} ({number:,})" for name, number in served.rows())
        message = f"The replies came from more than one model: {models}. {_REMEDY}"
        yield Problem(kind="mixed_models", message=message)
    elif collapse := _collapse(rows, headline, culture):
        yield Problem(kind="mixed_sittings", message=f"{collapse} {_REMEDY}")


def require_no_older(replies: pl.DataFrame, out: Path, started: float) -> None:
    """Refuse to put cached replies in the place of newer, different ones that `out` holds."""
    stored = folder.stored_record(out)
    if not (stored and stored.finished and (out / folder.REPLIES).exists()):
        return
    finished = datetime.fromisoformat(stored.finished).timestamp() + 1  # it has whole seconds
    keys = pl.col(key_of(replies)).cast(pl.String)
    is_older = (pl.col(RECEIVED) < finished) & (pl.col(SITTING) != started)
    older = replies.select(keys, "reply", RECEIVED, SITTING).filter(is_older)
    if older.is_empty():
        return
    held = read_replies(out).filter(pl.col("finish") != Finish.ERROR.value)
    both = older.join(held.select(keys, held="reply"), on=key_of(replies))
    if changed := len(both.filter(pl.col("reply") != pl.col("held"))):
        raise InputError(
            f"{out} has {count(changed, 'reply', 'replies')} that the cache would replace with "
            "older ones, as after a run with --no-cache. Pass --refresh or --no-cache to ask "
            "again, or --overwrite to take the cached ones."
        )


def _collapse(rows: pl.DataFrame, headline: Metric, culture: str) -> str | None:
    """Find a sitting whose replies are right far less or more often than all before it."""
    if "score" not in rows.columns or rows[SITTING].drop_nulls().n_unique() < 2:
        return None
    scored = rows.select("id", "probe", "condition", "score", SITTING, culture=culture).filter(
        pl.col("score").is_between(0, 1), probe=headline.probe, condition=headline.condition
    )
    items = scored.group_by("id", SITTING, "culture").agg(pl.mean("score")).drop_nulls(SITTING)
    for sitting in items[SITTING].unique().sort()[1:]:
        so_far = items.filter(pl.col(SITTING) <= sitting)
        is_later = pl.col(SITTING) == sitting
        if _differs_within_cultures(so_far, is_later):
            later, earlier = so_far.filter(is_later), so_far.filter(~is_later)
            right = [percent(part.select(pl.mean("score")).item()) for part in (earlier, later)]
            return (
                f"The model may have changed while it was asked: {right[0]} of {len(earlier):,} "
                f"earlier replies are right, and {right[1]} of {len(later):,} later ones."
            )
    return None


def _differs_within_cultures(items: pl.DataFrame, is_later: pl.Expr) -> bool:
    """Test as Mantel and Haenszel do, so that a hard culture that was asked last is no collapse."""
    score = pl.col("score")
    cultures = items.group_by("culture").agg(
        weight=is_later.sum() * (~is_later).sum() / pl.len(),
        excess=(score - score.mean()).filter(is_later).sum(),
        variance=score.var(),
    )
    weight, excess, variance = cultures.select(
        pl.sum("weight"), pl.sum("excess"), (pl.col("variance") * pl.col("weight")).sum()
    ).row(0)
    if not (weight and variance):
        return False
    p = 2 * float(ndtr(-abs(excess) / math.sqrt(variance)))
    return bool(abs(excess) / weight >= _COLLAPSE and p < _COLLAPSE_P)
