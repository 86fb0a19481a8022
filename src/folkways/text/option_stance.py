"""Tell an answer that a reply asserts from one that it only supposes, reports or rejects."""

from folkways.text.language import Kind
from folkways.text.option_mentions import Mention
from folkways.text.option_passage import OptionPassage

_CUES: tuple[Kind, ...] = ("answer_cues", "option_cues", "right")
_OPENERS: tuple[Kind, ...] = ("articles", "fillers", "hedges", "corrections", "and", "yes", "no")


def is_supposed(passage: OptionPassage, one: Mention) -> bool:
    """As in "if it were Japanese, the answer would be A" or "some might say the answer is A"."""
    clause = passage.clause_at(one.start)
    cue = _cue_start(passage, one)
    is_doubted = passage.holds("doubts", passage.phrase_start(cue), cue)
    return is_doubted or passage.holds("if", clause.start, clause.end)


def is_asserted(passage: OptionPassage, one: Mention) -> bool:
    """Whether its cue opens a clause, or follows a correction or "so"."""
    if is_supposed(passage, one):
        return False
    cue = _cue_start(passage, one)
    start = passage.clause_at(cue).start
    if passage.is_word(start - 1, "so") or passage.holds("corrections", start, cue):
        start = passage.phrase_start(cue)
    # One more word may stand right before the cue, as in "my answer".
    is_bare = all(passage.is_word(at, *_OPENERS) for at in range(start, cue - 1))
    return is_bare and not passage.content(start, cue)


def is_own(passage: OptionPassage, one: Mention) -> bool:
    """Whether the speaker may mean it all the same: "if I look closer", "I must say"."""
    lead = passage.words[passage.clause_at(one.start).start : one.start]
    return any(passage.folded[word.start : word.end] == "i" for word in lead)


def is_reported(passage: OptionPassage, one: Mention) -> bool:
    """Whether other words bring in its cue, as in "many think the answer is A"."""
    cue = _cue_start(passage, one)
    return cue < one.start and bool(passage.content(passage.phrase_start(cue), cue))


def is_whole_clause(passage: OptionPassage, one: Mention) -> bool:
    """Whether a clause says no more than "it is B" or "but B". A heading does not."""
    clause = passage.clause_at(one.start)
    if passage.content(clause.start, one.start) or passage.content(one.end, clause.end):
        return False
    is_led = passage.holds("function_words", clause.start, one.start)
    return is_led or passage.is_word(clause.start - 1, "but")


def is_rejected(passage: OptionPassage, one: Mention, first: int) -> bool:
    """As in "the wrong answer is A" or "I doubt it is A". The option before it ends at `first`."""
    start = passage.phrase_start(one.start)
    if ":" in passage.gap_before(start) and passage.is_word(start - 1, *_CUES):
        start = passage.phrase_start(start - 1)
    wrong = [at for at in range(max(start, first), one.start) if passage.wrong[at]]
    if not wrong or passage.content(wrong[-1] + 1, one.start):
        return False
    if first > start and not passage.holds("option_cues", first, wrong[0]):
        return False  # in "A wrong B right" the word is about A
    # Not in "if I'm not wrong it is B".
    return not any(passage.negations("not_before")[start : wrong[0]])


def _cue_start(passage: OptionPassage, one: Mention) -> int:
    """Where "answer is" starts before an option, or else where the option does."""
    start = passage.clause_at(one.start).start
    at = one.start
    while at > start and not (passage.is_word(at - 1, *_CUES) or passage.is_content[at - 1]):
        at -= 1
    if not (at > start and passage.is_word(at - 1, *_CUES)):
        return one.start
    while at > start and passage.is_word(at - 1, *_CUES):
        at -= 1
    return at
