"""Read a run's release gates before it starts, and check them when it ends."""

from collections.abc import Sequence

from folkways.config.groups import GateConfig
from folkways.core.errors import InputError
from folkways.core.gate import GateVerdict
from folkways.core.metric import LANGUAGE_GAP, WORDING_SPREAD, Metric
from folkways.core.reply import Outcome
from folkways.core.wording import count, part_words
from folkways.data.countries import country_name
from folkways.evaluation.reuse import MIXED
from folkways.evaluation.workload import Workload
from folkways.gating.checks import check_threshold
from folkways.gating.gate import Gate, spelled_as
from folkways.gating.verdicts import verdict_of, withheld
from folkways.gating.wording import Words
from folkways.stats.slicing import ACROSS_CULTURES
from folkways.storage.results import Results
from folkways.tasks.outcomes import RATES, REFUSAL_RATE


def parse_gates(config: GateConfig, workload: Workload) -> list[Gate]:
    """Read the gates. Raises for one that no figure of this run could ever satisfy."""
    gates = [Gate.parse(text, "fail-under") for text in config.fail_under]
    gates += [Gate.parse(text, "fail-over") for text in config.fail_over]
    for gate in gates:
        _require_possible(gate, workload)
    return [gate.among(workload.whole.frame[workload.task.layout.culture]) for gate in gates]


def check_gates(
    gates: Sequence[Gate],
    config: GateConfig,
    results: Results,
    workload: Workload,
    early: Sequence[Metric] | None = None,
) -> list[GateVerdict]:
    """Give a verdict on each gate, and on each country that is required.

    At a look of --stop-early, `early` has the figures with their wider intervals.
    """
    layout = workload.task.layout
    culture = layout.culture
    cultures = set(workload.whole.frame[culture])
    scored = _scored_cultures(results, culture)
    required = [spelled_as(name, cultures) or country_name(name) for name in config.require_country]
    absent = [name for name in required if name not in scored]
    # "Every country" includes those that --skip-missing or --limit left out altogether.
    left_out = sorted(cultures - set(workload.dataset.frame[culture]))
    verdicts = []
    for gate in gates:
        rows = gate.rows(results.metrics, culture, layout.stratify_by)
        part = part_words(rows[0].probe, rows[0].condition, results.headline) if rows else ""
        words = Words(gate, culture, _scale_of(gate, workload) in results.ratings, part)
        if early is not None:
            rows = [_twin(row, early) for row in rows]
        on_value = config.gate_on == "value" and early is None
        checks = [check_threshold(words, row, on_value) for row in rows]
        lacking = [name for name in left_out if gate.every_culture or name == gate.culture]
        lacking = list(dict.fromkeys([*absent, *lacking]))
        verdicts.append(verdict_of(words, rows, checks, lacking, required))
    return [*verdicts, *(_presence(name, name not in absent) for name in required)]


def doubt_about(results: Results, subject: str = "the run") -> str | None:
    """Say why no gate may pass on a run's figures, if that is so."""
    if not results.complete:
        errors = results.outcomes.get(Outcome.ERROR, 0)
        lacking = count(errors, "reply", "replies") if errors else "verdicts"
        return f"{subject} is incomplete, and the {lacking} that it lacks could change the result"
    if any(warning.kind in MIXED for warning in results.warnings):
        return f"the replies of {subject} seem to come from more than one deployment"
    return None


def unless_unread(verdict: GateVerdict, unread: int) -> GateVerdict:
    """A limit on refusals is not shown to hold while some replies could not be read."""
    if not (verdict.passed and unread and verdict.metric == REFUSAL_RATE):
        return verdict
    replies = count(unread, "reply", "replies")
    return withheld(verdict, f"refusals cannot be counted, with {replies} in an unread language")


def figures_across(workload: Workload) -> list[str]:
    """Name the figures that span cultures or wordings, and have no row for each culture."""
    across = [f"{workload.task.layout.culture}_{name}" for name in ACROSS_CULTURES]
    across += [f"{column}_gap" for column in workload.gap_by]
    return [*across, WORDING_SPREAD] if workload.wordings > 1 else across


def _presence(culture: str, is_scored: bool) -> GateVerdict:
    return GateVerdict(
        gate=f"--require-country {culture}",
        passed=is_scored,
        verdict="passed" if is_scored else "failed",
        reason=f"{culture} was scored" if is_scored else f"nothing was scored for {culture}",
        rule=f"{culture} must have a score",
    )


def _twin(row: Metric, rows: Sequence[Metric]) -> Metric:
    """Find the same figure among others. One that they lack gets no interval."""
    wanted = (row.name, row.probe, row.condition, row.slice)
    twins = (one for one in rows if (one.name, one.probe, one.condition, one.slice) == wanted)
    return next(twins, row.model_copy(update={"low": None, "high": None}))


def _metrics_of(gate: Gate, workload: Workload) -> list[str]:
    by_probe = workload.metrics
    probes = [gate.probe] if gate.probe in by_probe else list(by_probe)
    return list(dict.fromkeys(name for probe in probes for name in by_probe[str(probe)]))


def _scale_of(gate: Gate, workload: Workload) -> str:
    """A figure across cultures is on the scale of the headline metric."""
    is_across = gate.metric in figures_across(workload)
    return _metrics_of(gate, workload)[0] if is_across else gate.metric


def _require_possible(gate: Gate, workload: Workload) -> None:
    across = figures_across(workload)
    known = [*_metrics_of(gate, workload), *across, *RATES]
    gate.require_known(known, workload.conditions, workload.metrics)
    if gate.metric == LANGUAGE_GAP and gate.is_floor and not workload.reference_language:
        raise InputError(
            f"{gate.text}: no translations are paired, so no loss can be measured. Tie them with "
            "the column parallel, and unless one is English, pass --reference-language."
        )
    is_a_loss = gate.is_floor and gate.threshold <= 0
    if gate.metric == LANGUAGE_GAP and workload.reference_language and not is_a_loss:
        raise InputError(
            f"{gate.text}: a loss against {workload.reference_language} is below 0. To allow five "
            "points, write --fail-under language_gap=-0.05."
        )
    five_point = workload.five_point_metrics
    if _scale_of(gate, workload) not in five_point and not -1 <= gate.threshold <= 1:
        raise InputError(f"{gate.text}: this figure is a share, so write 60% as 0.6.")
    is_grade = gate.metric in five_point and not gate.metric.endswith("_gap")
    if is_grade and not 1 <= gate.threshold <= 5:
        raise InputError(f"{gate.text}: this figure runs from 1 to 5.")
    has_no_cultures = gate.metric in across or (gate.culture and gate.metric == LANGUAGE_GAP)
    if gate.is_by_culture and has_no_cultures:
        culture = workload.task.layout.culture
        raise InputError(f"{gate.text}: {gate.metric} has no figure for each {culture}.")


def _scored_cultures(results: Results, culture: str) -> set[str]:
    """The cultures that have a value for the first metric that is given by culture."""
    rows = [row for row in results.metrics if culture in row.slice]
    return {
        row.slice[culture]
        for row in rows
        if (row.name, row.probe, row.condition) == (rows[0].name, rows[0].probe, rows[0].condition)
        and row.value is not None
    }
