"""`compare --detect`: take the runs as a pilot, and say how much data a difference needs."""

from collections.abc import Sequence

from folkways.core.wording import count, figure_words, points
from folkways.reporting.findings import headlines
from folkways.stats.power import clusters_to_detect, require_within_scale, with_difference
from folkways.storage.folder import Run
from folkways.storage.results import Comparison, Difference

# A variance from fewer clusters is itself too uncertain to plan on.
_SMALL_PILOT = 100


def add_power(comparison: Comparison, first: Run, size: float) -> None:
    """Fill in `clusters_needed`, and add a sentence for each run to the summary."""
    is_five_point = first.results.headline.name in first.results.ratings
    require_within_scale(size, 4 if is_five_point else 1)
    comparison.differences = [_with_needed(row, size) for row in comparison.differences]
    leading: dict[str, list[Difference]] = {}
    for rows in headlines(comparison.differences, first):
        leading.setdefault(rows[0].run, rows)
    culture = first.record.layout.culture
    comparison.summary += [
        _sentence(rows, size, is_five_point, culture) for rows in leading.values()
    ]
    needed = [rows[0].clusters_needed or 0 for rows in leading.values()]
    comparison.clusters_needed = max(needed, default=0) or None


def _with_needed(row: Difference, size: float) -> Difference:
    if row.spread is None:
        return row
    spread = with_difference(row.spread, size, row.n / row.clusters)
    return row.model_copy(update={"clusters_needed": clusters_to_detect(spread, size)})


def _sentence(rows: Sequence[Difference], size: float, is_five_point: bool, culture: str) -> str:
    overall, *slices = rows
    goal = f"a difference of {points(size, is_five_point)} points in {figure_words(overall.name)}"
    if not overall.clusters_needed:
        return f"{overall.run} gives no paired test from which to tell what {goal} needs."
    enough = "enough" if overall.clusters >= overall.clusters_needed else "too few"
    sentences = [
        f"To find {goal} four times in five takes about "
        f"{count(overall.clusters_needed, 'independent item')} (clusters). {overall.run} was "
        f"compared on {overall.clusters:,}, which is {enough}."
    ]
    cultures = [row for row in slices if set(row.slice) - set(overall.slice) == {culture}]
    if len(cultures) > 1:
        large = sum(row.clusters >= (row.clusters_needed or row.clusters + 1) for row in cultures)
        sentences.append(
            f"To find it within one {culture} takes about as many of its own, and {large} of "
            f"{len(cultures)} have enough."
        )
    if overall.clusters < _SMALL_PILOT:
        sentences.append("So small a pilot gives only a rough figure.")
    if overall.wordings > 1:
        sentences.append("More items do not help where the wordings disagree.")
    return " ".join(sentences)
