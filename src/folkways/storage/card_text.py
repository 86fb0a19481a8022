"""A data card in words, as the data set's README.md."""

from collections.abc import Iterator
from typing import Any

from folkways.core.markdown import plain
from folkways.core.wording import count, listing
from folkways.storage.aim import AIM_COLUMNS, aim_in_words
from folkways.storage.card import CARD, Card

_MOST_CULTURES = 100


def unconfirmed_in_words(card: Card) -> str:
    fields = [f"{name} in {count(n, 'item')}" for name, n in card.unconfirmed.items()]
    return f"People did not confirm {listing(fields, _MOST_CULTURES)}."


def card_in_words(card: Card) -> str:
    """Write the card as the data set's README.md."""
    return "\n".join(_lines(card)) + "\n"


def _lines(card: Card) -> Iterator[str]:
    yield f"---\ntags: [folkways, {card.task}]\n---\n\n# A data set for {card.task}\n"
    cultures = [f"{plain(name)} ({n:,})" for name, n in card.cultures.items()]
    yield f"{count(card.items, 'item')}: {listing(cultures, _MOST_CULTURES) or 'none'}.\n"
    if card.validated:
        yield "People have validated it in a rating study.\n"
    else:
        yield "**People have not validated it.** What a model wrote or drew may be wrong.\n"
    if card.unconfirmed:
        yield f"**{plain(unconfirmed_in_words(card))}**\n"
    if not card.complete:
        yield "**It is incomplete.**\n"
    sections = {
        "Sources": card.sources,
        "Licences": card.licences or ["not stated, so ask before you pass it on"],
        "Models": [
            f"{role}: {model['spec']} {model.get('revision', '')}"
            for role, model in card.models.items()
        ],
        "Settings": [
            f"{name}: {value}" for name, value in card.recipe.items() if value not in (None, [], {})
        ],
        "Notes": card.notes,
        "Dropped": [f"{reason}: {n:,}" for reason, n in card.dropped_by_reason().items()],
    }
    for title, lines in sections.items():
        yield f"## {title}\n"
        yield "\n".join(f"- {plain(line)}" for line in lines or ["none"]) + "\n"
    if sentences := aim_in_words(card.aim, card.excluded_norms):
        yield "## Aim\n" if card.aim else "## Excluded\n"
        yield plain(" ".join(sentences)) + "\n"
    if card.aim:
        yield from _table([dict(zip(AIM_COLUMNS, row, strict=True)) for row in card.aim.rows()])
        yield ""
    if card.yields:
        yield "## Yield\n"
        shown = {"culture", "target", "items", "short"}
        yield from _table([one.model_dump(include=shown) for one in card.yields])
        yield ""
    if card.validation:
        yield "## Validation\n"
        yield from _table(card.validation)
    yield f"\n{CARD} has all this as JSON, and lists each thing that was dropped."
    yield "Both files are written anew by each build or export."


def _table(rows: list[dict[str, Any]]) -> Iterator[str]:
    names = list(rows[0])
    yield f"| {' | '.join(name.replace('_', ' ') for name in names)} |"
    yield "|---" * len(names) + "|"
    for row in rows:
        yield f"| {' | '.join(_cell(row[name]) for name in names)} |"


def _cell(value: object) -> str:
    if value is None:
        return "n/a"
    if isinstance(value, float):
        return f"{value:.2f}"
    return plain(str(value))
