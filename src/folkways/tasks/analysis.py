"""Compute the metrics and baselines that a task's probes declare."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from folkways.core.metric import BASELINE, DISCRIMINATION, Metric
from folkways.stats.measure import GRADING_WEIGHT, WORDING, Measure
from folkways.stats.slicing import Metrics, mean_over_cultures
from folkways.tasks.declarations import Probe
from folkways.tasks.gaps import add_gaps
from folkways.tasks.metrics import Baseline, MetricSpec, Scored


def measures(probes: Collection[Probe], scored: Scored) -> list[Measure]:
    """Each metric's measures, on the replies to the probes that declare it."""
    return _measures(_probes_by_metric(probes), scored)


def baseline_measures(probes: Collection[Probe], scored: Scored) -> list[Measure]:
    """The same measures, on the answers of each baseline."""
    users: dict[Baseline, list[Probe]] = {}
    for probe in probes:
        for baseline in probe.baselines:
            users.setdefault(baseline, []).append(probe)

    found = []
    for baseline, own in users.items():
        asked = scored.of_probes([probe.name for probe in own])
        if asked.rows.is_empty():
            continue
        specs = {
            spec: names for spec, names in _probes_by_metric(own).items() if spec.has_baselines
        }
        for measure in _measures(specs, replace(asked, rows=baseline.rows(asked))):
            found.append(replace(measure, has_interval=baseline.has_interval))
    return found


def derived(
    probes: Collection[Probe], scored: Scored, names: Mapping[str, Sequence[str]]
) -> list[Metric]:
    """The figures that span conditions, as far as the run reports them."""
    found: list[Metric] = []
    for probe in probes:
        for spec in probe.metrics:
            if spec.derive and spec.name in names.get(probe.name, ()):
                found += spec.derive(scored.of_probes([probe.name]))
    return found


def slice_all(
    measures: Iterable[Measure],
    finished: Iterable[Metric],
    scored: Scored,
    names: Mapping[str, Sequence[str]],
) -> Metrics:
    """Slice each reported measure. The cultures are compared on each probe's headline."""
    metrics = Metrics()
    weighted = [scored.weighted(measure) for measure in measures]
    skills = {
        (probe, condition): cell
        for measure in weighted
        if measure.name == DISCRIMINATION
        for probe, condition, cell in measure.cells()
    }
    for measure in weighted:
        for probe, condition, cell in measure.cells():
            is_baseline = condition.startswith(BASELINE)
            if is_baseline:  # it needs no judge, so a judge's failures do not weigh on it
                cell = replace(cell, rows=cell.rows.drop(GRADING_WEIGHT, strict=False))
            if cell.name in names[probe] or cell.within:
                by_wording = [WORDING] if len(cell.wordings) > 1 and not is_baseline else []
                metrics.add(cell, [*scored.slices, *scored.crossings, *by_wording])
            if cell.name == names[probe][0]:
                metrics.metrics += mean_over_cultures(cell, scored.culture)
                if not is_baseline:
                    add_gaps(metrics, cell, scored, skills.get((probe, condition)))
    metrics.metrics += [row for row in finished if row.name in names[row.probe]]
    return metrics


def _probes_by_metric(probes: Iterable[Probe]) -> dict[MetricSpec, list[str]]:
    users: dict[MetricSpec, list[str]] = {}
    for probe in probes:
        for spec in probe.metrics:
            users.setdefault(spec, []).append(probe.name)
    return users


def _measures(specs: Mapping[MetricSpec, Sequence[str]], scored: Scored) -> list[Measure]:
    found: list[Measure] = []
    for spec, probes in specs.items():
        own = scored.of_probes(probes)
        if spec.measure and not own.rows.is_empty():
            found += spec.measure(own)
    return found
