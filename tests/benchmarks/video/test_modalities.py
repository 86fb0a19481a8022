import re

import pytest
from support.data import write_csv, write_jsonl

import folkways


@pytest.fixture
def score(serve, tmp_path, out):
    """Scores a reply for each (label, verbal grade, non-verbal grade). None has no reference."""
    judge = serve(lambda call: "Rating: " + re.search(r"worth (\d)", call.candidate)[1])

    def scored(grades, **options):
        items, replies = [], []
        for n, (label, verbal, nonverbal) in enumerate(grades):
            item = {"id": n, "video": f"{n}.mp4", "country": ("US", "Kenya")[n % 2], "norm": "n"}
            item |= {"category": "c", "label": "adherence", "verbal_evidence": "words"}
            items.append(item | {"nonverbal_evidence": "a bow" if nonverbal else ""})
            reply = f"{label}\nVerbal Evidence: worth {verbal}\nNonVerbal Evidence: worth "
            replies.append({"id": n, "probe": "evidence", "reply": f"{reply}{nonverbal}"})
        data = write_csv(tmp_path / "t.csv", items)
        file = write_jsonl(tmp_path / "r.jsonl", replies)
        options = {"judge": "vllm/j", "base_url": judge.url} | options
        return folkways.score("video", data, replies=file, out=out, **options)

    return scored


def test_the_gap_is_paired_on_the_replies_that_have_both_grades(score, out):
    both = [("Adherence", 5, 3), ("Adherence", 2, 2), ("Adherence", 4, 3), ("Adherence", 3, 3)]
    unpaired = [("Adherence", 1, None), ("Violation", 1, 5)]
    results = score(both * 5 + unpaired * 5, fail_under="nonverbal_gap=-2")
    gap = results.metric("nonverbal_gap", probe="evidence")
    assert (gap.value, gap.n, results.passed) == (pytest.approx(-0.75), 20, True)
    assert gap.low < gap.value < gap.high < 0 < gap.p < 0.01
    us, kenya = (results.metric("nonverbal_gap", country=c) for c in ("United States", "Kenya"))
    assert (us.value, us.p) == (pytest.approx(-1.5), pytest.approx(2 * 2 / 2**10))
    assert (kenya.value, kenya.p) == (0, 1)
    page = (out / "report.html").read_text()
    assert "Non-verbal evidence is harder than verbal" in page
    assert "Nonverbal gap: <b>-0.75</b>" in page


@pytest.mark.parametrize(
    ("grades", "sentence"),
    [
        ([(4, 3), (3, 4), (5, 4)], "cannot tell whether non-verbal or verbal evidence is harder"),
        ([(3, 4), (3, 5), (2, 4)], "Non-verbal evidence is easier than verbal"),
    ],
)
def test_the_page_says_no_more_than_the_grades_show(score, out, grades, sentence):
    score([("Adherence", *pair) for pair in grades] * 4)
    assert sentence in (out / "report.html").read_text()


def test_without_a_right_label_there_is_no_gap(score, out):
    assert score([("Violation", 3, 3)] * 4).metric("nonverbal_gap").value is None
    assert "evidence is harder" not in (out / "report.html").read_text()
