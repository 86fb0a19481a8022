"""A reply to a multiple-choice question as words, and what stands around a range of them."""

import unicodedata
from functools import cached_property

import regex

from folkways.text.grammar import Hints, grammar_for
from folkways.text.language import Kind
from folkways.text.letters import tidy_letters
from folkways.text.passage import Passage, both_ends

OPENS_MARK, CLOSES_MARK = "⟦", "⟧"
"""They replace a label's brackets, which would cut it off from a negation: "not (A)"."""

_SIGN = r"(?P<sign>[\p{L}--\p{Han}]|[0-9]{1,2})"
_WRAPPED = regex.compile(
    rf"(?:\*\*|[(\[【「『\"“«]){{1,3}} ?{_SIGN} ?(?:\*\*|[)\]】」』\"”»]){{1,3}}"
    rf"|(?<![^\s*]){_SIGN}\)",
    regex.V1,
)
_MARKUP = regex.compile(r"[*`#]|\\(?:text\w*|math\w+)|\\[()\[\]]|</?(?:b|i|p|em|strong)>")
_BLANKS = regex.compile(r"[ \t_]+")
_DINGBAT = regex.compile(r"[❶-❾➀-➈➊-➒⓵-⓽]")
# A passage takes the stop in "not A. B" for that of an initial.
_STOP_AFTER_LETTER = regex.compile(r"(?<=(?<![\w.])\p{L}⟧?)\.(?=\s)")
_SENTENCE_END = regex.compile(r"[.!?。؟।۔።]")
_BEFORE_GLOSS = regex.compile(r"[:—–-]")
_BEFORE_KOREAN_ENDING = regex.compile(r"(?<=\p{Latin}{2})(?=\p{Hangul})")
_CHOICE_WORDS: tuple[Kind, ...] = ("option_cues", "option_words", "right", "wrong")
_WORDS_AFTER_A_CUE = 5
_WORDS_TO_A_VERDICT = 6


def plain(text: str) -> str:
    """A text without its markup, and with every wrapping of a label made the same."""
    text = _DINGBAT.sub(lambda found: f"({unicodedata.digit(found[0])})", text.replace("`", ""))
    text = _WRAPPED.sub(rf"{OPENS_MARK}\g<sign>{CLOSES_MARK}", tidy_letters(text))
    text = _BLANKS.sub(" ", _MARKUP.sub("", text))
    text = _BEFORE_KOREAN_ENDING.sub(" ", text)
    return str(_STOP_AFTER_LETTER.sub("。", text).strip())


class OptionPassage(Passage):
    @classmethod
    def of(cls, text: str, hints: Hints = ()) -> "OptionPassage":
        """Keep the numbers of a list, which may be labels."""
        text = plain(both_ends(text))
        return cls(text, grammar_for(text, hints))

    @cached_property
    def is_content(self) -> list[bool]:
        """Words such as "option" and "correct" name nothing here."""
        is_minor = self._within(span for kind in _CHOICE_WORDS for span in self.spans(kind))
        return [is_content and not is_minor[at] for at, is_content in enumerate(super().is_content)]

    def is_word(self, at: int, *kinds: Kind) -> bool:
        """Whether there is a word at this place, and it is of one of these kinds."""
        return 0 <= at < len(self.words) and any(self.is_a(kind)[at] for kind in kinds)

    def holds(self, kind: Kind, start: int, end: int) -> bool:
        """Whether a range has a word of this kind, as the whole text shows it."""
        return any(self.is_a(kind)[max(start, 0) : end])

    def gaps(self, start: int, end: int) -> str:
        """All the punctuation from before one word to before another."""
        return "".join(self.gap_before(at) for at in range(start, end + 1))

    def phrase_start(self, at: int) -> int:
        return self.phrases[self.phrase_at(at)].start

    def phrase_end(self, end: int) -> int:
        """Where the phrase ends in which a range ends."""
        return self.phrases[self.phrase_at(end - 1)].end

    def is_closed(self, end: int) -> bool:
        """Whether nothing more is named in the phrase in which a range ends."""
        return not self.content(end, self.phrase_end(end))

    def opens_line(self, at: int) -> bool:
        return at == 0 or "\n" in self.gap_before(at)

    def ends_line(self, end: int) -> bool:
        return end == len(self.words) or "\n" in self.gap_before(end)

    def is_cued(self, start: int, end: int, first: int = 0) -> bool:
        """Whether "the answer is" or "the correct one is" leads up to a range, from `first` on."""
        for at in range(start, max(first, start - _WORDS_AFTER_A_CUE), -1):
            if self.content(at, start) or _SENTENCE_END.search(self.gap_before(at)):
                return False
            has_colon = ":" in self.gap_before(at)
            is_tied = has_colon or at > self.phrase_start(start)
            # "Answer B" may go on with "is a sari", so nothing may follow such a cue's option.
            is_weak_cue = is_tied and self.is_word(at - 1, "right", "option_cues")
            if at in self._cue_ends or (is_weak_cue and self._ends_statement(end)):
                return not self.is_denied(at - 1, at) or has_colon
        return False

    def verdict(self, end: int, is_item: bool = False) -> bool | None:
        """Whether the words after a range call it right or wrong.

        In a list's item, a dash or a colon may stand before them.
        """
        last = self.phrase_end(end)
        if is_item and last == end and not self.ends_line(end):
            last = self.phrase_end(end + 1)
        for at in range(end, min(last, end + _WORDS_TO_A_VERDICT)):
            if self.content(end, at) > 1:
                break
            if self.wrong[at]:
                return False
            if self.right[at]:
                return not (self.has_negation(end, last) or any(self.wrong[at:last]))
        return None

    def _ends_statement(self, end: int) -> bool:
        """Whether nothing is named after a range, and no colon or dash brings a gloss."""
        is_glossed = not self.ends_line(end) and _BEFORE_GLOSS.search(self.gap_before(end))
        return self.is_closed(end) and not is_glossed

    @cached_property
    def right(self) -> list[bool]:
        """For each word, whether it has a part in calling something right."""
        return self._touched("right")

    @cached_property
    def wrong(self) -> list[bool]:
        return self._touched("wrong")

    @cached_property
    def _cue_ends(self) -> set[int]:
        return {self.places(span)[1] for span in self.spans("answer_cues")}
