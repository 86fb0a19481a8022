"""Print results for people on standard output, and warnings on standard error."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from rich.console import Console

from folkways.cli.checked import print_check, print_judge_agreement, print_rater_agreement
from folkways.cli.console import Output, print_table, warn
from folkways.cli.decided import print_decision
from folkways.cli.made import print_build_dry_run, print_data_set, print_training
from folkways.cli.measured import print_audit, print_dry_run, print_run
from folkways.cli.rated import print_study
from folkways.core.wording import count
from folkways.storage.build_plan import BuildDryRun
from folkways.storage.card import DataSet
from folkways.storage.folder import REPORT
from folkways.storage.results import Audit, CacheInfo, Comparison, DryRun, Results
from folkways.storage.study_status import StudyStatus
from folkways.storage.training_record import Trained
from folkways.validation.results import CheckResult, JudgeDryRun, JudgeResult, RaterAgreement

_SUCCESS = 0
_BAD_INPUT = 2
_INCOMPLETE = 3
_GATE_FAILED = 4


def exit_code(result: object) -> int:
    """Choose the exit code for a command that returned this result."""
    match result:
        case DryRun():
            return _SUCCESS
        case Results() if not result.passed:
            return _GATE_FAILED if result.complete else _INCOMPLETE
        case Audit():
            # The lowest wins, as a gate says little while a run is incomplete.
            failures = {exit_code(run) for run in result.runs} - {_SUCCESS}
            return min(failures, default=_SUCCESS)
        case Comparison() if result.gates and not result.passed:
            return _GATE_FAILED if result.complete else _INCOMPLETE
        case JudgeResult() if result.failed:
            return _INCOMPLETE
        case DataSet() if not result.complete:
            return _INCOMPLETE
        case CheckResult() if not result.passed:
            return _BAD_INPUT
    return _SUCCESS


def print_json(result: BaseModel | Path) -> None:
    fields = {"path": str(result)} if isinstance(result, Path) else result.model_dump(mode="json")
    print(json.dumps(fields, indent=2))


def print_result(result: object, arguments: Mapping[str, Any], quietly: bool) -> None:
    """Print any command's result. `quietly` leaves out all that would go to standard output."""
    out = Output(quietly)
    match result:
        case DryRun() | JudgeDryRun():
            print_dry_run(out, result)
        case Results():
            print_run(out, result)
            if result.is_written:
                out.print(f"Report: {Path(arguments['out']) / REPORT}")
        case Audit(example=str(plan)):
            out.print(plan, end="")
        case Audit():
            print_audit(out, result, is_demo="plan" not in arguments)
        case CheckResult():
            print_check(out, result)
        case JudgeResult():
            print_judge_agreement(out, result)
        case RaterAgreement():
            print_rater_agreement(out, result)
        case Comparison():
            if result.decision and len(arguments["runs"]) > 1:
                print_decision(out, result.decision, but=("score", "caution"))
                out.print()
            out.print("\n\n".join(result.summary))
            warn(result.warnings)
            if arguments["out"]:
                out.print(f"Report: {Path(arguments['out']) / REPORT}")
        case BuildDryRun():
            print_build_dry_run(out, result)
        case DataSet():
            print_data_set(out, result)
        case StudyStatus():
            print_study(out, result, is_new=arguments["step"] == "new")
        case Trained():
            print_training(out, result)
        case CacheInfo():
            _print_cache(out, result)
        case _:
            out.print(f"Wrote {result}")


def _print_cache(out: Console, info: CacheInfo) -> None:
    if info.removed is not None:
        out.print(f"Removed {count(info.removed, 'reply', 'replies')}.")
    out.print(f"{info.path}: {count(info.replies, 'reply', 'replies')}, {info.bytes / 1e6:,.1f} MB")
    if info.models:
        print_table(out, ["model", "replies"], info.models.items())
