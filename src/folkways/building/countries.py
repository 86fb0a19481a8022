"""--country: select among the countries that a source names, or name its only one."""

import logging
from collections.abc import Mapping
from typing import TypeVar

from folkways.building.context import BuildContext
from folkways.core.errors import InputError
from folkways.core.wording import listing

Name = TypeVar("Name")


def select_countries(named: Mapping[Name, str | None], build: BuildContext) -> dict[Name, str]:
    """Give the country of each thing to build from, given the one that the source names for it."""
    wanted = {country.casefold(): country for country in build.countries}
    if len(wanted) == 1 or not any(named.values()):
        named = {name: country or build.require_country() for name, country in named.items()}
    if unnamed := [name for name, country in named.items() if not country]:
        files = listing(name for name in unnamed if isinstance(name, str))
        other = ", as --country names several" if wanted else ", or give theirs with --country NAME"
        raise InputError(
            f"{build.source.name} names no country for {len(unnamed):,} of its entries"
            + (f" ({files})" if files else "")
            + f". Fill in the column country{other}."
        )
    found = {name: country for name, country in named.items() if country}
    if not wanted:
        return found
    present = {country.casefold() for country in found.values()}
    absent = [country for key, country in wanted.items() if key not in present]
    if found and len(absent) == len(wanted):
        has = listing(sorted(set(found.values())), 30)
        raise InputError(f"--country {listing(absent)}: {build.source.name} has only {has}.")
    if absent:
        message = f"The source has nothing of {listing(absent, 30)}, which --country names."
        logging.getLogger("folkways").warning("%s", message)
        build.note(message)
    return {name: country for name, country in found.items() if country.casefold() in wanted}
