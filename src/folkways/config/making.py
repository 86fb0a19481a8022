"""The config of `build`."""

from pathlib import Path
from typing import Any, ClassVar, Literal

from folkways.config.base import Config, group, option
from folkways.config.groups import TRANSCRIBER, BackendConfig, CostConfig, SampleConfig, TableConfig
from folkways.config.limits import MAX_SIDE, MAX_SIMILARITY, MAX_TEMPERATURE, MAX_TOKENS
from folkways.config.types import (
    Amount,
    JsonObject,
    Location,
    Name,
    Names,
    OptionalLocation,
    Prices,
    Thinking,
)

TRAINING_TASK = "norms"
"""The task that `train` and `build training` are about, unless another is named."""
TRAINING_SET = "training"
"""The kind of `build` that makes a training set."""
EMOJI = "emoji"
"""The generator that needs no model."""


class _RecipeOptions(Config):
    panel: ClassVar[str] = "Building"

    source: Name = option(
        "",
        "SOURCE",
        "What to build from: photos, a table of assertions or norms, videos or people.",
    )
    language: str | None = option(None, "NAME", "The language to draft and to ask in.")
    pool: Location | None = option(
        None, "DIR", "Pictures to retrieve from. For values, the photos of contexts."
    )
    model: str | None = option(None, "SPEC", "The model that writes the drafts, as PROVIDER/NAME.")
    generator: str | None = option(
        None, "SPEC", "What draws the pictures: emoji (the default), diffusers/NAME or openai/NAME."
    )
    method: Literal["generate", "edit", "retrieve"] | None = option(
        None, "generate|edit|retrieve", "How the pictures of norms are made."
    )
    embedder: str | None = option(
        None,
        "NAME",
        "The model that compares pictures with texts and with each other, or none. For a training "
        "set without --pool, the sentence model that compares norms.",
    )
    per_source: int = option(
        1, "N", "How many pictures for an assertion, or pairs for a norm.", ge=1, le=10_000
    )
    size: int | None = option(
        None, "N", "How many examples a training set gets.", ge=1, le=1_000_000
    )
    sample: SampleConfig = group(SampleConfig)
    temperature: float | None = option(
        None, "T", "The writer's sampling temperature.", ge=0, le=MAX_TEMPERATURE
    )
    max_tokens: int | None = option(None, "N", "The longest draft, in tokens.", ge=1, le=MAX_TOKENS)
    thinking: Thinking | None = option(
        None, "off|low|medium|high", "How much the writer thinks. Default: the model's own."
    )
    max_side: int | None = option(None, "PIXELS", "Shrink larger pictures.", ge=16, le=MAX_SIDE)
    frames: int | None = option(
        None, "N", "How many frames of a clip the writer sees, up to 1,024.", ge=1, le=1024
    )
    min_side: int = option(
        128, "PIXELS", "Drop photos with a shorter side than this.", ge=1, le=MAX_SIDE
    )
    min_similarity: float | None = option(
        None,
        "X",
        "The least similarity of a picture to its text or its context.",
        ge=-MAX_SIMILARITY,
        le=MAX_SIMILARITY,
    )
    person_similarity: float | None = option(
        None,
        "X",
        "For values: the least similarity of a picture to its person.",
        ge=-MAX_SIMILARITY,
        le=MAX_SIMILARITY,
    )
    retries: int = option(
        3, "N", "For values: further attempts at a picture that fails the checks.", ge=0, le=50
    )


class RecipeConfig(_RecipeOptions):
    """The options of `build` that decide what is made, as a recipe sees them."""

    country: str | None = option(None, "NAME", "The country, if exactly one was named.")


class RecipeChoices(_RecipeOptions):
    """The same options as the user gives them. The data card records them."""

    country: Names = option(
        [], "NAME", "A country to take from the source, or that of one that names none. Repeatable."
    )

    def for_recipe(self) -> RecipeConfig:
        only = self.country[0] if len(self.country) == 1 else None
        values: dict[str, Any] = dict(self) | {"country": only}
        return RecipeConfig.model_construct(**values)


class GeneratorConfig(Config):
    """How to reach the model that draws."""

    panel: ClassVar[str] = "Building"

    generator_base_url: str | None = option(None, "URL", "The address of the generator's server.")
    generator_options: JsonObject = option(
        {}, "JSON", "The generator's own settings, such as a size or a number of steps."
    )
    generator_price: Prices = option(None, "IN,OUT", "The generator's price for a million tokens.")
    picture_price: Amount | None = option(
        None, "AMOUNT", "The price of one picture, in place of --generator-price."
    )


class BuildConfig(Config):
    kind: str = option("", "KIND", "vqa, norms, video, values, training, or the task of a plugin.")
    out: Location = option(Path(), "DIR", "The folder for the data set.")
    overwrite: bool = option(False, "", "Replace a different data set, and edits to our files.")
    export: Location | None = option(
        None, "FILE", "Also write a training set as .jsonl chats, for another trainer."
    )
    licence: str | None = option(None, "TEXT", "The source's licence, for the data card.")
    prompts: Location | None = option(
        None, "FILE", "Your own wording, in the form that `folkways prompts build` writes."
    )
    transcriber: str = option(TRANSCRIBER, "NAME", "The Whisper model for clips without subtitles.")
    top_up: bool = option(False, "", "Reword and draw again what was refused, dropped or rejected.")
    like_errors_of: OptionalLocation = option(
        None,
        "RUN",
        "Aim a training set at the countries and kinds of norm that this run got wrong.",
    )
    exclude: Names = option(
        [], "DATA", "Keep this test set's norms and pictures out of a training set. Repeatable."
    )
    recipe: RecipeChoices = group(RecipeChoices)
    drawing: GeneratorConfig = group(GeneratorConfig)
    table: TableConfig = group(TableConfig)
    backend: BackendConfig = group(BackendConfig)
    cost: CostConfig = group(CostConfig)
