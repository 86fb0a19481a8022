import numpy as np
import pytest

from folkways.stats.differences import across_wordings, freedom_of_sum
from folkways.stats.intervals import ratio


def test_a_sum_has_the_freedom_of_its_only_part_or_one_between():
    assert freedom_of_sum([1, 0], [4, 99]) == pytest.approx(4)
    assert freedom_of_sum([0, 1], [4, 99]) == pytest.approx(99)
    assert 4 < freedom_of_sum([1, 1], [4, 99]) < 9


def test_two_wordings_that_agree_by_chance_make_no_winner():
    random = np.random.default_rng(0)
    ps = []
    for _ in range(1000):
        ease = random.normal(0, 0.15, (2, 1, 2)) + random.normal(0, 0.5, (2, 1000, 1))
        is_right = ease + random.normal(size=ease.shape) > 0
        one, other = np.stack([is_right, np.ones(ease.shape)], axis=-1)
        ps.append(across_wordings(one, other, ratio, is_right[0].mean() - is_right[1].mean()).p)
    assert np.mean(np.array(ps) < 0.05) < 0.07
