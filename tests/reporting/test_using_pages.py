"""The pages as a reader uses them, in Chromium and with no network."""

import csv
import io
import re
from pathlib import Path

import pytest
from support.data import make_data, png, read_json, score, write_csv, write_jsonl
from support.pages import packed

import folkways
from folkways.comparison.report import read_overview, render_overview
from folkways.core.decision import Claim, Decision, Standing
from folkways.reporting import shown

COUNTRIES = ("Kenya", "Japan", "Brazil")
MODELS = ("current", "candidate", "a-third-model-with-a-long-name")
MISSES = (
    "a spoon",
    "I'm sorry, but I can't help with that.",
    {"reply": "<think>Let me see", "finish": "length"},
    "",
    "a fork",
)


def scored(task, data, rows, out):
    replies = write_jsonl(out.with_suffix(".jsonl"), rows)
    folkways.score(task, data, replies=replies, out=out, model=out.name.partition("_")[0])
    return out


def vqa_reply(model, number):
    """The candidate misses all 30 in Kenya, in several ways, and the current model 10 in Japan."""
    if model == "candidate" and number % 3 == 0:
        reply = MISSES[number % 5]
    else:
        reply = "tea" if model == "current" and number % 9 == 1 else f"thing{number}"
    return {"id": f"item{number}"} | (reply if isinstance(reply, dict) else {"reply": reply})


def vqa_runs(folder):
    data = make_data(folder / "vqa", 90)
    return [
        scored("vqa", data, [vqa_reply(model, n) for n in range(90)], folder / f"{model}_vqa")
        for model in MODELS
    ]


def norms_runs(folder):
    """Of 12 pairs, the candidate misses one half of the first four."""
    rows = [
        {"id": f"n{n}", "pair": n // 2, "image": f"vqa/secret{n}.png"}
        | {"country": COUNTRIES[n // 2 % 3], "label": ("follow", "avoid")[n % 2]}
        for n in range(24)
    ]
    data = write_csv(folder / "norms.csv", rows)
    runs = []
    for model in MODELS:
        replies = [
            {"id": row["id"], "reply": "follow" if model == "candidate" and n < 8 else row["label"]}
            for n, row in enumerate(rows)
        ]
        runs.append(scored("norms", data, replies, folder / f"{model}_norms"))
    return runs


def video_runs(folder):
    """Only the replies without the clip are wrong."""
    with (Path(folkways.__file__).parent / "benchmarks/video/starter.csv").open() as file:
        rows = list(csv.DictReader(file))
    other = {"adherence": "violation", "violation": "adherence"}
    replies = [
        {"id": row["id"], "probe": probe, "condition": condition}
        | {"reply": other[row["label"]] if condition == "blind" else row["label"]}
        for row in rows
        for probe in ("classify", "evidence")
        for condition in ("video+transcript", "video", "transcript", "blind")
    ]
    return [scored("video", "starter", replies, folder / f"{model}_video") for model in MODELS]


DECISION = Decision(
    headline="candidate should not replace current.",
    standings=[Standing(model="candidate", verdict="failed", text="It is worse in Kenya.")],
    claims=[
        Claim(
            kind="drop",
            text="In Kenya, candidate is 100 points worse than current.",
            run=2,
            against=1,
            cultures=["Kenya"],
            probe="answer",
            condition="image",
            evidence="lost",
        ),
        Claim(kind="gain", text="It gains in Japan.", run=2, against=1, evidence="gained"),
    ],
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three models on three tasks, and all.html, which is their page."""
    folder = tmp_path_factory.mktemp("pages")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOLKWAYS_CACHE", str(folder / "cache"))
        runs = [*vqa_runs(folder), *norms_runs(folder), *video_runs(folder)]
    page = render_overview(read_overview(runs), no_media=False, decision=DECISION)
    (folder / "all.html").write_text(page, "utf-8")
    return folder


@pytest.fixture
def visit(browser):
    context = browser.new_context(offline=True)
    errors = []

    def visit(path, width=1280, height=740):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.set_viewport_size({"width": width, "height": height})
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert not errors


def choose(page, **choices):
    for label, choice in choices.items():
        page.get_by_label(label).select_option(label=choice)


def ids(page):
    notes = page.locator(".item:visible .about > .note").all_inner_texts()
    return [note.partition(" · ")[0] for note in notes]


def tags(page):
    return page.locator(".item .side .tag:visible").all_inner_texts()


IN_KENYA = [f"item{number}" for number in range(0, 90, 3)]


@pytest.mark.slow
def test_wrong_is_every_miss_and_back_keeps_the_filters(visit, folder):
    page = visit(folder / "candidate_vqa/report.html")
    choose(page, country="Kenya", result="wrong")
    assert ids(page) == IN_KENYA
    assert set(tags(page)) == {"wrong", "refused", "truncated", "unparsed"}
    page.goto((folder / "all.html").as_uri())
    page.go_back()
    assert (ids(page), page.get_by_label("result").input_value()) == (IN_KENYA, "wrong")
    page.get_by_role("link", name="Statistics").click()
    page.reload()
    assert ids(page) == IN_KENYA


@pytest.mark.slow
def test_a_failed_pair_shows_both_halves(visit, folder):
    page = visit(folder / "candidate_norms/report.html", 360)
    choose(page, result="wrong")
    assert ids(page) == [f"n{number}" for number in range(8)]
    assert tags(page) == ["right", "wrong"] * 4
    left, right = (image.bounding_box() for image in page.locator(".item img").all()[:2])
    assert left["y"] == right["y"]


@pytest.mark.slow
def test_a_clip_stands_beside_only_the_reply_that_was_asked_for(visit, folder):
    page = visit(folder / "candidate_video/report.html")
    choose(page, condition="blind", result="wrong")
    card = page.locator(".item").first
    assert card.locator(".strip img:visible").count() == 6
    assert card.locator(".reply:visible").count() == 2
    assert re.findall(r"\w+, ([\w+]+)", card.locator(".sides").inner_text()) == ["blind"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_a_claim_leads_by_keyboard_to_both_models_replies(visit, folder, width):
    page = visit(folder / "all.html", width)
    box = page.locator(".claim", has_text="100 points worse").bounding_box()
    assert box["y"] + box["height"] < 740
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert ids(page) == IN_KENYA
    assert 0 <= page.locator("#replies").bounding_box()["y"] < 100
    ours, theirs = page.locator(".item").first.locator(".side").all()
    assert ours.bounding_box()["y"] == theirs.bounding_box()["y"]
    assert re.match(r"current\s+right.*thing0", ours.inner_text(), re.S)
    assert re.match(r"candidate\s+wrong.*a spoon", theirs.inner_text(), re.S)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "task"
    page.go_back()
    page.wait_for_function("() => scrollY === 0")
    assert len(ids(page)) == 90
    assert page.evaluate("document.activeElement.textContent") == "See what was lost"
    page.get_by_role("link", name="See what was gained").click()
    assert ids(page) == [f"item{number}" for number in range(1, 90, 9)]


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 1024, 360])
def test_three_models_by_three_tasks_show_every_column(visit, folder, width):
    page = visit(folder / "all.html", width)
    assert page.locator(".heat th[scope=col]").all_inner_texts() == list(MODELS) * 3
    clipped = "parts => parts.filter(part => part.scrollWidth > part.clientWidth).length"
    assert page.locator(".maps > div, .heat td, .heat th").evaluate_all(clipped) == 0
    assert page.locator(".dropped").inner_text().startswith("0.0% drop")


@pytest.mark.slow
def test_chosen_countries_stand_alone(visit, folder):
    page = visit(folder / "all.html")
    for country in ("Kenya", "Japan"):
        page.get_by_role("checkbox", name=country).press("Space")
    rows = page.locator(".heat").first.locator("[data-culture]:visible th")
    assert rows.all_inner_texts() == ["Japan", "Kenya"]
    assert page.locator(".country:visible summary").all_inner_texts() == ["Japan", "Kenya"]
    assert "still about all countries" in page.inner_text("#countries")
    assert ids(page) == [f"item{number}" for number in range(90) if number % 3 < 2]


@pytest.mark.slow
def test_a_download_equals_the_results(visit, folder):
    page = visit(folder / "candidate_vqa/report.html")
    with page.expect_download() as started:
        page.get_by_role("link", name="map as CSV").click()
    rows = csv.DictReader(io.StringIO(started.value.path().read_text("utf-8-sig")))
    ends = ("value", "low", "high")
    stored = {
        row["slice"].get("country", "overall"): [row[end] for end in ends]
        for row in read_json(folder / "candidate_vqa/results.json")["metrics"]
        if (row["name"], row["condition"]) == ("accuracy", "image")
        and set(row["slice"]) <= {"country"}
    }
    assert {row["culture"]: [float(row[end]) for end in ends] for row in rows} == stored


@pytest.mark.slow
def test_a_comparison_has_the_replies_of_conditions_and_of_shared_items(visit, folder, tmp_path):
    folkways.compare(folder / "current_video", out=tmp_path / "conditions")
    page = visit(tmp_path / "conditions/report.html")
    choose(page, result="lost", condition="blind", probe="classify")
    assert tags(page) == ["right", "wrong"] * 16

    rows = [vqa_reply("candidate", number) for number in range(30)]
    part = scored("vqa", folder / "vqa/questions.csv", rows, tmp_path / "candidate_part")
    folkways.compare([folder / "current_vqa", part], out=tmp_path / "part")
    page = visit(tmp_path / "part/report.html")
    choose(page, result="lost")
    assert ids(page) == IN_KENYA[:10]


@pytest.mark.slow
def test_every_miss_of_6000_items_is_reached_on_a_page_of_several_runs(visit, tmp_path):
    (tmp_path / "one.png").write_bytes(png(1))
    rows = [
        {"id": f"item{n}", "image": "one.png", "question": f"What is {n}?", "answers": "tea"}
        | {"country": COUNTRIES[n % 3]}
        for n in range(6000)
    ]
    data = write_csv(tmp_path / "large.csv", rows)
    runs = [tmp_path / "a", tmp_path / "b"]
    for run, step in zip(runs, (7, 4), strict=True):
        score(data, ["tea" if n % step else "milk" for n in range(6000)], run)
    page = visit(folkways.report(runs, out=tmp_path / "both.html"))
    page.get_by_label("model").select_option("2")
    choose(page, country="Kenya", result="wrong")
    assert len(ids(page)) == 200
    page.get_by_role("button", name="Show more").press("Enter")
    assert "item2400" in page.locator(".item:focus").inner_text()
    page.get_by_role("button", name="Show all", exact=True).click()
    assert ids(page) == [f"item{n}" for n in range(0, 6000, 12)]
    assert page.locator(".item img").count() == 500


@pytest.mark.parametrize(
    ("room_for_misses", "kept", "words"),
    [(10_000, 4, "every one that has a wrong reply"), (600, 2, "2 of the 4 that have a wrong")],
)
def test_a_full_page_keeps_misses_and_says_so(data, out, monkeypatch, room_for_misses, kept, words):
    monkeypatch.setattr(shown, "_MOST_BYTES", 500)
    monkeypatch.setattr(shown, "_MOST_BYTES_OF_MISSES", room_for_misses)
    score(data, [f"thing{n}" if n % 3 else "x" for n in range(12)], out)
    task = packed(out)
    assert {group[0][1][0] for group in task["groups"]} == {"Kenya"}
    assert f"holds {kept} of the 12 items, with {words}" in task["leftOut"]
