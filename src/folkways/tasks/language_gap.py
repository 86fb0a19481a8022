"""What a model loses when the same questions are asked in another language."""

from collections.abc import Iterator

import polars as pl

from folkways.core.metric import LANGUAGE_GAP, Metric
from folkways.stats.differences import contrasts, holm
from folkways.stats.measure import Measure
from folkways.tasks.metrics import Scored

PARALLEL = "parallel"
"""The column that is the same in all translations of one question."""


def language_gaps(scored: Scored, reference: str) -> Iterator[Metric]:
    """Give each language's accuracy minus the reference's, on the questions scored in both.

    The p values have Holm's correction across the languages. One that shares no question with the
    reference has a row without a value, so that no gate passes over it.
    """
    languages = sorted(set(scored.rows["language"].drop_nulls()) - {reference})
    tied = scored.rows.drop_nulls([PARALLEL, "language"])
    for (probe, condition), rows in tied.group_by("probe", "condition", maintain_order=True):
        theirs = _accuracy(scored, rows.filter(language=reference))
        gaps = []
        for language in languages:
            gap = Metric(
                name=LANGUAGE_GAP,
                probe=probe,
                condition=condition,
                slice={"language": language},
                value=None,
                n=0,
                clusters=0,
            )
            own = _accuracy(scored, rows.filter(language=language))
            for found in contrasts(own, theirs, []):
                figures = ("value", "low", "high", "p", "n", "clusters")
                gap = gap.model_copy(update={name: getattr(found, name) for name in figures})
            gaps.append(gap)
        adjusted = iter(holm([gap.p for gap in gaps if gap.p is not None]))
        for gap in gaps:
            yield gap if gap.p is None else gap.model_copy(update={"p": next(adjusted)})


def _accuracy(scored: Scored, rows: pl.DataFrame) -> Measure:
    mean = Measure.mean(LANGUAGE_GAP, rows, pl.col("score"), unit=PARALLEL)
    return scored.weighted(mean)
