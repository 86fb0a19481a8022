"""A table of written norms or cultural assertions, such as CANDLE's."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from folkways.building.context import BuildContext
from folkways.building.countries import select_countries
from folkways.data.tables.schema import Column
from folkways.storage.data_folder import Row
from folkways.storage.ledger import statement_key

OWN = "_own"
"""The key of a statement's cells in the source's own columns."""
_TEXT_COLUMNS = ("assertion", "norm", "text")

Selection = Callable[[list[Row], BuildContext], list[Row]]


def read_statements(
    build: BuildContext,
    text_column: str,
    further: Sequence[Column] = (),
    path: Path | None = None,
    select: Selection | None = None,
) -> list[Row]:
    """Read the statements of the source, or of `path`, as rows with `country` and `text`.

    --country selects among them. If it names one country, that fills the empty cells. `select`
    narrows them further, before --limit does.
    """
    aliases = tuple(name for name in _TEXT_COLUMNS if name != text_column)
    columns = (
        Column(text_column, required=True, aliases=aliases),
        Column("country", "country", required=not build.countries, aliases=("subject", "culture")),
        Column("licence", aliases=("license",)),
        *further,
    )
    table = build.read_table(columns, path)
    known = {column.name for column in columns}
    countries = select_countries(dict(enumerate(row["country"] for row in table)), build)
    rows = []
    for at, country in countries.items():
        row = table[at]
        own = {name: cell for name, cell in row.items() if name not in known}
        rows.append(row | {"country": country, "text": row[text_column], OWN: own})
    return build.sample(select(rows, build) if select else rows, key_of)


def merged(rows: Sequence[Row]) -> Row:
    """Make one row of those that repeat a statement. Their order plays no part."""

    def joined(cells: Iterable[object]) -> str | None:
        return "; ".join(sorted({str(cell) for cell in cells if cell is not None})) or None

    own = {name: joined(row[OWN][name] for row in rows) for name in rows[0][OWN]}
    return rows[0] | {"licence": joined(row["licence"] for row in rows), OWN: own}


def key_of(statement: Row) -> str:
    """Name a statement, for its seeds and for the card."""
    return statement_key(statement["country"], statement["text"])
