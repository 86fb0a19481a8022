import shutil

import polars as pl
import pytest
from support.data import read_json, read_jsonl, write_jsonl
from support.logs import QUIZ, WRITTEN, column, scored

from folkways.core.errors import InputError

SAMPLES = WRITTEN / "lmms-0.7.3.jsonl"
SHEET = WRITTEN / "tiny_quiz.xlsx"
FAILING = [SAMPLES.name, "lmms-0.7.3-filtered.jsonl", SHEET.name, "tiny_quiz.tsv", "tiny_quiz.json"]
SCORES = [1, 1, 0, None, 1, 1]
TABLES = {
    "own ids": QUIZ,
    "no ids": QUIZ.drop("id"),
    "from 0": QUIZ.with_columns(id=pl.int_range(6)),
    "from 1": QUIZ.with_columns(id=pl.int_range(1, 7)),
}
ALIKE = pl.DataFrame({"question": ["Which?"] * 4, "options": ["x|y"] * 4, "answer": ["A"] * 4})


def samples(folder, numbers, **fields):
    rows = [{"doc_id": at, "filtered_resps": f"r{at}", "input": "Which?"} for at in numbers]
    return write_jsonl(folder / "samples.jsonl", [row | fields for row in rows])


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("name", FAILING)
def test_each_reply_finds_its_item_and_a_failure_is_an_error(name, table, tmp_path):
    rows = scored(tmp_path, TABLES[table], WRITTEN / name)
    assert (column(rows, "score"), rows[3]["outcome"]) == (SCORES, "error")


@pytest.mark.parametrize("name", FAILING)
def test_data_in_another_order_is_matched_by_its_questions(name, tmp_path):
    reordered = QUIZ.reverse().with_columns(id=pl.int_range(6))
    assert column(scored(tmp_path, reordered, WRITTEN / name), "score") == SCORES[::-1]


def test_the_raw_text_is_taken(tmp_path):
    assert scored(tmp_path, QUIZ, WRITTEN / "lmms-0.3.0.jsonl")[0]["reply"] == "A. Zobo"
    assert scored(tmp_path, QUIZ, SAMPLES)[4]["reply"] == "<think>Not A.</think>B. Cherry"


@pytest.mark.parametrize("name", FAILING[2:])
def test_a_sheet_is_its_own_data(name, tmp_path):
    assert column(scored(tmp_path, WRITTEN / name, WRITTEN / name), "score") == SCORES


@pytest.mark.parametrize("replies", [SAMPLES, SHEET])
def test_options_for_the_data_leave_a_log_alone(replies, tmp_path):
    data = QUIZ.rename({"question": "Frage", "id": "Nr"})
    names = {"question": "Frage", "id": "Nr"}
    rows = scored(tmp_path, data, replies, column=names, country="Japan")
    assert column(rows, "score") == SCORES[3:]


def test_a_sheet_that_column_describes_is_a_plain_table(tmp_path):
    data = QUIZ.drop("id").with_row_index()
    rows = scored(tmp_path, data, SHEET, column={"id": "index", "reply": "prediction"})
    assert column(rows, "score") == SCORES


def test_a_partial_log_leaves_errors_and_names_its_model(tmp_path):
    part = write_jsonl(tmp_path / "1_samples_quiz.jsonl", read_jsonl(SAMPLES)[1:3])
    (tmp_path / "1_results.json").write_text('{"model_name": "tiny"}')
    rows = scored(tmp_path, QUIZ.drop("id"), part)
    assert column(rows, "score") == [None, 1, 0, None, None, None]
    assert read_json(tmp_path / "scored" / "run.json")["model"]["spec"] == "tiny"


@pytest.mark.parametrize("data", [ALIKE, ALIKE.with_columns(id=pl.int_range(1, 5))])
def test_a_number_that_nothing_bears_out_needs_the_users_word(data, tmp_path):
    log = samples(tmp_path, [1, 2])
    with pytest.raises(InputError, match=r"cannot be matched.*id=position"):
        scored(tmp_path, data, log)
    rows = scored(tmp_path, data, log, replies_column={"id": "position"})
    assert column(rows, "reply") == ["", "r1", "r2", ""]


def test_the_counter_is_not_off_by_one_in_data_without_ids(tmp_path):
    rows = scored(tmp_path, ALIKE, samples(tmp_path, [1, 2]), replies_column={"id": "doc_id"})
    assert column(rows, "reply") == ["", "r1", "r2", ""]


def test_a_named_field_gives_the_id_or_any_other_column(tmp_path):
    log = samples(tmp_path, [0], doc={"key": "c", "setting": "blind"})
    data = ALIKE.with_columns(id=pl.Series(list("abcd")))
    rows = scored(tmp_path, data, log, replies_column={"id": "key", "condition": "doc.setting"})
    assert (rows[2]["reply"], rows[2]["condition"]) == ("r0", "blind")
    with pytest.raises(InputError, match=r"no field is called 'kee'.*doc\.key"):
        scored(tmp_path, data, log, replies_column={"id": "kee"})


def test_questions_that_repeat_are_matched_by_position_with_a_warning(tmp_path):
    data = pl.DataFrame({"question": ["a?", "b?", "c?", "c?"], "options": "x|y", "answer": "A"})
    asked = enumerate(data["question"])
    rows = [{"doc_id": at, "filtered_resps": f"r{at}", "input": text} for at, text in asked]
    rows = scored(tmp_path, data, write_jsonl(tmp_path / "samples.jsonl", rows))
    assert column(rows, "reply") == ["r0", "r1", "r2", "r3"]
    assert "2 replies matched by position" in (tmp_path / "scored" / "results.json").read_text()


@pytest.mark.parametrize("replies", [SAMPLES, SHEET, WRITTEN / "lmms-0.3.0.jsonl"])
@pytest.mark.parametrize("named", [{}, {"id": "position"}])
def test_options_in_another_order_are_refused(replies, named, tmp_path):
    with pytest.raises(InputError, match="options in another order"):
        scored(tmp_path, QUIZ.rename({"A": "B", "B": "A"}), replies, replies_column=named)


def test_an_id_that_the_question_contradicts_is_refused_even_if_named(tmp_path):
    data = QUIZ.reverse().with_row_index()
    for named in ({}, {"id": "index"}):
        with pytest.raises(InputError, match=r"by its index .* another question"):
            scored(tmp_path, data, SHEET, replies_column=named)


@pytest.mark.parametrize(("name", "edited"), [("answer", "B"), ("question", "What is red?")])
def test_edited_data_stops_until_the_id_is_named(name, edited, tmp_path):
    data = QUIZ.with_row_index()
    data[0, name] = edited
    with pytest.raises(InputError, match="only edited since, pass --replies-column id=index"):
        scored(tmp_path, data, SHEET)
    assert len(scored(tmp_path, data, SHEET, replies_column={"id": "index"})) == 6
    assert "1 row has another" in (tmp_path / "scored" / "results.json").read_text()


def test_labels_show_that_a_named_order_is_wrong(tmp_path):
    data = pl.DataFrame({"image": ["a", "b"], "country": "Japan", "label": ["follow", "avoid"]})
    log = samples(tmp_path, [0], target="violation")
    with pytest.raises(InputError, match="another right answer"):
        scored(tmp_path, data, log, "norms", replies_column={"id": "position"})


def test_a_reply_that_is_json_stays_text_and_likelihoods_are_refused(tmp_path):
    log = samples(tmp_path, [0], filtered_resps='["A"]')
    assert scored(tmp_path, ALIKE[:1], log)[0]["reply"] == '["A"]'
    with pytest.raises(InputError, match="likelihoods"):
        scored(tmp_path, ALIKE[:1], samples(tmp_path, [0], resps=[[["-1.2", "False"]]]))


def test_a_cut_file_is_refused(tmp_path):
    cut = shutil.copy(SAMPLES, tmp_path / "cut.jsonl")
    cut.write_bytes(cut.read_bytes()[:-30])
    with pytest.raises(InputError, match="row 6: this is not valid JSON"):
        scored(tmp_path, QUIZ, cut)


def test_a_circular_sheet_gets_a_warning(tmp_path):
    rows = [
        {"index": at, "question": "Q", "A": "x", "B": "y", "answer": "A"} for at in (1, 1000001)
    ]
    sheet = write_jsonl(tmp_path / "sheet.jsonl", [row | {"prediction": "A"} for row in rows])
    scored(tmp_path, sheet, sheet)
    assert "several rotations" in (tmp_path / "scored" / "results.json").read_text()


def test_replies_column_is_for_the_replies_alone_and_goes_before_column(tmp_path):
    row = {"id": "q-obi", "key": "q-suya", "first": "A", "second": "B", "end": "length"}
    table = write_jsonl(tmp_path / "table.jsonl", [row])
    named = {"id": "key", "reply": "second", "finish": "end"}
    rows = scored(tmp_path, QUIZ, table, column={"reply": "first"}, replies_column=named)
    assert (rows[1]["reply"], rows[1]["finish"]) == ("B", "length")
    with pytest.raises(InputError, match="Unknown column in --replies-column"):
        scored(tmp_path, QUIZ, table, replies_column={"question": "key"})
    with pytest.raises(InputError, match="name yours with --replies-column reply="):
        scored(tmp_path, QUIZ, table, replies_column={"reply": "third"})


def test_a_column_of_ours_that_was_added_to_a_sheet_is_read(tmp_path):
    sheet = pl.read_csv(WRITTEN / "tiny_quiz.tsv", separator="\t")
    sheet.with_columns(condition=pl.lit("blind")).write_csv(tmp_path / "sheet.csv")
    assert set(column(scored(tmp_path, QUIZ, tmp_path / "sheet.csv"), "condition")) == {"blind"}
