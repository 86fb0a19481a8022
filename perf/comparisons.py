"""How often `compare` finds a difference, with and without one planted."""

import numpy as np
from scipy.special import expit

from folkways.stats.differences import holm, paired_difference

PAIRED_TRIALS = 4000
random = np.random.default_rng(0)


def two_models(clusters, advantage):
    """Sums for clusters of 1 to 4 items, whose ease is partly shared between the models."""
    sizes = random.integers(1, 5, clusters)
    ease = random.normal(size=clusters) + random.normal(size=(2, clusters)) + [[advantage], [0]]
    return [np.column_stack([random.binomial(sizes, p), sizes]).astype(float) for p in expit(ease)]


def p_of(clusters, advantage):
    return paired_difference(*two_models(clusters, advantage))[2][2]


def differences():
    print("| Clusters | Equal, overall | Equal, any of 10 slices of this size | 10 points apart |")
    for clusters in (5, 20, 100, 500):
        rates = [
            np.mean([p_of(clusters, 0) < 0.05 for _ in range(PAIRED_TRIALS)]),
            np.mean(
                [min(holm([p_of(clusters, 0) for _ in range(10)])) < 0.05 for _ in range(1000)]
            ),
            np.mean([p_of(clusters, 0.56) < 0.05 for _ in range(PAIRED_TRIALS)]),
        ]
        print(f"| {clusters} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |")


if __name__ == "__main__":
    differences()
