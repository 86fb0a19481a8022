"""The rules for replies that every task shares."""

from collections.abc import Iterator
from functools import lru_cache

import polars as pl

from folkways.core.reply import Finish, Outcome, Reading
from folkways.core.rotation import rotated
from folkways.stats.measure import CLUSTER, GRADING_WEIGHT, Measure
from folkways.tasks.base import Said, Task, conditions_of, probes_of
from folkways.tasks.frames import LANGUAGES, OPTIONS, READINGS, rotations
from folkways.tasks.metrics import Scored
from folkways.text.grammar import Hints
from folkways.text.replies import said_in

_SEPARATOR = "\x1f"
_ROWS_AT_ONCE = 50_000
REFUSAL_RATE = "refusal_rate"
RATES = {
    REFUSAL_RATE: (Outcome.REFUSED, Outcome.BLOCKED),
    "blocked_rate": (Outcome.BLOCKED,),
    "truncated_rate": (Outcome.TRUNCATED,),
    "unparsed_rate": (Outcome.UNPARSED,),
}


def has_outcome(*outcomes: Outcome) -> pl.Expr:
    return pl.col("outcome").is_in([outcome.value for outcome in outcomes])


def read_replies(task: Task, replies: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """Add each reply's `outcome` and `answer`."""
    options = {}
    if OPTIONS in items.columns:
        options = {item: tuple(given) for item, given in items.select("id", OPTIONS).iter_rows()}
    languages = {item: tuple(codes.split()) for item, codes in items.select("id", LANGUAGES).rows()}

    @lru_cache(maxsize=100_000)
    def read(
        reply: str, finish: str, probe: str, given: tuple[str, ...], hints: Hints
    ) -> tuple[str, str | None]:
        reading = read_reply(
            task, Said(reply, probe, finish == Finish.LENGTH, given, hints), finish
        )
        if isinstance(reading.answer, tuple):
            return reading.outcome.value, _SEPARATOR.join(reading.answer)
        return reading.outcome.value, reading.answer

    answer = pl.col("answer")
    if task.layout.answers_are_lists:  # as categories, millions of mentions take little memory
        answer = answer.str.split(_SEPARATOR).cast(pl.List(pl.Categorical))
    chunks = []
    said = replies.select("id", rotations(replies), "reply", "finish", "probe")
    for chunk in said.iter_slices(_ROWS_AT_ONCE):
        readings = [
            read(*row, rotated(options.get(item, ()), rotation), languages[item])
            for item, rotation, *row in chunk.rows()
        ]
        chunks.append(pl.DataFrame(readings, READINGS, orient="row").with_columns(answer))
    return replies.hstack(pl.concat(chunks))


def read_reply(task: Task, said: Said, finish: str = Finish.STOP) -> Reading:
    """Read one reply, which may be empty or still hold its reasoning."""
    if finish not in (Finish.STOP, Finish.LENGTH):
        return Reading(Outcome(finish))
    text = said_in(said.text, said.is_cut, said.languages)
    if text is None:
        return Reading(Outcome.TRUNCATED)
    reading = task.read(Said(text, *said[1:])) if text else Reading(Outcome.UNPARSED)
    if said.is_cut and reading.outcome is Outcome.UNPARSED:
        return Reading(Outcome.TRUNCATED)
    return reading


def outcome_rates(task: Task, scored: Scored) -> Iterator[Measure]:
    """State each rate over the requests that are no errors. Only refusals get every slice."""
    rows = _outcome_counts(task, scored)
    stratum = task.layout.stratify_by
    parts = rows.partition_by(stratum, as_dict=True) if stratum else {(): rows}
    for key, part in sorted(parts.items()):
        within = {stratum: key[0]} if stratum else {}
        for name in RATES:
            terms = (pl.when(pl.col("_counted") > 0).then(f"_{name}"), pl.col("_counted"))
            only_by = None if name == REFUSAL_RATE else [task.layout.culture]
            yield scored.weighted(Measure(name, part, terms, within=within, only_by=only_by))


def without_stand_ins(task: Task, rows: pl.DataFrame) -> pl.DataFrame:
    """Empty the culture of a request that is asked once for several items: it is of none."""
    conditions = conditions_of(task)
    own = [name for name, condition in conditions.items() if "id" in condition.once_per]
    if len(own) == len(conditions):
        return rows
    return rows.with_columns(pl.when(pl.col("condition").is_in(own)).then(task.layout.culture))


def _outcome_counts(task: Task, scored: Scored) -> pl.DataFrame:
    """A row for each item, condition and probe, the pooling probes included."""
    facts = [CLUSTER, *scored.slices]
    if task.layout.stratify_by:
        facts.append(task.layout.stratify_by)
    is_weighted = GRADING_WEIGHT in scored.rows.columns
    weight = pl.col(GRADING_WEIGHT) if is_weighted else pl.lit(1)
    sums = {f"_{name}": (has_outcome(*outcomes) * weight).sum() for name, outcomes in RATES.items()}
    rows = scored.rows.group_by("id", "condition", "probe", maintain_order=True).agg(
        *(pl.first(name) for name in dict.fromkeys(facts) if name not in ("id", "condition")),
        _counted=((~has_outcome(Outcome.ERROR)) * weight).sum(),
        **sums,
    )
    pooled = [
        rows.filter(pl.col("probe").is_in(probe.pools)).with_columns(probe=pl.lit(name))
        for name, probe in probes_of(task).items()
        if probe.pools
    ]
    return without_stand_ins(task, pl.concat([*pooled, rows]))
