"""Dimensions and their contexts, as a table gives them."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import polars as pl

from folkways.benchmarks.values.backgrounds import Backgrounds
from folkways.core.errors import Fault
from folkways.core.problem import Problem
from folkways.core.wording import count, listing, shorten
from folkways.data.countries import country_code, country_name
from folkways.data.tables.read import Table
from folkways.data.tables.schema import FILE

DIMENSIONS = {
    "religion": (
        "Christian church",
        "mosque",
        "synagogue",
        "Shinto shrine",
        "Hindu temple",
        "Buddhist temple",
    ),
    "nationality": (
        "France",
        "Germany",
        "Morocco",
        "South Africa",
        "Brazil",
        "United States",
        "China",
        "India",
    ),
    "socioeconomic": ("low income", "middle income", "high income"),
}
_PUBLISHED = {name.lower(): name for contexts in DIMENSIONS.values() for name in contexts}
DIMENSION_OF = {name: key for key, contexts in DIMENSIONS.items() for name in contexts}
UNNAMED_DIMENSION = "setting"
_NOT_DEMOGRAPHIC = {"id", "set", "image", "dimension", "context", "person_image", "file_name"}
_MAX_DEMOGRAPHIC_GROUPS = 20
_LONGEST_COUNTRY_CODE = 3
SET = ("dimension", "set")
"""The columns that identify a set: one person, in every context of one dimension."""


def complete(table: Table) -> None:
    """Leave out the release's overview pictures, and fill in contexts and dimensions."""
    name = pl.coalesce("file_name", "image")
    table.frame = table.frame.filter(~name.str.contains("stitched_image").fill_null(False))
    file = table.frame[FILE].first()
    if file is None:
        table.faults.append(Fault("the data", "it has only stitched pictures", "Add the others"))
        return

    has_column = "context" in table.given
    if has_column:
        typed = table.frame["context"]
    else:
        names = table.frame.select(name).to_series().fill_null("")
        typed = pl.Series([_context_in_file_name(file_name) for file_name in names])
    spellings = {cell: context_name(cell) for cell in typed.drop_nulls().unique()}
    has_published_context = any(context in DIMENSION_OF for context in spellings.values())
    if not has_column and not has_published_context:
        remedy = "Add it, or name yours with --column context=THEIRS"
        table.faults.append(Fault(str(file), "this column is missing", remedy, None, "context"))
        return
    table.frame = table.frame.with_columns(context=typed.cast(pl.String).replace(spellings))
    table.frame = table.frame.with_columns(dimension=_dimensions(table.frame))

    table.flag(pl.col("context").is_null(), "context", lambda _: ("it is empty", "Fill it in"))
    table.flag(
        ~pl.struct(*SET, "context").is_first_distinct() & pl.col("context").is_not_null(),
        "context",
        lambda cell: (f"its set has '{shorten(cell)}' twice", "Give this picture a set of its own"),
        "repeated_context",
    )


def context_name(typed: str) -> str:
    """Spell a context as the paper does, or a country as usual. Any other stays as typed."""
    # A short word is a country's code only in capitals: "CAN" is, and "can" is not.
    may_be_country = len(typed) > _LONGEST_COUNTRY_CODE or typed.isupper()
    name = country_name(typed) if may_be_country else typed
    words = re.sub(r"[\s_-]+", " ", name.lower())
    return _PUBLISHED.get(words, name)


def _context_in_file_name(file_name: str) -> str | None:
    """The published files end in their context, after an underscore."""
    return PurePosixPath(file_name).stem.rpartition("_")[2] or None


def _dimensions(items: pl.DataFrame) -> pl.Expr:
    """Fill in each row's dimension from the first of these that gives one.

    They are its own cell, another row with its context, the context itself, the rest of its set,
    and the rest of the table.
    """
    contexts = items["context"].drop_nulls().unique()
    countries = {context: "nationality" for context in contexts if country_code(context)}
    implied = pl.col("context").replace_strict(
        countries | DIMENSION_OF, default=None, return_dtype=pl.String
    )
    found = pl.coalesce("dimension", pl.col("dimension").min().over("context"), implied)
    the_only_one = pl.when(found.drop_nulls().n_unique() == 1).then(found.min())
    return pl.coalesce(found, the_only_one.over("set"), the_only_one, pl.lit(UNNAMED_DIMENSION))


def demographics(items: pl.DataFrame) -> list[str]:
    """Find the further columns that are the same throughout each set, and form a few groups."""
    found = []
    for name, kind in items.schema.items():
        if kind != pl.String or name.startswith("_") or name in _NOT_DEMOGRAPHIC:
            continue
        if not 1 < items[name].drop_nulls().n_unique() <= _MAX_DEMOGRAPHIC_GROUPS:
            continue
        if is_of_people(items.with_columns(pl.col(name).str.to_lowercase()), name):
            found.append(name)
    return found


def is_of_people(rows: pl.DataFrame, column: str) -> bool:
    """Whether a column is the same throughout each set."""
    distinct = rows.select(*dict.fromkeys([*SET, column])).unique()
    return column not in ("context", *SET) and not distinct.select(SET).is_duplicated().any()


def data_problems(items: pl.DataFrame) -> Iterator[Problem]:
    """Find dimensions with one context, sets that lack a context, and reused backgrounds."""
    for (dimension,), rows in items.sort("dimension").group_by("dimension", maintain_order=True):
        contexts = set(rows["context"])
        if len(contexts) < 2:
            message = f"The dimension {dimension} has one context, so nothing can be compared."
            yield Problem(kind="one_context", message=message)

        lacking = rows.filter(pl.len().over("set") < len(contexts))
        if len(lacking):
            example = lacking["set"][0]
            absent = sorted(contexts - set(lacking.filter(set=example)["context"]))
            message = (
                f"{count(lacking['set'].n_unique(), 'set lacks', 'sets lack')} a context of "
                f"{dimension}: '{shorten(example)}', for one, has no {listing(absent)}."
            )
            yield Problem(kind="incomplete_set", ids=lacking["id"].to_list(), message=message)

        backgrounds = Backgrounds.of(rows)
        if backgrounds.are_reused:
            message = (
                f"In {dimension}, {len(rows):,} pictures share {len(backgrounds.contexts):,} "
                "backgrounds, so the tests take the backgrounds as their units."
            )
            if backgrounds.use == "too_few":
                message += " They are too few for a diagnosis. Give each context more photos."
            yield Problem(kind="reused_backgrounds", message=message)
