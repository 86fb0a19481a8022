"""Simulate release gates, early stopping and --detect. Exits with 1 if a figure is out of bounds.

Usage: gates.py [TRIALS]
"""

import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import worlds
from support.data import make_data, run
from support.server import Server

import folkways
from folkways.comparison.no_worse import Named, check_no_worse, parse_no_worse
from folkways.evaluation.looks import LOOKS, drawing_order
from folkways.stats.differences import paired_difference
from folkways.stats.measure import CLUSTER
from folkways.storage.folder import Run, read_run

SIZES = {
    "United States": 284, "India": 270, "Germany": 250, "Turkey": 240, "Iran": 230, "China": 220,
    "Brazil": 200, "Canada": 190, "Nigeria": 180, "Ethiopia": 164, "Rwanda": 150,
}  # fmt: skip
COUNTRIES = [name for name, size in SIZES.items() for _ in range(size)]
MARGIN = 0.1
Row = tuple[str, str, bool]


def scores(
    rng: np.random.Generator, size: int, loss: float | np.ndarray, churn: float
) -> np.ndarray:
    """Score a baseline and a candidate that loses `loss`. A share `churn` flips each way."""
    draw = rng.random(size)
    is_lost = draw < churn + np.maximum(loss, 0)
    is_gained = draw > 1 - churn + np.minimum(loss, 0)
    is_known = rng.random(size) < 0.7
    alike = is_known & ~is_lost & ~is_gained
    return np.stack([alike | is_lost, alike | is_gained]).astype(float)


def with_scores(stored: Run, own: np.ndarray) -> Run:
    return replace(stored, replies=stored.replies.with_columns(score=pl.Series(own)))


def sample_of(whole: Run, clusters: list[object]) -> Run:
    data = whole.record.data.model_copy(update={"population": SIZES})
    items = whole.items.filter(pl.col(CLUSTER).is_in(clusters))
    return replace(whole, items=items, record=whole.record.model_copy(update={"data": data}))


def false_passes(folder: Path, trials: int) -> Iterator[Row]:
    """The candidate loses the margin in Nigeria, and gains much in every other country."""
    worlds.scored(folder, "vqa", worlds.questions(COUNTRIES), ["tea"] * len(COUNTRIES))
    stored = read_run(folder / "model")
    gates = parse_no_worse([f"worst:accuracy={MARGIN}"])
    order = drawing_order(stored.items, "country", gates, seed=0)
    loss = np.where(np.array(COUNTRIES) == "Nigeria", MARGIN, -0.4)
    rng = np.random.default_rng(0)
    at_the_end = with_looks = 0
    for _ in range(trials):
        base, new = (with_scores(stored, own) for own in scores(rng, len(COUNTRIES), loss, 0.05))
        verdicts = []
        for size in (*LOOKS, None):
            seen = sample_of(new, order[:size]) if size else new
            [gate] = check_no_worse(gates, Named("new", seen), Named("old", base), bool(size))
            verdicts.append(gate.verdict)
        at_the_end += verdicts[-1] == "passed"
        with_looks += next((one for one in verdicts if one != "undecided"), None) == "passed"
    for how, passes in (("", at_the_end), (", with --stop-early", with_looks)):
        share = passes / trials
        yield f"Worse by the margin in one country, and passes{how}", f"{share:.1%}", share <= 0.05


def requests_to_decide(folder: Path, runs: int) -> Iterator[Row]:
    """Run a model that is right 70% of the time against a gate of 60%, on a loopback server."""
    data = make_data(folder / "data", len(COUNTRIES), lambda n: {"country": COUNTRIES[n]})
    rng = np.random.default_rng(1)
    asked = []
    for trial in range(runs):
        is_right = rng.random(len(COUNTRIES)) < 0.7
        server = Server(
            lambda call, own=is_right: f"thing{call.number}" if own[call.number] else "x"
        )
        options = {"stop_early": True, "no_media": True, "deployment": str(trial), "seed": trial}
        results = run(data, server, folder / f"run{trial}", fail_under="accuracy=0.6", **options)
        server.stop()
        asked.append(len(server.calls) if results.passed else len(COUNTRIES))
    median = statistics.median(asked)
    found = f"median {median:.0f}, mean {statistics.mean(asked):.0f}"
    yield f"Requests for a model 10 points clear, {runs} runs", found, median <= 400


def power(folder: Path, trials: int) -> Iterator[Row]:
    """Take each size from `compare --detect` on a pilot, and test fresh data of that size."""
    rng = np.random.default_rng(2)
    for size, churn, per_picture in (
        (0.03, 0.05, 1),
        (0.05, 0.2, 1),
        (0.2, 0.05, 1),
        (0.1, 0.1, 3),
    ):
        pictures = np.arange(4000 * per_picture) // per_picture
        items = worlds.questions(["Kenya"] * len(pictures), pictures)
        for name, own in zip(("old", "new"), scores(rng, 4000, size, churn), strict=True):
            worlds.scored(folder, "vqa", items, worlds.answers(own[pictures]), name, overwrite=True)
        needed = folkways.compare([folder / "old", folder / "new"], detect=size).clusters_needed
        yield _power_at(rng, f"compare --detect {size}", needed, size, churn, trials)
    data = make_data(folder / "few", 12)
    for size in (0.05, 0.2):
        options = {"model": "vllm/m", "out": folder / "dry", "dry_run": True, "detect": size}
        needed = folkways.run("vqa", data, **options).clusters_needed
        churn = (0.5 + size**2 - size) / 2  # as between unrelated models near one half
        yield _power_at(rng, f"--dry-run --detect {size}", needed, size, churn, trials)


def _power_at(
    rng: np.random.Generator, name: str, clusters: int, size: float, churn: float, trials: int
) -> Row:
    found = 0
    for _ in range(trials):
        sums = (
            np.column_stack([own, np.ones(clusters)]) for own in scores(rng, clusters, size, churn)
        )
        found += paired_difference(*sums).test.p < 0.05
    share = found / trials
    return f"Power of {name}, at {clusters:,} clusters", f"{share:.1%}", 0.75 <= share <= 0.85


def main(trials: int) -> int:
    is_sound = True
    with tempfile.TemporaryDirectory() as name:
        os.environ["FOLKWAYS_CACHE"] = name
        folder = Path(name)
        simulations = (
            power(folder, 4000),
            requests_to_decide(folder, 25),
            false_passes(folder, trials),
        )
        for rows in simulations:
            for what, found, holds in rows:
                print(f"{what}: {found}{'' if holds else '  OUT OF BOUNDS'}", flush=True)
                is_sound &= holds
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 500))
