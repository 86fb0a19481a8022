"""CVQA: questions on pictures in a local language, each with an English translation."""

import polars as pl

from folkways.core.credit import Credit
from folkways.data.sisters.columns import PLACE, first_of, with_translations
from folkways.data.tables.schema import Dialect

# As in ('Javanese', 'Indonesia'), or the same as a list.
_SUBSET = r"^\W*(?<language>[^,]*?)\W*,\W*(?<country>.*?)\W*$"
_NO_LABEL = "-1"


def _translate(theirs: pl.DataFrame) -> pl.DataFrame:
    subset = pl.col("Subset").str.replace_all("_", " ").str.extract_groups(_SUBSET)

    def asked(question: str, options: str) -> pl.DataFrame:
        return theirs.select(
            *PLACE,
            subset.struct.field("language", "country"),
            id="ID",
            image=first_of(theirs, "image", "file_name"),
            question=question,
            options=options,
            answer=first_of(theirs, "Label").replace(_NO_LABEL, None),
            category=first_of(theirs, "Category"),
        )

    english = asked("Translated Question", "Translated Options").drop_nulls("question")
    return with_translations(asked("Question", "Options"), english)


DIALECT = Dialect(
    ("ID", "Subset", "Question", "Options", "Translated Question", "Translated Options"),
    _translate,
    pictures=("image",),
    index_from=0,
    credit=Credit(
        title="CVQA",
        licence="each picture's own, which the data gives under License",
        citation="Romero et al., NeurIPS 2024, arXiv:2406.05967",
    ),
)
