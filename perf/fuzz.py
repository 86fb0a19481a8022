"""Feed each parser random and repetitive text, under a cap on memory and time.

Usage: fuzz.py [INPUTS_A_PARSER [PARSER...]]. It exits with 1 after any traceback or hang.
"""

import logging
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.fuzzing import ANYWHERE, PARSERS, feed

MEMORY_BYTES = 4 * 2**30
SECONDS = 5
LONG = 100_000
"""In characters. Quadratic work on so many takes longer than `SECONDS`."""


class Hang(BaseException):
    """No parser's `except` may catch it."""


def stop(*_):
    raise Hang


def inputs(parser, count):
    """Short mixtures, then a long run of each piece, then long runs of mixtures."""
    rng = random.Random(0)
    pieces = (*parser.pieces, *parser.pieces, *ANYWHERE)

    def mixture(most):
        return "".join(rng.choices(pieces, k=rng.randint(0, most)))

    for _ in range(count):
        yield rng.choice(parser.starts) + mixture(rng.choice((3, 8, 30)))
    loops = [*parser.pieces, *ANYWHERE, *(mixture(3) or " " for _ in range(count // 50))]
    for loop in loops:
        yield rng.choice(parser.starts) + mixture(2) + loop * (LONG // len(loop)) + mixture(2)


def fuzz(name, count, folder):
    """Print a parser's row, and return an input for each place at which it failed."""
    failures = {}
    accepted = 0
    slowest = 0
    texts = list(inputs(PARSERS[name], count))
    feed(name, " ".join(PARSERS[name].pieces), folder)  # loads the languages' files
    for text in texts:
        started = time.process_time()
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
            accepted += feed(name, text, folder)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except (Exception, Hang) as error:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            frames = traceback.extract_tb(error.__traceback__)
            place = [frame for frame in frames if "folkways" in Path(frame.filename).parts][-1]
            failures[f"{type(error).__name__} at {place.filename}:{place.lineno}"] = text
        slowest = max(slowest, time.process_time() - started)
    print(
        f"| {name} | {len(texts):,} | {accepted:,} | {slowest:.2f} s | {len(failures)} |",
        flush=True,
    )
    return failures


def main(count="3000", *names):
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, stop)
    logging.disable()
    has_failed = False
    print("| Parser | Inputs | Accepted | Slowest | Failures |")
    with tempfile.TemporaryDirectory() as folder:
        for name in names or PARSERS:
            for failure, text in fuzz(name, int(count), Path(folder)).items():
                print(f"  {failure}: {text[:90]!r} ... {text[-30:]!r}", flush=True)
                has_failed = True
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
