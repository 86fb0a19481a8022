"""Tests that shuffle labels within each set, and so compare each person only with themselves."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc
from scipy.stats import hypergeom

from folkways.stats.intervals import Floats

Ints: TypeAlias = NDArray[np.int64]

SHUFFLES = 199
_ROUNDING = 1e-9
_CELLS_AT_ONCE = 500_000


def shuffled_within(owner: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """Yield random orders of the rows in which each stays in its set. They are sorted by set.

    The orders come in batches, as (shuffles, rows).
    """
    step = max(1, _CELLS_AT_ONCE // len(owner))
    for done in range(0, SHUFFLES, step):
        noise = rng.random((min(step, SHUFFLES - done), len(owner)))
        yield np.argsort(owner + noise / 2, axis=1, kind="stable")


def p_of(observed: float, shuffled: Floats) -> float | None:
    """Compute a permutation test's p. Ties and undefined shuffles count against the finding."""
    if not np.isfinite(observed) or not len(shuffled):
        return None
    lower = int(np.count_nonzero(shuffled < observed - _ROUNDING))
    as_high = len(shuffled) - lower
    return (1 + as_high) / (1 + len(shuffled))


def larger_p(one: float | None, other: float | None) -> float | None:
    """Give the p of a finding that must pass two tests."""
    return None if one is None or other is None else max(one, other)


def sums_by_context(
    columns: Floats, owner: Ints, context: Ints, rng: np.random.Generator
) -> Floats:
    """Sum columns by context, as observed and then after each shuffle.

    The result is (1 + shuffles, contexts, columns).
    """
    adding = (np.arange(context.max() + 1)[:, None] == context).astype(float)  # (contexts, rows)
    shuffled = (adding @ columns[orders] for orders in shuffled_within(owner, rng))
    return np.concatenate([[adding @ columns], *shuffled])


def context_tests(
    figure: Floats, owner: Ints, context: Ints, rng: np.random.Generator
) -> tuple[float | None, list[float | None]]:
    """Test whether a picture's figure varies with context: overall, and for each context.

    A context's p is set against the most extreme context of each shuffle, which corrects it for
    their number.
    """
    sizes = np.bincount(owner)[owner]
    centred = figure - np.bincount(owner, figure)[owner] / sizes
    if not (sizes > 1).any():
        return None, [None] * (context.max() + 1)
    set_variance = np.bincount(owner, centred**2)[owner] / sizes
    spread = np.sqrt(np.bincount(context, set_variance))
    sums = sums_by_context(centred[:, None], owner, context, rng)[..., 0]
    scores = np.abs(sums) / np.where(spread > _ROUNDING, spread, np.inf)
    overall = (scores**2).sum(axis=1)
    highest = scores[1:].max(axis=1)
    return p_of(overall[0], overall[1:]), [p_of(score, highest) for score in scores[0]]


def votes_p(votes: Ints, sets: Ints, expected: Floats) -> Floats:
    """Bound the chance of so many votes, where each set votes with a chance of its own.

    More than one above the expected count, the binomial's tail bounds it (Hoeffding, 1956).
    """
    tail = bdtrc(np.maximum(votes - 1, 0), sets, np.minimum(expected / sets, 1))
    return np.where(votes >= expected + 1, tail, 1.0)


def share_of_votes_p(votes: Ints, voters: int, all_votes: Ints, all_voters: int) -> Floats:
    """Compute the chance that some voters cast so many of all the votes, by Fisher's exact test."""
    cases, case_of = np.unique(np.column_stack([votes, all_votes]), axis=0, return_inverse=True)
    return np.asarray(hypergeom.sf(cases[:, 0] - 1, all_voters, cases[:, 1], voters)[case_of])
