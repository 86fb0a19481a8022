"""A release team's case: the model that ships, and a candidate that is worse in one country."""

from support import worlds

COUNTRIES = ("Brazil", "Japan", "Kenya", "Nigeria")
SIZE = 100
"""Of each country."""


def is_right(model, number):
    """The candidate gains 20 points in three countries, and loses 42 in Nigeria."""
    country, at = COUNTRIES[number % 4], number // 4
    if model == "candidate":
        return at < (28 if country == "Nigeria" else 90)
    return at < 70


def country_of(number):
    return {"country": COUNTRIES[number % 4]}


def scored(folder, model, name=None, size=4 * SIZE, lacking=(), **options):
    items = worlds.questions([COUNTRIES[number % 4] for number in range(4 * SIZE)])[:size]
    said = worlds.answers([is_right(model, number) for number in range(size)])
    replies = [{"id": f"q{at}", "reply": text} for at, text in enumerate(said) if at not in lacking]
    worlds.scored(folder, "vqa", items, replies, name or model, **options)
    return folder / (name or model)
