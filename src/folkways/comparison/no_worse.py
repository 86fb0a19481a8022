"""Gates against a baseline: is a run shown to be worse by less than a margin?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from folkways.comparison.content import changed_items
from folkways.comparison.pairing import differences, make_side, task_of
from folkways.core.errors import InputError
from folkways.core.gate import GateVerdict
from folkways.core.metric import LANGUAGE_GAP
from folkways.core.wording import listing, part_words
from folkways.evaluation.gates import doubt_about
from folkways.gating.checks import EARLY_ALPHA, check_margins
from folkways.gating.gate import Gate, spelled_as
from folkways.gating.verdicts import unless_in_doubt, verdict_of, withheld
from folkways.gating.wording import Words
from folkways.stats.intervals import ALPHA
from folkways.storage.folder import Run
from folkways.storage.record import RunRecord
from folkways.storage.results import Difference
from folkways.tasks.base import Task, probes_of
from folkways.tasks.outcomes import REFUSAL_RATE


@dataclass(frozen=True)
class Named:
    """A run under the name that sentences give it."""

    name: str
    run: Run


def parse_no_worse(texts: Iterable[str]) -> list[Gate]:
    gates = [Gate.parse(text, "no-worse") for text in dict.fromkeys(texts)]
    for gate in gates:
        if gate.threshold < 0:
            raise InputError(f"{gate.text}: the margin is the loss to allow, so drop its minus.")
    return gates


def comparable_metrics(task: Task, record: RunRecord, probe: str | None = None) -> list[str]:
    """Name the metrics in which a run can be worse. Most figures of `values` have no worse end."""
    specs = [spec for own in probes_of(task).values() for spec in own.metrics]
    unpaired = {spec.name for spec in specs if spec.derive or not spec.has_overall}
    unpaired |= {LANGUAGE_GAP, f"{record.layout.culture}_gap_corrected"}
    by_probe = record.layout.metrics
    probes = [probe] if probe in by_probe else list(by_probe)
    names = [name for own in probes for name in by_probe[str(own)] if name not in unpaired]
    if record.layout.stratify_by:
        names = [name for name in names if name.endswith("accuracy")]
    return list(dict.fromkeys([*names, REFUSAL_RATE]))


def fitted(gate: Gate, task: Task, record: RunRecord, cultures: Iterable[str]) -> Gate:
    """Spell a gate's culture as the data does. Raises for a gate that these runs cannot test."""
    metrics = comparable_metrics(task, record, gate.probe)
    gate.require_known(metrics, record.settings.conditions, record.layout.metrics)
    grades = [name for probe in probes_of(task).values() for name in probe.five_point_metrics()]
    if gate.metric not in grades and gate.threshold >= 1:
        raise InputError(f"{gate.text}: this figure is a share, so write 5 points as 0.05.")
    if gate.threshold >= 4:
        raise InputError(f"{gate.text}: this figure runs from 1 to 5, so any run would pass.")
    return gate.among(cultures)


def differences_by_culture(one: Named, base: Named, alpha: float = ALPHA) -> list[Difference]:
    """Test each metric overall and in each culture, with the first condition and probe first."""
    task = task_of(base.run)
    side = make_side(one.name, one.run, base.run, task)
    first = make_side(base.name, base.run, base.run, task)
    layout = base.run.record.layout
    found = differences(task, side, first, False, [layout.culture], alpha)
    conditions = base.run.record.settings.conditions
    probes = list(layout.metrics)
    return sorted(
        found, key=lambda r: (conditions.index(r.against_condition), probes.index(r.probe))
    )


def check_no_worse(
    gates: Sequence[Gate], one: Named, base: Named, is_early: bool = False
) -> list[GateVerdict]:
    """Give a verdict on each gate. `is_early` marks a look of --stop-early."""
    found = differences_by_culture(one, base, EARLY_ALPHA if is_early else ALPHA) if gates else []
    doubt = doubt_about(one.run.results, one.name) or doubt_about(base.run.results, base.name)
    verdicts = [
        unless_in_doubt(_verdict(gate, found, one, base, is_early), doubt) for gate in gates
    ]
    return [gate.model_copy(update={"run": one.name, "against": base.name}) for gate in verdicts]


def without_baseline(gates: Sequence[Gate], name: str, baseline: str) -> list[GateVerdict]:
    """Leave each gate undecided, as the baseline's run could not be made."""
    reason = f"{baseline} could not be run, so there is nothing to compare with"
    blanks = [
        GateVerdict(gate=gate.text, passed=False, verdict="undecided", reason=reason)
        for gate in gates
    ]
    return [gate.model_copy(update={"run": name, "against": baseline}) for gate in blanks]


def _verdict(
    gate: Gate, found: Sequence[Difference], one: Named, base: Named, is_early: bool
) -> GateVerdict:
    layout = base.run.record.layout
    results = base.run.results
    alike = [row for row in found if row.condition == row.against_condition]
    rows = gate.rows(alike, layout.culture, layout.stratify_by)
    part = part_words(rows[0].probe, rows[0].condition, results.headline) if rows else ""
    words = Words(gate, layout.culture, gate.metric in results.ratings, part, base.name)
    wanted = {gate.culture} if gate.culture else set()
    if gate.every_culture:
        wanted = cultures_of(base.run) | cultures_of(one.run)
    absent = sorted(wanted - {row.slice.get(layout.culture) for row in rows})
    required = [spelled_as(name, wanted) or name for name in _required(one.run)]
    verdict = verdict_of(words, rows, check_margins(words, rows, is_early), absent, required)
    if not rows and not absent:
        reason = (
            f"{one.name} and {base.name} were not scored on {words.figure} under the same condition"
        )
        return withheld(verdict, reason)
    return unless_in_doubt(verdict, None if absent else _other_items(gate, one, base))


def _other_items(gate: Gate, one: Named, base: Named) -> str | None:
    """Say where the runs had different data, as its hard items may have gone or changed."""
    if one.run.record.data.hash == base.run.record.data.hash:
        return None
    items = base.run.items
    if gate.culture:
        items = items.filter(pl.col(base.run.record.layout.culture) == gate.culture)
    wanted = set(items["id"])
    remedy = "so both must be run on the same data"
    if changed := wanted & set(changed_items(one.run, base.run, task_of(base.run))):
        return f"{len(changed):,} of the items differ in content between the runs, {remedy}"
    if lacking := wanted - set(one.run.items["id"]):
        lost = items.filter(pl.col("id").is_in(lacking))[base.run.record.layout.culture]
        where = listing(lost.unique().sort())
        return f"{one.name} lacks {len(lacking):,} of the items of {base.name} ({where}), {remedy}"
    return None


def _required(run: Run) -> list[str]:
    names = run.record.options.get("require_country")
    return [str(name) for name in names] if isinstance(names, list) else []


def cultures_of(run: Run) -> set[str]:
    """Name the cultures of a run's data, even those that its sample or missing media left out."""
    scored = run.items[run.record.layout.culture]
    return {*scored, *run.record.data.population, *run.results.skipped}
