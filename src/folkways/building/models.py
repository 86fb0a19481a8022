"""Open the models that a recipe may ask, by their roles."""

from dataclasses import replace
from typing import Literal

from folkways.config.making import BuildConfig
from folkways.engine.cache import ReplyCache
from folkways.engine.cost import PicturePrice, Price
from folkways.loading.backends import as_price, model_settings, provider_of
from folkways.models import registry
from folkways.models.base import Model, ModelSettings

EMBEDDER = "google/siglip-base-patch16-224"
Role = Literal["writer", "generator", "embedder", "transcriber"]


def open_for_role(config: BuildConfig, role: Role) -> Model:
    """Open the model that the user named for a role, or else the role's default."""
    recipe = config.recipe
    settings = model_settings(config.backend, recipe.max_side)
    match role:
        case "writer":
            return registry.open_model(
                recipe.model or "", replace(settings, thinking=recipe.thinking)
            )
        case "generator":
            return registry.open_generator(recipe.generator or "", _for_generator(config, settings))
        case "embedder":
            return registry.open_picture_embedder(helper_name(config, role), settings)
        case "transcriber":
            return registry.open_transcriber(helper_name(config, role), settings)


def helper_name(config: BuildConfig, role: Role) -> str:
    """Name the embedder or the transcriber, without opening it."""
    name = config.transcriber if role == "transcriber" else config.recipe.embedder or EMBEDDER
    return name.removeprefix("hf/")


def was_used(name: str, cache: ReplyCache) -> bool:
    """Whether the cache has replies of a local model, so that opening it needs no download."""
    return any(model.endswith(name) for model in cache.counts())


def price_of_role(config: BuildConfig, role: Role) -> Price | None:
    """Return the price given for a role's model. Only a writer or a generator can have one."""
    if role == "generator" and config.drawing.picture_price is not None:
        return PicturePrice(0, 0, config.drawing.picture_price)
    prices = {"writer": config.cost.price, "generator": config.drawing.generator_price}
    return as_price(prices.get(role))


def _for_generator(config: BuildConfig, settings: ModelSettings) -> ModelSettings:
    """Adapt the writer's settings for the generator.

    The writer's gateway and its credentials serve the generator only on the same service.
    """
    writer = config.recipe.model
    generator = config.recipe.generator or ""
    is_same_service = not writer or provider_of(writer) == provider_of(generator)
    url = config.drawing.generator_base_url
    if url or not is_same_service:
        headers = {} if writer else settings.headers
        settings = replace(settings, base_url=url, headers=headers)
    return replace(settings, extra_body=config.drawing.generator_options)
