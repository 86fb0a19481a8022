"""A --label that matches nothing gets a warning."""

from support.data import score, write_csv

import folkways


def test_check_names_the_label_that_matches_nothing(data):
    problems = folkways.check("vqa", data, label=["Japan=Nippon"]).problems
    [message] = [problem.message for problem in problems if problem.kind == "unmatched_label"]
    assert message.startswith("--label Japan=Nippon has no effect")


def test_a_label_that_matches_in_any_case_is_quiet_and_a_reversed_one_is_not(tmp_path, caplog):
    rows = [
        {"item": at // 2, "rater": at % 2, "label": ("Ja", "no")[at % 3 > 0]} for at in range(8)
    ]
    ratings = write_csv(tmp_path / "ratings.csv", rows)
    folkways.agreement(ratings, label="yes=JA")
    assert "--label" not in caplog.text
    folkways.agreement(ratings, label="Ja=yes")
    assert "Your own word comes after the =" in caplog.text


def test_score_looks_for_a_label_in_the_table_that_it_is_about(tmp_path, out, caplog):
    row = {"id": "item0", "image": "a.png", "question": "What?", "answers": "x", "country": "Nihon"}
    data = write_csv(tmp_path / "t.csv", [row])
    replies = [{"reply": "x", "condition": "ohne Bild"}]
    score(data, replies, out, label=["Japan=Nihon", "blind=ohne Bild", "image=Bild", "Peru=Piruw"])
    warned = sorted(text.split()[1] for text in caplog.messages if text.startswith("--label"))
    assert warned == ["Peru=Piruw", "image=Bild"]
