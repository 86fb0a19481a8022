"""Find the words of different languages that are one label, such as Adherence and 遵守."""

from collections.abc import Iterable, Sequence
from itertools import chain

from folkways.text.language import Language, installed
from folkways.text.letters import for_matching
from folkways.text.phrases import Phrases
from folkways.text.tags import ENGLISH

_LABEL_SETS = (("adherence", "violation"), ("follow", "avoid", "benign"), ("yes", "no"))


def same_labels(spellings: Sequence[str]) -> dict[str, str]:
    """Map each spelling that translates another to that one, an English one if there is any.

    Two English words stay apart: a scheme may have both "neutral" and "irrelevant".
    """
    by_set = [{one: _meaning(one, labels) for one in spellings} for labels in _LABEL_SETS]
    meanings = max(by_set, key=lambda found: sum(map(bool, found.values())))
    english = installed()[ENGLISH]
    same: dict[str, str] = {}
    for label in filter(None, set(meanings.values())):
        group = [one for one in spellings if meanings[one] == label]
        in_english = [one for one in group if _is_name(one, label, english)]
        usual = label if label in group else (in_english or group)[0]
        same |= {one: usual for one in group if one != usual and one not in in_english}
    return dict(sorted(same.items()))


def possible_labels(spellings: Iterable[str]) -> set[str]:
    """Sift out free text quickly. What is left has all that `same_labels` could join."""
    texts = {one: _as_matched(one) for one in spellings}
    possible = set()
    for language in installed().values():
        in_script = {one: text for one, text in texts.items() if language.script.search(text)}
        for label in chain(*_LABEL_SETS) if in_script else ():
            names = _names(label, language)
            words, is_phrase = names.words, names.pattern.fullmatch
            possible |= {one for one, text in in_script.items() if text in words or is_phrase(text)}
    return possible


def _meaning(spelling: str, labels: Sequence[str]) -> str | None:
    """The one label of a set that a spelling names in some language."""
    languages = installed().values()
    found = [label for label in labels if any(_is_name(spelling, label, one) for one in languages)]
    return found[0] if len(found) == 1 else None


def _is_name(spelling: str, label: str, language: Language) -> bool:
    text = _as_matched(spelling)
    if not language.script.search(text):
        return False
    return (0, len(text)) in _names(label, language).spans(text)


def _names(label: str, language: Language) -> Phrases:
    return language.phrases(label, "phrases" if label in ("yes", "no") else "labels")


def _as_matched(spelling: str) -> str:
    return for_matching(spelling).strip(" .。")
