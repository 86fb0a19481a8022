"""The claims that each run tests alone: regions and facets differ, and so do kinds of evidence."""

from collections.abc import Iterator

from folkways.auditing.lineup import Lineup, Member
from folkways.auditing.wording import with_test
from folkways.core.metric import Lag, Metric
from folkways.core.wording import listing, metric_words
from folkways.stats.differences import holm
from folkways.stats.intervals import ALPHA
from folkways.storage.analyses import Analysis, Verdict

_NONVERBAL_GAP = "nonverbal_gap"
_GAP_LIMITS = {
    "region": "Countries are the units of a region, so with one in each no lag can be shown.",
    "facet": "Facets may differ in their countries too, or in how hard their questions were made.",
}
_AS_WORDED = "It holds only for these items, and for the prompt as it was worded here."


def gap_analyses(lineup: Lineup) -> Iterator[Analysis]:
    """Say of each model whether a region or a facet lags."""
    limits = [_AS_WORDED]
    if lineup.runs[0].record.layout.is_judged:
        limits.append("The judge's own verdicts are used, and it may be stricter with some.")
    if len(lineup.members) > 1:
        limits.append("Each model is tested on its own, with no correction across models.")
    for column, scope in _GAP_LIMITS.items():
        for member, row in _rows(lineup, f"{column}_gap", lineup.headline.probe):
            lags = [
                lag
                for lag in member.run.results.lagging_slices
                if (lag.column, lag.probe, lag.condition) == (column, row.probe, row.condition)
            ]
            message = _gap_sentence(member, column, row, lags)
            yield Analysis(
                **dict(row),
                kind="gap",
                task=lineup.name,
                subject=member.model,
                models=[member.model],
                verdict="lags" if lags else "undecided",
                message=message,
                limit=" ".join([scope, *limits]),
            )


def evidence_analyses(lineup: Lineup) -> Iterator[Analysis]:
    """Say of each model which kind of evidence it finds harder, with Holm's correction."""
    found = list(_rows(lineup, _NONVERBAL_GAP, "evidence"))
    adjusted = iter(holm([row.p for _, row in found if row.p is not None]))
    limit = (
        "These are the judge's grades where the label was right, and it may be stricter with one "
        f"kind of evidence. {_AS_WORDED}"
    )
    for member, own in found:
        row = own if own.p is None else own.model_copy(update={"p": next(adjusted)})
        verdict: Verdict = "undecided"
        finding = f"The data cannot tell which kind of evidence is harder for {member.model}"
        if row.p is not None and row.p < ALPHA:
            verdict = "harder" if (row.value or 0) < 0 else "easier"
            finding = f"Non-verbal evidence is {verdict} than verbal for {member.model}"
        size = with_test(row, is_five_point=True, is_corrected=len(found) > 1)
        yield Analysis(
            **dict(row),
            kind="evidence",
            task=lineup.name,
            subject=member.model,
            models=[member.model],
            verdict=verdict,
            message=f"{finding}: on the scale of 1 to 5, non-verbal minus verbal is {size}.",
            limit=limit,
        )


def _rows(lineup: Lineup, name: str, probe: str) -> Iterator[tuple[Member, Metric]]:
    """Find each run's overall figure of this name, where it has one."""
    wanted = (name, probe, lineup.headline.condition)
    for member in lineup.members:
        for row in member.run.results.metrics:
            is_wanted = (row.name, row.probe, row.condition) == wanted and not row.slice
            if is_wanted and row.value is not None:
                yield member, row


def _gap_sentence(member: Member, column: str, row: Metric, lags: list[Lag]) -> str:
    results = member.run.results
    size = with_test(row, results.headline.name in results.ratings)
    gap = f"the best {column} minus the worst in {metric_words(results.headline.name)} is {size}"
    if not lags:
        return f"For {member.model}, no {column} was shown to lag: {gap}."
    behind = "; ".join(f"{lag.culture} lags behind {listing(lag.behind)}" for lag in lags)
    caveats = "".join(f" On {lag.culture}: {lag.caveat}" for lag in lags if lag.caveat)
    return f"For {member.model}, {behind}: {gap}.{caveats}"
