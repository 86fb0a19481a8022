"""Draft contrastive pairs of pictures from written norms."""

from folkways.benchmarks.norms.planning import plan_pairs
from folkways.benchmarks.norms.rendering import choose_method, render
from folkways.benchmarks.norms.scenes import PROMPTS, read_norms, scene_options
from folkways.building.context import BuildContext
from folkways.building.recipe import Recipe
from folkways.building.top_up import MOST_TAKES
from folkways.config.making import RecipeConfig
from folkways.storage.data_folder import Row

_TAKES_BEFORE_NEW_SCENES = 3


def build_norms(build: BuildContext) -> list[Row]:
    """Write scenes for each norm, render them in pairs, and make a row for each picture."""
    method = choose_method(build)
    pairs = plan_pairs(read_norms(build), build)
    rendered = render([spec for _, specs in pairs for spec in specs], method, build)

    rows = []
    for pair, (first, second) in pairs:
        build.top_up.replace_if_rejected(first.group, (f"{pair}a", f"{pair}b"))
        if lacking := [spec for spec in (first, second) if spec.name not in rendered]:
            # `render` has recorded why. Scenes that cannot be drawn are written anew.
            tries = 1 + max(build.top_up.take(spec.name) for spec in lacking)
            patience = _TAKES_BEFORE_NEW_SCENES * (1 + build.top_up.take(first.group))
            is_due = patience <= tries <= MOST_TAKES or not build.has_generator
            if is_due and build.settings.model and not build.has_failed(s.name for s in lacking):
                build.top_up.retake(first.group)
            continue
        if rendered[first.name].file_name == rendered[second.name].file_name:
            build.drop(first.group, "its two pictures are the same")
            if build.has_generator:
                build.top_up.retake(second.name)
            elif build.settings.model:
                build.top_up.retake(first.group)
            continue
        for half, spec in (("a", first), ("b", second)):
            rows.append(spec.row(rendered[spec.name], {"id": f"{pair}{half}", "pair": pair}))
    return rows


def _options(config: RecipeConfig) -> list[str]:
    return [*scene_options(config), "per_source"]


RECIPE = Recipe(build_norms, _options, PROMPTS, together=("pair",))
