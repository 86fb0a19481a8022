"""`build`: draft a data set by a benchmark's recipe."""

from folkways.building.context import BuildContext
from folkways.building.prompts import recipe_prompts
from folkways.building.recipe import Recipe
from folkways.building.unused import unused_by_build
from folkways.config.making import EMOJI, TRAINING_SET, TRAINING_TASK, BuildConfig
from folkways.core.errors import InputError, unknown
from folkways.core.hashing import digest
from folkways.core.paths import expand_home
from folkways.core.wording import listing
from folkways.data.countries import country_name
from folkways.data.frames import held_frame
from folkways.loading.backends import is_local, open_engine
from folkways.loading.items import STARTER
from folkways.loading.tasks import load_prompts
from folkways.storage.card import Card, DataSet
from folkways.storage.data_folder import DataFolder
from folkways.storage.lock import locked
from folkways.storage.origin import Origin
from folkways.tasks.registry import find_part, task_names
from folkways.text.prompts import Prompts, language_name

_REASONS_SHOWN = 4


def build_data(config: BuildConfig) -> DataSet:
    """Run a recipe, and write its rows and their card into --out."""
    task, recipe = _find_recipe(config.kind)
    config.cost.require_price(config.drawing.generator_price)
    unused = unused_by_build(config, recipe)
    config = _with_usual_names(config.drop_unused(unused))
    _check_paths(config)
    _require_prices(config)

    prompts = load_prompts(recipe_prompts(task), config.prompts)
    card = _new_card(task, config, prompts)
    with locked(config.out):
        folder = DataFolder(
            config.out, card, config.overwrite, origin=_origin(config), unused=unused
        )
        _fill(folder, recipe, config, prompts)
    return DataSet(path=config.out, **dict(card))


def _fill(folder: DataFolder, recipe: Recipe, config: BuildConfig, prompts: Prompts) -> None:
    card = folder.card
    with open_engine(config.cost, config.out) as engine:
        context = BuildContext(config, folder, engine, prompts)
        if config.recipe.model:
            context.model("writer")  # a wrong name or key should stop the build before any work
        rows = recipe.build(context)

    card.dropped.sort(key=lambda one: (one.reason, one.what))
    if not rows and not any(one.is_error for one in card.dropped):
        reasons = (
            f"{one.what}: {one.reason}" + (f" ({one.detail})" if one.detail else "")
            for one in card.dropped
        )
        why = listing(reasons, _REASONS_SHOWN) or "Check --country"
        raise InputError(f"Nothing could be built from {config.recipe.source}. {why}.")
    folder.finish(rows)


def _origin(config: BuildConfig) -> Origin:
    source = expand_home(config.recipe.source)
    paths = [path for path in (source, config.recipe.pool) if path and path.exists()]
    origin = Origin.of(paths, config.out)
    if frame := held_frame(source):  # it lies nowhere, so only its cells say which it is
        origin.place = digest(origin.place, frame.sha256)
        origin.content = digest(origin.content, frame.sha256)
    return origin


def _find_recipe(kind: str) -> tuple[str, Recipe]:
    """Find the task that a kind of build is for, and its recipe."""
    if kind == TRAINING_SET:
        return TRAINING_TASK, find_part(TRAINING_TASK, "training_recipe")
    if kind not in task_names():
        raise unknown("kind of data set", kind, [*task_names(), TRAINING_SET])
    return kind, find_part(kind, "recipe")


def _with_usual_names(config: BuildConfig) -> BuildConfig:
    """Replace a code or another spelling of the country and the language with the usual name."""
    country = config.recipe.country
    language = config.recipe.language
    return config.updated(
        country=country and country_name(country), language=language and language_name(language)
    )


def _check_paths(config: BuildConfig) -> None:
    """Raise if the source is missing, or if an output would overwrite an input."""
    source = expand_home(config.recipe.source)
    if config.recipe.source != STARTER and not (held_frame(source) or source.exists()):
        raise InputError(f"{source}: no such file or folder.")
    inputs = [path for path in (source, config.recipe.pool) if path and path.exists()]
    if any(path.resolve().is_relative_to(config.out.resolve()) for path in inputs):
        raise InputError(
            f"--out {config.out} holds the source. Give the data set a folder of its own."
        )


def _require_prices(config: BuildConfig) -> None:
    """Raise if --max-cost is given and a served model has no price to count by."""
    if config.cost.max_cost is None:
        return
    for spec, price in (
        (config.recipe.model, config.cost.price),
        (config.recipe.generator, config.drawing.generator_price),
    ):
        if spec and spec != EMOJI and not is_local(spec) and not price:
            raise InputError(
                "--max-cost needs --price and --generator-price, for each that is a server."
            )


def _new_card(task: str, config: BuildConfig, prompts: Prompts) -> Card:
    """Start the data card. It is published, so it names files and not where they lie."""
    pool = config.recipe.pool
    names = {
        "source": expand_home(config.recipe.source).resolve().name,
        "pool": pool.resolve().name if pool else None,
    }
    settings = config.recipe.values()
    return Card(
        task=task,
        recipe={"build": config.kind, **settings, **names, "prompts": prompts.version},
        sources=[name for name in names.values() if name],
        licences=[config.licence] if config.licence else [],
    )
