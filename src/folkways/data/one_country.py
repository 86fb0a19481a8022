"""--country: the country of a table that names none, or the one to use of those it names."""

import polars as pl

from folkways.core.errors import InputError
from folkways.core.metric import BLANK
from folkways.core.problem import Problem
from folkways.core.wording import count, listing
from folkways.data.countries import country_name
from folkways.data.tables.read import Table


def keep_country(table: Table, typed: str, data: str) -> None:
    """Leave only items of this country in the table."""
    country = country_name(typed.strip())
    table.given.add("country")
    cells = pl.col("country").replace(BLANK, None)
    named = sorted(table.frame.select(cells.drop_nulls().unique()).to_series())
    others = [name for name in named if name.casefold() != country.casefold()]
    if not others:
        table.frame = table.frame.with_columns(country=pl.lit(named[0] if named else country))
        return
    if others == named:
        raise InputError(f"--country {typed}: {data} has only items of {listing(named, 30)}.")

    empty = ("this cell is empty, and others name several countries", "Fill it in")
    table.flag(cells.is_null(), "country", lambda _: empty)
    kept = table.frame.filter(~pl.col("country").is_in(others))
    message = f"Only the {count(len(kept), 'item')} of {country} are used, of {len(table.frame):,}."
    table.warnings.append(Problem(kind="one_country", message=message))
    table.left_out = table.frame.filter(pl.col("country").is_in(others))["id"].to_list()
    table.frame = kept
