"""`build training` with the emoji drawer at the paper's scale, beside a tenth of that.

Each set is built with a kill halfway. The smaller one is also built without, to compare.
"""

import csv
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import FOLKWAYS, cost_of, measure_processor

from folkways.benchmarks.norms.labels import LABELS
from folkways.storage.manifest import MANIFEST, file_hash

COUNTRIES = ("Brazil", "China", "Egypt", "India", "Japan", "Kenya", "Mexico", "Turkey")
EMOJI = [chr(code) for code in (*range(0x1F345, 0x1F394), *range(0x1F400, 0x1F43E))]
MOST_MEGABYTES = 1000
MOST_GROWTH = 1.5
"""By how much an example may take longer in the larger set."""


def write_source(path, size):
    """Give each example a row of six emoji of its own, of which the last tells the labels apart."""
    rng = random.Random(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["country", "norm", "label", "description", "emoji"])
        for number in range(size // len(LABELS) + len(COUNTRIES)):
            country = COUNTRIES[number % len(COUNTRIES)]
            norm = f"Guests at a feast keep to custom {number} when they greet their host."
            emoji = rng.sample(EMOJI, 8)
            shared, details = " ".join(emoji[:5]), emoji[5:]
            for label, detail in zip(LABELS, details, strict=True):
                description = (
                    f"A guest at feast {number} greets the host and holds gift {ord(detail)}."
                )
                table.writerow([country, norm, label, description, f"{shared} {detail}"])


def pictures_in(folder):
    """When each picture was written, by its name."""
    return {file.name: file.stat().st_mtime_ns for file in folder.glob("media/*.jpg")}


def killed_halfway(command, out, size, environment):
    """Seconds of processor time and megabytes, until half of the pictures are there."""
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment)
    manifest = out / MANIFEST
    while not (manifest.exists() and manifest.read_bytes().count(b".jpg") >= size // 2):
        if process.poll() is not None:
            sys.exit("The build ended before it could be killed.")
        time.sleep(size / 20_000)
    os.kill(process.pid, signal.SIGKILL)
    _, _, usage = os.wait4(process.pid, 0)
    return cost_of(usage)


def check_set(out, size, before_kill):
    """Exit unless the set is whole, its pictures differ, and none was drawn twice."""
    card = json.loads((out / "card.json").read_text())
    pictures = pictures_in(out)
    distinct = {file_hash(out / "media" / name) for name in pictures}
    if not (card["complete"] and card["items"] == len(distinct) == size):
        sys.exit(f"The set has {card['items']:,} items and {len(distinct):,} distinct pictures.")
    if again := before_kill.items() - pictures.items():
        sys.exit(f"{len(again):,} pictures were drawn again.")


def hashes_of(out):
    files = [out / "metadata.jsonl", out / "card.json", *out.glob("media/*")]
    return {file.name: file_hash(file) for file in files}


def build(folder, size, is_compared):
    """Seconds of processor time and megabytes of a build that is killed and resumed."""
    source, out = folder / "norms.csv", folder / "resumed"
    write_source(source, size)
    environment = os.environ | {"FOLKWAYS_CACHE": str(folder)}
    command = [FOLKWAYS, "build", "training", source, "--size", str(size), "--out"]

    first, first_peak = killed_halfway([*command, out], out, size, environment)
    before_kill = pictures_in(out)
    second, second_peak = measure_processor(*command, out, env=environment)
    check_set(out, size, before_kill)
    if is_compared:
        measure_processor(*command, folder / "unbroken", env=environment)
        if hashes_of(out) != hashes_of(folder / "unbroken"):
            sys.exit("The resumed set differs from one that was not killed.")

    on_disk = sum(file.stat().st_size for file in out.glob("media/*")) / 1e6
    print(
        f"{size:,} examples: {first:.0f} s and {first_peak:,.0f} MB until the kill at "
        f"{len(before_kill):,}, then {second:.0f} s and {second_peak:,.0f} MB; "
        f"{on_disk:,.0f} MB of pictures",
        flush=True,
    )
    return first + second, max(first_peak, second_peak)


def main(sizes):
    each = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            seconds, peak = build(Path(name), size, is_compared=size == min(sizes))
        each.append(seconds / size)
        if peak > MOST_MEGABYTES or each[-1] > MOST_GROWTH * each[0]:
            sys.exit(f"{size:,} examples take too much memory, or too long for each.")


if __name__ == "__main__":
    main(sorted(map(int, sys.argv[1:])) or [6_400, 64_000])
