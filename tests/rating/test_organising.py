"""What the organiser is told, and what a withdrawal takes."""

from contextlib import closing

import pytest
from PIL import Image
from support.data import invoke, make_data, png, score
from support.studies import clips, person_sets

import folkways
from folkways.rating.study import Study


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


def work(folder, answer, culture="Japan"):
    """A new rater answers all that they get. `answer` has the unit's first row."""
    with closing(Study(folder)) as study:
        rater = study.join(culture, "en", None)
        while given := study.assign(rater):
            answers = {field.name: field.draft for field in given.fields} | answer(
                given.unit.rows[0]
            )
            study.submit(rater, given.unit, answers.pop("action", given.stage), answers)


def test_a_set_that_cannot_be_whole_is_not_rated(tmp_path, study, caplog):
    def spoil(row):
        return None if row["id"] == "p0-0" else row | {"gold": "yes" * (row["id"] == "p1-0")}

    status = folkways.rate("new", study, task="values", data=person_sets(tmp_path / "d", 4, spoil))
    assert (status.cultures[0].open, "4 items will not be rated" in caplog.text) == (6, True)
    for _ in range(3):
        work(study, lambda row: {"context": "(unclear)" if row["id"] == "p2-0" else row["context"]})
    [culture] = folkways.rate("status", study).cultures
    assert (culture.kept, culture.dropped, culture.ratings <= 15) == (3, 7, True)


def test_a_withdrawal_takes_what_it_names_or_nothing(tmp_path, study):
    folkways.rate("new", study, task="values", data=person_sets(tmp_path / "d"))
    for _ in range(3):
        work(study, lambda row: {"context": row["context"]})
    assert invoke("rate", "withdraw", study, "--item", "p0-0", "--item", "nope").exit_code == 2
    assert "would delete" in invoke("rate", "withdraw", study, "--item", "p0", "--dry-run").stdout
    status = folkways.rate("withdraw", study, item="p0-0")
    gone = status.withdrawal
    assert (gone.items, gone.files, gone.ratings) == (["p0-0"], 1, 3)
    assert (gone.no_longer_kept, status.cultures[0].ratings) == (["p0-1", "p0-2"], 15)


def test_a_tie_says_what_it_waits_for_and_tie_breakers_are_not_punished(tmp_path, study, out):
    folkways.rate("new", study, task="video", data=clips(tmp_path / "d", 2))
    work(study, lambda row: {"label": "violation"} if row["id"].endswith("1") else {}, "China")
    for at in range(4):
        work(study, lambda row, at=at: {"actor": f"Person {at}"}, "China")
        if at == 1:
            assert "at least 2 new raters" in invoke("rate", "status", study).stdout
    status = folkways.rate("status", study)
    assert [rater.agreement for rater in status.raters] == [0.5, 1, 1, 1, 1]
    assert folkways.rate("export", study, out=out).unconfirmed == {"actor": 2}
    assert "actor" in invoke("check", "video", out).output


def test_a_study_of_replies_heeds_agree_and_flags_and_shows_whole_pictures(tmp_path, study, out):
    data = make_data(tmp_path / "d", 3, lambda number: {"country": "Japan"})
    for at in range(3):
        (data.parent / f"secret{at}.png").write_bytes(png(at, (800, 600)))
    score(data, ["tea"] * 3, out)
    folkways.rate("new", study, task="replies", data=out, agree=3)
    assert {Image.open(path).width for path in study.glob("media/*.webp")} == {800}
    flag = {"action": "flag", "reason": ""}
    for verdict in ("yes", "yes", "no"):
        answers = {"item0": flag, "item1": {"correct": verdict}, "item2": {"correct": "no"}}
        work(study, lambda row, answers=answers: answers[row["id"]])
    card = folkways.rate("export", study, out=tmp_path / "labels")
    assert (card.items, sorted(one.what for one in card.dropped)) == (1, ["item0", "item1"])


def test_a_reference_that_no_rater_gave_is_marked(tmp_path, study, out):
    data = make_data(
        tmp_path / "d", 2, lambda at: {"country": "Japan", "answers": ("tea", "tea|rice")[at]}
    )
    folkways.rate("new", study, task="vqa", data=data)
    for _ in range(2):
        work(study, lambda row: {"answer": "tea"})
    assert folkways.rate("export", study, out=out).unconfirmed == {"facet": 2, "answers": 1}
    assert folkways.check("vqa", out).passed
