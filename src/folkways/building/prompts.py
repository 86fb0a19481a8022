"""The wording of `build`, and `prompts`, which writes it or a task's for the user to edit."""

from importlib.resources import files
from pathlib import Path

from folkways.config.making import TRAINING_TASK
from folkways.config.measuring import PromptsConfig
from folkways.storage.guard import GuardedFile
from folkways.storage.marks import Ownership, head_of
from folkways.tasks.benchmark import load_part
from folkways.tasks.registry import benchmarks_beside, find_task

_SHARED = files(__package__).joinpath("prompts.toml").read_text("utf-8")


def recipe_prompts(task: str) -> str:
    """Join the prompts of the recipes in a task's package, so that one file translates them all."""
    recipes = [
        load_part(recipe)
        for benchmark in benchmarks_beside(task)
        for recipe in (benchmark.recipe, benchmark.training_recipe)
        if recipe
    ]
    return "\n".join(dict.fromkeys([_SHARED, *(recipe.prompts for recipe in recipes)]))


def write_prompts(config: PromptsConfig) -> None:
    is_build = config.task == "build"
    wording = recipe_prompts(TRAINING_TASK) if is_build else find_task(config.task).prompts
    GuardedFile(config.out, config.overwrite, _recognise).write(wording)


def _recognise(path: Path) -> Ownership:
    """Recognise a prompts file that has no manifest, by its first line."""
    is_ours = b"Edit or translate it, and pass it with --prompts." in head_of(path)
    return Ownership.EDITED if is_ours else Ownership.FOREIGN
