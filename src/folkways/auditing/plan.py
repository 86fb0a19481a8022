"""An audit's plan: from TOML or a dict to the config of each run."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from folkways.auditing import traits
from folkways.config.groups import CostConfig, GateConfig
from folkways.config.measuring import RunConfig
from folkways.core.errors import InputError, unknown
from folkways.core.hashing import digest
from folkways.core.paths import expand_home
from folkways.data.sisters.names import ON_THE_HUB
from folkways.data.sources import PUBLISHED
from folkways.loading.backends import provider_of
from folkways.loading.items import STARTER

EXAMPLE = files(__package__).joinpath("example.toml").read_text("utf-8")
_KEYS = [key for key in RunConfig.options() if key not in ("out", "overwrite", "dry_run", "export")]
_PATHS = ("data", "prompts", "system", "lexicon", "media_root", "human_labels")
_GATES = ("fail_under", "fail_over", "require_country")
_LONGEST_FOLDER_NAME = 80

Keywords = dict[str, Any]
"""Options of `run`, as a plan gives them and before they are checked."""


@dataclass(frozen=True)
class Plan:
    shared: Keywords
    models: list[Keywords]
    tasks: list[Keywords]
    home: Path
    """The folder that its paths start from."""

    def traits_of_runs(self) -> list[traits.Traits]:
        """The traits of each run's model, in the order of `runs_of`."""
        return traits.read_traits(self.models) * len(self.tasks)


def parse_plan(text: str, home: Path) -> Plan:
    try:
        table = tomllib.loads(text.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:  # a number or a nesting may be too large
        raise InputError(f"This is not valid TOML: {error}.") from None
    return make_plan(table, home)


def make_plan(table: Mapping[str, Any], home: Path) -> Plan:
    shared = _checked(_as_in_toml(table), ("models", "tasks"))
    CostConfig.of(max_cost=shared.get("max_cost"))  # it limits the whole, whatever each run's is
    models = _entries(shared.pop("models", None), "model", traits.KEYS)
    traits.warn_of_unused(traits.read_traits(models))
    tasks = _entries(shared.pop("tasks", None), "task")
    return Plan(shared, models, tasks, home)


def runs_of(plan: Plan, out: Path, fixed: Keywords) -> Iterator[RunConfig]:
    """Make a run for each task and model. `fixed` options override all that the plan says."""
    task_folders = _folder_names(plan.tasks, "task")
    model_folders = _folder_names(plan.models, "model")
    for task, task_folder in zip(plan.tasks, task_folders, strict=True):
        for model, model_folder in zip(plan.models, model_folders, strict=True):
            keywords = _keywords(plan, task, model, model_folder) | fixed
            try:
                yield RunConfig.of(**keywords, out=out / task_folder / model_folder)
            except InputError as error:
                raise InputError(f"{task['task']} on {model['model']}: {error}") from None


def _keywords(plan: Plan, task: Keywords, model: Keywords, model_folder: str) -> Keywords:
    """A task's options override a model's, and those the plan's. Gates add up."""
    keywords = plan.shared | _options(model) | _options(task)
    if "data" not in keywords:
        raise InputError(f'The task {task["task"]} needs data = "...".')
    # Or each model would be judged on its own server, by whatever has that name there.
    keywords.setdefault("judge_base_url", _judges_server(plan, str(keywords.get("judge"))))

    for key in _GATES:
        layers = [GateConfig.of(**{key: part.get(key)}) for part in (plan.shared, model, task)]
        keywords[key] = [gate for layer in layers for gate in getattr(layer, key)]

    labels = keywords.get("human_labels")
    if isinstance(labels, str):
        is_of_one_model = "{model}" in labels or "human_labels" in model or len(plan.models) == 1
        if not is_of_one_model:
            raise InputError('Verdicts are on one model. Write human_labels = "graded/{model}".')
        keywords["human_labels"] = labels.replace("{model}", model_folder)
    return _with_paths_from(plan.home, keywords)


def _as_in_toml(value: Any) -> Any:
    """Give a dict's values the types that a file's have, so that the same checks apply."""
    if isinstance(value, Mapping):
        return {str(key): _as_in_toml(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_as_in_toml(one) for one in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _options(entry: Keywords) -> Keywords:
    return {key: value for key, value in entry.items() if key in _KEYS}


def _entries(given: object, key: str, further: Sequence[str] = ()) -> list[Keywords]:
    """The plan's models or tasks. An entry may be a bare name."""
    if not (isinstance(given, list) and given):
        raise InputError(f"The plan needs [[{key}s]]. See `folkways audit --example`.")
    tables = [one if isinstance(one, dict) else {key: one} for one in given]
    entries = [_checked(table, ("name", *further)) for table in tables]
    if not all(isinstance(entry.get(key), str) for entry in entries):
        raise InputError(f'Each of [[{key}s]] needs {key} = "...".')
    return entries


def _checked(table: Mapping[str, Any], further: Sequence[str]) -> Keywords:
    keywords = {key.replace("-", "_"): value for key, value in table.items()}
    for key in keywords:
        if key in traits.KEYS and key not in further:
            raise InputError(f"{key} belongs under one of [[models]].")
        if key not in (*_KEYS, *further):
            raise unknown("key in the plan", key, (*further, *_KEYS))
    return keywords


def _judges_server(plan: Plan, judge: str) -> str | None:
    """As in `run`, a judge is where a model of its provider is: here, the plan's first such."""
    for model in plan.models:
        if provider_of(model["model"]) == provider_of(judge):
            url: str | None = (plan.shared | model).get("base_url")
            return url
    return None


def _folder_names(entries: Sequence[Keywords], key: str) -> list[str]:
    """Name each entry's folder. It stays when others are added, unless one is a namesake."""
    plain = [_folder_name(str(entry.get("name", entry[key]))) or key for entry in entries]
    folded = [name.casefold() for name in plain]
    # A model's traits decide nothing of its runs, so giving them moves no folder.
    entries = [{k: v for k, v in entry.items() if k not in traits.KEYS} for entry in entries]
    names = [
        name if folded.count(name.casefold()) == 1 else f"{name}-{digest(str(entry))[:6]}"
        for name, entry in zip(plain, entries, strict=True)
    ]
    if len(set(names)) < len(names):
        raise InputError(f"The plan has the same {key} twice.")
    return names


def _folder_name(text: str) -> str:
    composed = unicodedata.normalize("NFC", text)
    return re.sub(r"[^\w.]+", "-", composed).strip("-.")[-_LONGEST_FOLDER_NAME:]


def _with_paths_from(home: Path, keywords: Keywords) -> Keywords:
    located = keywords | {key: _located(home, keywords[key]) for key in _PATHS if key in keywords}
    for key in ("model", "judge"):
        spec = str(keywords.get(key))
        if home != Path() and spec.startswith(("hf/./", "hf/../")):
            folder = home / spec.removeprefix("hf/")
            located[key] = f"hf/{folder}" if home.is_absolute() else f"hf/./{folder}"
    return located


def _located(home: Path, value: object) -> object:
    if isinstance(value, list):
        return [_located(home, one) for one in value]
    if not isinstance(value, str) or value in (STARTER, *PUBLISHED) or value.startswith("hf:"):
        return value
    if value.lower() in ON_THE_HUB and not (home / value).exists():
        return value
    path = Path(value)
    with suppress(RuntimeError, ValueError):  # a ~ that names no user is part of the name
        path = expand_home(path)
    return str(home / path)
