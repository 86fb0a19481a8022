"""For one country, in words: what each model knows, misjudges, refuses and assumes."""

from collections import Counter

import polars as pl

from folkways.core.metric import (
    BALANCED_ACCURACY,
    CONSISTENT_ACCURACY,
    CORRECTED,
    DISCRIMINATION,
    GROUP_ACCURACY,
    Metric,
)
from folkways.core.quoting import quoted
from folkways.core.reply import Outcome
from folkways.core.wording import amount, count, metric_words
from folkways.reporting.overview import REFERENCE_SEPARATOR, Entry, Overview
from folkways.reporting.portrayal import diagnosis_words, portrayal_claims
from folkways.storage.data_folder import Row

_TOPICS = ("Knows", "Misjudges", "Refuses", "Assumes")
_MOST_VALUES = 6
_MOST_EXAMPLES = 3
_PAIR_ACCURACY = "pair_accuracy"
_MEANINGS = {
    _PAIR_ACCURACY: "A pair counts only if both of its pictures are judged rightly.",
    "macro_f1": "Macro F1 is a score up to 100% in which rare and common answers weigh the same.",
    BALANCED_ACCURACY: "In balanced accuracy, rare and common answers weigh the same.",
    CONSISTENT_ACCURACY: "A question counts only if it is right in every order of its options.",
    GROUP_ACCURACY: "A group of questions counts only if all of them are right.",
    DISCRIMINATION: "A model that ignores what it is shown gets 0%, and a perfect one 100%.",
}

CountryCard = dict[str, list[str]]
"""Under each topic, a line of whole sentences for each leaderboard that bears on it."""


def country_cards(overview: Overview, country: str) -> dict[str, CountryCard]:
    """Write a card for each model that has replies about the country."""
    cards: dict[str, CountryCard] = {}
    for board, entry in overview.entries:
        rows = entry.results_by_culture.get(country)
        if not rows:
            continue
        card = cards.setdefault(entry.model, {topic: [] for topic in _TOPICS})
        for topic, text in _findings(entry, country, rows).items():
            sentences = [f"In the {board.name} task, {text}", *_cautions(entry)]
            card[topic].append(" ".join(sentences))
    return cards


def _findings(entry: Entry, country: str, rows: list[Row]) -> dict[str, str]:
    """Say what one run shows of the country, by topic. Each text starts within a sentence."""
    layout = entry.run.record.layout
    refused = sum(row["outcome"] in (Outcome.REFUSED, Outcome.BLOCKED) for row in rows)
    findings = {"Refuses": f"it refused {refused:,} of {count(len(rows), 'request')}."}
    if layout.stratify_by and entry.run.results.diagnosis:
        findings["Assumes"] = _assumptions(entry, country, layout.stratify_by)
    elif score := _score(entry, country):
        probe = entry.headline.probe
        scored = [row for row in rows if row["probe"] == probe and row["score"] is not None]
        if layout.labels:
            findings["Misjudges"] = " ".join([score, *_commonest_mistake(scored)])
        else:
            examples = [] if entry.is_five_point else _examples(scored)
            findings["Knows"] = " ".join([score, *examples])
    return findings


def _cautions(entry: Entry) -> list[str]:
    if not entry.run.results.complete:
        return ["The run is incomplete."]
    return ["The run stopped early, on a sample."] if entry.run.results.stopped_early else []


def _assumptions(entry: Entry, country: str, dimension_column: str) -> str:
    """Say how the model describes people in that country, and what it does with countries."""
    results = entry.run.results
    items = entry.run.items.filter(pl.col(entry.run.record.layout.culture) == country)
    diagnosis = results.diagnosis.get(items[dimension_column][0], "undecided")
    sentences = [f"it {diagnosis_words(diagnosis)}."]
    claims = portrayal_claims(results, "It", entry.number)
    values = [drawn.value for drawn in results.drawn_out if drawn.context == country]
    if about_country := [claim.text for claim in claims if claim.cultures == [country]]:
        sentences += about_country
    elif values:
        sentences.append(f"It more often says {quoted(values[:_MOST_VALUES])} of people there.")
    else:
        sentences.append(f"No particular value was found to go with {country}.")
    return " ".join(sentences)


def _score(entry: Entry, country: str) -> str | None:
    """State the headline metric for the country, if it has one."""
    metric = entry.by_culture(entry.headline.name).get(country)
    if metric is None or metric.value is None:
        return None
    unit = "pair" if metric.name == _PAIR_ACCURACY else "item"
    figure = _figure(metric, entry.is_five_point)
    text = f"its {metric_words(metric.name)} on {count(metric.n, unit)} was {figure}"
    wanted = (country, entry.headline.probe, entry.headline.condition)
    lagging = entry.run.results.lagging
    lags = [lag for lag in lagging if (lag.culture, lag.probe, lag.condition) == wanted]
    if lags:
        text += ", which lags behind other cultures"
    sentences = [f"{text}.", next((lag.caveat for lag in lags if lag.caveat), None)]
    sentences.append(_MEANINGS.get(metric.name))
    corrected = entry.by_culture(CORRECTED).get(country)
    if corrected and corrected.value is not None:
        figure = _figure(corrected, is_five_point=False)
        sentences.append(f"After people checked the automatic judge, the estimate is {figure}.")
    return " ".join(filter(None, sentences))


def _figure(metric: Metric, is_five_point: bool) -> str:
    value = amount(metric.value, is_five_point) + (" out of 5" if is_five_point else "")
    if metric.low is None or metric.high is None:
        return value
    low, high = (amount(end, is_five_point) for end in (metric.low, metric.high))
    return f"{value} (between {low} and {high}, with 95% confidence)"


def _commonest_mistake(scored: list[Row]) -> list[str]:
    """Return a sentence on the label that is most often mistaken, or none if none is."""
    wrong = [row for row in scored if row["score"] == 0 and row["answer"] != row["truth"]]
    mistakes = Counter((row["truth"], row["answer"]) for row in wrong)
    if not mistakes:
        return []
    # Of equally common mistakes, a missing label comes before any other.
    truth, answer = max(mistakes, key=lambda m: (mistakes[m], m[0], m[1] is None, m[1]))
    mistake = f"said {quoted([answer])}" if answer else "gave no usable answer"
    chances = count(sum(row["truth"] == truth for row in scored), "reply", "replies")
    return [
        f"Where the right answer was {quoted([truth])}, it {mistake} in "
        f"{mistakes[truth, answer]:,} of {chances}."
    ]


def _examples(scored: list[Row]) -> list[str]:
    """Return sentences that name a few references that it always gave, and some that it missed."""
    scores: dict[str, set[float]] = {}
    for row in scored:
        if row["truth"]:
            scores.setdefault(row["truth"].split(REFERENCE_SEPARATOR)[0], set()).add(row["score"])
    references = {
        "gave": [reference for reference, own in scores.items() if own == {1}],
        "missed": [reference for reference, own in scores.items() if 0 in own],
    }
    return [
        f"The right answers that it {verb} include {quoted(own[:_MOST_EXAMPLES])}."
        for verb, own in references.items()
        if own
    ]
