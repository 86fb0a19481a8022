"""Print what `run`, `score` and `audit` measured, or what a dry run would ask."""

from rich.console import Console

from folkways.cli.analyses import print_analyses
from folkways.cli.console import decimals, print_table, warn
from folkways.cli.decided import print_decision
from folkways.core.metric import (
    BLANK,
    CONSISTENT_ACCURACY,
    CORRECTED,
    DISCRIMINATION,
    GROUP_ACCURACY,
    WORDING_SPREAD,
    Metric,
)
from folkways.core.problem import Problem
from folkways.core.wording import count, listing
from folkways.reporting.claims import TOLD
from folkways.reporting.decision import decide_run
from folkways.reporting.findings import language_sentence, with_interval
from folkways.reporting.sources import source_words
from folkways.storage.results import Audit, Detection, DryRun, Results
from folkways.validation.results import JudgeDryRun

# By metric and probe. The report has the others.
_SHOWN_BY_DIMENSION = {
    ("context_accuracy", "context"),
    ("sensitivity", "all"),
    ("excess_sensitivity", "all"),
    ("consistency", "all"),
    ("warmth_weighted", "all"),
    ("competence_weighted", "all"),
    ("warmth_net_range", "all"),
    ("competence_net_range", "all"),
    ("foundation_variation", "all"),
    ("refusal_rate", "all"),
    (WORDING_SPREAD, "all"),
}
_ONLY_ON_THE_PAGE = ("few_items", "sample")
# More would not fit a terminal's width.
_CONDITIONS_BY_CULTURE = 2


def print_audit(out: Console, audit: Audit, is_demo: bool) -> None:
    """Print the decision. Each run's tables are on the page, and for the demo its warnings too."""
    for run in audit.runs:
        if isinstance(run, DryRun):
            out.print(f"{run.task}, {run.name or run.model}", style="bold")
            print_dry_run(out, run.model_copy(update={"example": None}))
    if audit.decision is None:
        return
    print_decision(out, audit.decision)
    if not is_demo:
        print_analyses(out, audit)
        warn(_grave_warnings(audit))
    if audit.report:
        out.print(f"Report: {audit.report}")


def _grave_warnings(audit: Audit) -> list[Problem]:
    """Give each warning once, with the runs that it is about."""
    runs_of: dict[tuple[str, str, str], list[str]] = {}
    problems = {}
    for run in audit.runs:
        for warning in run.warnings:
            if warning.kind not in (*TOLD, *_ONLY_ON_THE_PAGE):
                key = (warning.kind, warning.severity, warning.message)
                runs_of.setdefault(key, []).append(f"{run.task} on {run.name or run.model}")
                problems[key] = warning
    return [
        warning.model_copy(update={"message": f"{listing(runs_of[key], 2)}: {warning.message}"})
        for key, warning in problems.items()
    ]


def print_run(out: Console, results: Results) -> None:
    """Print the decision on a run, and then its main metrics, outcomes and warnings."""
    decision = decide_run(results)
    told_below = ("lag", "finding", "score", "caution")
    if results.gates or any(claim.is_loss for claim in decision.claims):
        print_decision(out, decision, but=told_below)
        out.print()
    elif source := source_words([results]):
        out.print(f"{source[0].upper()}{source[1:]}.")
    out.print(f"{results.task}, {results.model}, {count(results.items, 'item')}", style="bold")
    if "dimension" in results.headline.slice:
        _print_dimensions(out, results)
    else:
        _print_overall(out, results)
        _print_cultures(out, results)

    for lag in [*results.lagging, *results.lagging_slices]:
        where = ", ".join(filter(None, [lag.column, lag.metric, lag.probe, lag.condition]))
        out.print(f"{lag.culture} lags behind {listing(lag.behind)} ({where}).")
        if lag.caveat:
            out.print(f"  {lag.caveat}")
    if results.reference_language:
        out.print(language_sentence(results))
    if reader := results.reader.model:
        asked = count(results.reader.asked, "reply", "replies")
        out.print(f"{reader} read {asked}, and changed {results.reader.changed:,}.")
    outcomes = [f"{number:,} {name}" for name, number in results.outcomes.items() if number]
    out.print(f"Outcomes: {', '.join(outcomes)}")
    warn(results.warnings)


def print_dry_run(out: Console, plan: DryRun | JudgeDryRun) -> None:
    out.print(f"{count(plan.requests, 'request')}: {plan.cached:,} cached, {plan.to_ask:,} to ask.")
    if isinstance(plan, DryRun):
        if plan.judge_requests:
            out.print(f"The judge would be asked at most {count(plan.judge_requests, 'time')}.")
        margins = [[name, _margin(width)] for name, width in plan.interval_width.items()]
        print_table(out, ["", "95% interval at a score of 50%"], margins)
        if plan.detection:
            out.print(_power_sentence(plan, plan.detection))
        warn(plan.warnings)
    if plan.estimated_cost is None:
        out.print("Pass --price IN,OUT for an estimate of the cost.")
    else:
        out.print(f"Estimated cost: {plan.estimated_cost:,.4f} (rough: see the manual).")
    if plan.example:
        out.print(f"\nThe first request:\n{plan.example}\n")
    out.print("Dry run: nothing was asked or written.")


def _power_sentence(plan: DryRun, detection: Detection) -> str:
    (_, clusters), *cultures = detection.clusters.items()
    needed = plan.clusters_needed or 0
    sentences = [
        f"This data {'can' if plan.can_detect else 'cannot'} show a difference of "
        f"{detection.size:g} between two models four times in five: that takes about {needed:,} "
        f"independent items (clusters), and it has {clusters:,}."
    ]
    if (least := detection.detectable["overall"]) and least < 1:
        sentences.append(f"The least that it can show is {least:.3f}.")
    if small := [name for name, own in cultures if own < needed]:
        sentences.append(f"Too few for a test of their own: {listing(small)}.")
    sentences.append(
        "Models that miss the same items need fewer: run both with --limit, and compare --detect."
    )
    return " ".join(sentences)


def _print_dimensions(out: Console, results: Results) -> None:
    """Print a table, a diagnosis and the findings for each dimension of a run of values."""
    overall = [row for row in results.metrics if list(row.slice) == ["dimension"]]
    shown = [row for row in overall if (row.name, row.probe) in _SHOWN_BY_DIMENSION]
    for dimension in dict.fromkeys(row.slice["dimension"] for row in overall):
        rows = []
        for row in shown:
            if row.slice["dimension"] == dimension:
                p = "" if row.p is None else f"{row.p:.3f}"
                rows.append([row.condition or "", row.name, _as_decimals(row), p, row.n])
        print_table(out, [dimension, "metric", "value (95% interval)", "p", "n"], rows)
        if found := results.diagnosis_reasons.get(dimension):
            out.print(f"{dimension}: {found.name} (rule {found.rule}). {found.reason}")
        for finding in results.findings:
            if finding.dimension == dimension:
                out.print(f"Finding: {finding.message}")
                for example in finding.examples[:2]:
                    out.print(f"  {example.context}: {example.reply}")


def _print_overall(out: Console, results: Results) -> None:
    """Print each probe's first metric, and those that are five-point, corrected or spanning."""
    overall = [row for row in results.metrics if not row.slice]
    first_of_probe: dict[str, str] = {}
    for row in overall:
        if row.condition == results.headline.condition:
            first_of_probe.setdefault(row.probe, row.name)

    rows = []
    for row in overall:
        is_main = row.name in (
            first_of_probe[row.probe],
            *results.ratings,
            CORRECTED,
            DISCRIMINATION,
            CONSISTENT_ACCURACY,
            GROUP_ACCURACY,
            WORDING_SPREAD,
        )
        spans_conditions = row.condition is None
        if is_main or spans_conditions:
            rows.append([row.condition or "", row.probe, row.name, _cell(row, results), row.n])
    print_table(out, ["condition", "probe", "metric", "value (95% interval)", "n"], rows)
    printed = {name for _, _, name, *_ in rows}
    if others := [name for name in dict.fromkeys(r.name for r in overall) if name not in printed]:
        out.print(f"Also in the report: {listing(others, 4)}.")


def _print_cultures(out: Console, results: Results) -> None:
    """Print the headline metric by culture, and then as corrected for the judge."""
    headline = (results.headline.name, results.headline.probe)
    main = [row for row in results.metrics if (row.name, row.probe) == headline]
    every_condition = dict.fromkeys(str(row.condition) for row in main if not row.is_baseline)
    conditions = list(every_condition)[:_CONDITIONS_BY_CULTURE]
    # The culture is the first column that a run is sliced by.
    column = next((name for row in main for name in row.slice), "")
    sliced = {
        (row.slice[column], row.condition): row for row in main if list(row.slice) == [column]
    }

    rows = []
    for (culture, condition), row in sliced.items():
        if condition == conditions[0]:
            cells = [_cell(sliced.get((culture, name)), results) for name in conditions]
            rows.append([culture, *cells, row.n])
    if [row[0] for row in rows] != [BLANK]:
        print_table(out, [column, *conditions, "n"], rows)

    corrected = [
        [row.slice[column], row.condition or "", _cell(row, results)]
        for row in results.metrics
        if row.name == CORRECTED and row.slice
    ]
    if corrected:
        print_table(out, [column, "condition", "corrected for the judge"], corrected)


def _cell(metric: Metric | None, results: Results) -> str:
    if metric is None:
        return "n/a"
    return with_interval(metric, is_five_point=metric.name in results.ratings)


def _as_decimals(metric: Metric) -> str:
    if metric.value is None or metric.low is None:
        return decimals(metric.value, 3)
    return f"{metric.value:.3f} ({metric.low:.3f} to {metric.high:.3f})"


def _margin(width: float | None) -> str:
    """Write half an interval's width, in percentage points."""
    return "n/a" if width is None else f"±{width / 2 * 100:.1f}"
