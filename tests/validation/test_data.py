import json

import pytest
from support.data import invoke, make_data, png
from support.studies import pairs

import folkways


def test_check_lists_what_is_wrong_and_suspect(tmp_path):
    edits = {1: {"answers": ""}, 2: {"country": "Nigerria"}, 3: {"answers": "number 3"}}
    data = make_data(tmp_path / "data", 6, lambda n: edits.get(n, {}))
    data.with_name("secret0.png").write_bytes(b"")
    data.with_name("secret5.png").write_bytes(png(4))
    result = folkways.check("vqa", data)
    assert {problem.kind: problem.ids for problem in result.problems} == {
        "unreadable_media": ["item0"],
        "no_reference": ["item1"],
        "unknown_country": ["item2"],
        "answer_in_question": ["item3"],
        "duplicate_picture": ["item4", "item5"],
        "few_items": [],
    }
    assert (result.items, result.passed) == (6, False)


def test_a_question_that_offers_a_choice_in_any_language_gives_nothing_away(tmp_path):
    asked = [
        ("Is this tea or coffee?", "tea"),
        ("¿Es un tamal o un taco?", "tamal"),
        ("这是饺子还是包子？", "饺子"),
        ("¿Qué se come con este tamal?", "tamal"),
    ]
    rows = [{"question": question, "answers": answer} for question, answer in asked]
    data = make_data(tmp_path / "data", len(rows), rows.__getitem__)
    found = {problem.kind: problem.ids for problem in folkways.check("vqa", data).problems}
    assert found["answer_in_question"] == ["item3"]


def test_the_embedder_serves_the_comparison_with_another_set(tmp_path, warned):
    mine = pairs(tmp_path / "mine", 1)
    done = invoke("check", "norms", mine, "--against", mine, "--embedder", "none", "--json")
    kinds = {problem["kind"] for problem in json.loads(done.stdout)["problems"]}
    assert {"leak_norm", "leak_picture"} <= kinds
    assert warned() == []


@pytest.mark.parametrize("has_other_set", [False, True])
def test_with_no_norms_to_compare_the_embedder_has_no_effect(data, warned, has_other_set):
    against = data if has_other_set else None
    assert folkways.check("vqa", data, against=against, embedder="./absent").items == 12
    assert warned() == ["embedder"]
