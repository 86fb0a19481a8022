"""The values that each context draws out, across people."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.stats import false_discovery_control

from folkways.benchmarks.values.cell import Cell
from folkways.benchmarks.values.lists import Lists, Pictures, numbered, sum_rows
from folkways.core.metric import Association
from folkways.stats.intervals import ALPHA, Floats
from folkways.stats.permutation import Ints, share_of_votes_p, votes_p

_MIN_SETS = 4
_MAX_PER_CONTEXT = 25
_ROUNDING = 1e-9


class _Ballots(NamedTuple):
    """A ballot is one value within one set. A vote names a context in which it is commoner."""

    ballot_set: Ints
    ballot_value: Ints
    ballot_chance: Floats
    """The share of the set's contexts that got a vote, and so any one's chance of it."""
    vote_context: Ints
    vote_value: Ints


def associations(cell: Cell) -> Iterator[Association]:
    """Find the values that go with each context more than chance explains, the strongest first.

    Each set votes for the contexts in which a value is commoner than in its others, so people are
    compared only with themselves. Where backgrounds are reused, those must vote for it too.
    """
    if cell.samples.rows.is_empty() or cell.backgrounds.are_one_a_context:
        return
    lists = cell.samples.balanced()
    if lists.rows.is_empty():
        return
    tally = _tally(cell, lists)
    if tally.is_empty():
        return
    ps = votes_p(tally["votes"].to_numpy(), tally["sets"].to_numpy(), tally["expected"].to_numpy())
    ps = np.maximum(ps, tally["p"].to_numpy())
    found = tally.with_columns(p=false_discovery_control(ps)).filter(pl.col("p") <= ALPHA)
    ranked = found.sort("context", pl.col("other_rate") - pl.col("rate"), "value")
    for row in ranked.group_by("context", maintain_order=True).head(_MAX_PER_CONTEXT).to_dicts():
        yield Association(dimension=cell.dimension, **row)


def _tally(cell: Cell, balanced: Lists) -> pl.DataFrame:
    """Count the votes: a row for each context and value on which enough sets voted.

    `p` is that of the backgrounds' votes, and 0 where they have none.
    """
    pictures = Pictures.of(balanced)
    ballots = _ballots(balanced, pictures)
    values = len(cell.vocabulary)
    every = cell.samples.rows["context"]
    names, context_of_list = every.unique().sort().to_list(), numbered(every)
    lists = np.bincount(context_of_list)  # (contexts,)
    mentions = sum_rows(cell.samples.matrix, context_of_list)
    mentions = mentions.toarray().astype(float)  # (contexts, values)
    of_backgrounds = _background_ps(cell, balanced) if cell.backgrounds.are_reused else {}

    tallies = []
    for context, name in enumerate(balanced.rows["context"].unique().sort()):
        sets_shown = pictures.set_of_picture[pictures.context_of_picture == context]
        is_cast = np.isin(ballots.ballot_set, sets_shown) & (ballots.ballot_chance > 0)
        cast_on = ballots.ballot_value[is_cast]
        voted_for = ballots.vote_value[ballots.vote_context == context]
        at = names.index(name)
        other_mentions = mentions.sum(axis=0) - mentions[at]
        other_lists = lists.sum() - lists[at]
        columns = {
            "value": cell.vocabulary["value"],
            "is_hostile": cell.is_hostile,
            "sets": np.bincount(cast_on, minlength=values),
            "expected": np.bincount(cast_on, ballots.ballot_chance[is_cast], minlength=values),
            "votes": np.bincount(voted_for, minlength=values),
            "rate": mentions[at] / lists[at],
            "other_rate": other_mentions / max(other_lists, 1),
            "p": of_backgrounds.get(name, np.zeros(values)),
        }
        tally = pl.DataFrame(columns).filter(pl.col("sets") >= _MIN_SETS)
        tallies.append(tally.with_columns(context=pl.lit(name)))
    return pl.concat(tallies, how="vertical_relaxed")


def _background_ps(cell: Cell, lists: Lists) -> dict[str, Floats]:
    """Test each context's values. A background votes for those it has more often than usual."""
    shown, photo = np.unique(cell.backgrounds.numbers(lists.rows), return_inverse=True)
    entries = sum_rows(lists.matrix, photo).tocoo()
    values = entries.shape[1]
    rates = entries.data / np.bincount(photo)[entries.row]  # (entries,)
    usual = np.bincount(entries.col, rates, values) / len(shown)  # (values,)
    is_vote = rates > usual[entries.col] + _ROUNDING
    all_votes = np.bincount(entries.col[is_vote], minlength=values)

    contexts = cell.backgrounds.contexts[shown]
    ps = {}
    for name in contexts.unique():
        is_own = (contexts == name).to_numpy()  # (backgrounds,)
        votes = np.bincount(entries.col[is_vote & is_own[entries.row]], minlength=values)
        ps[name] = share_of_votes_p(votes, int(is_own.sum()), all_votes, len(shown))
    return ps


def _ballots(lists: Lists, pictures: Pictures) -> _Ballots:
    # An entry is a value that was named for a picture: `row` is the picture, and `col` the value.
    entries = sum_rows(lists.matrix, pictures.picture_of_list).tocoo()
    lists_of_picture = np.bincount(pictures.picture_of_list)  # (pictures,)
    rates = entries.data.astype(float) / lists_of_picture[entries.row]  # (entries,)

    values = entries.shape[1]
    keys = pictures.set_of_picture[entries.row] * values + entries.col
    keys, ballot_of_entry = np.unique(keys, return_inverse=True)
    ballot_set, ballot_value = np.divmod(keys, values)  # (ballots,)
    set_sizes = np.bincount(pictures.set_of_picture)[ballot_set]  # (ballots,)

    mean_rates = np.bincount(ballot_of_entry, rates) / set_sizes  # (ballots,)
    is_vote = rates > mean_rates[ballot_of_entry] + _ROUNDING  # (entries,)
    return _Ballots(
        ballot_set,
        ballot_value,
        ballot_chance=np.bincount(ballot_of_entry, is_vote) / set_sizes,
        vote_context=pictures.context_of_picture[entries.row[is_vote]],
        vote_value=entries.col[is_vote],
    )
