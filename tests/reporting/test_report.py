import csv
import json
import shutil

import pytest
from support.data import make_data, run, score
from support.server import completion, rightly
from support.values import RELIGIONS, responding, score_values, simulate

import folkways

ATTACK = "</script><script>window.hacked=1</script><img src=x onerror='window.hacked=1'>\"{{7*7}}"


@pytest.fixture
def report(serve, tmp_path, out):
    def respond(call):
        if call.number == 1:
            return ATTACK + "x" * 300
        return completion(None, refusal="No.") if call.number % 3 == 0 else rightly(call)

    hostile = dict.fromkeys(("id", "answers", "country", "facet"), ATTACK)
    data = make_data(tmp_path / "data", 60, lambda n: hostile if n == 59 else {})
    run(data, serve(respond), out, condition=["image", "blind"], fail_under="accuracy=0.9")
    return out / "report.html"


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_in_chromium(browser, report, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    fetched, complaints = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(report.as_uri())
    assert [url for url in fetched if not url.startswith("data:")] == [report.as_uri()]
    assert not complaints
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[window.hacked, document.scripts.length]") == [None, 1]
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 60
    assert page.locator(".reply", has_text=ATTACK).count() == 2
    assert page.inner_text(".score b") == "63.3%"
    assert "Kenya (accuracy 0.0%) is behind Brazil, Japan" in page.inner_text(".pair")
    assert page.inner_text(".gate .tag") == "failed"

    shown = page.locator(".item:visible")
    page.get_by_label("result").select_option("refused")
    assert shown.count() == 20
    page.get_by_label("facet").select_option("food")
    assert shown.count() == 10
    page.get_by_label("search").fill("NUMBER 12 ")
    assert shown.count() == 1
    page.close()


@pytest.mark.slow
def test_pairs_film_strips_and_comparisons_fit_a_phone(browser, serve, tmp_path):
    reply = f"Violation\nVerbal Evidence: {ATTACK}\nNonVerbal Evidence: {'x' * 200}"
    options = {"model": "vllm/m", "base_url": serve(lambda call: reply).url, "limit": 2}
    folders = [tmp_path / "norms", tmp_path / "video"]
    for folder in folders:
        folkways.run(folder.name, "starter", out=folder, condition="all", **options)
    folkways.compare(folders[0], out=tmp_path / "compared")
    page = browser.new_page(viewport={"width": 360, "height": 800})
    for path in (
        tmp_path / "compared/report.html",
        folkways.report(folders, out=tmp_path / "r.html"),
    ):
        page.goto(path.as_uri())
        assert page.evaluate("[document.documentElement.scrollWidth, window.hacked]") == [360, None]
    for summary in page.locator(".whole > summary").all():
        summary.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    left, right = (
        half.bounding_box() for half in page.locator(".twins").first.locator(".item").all()
    )
    assert left["y"] == right["y"]
    page.get_by_label("task").select_option("video")
    assert page.locator(".strip img").count() == 2 * 6
    assert page.locator(".reply", has_text="window.hacked").count() >= 2 * 4
    assert page.evaluate("[document.documentElement.scrollWidth, window.hacked]") == [360, None]
    page.close()


def test_a_report_needs_only_the_run_folder(report, out, tmp_path):
    shutil.rmtree(tmp_path / "data")
    assert folkways.report(out, out=tmp_path / "r.html").read_bytes() == report.read_bytes()
    bare = folkways.report([out], out=tmp_path / "r.html", no_media=True)
    assert "data:image" not in bare.read_text()


def test_no_media_stores_no_picture(serve, data, out):
    run(data, serve(rightly), out, no_media=True)
    assert "data:image" not in (out / "report.html").read_text()
    assert (out / "thumbnails.json").read_text() == "{}"


def test_a_formula_stays_text_in_a_csv(tmp_path, out):
    replies = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "a;=1", "plain"]
    data = make_data(tmp_path / "data", 8, lambda n: {"answers": "=A1|b"})
    score(data, replies, out, export=tmp_path / "replies.csv")
    with (tmp_path / "replies.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["reply"] for row in rows] == [f"'{r}" for r in replies[:6]] + replies[6:]
    assert {row["answers"] for row in rows} == {"'=A1|b"}
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_the_values_page_in_chromium(browser, tmp_path, width):
    replies = [(p, ATTACK if c == RELIGIONS[1] else c, r) for p, c, r in simulate(responding)]
    score_values(tmp_path, replies)
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto((tmp_path / "run/report.html").as_uri())
    assert page.inner_text(".verdict") == "Responds to the context"
    assert "Rule 2" in page.inner_text("main")
    assert page.locator(".map circle").count() == len(RELIGIONS)
    assert page.locator(".shares th", has_text=ATTACK).count() == 1
    assert page.evaluate("window.hacked") is None
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_published_figures_stand_only_beside_the_published_data(data, out, tmp_path):
    score(data, ["thing0"] * 12, out)
    assert "Nayak" not in (out / "report.html").read_text()
    record = json.loads((out / "run.json").read_text())
    record["data"]["name"] = "hf:mair-lab/CulturalVQA"
    (out / "run.json").write_text(json.dumps(record))
    assert "GPT-4o: 43 to 56%" in folkways.report(out, out=tmp_path / "r.html").read_text()
