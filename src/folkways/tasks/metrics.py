"""How a task declares its metrics and baselines."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from folkways.core.errors import InputError
from folkways.core.metric import Metric
from folkways.stats.measure import Measure


@dataclass(frozen=True)
class Scored:
    """Scored replies beside their items' columns."""

    rows: pl.DataFrame
    slices: Sequence[str]
    verdicts: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    """By the names of `Task.cases`. A measure may not rely on them, as they are not stored."""
    culture: str = "country"
    source: str | None = None
    has_labels: bool = False
    gap_by: Sequence[str] = ()
    """The columns beside the culture whose values are tested for gaps."""
    sampling_weights: Mapping[str, float] = field(default_factory=dict)
    """By culture, where the items are a sample: how many items each stands for."""
    crossings: Sequence[str] = ()
    """The slices by several of the columns in `slices`, such as country*facet."""

    def weighted(self, measure: Measure) -> Measure:
        """Make a measure on a sample estimate the figure of the whole data."""
        if not self.sampling_weights or self.culture not in measure.rows.columns:
            return measure
        weight = pl.col(self.culture).replace_strict(self.sampling_weights, default=1.0)
        return replace(measure, sampling_weight=weight)

    def shared_values(self, *but: str) -> pl.Expr:
        """Aggregate the slice columns of items that are scored together, such as a pair.

        Where they differ, the whole has every value, as in "edited+generated".
        """
        columns = pl.col([name for name in self.slices if name not in but])
        return columns.drop_nulls().unique().sort().str.join("+").replace("", None)

    def of_probes(self, probes: Sequence[str]) -> Self:
        return replace(self, rows=self.rows.filter(pl.col("probe").is_in(probes)))


def sampling_weights(population: Mapping[str, int], drawn: pl.Series) -> dict[str, float]:
    """Weigh each culture by its size over its sample. `drawn` has each sampled item's culture."""
    counts = drawn.value_counts().iter_rows()
    return {name: population[name] / n for name, n in counts if name in population}


@dataclass(frozen=True)
class Setup:
    """What is known of a run before it asks, and decides which metrics it reports."""

    items: pl.DataFrame
    conditions: Sequence[str]
    has_model_judge: bool
    rotates_options: bool = False
    option_labels: str = "letters"


@dataclass(frozen=True, eq=False)
class MetricSpec:
    """A metric that a probe reports. `MetricSpec.mean` makes the usual kind."""

    name: str
    measure: Callable[[Scored], Iterable[Measure]] | None = None
    """States it as sums over rows, from which come its slices, intervals and comparisons."""
    derive: Callable[[Scored], Iterable[Metric]] | None = None
    """In place of `measure`, for a figure that spans conditions."""
    when: Callable[[Setup], bool] = lambda setup: True
    """Whether a run reports it."""
    is_five_point: bool = False
    """Whether it runs from 1 to 5. Any other metric is a share."""
    has_overall: bool = True
    """False where it exists only for slices, as the F1 of each label does."""
    has_baselines: bool = True

    @classmethod
    def mean(cls, name: str, column: str) -> Self:
        """The mean of a column, from 0 to 1, that `Task.score` adds."""

        def measure(scored: Scored) -> list[Measure]:
            values = scored.rows[column].cast(pl.Float64)
            outside = values.filter(~values.is_between(0, 1))
            if len(outside):
                raise InputError(
                    f"The metric {name} is a mean of values from 0 to 1, but the task's score "
                    f"put {outside[0]:g} in the column {column}. Scale that column."
                )
            return [Measure.mean(name, scored.rows, pl.col(column))]

        return cls(name, measure)


@dataclass(frozen=True, eq=False)
class Baseline:
    """Answers that need no model. The probe's metrics are worked out on them too."""

    rows: Callable[[Scored], pl.DataFrame]
    """Makes scored rows whose condition is `baseline:NAME`."""
    has_interval: bool = True
    """False for an expected value, such as chance."""


ACCURACY = MetricSpec.mean("accuracy", "score")
