"""Within one run: is non-verbal evidence harder than verbal?"""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from folkways.benchmarks.video.metrics import MODALITIES, on_five_points
from folkways.core.metric import Metric
from folkways.stats.differences import contrasts, holm
from folkways.stats.measure import GRADING_WEIGHT
from folkways.tasks.metrics import MetricSpec, Scored

_NAME = "nonverbal_gap"


def _gaps(scored: Scored) -> Iterator[Metric]:
    """Give the non-verbal grade minus the verbal, on the replies that have both."""
    for (probe, condition), rows in scored.rows.group_by("probe", "condition", maintain_order=True):
        both = rows.drop_nulls([f"{kind}_score" for kind in MODALITIES])
        verbal, nonverbal = (
            on_five_points(_NAME, both, pl.col(f"{kind}_score").cast(pl.Float64))
            for kind in MODALITIES
        )
        # Both grades are of one reply, so its weight for a judge's failures counts once.
        nonverbal = replace(nonverbal, rows=nonverbal.rows.drop(GRADING_WEIGHT, strict=False))
        found = list(contrasts(nonverbal, scored.weighted(verbal), [scored.culture]))

        tested = {at: one.p for at, one in enumerate(found) if one.slice and one.p is not None}
        adjusted = dict(zip(tested, holm(list(tested.values())), strict=True))
        blank = Metric(name=_NAME, probe=probe, condition=condition, value=None, n=0, clusters=0)
        if not found:
            yield blank
        for at, one in enumerate(found):
            names = ("slice", "value", "low", "high", "n", "clusters")
            fields = {name: getattr(one, name) for name in names}
            yield blank.model_copy(update=fields | {"p": adjusted.get(at, one.p)})


NONVERBAL_GAP = MetricSpec(
    _NAME, derive=_gaps, when=lambda setup: setup.has_model_judge, is_five_point=True
)
