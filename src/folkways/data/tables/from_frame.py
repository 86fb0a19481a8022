"""Read a table that was given as a frame. Its rows count from 1, as those of Parquet do."""

import polars as pl

from folkways.core.request import Media
from folkways.data.frames import Cell, Frame
from folkways.data.media import BytesMedia
from folkways.data.tables.raw import EMBEDDED, RawTable, cell_text, require_columns
from folkways.data.tables.schema import ROW, Schema


def read_frame(source: str, frame: Frame, schema: Schema) -> RawTable:
    require_columns(source, None, frame.header, schema)
    rows = max(map(len, frame.columns), default=0)
    columns = [pl.Series(ROW, range(1, rows + 1), pl.Int64)]
    embedded: dict[str, Media] = {}
    for name, cells in zip(schema.names(frame.header), frame.columns, strict=True):
        if name in schema.media_names:
            columns.append(pl.Series(name, _references(source, cells, embedded), pl.String))
        elif name and not any(isinstance(cell, BytesMedia) for cell in cells):
            columns.append(pl.Series(name, [cell_text(cell) for cell in cells], pl.String))
    return RawTable(pl.DataFrame(columns), embedded=embedded)


def _references(source: str, cells: list[Cell], embedded: dict[str, Media]) -> list[str | None]:
    """Give a column of pictures as text. A picture goes to `embedded`, under its cell's text."""
    texts = []
    for row, cell in enumerate(cells, 1):
        content = cell.content if isinstance(cell, BytesMedia) else cell
        if content and isinstance(content, bytes):
            picture = BytesMedia(f"{source}, row {row}", content)
            # As in Parquet, so that the same table has the same hash in both.
            content = EMBEDDED + picture.digest()
            embedded[content] = picture
        texts.append(cell_text(content))
    return texts
