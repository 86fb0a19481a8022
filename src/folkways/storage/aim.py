"""How a training set was aimed at the errors of a run, for its card and for the terminal."""

from pydantic import BaseModel

from folkways.core.wording import count, listing, percent

AIM_COLUMNS = ("culture", "tested", "error rate", "share")
_MOST_COUNTRIES = 100


class CountryAim(BaseModel):
    country: str
    items: int
    """How many of the run's items with a reply are of this country."""
    error_rate: float | None
    """As measured, before it is shrunk."""
    share: float
    """Of the set, as planned. It is 0 if the source has no norm left of this country."""


class Aim(BaseModel):
    condition: str
    items: int
    error_rate: float
    countries: list[CountryAim]

    @property
    def unserved(self) -> list[str]:
        """The countries with errors for which the source has nothing."""
        return [one.country for one in self.countries if one.error_rate and not one.share]

    def rows(self) -> list[tuple[str, int, str, str]]:
        """Give the cells of `AIM_COLUMNS`, with the largest share first."""
        return [
            (one.country, one.items, percent(one.error_rate), percent(one.share))
            for one in sorted(self.countries, key=lambda one: -one.share)
        ]


def aim_in_words(aim: Aim | None, excluded_norms: int | None) -> list[str]:
    sentences = []
    if aim:
        sentences.append(
            f"Aimed at a run that got {aim.error_rate:.1%} of {count(aim.items, 'item')} wrong "
            f"under the condition {aim.condition}."
        )
    if aim and aim.unserved:
        countries = listing(aim.unserved, _MOST_COUNTRIES)
        sentences.append(
            f"Countries with errors for which the source has no norm left: {countries}."
        )
    if excluded_norms is not None:
        sentences.append(f"Excluded as the test's own: {count(excluded_norms, 'norm')}.")
    return sentences
