import pytest
from support.choices import OPTIONS, loaded, questions, right_letters
from support.data import write_csv, write_jsonl, write_workbook
from support.worlds import scored

import folkways

BLOOD = ["O", "A", "B", "AB"]


@pytest.mark.parametrize(
    ("answers", "options", "expected"),
    [
        (["B", "c", "(D)", "a.", "B) rice", "Option C"], OPTIONS, "BCDABC"),
        (["rice", "MASK", " Tea."], OPTIONS, "BDA"),
        ([0, 1, 3], OPTIONS, "ABD"),
        ([4, 1, "2.0", "3E+00"], OPTIONS, "DABC"),
        (["B", "drum", 4], OPTIONS, "BCD"),
        (["3", "12"], ["12", "3", "1", "2"], "BA"),  # 12 is no index, so these are texts
        (["2", "3"], ["1", "2", "3", "4"], "BC"),
        (["A", "AB"], BLOOD, "BD"),
        (["A", "D"], BLOOD, "AD"),
        ([True, False], ["True", "False"], "AB"),
        (["NA", "None"], ["", None, "NA", "None"], "CD"),
        (["C"], "one||three", "C"),
        (["C"], "['one', None, 'three']", "C"),
    ],
)
def test_the_forms_of_an_answer(tmp_path, answers, options, expected):
    assert right_letters(tmp_path, questions(answers, options=options)) == list(expected)


@pytest.mark.parametrize(("base", "expected"), [(0, "BC"), (1, "AB")])
def test_numbers_that_could_count_from_either_need_the_option(tmp_path, base, expected):
    with pytest.raises(folkways.FolkwaysError, match="--index-from 0 or --index-from 1"):
        right_letters(tmp_path, questions([1, 2]))
    assert right_letters(tmp_path, questions([1, 2]), index_from=base) == list(expected)


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        ([0, 4], OPTIONS, "from 0 up to the number of options"),
        (["E"], OPTIONS, "'E' names none of the 4 options"),
        (["B) tea"], OPTIONS, "names none"),
        (["A", "B"], BLOOD, "could mean several options"),
        (["2", "3"], ["3", "2", "5", "7"], "write letters if these are the options' texts"),
        (["tea"], ["tea", "tea"], "could mean several options"),
        (["A"], ["tea"], "two options or more"),
        (["A"], [str(number) for number in range(27)], "at most 26"),
    ],
)
def test_an_answer_is_never_guessed(tmp_path, answers, options, message):
    with pytest.raises(folkways.FolkwaysError, match=message):
        right_letters(tmp_path, questions(answers, options=options))


@pytest.mark.parametrize(
    "header",
    [
        ["A", "B", "C", "D"],
        ["Option 1", "Option 2", "Option 3", "Option 4"],
        ["option_a", "option_b", "option_c", "option_d"],
        ["choice0", "choice1", "choice2", "choice3"],
    ],
)
def test_options_in_columns(tmp_path, header):
    rows = [
        ["id", "Question", *header, "Answer", "x"],
        ["q0", "Which?", "None", "", "007", "1.50", "D", "other"],
        ["q1", "Which?", "yes", "no", "", "", "no", "other"],
    ]
    items = loaded(tmp_path, write_workbook(tmp_path / "items.xlsx", {"items": rows}))
    assert [item["options"] for item in items] == [["None", "", "007", "1.50"], ["yes", "no"]]
    assert [item["answer"] for item in items] == ["D", "B"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"A": "x", "B": "y", "D": "z"}, "option C is missing"),
        ({"option_1": "x", "option_2": "y", "option_5": "z"}, "option 3 is missing"),
        ({"A": "x", "B": "y", "options": "x|y"}, "also in the column options"),
        ({"A": "x", "B": "#NAME?"}, "a spreadsheet's error"),
        ({"alternatives": "x|y"}, "'options': this column is missing"),
        ({"options": "x|y", "image_13": "a.png"}, "end at image_12"),
    ],
)
def test_faults_of_the_columns(tmp_path, columns, message):
    table = write_csv(tmp_path / "items.csv", [{"question": "Which?", "answer": "A"} | columns])
    assert any(message in one.message for one in folkways.check("choice", table).problems)


def test_check_lists_what_is_suspect(tmp_path):
    rows = questions("A" * 20, country="Kenya")
    rows[0] |= {"options": ["tea", "tea", ""], "group": "g"}
    rows.append(rows[1] | {"id": "open", "answer": None})
    result = folkways.check("choice", write_jsonl(tmp_path / "items.jsonl", rows))
    kinds = {"no_reference", "empty_option", "same_options", "ungrouped", "label_imbalance"}
    assert {problem.kind for problem in result.problems} == kinds


def test_the_starter_set_is_sound():
    problems = folkways.check("choice", "starter").problems
    assert {problem.kind for problem in problems} <= {"few_items"}


def test_pictures_under_another_name_are_not_passed_over_in_silence(tmp_path):
    table = write_jsonl(tmp_path / "items.jsonl", questions("A", photo="a.JPG"))
    problems = folkways.check("choice", table).problems
    assert any("--column image=photo" in problem.message for problem in problems)


def test_options_by_letter_or_under_the_users_names(tmp_path):
    [item] = loaded(tmp_path, questions("B", options={"B": "rice", "A": "tea"}))
    assert item["options"] == ["tea", "rice"]
    row = {"id": "q0", "question": "Which?", "right": "tea", "wrong": "rice", "answer": "A"}
    [item] = loaded(tmp_path, [row], column={"option_1": "right", "option_2": "wrong"})
    assert item["options"] == ["tea", "rice"]
    assert not any(name.startswith("option_") for name in item)


def test_pictures_in_a_list(tmp_path):
    items = loaded(tmp_path, questions("AAAA", images=(["a.png", "b.png"], "c.png", [], None)))
    pictures = [(item["image_1"], item["image_2"]) for item in items]
    assert pictures == [("a.png", "b.png"), ("c.png", None), (None, None), (None, None)]


def test_what_the_model_would_not_see_as_it_was_meant_is_named(tmp_path):
    options = (["A. tea", "B. rice"], ["tea", "rice", "Both A and B"], OPTIONS)
    rows = questions("AAA", options=options, hint=(None, None, "It is hot."))
    results = scored(tmp_path, "choice", rows, "AAA", rotate_options=True)
    found = {warning.kind: warning.ids for warning in results.warnings}
    assert found["labelled_options"] == ["q0"]
    assert found["option_names_others"] == ["q0", "q1"]
    assert found["hint_not_shown"] == ["q2"]
