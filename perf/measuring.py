"""Time a whole command, and find its peak memory."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

FOLKWAYS = str(Path(sys.executable).with_name("folkways"))


def measure(*command, **options):
    """Seconds and megabytes. The command must succeed."""
    started = time.perf_counter()
    _, peak = measure_processor(*command, **options)
    return time.perf_counter() - started, peak


def measure_processor(*command, **options):
    """Seconds of processor time, on all cores together, and megabytes."""
    process = subprocess.Popen(
        [*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options
    )
    complaints = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed:\n{complaints.decode()[-2000:]}")
    return cost_of(usage)


def cost_of(usage):
    """The same two figures, from what the system says of a process that has ended."""
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return usage.ru_utime + usage.ru_stime, peak


def medians(timers: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """The median of each timer. They take turns, so that a busy spell slows them all alike."""
    times = [[timer() for timer in timers] for _ in range(rounds)]
    return [statistics.median(of_one) for of_one in zip(*times, strict=True)]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
