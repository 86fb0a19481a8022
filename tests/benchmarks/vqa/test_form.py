import pytest
from support.data import read_jsonl

from folkways.rating.form import Rating
from folkways.rating.forms import find_form


@pytest.mark.parametrize(
    ("given", "state", "references"),
    [
        (["ugali"], "open", None),
        (["ugali", "rice", "beans"], "dropped", None),
        (["I don't know", "I don't know", "?"], "dropped", None),
        (["I do not know", "I do not know", "不知道"], "dropped", None),
        (["red wine", "red envelope", "x"], "dropped", None),
        (["rice", "Rice!", "ugali"], "kept", ["rice", "Rice!"]),
        (["Ugali", "it is ugali"], "kept", ["Ugali", "it is ugali", "ugali"]),
    ],
)
def test_a_question_needs_two_others_who_agree(given, state, references):
    written = Rating("w", "write", {"question": "What?", "answer": "ugali", "facet": ""})
    ratings = [written, *(Rating("r", "rate", {"answer": answer}) for answer in given)]
    decision = find_form("vqa")(2).decide([{"question_by": "nobody"}], ratings)
    assert (decision.state, next((row["answers"] for row in decision.rows), None)) == (
        state,
        references,
    )


@pytest.mark.parametrize(
    ("given", "references"), [("left hand", ["Left hand", "左手"]), ("foot", [])]
)
def test_a_users_references_stay_if_raters_bear_one_out(given, references):
    item = {"question": "Which?", "answers": ["Left hand", "左手"]}
    [row] = find_form("vqa")(2).decide([item], [Rating("r", "rate", {"answer": given})] * 2).rows
    assert (row["answers"], "rejected_answers" in row) == (
        [given, given, *references],
        not references,
    )


def kept(answers, **item):
    ratings = [Rating("r", "rate", {"answer": answer}) for answer in answers]
    decision = find_form("vqa")(2).decide([{"question": "What?"} | item], ratings)
    return [answer for row in decision.rows for answer in row["answers"]]


@pytest.mark.parametrize(
    ("country", "answers", "agreeing"),
    [
        ("Peru", ["potato", "sweet potato", "maize"], 0),
        ("Kenya", ["Sijui", "sijui", "ugali"], 0),
        ("Russia", ["в бане", "баня", "дома"], 2),
        ("Taiwan", ["湯圓", "汤圆", "湯"], 2),
        ("South Korea", ["한복이요", "한복", "기모노"], 2),
        ("Vietnam", ["bò", "bơ", "gà"], 0),
        ("Turkey", ["üç", "3", "beş"], 2),
    ],
)
def test_raters_agree_only_on_the_same_thing_in_any_language(country, answers, agreeing):
    assert kept(answers, country=country) == answers[:agreeing]


def test_the_shared_raters_answers(shared):
    cases = read_jsonl(shared / "cases/raters_answers.jsonl")
    found = [kept(case["answers"], language=case["language"]) for case in cases]
    assert found == [case["references"] for case in cases]


@pytest.mark.parametrize(
    ("question", "answer", "objection"),
    [
        ("Is this served hot or cold?", "hot", None),
        ("¿Qué te ofrecen?", "té", None),
        ("这是春节还是中秋吃的？", "春节", None),
        ("这是什么茶？", "茶", None),
        ("Is this kimono worn at weddings?", "a kimono", "gives_away"),
        ("这个月饼叫什么？", "月饼", "gives_away"),
        ("?", "tea", "needs_words"),
    ],
)
def test_a_question_says_something_and_not_its_answer(question, answer, objection):
    page = ([{}], "write", {"question": question, "answer": answer})
    form = find_form("vqa")(2)
    assert (form.faults(*page) or form.doubts(*page)).get("question") == objection
