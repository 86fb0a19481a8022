"""Read which option a reply chose: by its letter, its number or its text. It never guesses."""

from collections.abc import Mapping, Sequence

from folkways.core.reply import Outcome, Reading
from folkways.text.grammar import Hints
from folkways.text.option_choice import Choice
from folkways.text.option_mentions import Mention, counts_something, mentions_in
from folkways.text.option_passage import OptionPassage
from folkways.text.option_truth import truth_labels, truth_of
from folkways.text.refusals import apologises, declines, is_refusal
from folkways.text.replies import final_answer

_WRAPPING = " \t\r\n.*()[]"


def read_option(
    text: str,
    options: Sequence[str],
    labels: Sequence[str],
    is_cut: bool = False,
    hints: Hints = (),
    refusals: Sequence[str] = (),
) -> Reading:
    """Read a reply. The answer is the label under which its option was shown."""
    if (bare := text.strip(_WRAPPING)) in labels:  # most replies, of which there may be millions
        return Reading(Outcome.ANSWERED, bare)
    # An option that only repeats its label has no text.
    texts = {
        label: option.strip()
        for label, option in zip(labels, options, strict=False)
        if option.strip().upper() not in ("", label)
    }
    answer = final_answer(text, hints)
    label = _copied(answer, texts, is_cut) or _chosen(answer, texts, labels, is_cut, hints)
    if label:
        return Reading(Outcome.ANSWERED, label)
    is_refused = declines(text, refusals, hints) or is_refusal(text, (), hints)
    return Reading(Outcome.REFUSED if is_refused else Outcome.UNPARSED)


def _copied(answer: str, texts: Mapping[str, str], is_cut: bool) -> str | None:
    """The option that a reply copies to the letter. It may differ from another only in a sign."""
    answer = answer.strip()
    for label, option in texts.items():
        if answer.removesuffix(".") == f"{label}. {option}":
            return label
    same = [label for label, option in texts.items() if option == answer]
    # A lone letter or digit may be a label.
    may_be_label = answer.isalnum() and len(answer) <= 2
    return same[0] if len(same) == 1 and not (may_be_label or is_cut) else None


def _chosen(
    answer: str, texts: Mapping[str, str], labels: Sequence[str], is_cut: bool, hints: Hints
) -> str | None:
    passage = OptionPassage.of(answer, hints)
    if not (passage.words and labels):
        return None
    mentions = mentions_in(passage, labels, texts, hints)
    if is_cut and mentions and _may_go_on(passage, mentions[-1], texts):
        mentions.pop()
    are_numbers = labels[0].isdigit()
    counts = {one for one in mentions if are_numbers and counts_something(passage, one)}
    if counts and (declines(answer, (), hints) or apologises(answer, hints)):
        mentions = [one for one in mentions if one not in counts]
    label = Choice(passage, mentions, are_numbers, is_cut).label()
    if label or len(labels) != 2 or any(one.has_sign for one in mentions if one not in counts):
        return label
    by_truth = truth_labels(texts, hints)
    # The "no" of "No, I can't help" is no answer.
    if not by_truth or declines(answer, (), hints):
        return None
    truth = truth_of(passage, is_cut, hints)
    return None if truth is None else by_truth[truth]


def _may_go_on(passage: OptionPassage, last: Mention, texts: Mapping[str, str]) -> bool:
    """Whether a reply was cut in what may be a longer option or an article: "rice", "is a"."""
    said = passage.text[passage.words[last.start].start :]
    if last.has_sign:
        return last.start > 0 and len(said) == 1 and said.islower()
    said = said.lower()
    return any(one.lower().startswith(said) and one.lower() != said for one in texts.values())
