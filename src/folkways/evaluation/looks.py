"""`--stop-early`: the growing samples at which a run looks whether its gates are decided."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import polars as pl

from folkways.config.base import Unused
from folkways.config.measuring import RunConfig
from folkways.core.hashing import digest
from folkways.core.metric import LANGUAGE_GAP
from folkways.evaluation.gates import figures_across, parse_gates
from folkways.evaluation.workload import Workload
from folkways.gating.gate import Gate
from folkways.stats.measure import CLUSTER

LOOKS = (100, 200, 400, 800, 1600)
"""In clusters. Five looks at 0.005 and the end at 0.025 pass a bad model at most 5% of the time."""
# A culture's variance needs two clusters.
_FIRST_OF_EACH = 2


def unused_by_looks(config: RunConfig, workload: Workload, no_worse: Sequence[Gate]) -> Unused:
    """Say why a run could never stop early, if that is so."""
    gates = [*parse_gates(config.gates, workload), *no_worse]
    derived = [
        spec.name for probe in workload.reported_probes for spec in probe.metrics if spec.derive
    ]
    whole_only = {*figures_across(workload), *derived, LANGUAGE_GAP}
    blocking = [gate.metric for gate in gates if gate.metric in whole_only]
    reason = None
    if not gates:
        reason = "there is no gate to decide"
    elif workload.task.layout.stratify_by:
        reason = f"the findings of {workload.task.name} need all its data"
    elif config.judging.human_labels:
        reason = "people's verdicts are on the whole run"
    elif blocking:
        reason = f"a gate on {blocking[0]} needs all the data"
    elif workload.dataset.frame[CLUSTER].n_unique() <= LOOKS[0]:
        reason = f"the first look is after {LOOKS[0]} independent items, and there are no more"
    return {"stop_early": reason} if reason else {}


def looks(
    workload: Workload, gates: Sequence[Gate], seed: int, held: Collection[str]
) -> Iterator[Workload]:
    """Yield each sample. One that lacks a culture, or any of the ids in `held`, is passed over."""
    items = workload.dataset.frame
    culture = workload.task.layout.culture
    order = drawing_order(items, culture, gates, seed)
    for size in LOOKS:
        if size >= len(order):
            return
        sample = workload.dataset.keep(pl.col(CLUSTER).is_in(order[:size]))
        has_every_culture = sample.frame[culture].n_unique() == items[culture].n_unique()
        if has_every_culture and set(held) <= set(sample.frame["id"]):
            yield replace(workload, dataset=sample)


def drawing_order(
    items: pl.DataFrame, culture: str, gates: Sequence[Gate], seed: int
) -> list[object]:
    """Shuffle each culture's clusters, and interleave the cultures as the gates need them.

    An overall figure is surest where each culture has its share, and a culture's own figure needs
    as many as any other's.
    """
    clusters = items.group_by(CLUSTER).agg(pl.col(culture).min()).rows()
    sizes = Counter(own for _, own in clusters)
    named = {gate.culture for gate in gates}
    paces = {}
    for name, size in sizes.items():
        paces[name] = size / len(clusters)
        if any(gate.every_culture for gate in gates):
            paces[name] = 1.0
        elif name in named:
            paces[name] = max(paces[name], 1 / len(named))
    taken: Counter[str] = Counter()
    turns = []
    for cluster, own in sorted(clusters, key=lambda row: digest(seed, row[0])):
        is_later = taken[own] >= _FIRST_OF_EACH
        turns.append((is_later, (taken[own] + 0.5) / paces[own], digest(seed, own), cluster))
        taken[own] += 1
    return [cluster for *_, cluster in sorted(turns)]
