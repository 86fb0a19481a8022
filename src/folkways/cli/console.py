"""The ways to the terminal. Each spells out control characters, so no caller has to."""

import logging
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from folkways.core.problem import Problem
from folkways.core.wording import listing, printable, shorten

_PROBLEMS_SHOWN = 200


class Output(Console):
    """Standard output. `is_quiet` leaves out all of it."""

    def __init__(self, is_quiet: bool) -> None:
        super().__init__(markup=False, highlight=False, emoji=False, soft_wrap=True, quiet=is_quiet)

    def render_str(self, text: str, **options: Any) -> Text:
        """Rich passes every string through here, the cells of tables too."""
        return super().render_str(printable(text), **options)


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def show_logs() -> None:
    """Print our logged warnings on standard error, and guard those of other libraries."""
    handler = logging.StreamHandler()
    handler.setFormatter(_PrintableFormatter("Warning: %(message)s"))
    logging.getLogger("folkways").addHandler(handler)
    if logging.lastResort:
        logging.lastResort.setFormatter(_PrintableFormatter())


def complain(message: str) -> None:
    """Print a message on standard error."""
    print(printable(message), file=sys.stderr)


def warn(problems: Sequence[Problem], with_ids: bool = False) -> None:
    """Print problems on standard error. `with_ids` adds the items that a warning is about."""
    for problem in problems[:_PROBLEMS_SHOWN]:
        has_ids = with_ids and problem.ids and problem.severity == "warning"
        ids = f" Ids: {listing(problem.ids)}." if has_ids else ""
        complain(f"{problem.severity.title()}: {problem.message}{ids}")
    if len(problems) > _PROBLEMS_SHOWN:
        complain(f"... and {len(problems) - _PROBLEMS_SHOWN:,} more; see --json.")


def print_table(out: Console, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Print a table with names in its first column, and numbers in the others."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for at, name in enumerate(header):
        table.add_column(shorten(name), justify="left" if at == 0 else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    out.print(table)


def decimals(value: float | None, places: int) -> str:
    """Write a number to so many decimal places, or "n/a" for None."""
    return "n/a" if value is None else f"{value:.{places}f}"


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else shorten(str(value))
