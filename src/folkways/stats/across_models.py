"""What size adds to a figure, and how far one group of models is ahead of another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from folkways.stats.differences import PairedTest, t_test
from folkways.stats.intervals import ALPHA, Floats
from folkways.stats.panel import Figures


class Tested(NamedTuple):
    """A difference between figures on 0 to 1. With too few clusters it has no test."""

    value: float
    test: PairedTest | None


def gain_per_doubling(figures: Figures, sizes: Sequence[float]) -> Tested:
    """Fit a straight line to the figures over the binary logarithms of the models' sizes."""
    centred = np.log2(sizes) - np.log2(sizes).mean()
    weights = centred / (centred @ centred)
    reach = float(weights[weights > 0].sum())
    test = figures.test(weights / reach)
    scaled = test and PairedTest(test.low * reach, test.high * reach, test.p)
    return Tested(float(weights @ figures.values), scaled)


def mean_minus_mean(figures: Figures, ones: Sequence[int], others: Sequence[int]) -> Tested:
    """Compare two groups' means. `ones` and `others` are their models' places in `figures`."""
    weights = _weights(figures, ones, others)
    return Tested(float(weights @ figures.values), figures.test(weights))


def best_minus_best(figures: Figures, ones: Sequence[int], others: Sequence[int]) -> Tested:
    """Compare two groups' best models, which are chosen again in each resample.

    The best of many equal models is ahead by luck, and a bootstrap takes that for a lead. So one
    model must also be ahead of each model of the other group.
    """
    value = float(_best_minus_best(figures.values, ones, others))
    lead = _least_lead(figures, ones, others)
    lag = _least_lead(figures, others, ones)
    if lead is None or lag is None:
        return Tested(value, None)
    draws, freedom = figures.resampled()
    bootstrap = t_test(value, float(_best_minus_best(draws, ones, others).var()), freedom)
    return Tested(value, bootstrap.widened(PairedTest(lead.low, -lag.low, min(lead.p, lag.p))))


class _Lead(NamedTuple):
    low: float
    p: float


def _least_lead(figures: Figures, ones: Sequence[int], others: Sequence[int]) -> _Lead | None:
    """Bound the best model's lead from below, with Bonferroni's correction for choosing it."""
    values = figures.values
    leads = []
    for one in ones:
        against = []
        for other in others:
            test = figures.test(_weights(figures, [one], [other]), ALPHA / len(ones))
            if test is None:
                return None
            against.append(_Lead(test.low, test.p if values[one] > values[other] else 1.0))
        leads.append(_Lead(min(low for low, _ in against), max(p for _, p in against)))
    return _Lead(max(low for low, _ in leads), min(1.0, len(ones) * min(p for _, p in leads)))


def _best_minus_best(values: Floats, ones: Sequence[int], others: Sequence[int]) -> Floats:
    return np.asarray(values[..., ones].max(axis=-1) - values[..., others].max(axis=-1))


def _weights(figures: Figures, ones: Sequence[int], others: Sequence[int]) -> Floats:
    weights = np.zeros(len(figures.values))
    weights[list(ones)] = 1 / len(ones)
    weights[list(others)] = -1 / len(others)
    return weights
