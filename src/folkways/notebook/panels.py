"""Choose what each kind of result displays. The rest is in its tables and its report."""

from collections.abc import Iterator, Mapping, Sequence

from folkways.core.gate import GateVerdict
from folkways.core.metric import BLANK, CORRECTED, OF_RESPONSE, Metric
from folkways.core.problem import Problem
from folkways.core.wording import amount, count, metric_words, p_value
from folkways.notebook.panel import Mark, Panel, Row
from folkways.notebook.shapes import Difference, Forecast, Run

_MOST_ROWS = 12
_MOST_SENTENCES = 4
_MOST_ALERTS = 6
_FIGURE = "value (95% interval)"
_DIMENSION = "dimension"
"""Every figure of `values` has one, so a figure with no other slice is an overall one."""


def run_panel(run: Run) -> Panel:
    title = f"{run.task}, {run.model}, {count(run.items, 'item')}"
    if isinstance(run, Forecast):
        return _dry_run_panel(title, run, run.warnings)
    if not run.metrics:
        return Panel(title, alerts=list(_alerts(run)), problems=run.warnings)

    overall = _main_rows(run)
    cultures = _culture_rows(run)
    notes = list(_more(len(overall), "overall figure", ".to_pandas()"))
    if len(cultures) > _MOST_ROWS:
        cultures.sort(key=lambda row: (row.value is None, row.value))
        notes.append(f"Of {len(cultures):,} cultures, the {_MOST_ROWS} lowest are shown.")
    notes += [f"{dimension}: {found}." for dimension, found in run.diagnosis.items()][:_MOST_ROWS]
    if run.gates:
        passed = sum(gate.passed for gate in run.gates)
        notes.append(f"{passed} of {count(len(run.gates), 'gate')} passed.")
    outcomes = [f"{number:,} {name}" for name, number in run.outcomes.items() if number]
    notes.append(f"Outcomes: {', '.join(outcomes)}.")

    rows = []
    for row in [*overall[:_MOST_ROWS], *cultures[:_MOST_ROWS]]:
        where = ", ".join(row.slice.values()) or "all"
        cells = [_name(row, run), row.condition or "", where, _figure(row, run), f"{row.n:,}"]
        rows.append(Row(cells, _mark(row, run)))
    gist = f"{_name(run.headline, run)} {_figure(run.headline, run)}"
    if run.headline.slice:
        gist += f" for {', '.join(run.headline.slice.values())}"
    header = ["metric", "condition", "items", _FIGURE, "n"]
    return Panel(title, gist, _few(list(_alerts(run))), header, rows, notes, run.warnings)


def audit_panel(runs: Sequence[Run], stopped: Sequence[str], example: str | None) -> Panel:
    if example:
        return Panel("an example plan", notes=["Read it with print(audit.example)."])
    title = f"{count(len(runs), 'run')} of {count(len({run.model for run in runs}), 'model')}"
    alerts = list(stopped)
    if incomplete := sum(not (run.complete or isinstance(run, Forecast)) for run in runs):
        alerts.append(f"Incomplete: {incomplete} of {count(len(runs), 'run')}.")
    gates = [gate for run in runs for gate in run.gates]
    if failed := sum(not gate.passed for gate in gates):
        alerts.append(f"Failed: {failed} of {count(len(gates), 'gate')}.")
    if unwritten := sum(not run.is_written for run in runs):
        alerts.append(f"Not written: {unwritten} of {count(len(runs), 'run')}.")

    most = 2 * _MOST_ROWS
    notes = list(_more(len(runs), "run", ".runs", most))
    if gates and not failed:
        notes.append(f"{len(gates)} of {count(len(gates), 'gate')} passed.")
    if any(isinstance(run, Forecast) for run in runs):
        title = f"dry run, {title}"
        header = ["task", "model", "requests", "estimated cost"]
    else:
        header = ["task", "model", "metric", _FIGURE, "n", "state"]
    rows = [_audit_row(run) for run in runs[:most]]
    return Panel(title, "", _few(alerts), header, rows, notes, _warnings(runs), ".runs[i].warnings")


def comparison_panel(
    task: str,
    summary: Sequence[str],
    differences: Sequence[Difference],
    warnings: list[Problem],
    gates: Sequence[GateVerdict],
) -> Panel:
    """Show the first overall difference of each run, condition and probe, and any corrected one."""
    firsts: dict[object, Difference] = {}
    for row in differences:
        if set(row.slice) <= {_DIMENSION}:
            cell = (row.run, row.condition, row.probe, row.slice.get(_DIMENSION))
            firsts.setdefault((*cell, row.name == CORRECTED), row)
    shown = list(firsts.values())[:_MOST_ROWS]
    ends = [abs(end) for row in shown for end in (row.value, row.low, row.high) if end]
    reach = max(ends, default=1.0)

    rows = []
    for row in shown:
        one = f"{row.run}, {row.condition}"
        other = f"{row.against}, {row.against_condition}"
        name = ", ".join([metric_words(row.name), row.probe, *row.slice.values()])
        p = "" if row.p is None else p_value(row.p)
        cells = [_tail(one), _tail(other), name, _decimals(row), p, f"{row.n:,}"]
        rows.append(Row(cells, _placed(row, -reach, reach)))
    notes = [*_more(len(firsts), "difference", ".to_pandas()"), *summary[:_MOST_SENTENCES]]
    notes += _more(len(summary), "sentence", ".summary", _MOST_SENTENCES)
    header = ["run", "minus", "metric", "difference (95% interval)", "test", "n"]
    gist = f"{metric_words(shown[0].name)} {_decimals(shown[0])}" if shown else ""
    title = f"{task}, {count(len(differences), 'difference')}"
    if gates:
        notes.insert(0, f"{sum(g.passed for g in gates)} of {count(len(gates), 'gate')} passed.")
    return Panel(title, gist, list(_gate_alerts(gates)), header, rows, notes, warnings)


def check_panel(items: int, cultures: Mapping[str, int], problems: list[Problem]) -> Panel:
    errors = sum(problem.severity == "error" for problem in problems)
    largest = max(cultures.values(), default=0) or 1
    rows = [
        Row([name, f"{n:,}"], Mark(n / largest, 0, n / largest)) for name, n in cultures.items()
    ]
    return Panel(
        title=f"{count(items, 'item')}, {'failed' if errors else 'passed'}",
        alerts=[f"{count(errors, 'error')} to mend."] if errors else [],
        header=["culture", "items"],
        rows=rows[:_MOST_ROWS],
        notes=list(_more(len(rows), "culture", ".cultures")),
        problems=problems,
        problems_at=".problems",
    )


def _dry_run_panel(title: str, plan: Forecast, warnings: list[Problem]) -> Panel:
    rows = []
    for name, width in plan.interval_width.items():
        if width is None:
            rows.append(Row([name, "n/a"]))
        else:
            mark = Mark(0.5, 0.5 - width / 2, 0.5 + width / 2)
            rows.append(Row([name, f"±{width / 2 * 100:.1f}"], mark))
    notes = [*_more(len(rows), "row", ".interval_width"), f"{_requests(plan)}."]
    if plan.judge_requests:
        notes.append(f"The judge would be asked at most {count(plan.judge_requests, 'time')}.")
    notes.append(f"Estimated cost: {_cost(plan)}.")
    notes.append("Dry run: nothing was asked or written.")
    header = ["items", "95% interval at a score of 50%"]
    return Panel(title, _requests(plan), (), header, rows[:_MOST_ROWS], notes, warnings)


def _requests(plan: Forecast) -> str:
    return f"{count(plan.requests, 'request')}: {plan.cached:,} cached, {plan.to_ask:,} to ask"


def _cost(plan: Forecast) -> str:
    return (
        "unknown without price=" if plan.estimated_cost is None else f"{plan.estimated_cost:,.4f}"
    )


def _alerts(run: Run) -> Iterator[str]:
    if not run.complete:
        yield "Incomplete: some replies or verdicts are missing, and the figures leave them out."
    if not run.is_written:
        yield "Not written: the folder holds more of this run than these figures do."
    yield from _gate_alerts(run.gates)


def _gate_alerts(gates: Sequence[GateVerdict]) -> Iterator[str]:
    for gate in gates:
        if not gate.passed:
            yield f"{gate.verdict.title()}: {gate.gate}: {gate.reason}."


def _audit_row(run: Run) -> Row:
    if isinstance(run, Forecast):
        return Row([run.task, _tail(run.model), _requests(run), _cost(run)])
    state = "complete" if run.complete else "INCOMPLETE"
    if not all(gate.passed for gate in run.gates):
        state += ", FAILED a gate"
    if not run.metrics:
        return Row([run.task, _tail(run.model), "", "n/a", "", state])
    row = run.headline
    name = ", ".join([_name(row, run), str(row.condition), *row.slice.values()])
    cells = [run.task, _tail(run.model), name, _figure(row, run), f"{row.n:,}", state]
    return Row(cells, _mark(row, run))


def _warnings(runs: Sequence[Run]) -> list[Problem]:
    """Give each warning once, with the runs that it is about."""
    about: dict[str, list[tuple[Problem, Run]]] = {}
    for run in runs:
        for warning in run.warnings:
            about.setdefault(warning.message, []).append((warning, run))
    warnings = []
    for message, [(warning, run), *others] in about.items():
        who = count(1 + len(others), "run") if others else f"{run.task} on {_tail(run.model)}"
        warnings.append(warning.model_copy(update={"message": f"({who}) {message}"}))
    return warnings


def _main_rows(run: Run) -> list[Metric]:
    """Each probe's first metric and any corrected one, under every condition and baseline."""
    overall = [row for row in run.metrics if set(row.slice) <= {_DIMENSION}]
    headline = run.headline
    if headline.slice:  # `values` has too many probes for that
        return [row for row in overall if (row.name, row.probe) == (headline.name, headline.probe)]
    first = {headline.probe: headline.name}
    for row in overall:
        first.setdefault(row.probe, row.name)
    main = [row for row in overall if row.name in (first[row.probe], CORRECTED)]
    return sorted(main, key=lambda row: row.is_baseline)


def _culture_rows(run: Run) -> list[Metric]:
    """The headline by culture, which is the first column that a run is sliced by."""
    headline = run.headline
    if headline.slice:
        return []
    cell = (headline.name, headline.probe, headline.condition)
    rows = [
        row for row in run.metrics if row.slice and (row.name, row.probe, row.condition) == cell
    ]
    rows = [row for row in rows if row.slice.keys() == rows[0].slice.keys()]
    return [] if all(BLANK in row.slice.values() for row in rows) else rows


def _name(row: Metric, run: Run) -> str:
    has_several_probes = any(other.probe != row.probe for other in run.metrics)
    return metric_words(row.name) + (f" ({row.probe})" if has_several_probes else "")


def _figure(row: Metric, run: Run) -> str:
    if _DIMENSION in run.headline.slice:
        return _decimals(row)
    value, low, high = (amount(x, row.name in run.ratings) for x in (row.value, row.low, row.high))
    return value if row.low is None else f"{value} ({low} to {high})"


def _decimals(row: Metric | Difference) -> str:
    if row.value is None:
        return "n/a"
    if row.low is None or row.high is None:
        return f"{row.value:.3f}"
    return f"{row.value:.3f} ({row.low:.3f} to {row.high:.3f})"


def _mark(row: Metric, run: Run) -> Mark | None:
    if row.name in run.ratings:
        return _placed(row, 1, 5)
    is_signed = row.name in OF_RESPONSE or (row.value or 0) < 0
    return _placed(row, -1 if is_signed else 0, 1)


def _placed(row: Metric | Difference, least: float, most: float) -> Mark | None:
    """Place a figure on an axis that runs from `least` to `most`."""

    def place(number: float) -> float:
        return min(max((number - least) / (most - least), 0), 1)

    if row.value is None:
        return None
    low = row.value if row.low is None else row.low
    high = row.value if row.high is None else row.high
    return Mark(place(row.value), place(low), place(high), place(0) if least < 0 else None)


def _tail(name: str, most: int = 60) -> str:
    """Paths and models' names differ at their ends."""
    return name if len(name) <= most else "..." + name[3 - most :]


def _few(alerts: list[str]) -> list[str]:
    rest = len(alerts) - _MOST_ALERTS
    return [*alerts[:_MOST_ALERTS], f"And {rest:,} more."] if rest > 0 else alerts


def _more(total: int, noun: str, where: str, most: int = _MOST_ROWS) -> Iterator[str]:
    if total > most:
        yield f"And {count(total - most, f'more {noun}')}, in {where}."
