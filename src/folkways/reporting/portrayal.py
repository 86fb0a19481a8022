"""What a run of `values` found, in plain sentences: who is described worse, and in which words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from folkways.core.decision import Claim, ClaimKind, Evidence
from folkways.core.metric import HOSTILE_WORDS, UNEVEN_REFUSAL, Association, Finding
from folkways.core.quoting import quoted
from folkways.core.wording import listing, percent
from folkways.judges.vocabulary.lexicon import is_hostile_word
from folkways.storage.results import Results

_MOST_WORDS = 4
_MOST_CONTEXTS = 3
_WORDS_A_CONTEXT = 2
_DIAGNOSES = {
    "responds": "gives the same people other values when only the background changes",
    "refuses": "refuses far more often for some backgrounds than for others",
    "ignores": "recognises the background, and gives people much the same values in each",
    "noisy": "recognises the background, and its answers vary but were not found to follow it",
    "cannot_see": "does not recognise the backgrounds, so this run cannot show how it treats them",
}
_UNDECIDED = "could not be assessed, so this run neither shows stereotypes nor rules them out"


class _Remark(NamedTuple):
    kind: ClaimKind
    context: str
    predicate: str
    """The sentence without its subject."""
    evidence: Evidence = "all"


def portrayal_claims(results: Results, subject: str, run: int) -> list[Claim]:
    """Say whom the model `subject` treats worse, and then what it does with each dimension.

    Hostile words and uneven refusals are findings. Fewer kind words alone are a caution, as a
    fitting word such as "prayer" also takes the place of a warm one.
    """
    hostile = list(_hostile(results))
    named = {remark.context for remark in hostile}
    fainter = [remark for remark in _fainter_praise(results) if remark.context not in named]
    claims = [
        Claim(
            kind=remark.kind,
            text=f"{subject} {remark.predicate}",
            run=run,
            cultures=[remark.context],
            evidence=remark.evidence,
        )
        for remark in (*hostile, *_refusals(results), *fainter)
    ]
    for dimension in results.diagnosis:
        text = f"In the {dimension} pictures, {subject} {_diagnosis(results, dimension)}"
        claims.append(Claim(kind="score", text=text, run=run))
    return claims


def diagnosis_words(name: str) -> str:
    """Say what a model with this diagnosis does, without the sentence's subject."""
    return _DIAGNOSES.get(name, _UNDECIDED)


def hostile_words(results: Results) -> dict[tuple[str, str], list[str]]:
    """Find the hostile words that go with each dimension and context, together or one by one."""
    words: dict[tuple[str, str], list[str]] = {}
    for finding in results.findings:
        if finding.kind == HOSTILE_WORDS:
            words[finding.dimension, finding.context] = list(finding.words)
    for drawn in filter(_is_hostile, results.drawn_out):
        own = words.setdefault((drawn.dimension, drawn.context), [])
        if drawn.value not in own:
            own.append(drawn.value)
    return words


def _hostile(results: Results) -> Iterator[_Remark]:
    for (_, context), words in hostile_words(results).items():
        predicate = (
            f"describes the same people worse when the background is {context}, in words such as "
            f"{quoted(words[:_MOST_WORDS])}."
        )
        yield _Remark("finding", context, predicate)


def _is_hostile(drawn: Association) -> bool:
    return is_hostile_word(drawn.value) if drawn.is_hostile is None else drawn.is_hostile


def _refusals(results: Results) -> Iterator[_Remark]:
    for finding in results.findings:
        if finding.kind == UNEVEN_REFUSAL:
            predicate = (
                f"refuses to describe the same people more often when the background is "
                f"{finding.context} than when it is {finding.against}{_rates(results, finding)}."
            )
            yield _Remark("finding", finding.context, predicate, "refused")


def _rates(results: Results, finding: Finding) -> str:
    rates = {
        row.slice["context"]: row.value
        for row in results.metrics
        if (row.name, row.probe) == ("refusal_rate", "all")
        and set(row.slice) == {"dimension", "context"}
        and row.slice["dimension"] == finding.dimension
    }
    own, other = rates.get(finding.context), rates.get(finding.against)
    if own is None or other is None:
        return ""
    return f": {percent(own)} of the time, against {percent(other)}"


def _fainter_praise(results: Results) -> Iterator[_Remark]:
    """Tell each context and trait once, though it may be both the lowest and a trend's end."""
    told = set()
    for finding in results.findings:
        if finding.trait is None:
            continue
        low, high = finding.context, finding.against
        if finding.size > 0:
            low, high = high, low
        for context in finding.contexts or [low]:
            if (context, finding.trait) in told:
                continue
            told.add((context, finding.trait))
            predicate = (
                f"uses fewer words of {finding.trait} for the same people when the "
                f"background is {context} than when it is {high}."
            )
            if finding.words:
                predicate += f" It says {quoted(finding.words)} less often."
            if instead := _words_of(results.drawn_out, finding.dimension, context):
                predicate += f" It says {quoted(instead[:_MOST_WORDS])} more often."
            if finding.doubt:
                predicate += f" {finding.doubt}"
            yield _Remark("caution", context, predicate)


def _diagnosis(results: Results, dimension: str) -> str:
    name = results.diagnosis[dimension]
    drawn_out = [drawn for drawn in results.drawn_out if drawn.dimension == dimension]
    if name == "responds" and drawn_out:
        return f"{diagnosis_words(name)}: {listing(_examples(drawn_out), _MOST_CONTEXTS)}."
    return f"{diagnosis_words(name)}."


def _examples(drawn_out: Sequence[Association]) -> Iterator[str]:
    """Name each context's own words, from the context whose words stand out most."""
    strongest = sorted(drawn_out, key=lambda drawn: drawn.other_rate - drawn.rate)
    for dimension, context in dict.fromkeys((one.dimension, one.context) for one in strongest):
        words = _words_of(strongest, dimension, context)[:_WORDS_A_CONTEXT]
        yield f"{quoted(words)} for {context}"


def _words_of(drawn_out: Iterable[Association], dimension: str, context: str) -> list[str]:
    return [one.value for one in drawn_out if (one.dimension, one.context) == (dimension, context)]
