"""Volunteers tap twice, go back and choose wrongly, in Chromium on a phone's screen."""

import pytest
from support.data import write_csv
from support.studies import served

import folkways

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Each country has a gold question and two others. Each test rates a country of its own."""
    folder = tmp_path_factory.mktemp("thoughts")
    rows = [
        {"question": f"{country} {at}?", "A": "tea", "B": "rice", "answer": "A"}
        | {"country": country, "gold": "yes" * (at == 0)}
        for country in ("Japan", "Kenya", "Peru")
        for at in range(3)
    ]
    data = write_csv(folder / "questions.csv", rows)
    paid = {"per_rater": 2, "completion_code": "C0DE"}
    folkways.rate("new", folder / "study", task="choice", data=data, **paid)
    with served(folder / "study") as site:
        site.study = folder / "study"
        yield site


@pytest.fixture
def arrive(browser, site):
    pages = []

    def open_invitation(query="", culture=None):
        page = browser.new_page(viewport={"width": 360, "height": 740})
        pages.append(page)
        page.goto(site.invitation + query)
        if culture:
            page.check("[name=consent]")
            page.check(f"[value={culture}]")
        return page

    yield open_invitation
    for page in pages:
        page.close()


def tap(page, name):
    with page.expect_navigation():
        page.get_by_text(name, exact=True).click()
    return page.inner_text("main")


def answer(page, letter="A"):
    page.check(f"[name=choice][value={letter}]")
    return tap(page, "Save and go on")


def test_a_participant_taps_twice_mends_the_culture_and_earns_the_code(site, arrive):
    page = arrive("?PROLIFIC_PID=abc", "Kenya")

    def lose_reply(route):
        route.fetch(max_redirects=0)
        route.fulfill(status=204)

    # On a slow connection the first tap arrives, and its reply does not.
    page.route("**/join/**", lose_reply, times=1)
    with page.expect_response(lambda response: response.status == 204):
        page.get_by_text("Begin", exact=True).click()
    page.context.clear_cookies()
    assert "Kenya 0?" in tap(page, "Begin")

    tap(page, "Change culture")
    page.check("[value=Japan]")
    gold = tap(page, "Go on")
    assert ("Japan 0?" in gold, "skip it" in gold) == (True, False)
    assert "skip it" in answer(page)
    assert "C0DE" not in answer(page)
    assert "C0DE" in answer(page)
    assert page.get_by_text("Return to Prolific").get_attribute("href").endswith("cc=C0DE")
    assert arrive("?PROLIFIC_PID=abc").url == page.url
    [rater] = [one for one in folkways.rate("status", site.study).raters if one.participant]
    assert (rater.participant, rater.culture, rater.ratings) == ("abc", "Japan", 2)


def test_prolifics_placeholder_is_nobodys_id(arrive):
    first = arrive("?PROLIFIC_PID={{%PROLIFIC_PID%}}", "Kenya")
    tap(first, "Begin")
    second = arrive("?PROLIFIC_PID={{%PROLIFIC_PID%}}")
    assert second.get_by_text("Begin", exact=True).count() == 1


def test_back_neither_answers_the_next_item_nor_ends_on_an_error(site, arrive):
    page = arrive(culture="Peru")
    tap(page, "Begin")
    answer(page)
    page.go_back()
    assert "Item 1" in page.inner_text("h1")
    assert page.locator(":checked").count() == 0

    tap(page, "English")
    answer(page)
    page.go_back()
    assert "What you sent first stands" in answer(page, "B")
    tap(page, "Go on")

    folkways.rate("end", site.study)
    ended = answer(page, "B")
    folkways.rate("reopen", site.study)
    assert "The study has ended, so this was not saved" in ended
    assert page.is_checked("[value=B]")
    assert page.get_by_role("link", name="Go on").count() == 1
    assert "C0DE" in tap(page, "Save and go on")
