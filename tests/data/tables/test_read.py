import csv
import datetime
import io
import json
import unicodedata

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from folkways.benchmarks.vqa.task import VQA
from folkways.core.errors import InputError, TableError
from folkways.data.loader import MediaOptions, load_dataset
from folkways.data.sources import find_source
from folkways.data.tables.schema import TableOptions

HEADER = ["id", "image", "question", "answers", "country", "facet"]
ROWS = [
    ["007", "img/a.jpg", 'What is "this", then; say?', "Àkàrà|None", "NA", "food"],
    ["8", "img/b.jpg", "How many\ncafés?", "007", "Côte d'Ivoire", "drink"],
    ["9", "img/c.jpg", "Which?", "null", "Yoruba", "food"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
WITH_LISTS = [record | {"answers": record["answers"].split("|")} for record in RECORDS]
CLEAN = [
    record | {"country": country}
    for record, country in zip(WITH_LISTS, ["Namibia", "Côte d'Ivoire", "Yoruba"], strict=True)
]


def load(path, **options):
    source = find_source(str(path))
    return load_dataset(source, VQA.columns, TableOptions(**options), MediaOptions(needed=False))


def cells(path, **options):
    return load(path, **options).frame.select(HEADER).to_dicts()


def saved(folder, content, name="t.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def text(rows=(HEADER, *ROWS), **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return file.getvalue()


def with_column(name, values):
    at = HEADER.index(name)
    return [HEADER, *([*row[:at], v, *row[at + 1 :]] for row, v in zip(ROWS, values, strict=True))]


DELIMITED = {
    "plain": text(),
    "windows": text().replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": text().replace("\n", "\r").encode("mac_roman"),
    "excel in europe": ("sep=;\n" + text(delimiter=";")).encode("cp1252"),
    "unicode text": text(delimiter="\t").encode("utf-16"),
    "utf-16 without a mark": text().encode("utf-16-be"),
    "pipes": text(delimiter="|"),
    "decomposed": unicodedata.normalize("NFD", text()),
    "titles": text([["Our questions, by country"], [], ["id", "7"], HEADER, *ROWS]),
    "empty rows": text([HEADER, [], ROWS[0], [""] * 6, ["  "], *ROWS[1:], [""] * 6]),
    "headers": text([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "trailing separator": text([[*row, ""] for row in (HEADER, *ROWS)]),
    "pandas index": text([[at or "", *row] for at, row in enumerate((HEADER, *ROWS))]),
    "joined exports": text([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "padded": text(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "labels": text(with_column("facet", ["Food ", "DRINK.", "ｆｏｏｄ"])),
    "windows paths": text(with_column("image", ["img\\a.jpg", "./img/b.jpg", ".\\img\\c.jpg"])),
    "printed lists": text(
        with_column("answers", ["['Àkàrà' 'None']", '["007", ""]', "['null', None]"])
    ),
}
JSON = {
    "t.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, WITH_LISTS)),
    "t.json": json.dumps(WITH_LISTS, indent=1),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "array.jsonl": json.dumps(RECORDS).replace('"8"', "8"),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "columns.json": json.dumps(
        {name: dict(enumerate(r[name] for r in RECORDS)) for name in HEADER}
    ),
}


@pytest.mark.parametrize("kind", DELIMITED)
def test_delimited_files_as_people_save_them(tmp_path, kind):
    assert cells(saved(tmp_path, DELIMITED[kind])) == CLEAN


@pytest.mark.parametrize("name", JSON)
def test_json_as_people_save_it(tmp_path, name):
    assert cells(saved(tmp_path, JSON[name], name)) == CLEAN


def workbook(path, sheets):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at + 1, 1, row)
    return path


def test_workbooks_and_parquet_give_the_same_items_and_hash(tmp_path):
    rows = [["Title"], *with_column("id", ["007", 8, 9.0])]
    book = workbook(tmp_path / "t.xlsx", {"Notes": [["Read me"]], "Empty": [], "Data": rows})
    pl.DataFrame(WITH_LISTS).write_parquet(tmp_path / "t.parquet")
    assert cells(book) == cells(tmp_path / "t.parquet") == CLEAN
    paths = [book, tmp_path / "t.parquet", saved(tmp_path, text())]
    assert len({load(path).content_hash for path in paths}) == 1


def test_an_answer_that_excel_made_a_date_gives_a_warning(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "d mmm"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, [*ROWS[0][:3], datetime.date(2024, 3, 21), *ROWS[0][4:]])
    assert "row 2, column 'answers'" in load(tmp_path / "t.xlsx").warnings[0].message


def test_two_usable_sheets_are_ambiguous(tmp_path):
    book = workbook(tmp_path / "t.xlsx", {"Old": [HEADER, ROWS[0]], "New": [HEADER, *ROWS]})
    with pytest.raises(TableError, match=r"Old, New.*--sheet"):
        load(book)
    assert cells(book, sheet="new") == CLEAN


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_a_legacy_encoding_gives_a_warning_unless_it_is_named(tmp_path, name):
    content = text() if name == "t.csv" else json.dumps(RECORDS, ensure_ascii=False)
    path = saved(tmp_path, content.encode("cp1252"), name)
    assert [warning.kind for warning in load(path).warnings] == ["guessed_encoding"]
    assert load(path, encoding="cp1252").warnings == []
    assert cells(path, encoding="cp1252") == CLEAN
    with pytest.raises(TableError, match=r"not valid utf-8.*--encoding"):
        load(path, encoding="utf-8")
    with pytest.raises(InputError, match="Unknown --encoding 'klingon'"):
        load(path, encoding="klingon")


def test_an_encoding_can_be_named_where_there_is_too_little_text_to_tell(tmp_path):
    path = saved(tmp_path, "image,question,answers,country\na,b,김치,KR\n".encode("cp949"))
    assert cells(path, encoding="cp949")[0]["answers"] == ["김치"]


def test_utf8_with_one_foreign_row_is_not_read_silently(tmp_path):
    path = saved(tmp_path, text().encode() + "10,d.jpg,café?,x,US,food".encode("cp1252"))
    assert "is not UTF-8" in load(path).warnings[0].message


def test_tsv_without_quoting(tmp_path):
    path = saved(tmp_path, 'image\tquestion\tcountry\na\t"Holi" is what?\tIN\n', "t.tsv")
    assert cells(path)[0]["question"] == '"Holi" is what?'


def test_positions_serve_as_ids(tmp_path):
    path = saved(tmp_path, "Title\nimage,question,country\na,b,US\n\n,,\nc,d,US\n")
    assert [row["id"] for row in cells(path)] == ["1", "2"]


def test_a_teams_own_names(tmp_path):
    path = saved(tmp_path, "Foto;Frage;question;Land\na;Was?;other;Ländle\n")
    columns = [("image", "foto"), ("question", "Frage"), ("country", "Land")]
    [row] = cells(path, columns=columns, labels=[("Austria", "ländle")])
    assert (row["question"], row["country"]) == ("Was?", "Austria")
    with pytest.raises(InputError, match="Did you mean 'image'"):
        load(path, columns=[("imag", "Foto")])


def test_all_faults_are_listed_with_file_row_column_and_remedy(tmp_path):
    lines = [
        "Title",
        ",".join(HEADER),
        "1,a,,x,US,food",
        "",
        "1,b,q,x,,food",
        "3,c,q, too,x,US,food",
    ]
    with pytest.raises(TableError) as caught:
        load(saved(tmp_path, "\n".join(lines)))
    places = sorted((fault.row, fault.column) for fault in caught.value.faults)
    assert places == [(3, "question"), (5, "country"), (5, "id"), (6, "facet")]
    assert "t.csv, row 3, column 'question': this cell is empty. Fill it in" in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "image,question,country\n", "no rows"),
        ("t.csv", "image,questoin,country\na,b,US", "--column question=questoin"),
        ("t.csv", "image,question,Question,country\na,b,c,US", "more than once"),
        ("t.csv", 'image,question,country\na,b,US\nc,"d,US\ne,f,US', "row 3.*quote"),
        ("t.csv", f"image,question,country\na,{'x' * 1_100_000},US", "row 2.*'question'.*1 MB"),
        ("t.csv", "image,question,country,answers\na,b,US,['x'; 'y']", "not well formed"),
        ("t.jsonl", '{"image":"a","question":"b","country":"US"}\n{"image": ', "row 2.*JSON"),
        ("t.jsonl", '{"a":' * 100_000, "100 deep"),
        ("t.json", "[" * 100_000, "100 deep"),
        ("t.json", "[1]", "not an object"),
        ("t.parquet", "PAR1 cut", "Parquet"),
        ("t.xlsx", "PK\x03\x04 cut", "workbook"),
        ("t.parquet", "version https://git-lfs.github.com/spec/v1\nsize 4\n", "git lfs pull"),
        ("t.pdf", "%PDF", "not a table format"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_files(tmp_path, name, content, message):
    with pytest.raises(TableError, match=message):
        load(saved(tmp_path, content, name))


@given(
    st.sampled_from(["csv", "json", "jsonl"]),
    st.sampled_from([b"", b"image,question,country,answers\n", b'{"image":"a","question":']),
    st.binary(max_size=60) | st.text("ab,;\"\n[]{}:|\\' é", max_size=40).map(str.encode),
)
def test_any_bytes_load_or_give_a_table_error(tmp_path, suffix, start, rest):
    try:
        assert len(load(saved(tmp_path, start + rest, f"t.{suffix}")).frame) > 0
    except TableError as error:
        assert error.faults  # noqa: PT017 (either end is right)
