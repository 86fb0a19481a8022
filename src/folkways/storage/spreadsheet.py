"""Tables as CSV that is safe to open in a spreadsheet, or to print."""

import polars as pl

from folkways.core.wording import printable

_FORMULA_START = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_MAY_STEER = r"[[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cn}]--[\t\n]]"


def spreadsheet_csv(frame: pl.DataFrame, mark: str = "'") -> str:
    """Write a table as CSV.

    A cell that would be run as a formula gets `mark` first, and control characters are
    spelt out.
    """
    texts = lists_as_text(frame).rename(printable)
    texts = texts.with_columns(_printable(column) for column in texts.select(pl.selectors.string()))
    guarded = texts.with_columns(pl.selectors.string().str.replace(_FORMULA_START, f"{mark}$1"))
    # Quoting every text keeps it in one cell where Excel expects semicolons.
    return guarded.write_csv(include_bom=True, quote_style="non_numeric")


def lists_as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Join the elements of each list with "|"."""
    return frame.with_columns(pl.selectors.list().cast(pl.List(pl.String)).list.join("|"))


def _printable(cells: pl.Series) -> pl.Series:
    suspects = cells.filter(cells.str.contains(_MAY_STEER)).unique()
    return cells.replace({cell: printable(cell) for cell in suspects})
