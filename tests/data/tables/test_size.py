"""Small files that would expand are refused before they do."""

import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from folkways.core.errors import TableError
from folkways.data.tables import size, workbook_scan
from folkways.data.tables.read import read_table
from folkways.data.tables.schema import Column, Schema, TableOptions

COLUMNS = [Column("id", required=True)]


def ids(path, **options):
    table = read_table([path], Schema(COLUMNS, TableOptions(**options)))
    table.raise_faults()
    return table.frame["id"].to_list()


def workbook(path, edit):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Data")
        sheet.write_column(0, 0, ["id", "a"])
        edit(book, sheet)
    return path


def test_a_stray_cell_is_named(tmp_path):
    path = workbook(tmp_path / "t.xlsx", lambda _, sheet: sheet.write("XFC1048570", "x"))
    with pytest.raises(TableError, match=r"sheet 'Data'.*cell XFC1048570"):
        ids(path)


def test_far_cells_that_cost_nothing_are_no_obstacle(tmp_path):
    def edit(book, sheet):
        sheet.write_blank("XFC1048570", None, book.add_format({"bold": True}))
        book.add_worksheet("Notes").write_column("XFC1048570", ["x"])

    assert ids(workbook(tmp_path / "t.xlsx", edit), sheet="data") == ["a"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["x" * 30_000] * 100, "text of its cells"), (["x"] * 30_000, "unpacks beyond")],
    ids=["shared text", "markup"],
)
def test_a_workbook_that_expands(tmp_path, monkeypatch, cells, message):
    monkeypatch.setattr(workbook_scan, "MAX_WORKBOOK_BYTES", 1_000_000)
    path = workbook(tmp_path / "t.xlsx", lambda _, sheet: sheet.write_column(2, 0, cells))
    with pytest.raises(TableError, match=message):
        ids(path)


def ods(path, rows, columns, text):
    def row(rows, columns, text):
        return (
            f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
            f'table:number-columns-repeated="{columns}" office:value-type="string">'
            f"<text:p>{text}</text:p></table:table-cell></table:table-row>"
        )

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><table:table table:name="Data">'
            f"{row(1, 1, 'id')}{row(rows, columns, text)}</table:table></office:document-content>",
        )
    return path


def test_repeats_in_ods(tmp_path):
    assert ids(ods(tmp_path / "t.ods", 2, 1, "a")) == ["a", "a"]
    with pytest.raises(TableError, match="cell XFD1000001"):
        ids(ods(tmp_path / "t.ods", 1_000_000, 16_384, "a"))
    with pytest.raises(TableError, match="text of its cells"):
        ids(ods(tmp_path / "t.ods", 1, 1, '<text:s text:c="2000000000"/>'))


@pytest.mark.parametrize(
    "cells",
    [["x" * 2_000_000], ["x" * 20_000] * 100, [None] * 100_000, [[0] * 500_000]],
    ids=["one text", "a repeated text", "rows", "a list"],
)
def test_parquet_that_expands(tmp_path, monkeypatch, cells):
    monkeypatch.setattr(size, "MAX_EXPANDED_BYTES", 1_000_000)
    pq.write_table(pa.table({"id": cells}), tmp_path / "t.parquet", compression="zstd")
    with pytest.raises(TableError, match="expands beyond the limit of 1 MB"):
        ids(tmp_path / "t.parquet")


NAMES = ["id", *(f"c{at}" for at in range(2000))]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", ",".join(NAMES) + "\n1", "2,000 columns"),
        ("t.jsonl", json.dumps(dict.fromkeys(NAMES, 1)), "2,000 columns"),
        ("t.jsonl", "\n".join(json.dumps({name: 1}) for name in NAMES), "2,000 columns"),
        ("t.csv", ",".join(NAMES[:2000]) + "\n1" * 20_000, "expands beyond"),
    ],
    ids=["header", "keys", "a key for each row", "short rows"],
)
def test_very_wide_tables(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(TableError, match=message):
        ids(tmp_path / name)
