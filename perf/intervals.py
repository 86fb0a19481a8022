"""How often the intervals hold the truth."""

import numpy as np

from folkways.stats.f1 import macro_f1
from folkways.stats.intervals import estimate, mean_over_groups

TRIALS = 10_000
SHARES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
random = np.random.default_rng(0)


def draw(share, clusters, is_correlated):
    """Right answers and sizes. Correlated clusters hold 1 to 5 items, with a correlation of 1/3."""
    if not is_correlated:
        return np.column_stack([random.random(clusters) < share, np.ones(clusters)])
    sizes = random.integers(1, 6, clusters)
    right = random.binomial(sizes, random.beta(2 * share, 2 * (1 - share), clusters))
    return np.column_stack([right, sizes]).astype(float)


def share_of(sums):
    return estimate(sums, int(sums[:, 1].sum()), sizes=sums[:, 1])


def coverage(truth, estimates):
    return np.mean([low <= truth <= high for low, high in (e.interval() for e in estimates)])


def row(*cells):
    print("| " + " | ".join(f"{c:.1%}" if isinstance(c, float) else str(c) for c in cells) + " |")


def shares():
    row("Clusters", "Items in each", *map(str, SHARES))
    for clusters in (5, 20, 50, 200):
        for is_correlated in (False, True):
            covered = (
                coverage(p, (share_of(draw(p, clusters, is_correlated)) for _ in range(TRIALS)))
                for p in SHARES
            )
            row(clusters, "1 to 5" if is_correlated else 1, *covered)


def country_means():
    row("Clusters in each country", "Coverage of country_mean")
    for sizes in ([20] * 11, [200, 100, 50, 20, 10], [200, 100, 5, 2, 1]):
        truths = np.linspace(0.3, 0.7, len(sizes))
        group, n = np.repeat(np.arange(len(sizes)), sizes), sum(sizes)
        estimates = (
            mean_over_groups(draw(truths[group], n, False), np.arange(n), group, np.ones(n), n)
            for _ in range(TRIALS)
        )
        row(sizes, coverage(truths.mean(), estimates))


def f1s_and_ratings():
    """Two labels, 65:35, each answered rightly 70% of the time; ratings with a mean of 3.4."""
    row("Items", "Macro F1", "1 to 5 score")
    truth = macro_f1(np.array([0.455, 0.65, 0.56, 0.245, 0.35, 0.44]))

    def f1_of(n):
        label = random.random(n) < 0.65
        said = label == (random.random(n) < 0.7)
        sums = [label & said, label, said, ~label & ~said, ~label, ~said]
        return estimate(np.column_stack(sums).astype(float), n, macro_f1)

    def rating_of(n):
        rescaled = random.binomial(4, 0.6, n) / 4
        return estimate(np.column_stack([rescaled, np.ones(n)]), n, is_share=False)

    for n in (5, 20, 50, 200):
        trials = range(TRIALS)
        row(
            n,
            coverage(truth, (f1_of(n) for _ in trials)),
            coverage(0.6, (rating_of(n) for _ in trials)),
        )


if __name__ == "__main__":
    for table in (shares, country_means, f1s_and_ratings):
        table()
        print()
