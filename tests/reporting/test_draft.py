import json

import pytest
from support.data import png, read_jsonl, write_jsonl

import folkways

ATTACK = "</script><img src=x onerror='window.hacked=1'>{{7*7}}"


@pytest.fixture
def draft(tmp_path):
    folkways.build("norms", "starter", out=tmp_path / "draft", limit=4)
    return tmp_path / "draft"


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_a_draft_is_looked_over_in_chromium(browser, draft, tmp_path, width):
    rows = read_jsonl(draft / "metadata.jsonl")
    rows[0]["description"] = ATTACK
    write_jsonl(draft / "metadata.jsonl", rows)
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto(folkways.report(draft, out=tmp_path / "draft.html").as_uri())
    assert page.evaluate("[window.hacked, document.documentElement.scrollWidth]") == [None, width]
    assert "8 items, a draft" in page.inner_text("h1")
    assert page.locator(".item", has_text=ATTACK).count() == 1
    country = rows[0]["country"]
    page.get_by_label("country").select_option(country)
    expected = sum(row["country"] == country for row in rows)
    assert page.locator(".item:visible").count() == expected < 8
    page.locator(".item:visible a").first.click()
    assert page.url.startswith((draft / "media").as_uri())
    page.go_back()
    page.get_by_text(f"Showing {expected} of 8").wait_for()
    page.close()


def test_a_file_outside_the_set_is_not_shown(draft, tmp_path):
    (tmp_path / "private.png").write_bytes(png(1))
    rows = read_jsonl(draft / "metadata.jsonl")
    rows[0]["file_name"] = "../private.png"
    write_jsonl(draft / "metadata.jsonl", rows)
    page = folkways.report(draft, out=tmp_path / "draft.html").read_text()
    assert page.count("data:image/webp") == 7


def test_a_broken_line_is_named(draft, tmp_path):
    (draft / "metadata.jsonl").write_text(json.dumps({"id": "a"}) + "\n{oops\n")
    with pytest.raises(folkways.InputError, match="line 2"):
        folkways.report(draft, out=tmp_path / "draft.html")
