"""`build`: draft a data set by a benchmark's recipe."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from folkways.building.context import BuildContext
from folkways.building.held_out import HeldOut
from folkways.building.prompts import recipe_prompts
from folkways.building.recipe import Recipe
from folkways.building.run_errors import RunErrors, errors_of
from folkways.building.top_up import PROMPT_KEYS
from folkways.building.unused import unused_by_build
from folkways.config.making import EMOJI, TRAINING_SET, TRAINING_TASK, BuildConfig
from folkways.core.errors import InputError, unknown
from folkways.core.hashing import digest
from folkways.core.paths import expand_home
from folkways.core.wording import listing
from folkways.data.countries import country_name
from folkways.data.frames import held_frame
from folkways.engine.scheduler import NOT_ASKED
from folkways.loading.backends import is_local, open_engine
from folkways.loading.items import STARTER, log_warnings
from folkways.loading.tasks import load_prompts, open_task
from folkways.storage.build_plan import BuildDryRun
from folkways.storage.built_folder import BuiltFolder
from folkways.storage.card import Card, DataSet, shortfalls
from folkways.storage.data_folder import Row, culture_of
from folkways.storage.folder import read_run
from folkways.storage.lock import locked
from folkways.storage.origin import Origin
from folkways.storage.review import id_of, reviewed
from folkways.tasks.registry import find_part, task_names
from folkways.text.prompts import Prompts
from folkways.text.tags import language_name

_REASONS_SHOWN = 4
_HASH_LENGTH = 16


def build_data(config: BuildConfig) -> DataSet:
    """Run a recipe, and write its rows and their card into --out."""
    with _opened(config) as (recipe, context):
        folder = context.folder
        card = folder.card
        built, topped_up = _run_rounds(recipe, context)
        card.dropped.sort(key=lambda one: (one.reason, one.what))
        for one in card.dropped:
            one.culture = context.targets.culture(one.what) or context.settings.country
        _require_rows(built, card, config)
        rows = folder.merge(built, recipe.together)
        edited = folder.ledger.rewritten()
        card.yields = context.targets.yields(built, rows, card.dropped, topped_up, edited)
        context.close()
        folder.save(rows, context.answered)
    log_warnings(list(shortfalls(card.yields)))
    return DataSet(path=config.out, **dict(card))


def forecast_build(config: BuildConfig) -> BuildDryRun:
    """Run a recipe on cached and made-up replies, and count what it asks for."""
    with _opened(config) as (recipe, context):
        built, _ = _run_rounds(recipe, context)
        rows = reviewed(built, context.folder.ledger.review, recipe.together)
        return context.forecast.result(context.folder.card, rows)


@contextmanager
def _opened(config: BuildConfig) -> Iterator[tuple[Recipe, BuildContext]]:
    """Check the options, and open the folder and the engine. A dry run leaves --out alone."""
    task, recipe = _find_recipe(config.kind)
    if config.drawing.picture_price is None:
        config.cost.require_price(config.drawing.generator_price)
    unused = unused_by_build(config, recipe)
    config = _with_usual_names(config.drop_unused(unused))
    _check_paths(config)
    _require_prices(config)

    prompts = load_prompts(recipe_prompts(task), config.prompts)
    card = _new_card(task, config, prompts)
    held_out, run_errors = _read_tests(task, config, card)
    is_dry = config.cost.dry_run
    with ExitStack() as stack:
        if not is_dry:
            stack.enter_context(locked(config.out))
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        origin = _origin(config)
        folder = BuiltFolder(config.out, card, config.overwrite, origin, unused, scratch, is_dry)
        engine = stack.enter_context(open_engine(config.cost, None if is_dry else config.out))
        stack.enter_context(_each_warning_once())
        context = BuildContext(config, folder, engine, prompts, held_out, run_errors)
        if config.recipe.model:
            context.model("writer")  # a wrong name or key should stop the build before any work
        yield recipe, context


def _read_tests(
    task: str, config: BuildConfig, card: Card
) -> tuple[HeldOut | None, RunErrors | None]:
    """Read --like-errors-of and --exclude. The card records them by content, and only if given."""
    if not (config.like_errors_of or config.exclude):
        return None, None
    held_out = HeldOut()
    for name in config.exclude:
        held_out.add_test(open_task(task), name)
    if config.exclude:
        card.recipe["exclude"] = sorted(one[:_HASH_LENGTH] for one in held_out.test_hashes)
    if not config.like_errors_of:
        return held_out, None
    run = read_run(config.like_errors_of)
    errors = errors_of(run, task, config.like_errors_of)
    held_out.add_run(run, str(config.like_errors_of))
    card.recipe["like_errors_of"] = errors.content_hash[:_HASH_LENGTH]
    return held_out, errors


def _run_rounds(recipe: Recipe, context: BuildContext) -> tuple[list[Row], set[str]]:
    """Run the recipe, and under --top-up again while it has anything to reword.

    Returns its rows, and the ids of those that the later rounds made.
    """

    def run() -> list[Row]:
        rows = recipe.build(context)
        if len(context.countries) <= 1:
            return rows
        wanted = {country.casefold() for country in context.countries}  # a plugin may not select
        return [
            row for row in rows if not row.get("country") or culture_of(row).casefold() in wanted
        ]

    rows = run()
    first = set(map(id_of, rows)) - context.targets.unfinished
    card = context.folder.card
    while not _was_stopped(card) and context.top_up.next_round(card.dropped):
        context.begin_round()
        rows = run()
    return rows, set(map(id_of, rows)) - context.targets.unfinished - first


def _was_stopped(card: Card) -> bool:
    """Whether the budget or a server's patience ran out, so that no further round can help."""
    return any(one.detail.startswith(NOT_ASKED) for one in card.dropped if one.is_error)


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """Each round reads the source again, and would repeat what it has to say of it."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        before = len(said)
        said.add(record.getMessage())
        return len(said) > before

    logger = logging.getLogger("folkways")
    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)


def _require_rows(rows: list[Row], card: Card, config: BuildConfig) -> None:
    if not rows and not any(one.is_error for one in card.dropped):
        reasons = (
            f"{one.what}: {one.reason}" + (f" ({one.detail})" if one.detail else "")
            for one in card.dropped
        )
        why = listing(reasons, _REASONS_SHOWN) or "Check --country"
        raise InputError(f"Nothing could be built from {config.recipe.source}. {why}.")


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
    countries = sorted(
        {country_name(name.strip()) for name in config.recipe.country if name.strip()}
    )
    language = config.recipe.language
    return config.updated(country=countries, language=language and language_name(language))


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
    for test in map(expand_home, config.exclude):
        if test.exists() and test.resolve().is_relative_to(config.out.resolve()):
            raise InputError(
                f"--out {config.out} holds the test. Give the training set a folder of its own."
            )


def _require_prices(config: BuildConfig) -> None:
    """Raise if --max-cost is given and a served model has no price to count by."""
    if config.cost.max_cost is None:
        return
    drawing = config.drawing
    has_picture_price = drawing.picture_price is not None or drawing.generator_price
    for spec, is_priced, option in (
        (config.recipe.model, config.cost.price, "--price IN,OUT"),
        (config.recipe.generator, has_picture_price, "--picture-price or --generator-price"),
    ):
        if spec and spec != EMOJI and not is_local(spec) and not is_priced:
            raise InputError(f"--max-cost needs {option}, to count what {spec} costs.")


def _new_card(task: str, config: BuildConfig, prompts: Prompts) -> Card:
    """Start the data card. It is published, so it names files and not where they lie."""
    pool = config.recipe.pool
    names = {
        "source": expand_home(config.recipe.source).resolve().name,
        "pool": pool.resolve().name if pool else None,
    }
    settings = config.recipe.for_recipe().values()
    if len(config.recipe.country) > 1:
        settings["country"] = config.recipe.country
    # The wording of --top-up does not make it another set.
    wording = Prompts({key: text for key, text in prompts.texts.items() if key not in PROMPT_KEYS})
    return Card(
        task=task,
        recipe={"build": config.kind, **settings, **names, "prompts": wording.version},
        sources=[name for name in names.values() if name],
        licences=[config.licence] if config.licence else [],
    )
