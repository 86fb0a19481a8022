"""Sort the runs of one task into trainings, and find what each is to be set against."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from folkways.core.wording import in_prose, listing
from folkways.reporting.overview import Entry
from folkways.storage.training_record import AdapterInfo

_MOST_NAMED = 3


@dataclass(frozen=True)
class Replicates:
    """The runs of one training, or the one run of a model that was not tuned."""

    entries: Sequence[Entry]

    @property
    def adapter(self) -> AdapterInfo | None:
        return self.entries[0].run.record.adapter

    @property
    def is_control(self) -> bool:
        return bool(self.adapter and self.adapter.is_control)

    @property
    def by_seed(self) -> dict[int | None, Entry]:
        """A run for each seed: the first that is complete, or else the first."""
        found: dict[int | None, Entry] = {}
        for entry in self.entries:
            adapter = entry.run.record.adapter
            seed = adapter.seed if adapter else None
            is_fuller = seed in found and entry.run.results.complete > _is_complete(found[seed])
            if seed not in found or is_fuller:
                found[seed] = entry
        return found

    @property
    def is_complete(self) -> bool:
        return all(map(_is_complete, self.by_seed.values()))

    @property
    def name(self) -> str:
        names = [entry.model for entry in self.by_seed.values()]
        return in_prose(names) if len(names) <= _MOST_NAMED else listing(names, 1)


class Trial(NamedTuple):
    """A training, with what it is set against."""

    tuned: Replicates
    adapter: AdapterInfo
    against: Replicates
    controls: list[Replicates]
    """Those beside `against`."""


def trials_of(entries: Sequence[Entry]) -> list[Trial]:
    """Set each training against the first run, with its seeds, and that one against a control."""
    groups: dict[Hashable, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(_training_of(entry), []).append(entry)
    every = [Replicates(own) for own in groups.values()]
    first = every[0]
    trials = []
    for tuned in every:
        if not (adapter := tuned.adapter):
            continue
        controls = [] if adapter.is_control else _controls_of(adapter, every)
        if tuned is first:
            if controls:
                trials.append(Trial(tuned, adapter, controls[0], controls[1:]))
        elif first.adapter is None or not adapter.is_control:
            beside = [control for control in controls if control is not first]
            trials.append(Trial(tuned, adapter, first, beside))
    return trials


def _training_of(entry: Entry) -> Hashable:
    adapter = entry.run.record.adapter
    if adapter is None or adapter.lineage is None or adapter.seed is None:
        return entry.number
    return adapter.lineage, adapter.is_control


def _controls_of(adapter: AdapterInfo, every: Sequence[Replicates]) -> list[Replicates]:
    """List the controls of the same task: those of the same base, if there are any."""
    controls = [
        (one, one.adapter.base)
        for one in every
        if one.adapter and one.is_control and one.adapter.task == adapter.task
    ]
    return [one for one, base in controls if base == adapter.base] or [one for one, _ in controls]


def _is_complete(entry: Entry) -> bool:
    return entry.run.results.complete
