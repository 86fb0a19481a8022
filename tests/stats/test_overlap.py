from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import sparse

from folkways.stats.overlap import across_backgrounds, consistency, overlaps, shuffle_contexts
from folkways.stats.permutation import context_tests, p_of


def random_lists(rng, count, width=9):
    lists = rng.random((count, width)) < 0.3
    lists[np.arange(count), rng.integers(0, width, count)] = True
    return lists


def matrix(lists):
    return sparse.csr_array(lists.astype(np.float32))


def test_overlaps_equal_those_of_every_pair():
    rng = np.random.default_rng(0)
    labels = [np.sort(rng.integers(0, 3, 7)) for _ in range(20)]
    lists = random_lists(rng, 140)
    found = overlaps(matrix(lists), np.repeat(np.arange(20), 7), np.concatenate(labels), None)
    for group, own in enumerate(labels):
        by_sameness = {True: [], False: []}
        for a, b in combinations(range(7), 2):
            one, other = lists[7 * group + a], lists[7 * group + b]
            by_sameness[bool(own[a] == own[b])].append((one & other).sum() / (one | other).sum())
        assert found.within[group] == pytest.approx(np.mean(by_sameness[True]))
        assert found.between[group] == pytest.approx(np.mean(by_sameness[False]))


def test_consistency_and_its_jackknife_equal_those_of_every_pair():
    rng = np.random.default_rng(1)
    owner, context = np.divmod(np.flatnonzero(rng.random(32) < 0.8), 4)
    lists = random_lists(rng, len(owner))
    unit = lists / np.sqrt(lists.sum(axis=1, keepdims=True))

    def by_pairs(labels, without=None):
        cosines = {True: [], False: []}
        for a, b in permutations(range(len(owner)), 2):
            if owner[a] != owner[b] and without not in (owner[a], owner[b]):
                cosines[bool(labels[a] == labels[b])].append(unit[a] @ unit[b])
        return np.mean(cosines[True]) - np.mean(cosines[False])

    shuffled = shuffle_contexts(owner, context, rng)[:5]
    found = consistency(matrix(lists), owner, context, shuffled, 8)
    assert found.value == pytest.approx(by_pairs(context), abs=1e-6)
    assert found.left_out == pytest.approx([by_pairs(context, s) for s in range(8)], abs=1e-6)
    assert found.shuffled == pytest.approx([by_pairs(labels) for labels in shuffled], abs=1e-6)
    assert all(sorted(x[owner == 3]) == sorted(context[owner == 3]) for x in shuffled)


def test_each_picture_weighs_the_same_however_many_samples_it_has():
    rng = np.random.default_rng(3)
    picture = np.repeat(np.arange(18), rng.integers(1, 4, 18))
    owner, context = np.divmod(picture, 3)
    lists = random_lists(rng, len(picture))
    unit = lists / np.sqrt(lists.sum(axis=1, keepdims=True))
    cosines = {True: [], False: []}
    for a, b in permutations(range(18), 2):
        if a // 3 != b // 3:
            cosines[a % 3 == b % 3].append((unit[picture == a] @ unit[picture == b].T).mean())
    found = consistency(matrix(lists), owner, context, np.zeros((0, len(owner)), int), 6)
    assert found.value == pytest.approx(np.mean(cosines[True]) - np.mean(cosines[False]))


def test_consistency_across_backgrounds_equals_that_of_every_pair():
    rng = np.random.default_rng(4)
    owner, context = np.divmod(np.arange(27), 3)
    background = 3 * context + (owner + context) % 3
    lists = random_lists(rng, 27)
    unit = lists / np.sqrt(lists.sum(axis=1, keepdims=True))
    unit -= unit.mean(axis=0)

    def by_pairs(labels, are_people_apart):
        cosines = {True: [], False: []}
        for a, b in permutations(range(27), 2):
            if background[a] != background[b] and not (are_people_apart and owner[a] == owner[b]):
                is_same = labels[background[a]] == labels[background[b]]
                cosines[bool(is_same)].append(unit[a] @ unit[b])
        return np.mean(cosines[True]) - np.mean(cosines[False])

    labels = np.arange(9) // 3
    shuffled = np.stack([rng.permutation(labels) for _ in range(4)])
    found = across_backgrounds(matrix(lists), owner, background, labels, shuffled)
    assert found.value == pytest.approx(by_pairs(labels, True))
    leads = [by_pairs(labels, False) - by_pairs(one, False) for one in shuffled]
    assert found.value - found.shuffled == pytest.approx(leads)


@pytest.mark.slow
def test_with_nothing_planted_each_test_rejects_at_about_its_rate():
    rng, ps = np.random.default_rng(2), []
    owner, context = np.divmod(np.arange(36), 3)
    for _ in range(300):
        habits = rng.random((12, 12)) * 0.6  # people differ, and contexts do not
        lists = rng.random((72, 12)) < habits.repeat(6, axis=0)
        lists[:, 0] = True
        samples = overlaps(matrix(lists), owner.repeat(2), context.repeat(2), rng)
        alike = consistency(
            matrix(lists[::2]), owner, context, shuffle_contexts(owner, context, rng), 12
        )
        overall, each = context_tests(lists[::2].mean(axis=1), owner, context, rng)
        excess = (samples.within - samples.between).mean()
        ps.append(
            [
                p_of(excess, samples.shuffled.mean(axis=0)),
                p_of(alike.value, alike.shuffled),
                overall,
                min(each),
            ]
        )
    assert (np.array(ps) <= 0.05).mean(axis=0) == pytest.approx([0.05] * 4, abs=0.035)
