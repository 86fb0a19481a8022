"""The decision on an audit's runs."""

from collections.abc import Sequence
from pathlib import Path

from folkways.comparison.decision import decide_overview
from folkways.core.decision import Decision
from folkways.reporting.contender import Contender
from folkways.reporting.decision import Unfinished, decide
from folkways.reporting.overview import Overview
from folkways.storage.results import Audit


def decide_audit(
    audit: Audit, overview: Overview, baselines: Sequence[Path], unfinished: Unfinished
) -> Decision:
    """Set each run against the baseline's, or with none against the first model's, of its task."""
    firsts: dict[Path, int] = {}
    for number, folder in enumerate(audit.folders, 1):
        if folder in baselines or not baselines:
            firsts.setdefault(folder.parent, number)
    references = {
        number: firsts[folder.parent]
        for number, folder in enumerate(audit.folders, 1)
        if firsts.get(folder.parent, number) != number
    }
    tasks = [folder.parent.name for folder in audit.folders]
    return decide_overview(overview, references, tasks=tasks, unfinished=unfinished)


def decide_unwritten(audit: Audit, models: Sequence[str], unfinished: Unfinished) -> Decision:
    """Decide from the results alone, as some folder holds other figures than today's."""
    runs = zip(audit.runs, models, audit.folders, strict=True)
    contenders = [
        Contender(results, model, number, folder.parent.name, results.gates)
        for number, (results, model, folder) in enumerate(runs, 1)
    ]
    return decide(contenders, unfinished)
