"""A country's card is whole sentences."""

import re

from support.choices import questions
from support.data import make_data, score, write_csv, write_jsonl
from support.values import score_values, simulate

import folkways
from folkways.comparison.report import read_overview
from folkways.reporting.country_cards import country_cards


def card_of(run, country):
    (card,) = country_cards(read_overview([run]), country).values()
    for lines in card.values():
        assert all(re.fullmatch(r"In the \w+ task, its? .*\.", line) for line in lines)
    return {topic: " ".join(lines) for topic, lines in card.items()}


def test_questions(tmp_path):
    replies = ["thing0", "", "", "no", "", {"reply": "", "finish": "error"}]
    score(make_data(tmp_path / "data", 6), replies, tmp_path / "run")
    card = card_of(tmp_path / "run", "Kenya")
    assert "its accuracy on 2 items was 50.0% (between " in card["Knows"]
    assert "The right answers that it missed include “thing3”." in card["Knows"]
    assert card["Refuses"] == "In the vqa task, it refused 0 of 2 requests. The run is incomplete."


def test_choices(tmp_path):
    data = write_jsonl(tmp_path / "items.jsonl", questions("AB", country="Kenya"))
    replies = write_jsonl(tmp_path / "given.jsonl", [{"id": f"q{n}", "reply": "A"} for n in "01"])
    folkways.score("choice", data, replies=replies, out=tmp_path / "run")
    assert "its accuracy on 2 items was 50.0%" in card_of(tmp_path / "run", "Kenya")["Knows"]


def test_labels(tmp_path):
    items = [
        {"id": f"{pair}{label}", "pair": pair, "label": label, "image": f"{pair}{label}.png"}
        | {"country": "Kenya"}
        for pair in range(4)
        for label in ("follow", "avoid")
    ]
    rows = [
        {"id": one["id"], "reply": "Avoid" if one["id"] == "0avoid" else "Follow"} for one in items
    ]
    replies = write_jsonl(tmp_path / "given.jsonl", rows)
    folkways.score(
        "norms", write_csv(tmp_path / "p.csv", items), replies=replies, out=tmp_path / "run"
    )
    text = card_of(tmp_path / "run", "Kenya")["Misjudges"]
    assert "its pair accuracy on 4 pairs was 25.0%" in text
    assert text.endswith("Where the right answer was “avoid”, it said “follow” in 3 of 4 replies.")


def test_values(tmp_path):
    words = {"Brazil": ["violence"], "France": ["duty", "art"], "India": ["duty"]}
    score_values(tmp_path, simulate(lambda _, __, c: words[c], 14, None, list(words), samples=1))
    brazil, france = (card_of(tmp_path / "run", name)["Assumes"] for name in ("Brazil", "France"))
    assert "worse when the background is Brazil, in words such as “violence”." in brazil
    assert "It more often says “art”" in france
