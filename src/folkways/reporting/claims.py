"""What one run shows by itself: its gates, lags, score and doubts."""

from collections.abc import Iterator
from itertools import groupby

from folkways.core.decision import Claim, Evidence
from folkways.core.gate import GateVerdict
from folkways.core.metric import CORRECTED, Lag, Metric
from folkways.core.reply import Outcome
from folkways.core.wording import (
    amount,
    count,
    figure_words,
    in_prose,
    part_words,
    percent,
    points,
)
from folkways.reporting.contender import Contender
from folkways.reporting.findings import language_words, paired_language_gaps
from folkways.reporting.portrayal import portrayal_claims
from folkways.stats.intervals import ALPHA
from folkways.storage.results import Results
from folkways.tasks.outcomes import REFUSAL_RATE

_NOTABLE_SHARE = 0.1
_VERDICTS = {
    "passed": "passed a gate",
    "failed": "failed a gate",
    "undecided": "has not yet cleared a gate",
}
_OF_THE_DATA = {
    "starter": "Starter sets were used. They are model-written emoji scenes, and no benchmark.",
    "not_validated": "The data{on_task} is a draft that people have not validated.",
}
# These warnings change what the decision means. Their sentences on options are for the terminal.
_OF_THE_RUN = (
    "mixed_models",
    "mixed_sittings",
    "not_written",
    "stopped_early",
    "skipped",
    "unread_language",
    "self_judged",
    "constant_answer",
    "asked_otherwise",
)
TOLD = (*_OF_THE_DATA, "stopped_early", "asked_otherwise", "constant_answer", "not_above_baseline")
"""The kinds of warning of which the claims leave nothing unsaid."""


def claims_of(one: Contender) -> Iterator[Claim]:
    results = one.results
    if not results.complete:
        yield _incomplete(one)
    yield from (_gate(one, gate) for gate in one.gates)
    if results.diagnosis or "dimension" in results.headline.slice:
        subject = one.model if one.task == results.task else one.subject
        yield from portrayal_claims(results, subject, one.number)
    else:
        yield from _lags(one)
        yield from _languages(one)
        yield _score(one)
    yield from _cautions(one)


def _incomplete(one: Contender) -> Claim:
    outcomes = one.results.outcomes
    errors = outcomes.get(Outcome.ERROR, 0)
    cause = f"{errors:,} of {count(sum(outcomes.values()), 'request')} ended in an error"
    text = (
        f"The run of {one.subject} is incomplete: {cause if errors else 'the judge failed'}. "
        "Its figures leave those out, and may be far off."
    )
    return one.claim("incomplete", text, evidence="error" if errors else None)


def _gate(one: Contender, gate: GateVerdict) -> Claim:
    checks = [check for check in gate.checks if check.verdict == gate.verdict]
    against = one.match.number if one.match and gate.against == one.match.model else None
    evidence: Evidence | None = "all"
    if not any(check.value is not None for check in checks):
        evidence = None
    elif gate.verdict != "passed" and gate.metric == REFUSAL_RATE:
        evidence = "refused" if any(check.value for check in checks) else "all"
    elif gate.verdict == "failed":
        evidence = "lost" if against else "wrong"
    return one.claim(
        gate.verdict,
        f"{one.model} {_VERDICTS[gate.verdict]}{one.on_task}: {gate.reason}.",
        gate=gate.gate,
        metric=gate.metric,
        against=against,
        cultures=[check.culture for check in checks if check.culture],
        probe=gate.probe,
        condition=gate.condition,
        evidence=evidence,
    )


def _lags(one: Contender) -> Iterator[Claim]:
    """Tell the cultures that lag in one sentence for each probe and condition, the worst first."""

    def cell(lag: Lag) -> tuple[str, str, str]:
        return lag.metric, lag.probe, lag.condition

    results = one.results
    for (metric, probe, condition), own in groupby(results.lagging, cell):
        lags = sorted(own, key=lambda lag: _figure(results, lag, lag.culture).value or 0)
        best = max(lags[0].behind, key=lambda name: _figure(results, lags[0], name).low or 0)
        places = in_prose(_with_value(results, lag, lag.culture) for lag in lags)
        figure = figure_words(metric) + part_words(probe, condition, results.headline)
        text = (
            f"For {one.subject}, {figure} lags in {places}, against "
            f"{_with_value(results, lags[0], best)}."
        )
        text += "".join(f" {lag.culture}: {lag.caveat}" for lag in lags if lag.caveat)
        cultures = [lag.culture for lag in lags]
        yield one.claim(
            "lag", text, cultures=cultures, probe=probe, condition=condition, evidence="wrong"
        )


def _figure(results: Results, lag: Lag, culture: str) -> Metric:
    wanted = (lag.metric, lag.probe, lag.condition, [culture])
    rows = (
        row
        for row in results.metrics
        if (row.name, row.probe, row.condition, list(row.slice.values())) == wanted
    )
    return next(
        rows, Metric(name=lag.metric, probe=lag.probe, condition=None, value=None, n=0, clusters=0)
    )


def _with_value(results: Results, lag: Lag, culture: str) -> str:
    value = _figure(results, lag, culture).value
    return f"{culture} ({amount(value, lag.metric in results.ratings)})"


def _languages(one: Contender) -> Iterator[Claim]:
    gaps = paired_language_gaps(one.results) if one.results.reference_language else []
    places = [
        f"{language_words(gap.slice['language'])} by {points(-gap.value)} points"
        for gap in gaps
        if gap.value and gap.value < 0 and gap.p is not None and gap.p < ALPHA
    ]
    if places:
        reference = language_words(one.results.reference_language or "")
        text = f"{one.subject} does worse than on the same questions in {reference}"
        yield one.claim("lag", f"{text} in {in_prose(places)}.", evidence="wrong")


def _score(one: Contender) -> Claim:
    results = one.results
    headline = results.headline
    if headline.value is None:
        return one.claim("score", f"Nothing could be scored for {one.subject}.")
    is_five_point = headline.name in results.ratings
    text = f"For {one.label}, {figure_words(headline.name)} is "
    text += f"{amount(headline.value, is_five_point)} "
    if results.complete:
        text += f"on {count(results.items, 'item')}"
    else:
        text += f"on the {headline.n:,} that could be scored"
    for row in _overall(results, CORRECTED):
        if row.condition == headline.condition:
            text += f", or {percent(row.value)} as people's verdicts correct it"
    for row in _overall(results, headline.name):
        if row.condition == "blind" != headline.condition:
            text += f", and {amount(row.value, is_five_point)} without the picture"
    text += "."
    if any(warning.kind == "not_above_baseline" for warning in results.warnings):
        text += " That is not clearly more than guessing gets."
    for name, what in (("refusal_rate", "were refused"), ("unparsed_rate", "gave no answer")):
        for row in _overall(results, name)[:1]:
            if (row.value or 0) >= _NOTABLE_SHARE:
                text += f" Of its requests, {percent(row.value)} {what}."
    return one.claim(
        "score", text, probe=headline.probe, condition=headline.condition, evidence="all"
    )


def _overall(results: Results, name: str) -> list[Metric]:
    wanted = (name, results.headline.probe)
    rows = (row for row in results.metrics if (row.name, row.probe) == wanted and not row.slice)
    return [row for row in rows if row.value is not None]


def _cautions(one: Contender) -> Iterator[Claim]:
    for warning in one.results.warnings:
        if warning.kind in _OF_THE_DATA:
            yield one.claim("caution", _OF_THE_DATA[warning.kind].format(on_task=one.on_task))
        elif warning.kind in _OF_THE_RUN:
            sentences = [part for part in warning.message.split(". ") if " --" not in part]
            yield one.claim("caution", f"{one.label}: {'. '.join(sentences).rstrip('.')}.")
