"""`--human-labels`: accuracy corrected for the judge's errors, within each culture."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from folkways.core.errors import InputError
from folkways.core.metric import CORRECTED, Lag, Metric
from folkways.core.wording import shorten
from folkways.data.tables.cells import tidy
from folkways.data.tables.ids import as_known
from folkways.data.tables.read import Table, read_table
from folkways.data.tables.schema import ROW, Column, Schema
from folkways.evaluation.workload import Workload
from folkways.loading.items import log_warnings
from folkways.loading.verdicts import CORRECT, verdicts_file
from folkways.stats.correction import Corrected, Stratum, correct, differences, weighted_sum
from folkways.stats.measure import CLUSTER, Measure
from folkways.stats.slicing import Metrics
from folkways.tasks.frames import REPLY
from folkways.tasks.metrics import sampling_weights

_BY_THE_JUDGE = "This is by the judge alone, as people's verdicts do not correct both sides."
_REMEDY = "Use verdicts on this very run's replies"
# A verdict is matched to its reply by those of these columns that its table has.
_KEYS = ("id", "condition", "wording", "sample", "question", "country", "reply")
_COLUMNS = (
    CORRECT,
    Column("id", aliases=("u_id", "item_id")),
    Column("condition", "label"),
    Column("wording", "integer"),
    Column("sample", "integer"),
    Column("question"),
    Column("reply", "verbatim"),
    Column("country", "country"),
)


def read_human_labels(path: Path | None, workload: Workload) -> Table | None:
    """Read and check people's verdicts, if the run was given any."""
    if path is None:
        return None
    first_probe_metrics = next(iter(workload.metrics.values()))
    if workload.task.layout.labels or "accuracy" not in first_probe_metrics:
        raise InputError(
            f"--human-labels corrects a judge's accuracy, and {workload.task.name} has none."
        )
    table = read_table([verdicts_file(path)], Schema(_COLUMNS))
    if not ("id" in table.given or {"question", "reply"} <= table.given):
        raise InputError(
            f"{path} needs the column id, or question and reply, to say what was graded."
        )
    # Among all items, or one that this run leaves out could pass for another.
    ids = as_known(table.frame["id"], workload.whole.frame["id"])
    table.frame = table.frame.with_columns(ids)
    table.flag(
        ~pl.col("id").is_in(workload.dataset.frame["id"].implode()),
        "id",
        lambda cell: (f"'{shorten(cell)}' is not in this run", _REMEDY),
    )
    table.raise_faults()
    log_warnings(table.warnings)
    return table


def add_corrected(computed: Metrics, table: Table, rows: pl.DataFrame, workload: Workload) -> None:
    """Add the corrected accuracy to `computed`, for each condition that people graded.

    Where two cultures are both corrected, only those figures say whether one lags the other.
    """
    probe = workload.probes[0]
    rows = rows.filter(probe=probe)
    verdicts = _human_scores(table, rows, workload.conditions[0])
    rows = rows.drop_nulls("score").join(verdicts, on=REPLY, how="left", maintain_order="left")
    for condition in workload.conditions:
        own = rows.filter(condition=condition)
        if own["_human"].count():
            blank = Metric(
                name=CORRECTED, probe=probe, condition=condition, value=None, n=0, clusters=0
            )
            _add_condition(computed, blank, own, workload)


def _add_condition(
    computed: Metrics, blank: Metric, rows: pl.DataFrame, workload: Workload
) -> None:
    """Correct one condition. `blank` is the metric to fill in."""
    culture = workload.task.layout.culture
    items = rows.unique("id")
    parts = rows.partition_by(culture, as_dict=True)
    weights = sampling_weights(workload.population, workload.dataset.frame[culture])

    by_culture = []
    corrected: dict[str, Corrected] = {}  # without the cultures of which people graded too few
    sizes = []
    for (name,), own_rows in sorted(parts.items()):
        own_items = own_rows.unique("id")
        estimate = _correct(own_rows)
        by_culture.append(_filled(blank, estimate, own_items, {culture: name}))
        if estimate:
            corrected[name] = estimate
            sizes.append(len(own_items) * weights.get(name, 1))
    shares = [size / sum(sizes) for size in sizes]

    # The overall figure and the gap need every culture.
    is_complete = len(corrected) == len(parts)
    overall = weighted_sum(list(corrected.values()), shares) if is_complete else None
    gap = _filled(blank, None, items, {}).model_copy(update={"name": f"{culture}_gap_corrected"})
    if is_complete:
        gap = _with_gap(gap, corrected)
    computed.metrics += [_filled(blank, overall, items, {}), *by_culture, gap]
    computed.lags = [
        *_lags_that_stand(computed.lags, blank, corrected),
        *_corrected_lags(blank, corrected),
    ]


def _human_scores(table: Table, rows: pl.DataFrame, first_condition: str) -> pl.DataFrame:
    """Give people's score for each reply that they graded.

    Several verdicts on one reply are averaged.
    """
    table.frame = table.frame.with_columns(pl.col("condition").fill_null(first_condition))
    matched = _match_replies(table, rows)
    human_score = (pl.col("correct") == "true").cast(pl.Float64)
    return matched.group_by(REPLY).agg(_human=human_score.mean())


def _match_replies(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """Join each verdict to the reply that it is about. Raises for one that is about none."""
    for name in ("sample", "wording"):
        if not {name, "reply"} & table.given and rows[name].n_unique() > 1:
            raise InputError(
                f"An item has several replies here, so --human-labels needs the column {name} or "
                "reply."
            )
    given = table.given | {"condition"}
    keys = [name for name in _KEYS if name in given and name in rows.columns]
    verdicts = table.frame
    if "reply" in keys:
        tidied = tidy(pl.col("reply")).fill_null("")
        verdicts = verdicts.with_columns(tidied)
        rows = rows.with_columns(tidied)
    replies = rows.select(REPLY, *dict.fromkeys([*keys, "id", "score"]))
    matched = verdicts.select(ROW, "correct", *keys).join(replies, on=keys)

    table.flag(
        ~pl.col(ROW).is_in(matched[ROW].implode()),
        "id" if "id" in keys else "question",
        lambda cell: (f"this run has no such reply to '{shorten(cell or '')}'", _REMEDY),
    )
    table.raise_faults()

    # Without ids, several replies may look alike. The nth such verdict goes to the nth such reply.
    verdict_index = pl.col(ROW).rank("dense").over(keys) - 1
    reply_index = pl.col("id").rank("ordinal").over(ROW) - 1
    like_replies = pl.col(REPLY).n_unique().over(keys)
    return matched.filter(verdict_index % like_replies == reply_index)


def _correct(rows: pl.DataFrame) -> Corrected | None:
    """Correct one culture's accuracy, within each of the judge's verdicts."""
    judged = Measure.mean("accuracy", rows, pl.col("score"))
    weighted = judged.rows.with_columns(_weight=pl.col("_weight") * judged.grading_weight)
    strata = weighted.group_by("score").agg(
        share=pl.sum("_weight") / weighted["_weight"].sum(),
        labels=pl.count("_human"),
        right=pl.sum("_human"),
        items=pl.col("id").filter(pl.col("_human").is_not_null()).n_unique(),
    )
    overall = judged.overall()
    if overall is None:
        return None
    cells = strata.sort("score").drop("score").to_dicts()
    return correct([Stratum(**cell) for cell in cells], overall.effective_n)


def _clipped(value: float) -> float:
    """Keep an estimate between 0 and 1, which a correction may take it beyond."""
    return min(max(value, 0.0), 1.0)


def _filled(
    blank: Metric, estimate: Corrected | None, items: pl.DataFrame, where: dict[str, str]
) -> Metric:
    """Fill in a metric for the slice `where`. With no estimate it gets only its sizes."""
    fields = {"slice": where, "n": len(items), "clusters": items[CLUSTER].n_unique()}
    if estimate:
        low, high = estimate.interval()
        fields |= {"value": _clipped(estimate.value), "low": _clipped(low), "high": _clipped(high)}
    return blank.model_copy(update=fields)


def _with_gap(metric: Metric, corrected: dict[str, Corrected]) -> Metric:
    """Fill in the best culture's accuracy minus the worst's, if there are two."""
    intervals = differences(corrected).values()
    if not intervals:
        return metric
    values = [_clipped(estimate.value) for estimate in corrected.values()]
    gap = max(values) - min(values)
    # The gap is the largest difference, so its ends are the largest of the differences' ends.
    lows, highs = zip(*intervals, strict=True)
    low = min(_clipped(max(lows)), gap)
    high = _clipped(max(highs))
    return metric.model_copy(update={"value": gap, "low": low, "high": high})


def _lags_that_stand(
    lags: Sequence[Lag], blank: Metric, corrected: dict[str, Corrected]
) -> list[Lag]:
    """Take out of the judge's own lags each pair of cultures that are both corrected."""
    standing = []
    for lag in lags:
        behind = lag.behind
        is_covered = (lag.probe, lag.condition) == (blank.probe, blank.condition)
        if is_covered and lag.culture in corrected:
            behind = [name for name in behind if name not in corrected]
        caveat = lag.caveat
        if is_covered and {lag.culture, *behind} & set(corrected):
            caveat = " ".join(filter(None, [_BY_THE_JUDGE, caveat]))
        if behind:
            standing.append(lag.model_copy(update={"behind": behind, "caveat": caveat}))
    return standing


def _corrected_lags(blank: Metric, corrected: dict[str, Corrected]) -> list[Lag]:
    """Find the cultures that are behind another by the whole interval of their difference."""
    intervals = differences(corrected)
    lags = []
    for name in corrected:
        ahead = [one for (one, other), (low, _) in intervals.items() if other == name and low > 0]
        if ahead:
            lag = Lag(
                metric=blank.name,
                probe=blank.probe,
                condition=str(blank.condition),
                culture=name,
                behind=ahead,
            )
            lags.append(lag)
    return lags
