"""The largest inputs accepted. Each is refused quickly and by name."""

MAX_PIXELS = 250_000_000
MAX_PICTURE_BYTES = 200_000_000
MAX_CELL_BYTES = 1_000_000
MAX_JSON_DEPTH = 100
MAX_COLUMNS = 2_000

MAX_WORKBOOK_BYTES = 200_000_000
"""Of a workbook's unpacked parts, and again of the text in its cells."""
MAX_WORKBOOK_CELLS = 10_000_000
"""From A1 to each sheet's last filled row and column, the empty cells included."""

MAX_EXPANDED_BYTES = 400_000_000
MAX_EXPANSION = 100
"""A table may grow in memory to this many times its file's size, or to `MAX_EXPANDED_BYTES`."""
