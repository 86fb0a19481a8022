"""Read a run's release gates before it starts, and check them when it ends."""

from collections.abc import Sequence

from folkways.config.groups import GateConfig
from folkways.core.errors import InputError, unknown
from folkways.core.gate import GateVerdict
from folkways.core.metric import LANGUAGE_GAP, WORDING_SPREAD
from folkways.core.wording import count
from folkways.data.countries import country_name
from folkways.evaluation.workload import Workload
from folkways.stats.gates import Gate
from folkways.stats.slicing import ACROSS_CULTURES
from folkways.storage.results import Results
from folkways.tasks.outcomes import RATES, REFUSAL_RATE


def parse_gates(config: GateConfig, workload: Workload) -> list[Gate]:
    """Read the gates. Raises for one that no figure of this run could ever satisfy."""
    gates = [Gate.parse(text, is_floor=True) for text in config.fail_under]
    gates += [Gate.parse(text, is_floor=False) for text in config.fail_over]
    for gate in gates:
        _require_possible(gate, workload)
    return gates


def check_gates(
    gates: Sequence[Gate], config: GateConfig, results: Results, workload: Workload, unread: int
) -> list[GateVerdict]:
    """Give a verdict on each gate, and on each country that is required.

    `unread` counts the answers that could be refusals, in languages that nothing has read.
    """
    culture = workload.task.layout.culture
    scored = _scored_cultures(results, culture)
    required = [country_name(name) for name in config.require_country]
    absent = [name for name in required if name.casefold() not in scored]
    # "Every country" includes those that --skip-missing or --limit left out altogether.
    left_out = sorted(set(workload.whole.frame[culture]) - set(workload.dataset.frame[culture]))

    verdicts = []
    for gate in gates:
        lacking = [*absent, *left_out] if gate.every_culture else absent
        verdict = gate.check(results.metrics, culture, config.gate_on == "value", lacking)
        verdicts.append(_unless_unread(verdict, gate, unread))
    for name in required:
        reason = f"nothing was scored for {name}" if name in absent else f"{name} was scored"
        verdicts.append(
            GateVerdict(
                gate=f"--require-country {name}",
                passed=name not in absent,
                verdict="failed" if name in absent else "passed",
                reason=reason,
            )
        )
    return verdicts


def _unless_unread(verdict: GateVerdict, gate: Gate, unread: int) -> GateVerdict:
    """A limit on refusals is not shown to hold while some replies could not be read."""
    if not (verdict.passed and unread and gate.metric == REFUSAL_RATE):
        return verdict
    reason = f"it cannot be decided, with {count(unread, 'reply', 'replies')} in a language that "
    reason += "has no file. Pass --reader SPEC, or add a language file"
    return GateVerdict(gate=verdict.gate, passed=False, verdict="undecided", reason=reason)


def _require_possible(gate: Gate, workload: Workload) -> None:
    culture = workload.task.layout.culture
    by_probe = workload.metrics
    probes = [gate.probe] if gate.probe in by_probe else list(by_probe)
    names = list(dict.fromkeys(name for probe in probes for name in by_probe[str(probe)]))
    across = [f"{culture}_{name}" for name in ACROSS_CULTURES]
    across += [f"{column}_gap" for column in workload.gap_by]
    if workload.wordings > 1:
        across.append(WORDING_SPREAD)
    for what, name, known in (
        ("metric", gate.metric, [*names, *across, *RATES]),
        ("condition", gate.condition, workload.conditions),
        ("probe", gate.probe, list(by_probe)),
    ):
        if name is not None and name not in known:
            raise InputError(f"{gate.text}: {unknown(f'{what} in this run', name, known)}")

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

    # A figure across cultures is on the scale of the headline metric.
    scale_of = names[0] if gate.metric in across else gate.metric
    five_point = workload.five_point_metrics
    if scale_of not in five_point and not -1 <= gate.threshold <= 1:
        raise InputError(f"{gate.text}: this figure is a share, so write 60% as 0.6.")
    is_grade = gate.metric in five_point and not gate.metric.endswith("_gap")
    if is_grade and not 1 <= gate.threshold <= 5:
        raise InputError(f"{gate.text}: this figure runs from 1 to 5.")
    if gate.every_culture and gate.metric in across:
        raise InputError(f"{gate.text}: {gate.metric} has no figure for each {culture}.")


def _scored_cultures(results: Results, culture: str) -> set[str]:
    """The cultures that have a value for the first metric that is given by culture."""
    rows = [row for row in results.metrics if culture in row.slice]
    return {
        row.slice[culture].casefold()
        for row in rows
        if (row.name, row.probe, row.condition) == (rows[0].name, rows[0].probe, rows[0].condition)
        and row.value is not None
    }
