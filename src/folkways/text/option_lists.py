"""Find the options that a reply only lists: in a hedge, in an echo, or while it weighs each."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import regex

from folkways.text.option_mentions import Mention
from folkways.text.option_passage import OptionPassage

_FURTHEST_ALTERNATIVE = 10
_AFTER_HEAD = regex.compile(r"[.。⟧:、]| [-–—] ")
_STOP = regex.compile(r"[.。!?؟;\n]")
_BLANK_LINE = regex.compile(r"\n\s*\n")
_HEADING_END = regex.compile(r":\s*\n")


def alternatives(
    passage: OptionPassage, mentions: Sequence[Mention], denied: Collection[Mention]
) -> set[Mention]:
    """The mentions in "A or B", "A, B, C" and the like."""
    listed: set[Mention] = set()
    for one, other in reversed(list(pairwise(mentions))):
        if one.label == other.label or one in denied or other in denied:
            continue
        if _are_joined(passage, one, other, other in listed):
            listed |= {one, other}
    # In "A or B, a kimono" the last mention only repeats the one before it.
    for one, other in pairwise(mentions):
        if one in listed and one.label == other.label and other.start - one.end < 2:
            listed.add(other)
    return listed


def denied_together(
    passage: OptionPassage, mentions: Sequence[Mention], denied: Collection[Mention]
) -> set[Mention]:
    """The mentions that share a denial, as in "A and C are wrong" or "not A, C or D"."""
    runs: list[list[Mention]] = []
    for one in mentions:
        if runs and _is_next_in_series(passage, runs[-1][-1], one):
            runs[-1].append(one)
        else:
            runs.append([one])
    shared: set[Mention] = set()
    for run in runs:
        if len(run) < 2 or not (run[0] in denied or run[-1] in denied):
            continue
        # With a comma alone, "not A, B" makes a choice.
        if "," not in passage.gaps(run[-2].end, run[-1].start) or len(run) > 2:
            shared.update(run)
    return shared


def _is_next_in_series(passage: OptionPassage, one: Mention, other: Mention) -> bool:
    between = range(one.end, other.start)
    if not all(passage.is_word(at, "and", "or", "articles") for at in between):
        return False
    is_stated = passage.is_cued(one.start, one.end)
    return not (is_stated or passage.gaps(one.end, other.start).strip(" ,、،/⟦⟧"))


def _are_joined(passage: OptionPassage, one: Mention, other: Mention, goes_on: bool) -> bool:
    start, end = one.end, other.start
    if end - start > _FURTHEST_ALTERNATIVE or passage.holds("corrections", start, end):
        return False
    gaps = passage.gaps(start, end)
    for at in range(start, end):
        if passage.is_word(at, "or") and not passage.content(at + 1, end):
            return True
    is_plain = not gaps.strip(" ⟦⟧")
    if passage.content(start, end):
        # The one word between two labels may be the "or" of a language without a file.
        return end - start == 1 and is_plain and one.has_sign and other.has_sign
    if passage.holds("but", start, end) or passage.is_cued(other.start, other.end, start):
        return False
    if is_plain and passage.holds("and", start, end):
        return True
    is_hedged = passage.holds("hedges", start, end) and not _BLANK_LINE.search(gaps)
    if _STOP.search(gaps) and not is_hedged and (end > start or one.has_sign != other.has_sign):
        return False
    return goes_on or passage.is_closed(other.end)


def item_lists(passage: OptionPassage, mentions: Sequence[Mention]) -> list[list[Mention]]:
    """The runs of labels that each head an item, as in "1. Sari 2. Kimono 3. Hanbok"."""
    heads = [one for one in mentions if _is_head(passage, one)]
    of_lines: list[list[Mention]] = []
    for head in (one for one in heads if passage.opens_line(one.start)):
        if of_lines and _is_next_item(passage, of_lines[-1], head):
            of_lines[-1].append(head)
        else:
            of_lines.append([head])
    in_lines: list[list[Mention]] = []
    for head in heads:
        if in_lines and _is_next_in_line(passage, in_lines[-1][-1], head):
            in_lines[-1].append(head)
        else:
            in_lines.append([head])
    lists = [run for run in of_lines if len(run) > 1]
    return lists + [run for run in in_lines if _is_list_in_line(passage, run)]


def end_of_items(passage: OptionPassage, heads: Sequence[Mention]) -> int:
    """Where the last item ends. It is taken to have the shape of the one before it."""
    before, last = heads[-2:]
    lines = _lines(passage, before, last)
    for at in range(last.end, len(passage.words)):
        gap = passage.gap_before(at)
        if _BLANK_LINE.search(gap) if lines > 1 else "\n" in gap:
            return at
        if lines == 0 and _STOP.search(gap) and at > last.start + 1:
            return at
    return len(passage.words)


def _is_head(passage: OptionPassage, one: Mention) -> bool:
    is_set_off = one.is_marked or passage.ends_line(one.end)
    return one.has_sign and (is_set_off or bool(_AFTER_HEAD.match(passage.gap_before(one.end))))


def _is_next_item(passage: OptionPassage, run: Sequence[Mention], head: Mention) -> bool:
    last = run[-1]
    gap = passage.gap_before(head.start)
    if head.label and any(one.label == head.label for one in run):
        return False
    if _rank(head) == _rank(last) + 1 and head.start == len(passage.words) - 1:
        return True  # the reply broke off at the next item's label
    if not _look_alike(passage, last, head):
        return False
    if _lines(passage, last, head) == 1:
        return not _BLANK_LINE.search(gap) or _rank(head) > _rank(last)
    # After "The other options:" a new list starts.
    return _rank(head) == _rank(last) + 1 and not _HEADING_END.search(gap)


def _is_next_in_line(passage: OptionPassage, last: Mention, head: Mention) -> bool:
    is_next = _rank(head) == _rank(last) + 1 and not _lines(passage, last, head)
    return is_next and (passage.ends_line(head.end) or _look_alike(passage, last, head))


def _is_list_in_line(passage: OptionPassage, run: Sequence[Mention]) -> bool:
    """Two are a list only if each opens a sentence, unlike "1. Sari, not 2. Kimono"."""
    if len(run) == 2:
        is_first = passage.phrase_start(run[0].start) == run[0].start
        return is_first and bool(_STOP.search(passage.gap_before(run[1].start)))
    return len(run) > 2


def _look_alike(passage: OptionPassage, one: Mention, other: Mention) -> bool:
    """A bare label, "1. Sari" and "Option 2" belong to different lists."""
    shapes = {
        (_is_bare(passage, head), passage.is_word(head.start, "option_words"))
        for head in (one, other)
    }
    return len(shapes) == 1


def _is_bare(passage: OptionPassage, one: Mention) -> bool:
    return one.end - one.start == 1 and passage.ends_line(one.end)


def _lines(passage: OptionPassage, one: Mention, other: Mention) -> int:
    return sum(passage.opens_line(at) for at in range(one.end, other.start + 1))


def _rank(one: Mention) -> int:
    label = one.label or "0"
    return int(label) if label.isdigit() else ord(label)
