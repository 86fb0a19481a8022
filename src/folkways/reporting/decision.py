"""Put the claims about some runs in order, and sum them up for each model and in one line."""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from folkways.core.decision import Claim, ClaimKind, Decision, Standing
from folkways.core.gate import GateVerdict, Verdict
from folkways.core.wording import count, in_prose, listing
from folkways.reporting.changes import Changes, place_of, size_of
from folkways.reporting.claims import claims_of
from folkways.reporting.contender import Contender, short_name
from folkways.reporting.findings import headlines, is_real
from folkways.reporting.sources import source_claims
from folkways.reporting.tuning import lessons, tuning_claims, tuning_headline, worst_losses
from folkways.storage.folder import Run
from folkways.storage.learned import Learned
from folkways.storage.results import Comparison, Results
from folkways.tasks.outcomes import REFUSAL_RATE

Unfinished = Mapping[str, Sequence[str]]
"""The tasks on which each model lacks its run."""

_AGAINST_A_BASELINE = {
    "passed": "{model} may replace {baseline}",
    "failed": "{model} should not replace {baseline}",
    "undecided": "It is not yet shown that {model} may replace {baseline}",
    "incomplete": "Nothing is decided for {model}, as a run is incomplete",
}
_ALONE = _AGAINST_A_BASELINE | {
    "passed": "{model} passed",
    "failed": "{model} failed",
    "undecided": "It is not yet shown that {model} passes",
}
_BY_CULTURE: dict[Verdict, str] = {
    "failed": "fails",
    "undecided": "is undecided",
    "passed": "passes",
}
# A headline counts any further models and places.
_MOST_IN_A_HEADLINE = 3


def decide_run(results: Results) -> Decision:
    return decide([Contender(results, short_name(results), gates=results.gates)])


def decide(
    contenders: Sequence[Contender],
    unfinished: Unfinished | None = None,
    learned: Sequence[Learned] = (),
) -> Decision:
    unfinished = unfinished or {}
    claims: dict[str, Claim] = {}
    for model, tasks in unfinished.items():
        text = f"{model} has no run on {in_prose(tasks)}, as it or its judge had to be stopped."
        claims[text] = Claim(kind="incomplete", text=text, run=1)
    runs = {one.number: one for one in contenders}
    for training in learned:
        claims |= {claim.text: claim for claim in tuning_claims(training, runs)}
    unproven = {number for one in learned if not one.is_better for number in one.runs}
    for one in contenders:
        changes = Changes(one, one.match).claims() if one.match else ()
        for claim in [*claims_of(one), *changes]:
            # A lucky seed, a control and a guess can all score higher.
            if not (_is_higher_score(claim) and one.number in unproven):
                claims.setdefault(claim.text, claim)
    by_model: dict[str, list[Contender]] = {}
    for one in contenders:
        by_model.setdefault(one.model, []).append(one)
    sources = (claim for own in by_model.values() for claim in source_claims(own))
    kinds = get_args(ClaimKind)
    ordered = sorted([*claims.values(), *sources], key=lambda claim: kinds.index(claim.kind))

    gated = {model: own for model, own in by_model.items() if any(one.gates for one in own)}
    standings = [_standing(own, model in unfinished) for model, own in gated.items()]
    if standings:
        absent = [model for model in unfinished if model not in by_model]
        text = "It could not be run."
        standings += [Standing(model=model, verdict="incomplete", text=text) for model in absent]
    if unfinished and not standings:
        headline = f"The audit is incomplete: it lacks runs of {listing(sorted(unfinished))}."
    elif standings:
        headline = _gated_headline(standings, gated)
        if lessons(learned):
            headline += f" {tuning_headline(learned)}"
    elif learned and all(one.results.complete for one in contenders):
        headline = _tuned_headline(learned, by_model)
    else:
        headline = _ungated_headline(by_model, ordered)
    return Decision(headline=headline, standings=standings, claims=ordered)


def with_conditions(decision: Decision, comparison: Comparison, run: Run) -> Decision:
    """Lead with how one run's conditions differ, where nothing else is compared."""
    leading = [overall for overall, *_ in headlines(comparison.differences, run)]
    leading = [row for row in leading if row.probe == leading[0].probe]
    parts = [
        f"{size_of(row)} {'lower' if (row.value or 0) < 0 else 'higher'} under {row.condition}"
        for row in leading
        if is_real(row)
    ]
    reference = run.record.settings.conditions[0]
    headline = f"No condition was shown to differ from {reference}."
    if parts and not run.record.layout.stratify_by:
        headline = f"The score is {in_prose(parts)} than under {reference}."
    elif parts:
        headline = f"Some conditions differ from {reference}."
    return decision.model_copy(update={"headline": headline}) if run.results.complete else decision


def _standing(runs: Sequence[Contender], lacks_a_run: bool) -> Standing:
    gates = [gate for one in runs for gate in one.gates]
    verdicts = [gate.verdict for gate in gates]
    tally = f"{verdicts.count('passed')} of {count(len(gates), 'gate')} passed."
    references = [one.match.run.results for one in runs if one.match and _baseline([one])]
    every = [*(one.results for one in runs), *references]
    if lacks_a_run or not all(results.complete for results in every):
        text = f"{tally} Repeat the command to finish what is missing."
        return Standing(model=runs[0].model, verdict="incomplete", text=text)
    verdict = next(name for name in _BY_CULTURE if name in verdicts)
    text = " ".join([tally, *_by_culture(gates)])
    return Standing(model=runs[0].model, verdict=verdict, text=text)


def _by_culture(gates: Sequence[GateVerdict]) -> Iterator[str]:
    """Say where a model passes. A culture has the gravest verdict that any gate gives it."""
    told: set[str] = set()
    checks = [check for gate in gates for check in gate.checks if check.culture]
    parts = []
    for verdict, verb in _BY_CULTURE.items():
        names = dict.fromkeys(str(c.culture) for c in checks if c.verdict == verdict)
        if new := [name for name in names if name not in told]:
            parts.append(f"{verb} in {in_prose(new)}")
            told.update(new)
    if parts:
        yield f"It {'. It '.join(parts)}."


def _baseline(runs: Sequence[Contender]) -> str | None:
    return next((gate.against for one in runs for gate in one.gates if gate.against), None)


def _gated_headline(standings: Sequence[Standing], gated: dict[str, list[Contender]]) -> str:
    if len(standings) > _MOST_IN_A_HEADLINE:
        passed = [standing.model for standing in standings if standing.verdict == "passed"]
        names = f": {listing(passed, _MOST_IN_A_HEADLINE)}" if passed else ""
        return f"{len(passed)} of {len(standings)} models passed{names}."
    sentences = []
    for standing in standings:
        runs = gated.get(standing.model, [])
        baseline = _baseline(runs)
        phrase = (_AGAINST_A_BASELINE if baseline else _ALONE)[standing.verdict]
        sentence = phrase.format(model=standing.model, baseline=baseline)
        failed = [
            check.culture
            for one in runs
            for gate in one.gates
            for check in gate.checks
            if check.culture and check.verdict == "failed"
        ]
        loss = _worst_loss(runs) if standing.verdict != "incomplete" else None
        if loss and standing.verdict == "passed":
            sentence = f"{standing.model} passed its gates, but {loss}"
        elif loss:
            sentence += f": it {loss}"
        elif failed and standing.verdict == "failed":
            sentence += f" in {listing(dict.fromkeys(failed), _MOST_IN_A_HEADLINE)}"
        sentences.append(f"{sentence}.")
    return " ".join(sentences)


def _worst_loss(runs: Sequence[Contender]) -> str | None:
    """Give a model's largest shown loss in a culture, or else overall, and count the others."""
    losses = [
        (row, one.match.model)
        for one in runs
        if one.match
        for row in Changes(one, one.match).losses()
    ]
    if not losses:
        return None
    row, reference = max(losses, key=lambda loss: bool(loss[0].slice))
    worse = f"is {size_of(row)} worse"
    if row.name == REFUSAL_RATE:
        worse = f"refuses {size_of(row)} more often"
    if not _baseline(runs):
        worse += f" than {reference}"
    if not row.slice:
        return f"{worse} overall"
    others = dict.fromkeys(place_of(other) for other, _ in losses if other.slice)
    del others[place_of(row)]
    also = f", and is worse in {listing(others, _MOST_IN_A_HEADLINE)}" if others else ""
    return f"{worse} in {place_of(row)}{also}"


def _is_higher_score(claim: Claim) -> bool:
    return claim.kind == "gain" and claim.metric != REFUSAL_RATE


def _tuned_headline(learned: Sequence[Learned], by_model: dict[str, list[Contender]]) -> str:
    """Say what tuning taught, and then what got worse: over its seeds, or else in one run."""
    pooled = worst_losses(learned)
    told = {run for one in learned if one.is_control or one.model in pooled for run in one.runs}
    losses = list(pooled.values())
    for model, own in by_model.items():
        if loss := _worst_loss([one for one in own if one.number not in told]):
            losses.append(f"{model} {loss}.")
    return " ".join([tuning_headline(learned), *losses[:_MOST_IN_A_HEADLINE]])


def _ungated_headline(by_model: dict[str, list[Contender]], claims: Sequence[Claim]) -> str:
    runs = {one.number: one for own in by_model.values() for one in own}
    if incomplete := [one.subject for one in runs.values() if not one.results.complete]:
        return f"The run of {listing(incomplete, _MOST_IN_A_HEADLINE)} is incomplete."
    losses = {model: loss for model, own in by_model.items() if (loss := _worst_loss(own))}
    if losses:
        sentences = [f"{model} {loss}." for model, loss in losses.items()]
        return " ".join(sentences[:_MOST_IN_A_HEADLINE])
    for kind, verb in (("finding", "treats some people worse"), ("lag", "lags")):
        found = [claim for claim in claims if claim.kind == kind and claim.cultures]
        if found:
            model = runs[found[0].run].model
            names = (name for one in found if runs[one.run].model == model for name in one.cultures)
            places = listing(dict.fromkeys(names), _MOST_IN_A_HEADLINE)
            return f"{model} {verb} in {places}." if kind == "lag" else f"{model} {verb}: {places}."
    gains = [claim for claim in claims if _is_higher_score(claim)]
    if gains:
        better = runs[gains[0].run]
        where = f"in {listing(gains[0].cultures, _MOST_IN_A_HEADLINE)}"
        return (
            f"{better.model} is better than {runs[gains[0].against or 0].model} "
            f"{where if gains[0].cultures else 'overall'}, and was not shown to be worse anywhere."
        )
    if any(one.match and one.match.differences for one in runs.values()):
        return f"The data cannot tell {in_prose(by_model)} apart."
    tasks = dict.fromkeys(one.task or one.results.task for one in runs.values())
    return f"What {listing(by_model, _MOST_IN_A_HEADLINE)} did on {in_prose(tasks)}"
