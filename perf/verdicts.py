"""How often each verdict is given where it is false, and where it is true.

Name modules of truths/, or single truths as MODULE:NUMBER, to run only those.
"""

import argparse
import importlib
import logging
import multiprocessing
import os
import pkgutil
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
import truths

sys.path.append(str(Path(__file__).parents[1] / "tests"))

MOST_FALSE = 0.07
LEAST_COVERED = 0.93


def truths_of(name):
    module, _, number = name.partition(":")
    every = importlib.import_module(f"truths.{module}").TRUTHS
    return [every[int(number)]] if number else every


def run_trial(job):
    name, at, trial = job
    truth = truths_of(name)[at]
    logging.getLogger("folkways").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FOLKWAYS_CACHE"] = f"{folder}/cache"
        rng = np.random.default_rng([zlib.crc32(truth.words.encode()), trial])
        return truth.trial(rng, Path(folder))


def rates_of(found):
    return {name: np.mean([trial[name] for trial in found]) for name in found[0]}


def out_of_bounds(truth, found):
    rates = rates_of(found)
    wrong = [name for name in truth.false if rates[name] > MOST_FALSE]
    narrow = [name for name in truth.covered if rates[name] < LEAST_COVERED]
    return [f"{truth.words}: {name}" for name in wrong + narrow]


def simulate(pool, name, at, trials):
    """Run a truth's trials, and print its row. Return what is out of bounds."""
    truth = truths_of(name)[at]
    if not (truth.false or truth.covered):  # power alone has no bound to keep
        trials = max(1, trials // 4)
    found = pool.map(run_trial, [(name, at, trial) for trial in range(trials)])
    # Of 200 trials, a true 95% gives under 93% once in thirteen times. More trials decide.
    if out_of_bounds(truth, found):
        found += pool.map(run_trial, [(name, at, trial) for trial in range(trials, 3 * trials)])
    rates = rates_of(found)
    cells = [
        "; ".join(f"{name} {rates[name]:.1%}" for name in group)
        for group in (truth.false, truth.true, truth.covered)
    ]
    print("|", truth.words, "|", len(found), "|", " | ".join(cells), "|", flush=True)
    return out_of_bounds(truth, found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    modules = [module.name for module in pkgutil.iter_modules(truths.__path__)]
    parser.add_argument("names", nargs="*", default=[one for one in modules if one[0] != "_"])
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    options = parser.parse_args()

    os.environ.update(POLARS_MAX_THREADS="1", OMP_NUM_THREADS="1")
    print("| Truth | Trials | False verdicts | True verdicts | Coverage |\n|---|---|---|---|---|")
    failures = []
    with multiprocessing.get_context("spawn").Pool(options.processes) as pool:
        for name in options.names:
            for at in range(len(truths_of(name))):
                failures += simulate(pool, name, at, options.trials)
    if failures:
        sys.exit("Out of bounds:\n" + "\n".join(failures))


if __name__ == "__main__":
    main()
