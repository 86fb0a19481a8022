"""Find the table files that a DATA argument names: a file, a frame, a folder or a hub data set."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from folkways.core.errors import InputError, unknown
from folkways.core.paths import expand_home
from folkways.core.problem import Problem
from folkways.core.wording import listing, shorten
from folkways.data.folders import find_files
from folkways.data.frames import held_frame
from folkways.data.hub_cards import HubConfig, read_config, splits_of
from folkways.data.outputs import is_built_set, is_export
from folkways.data.shards import require_every_shard, tables_of
from folkways.data.sisters import marvl
from folkways.data.sisters.names import ON_THE_HUB
from folkways.data.splits import choose_split, find_split, split_of, splits_by_name
from folkways.data.tables.read import TABLE_SUFFIXES

PUBLISHED = {"culturalvqa": "hf:mair-lab/CulturalVQA"} | {
    f"cultural-counterfactuals:{config}": f"hf:thoughtworks/CulturalCounterfactuals:{config}"
    for config in ("religion", "nationality", "socioeconomic")
}

_HUB_NAME = re.compile(r"hf:(?P<repo>[\w.-]+/[\w.-]+)(?::(?P<config>[^@]+))?(?:@(?P<revision>.+))?")
_CARD = "README.md"
_NOT_DATA = ("config", "dataset_dict", "dataset_info", "dataset_infos", "state")


@dataclass(frozen=True)
class Source:
    """The files of one table, and where they came from."""

    name: str
    files: list[Path]
    root: Path | None = None
    """The folder of a downloaded data set, outside which it may name no file."""
    revision: str | None = None
    is_starter: bool = False
    split: str | None = None
    """None for a table that was not chosen as a split."""
    warnings: tuple[Problem, ...] = ()
    """What was chosen, where there was a choice."""
    may_have_subtitles: bool = False
    may_fetch: bool = False
    """Whether its URLs are fetched without --allow-urls, as those of a named benchmark are."""

    @property
    def folder(self) -> Path | None:
        """Where its data card would lie. A frame has none, whatever the working directory holds."""
        return None if held_frame(self.name) else self.files[0].parent


@dataclass(frozen=True)
class _Wanted:
    """What the user asked for."""

    name: str
    split: str | None
    to_train: bool
    is_tables_only: bool = False


def find_source(data: str, split: str | None = None, to_train: bool = False) -> Source:
    """Resolve a DATA argument to its files, downloading a hub data set if need be.

    Of several splits it takes `split`, or else the one for evaluation or, `to_train`, for training.
    """
    if not data:  # as from a shell's unset variable. It must not pass for the current folder
        raise InputError("DATA is empty. Name a table, or a folder that holds one.")
    path = expand_home(data)
    if held_frame(data) or path.is_file():
        return Source(data, [path])
    name = PUBLISHED.get(data.lower(), data)
    if name.startswith("hf:"):
        return _from_hub(_Wanted(name, split, to_train))
    if path.is_dir():
        return _from_folder(_Wanted(data, split, to_train), path)
    if data.lower() in ON_THE_HUB:
        return _by_name(data.lower(), split)
    raise InputError(
        f"{data}: no such file or folder. DATA is a table, a folder that holds one, "
        f"hf:ORG/NAME, starter or {', '.join([*PUBLISHED, *ON_THE_HUB])}."
    )


def _by_name(name: str, split: str | None) -> Source:
    """Read a sister benchmark, whose configs and splits together make one table."""
    hub = ON_THE_HUB[name]
    splits = [split] if split else hub.splits
    parts = [
        _from_hub(_Wanted(config, one, to_train=False, is_tables_only=hub.has_urls))
        for config in hub.configs
        for one in splits
    ]
    files = [path for part in parts for path in part.files]
    return replace(parts[0], name=name, files=files, may_fetch=hub.has_urls)


def _from_folder(wanted: _Wanted, folder: Path) -> Source:
    tables = _tables_in(folder)
    if not wanted.split and (files := marvl.files_among(tables)):
        return Source(wanted.name, files)
    config = None
    if (folder / _CARD).is_file() and not is_built_set(folder):  # a copy of a hub data set
        with suppress(InputError):  # a folder's config cannot be named, so its files have to tell
            config = read_config(folder / _CARD, None)
    if config and any(splits_of(config, tables, folder).values()):
        return _by_card(wanted, config, tables, folder)
    return _by_names(wanted, tables, folder)


def _tables_in(folder: Path, follows_links: bool = True) -> list[Path]:
    """List a folder's tables. What we wrote there, or what is linked, does not rival its own."""
    own = []
    others = []
    for path, is_linked, is_built in find_files(folder, TABLE_SUFFIXES):
        is_about_the_set = path.stem in _NOT_DATA and path.suffix == ".json"
        if is_about_the_set or (is_linked and not follows_links):
            continue
        is_a_split = split_of(path.relative_to(folder)) is not None
        if is_export(path) or ((is_linked or is_built) and not is_a_split):
            others.append(path)
        else:
            own.append(path)
    return own or others


def _by_card(wanted: _Wanted, config: HubConfig, tables: list[Path], folder: Path) -> Source:
    splits = splits_of(config, tables, folder)
    split = choose_split(wanted.name, splits, wanted.split, wanted.to_train)
    files = splits[split]
    patterns = config.patterns.get(split, [f"{config.folder}/**"])
    if not files:
        raise InputError(
            f"{wanted.name} holds no table where its card puts the split {split} "
            f"({listing(patterns)}). Tables end in {listing(TABLE_SUFFIXES)}."
        )
    if any("*" in pattern for pattern in patterns):  # a card may name some shards on purpose
        require_every_shard(wanted.name, files)
    others = [name for name in splits if name != split]
    return Source(wanted.name, files, split=split, warnings=_say_which(wanted, split, others))


def _by_names(wanted: _Wanted, tables: list[Path], folder: Path) -> Source:
    """Choose by the names of the files and of their folders."""
    if not tables:
        raise InputError(
            f"{wanted.name} holds no table. Add a metadata.csv, or name the table's file."
        )
    splits = splits_by_name(tables, folder)
    loose = [path for path in tables if not split_of(path.relative_to(folder))]
    if wanted.split:
        split = find_split(splits, wanted.split)
        files = splits[split] if split else _called(wanted.split, tables, folder)
        if not files:
            raise unknown(
                f"--split of {wanted.name},", wanted.split, splits or _names(loose, folder)
            )
        return Source(wanted.name, _one_table(wanted, files, folder), split=split or wanted.split)

    # Beside a table of no split, one word in another's name does not make that one the data.
    has_splits = len(splits) > 1 or any(map(_metadata, splits.values()))
    if _metadata(loose) or (loose and not has_splits):
        files = _one_table(wanted, tables, folder)
        taken = listing(_names(files, folder))
        return Source(wanted.name, files, warnings=_say_which(wanted, taken, list(splits)))
    split = choose_split(wanted.name, splits, None, wanted.to_train)
    others = [*(name for name in splits if name != split), *_names(loose, folder)]
    files = _one_table(wanted, splits[split], folder)
    return Source(wanted.name, files, split=split, warnings=_say_which(wanted, split, others))


def _called(name: str, tables: list[Path], folder: Path) -> list[Path]:
    """Find the tables that have this name, or lie in a folder of this name."""
    files = []
    for table, shards in tables_of(tables).items():
        parts = (table.stem, *table.relative_to(folder).parent.parts)
        if name.lower() in map(str.lower, parts):
            files += shards
    return files


def _one_table(wanted: _Wanted, files: list[Path], folder: Path) -> list[Path]:
    tables = tables_of(_metadata(files) or files)
    if len(tables) > 1:
        raise InputError(
            f"{wanted.name} holds several tables ({listing(_names(list(tables), folder))}). "
            "Name the one to use, by its path or with --split."
        )
    [shards] = tables.values()
    require_every_shard(wanted.name, shards)
    return shards


def _metadata(files: list[Path]) -> list[Path]:
    return [path for path in files if path.stem.lower() == "metadata"]


def _names(files: list[Path], folder: Path) -> list[str]:
    return [table.relative_to(folder).as_posix() for table in tables_of(files)]


def _say_which(wanted: _Wanted, taken: str, others: list[str]) -> tuple[Problem, ...]:
    if wanted.split or not others:
        return ()
    message = (
        f"Of {wanted.name}, {taken} was read, and not {listing(others)}. Name a split with --split."
    )
    return (Problem(kind="split", message=message),)


def _from_hub(wanted: _Wanted) -> Source:
    parts = _HUB_NAME.fullmatch(wanted.name)
    if not parts:
        raise InputError(f"Cannot read '{wanted.name}'. Write hf:ORG/NAME[:CONFIG][@REVISION].")
    folder = _download(parts["repo"], parts["revision"], [_CARD])
    config = read_config(folder / _CARD, parts["config"])
    folder = _download(parts["repo"], parts["revision"], _files_needed(wanted, config))
    tables = _tables_in(folder, follows_links=False)
    if config:
        source = _by_card(wanted, config, tables, folder)
    else:
        if name := parts["config"]:
            homes = (folder / name, folder / "data" / name)
            tables = [path for path in tables if any(map(path.is_relative_to, homes))]
        source = _by_names(wanted, tables, folder)
    return replace(source, root=folder, revision=folder.name)


def _files_needed(wanted: _Wanted, config: HubConfig | None) -> list[str] | None:
    """None is all: unless the table holds its pictures, they may lie anywhere in the data set."""
    if not (config and config.patterns):
        return None
    split = choose_split(wanted.name, config.patterns, wanted.split, wanted.to_train)
    patterns = config.patterns[split]
    holds_pictures = all(pattern.endswith(("-*", ".parquet")) for pattern in patterns)
    if not (holds_pictures or wanted.is_tables_only):
        return None
    # In a download's patterns, * crosses folders and **/ needs one.
    return [pattern.replace("**/", "*") for pattern in patterns]


def _download(repo: str, revision: str | None, patterns: list[str] | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            repo, repo_type="dataset", revision=revision, allow_patterns=patterns
        )
    except Exception as error:  # the hub's errors have no common base
        raise InputError(
            f"Cannot get the data set {repo} ({shorten(str(error), 160)}). Check its name and "
            "your connection. A gated or private one needs `hf auth login`."
        ) from error
    return Path(folder)
