"""The decision on several runs, each of which is set against the one that it might replace."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from folkways.comparison.finetuning import what_was_learned
from folkways.comparison.no_worse import Named, differences_by_culture
from folkways.comparison.pairing import make_side, task_of
from folkways.comparison.ranks import how_it_is_measured
from folkways.comparison.warnings import about_pair, about_reuse
from folkways.core.decision import Decision
from folkways.core.gate import GateVerdict
from folkways.reporting.contender import Contender, Match
from folkways.reporting.decision import Unfinished, decide
from folkways.reporting.overview import Entry, Overview
from folkways.storage.learned import Learned
from folkways.tasks.registry import task_names


def decide_overview(
    overview: Overview,
    references: Mapping[int, int] | None = None,
    gates: Mapping[int, Sequence[GateVerdict]] | None = None,
    tasks: Sequence[str] | None = None,
    unfinished: Unfinished | None = None,
    learned: Sequence[Learned] | None = None,
) -> Decision:
    """Decide on a page's runs, which the mappings name by their numbers.

    `references` has the run that each is set against: by default the first on the same data, or
    the baseline of its own gates. `gates` stand in for the runs' own, and `tasks` name each run's
    task. `learned` is worked out where it is not given.
    """
    entries = overview.in_order
    references = _first_alike(entries) if references is None else references
    names = tasks or _task_names(overview)
    has_several_tasks = len(set(names)) > 1
    contenders = []
    for entry, task in zip(entries, names, strict=True):
        reference = references.get(entry.number)
        contender = Contender(
            entry.run.results,
            entry.model,
            entry.number,
            task if has_several_tasks else None,
            entry.run.results.gates if gates is None else gates.get(entry.number, []),
            _match(entry, entries[reference - 1]) if reference else None,
            is_only_model=all(other.model == entry.model for other in entries),
        )
        contenders.append(contender)
    if learned is None:
        learned = _learned(entries, references)
    return decide(contenders, unfinished, learned)


def _learned(entries: Sequence[Entry], references: Mapping[int, int]) -> list[Learned]:
    groups: dict[int, list[Entry]] = {}
    for number, reference in references.items():
        groups.setdefault(reference, [entries[reference - 1]]).append(entries[number - 1])
    return [one for own in groups.values() for one in what_was_learned(own)]


def _task_names(overview: Overview) -> list[str]:
    """Name each run's task, or its leaderboard where one model has several runs of a task."""
    placed = sorted(overview.entries, key=lambda pair: pair[1].number)
    runs = Counter((entry.run.record.task, entry.model) for _, entry in placed)
    repeated = {task for (task, _), number in runs.items() if number > 1}
    tasks = [(board, entry.run.record.task) for board, entry in placed]
    return [board.name if task in repeated else task for board, task in tasks]


def _first_alike(entries: Sequence[Entry]) -> dict[int, int]:
    alike: dict[Hashable, list[Entry]] = {}
    for entry in entries:
        alike.setdefault(how_it_is_measured(entry.run), []).append(entry)
    references: dict[int, int] = {}
    for own in alike.values():
        baselines = {gate.against for entry in own for gate in entry.run.results.gates}
        first = next((entry for entry in own if entry.model in baselines), own[0])
        references |= {entry.number: first.number for entry in own if entry is not first}
    return references


def _match(entry: Entry, reference: Entry) -> Match | None:
    base = reference.run
    if base.record.task not in task_names():
        return None
    task = task_of(base)
    side = make_side(entry.model, entry.run, base, task)
    first = make_side(reference.model, base, base, task)
    found = []
    if not base.record.layout.stratify_by:  # lists of values are neither better nor worse
        found = differences_by_culture(Named(entry.model, entry.run), Named(reference.model, base))
    warnings = [*about_reuse(side, first), *about_pair(side, first, task)]
    return Match(reference.model, reference.number, base, found, warnings)
