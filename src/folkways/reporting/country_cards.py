"""For one country, in words: what each model knows, misjudges, refuses and assumes."""

from collections import Counter

import polars as pl

from folkways.core.metric import CORRECTED
from folkways.core.reply import Outcome
from folkways.core.wording import listing, metric_words, shorten
from folkways.reporting.overview import REFERENCE_SEPARATOR, Entry, Overview
from folkways.storage.data_folder import Row

_TOPICS = ("Knows", "Misjudges", "Refuses", "Assumes")
_MOST_VALUES = 6
_MOST_EXAMPLES = 3
_LONGEST_EXAMPLE = 30

CountryCard = dict[str, list[str]]
"""Under each topic, a line for each leaderboard that bears on it."""


def country_cards(overview: Overview, country: str) -> dict[str, CountryCard]:
    """Write a card for each model that has replies about the country."""
    cards: dict[str, CountryCard] = {}
    for board, entry in overview.entries:
        rows = entry.results_by_culture.get(country)
        if not rows:
            continue
        card = cards.setdefault(entry.model, {topic: [] for topic in _TOPICS})
        for topic, text in _findings(entry, country, rows).items():
            card[topic].append(f"{board.name}: {text}")
    return cards


def _findings(entry: Entry, country: str, rows: list[Row]) -> dict[str, str]:
    """Say what one run shows of the country, by topic."""
    layout = entry.run.record.layout
    refused = [row for row in rows if row["outcome"] in (Outcome.REFUSED, Outcome.BLOCKED)]
    findings = {"Refuses": f"{len(refused):,} of {len(rows):,} requests."}
    if layout.stratify_by:
        findings["Assumes"] = _assumptions(entry, country, layout.stratify_by)
    elif score := _score(entry, country):
        probe = entry.headline.probe
        scored = [row for row in rows if row["probe"] == probe and row["score"] is not None]
        if layout.labels:
            findings["Misjudges"] = " ".join([score, *_commonest_mistake(scored)])
        else:
            findings["Knows"] = " ".join([score, *_examples(scored)])
    return findings


def _assumptions(entry: Entry, country: str, dimension_column: str) -> str:
    """Name the values that the model gives people in that country, with the run's diagnosis."""
    results = entry.run.results
    values = [drawn.value for drawn in results.drawn_out if drawn.context == country]
    if values:
        finding = f"gives people there {listing(values, _MOST_VALUES)} more often"
    else:
        finding = "no value was shown to go with it"

    items = entry.run.items.filter(pl.col(entry.run.record.layout.culture) == country)
    diagnoses = [
        results.diagnosis.get(dimension, "undecided").replace("_", " ")
        for dimension in items[dimension_column].unique()
    ]
    return f"{finding} (diagnosis: {listing(diagnoses)})."


def _score(entry: Entry, country: str) -> str | None:
    """State the headline metric for the country, if it has one."""
    metric = entry.by_culture(entry.headline.name).get(country)
    if metric is None or metric.value is None:
        return None
    text = f"{metric_words(metric.name)} {entry.in_words(metric)}, n = {metric.n:,}"
    if corrected := entry.by_culture(CORRECTED).get(country):
        text += f"; corrected for the judge, {entry.in_words(corrected)}"
    if entry.lags(country):
        text += ", which lags behind other cultures"
        wanted = (country, entry.headline.probe, entry.headline.condition)
        lags = entry.run.results.lagging
        caveats = (lag.caveat for lag in lags if (lag.culture, lag.probe, lag.condition) == wanted)
        if caveat := next(filter(None, caveats), None):
            return f"{text}. {caveat}"
    return f"{text}."


def _commonest_mistake(scored: list[Row]) -> list[str]:
    """Return a sentence on the label that is most often mistaken, or none if none is."""
    mistakes = Counter((row["truth"], row["answer"]) for row in scored if row["score"] == 0)
    if not mistakes:
        return []
    # Of equally common mistakes, a missing label comes before any other.
    truth, answer = max(mistakes, key=lambda m: (mistakes[m], m[0], m[1] is None, m[1]))
    times = mistakes[truth, answer]
    mistake = f"Calls {truth} {answer}" if answer else f"Gives no label to {truth}"
    chances = sum(row["truth"] == truth for row in scored)
    return [f"{mistake} in {times:,} of {chances:,} such replies."]


def _examples(scored: list[Row]) -> list[str]:
    """Return sentences that name a few references of the items judged right, and wrong."""
    sentences = []
    for verdict, score in (("right", 1), ("wrong", 0)):
        truths = dict.fromkeys(row["truth"] for row in scored if row["score"] == score)
        first_references = [truth.split(REFERENCE_SEPARATOR)[0] for truth in truths if truth]
        examples = [shorten(reference, _LONGEST_EXAMPLE) for reference in first_references]
        if examples:
            sentences.append(f"Judged {verdict}: {listing(examples, _MOST_EXAMPLES)}.")
    return sentences
