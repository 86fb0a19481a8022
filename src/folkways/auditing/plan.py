"""An audit's plan: from TOML or a dict to the config of each run."""

import logging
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
from folkways.config.measuring import AuditConfig, CompareConfig, RunConfig
from folkways.core.errors import InputError, unknown
from folkways.core.hashing import digest
from folkways.core.paths import expand_home
from folkways.data.sisters.names import ON_THE_HUB
from folkways.data.sources import PUBLISHED
from folkways.loading.backends import provider_of
from folkways.loading.items import STARTER

EXAMPLE = files(__package__).joinpath("example.toml").read_text("utf-8")
_OF_THE_WHOLE = ("baseline", "summary")
_OF_THE_COMMAND = ("out", "overwrite", "dry_run", "export", "summary")
_KEYS = [key for key in RunConfig.options() if key not in _OF_THE_COMMAND]
_PATHS = ("data", "prompts", "system", "lexicon", "media_root", "human_labels")
_GATES = ("fail_under", "fail_over", "require_country")
_OF_GATED_RUNS = (*_GATES, "gate_on", "stop_early")
_NO_WORSE = "no_worse"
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
    baseline: int | None = None
    """The place among `models` of the one that the others must be no worse than."""
    summary: Path | None = None

    def names_of_models(self) -> list[str | None]:
        """The name that the plan gives each model, if any."""
        return [str(model["name"]) if "name" in model else None for model in self.models]

    def baselines_of_runs(self) -> list[int | None]:
        """The place of each run's baseline among the runs. A baseline has none."""
        return [
            None if self.baseline in (None, at) else task * len(self.models) + (self.baseline or 0)
            for task in range(len(self.tasks))
            for at in range(len(self.models))
        ]

    def no_worse_of_runs(self) -> list[list[str]]:
        """Each run's gates against the baseline. Those of the plan, model and task add up."""
        return [
            [] if at == self.baseline else _no_worse(self.shared, model, task)
            for task in self.tasks
            for at, model in enumerate(self.models)
        ]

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
    shared = _checked(_as_in_toml(table), ("models", "tasks", *_OF_THE_WHOLE))
    CostConfig.of(max_cost=shared.get("max_cost"))  # it limits the whole, whatever each run's is
    models = _entries(shared.pop("models", None), "model", traits.KEYS)
    traits.warn_of_unused(traits.read_traits(models))
    tasks = _entries(shared.pop("tasks", None), "task")
    baseline = _baseline(shared.pop("baseline", None), models)
    if baseline is None and _no_worse(shared, *models, *tasks):
        raise InputError(
            'no_worse needs baseline = "NAME" at the top, which names one of [[models]].'
        )
    summary = AuditConfig.of(summary=_located(home, shared.pop("summary", None))).summary
    return Plan(shared, models, tasks, home, baseline, summary)


def runs_of(plan: Plan, out: Path, fixed: Keywords) -> Iterator[RunConfig]:
    """Make a run for each task and model. `fixed` options override all that the plan says."""
    task_folders = _folder_names(plan.tasks, "task")
    model_folders = _folder_names(plan.models, "model")
    for task, task_folder in zip(plan.tasks, task_folders, strict=True):
        for at, (model, model_folder) in enumerate(zip(plan.models, model_folders, strict=True)):
            keywords = _keywords(plan, task, model, model_folder) | fixed
            if at == plan.baseline:
                keywords = {key: keywords[key] for key in keywords if key not in _OF_GATED_RUNS}
            try:
                yield RunConfig.of(**keywords, out=out / task_folder / model_folder)
            except InputError as error:
                raise InputError(f"{task['task']} on {model['model']}: {error}") from None


def _keywords(plan: Plan, task: Keywords, model: Keywords, model_folder: str) -> Keywords:
    """A task's options override a model's, and those the plan's. Gates add up."""
    keywords = _options(plan.shared) | _options(model) | _options(task)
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


def _no_worse(*parts: Keywords) -> list[str]:
    layers = (CompareConfig.of(no_worse=part.get(_NO_WORSE)) for part in parts)
    return [gate for layer in layers for gate in layer.no_worse]


def _baseline(given: object, models: Sequence[Keywords]) -> int | None:
    """Find the baseline among the models, by its name or else by its spec."""
    if given is None:
        return None
    names = [str(model.get("name", model["model"])) for model in models]
    specs = [model["model"] for model in models]
    wanted = str(given).strip().casefold()
    for spellings in (names, specs):
        places = [at for at, name in enumerate(spellings) if name.casefold() == wanted]
        if len(places) > 1:
            raise InputError(f"baseline: several models are {given}. Give each a name of its own.")
        if places:
            break
    else:
        raise unknown("baseline", str(given), names)
    if len(models) < 2:
        raise InputError("The plan has no model beside its baseline.")
    for key in {*_OF_GATED_RUNS, _NO_WORSE} & set(models[places[0]]):
        logging.getLogger("folkways").warning("%s has no effect: a baseline is not gated.", key)
    return places[0]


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
        if key in _OF_THE_WHOLE and key not in further:
            raise InputError(f"{key} belongs at the top of the plan, above the first [[...]].")
        if key not in (*_KEYS, _NO_WORSE, *further):
            raise unknown("key in the plan", key, (*further, _NO_WORSE, *_KEYS))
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
    left_out = (*traits.KEYS, _NO_WORSE)
    entries = [{k: v for k, v in entry.items() if k not in left_out} for entry in entries]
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
