"""Weigh the places where a reply speaks of options, and find the one that it chooses."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from folkways.text.option_lists import alternatives, denied_together, end_of_items, item_lists
from folkways.text.option_mentions import Mention
from folkways.text.option_passage import OptionPassage
from folkways.text.option_stance import (
    is_asserted,
    is_own,
    is_rejected,
    is_reported,
    is_supposed,
    is_whole_clause,
)

_QUESTION = regex.compile(r"\W{0,3}[?؟]")
_AFTER_LABEL = regex.compile(r"[.。⟧]")
_STOP = regex.compile(r"[.!\n。।۔።]")
_WORDS_TO_A_CORRECTION = 12
_WORDS_TO_A_CONCLUSION = 6
_WORDS_AFTER_BUT = 2


class Choice:
    """The rules are tried in order: a stated answer, the opening, a conclusion, and the prose."""

    def __init__(
        self, passage: OptionPassage, mentions: Sequence[Mention], are_numbers: bool, is_cut: bool
    ) -> None:
        self._passage = passage
        self._mentions = mentions
        self._are_numbers = are_numbers
        self._is_cut = is_cut
        lists = item_lists(passage, mentions)
        self._heads = {head for heads in lists for head in heads}
        items = [range(heads[0].start, end_of_items(passage, heads)) for heads in lists]
        self._in_items = {one for one in mentions if any(one.start in item for item in items)}
        # A cue reaches only the first option after it.
        self._firsts = {other: one.end for one, other in pairwise(mentions)}
        self._denied = set(filter(self._is_denied, mentions))
        unlisted = [one for one in mentions if one not in self._heads]
        self._denied |= denied_together(passage, unlisted, self._denied)
        self._listed = alternatives(passage, unlisted, self._denied)
        self._said = [one for one in mentions if not (one in self._denied or self._is_open(one))]
        self._free = [one for one in self._said if one not in self._in_items]

    def label(self) -> str | None:
        chosen = self._stated()
        chosen = self._upheld(chosen) if chosen else None
        chosen = chosen or self._opening() or self._concluded() or self._in_prose()
        chosen = self._corrected(chosen) if chosen else self._only_number()
        if not chosen or chosen in self._listed or self._is_left_open(chosen):
            return None
        return chosen.label

    def _stated(self) -> Mention | None:
        """The last option after a cue such as "Answer:", or the one that is called right."""
        passage = self._passage
        cued = list(filter(self._is_cued, self._said))
        # A cue is too weak for a mere text, or a quantity, to overrule a label.
        if firm := [one for one in cued if one.has_sign and not self._is_quantity(one)]:
            is_restated = self._is_closed(cued[-1]) and not cued[-1].has_sign
            return cued[-1] if is_restated else firm[-1]
        opening = self._opening()
        if cued and not (opening and opening.has_sign):
            texts = [one for one in cued if not one.has_sign]
            return (texts or cued)[-1]
        praised = [one for one in self._said if passage.verdict(one.end, one in self._heads)]
        if len({one.label for one in praised}) > 1:
            return Mention(praised[-1].start, praised[-1].end, None)
        return praised[-1] if praised and not opening else None

    def _upheld(self, stated: Mention) -> Mention:
        """A stated answer overrules another only if it is asserted."""
        passage = self._passage
        if not stated.label or stated in self._heads or is_asserted(passage, stated):
            return stated
        unsettled = Mention(stated.start, stated.end, None)
        answers = [one for one in self._free if one != stated and self._is_answer(one)]
        if not answers:
            return unsettled if self._is_contradicted(stated) else stated
        rival = answers[-1]
        if rival.label == stated.label:
            return stated
        is_meant = is_own(passage, stated) or passage.holds("corrections", rival.end, stated.start)
        if is_supposed(passage, stated) and not is_meant:
            return rival
        # "Many would think the answer is A, but it is B."
        turn = passage.clause_at(stated.start).end
        is_next = 0 <= rival.start - turn <= _WORDS_AFTER_BUT
        return rival if is_next and passage.is_word(turn - 1, "but") else unsettled

    def _is_contradicted(self, stated: Mention) -> bool:
        """Whether a reported answer meets "but that is wrong" or "but it shows a hanbok"."""
        passage = self._passage
        turn = passage.clause_at(stated.start).end
        if turn == len(passage.words) or not is_reported(passage, stated):
            return False
        if passage.is_word(turn, "but"):  # "However," is a clause of its own
            turn += 1
        if not passage.is_word(turn - 1, "but") or passage.is_word(turn - 1, "because"):
            return False
        end = passage.clause_at(turn).end
        named = [one for one in self._mentions if turn <= one.start < end]
        if not named:
            return any(passage.wrong[turn:end]) and not passage.content(turn, end)
        rivals = [one for one in named if one in self._free and one.label != stated.label]
        return any(self._is_closed(one) and not self._is_hedged(one) for one in rivals)

    def _is_answer(self, one: Mention) -> bool:
        """Whether it would be the reply's answer, if no other were stated."""
        passage = self._passage
        if one in self._listed or self._is_quantity(one):
            return False
        if one == self._opening():
            return one.has_sign or passage.clause_at(0).end == one.end
        if is_supposed(passage, one):
            return False
        if self._is_cued(one) or passage.verdict(one.end):
            return True
        return is_whole_clause(passage, one) and not self._is_hedged(one)

    def _is_cued(self, one: Mention) -> bool:
        first = self._firsts.get(one, 0)
        return one not in self._heads and self._passage.is_cued(one.start, one.end, first)

    def _opening(self) -> Mention | None:
        """An option that opens the reply, with punctuation after it."""
        if not self._free or self._free[0].start:
            return None
        passage = self._passage
        first = self._free[0]
        if first.has_sign and _AFTER_LABEL.match(passage.gap_before(1)):
            return first
        is_set_off = passage.phrase_end(first.end) == first.end or passage.is_word(first.end, "but")
        is_joined = passage.is_word(first.end, "and", "or")
        return first if is_set_off and not is_joined else None

    def _concluded(self) -> Mention | None:
        """The last option, if "so" leads up to it or it has the last line to itself."""
        if not self._free or self._is_cut:
            return None
        passage = self._passage
        last = self._free[-1]
        start = max(0, last.start - _WORDS_TO_A_CONCLUSION)
        is_drawn = any(
            passage.is_word(at, "so") and not passage.content(at + 1, last.start)
            for at in range(start, last.start)
        )
        is_alone = passage.opens_line(last.start) and last.end == len(passage.words)
        return last if (is_drawn or is_alone) and self._is_closed(last) else None

    def _in_prose(self) -> Mention | None:
        """The only option that is affirmed, or the one that is named before others are glossed."""
        last_word = {one.label: one for one in self._mentions}
        said = [one for one in self._free if last_word[one.label] not in self._denied]
        said = [one for one in said if not self._is_quantity(one)] or said
        if not said:
            return None
        first = said[0]
        rivals = [one for one in said if one.label != first.label]
        if self._is_cut and not self._is_settled(first):
            return None
        if not rivals:
            return first
        if first.start == 0 and self._is_quantity(first):  # "2 Tres leches, with 3 milks"
            return first
        passage = self._passage
        is_named = self._is_closed(first) and not passage.holds("thinking", 0, first.start)
        is_apart = passage.clause_at(first.start).end <= rivals[0].start
        unlisted = [one for one in rivals if one not in self._listed]
        is_glossed = not any(map(self._is_closed, unlisted))
        is_glossed = is_glossed and not any(map(self._is_hedged, rivals))
        return first if is_named and is_apart and is_glossed else None

    def _only_number(self) -> Mention | None:
        """A reply's only number is its choice even in a question or an apology."""
        numbers = [one for one in self._mentions if one.has_sign]
        denied = {one.label for one in numbers if one in self._denied}
        left = [one for one in numbers if one.label not in denied]
        has_texts = any(not one.has_sign for one in self._free)
        if not self._are_numbers or has_texts or len({one.label for one in left}) != 1:
            return None
        return None if left[0] in self._heads else left[0]

    def _corrected(self, chosen: Mention) -> Mention | None:
        """Follow "wait, it is C". A correction that is less plain leaves no choice."""
        passage = self._passage
        for one in self._mentions:
            if one.start < chosen.end or one in self._in_items:
                continue
            words = range(max(chosen.end, one.start - _WORDS_TO_A_CORRECTION), one.start)
            turns = [at for at in words if passage.is_word(at, "corrections")]
            if not turns:
                continue
            is_plain = not passage.content(turns[-1] + 1, one.start)
            if one in self._denied:
                if one.label == chosen.label and is_plain:
                    chosen = Mention(one.start, one.end, None)
            elif one.label != chosen.label and self._is_closed(one) and not self._is_open(one):
                if is_plain:
                    chosen = one
                elif one.has_sign:
                    chosen = Mention(one.start, one.end, None)
        return chosen

    def _is_denied(self, one: Mention) -> bool:
        passage = self._passage
        if passage.verdict(one.end, one in self._heads) is False:
            return True
        if is_rejected(passage, one, self._firsts.get(one, 0)):
            return True
        # A passage takes a space after Thai's opening "not" for the end of a sentence.
        is_after_not = one.start == 1 and passage.negations("not_before")[0]
        if is_after_not and passage.gap_before(1) == " ":
            return True
        return passage.is_denied(one.start, one.end)

    def _is_open(self, one: Mention) -> bool:
        """Whether it is only asked or supposed, or is what the reply says it cannot tell."""
        passage = self._passage
        start, end = passage.phrase_start(one.start), passage.phrase_end(one.end)
        if one.start == 0 and one.has_sign and passage.gap_before(one.end).strip(" ?؟"):
            return False
        is_whole = one.start == 0 and one.end == len(passage.words)
        if _QUESTION.match(passage.gap_before(end)) and not is_whole:
            return True
        if passage.leads_up_to("if", start, one.start) and not self._is_hedged(one):
            return True
        sides = ((start, one.start), (one.end, end))
        return any(
            passage.holds("refusals", *side) or passage.holds("dont_know", *side) for side in sides
        )

    def _is_hedged(self, one: Mention) -> bool:
        return self._passage.holds("hedges", self._passage.phrase_start(one.start), one.start)

    def _is_closed(self, one: Mention) -> bool:
        return self._passage.is_closed(one.end) and not self._is_quantity(one)

    def _is_quantity(self, one: Mention) -> bool:
        """Whether a number counts something, as in "3 steps"."""
        passage = self._passage
        if not (self._are_numbers and one.has_sign) or one.is_marked:
            return False
        if one.end == passage.phrase_end(one.end):
            return False
        return passage.is_word(one.end, "counters") or not passage.is_closed(one.end)

    def _is_settled(self, one: Mention) -> bool:
        """Whether a cut reply had named it in a whole sentence, and not as the first of a list."""
        passage = self._passage
        is_over = _STOP.search(passage.gap_before(passage.clause_at(one.end - 1).end))
        is_item = one.has_sign and passage.opens_line(one.start)
        is_thought = passage.holds("thinking", 0, one.start)
        return bool(is_over) and self._is_closed(one) and not (is_item or is_thought)

    def _is_left_open(self, one: Mention) -> bool:
        """Whether a reply was cut after "B or" or "B. Wait,"."""
        passage = self._passage
        last = len(passage.words) - 1
        if not self._is_cut or last < one.end or passage.content(one.end, last):
            return False
        return passage.is_word(last, "or", "corrections")
