"""Keep from raters what the user rejected in a built set, even before the next build does."""

import logging

import polars as pl

from folkways.core.errors import InputError
from folkways.core.wording import count, listing
from folkways.data.dataset import Dataset
from folkways.rating.form import Form
from folkways.storage.card import Card, Dropped
from folkways.storage.review import REJECTED, is_marked


def without_rejected(dataset: Dataset, card: Card, form: Form) -> tuple[Dataset, Card]:
    """Leave out each marked row, with its twin or the rest of its set. The card lists them."""
    rows = dataset.frame.to_dicts() if REJECTED in dataset.frame.columns else []
    marked = [row for row in rows if is_marked(row[REJECTED])]
    if not marked:
        return dataset, card
    units = {form.unit_of(row) for row in marked}
    sets = {form.set_of(row) for row in marked} - {None}
    ids = [row["id"] for row in rows if form.unit_of(row) in units or form.set_of(row) in sets]
    if len(ids) == len(rows):
        raise InputError(
            "Every item is rejected, or goes with one that is. Nothing is left to rate."
        )
    logging.getLogger("folkways").warning(
        "Left out %s that you rejected, or that went with one: %s.",
        count(len(ids), "item"),
        listing(ids),
    )
    dropped = [*card.dropped, *(Dropped(what=name, reason="rejected in review") for name in ids)]
    return dataset.keep(~pl.col("id").is_in(ids)), card.model_copy(update={"dropped": dropped})
