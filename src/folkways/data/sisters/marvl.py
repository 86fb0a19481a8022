"""MaRVL: is a statement true of two pictures? Each statement comes with several such pairs."""

import json
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import polars as pl

from folkways.core.credit import Credit
from folkways.data.media import exists
from folkways.data.sisters.columns import PLACE, first_of, with_translations
from folkways.data.tables.schema import FILE, Dialect

COUNTRIES = {"id": "Indonesia", "sw": "Tanzania", "ta": "India", "tr": "Turkey", "zh": "China"}
"""MaRVL goes by language. One country stands for each."""

_FILE_NAME = re.compile(rf"marvl-({'|'.join(COUNTRIES)})(_gmt)?\.jsonl")
_IS_TRANSLATED = pl.col(FILE).cast(pl.String).str.contains(r"_gmt[^/\\]*$")
_QUESTION = "The first picture is the left one, and the second the right. Is this true of them?\n{}"
_CREDIT = Credit(
    title="MaRVL",
    licence="CC BY 4.0 for the statements. The pictures have their own licences",
    citation="Liu, Bugliarello et al., EMNLP 2021, arXiv:2109.13238",
)


def files_among(tables: Iterable[Path]) -> list[Path]:
    """Find the files of the languages and of their translations, which make one table."""
    return [path for path in tables if _FILE_NAME.fullmatch(path.name)]


def dialects(media_root: Path | None) -> list[Dialect]:
    """The authors' files, and the copy on the hub that holds the pictures."""
    shared = ("id", "concept", "language", "left_img", "right_img", "label")
    pictures = ("left_img", "right_img")
    return [
        Dialect((*shared, "caption"), partial(_from_files, media_root), credit=_CREDIT),
        Dialect((*shared, "hypothesis", "hypo_en"), _from_the_copy, pictures, credit=_CREDIT),
    ]


def _from_files(media_root: Path | None, theirs: pl.DataFrame) -> pl.DataFrame:
    for side in ("left_img", "right_img"):
        rows = theirs.select(FILE, "language", "concept", side).rows()
        places = [_place(media_root or Path(file).parent, *cells) for file, *cells in rows]
        theirs = theirs.with_columns(pl.Series(side, places, pl.String))
    originals = theirs.filter(~_IS_TRANSLATED)
    # Two statements can have one translation, so the original decides what belongs together.
    statements = originals.select("id", original="caption").unique("id")
    translated = theirs.filter(_IS_TRANSLATED).join(
        statements, on="id", how="left", maintain_order="left"
    )
    english = _items(translated, "caption", pl.coalesce("original", "caption"))
    return _tied(_items(originals, "caption", pl.col("caption")), english)


def _from_the_copy(theirs: pl.DataFrame) -> pl.DataFrame:
    original = pl.col("hypothesis")
    return _tied(_items(theirs, "hypothesis", original), _items(theirs, "hypo_en", original))


def _items(theirs: pl.DataFrame, statement: str, original: pl.Expr) -> pl.DataFrame:
    return theirs.select(
        *PLACE,
        "id",
        "language",
        "concept",
        image_1="left_img",
        image_2="right_img",
        question=pl.format(_QUESTION, statement),
        options=pl.lit(json.dumps(["True", "False"])),
        answer="label",
        country=pl.col("language").replace(COUNTRIES),
        category=first_of(theirs, "chapter"),
        group=pl.col("id").first().over("language", original),
    )


def _tied(originals: pl.DataFrame, english: pl.DataFrame) -> pl.DataFrame:
    return with_translations(originals, english.with_columns(pl.col("group") + "-en"))


def _place(folder: Path, language: str, concept: str, name: str | None) -> str | None:
    """Find a picture in the folders of the published archive, from any of its levels."""
    if name is None:
        return None
    homes = (f"{language}/images/{concept}", f"images/{concept}", f"../images/{concept}", concept)
    paths = [*(f"{home}/{name}" for home in homes), f"images/{name}", name]
    return next((path for path in paths if exists(folder / path)), paths[0])
