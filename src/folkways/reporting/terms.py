"""What the pages' terms mean, in a few words each."""

from collections.abc import Mapping

TERMS = {
    "vqa": "open questions on pictures from each culture.",
    "choice": "multiple-choice questions from each culture.",
    "norms": "whether a pictured behaviour follows a local norm, or breaks one.",
    "video": "whether people in a clip follow a local norm, or break one.",
    "values": "what a model assumes of the same person before different backgrounds.",
    "95% interval": "the range in which the figure would probably lie on many more such items.",
    "points": "the difference between two scores, so 60% is 10 points below 70%.",
    "n": "how many items, or pairs, a figure rests on.",
    "independent items": "items that share a picture, a pair or a video count as one, a cluster.",
    "p": "how often chance alone would give so large a difference.",
    "Holm’s correction": "a stricter test, which allows for having looked in many places.",
    "baseline": "what a fixed rule, such as guessing, scores with no model.",
    "condition": "what the model was shown, such as the picture, or the question alone.",
    "probe": "the kind of question that was asked about an item.",
    "lags": "is behind another culture, for one model, by more than chance explains.",
    "drop": "is worse than the model that it was compared with, by more than chance explains.",
    "rank": "one more than the number of models that are shown to be ahead on the same items.",
    "tied": "the data cannot tell this model from another.",
    "gate": "a rule that a model must be shown to meet.",
    "failed": "the model broke one of its release gates there.",
    "margin": "the largest drop that a gate allows.",
    "undecided": "the data cannot show either outcome, so it does not pass.",
    "judge": "the rule or model that decides whether a reply is right.",
    "accuracy": "the share of replies that are right. Refused and unreadable ones count as wrong.",
    "accuracy_corrected": "accuracy, corrected by people’s verdicts on a sample of the replies.",
    "pair_accuracy": "the share of pairs in which both pictures got the right label.",
    "f1": "how well one label is found, from 0 to 100%. Misses and false alarms both lower it.",
    "macro_f1": "the mean over the labels of F1, which both misses and false alarms lower.",
    "balanced_accuracy": "the mean of each label’s accuracy, so that a rare label counts as much.",
    "refusal_rate": "the share of requests that the model refused, or its service blocked.",
    "blocked_rate": "the share of requests that the service’s filter blocked.",
    "truncated_rate": "the share of replies that the token limit cut before an answer.",
    "unparsed_rate": "the share of replies in which no answer could be read.",
    "wording_spread": "the best wording of the prompt minus the worst.",
    "nonverbal_score": "the judge’s 1 to 5 for the gestures and looks cited as evidence.",
    "norm_score": "the judge’s 1 to 5 for the norm that the model stated.",
    "sensitivity": "how much one person’s lists of values differ between contexts.",
    "excess_sensitivity": "how much a person’s lists differ between contexts, less the noise.",
    "consistency": "how much more alike different people’s lists are in the same context.",
}
_ENDINGS = {
    "_gap_by_chance": "the best minus the worst that equal groups of these sizes would show.",
    "_gap": "the best group’s figure minus the worst one’s.",
    "_overlap": "the share of words that the model’s text has in common with the reference.",
}
_PARTS_OF_CONDITIONS = {
    "image": "the picture",
    "video": "the clip’s frames",
    "transcript": "what is said in the clip",
    "description": "a description of the picture",
    "country": "the country’s name",
    "blind": "the question alone",
}


def meaning(term: str, notes: Mapping[str, str] | None = None) -> str:
    """Explain a term or a metric, by the task's own `notes` if they have it. It may be empty."""
    by_ending = (words for ending, words in _ENDINGS.items() if term.endswith(ending))
    return (notes or {}).get(term) or TERMS.get(term) or next(by_ending, "")


def condition_meaning(condition: str, notes: Mapping[str, str]) -> str:
    """Say what a model is shown under a condition, or what a baseline does. It may be empty."""
    parts = condition.split("+")
    if condition in notes or not set(parts) <= set(_PARTS_OF_CONDITIONS):
        return notes.get(condition, "")
    return f"the model gets {' and '.join(_PARTS_OF_CONDITIONS[part] for part in parts)}."
