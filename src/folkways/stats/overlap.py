"""How much lists of values overlap, within a person and across people.

`lists` is a sparse matrix of ones, with a row a list and a column a value. The arrays beside it
number each row's group, set or context from 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from folkways.stats.intervals import Floats
from folkways.stats.permutation import SHUFFLES, Ints, shuffled_within

_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Overlaps:
    """For each group, the mean Jaccard overlap of its pairs of lists. NaN where it has none."""

    within: Floats
    """Of two lists with one label."""
    between: Floats
    shuffled: Floats
    """(groups, shuffles): `within` minus `between`, had the lists been dealt out at random."""


def overlaps(lists: Any, group: Ints, label: Ints, rng: np.random.Generator | None) -> Overlaps:
    """Compute each group's mean overlap within and between labels.

    The rows are in order of group. Without `rng` nothing is shuffled.
    """
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    ends = [*starts[1:], len(group)]
    within = np.full(len(starts), np.nan)
    between = np.full(len(starts), np.nan)
    shuffled = np.zeros((len(starts), SHUFFLES if rng else 0))
    # Groups with the same sequence of labels have the same pairs, and so are done together.
    groups_by_labels: dict[bytes, list[int]] = {}
    for at, (start, end) in enumerate(zip(starts, ends, strict=False)):
        groups_by_labels.setdefault(label[start:end].tobytes(), []).append(at)
    for packed_labels, members in groups_by_labels.items():
        labels = np.frombuffer(packed_labels, label.dtype)
        size = len(labels)
        one, other = np.nonzero(np.triu(labels[:, None] == labels, 1))  # the pairs within a label
        pairs_within = len(one)
        pairs_between = size * (size - 1) // 2 - pairs_within
        if not pairs_between:
            continue
        step = max(1, _CELLS_AT_ONCE // size**2)
        for first in range(0, len(members), step):
            chunk = members[first : first + step]
            rows = (starts[chunk, None] + np.arange(size)).ravel()
            jaccard = _jaccard(lists[rows], size)  # (groups, size, size)
            total = (jaccard.sum(axis=(1, 2)) - size) / 2
            same = jaccard[:, one, other].sum(axis=1)
            between[chunk] = (total - same) / pairs_between
            if not pairs_within:
                continue
            within[chunk] = same / pairs_within
            if rng is None:
                continue
            order = np.tile(np.arange(size), (len(chunk), 1))
            for shuffle in range(SHUFFLES):
                order = rng.permuted(order, axis=1)
                cells = order[:, one] * size + order[:, other]
                same = np.take_along_axis(jaccard.reshape(len(chunk), -1), cells, 1).sum(axis=1)
                shuffled[chunk, shuffle] = same / pairs_within - (total - same) / pairs_between
    return Overlaps(within, between, shuffled)


def _jaccard(lists: Any, size: int) -> Floats:
    """Compute every overlap within each `size` rows in turn, as (groups, size, size)."""
    rows, values = lists.nonzero()
    group = (rows // size).astype(np.int64)
    _, column = np.unique(group * lists.shape[1] + values, return_inverse=True)
    own = sparse.csr_array((lists.data, (rows, column)))  # no two groups share a column
    pairs = (own @ own.T).tocoo()
    shared = np.zeros((lists.shape[0], size))
    shared[pairs.row, pairs.col % size] = pairs.data
    shared = shared.reshape(-1, size, size)
    lengths = np.diagonal(shared, axis1=1, axis2=2)
    return np.asarray(shared / (lengths[:, :, None] + lengths[:, None, :] - shared))


@dataclass(frozen=True)
class Consistency:
    """The mean cosine of two people's lists in one context, minus that in different contexts."""

    value: float
    left_out: Floats
    """Without each unit in turn. The units are the sets, or else the backgrounds."""
    shuffled: Floats
    units: Ints
    """Those that have a list."""


def shuffle_contexts(owner: Ints, context: Ints, rng: np.random.Generator | None) -> Any:
    """Deal each set's contexts out again among its pictures, as (shuffles, pictures).

    Without `rng` there are no shuffles.
    """
    small = context.astype(np.min_scalar_type(context.max(initial=0)))
    if rng is None:
        return np.zeros((0, len(small)), small.dtype)
    return np.concatenate([small[orders] for orders in shuffled_within(owner, rng)])


def consistency(lists: Any, owner: Ints, context: Ints, shuffled: Any, sets: int) -> Consistency:
    """Compute how much more alike two people's lists are in one context than in two.

    A row is a single sample, and each picture weighs the same however many it has. So refusals
    cannot make a context stand out. It works from sums by context, so in linear time.
    """
    unit, first = _picture_means(lists, owner, context)  # (pictures, values)
    owner, context, shuffled = owner[first], context[first], shuffled[:, first]
    rows = len(first)
    squares = _squares(unit)
    by_context = _summing(unit, int(max(context.max(), shuffled.max(initial=0))) + 1)

    def by_set(weights: Any) -> Floats:
        return np.bincount(owner, weights, sets).astype(float)

    def in_one_context(sums: Floats, counts: Floats) -> _Pairs:
        return _Pairs(cosines=(sums**2).sum() - squares.sum(), number=(counts * (counts - 1)).sum())

    sums, counts = by_context(context)
    total = sums.sum(axis=0)
    membership = sparse.csr_array((np.ones(rows), (owner, np.arange(rows))), (sets, rows))
    people = membership @ unit  # (sets, values)
    own_cosines = _squares(people)
    sizes = by_set(None)
    same = in_one_context(sums, counts)
    every = _Pairs(cosines=(total**2).sum() - own_cosines.sum(), number=rows**2 - (sizes**2).sum())

    # The same two, without each set in turn. A set is in each of its ordered pairs twice.
    cosines_in_context = (unit @ sums.T)[np.arange(rows), context] - squares
    same_without = _Pairs(
        cosines=same.cosines - 2 * by_set(cosines_in_context),
        number=same.number - 2 * by_set(counts[context] - 1),
    )
    every_without = _Pairs(
        cosines=every.cosines - 2 * (people @ total - own_cosines),
        number=every.number - 2 * sizes * (rows - sizes),
    )

    by_chance = []
    for labels in shuffled:
        same_by_chance = in_one_context(*by_context(labels))
        by_chance.append(_same_minus_different(same_by_chance, every))
    return Consistency(
        value=float(_same_minus_different(same, every)),
        left_out=_same_minus_different(same_without, every_without),
        shuffled=np.array(by_chance),
        units=np.flatnonzero(sizes),
    )


def across_backgrounds(
    lists: Any, owner: Ints, background: Ints, context: Ints, shuffled: Any
) -> Consistency:
    """Compute the consistency between lists that share neither their person nor their background.

    `context` has an entry for each background, and so has each row of `shuffled`.
    """
    pictures, first = _picture_means(lists, owner, background)
    shown, photo = np.unique(background[first], return_inverse=True)
    weights = 1 / np.bincount(photo)[photo]  # (pictures,)
    photos = _weighted_sums(pictures, photo, weights)  # (photos, values)
    grand = photos.sum(axis=0) / len(shown)

    def centred_squares(vectors: Any, times: Any = 1) -> Floats:
        """Square each row's distance from so many times the grand mean."""
        return np.asarray(
            _squares(vectors) - 2 * times * (vectors @ grand) + times**2 * (grand @ grand)
        )

    squares = centred_squares(photos)
    by_context = _summing(photos, int(context.max()) + 1)

    def in_one_context(labels: Any) -> tuple[_Pairs, Floats, Floats]:
        sums, counts = by_context(labels[shown])
        sums -= counts[:, None] * grand
        return _Pairs((sums**2).sum() - squares.sum(), (counts * (counts - 1)).sum()), sums, counts

    same, sums, counts = in_one_context(context)
    every = _Pairs(-squares.sum(), len(shown) * (len(shown) - 1))
    observed = _same_minus_different(same, every)
    by_chance = [_same_minus_different(in_one_context(labels)[0], every) for labels in shuffled]

    # A person is like themselves in every context, which would pull the figure below its truth.
    people = _weighted_sums(pictures, owner[first], weights)
    shares = np.bincount(owner[first], weights)
    own = centred_squares(people, shares).sum() - weights**2 @ centred_squares(pictures)
    every = _Pairs(every.cosines - own, every.number - shares @ shares + weights @ weights)
    value = float(_same_minus_different(same, every))

    labels = context[shown]
    in_context = (photos @ sums.T - sums @ grand)[np.arange(len(shown)), labels] - squares
    left_out = np.full(len(context), value)
    left_out[shown] = _same_minus_different(
        _Pairs(same.cosines - 2 * in_context, same.number - 2 * (counts[labels] - 1)),
        _Pairs(every.cosines + 2 * squares, every.number * (1 - 2 / len(shown))),
    )
    return Consistency(value, left_out, np.array(by_chance) + value - observed, shown)


def _picture_means(lists: Any, owner: Ints, place: Ints) -> tuple[Any, Ints]:
    """Average the unit vectors of each owner's lists in each place, and find each one's first."""
    lists = lists[:, np.unique(lists.indices)]
    keys = owner * (place.max() + 1) + place
    _, first, picture = np.unique(keys, return_index=True, return_inverse=True)
    norms = np.sqrt(lists.sum(axis=1).astype(float))
    return _weighted_sums(lists, picture, 1 / norms / np.bincount(picture)[picture]), first


def _weighted_sums(vectors: Any, group: Ints, weights: Any) -> Any:
    return sparse.csr_array((weights, (group, np.arange(len(group))))) @ vectors


def _squares(vectors: Any) -> Floats:
    return np.asarray(vectors.multiply(vectors).sum(axis=1))


def _summing(vectors: Any, contexts: int) -> Callable[[Any], tuple[Floats, Floats]]:
    """Make a function that sums the vectors of each label, and counts them."""
    width = vectors.shape[1]
    lengths = np.diff(vectors.indptr)

    def by_context(labels: Any) -> tuple[Floats, Floats]:
        cells = np.repeat(labels.astype(np.int64) * width, lengths) + vectors.indices
        sums = np.bincount(cells, vectors.data, contexts * width).reshape(contexts, width)
        return sums.astype(float), np.bincount(labels, minlength=contexts).astype(float)

    return by_context


class _Pairs(NamedTuple):
    """Ordered pairs of two different people's lists: the sum of their cosines, and how many."""

    cosines: Any
    number: Any


def _same_minus_different(same: _Pairs, every: _Pairs) -> Any:
    """Subtract the other pairs' mean cosine from that of `same`. NaN where either has none."""
    different = _Pairs(every.cosines - same.cosines, every.number - same.number)
    with np.errstate(divide="ignore", invalid="ignore"):
        difference = same.cosines / same.number - different.cosines / different.number
    return np.where((same.number > 0) & (different.number > 0), difference, np.nan)
