"""The gains of a training over another model, pooled over the seeds of both."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from folkways.comparison.corrected import corrected_contrasts, corrected_rows
from folkways.comparison.pairing import MeasureKey, Side, make_side, measures_of
from folkways.comparison.trainings import Replicates
from folkways.core.metric import BALANCED_ACCURACY, BASELINE, CORRECTED, DISCRIMINATION
from folkways.stats.differences import Contrast
from folkways.stats.interaction import interaction
from folkways.stats.measure import Measure
from folkways.stats.replicates import over_seeds, replicated_contrasts
from folkways.storage.folder import Run
from folkways.storage.learned import PARTS, Gain, GainGap
from folkways.tasks.base import Task

_GUESSES = (f"{BASELINE}chance", f"{BASELINE}majority")


class Gains:
    def __init__(
        self,
        task: Task,
        first: Run,
        tuned: Replicates,
        against: Replicates,
        mark: Callable[[Side], Side] | None = None,
    ) -> None:
        """`first` has the items' columns, and `mark` adds slices to them."""
        self._first = first
        self._against = against.name
        self._ones = _sides(tuned, first, task)
        weights = self._ones[0].sampling_weights
        others = [replace(side, sampling_weights=weights) for side in _sides(against, first, task)]
        self._others = list(map(mark, others)) if mark else others
        self._measures = [measures_of(task, side) for side in (*self._ones, *self._others)]

    @property
    def slices(self) -> list[str]:
        return self._others[0].slices

    def of(self, key: MeasureKey, slices: Sequence[str] = ()) -> list[Gain]:
        """List the gain overall and then by slice. It is empty unless all runs have the figure."""
        if key.name == CORRECTED:
            pooled = over_seeds(self._corrected(key))
        elif sides := self._both(key):
            pooled = replicated_contrasts(*sides, slices)
        else:
            return []
        return [
            self._gain(key, contrast, by_seed)
            for contrast, by_seed in pooled
            if set(contrast.slice) <= set(slices)
        ]

    def gap(self, key: MeasureKey, column: str) -> GainGap | None:
        sides = self._both(key)
        found = interaction(*sides, column, PARTS[column]) if sides else None
        if found is None:
            return None
        return GainGap(
            name=key.name,
            probe=key.probe,
            condition=key.condition,
            column=column,
            parts=PARTS[column],
            value=found.value,
            n=found.n,
            clusters=found.clusters,
            **(found.test._asdict() if found.test else {}),
        )

    def _both(self, key: MeasureKey) -> tuple[list[Measure], list[Measure]] | None:
        if not all(key in measures for measures in self._measures):
            return None
        every = [measures[key] for measures in self._measures]
        return every[: len(self._ones)], every[len(self._ones) :]

    def _corrected(self, key: MeasureKey) -> list[list[list[Contrast]]]:
        ones, others = (
            [corrected_rows(side.run, key.condition) for side in sides]
            for sides in (self._ones, self._others)
        )
        if any(row.probe != key.probe for rows in others for row in rows):
            return [[[]]]
        return [[list(corrected_contrasts(one, other)) for other in others] for one in ones]

    def _gain(self, key: MeasureKey, contrast: Contrast, by_seed: list[float]) -> Gain:
        return Gain(
            name=key.name,
            probe=key.probe,
            condition=key.condition,
            slice=contrast.slice,
            value=contrast.value,
            low=contrast.low,
            high=contrast.high,
            p=contrast.p,
            n=contrast.n,
            clusters=contrast.clusters,
            against=self._against,
            run_value=contrast.one,
            against_value=contrast.other,
            by_seed=by_seed,
            guess=self._guess(key, contrast.slice),
            is_rating=key.name in self._first.results.ratings,
        )

    def _guess(self, key: MeasureKey, where: dict[str, str]) -> float | None:
        if key.name == DISCRIMINATION:
            return 0
        if key.name == BALANCED_ACCURACY:
            cells = (pl.col(name).cast(pl.String) == cell for name, cell in where.items())
            labels = self._others[0].rows.filter(True, *cells)["label"].n_unique()
            return 1 / labels if labels else None
        baselines = (
            row.value
            for row in self._first.results.metrics
            if (row.name, row.probe, row.slice) == (key.name, key.probe, where)
            and row.condition in _GUESSES
            and row.value is not None
        )
        return max(baselines, default=None)


def _sides(replicates: Replicates, first: Run, task: Task) -> list[Side]:
    return [make_side(one.model, one.run, first, task) for one in replicates.by_seed.values()]
