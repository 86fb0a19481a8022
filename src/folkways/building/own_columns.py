"""Carry the source's own columns into the rows of a data set."""

from collections.abc import Collection, Mapping

from folkways.storage.data_folder import Row
from folkways.storage.review import REJECTED

# Under these names, a source's cells would be taken for the items' own.
_RESERVED = ("id", "pair", "parallel", "image", "video", "file_name", REJECTED)


def with_own_columns(row: Row, cells: Mapping[str, object], used: Collection[str] = ()) -> Row:
    """Add the cells that the recipe has not `used`. One whose name is taken becomes their_NAME."""
    own = {
        f"their_{name}" if name in row or name in _RESERVED else name: cell
        for name, cell in cells.items()
        if name not in used and cell is not None
    }
    return row | own
