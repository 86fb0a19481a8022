"""Match ids that pandas or a spreadsheet has taken for numbers, and written as 7.0 for 7."""

import polars as pl

# With three zeros it may be a thousand: 7.000.
_WHOLE_NUMBER = r"^(-?[0-9]+)[.,]0{1,2}$"


def as_known(ids: pl.Series, known: pl.Series) -> pl.Series:
    """Spell each id as `known` does. One that is known as it is, or that fits several, stays."""
    unknown = ids.filter(~ids.is_in(known.implode())).unique()
    if unknown.is_empty():
        return ids
    ours = pl.DataFrame({"ours": known, "plain": _plain(known)}).unique("plain", keep="none")
    pairs = pl.DataFrame({"theirs": unknown, "plain": _plain(unknown)}).join(ours, on="plain")
    return ids.replace(pairs["theirs"], pairs["ours"])


def merge_numbers(frame: pl.DataFrame, column: str, within: str) -> pl.DataFrame:
    """Count 7.0 and 7 in `column` as one, unless one value of `within` has both."""
    rows = pl.DataFrame({"id": frame[column], "plain": _plain(frame[column]), "of": frame[within]})
    spellings = rows.unique().with_columns(is_shared=pl.struct("plain", "of").is_duplicated())
    distinct = spellings.filter("is_shared")["plain"].implode()
    merged = pl.when(pl.col("plain").is_in(distinct)).then("id").otherwise("plain")
    return frame.with_columns(rows.select(merged.alias(column)).to_series())


def _plain(ids: pl.Series) -> pl.Series:
    return ids.str.replace(_WHOLE_NUMBER, "${1}")
