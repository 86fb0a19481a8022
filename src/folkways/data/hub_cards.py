"""Pick a config's files from a data set's card, by the rules of the hub's library, `datasets`."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from folkways.core.errors import InputError, unknown
from folkways.data.splits import SYNONYMS, Splits, splits_by_name

_SHARDED = re.compile(r"data/([^/]+)-\d{5}-of-\d{5}[^/]*")
_GAP = "[-._ 0-9]"
_WORD_IN_A_FOLDER = rf"(.*(/|{_GAP}))?(%s)({_GAP}[^/]*)?/.*"
_WORD_IN_A_FILE = rf"(.*(/|{_GAP}))?(%s){_GAP}[^/]*"
_FORMATS_BY_RANK = (".csv", ".json", ".jsonl", ".parquet")  # the last wins a tie


@dataclass(frozen=True)
class HubConfig:
    """What a card says of one config."""

    folder: str
    """Its `data_dir`."""
    patterns: dict[str, list[str]]
    """By split, from the top of the data set. Empty where the files' names have to tell."""


def read_config(card: Path, name: str | None) -> HubConfig | None:
    """Read the named config, or the default one. None if the card does not place its files."""
    from huggingface_hub import metadata_load

    try:
        entries = (metadata_load(card) or {}).get("configs") or []
        configs = {str(entry.get("config_name", "default")): entry for entry in entries}
    except Exception:  # without a readable card, the file names tell
        return None
    if not configs:
        return None
    chosen = name or _default_config(configs)
    if chosen not in configs:
        raise unknown("config", chosen, configs)
    entry = configs[chosen]
    if not (entry.get("data_files") or entry.get("data_dir")):
        return None
    folder = str(entry.get("data_dir") or "")
    patterns = {
        split: [_plain_pattern(folder, path) for path in paths]
        for split, paths in _by_split(entry.get("data_files")).items()
    }
    return HubConfig(_plain_pattern(folder, "."), patterns)


def splits_of(config: HubConfig, tables: Sequence[Path], top: Path) -> Splits:
    """Give each of a config's splits its files, out of the `tables` under `top`."""
    if config.patterns:
        return {split: _matching(own, tables, top) for split, own in config.patterns.items()}
    folder = top / config.folder
    inside = _matching([_plain_pattern(config.folder, "**")], tables, top, any_format=True)
    splits = _by_the_librarys_names(inside, folder)
    # The library would drop a `testmini.csv`, or a `test.csv` beside a folder `train`.
    taken = {path for files in splits.values() for path in files}
    splits = splits_by_name((path for path in inside if path not in taken), folder) | splits
    return {split: _of_one_format(files) for split, files in (splits or {"train": inside}).items()}


def _default_config(configs: dict[str, Any]) -> str:
    for name, entry in configs.items():
        if name == "default" or entry.get("default"):
            return name
    if len(configs) > 1:
        raise InputError(f"This data set has several configs. Add one of :{', :'.join(configs)}.")
    return next(iter(configs))


def _by_split(files: Any) -> dict[str, list[Any]]:
    """Read any form of `data_files`. Files that are given no split are `train`."""
    if not files:
        return {}
    if isinstance(files, list) and all(isinstance(entry, dict) for entry in files):
        files = {entry.get("split"): entry.get("path") for entry in files}
    if not isinstance(files, dict):
        files = {"train": files}
    return {
        str(split): paths if isinstance(paths, list) else [paths] for split, paths in files.items()
    }


def _plain_pattern(folder: str, path: object) -> str:
    """Put a pattern under its folder, with each ** as a whole part: `**.csv` is `**/*.csv`."""
    pattern = posixpath.normpath(posixpath.join(folder, str(path)))
    pattern = re.sub(r"\*{3,}", "**", pattern)
    pattern = re.sub(r"(?<=[^/])\*\*", "*", pattern)
    return re.sub(r"\*\*(?=[^/])", "**/*", pattern)


def _matching(
    patterns: Sequence[str], tables: Sequence[Path], top: Path, any_format: bool = False
) -> list[Path]:
    from fsspec.utils import glob_translate

    matched = set()
    for pattern in patterns:
        rule = re.compile(glob_translate(pattern))
        files = []
        for path in tables:
            relative = path.relative_to(top)
            is_special = any(p.startswith("__") and p not in pattern for p in relative.parts[:-1])
            if rule.match(relative.as_posix()) and not is_special:
                files.append(path)
        matched.update(files if any_format else _of_one_format(files))
    return sorted(matched)


def _by_the_librarys_names(tables: Sequence[Path], folder: Path) -> Splits:
    """Try the names of shards, then of folders, then of files, and stop at the first that tell."""
    names = {path: path.relative_to(folder).as_posix() for path in tables}
    splits: Splits = {}
    for path, name in names.items():
        if shard := _SHARDED.fullmatch(name):
            splits.setdefault(shard[1], []).append(path)
    for rule in (_WORD_IN_A_FOLDER, _WORD_IN_A_FILE):
        if splits:
            break
        for split, words in SYNONYMS.items():
            pattern = re.compile(rule % "|".join(words))
            if files := [path for path, name in names.items() if pattern.fullmatch(name)]:
                splits[split] = files
    return splits


def _of_one_format(files: Sequence[Path]) -> list[Path]:
    """Keep the files of the commonest format, or the `metadata` that describes loose pictures."""
    metadata = [path for path in files if path.stem.lower() == "metadata"]
    others = [path for path in files if path not in metadata]
    counts = Counter(path.suffix.lower() for path in others)
    if metadata and ".parquet" not in counts:
        return metadata
    ranks = {suffix: at for at, suffix in enumerate(_FORMATS_BY_RANK)}
    best = max(counts, key=lambda suffix: (counts[suffix], ranks.get(suffix, -1)), default=None)
    return [path for path in files if path.suffix.lower() == best]
