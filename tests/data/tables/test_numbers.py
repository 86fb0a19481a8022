"""Times, numbers and ids, as spreadsheets and other countries write them."""

import polars as pl
import pytest
import xlsxwriter
from support.data import make_data, read_jsonl, write_csv, write_workbook

import folkways
from folkways.data.tables.ids import as_known
from folkways.data.tables.read import read_table
from folkways.data.tables.schema import Column, Schema

SCHEMA = Schema(
    [
        Column("id"),
        Column("start", "times"),
        Column("end", "times"),
        Column("warmth", "number"),
        Column("sample", "integer"),
        Column("label", "label"),
        Column("reply", "verbatim"),
    ]
)


def read(path, column):
    table = read_table([path], SCHEMA)
    table.raise_faults()
    return table.frame[column].to_list()


def one_cell(folder, column, cell, separator=";"):
    path = folder / "t.csv"
    path.write_text(f'id{separator}{column}\n1{separator}"{cell}"\n', "utf-8")
    return read(path, column)[0]


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [
        ("start", "2,5", "0:02.5"),
        ("start", "12,25 s", "0:12.25"),
        ("start", "2,5 | 3,75", "0:02.5, 0:03.75"),
        ("warmth", "-0,5", -0.5),
        ("warmth", "1,234", 1.234),
        ("sample", "2,0", 2),
        ("label", "2,5", "2.5"),
        ("label", "2,0", "2"),
    ],
)
def test_decimal_commas(tmp_path, separator, column, cell, value):
    assert one_cell(tmp_path, column, cell, separator) == value


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("0:15 | 0:01", "0:15, 0:01"),
        ("0:15,0:01", "0:15, 0:01"),
        ("2, 5", "0:02, 0:05"),
        ("[2,5]", "0:02, 0:05"),
        ("1,5,9", "0:01, 0:05, 0:09"),
        ("0,5", "0:00.5"),
        ("00:00:02,500", "0:02.5"),
        ("00:00:05", "0:05"),
        ("00:00:00", "0:00"),
        ("12:00:05 AM", "0:05"),
        ("0 days 00:00:05", "0:05"),
        ("2.5E+00", "0:02.5"),
        ("5:00", "5:00"),
        ("59.9999999", "1:00"),
    ],
)
def test_times_and_lists_of_them(tmp_path, separator, cell, value):
    assert one_cell(tmp_path, "start", cell, separator) == value


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("start", "2,5", r"one time or two. Write 2\.5 or 2\|5"),
        ("warmth", "1,234", "decimals or thousands"),
        ("start", "00:05:00", "5 minutes.*typed 0:05.*5, or 300"),
        ("start", "12:05:00 AM", "5 minutes"),
        ("start", "12:05 AM", "5 minutes"),
        ("start", "25:30:00", "typed 25:30"),
        ("start", "0.003472222", "fraction of a day"),
        ("reply", "#NAME?", "spreadsheet's error"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, column, cell, message):
    with pytest.raises(folkways.InputError, match=f"row 2, column '{column}'.*{message}"):
        one_cell(tmp_path, column, cell, ",")


def test_a_whole_minute_is_believed_among_times_of_its_size(tmp_path):
    path = write_csv(tmp_path / "t.csv", [{"start": "00:00:55", "end": "00:01:00"}])
    assert read(path, "end") == ["1:00"]
    write_csv(path, [{"start": "00:00:03", "end": "00:05:00"}])
    with pytest.raises(folkways.InputError, match="5 minutes"):
        read(path, "end")


@pytest.mark.parametrize("is_1904", [False, True])
@pytest.mark.parametrize("shown_as", ["h:mm", "mm:ss", "h:mm:ss", "[h]:mm:ss", "h:mm AM/PM"])
def test_times_in_a_workbook(tmp_path, shown_as, is_1904):
    def start(seconds):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"date_1904": is_1904}) as book:
            sheet = book.add_worksheet()
            sheet.write(0, 0, "start")
            sheet.write(1, 0, seconds / 86_400, book.add_format({"num_format": shown_as}))
        return read(tmp_path / "t.xlsx", "start")

    assert start(5) == ["0:05"]
    with pytest.raises(folkways.InputError, match="typed 0:05"):
        start(300)
    with pytest.raises(folkways.InputError, match="typed 25:30"):
        start(25.5 * 3600)


def test_an_error_in_a_workbook_is_not_an_empty_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("C3", ["id", "reply", "note"])
        sheet.write("C4", 1)
        sheet.write_formula("D4", "=-sushi", None, "#NAME?")
        sheet.write_formula("E4", "=1/0", None, "#DIV/0!")
    with pytest.raises(folkways.InputError, match=r"^\S+ row 4, column 'reply': '#NAME\?'"):
        read(tmp_path / "t.xlsx", "reply")


@pytest.mark.parametrize("reply_column", [0, 1])
def test_a_formula_without_a_result_is_not_an_empty_cell(tmp_path, reply_column):
    def replies(result):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 1 - reply_column, ["id", "a"])
            sheet.write(0, reply_column, "reply")
            sheet.write_formula(1, reply_column, "=1+1", None, result)
            sheet.write_formula(5, reply_column, "=1+1", None, "")
        return read(tmp_path / "t.xlsx", "reply")

    assert replies(2) == ["2"]
    with pytest.raises(folkways.InputError, match=r"^\S+ row 2, column 'reply': this is a formula"):
        replies("")


def test_a_number_in_full_width_is_that_number(tmp_path):
    path = write_workbook(tmp_path / "t.xlsx", {"a": [["id"], ["１２"], ["第１"]]})
    assert read(path, "id") == ["12", "第１"]


@pytest.mark.parametrize(
    ("given", "known", "matched"),
    [
        (["7.0", "8,0", "9"], ["7", "8", "9.0"], ["7", "8", "9.0"]),
        (["7.0", "7", "7.00"], ["7", "7.0"], ["7.0", "7", "7.00"]),
        (["1.10", "1.000", "70", None], ["1.1", "1", "7"], ["1.10", "1.000", "70", None]),
    ],
)
def test_ids_that_were_taken_for_numbers(given, known, matched):
    assert as_known(pl.Series(given), pl.Series(known)).to_list() == matched


def test_replies_and_verdicts_find_their_items(tmp_path, out):
    data = make_data(tmp_path / "d", 20, lambda n: {"id": n, "country": "Japan"})
    replies = [{"id": f"{n}.0", "reply": f"thing{n}"} for n in range(20)]
    verdicts = [{"id": f"{n}.0", "correct": n < 15} for n in range(20)]
    results = folkways.score(
        "vqa",
        data,
        replies=write_csv(tmp_path / "r.csv", replies),
        human_labels=write_csv(tmp_path / "h.csv", verdicts),
        out=out,
    )
    assert results.metric("accuracy").value == 1
    assert results.metric("accuracy_corrected").value == pytest.approx(0.75)
    assert read_jsonl(out / "replies.jsonl")[7]["id"] == "7"


@pytest.mark.parametrize(
    ("ratings", "items"),
    [
        ("7,a,x 7.0,b,x 8,a,y 8.0,b,y", 2),
        ("7,a,x 7,b,x 7.0,a,y 7.0,b,y", 2),
        ("1.1,a,x 1.10,b,x 8,a,y 8,b,y 9,a,x 9,b,x 1.1,c,x 1.10,c,x", 4),
    ],
)
def test_rated_items_are_one_unless_a_rater_tells_them_apart(tmp_path, ratings, items):
    (tmp_path / "r.csv").write_text("\n".join(["item,rater,label", *ratings.split()]))
    found = folkways.agreement(tmp_path / "r.csv")
    assert (found.items, found.alpha) == (items, 1)
