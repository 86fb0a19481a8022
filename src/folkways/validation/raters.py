"""`agreement`: how well raters agree with each other."""

import logging
from functools import cache

import polars as pl

from folkways.config.measuring import RaterAgreementConfig
from folkways.core.errors import InputError, unknown
from folkways.core.paths import expand_home
from folkways.core.wording import listing
from folkways.data.tables.cells import merge_spellings
from folkways.data.tables.ids import merge_numbers
from folkways.data.tables.read import read_table
from folkways.data.tables.schema import Column, Schema, column_name
from folkways.loading.items import log_warnings, table_options, unused_by_tables
from folkways.stats.reliability import evenly_rated, fleiss_kappa, krippendorff_alpha, label_counts
from folkways.text.fold import says_something
from folkways.text.translations import possible_labels, same_labels
from folkways.validation.results import RaterAgreement, Reliability

_COLUMNS = (
    Column("item", required=True, aliases=("item_id",)),
    Column("rater", "name", required=True, aliases=("annotator_index", "rater_id")),
    Column("label", "label", required=True, aliases=("norm_adherence",), may_be_empty=True),
    Column("country", "country"),
)
_PSEUDONYM = "^rater-[0-9a-f]{8}$"
_NOTABLE_GAP = 0.1


def measure_raters(config: RaterAgreementConfig) -> RaterAgreement:
    path = expand_home(config.ratings)
    config = config.drop_unused(unused_by_tables([path]))
    table = read_table([path], Schema(_COLUMNS, table_options(config.table)))
    log_warnings(table.warnings)
    table.frame = table.frame.drop_nulls("label")  # an empty label is a missing rating
    table.frame = merge_numbers(table.frame, "rater", within="item")
    table.frame = merge_numbers(table.frame, "item", within="rater")
    table.flag_repeats(["item", "rater"], "Keep one rating of an item by each rater")
    table.raise_faults()
    if table.frame.is_empty():
        raise InputError(f"{config.ratings} has no ratings: every label is empty.")
    if blanks := sorted(filter(lambda x: not says_something(x), table.frame["label"].unique())):
        logging.getLogger("folkways").warning(
            "'%s' counts as a label. If it means no rating, empty those cells.", blanks[0]
        )
    # A study's form has already decided which answers are the same, and how many an item needs.
    is_of_study = _is_of_study(table.frame)
    if not is_of_study:
        table.frame = _with_translations_merged(table.frame)
        _warn_of_uneven(table.frame)
    by = {}
    for name in map(column_name, config.by):
        if name not in table.given:
            raise unknown("column for --by", name, sorted(table.given))
        rows = table.frame.with_columns(merge_spellings(table.frame[name])).drop_nulls(name)
        parts = rows.sort(name).group_by(name, maintain_order=True)
        by[name] = {key[0]: _reliability(part, is_of_study) for key, part in parts}
    return RaterAgreement(by=by, **_reliability(table.frame, is_of_study).model_dump())


def _is_of_study(ratings: pl.DataFrame) -> bool:
    """Say whether `rate export` wrote the table: it has stages, and a study's pseudonyms."""
    return "stage" in ratings.columns and ratings["rater"].str.contains(_PSEUDONYM).all()


def _warn_of_uneven(ratings: pl.DataFrame) -> None:
    """Say so if kappa would be much different with the items that it leaves out."""
    counts = label_counts(ratings)
    of_even = fleiss_kappa(evenly_rated(counts)).value
    of_all = fleiss_kappa(counts).value
    if of_even is not None and of_all is not None and abs(of_even - of_all) > _NOTABLE_GAP:
        logging.getLogger("folkways").warning(
            "Fleiss' kappa is of the items with the commonest number of ratings. With the others "
            "it would be %.2f.",
            of_all,
        )


def _with_translations_merged(ratings: pl.DataFrame) -> pl.DataFrame:
    """Count a label and its translation as one, and say so."""
    possible = sorted(possible_labels(ratings["label"].unique()))
    overall = same_labels(possible)
    if not overall:
        return ratings
    # 遵守 is Follow in one task and Adherence in another, so an item's own labels decide first.
    within_item = cache(same_labels)
    known = ratings.filter(pl.col("label").is_in(possible))
    beside = known.group_by("item").agg(pl.col("label").unique().sort())
    same_in = {item: within_item(tuple(others)) for item, others in beside.rows()}
    labels = []
    for item, label in ratings.select("item", "label").iter_rows():
        own = same_in.get(item, {}).get(label, label)
        labels.append(overall.get(own, own))
    changes = sorted(
        {pair for pair in zip(ratings["label"], labels, strict=True) if len(set(pair)) > 1}
    )
    pairs = listing(f"'{one}' as '{other}'" for one, other in changes)
    logging.getLogger("folkways").warning("Counted as one label: %s.", pairs)
    return ratings.with_columns(pl.Series("label", labels, ratings.schema["label"]))


def _reliability(ratings: pl.DataFrame, is_of_study: bool) -> Reliability:
    counts = label_counts(ratings)
    # A study gives more ratings to what is disputed, so kappa would flatter it without those.
    for_kappa = counts[counts.sum(axis=1) > 1] if is_of_study else evenly_rated(counts)
    alpha, kappa = krippendorff_alpha(counts), fleiss_kappa(for_kappa)
    return Reliability(
        items=counts.shape[0],
        raters=ratings["rater"].n_unique(),
        alpha=alpha[0],
        alpha_low=alpha[1],
        alpha_high=alpha[2],
        fleiss_kappa=kappa[0],
        fleiss_low=kappa[1],
        fleiss_high=kappa[2],
        fleiss_items=for_kappa.shape[0],
    )
