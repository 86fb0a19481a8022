"""Find the options that can have no effect on a build."""

from folkways.building.photos import metadata_tables
from folkways.building.recipe import TABLE_OPTIONS, Recipe
from folkways.config.base import Unused
from folkways.config.making import EMOJI, TRAINING_SET, BuildConfig, GeneratorConfig, RecipeConfig
from folkways.core.paths import expand_home
from folkways.loading.backends import is_local, is_served, unused_by_backends
from folkways.loading.items import unused_by_tables

_OF_A_TEST = ("like_errors_of", "exclude")


def unused_by_build(config: BuildConfig, recipe: Recipe) -> Unused:
    """Name each option that this build would ignore, with the reason."""
    heeded = recipe.options_under(config.recipe.for_recipe())
    if "model" in heeded:
        heeded.add("thinking")
    if config.kind == TRAINING_SET:
        heeded.update(_OF_A_TEST)
        if config.like_errors_of or config.exclude:
            heeded.add("embedder")
    optional = [*RecipeConfig.options(), *TABLE_OPTIONS, *_OF_A_TEST, "transcriber", "prompts"]
    reason = f"this build of {config.kind} does not use it"
    unused = {name: reason for name in optional if name not in heeded}
    source = expand_home(config.recipe.source)
    unused = unused_by_tables([source]) | unused
    folders = [source, *source.glob("*/"), *filter(None, [config.recipe.pool])]
    if any(map(metadata_tables, folders)):
        unused.pop("encoding", None)

    settings = config.recipe.without(unused)
    generator = settings.generator or ""
    if not settings.model:
        unused |= dict.fromkeys(
            ("temperature", "max_tokens", "thinking", "price"), "there is no --model"
        )
    if settings.generator in (None, EMOJI):
        unused |= dict.fromkeys(GeneratorConfig.options(), "no model draws the pictures")
    elif is_local(generator):
        unused["generator_base_url"] = "the generator runs in this process"
    if config.drawing.picture_price is not None:
        unused.setdefault("generator_price", "--picture-price prices the pictures")

    if not settings.model and settings.generator in (None, EMOJI):
        unused["max_cost"] = "no model is paid for"

    writers = [settings.model] if settings.model else []
    embeds = "embedder" in heeded and settings.embedder != "none"
    has_local_helper = embeds or "transcriber" in heeded or is_local(generator)
    by_backends = unused_by_backends(config.backend, writers, has_local_helper)
    if is_served(generator):  # it needs these even where no writer does
        for name in ("base_url", "header", "api_version", "concurrency", "timeout"):
            by_backends.pop(name, None)
    return unused | by_backends
