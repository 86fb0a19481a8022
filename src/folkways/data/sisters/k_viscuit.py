"""K-Viscuit: questions in English on pictures of South Korean culture."""

import polars as pl

from folkways.core.credit import Credit
from folkways.data.sisters.columns import PLACE, first_of
from folkways.data.tables.schema import Dialect


def _translate(theirs: pl.DataFrame) -> pl.DataFrame:
    return theirs.select(
        *PLACE,
        "question",
        "options",
        "answer",
        "category",
        id=pl.format("{}-{}", "id_", pl.int_range(1, pl.len() + 1).over("id_")),  # id_ repeats
        image=first_of(theirs, "image", "image_path"),
        question_type=first_of(theirs, "question_type"),
        country=pl.lit("South Korea"),
    )


DIALECT = Dialect(
    ("id_", "question", "options", "answer", "category"),
    _translate,
    pictures=("image",),
    index_from=0,
    credit=Credit(
        title="K-Viscuit",
        licence="as its card on the hub states, at ddehun/k-viscuit",
        citation="Park et al., ACL 2025, arXiv:2406.16469",
    ),
)
