"""Tell which split of a data set a file belongs to, and choose the split to read."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from folkways.core.errors import InputError, unknown
from folkways.core.wording import listing

SYNONYMS = {
    "test": ("test", "testing", "eval", "evaluation"),
    "validation": ("validation", "valid", "val", "dev"),
    "train": ("train", "training"),
}
"""As the hub's library has them, and each list in our order of preference."""

Splits = dict[str, list[Path]]

_STEM = "|".join(word for words in SYNONYMS.values() for word in words)
_WORD = re.compile(rf"(?:mini)?(?:{_STEM}){{1,2}}(?:mini|std|set|a|b)?|holdout|heldout")
_SHARD_OF_A_SPLIT = re.compile(r"(\w+)-\d{5}-of-\d{5}")
# `dev` is often a handful of examples for the prompt, so it is not preferred to `testmini`.
_PREFERRED = [name for name in (*SYNONYMS["test"], *SYNONYMS["validation"]) if name != "dev"]


def splits_by_name(files: Iterable[Path], folder: Path) -> Splits:
    """Group the files whose own name, or else whose folder's name, tells their split."""
    splits: Splits = {}
    for path in files:
        if split := split_of(path.relative_to(folder)):
            splits.setdefault(split, []).append(path)
    return splits


def split_of(path: Path) -> str | None:
    for part in (path.stem, *reversed(path.parent.parts)):
        if words := _split_words(part):
            shard = _SHARD_OF_A_SPLIT.match(part)
            return shard[1] if shard else "_".join(words)
    return None


def choose_split(data: str, splits: Collection[str], asked: str | None, to_train: bool) -> str:
    """Take the split that was asked for, or else the one for evaluation or for training."""
    if asked:
        if named := find_split(splits, asked):
            return named
        raise unknown(f"--split of {data},", asked, splits)
    if len(splits) == 1:
        return next(iter(splits))
    by_lower_case = {name.lower(): name for name in splits}
    for name in SYNONYMS["train"] if to_train else _PREFERRED:
        if name in by_lower_case:
            return by_lower_case[name]
    fitting = [name for name in splits if _split_words(name) and _is_training(name) == to_train]
    if len(fitting) != 1:
        raise InputError(
            f"{data} has several splits ({listing(splits, 30)}). Name one with --split."
        )
    return fitting[0]


def find_split(splits: Collection[str], asked: str) -> str | None:
    """Find a split by its name in any case, or by a synonym, as `val` is of `validation`."""
    synonyms = next((words for words in SYNONYMS.values() if asked.lower() in words), ())
    for names in ((asked.lower(),), synonyms):
        found = [split for split in splits if split.lower() in names]
        if len(found) == 1:
            return found[0]
    return None


def _split_words(name: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+", name.lower()) if _WORD.fullmatch(word)]


def _is_training(split: str) -> bool:
    return any("train" in word for word in _split_words(split))
