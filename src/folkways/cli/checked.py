"""Print what `check`, `judge` and `agreement` found."""

from rich.console import Console

from folkways.cli.console import complain, decimals, print_table, warn
from folkways.core.wording import count, percent, shorten
from folkways.validation.results import CheckResult, JudgeResult, RaterAgreement, Reliability

_LONGEST_LINK = 2000


def print_check(out: Console, result: CheckResult) -> None:
    if result.cultures:
        print_table(out, ["culture", "items"], result.cultures.items())

    problems = result.problems
    # Beside a missing file's name, a row may say where to get it.
    has_links = any(len(row) > 1 for row in result.missing)
    if has_links:
        _print_missing(out, result.missing)
        problems = [problem for problem in problems if problem.kind != "missing_media"]
    warn(problems, with_ids=True)

    errors = sum(problem.severity == "error" for problem in result.problems)
    warnings = len(result.problems) - errors
    totals = [count(result.items, "item"), count(errors, "error"), count(warnings, "warning")]
    out.print(f"{', '.join(totals)}.")


def print_judge_agreement(out: Console, result: JudgeResult) -> None:
    """Print how well a judge agrees with people, and why it failed where it did."""
    header = [result.judge, "n", "agreement", "kappa", "judge: right", "people: right", "failed"]
    rows = [
        [
            name,
            part.n,
            percent(part.agreement),
            decimals(part.kappa, 3),
            percent(part.judge_accuracy),
            percent(part.human_accuracy),
            part.failed,
        ]
        for name, part in [("overall", result), *result.by_country.items()]
    ]
    print_table(out, header, rows)
    for reason, times in result.reasons.items():
        complain(f"No verdict on {count(times, 'reply', 'replies')}: {reason}")
    for deviation in result.deviations:
        complain(f"Warning: {deviation}")


def print_rater_agreement(out: Console, result: RaterAgreement) -> None:
    """Print how well raters agree with each other, overall and in each slice."""
    parts: list[tuple[str, Reliability]] = [("overall", result)]
    for slices in result.by.values():
        parts += slices.items()
    raters = count(result.raters, "rater")
    header = [raters, "items", "Krippendorff's alpha", "Fleiss' kappa", "on items"]
    rows = [
        [
            name,
            part.items,
            _coefficient(part.alpha, part.alpha_low, part.alpha_high),
            _coefficient(part.fleiss_kappa, part.fleiss_low, part.fleiss_high),
            part.fleiss_items,
        ]
        for name, part in parts
    ]
    print_table(out, header, rows)


def _print_missing(out: Console, missing: list[dict[str, str | None]]) -> None:
    """List the missing files in plain lines, as a table would fold the links to be copied."""
    out.print(f"{count(len(missing), 'file is', 'files are')} missing:")
    header = list(missing[0])
    for cells in (header, *(row.values() for row in missing)):
        out.print("  ".join(shorten(cell or "-", _LONGEST_LINK) for cell in cells))
    out.print("Cut them to these names, or pass --skip-missing to run on the others.")


def _coefficient(value: float | None, low: float | None, high: float | None) -> str:
    if value is None or low is None:
        return decimals(value, 4)
    return f"{value:.4f} ({low:.2f} to {high:.2f})"
