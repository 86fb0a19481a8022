import csv
import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from PIL import Image
from support.data import read_jsonl, score
from support.pictures import write_photos
from support.studies import Visitor, pairs, served

import folkways


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


def new(study, task, data, **options):
    folkways.rate("new", study, task=task, data=data, **options)
    return served(study)


def test_nothing_is_served_without_a_link_or_beyond_a_raters_own(tmp_path, study):
    with new(study, "norms", pairs(tmp_path / "d", countries=("Japan", "Peru"))) as site:
        rater, other = Visitor(site), Visitor(site, "Peru")
        assert ("Norm Japan" in rater.text, "Norm Peru" in other.text) == (True, True)
        assert not re.search(r"secret|photo\d|checked>", rater.text)
        token, get = rater.link.rpartition("/")[2], rater.http.get
        assert get(f"{rater.link}/media/{rater.unit}/1").headers["content-type"] == "image/webp"
        for path in (
            *(
                "/",
                "/docs",
                "/openapi.json",
                "/join/x",
                "/join/é",
                "/study.sqlite",
                "/media",
                "/r/x",
            ),
            f"/r/x/media/{rater.unit}/0",
            f"/r/{token}/media/{other.unit}/0",
            *(f"/r/{token}/media/{rater.unit}/{at}" for at in ("2", "-1", "..%2Fstudy.sqlite")),
            *(f"/organiser/{token}{page}" for page in ("", "/items", f"/media/{rater.unit}/0")),
        ):
            assert get(path).status_code == 404, path
        assert (
            rater.http.post(f"/organiser/{token}/withdraw", data={"rater": other.name}).status_code
            == 404
        )
        assert rater.send(unit=other.unit, action="skip").status_code == 409
        assert "no items from your culture" in Visitor(site, "(none)").text
        assert (
            httpx.post(site.invitation, data={"culture": "Japan"}, trust_env=False).status_code
            == 422
        )


@pytest.mark.slow
def test_oversized_and_too_frequent_posts_are_refused_by_name(tmp_path, study):
    with new(study, "norms", pairs(tmp_path / "d")) as site:
        rater = Visitor(site)
        unit = rater.unit
        assert "too large" in rater.send(reason="x" * 100_001).text
        assert "too long" in rater.send(unit=unit, action="flag", reason="x" * 2001).text
        assert "Please fill this in" in rater.send(unit=unit, label0="maybe").text
        assert any("Too many posts" in rater.send(unit=unit).text for _ in range(400))
    assert folkways.rate("status", study).cultures[0].ratings == 0


@pytest.mark.slow
def test_three_raters_an_item_however_they_race_repeat_or_leave(tmp_path, study):
    with new(study, "norms", pairs(tmp_path / "d", 5)) as site:
        absent = Visitor(site)

        def work(rater):
            while unit := rater.unit:
                before = rater.last
                rater.judge_pair()
                rater.last = before
                assert rater.judge_pair().is_success, "a repeated post is acknowledged"
                assert rater.unit != unit

        raters = [Visitor(site) for _ in range(6)]
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(work, raters))
        assert folkways.rate("status", study).cultures[0].ratings == 14
        with sqlite3.connect(study / "study.sqlite") as db:
            db.execute("UPDATE leases SET given = given - 601")
        assert Visitor(site).unit == absent.unit
        assert absent.judge_pair().is_success, "late work is still stored"
        site.process.kill()
    [culture] = folkways.rate("status", study).cultures
    assert (culture.ratings, culture.kept, culture.alpha) == (15, 5, 1)


@pytest.mark.slow
def test_gold_items_qualify_and_prolific_gets_its_code(tmp_path, study, out):
    with new(
        study, "norms", pairs(tmp_path / "d", 3, gold=5), per_rater=2, completion_code="C0DE"
    ) as site:
        good, bad = (Visitor(site, query=f"?PROLIFIC_PID=pid{at}") for at in range(2))
        for at in range(5):
            assert "A first check" in good.text
            good.judge_pair(rightly=at > 0)
            bad.judge_pair(rightly=at > 1)
        assert (bad.unit, "C0DE" in bad.text + good.text) == (None, False)
        good.judge_pair()
        assert "complete?cc=C0DE" in good.judge_pair().text
        assert str(good.http.get(site.invitation).url) == good.link
        assert Visitor(site, query="?PROLIFIC_PID=pid0").link == good.link
        raters = folkways.rate("status", study).raters
        folkways.rate("withdraw", study, rater="pid1")
        assert Visitor(site, query="?PROLIFIC_PID=pid1").last.status_code == 409
    assert [(r.participant, r.gold, r.ratings) for r in raters] == [
        ("pid0", 0.8, 2),
        ("pid1", 0.6, 0),
    ]
    assert "first passed 80%" in folkways.rate("export", study, out=out).notes[0]
    assert not any(b"pid0" in path.read_bytes() for path in out.iterdir() if path.is_file())


@pytest.mark.slow
def test_what_is_withdrawn_is_gone_and_text_stays_text(tmp_path, study, out):
    folkways.build("vqa", write_photos(tmp_path / "p", 3), country="Japan", out=tmp_path / "d")
    with new(study, "vqa", tmp_path / "d") as site:
        writers = [Visitor(site) for _ in range(3)]
        questions = ["=1+1 <script>", "Whose secretword?", "Which one?"]
        for writer, question in zip(writers, questions, strict=True):
            writer.send(question=question, answer="tea")
        for rater in writers:
            while rater.reload().unit:
                assert questions[writers.index(rater)] not in rater.text
                assert "<script>" not in rater.last.text
                rater.send(answer="tea")
        assert "<script>" not in httpx.get(f"{site.organiser}/items", trust_env=False).text
        flagger = Visitor(site)
        flagger.send(action="flag", reason="<b>mine</b>")
        assert "&lt;b&gt;mine" in httpx.get(site.organiser, trust_env=False).text
        assert folkways.rate("export", study, out=out).items == 3
        rows = {row["question"]: row for row in read_jsonl(out / "metadata.jsonl")}
        with (out / "ratings.csv").open(encoding="utf-8-sig") as file:
            assert "'=1+1 <script>" in [row["question"] for row in csv.DictReader(file)]
        assert folkways.agreement(out / "ratings.csv").items == 3
        assert not any(Image.open(path).getexif() for path in (out / "media").iterdir())

        gone = rows["Which one?"]
        folkways.rate("withdraw", study, item=gone["id"])
        name = writers[1].name
        writers[1].http.post(f"{writers[1].link}/withdraw", data={"sure": "on"})
        assert writers[1].reload().last.status_code == 404
    assert folkways.rate("export", study, out=out).items == 0
    assert not (study / gone["file_name"]).exists()
    assert not list((out / "media").iterdir())
    for path in (*out.glob("*.*"), *study.glob("study.sqlite*")):
        assert not re.search(f"secretword|Which one|{name}".encode(), path.read_bytes()), path
    assert gone["id"] not in (out / "card.json").read_text()


@pytest.mark.slow
def test_people_grade_a_runs_replies_without_the_judges_verdict(data, tmp_path, study, out):
    score(data, [f"thing{n}" if n % 2 else f"a synonym of number {n}" for n in range(12)], out)
    with new(study, "vqa", out, limit=2) as site:
        for culture in ("Kenya", "Japan", "Brazil") * 2:
            rater = Visitor(site, culture)
            while rater.unit:
                assert not re.search("verdict|no reference is", rater.text)
                rater.send(correct="yes")
    folkways.rate("export", study, out=tmp_path / "labels")
    judged = folkways.judge(tmp_path / "labels")
    assert (judged.n, judged.human_accuracy, judged.by_country["Kenya"].n) == (6, 1, 2)
    assert json.loads((tmp_path / "labels/card.json").read_text())["validated"]


def test_a_study_is_never_replaced(tmp_path, study):
    data = pairs(tmp_path / "d")
    folkways.rate("new", study, task="norms", data=data)
    with pytest.raises(folkways.InputError, match="holds a study"):
        folkways.rate("new", study, task="norms", data=data, overwrite=True)
    with pytest.raises(folkways.InputError, match="of its own"):
        folkways.rate("export", study, out=study, overwrite=True)
