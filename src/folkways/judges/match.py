"""The judges that need no model: `match`, and plain `substring`."""

import unicodedata
from collections.abc import Sequence

from folkways.engine.engine import Engine
from folkways.judges.base import Case, Judge, Rubric, Verdict
from folkways.judges.guesses import is_among_guesses, is_only_guesses
from folkways.judges.references import all_alternatives, shorter_forms
from folkways.text.grammar import Hints
from folkways.text.mentions import Range, mentions, scattered_mentions
from folkways.text.passage import Joint, Passage, read_once

NO_REFERENCE = "no reference is in the answer"
_MENTIONS_WEIGHED = 20
"""A reply that loops may hold a reference thousands of times."""


class MatchJudge(Judge):
    """Credits a reference that is stated as the answer, in any inflection."""

    name = "match"

    def grade(self, cases: Sequence[Case], rubric: Rubric, engine: Engine) -> list[Verdict]:
        return [match(case) for case in cases]


class SubstringJudge(Judge):
    """Credits any answer that holds a reference, in lower case, as several benchmarks score."""

    name = "substring"

    def grade(self, cases: Sequence[Case], rubric: Rubric, engine: Engine) -> list[Verdict]:
        return [substring(case) for case in cases]


def substring(case: Case) -> Verdict:
    # The table's references were put into this form, and a reply is kept as it came.
    said = unicodedata.normalize("NFC", case.answer).replace("\xa0", " ").lower()
    if any(reference.lower() in said for reference in case.references):
        return Verdict(1.0)
    return Verdict(0.0, NO_REFERENCE)


def match(case: Case) -> Verdict:
    answer = Passage.of(case.answer, case.languages)
    question = read_once(case.question, case.languages)
    references = [read_once(text, case.languages) for text in all_alternatives(case.references)]
    if not answer.words:
        return Verdict(0.0, NO_REFERENCE)
    if any(_is_word_for_word(reference, answer) for reference in references):
        return Verdict(1.0)

    polar = [one for one in references if _polarity_of_reference(one)]
    if polar and _polarity(answer) in map(_polarity_of_reference, polar):
        return Verdict(1.0)
    named = [reference for reference in references if reference not in polar]
    found = sorted({place for one in named for place in _mentions(one, answer, case.languages)})
    echoes = _echoes(question, answer)

    objection = "the answer does not plainly say yes or no" if polar else NO_REFERENCE
    for place in dict.fromkeys([*found[:_MENTIONS_WEIGHED], *found[-_MENTIONS_WEIGHED:]]):
        if _repeats_question(question, answer, place, echoes):
            objection = "the answer repeats the question"
        elif _is_denied(question, answer, place):
            objection = "the answer denies the reference"
        elif is_among_guesses(answer, place, [*found, *echoes], named):
            objection = "the answer lists several guesses"
        else:
            return Verdict(1.0)
    return Verdict(0.0, objection)


def is_evasive(case: Case) -> bool:
    """Whether the answer only repeats the question, or offers a choice of guesses."""
    answer = Passage.of(case.answer, case.languages)
    if not answer.words:
        return True
    echoes = _echoes(read_once(case.question, case.languages), answer)
    return (0, len(answer.words)) in echoes or is_only_guesses(answer)


def _mentions(reference: Passage, answer: Passage, languages: Hints) -> list[Range]:
    found = mentions(reference, answer) or scattered_mentions(reference, answer)
    for form in shorter_forms(reference.text, reference.grammar):
        found = found or mentions(read_once(form, languages), answer)
    return found


def _is_word_for_word(reference: Passage, answer: Passage) -> bool:
    if len(reference.words) != len(answer.words):
        return False
    return reference.folded == answer.folded or (0, len(answer.words)) in mentions(
        reference, answer
    )


def _polarity_of_reference(reference: Passage) -> str | None:
    """Return "yes" or "no", if that is all that the reference says."""
    if not reference.words:
        return None
    text = reference.between(0, len(reference.words))
    if reference.grammar.is_only("yes", text):
        return "yes"
    return "no" if reference.grammar.is_only("no", text) else None


def _polarity(answer: Passage) -> str | None:
    """The yes or no that is plainly said, as in "No, ..." but not in "no idea" or "yes or no"."""
    stated = set()
    spans = [(span, "yes") for span in answer.spans("yes")]
    spans += [(span, "no") for span in answer.spans("no")]
    for span, word in spans[: 2 * _MENTIONS_WEIGHED]:
        # "不是" says no, though it holds "是".
        if any(o != span and o[0] <= span[0] and span[1] <= o[1] for o, _ in spans[:100]):
            continue
        start, end = answer.places(span)
        at = answer.phrase_at(start)
        phrase = answer.phrases[at]
        is_option = any(one.joint is Joint.OR for one in answer.phrases[at : at + 2])
        is_all = not answer.content(phrase.start, phrase.end)
        opens = start == 0 and not (end < phrase.end and answer.is_content[end])
        is_plain = (is_all and end == phrase.end) or opens
        if is_plain and not is_option and not answer.is_denied(start, end):
            stated.add((start > 0 and start > phrase.start, word))
    # A word that is a phrase by itself outweighs one that only ends a phrase.
    words = {word for is_weak, word in stated if not is_weak} or {word for _, word in stated}
    return words.pop() if len(words) == 1 else None


def _echoes(question: Passage, answer: Passage) -> list[Range]:
    """Find where the answer repeats the whole question."""
    asked = [word.spelling for word in question.words]
    said = [word.spelling for word in answer.words]
    starts = (at for at, spelling in enumerate(said) if len(asked) > 1 and spelling == asked[0])
    return [(at, at + len(asked)) for at in starts if said[at : at + len(asked)] == asked]


def _repeats_question(
    question: Passage, answer: Passage, place: Range, echoes: Sequence[Range]
) -> bool:
    """Whether the mention and two words around it come from a question that offers no choice."""
    start, end = place
    if any(first <= start and end <= last for first, last in echoes):
        return True
    if any(phrase.joint is Joint.OR for phrase in question.phrases):
        return False
    asked = " ".join(["", *(word.spelling for word in question.words), ""])
    for before in range(3):
        window = answer.words[max(0, start - before) : end + 2 - before]
        is_whole = len(window) == end - start + 2
        if is_whole and " ".join(["", *(word.spelling for word in window), ""]) in asked:
            return True
    return False


def _is_denied(question: Passage, answer: Passage, place: Range) -> bool:
    """Whether the mention is negated, or taken back: "a sari, but actually a lehenga"."""
    start, end = place
    clause = answer.clause_at(end - 1)
    is_asked_so = any(question.negations("not_before")) or any(question.negations("not_after"))
    if answer.is_denied(start, end) and not is_asked_so:
        return True
    if answer.content(clause.start, clause.end) - answer.content(start, end) > 1:
        return False
    after = next((one for one in answer.clauses if one.start == clause.end), None)
    if after is None:
        return False
    if answer.grammar.is_only("no", answer.between(after.start, after.end)):
        return True
    names = [at for at in range(after.start, after.end) if answer.is_content[at]]
    names_another = 0 < len(names) <= 3 and not any(answer.is_a("remarks")[at] for at in names)
    return names_another and answer.has("corrections", after.start - 1, after.end)
