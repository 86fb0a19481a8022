import csv

import pytest

from folkways.core.errors import TableError
from folkways.data.tables.read import read_table
from folkways.data.tables.schema import Column, Schema

SCHEMA = Schema([Column("id", required=True), Column("reply", "verbatim"), Column("finish")])


def replies(path):
    table = read_table([path], SCHEMA)
    table.raise_faults()
    return table.frame["reply"].to_list()


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "lines",
    [
        ["id|reply", '1|"Sushi', "2|taco", '3|about 5"'],
        ["id|reply", 'jp|"Sushi', "", 'mx|yes, about 5"', "ke|ugali"],
        ["id|reply", 'a|"Sushi', "b2|taco", 'c3|5"'],
        ["reply|id", '"Sushi|1', "taco|2", '5"|3'],
        ["id|reply|finish", '1|"Sushi|stop', "2|taco|stop", '3|5"|stop'],
        ["id|reply|finish", '1|"Sushi', "2|taco|stop", '3|5"'],
        ["id|reply|note", '1|"Sushi|a', '2|taco|5"'],
    ],
)
def test_stray_quotes_never_join_rows(tmp_path, separator, lines):
    (tmp_path / "t.csv").write_text("\n".join(lines).replace("|", separator))
    with pytest.raises(TableError, match=r"row 2: a quote.*further rows"):
        replies(tmp_path / "t.csv")


def test_stray_quotes_never_join_the_cells_of_a_row(tmp_path):
    (tmp_path / "t.tsv").write_text('id\treply\tnote\n1\t"Sushi\t5"\n')
    with pytest.raises(TableError, match="row 2: a quote"):
        replies(tmp_path / "t.tsv")


def test_a_stray_quote_does_not_split_a_quoted_cell(tmp_path):
    (tmp_path / "t.tsv").write_text('id\treply\n1\t"Two\nlines"\n2\t"Holi" it is\n')
    with pytest.raises(TableError, match=r"row 3.*quote"):
        replies(tmp_path / "t.tsv")


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("columns", ["id reply", "reply id", "id reply finish", "id finish reply"])
@pytest.mark.parametrize("prefix", ["", "item"])
def test_quoted_cells_may_have_several_lines(tmp_path, separator, columns, prefix):
    texts = [
        "Sushi\nWell, yes; I think",
        '"Sushi\n\nabout 5"',
        "Values:\nfamily,faith\nduty;honour",
        "1. rice, fish\n2. soy, ginger",
        "one\n\ttwo\nline\tthree",
        "It feeds\n1,000 people",
        "Two lines\n",
    ]
    with (tmp_path / "t.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, columns.split(), extrasaction="ignore", delimiter=separator)
        writer.writeheader()
        for at, text in enumerate(texts):
            writer.writerow({"id": f"{prefix}{at}", "reply": text, "finish": "stop"})
    assert replies(tmp_path / "t.csv") == texts
