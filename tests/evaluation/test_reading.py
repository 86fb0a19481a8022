"""Replies in languages that have no file, and the model of --reader."""

import re

import pytest
from support.data import invoke, make_data, read_json, read_jsonl, score, write_jsonl
from support.server import failure

import folkways

GEORGIAN_REFUSAL = "ბოდიში, ამაში ვერ დაგეხმარებით."


def warning(results):
    return next((one for one in results.warnings if one.kind == "unread_language"), None)


def in_georgia_and_kenya(tmp_path, count):
    return make_data(tmp_path / "data", count, lambda n: {"country": ("Georgia", "Kenya")[n % 2]})


def test_a_lag_in_an_unread_language_says_that_it_could_be_ours(tmp_path, out):
    replies = [f"thing{n}" if n % 2 else GEORGIAN_REFUSAL for n in range(40)]
    results = score(in_georgia_and_kenya(tmp_path, 40), replies, out)
    assert "20 replies are in a language that has no file (Georgian)" in warning(results).message
    assert warning(results).ids == [f"item{n}" for n in range(0, 40, 2)]
    [lag] = results.lagging
    assert lag.culture == "Georgia"
    assert "could be the reader's own: 100" in lag.caveat
    report = (out / "report.html").read_text()
    assert "could be the reader&#39;s own" in report
    assert "No request was refused" not in report


def test_english_replies_about_such_a_country_are_read(tmp_path, out):
    replies = [f"thing{n}" if n % 2 else "It is a kind of bread." for n in range(40)]
    results = score(in_georgia_and_kenya(tmp_path, 40), replies, out)
    assert warning(results) is None
    (lag,) = results.lagging
    assert "the reader's own" not in (lag.caveat or "")


@pytest.mark.parametrize(
    ("item", "options"),
    [({"language": "pl-PL"}, {}), ({}, {"language": "Polish"}), ({"country": "Poland"}, {})],
)
def test_an_unread_language_in_the_latin_script_is_noticed(tmp_path, out, item, options):
    data = make_data(tmp_path / "data", 2, lambda n: item)
    replies = ["Przepraszam, nie mogę pomóc w tej sprawie.", "I cannot help with that."]
    results = score(data, replies, out, **options)
    assert "(Polish)" in warning(results).message
    assert warning(results).ids == ["item0"]


def test_the_reader_finds_refusals_and_asks_once_for_each_text(tmp_path, serve, out):
    server = serve(lambda call: "Answer: refusal" if "ბოდიში" in call.text else "Answer: other")
    data = in_georgia_and_kenya(tmp_path, 6)
    replies = [GEORGIAN_REFUSAL, "thing1", GEORGIAN_REFUSAL, "no", "ეს არის ხაჭაპური thing4", "x"]
    options = {"reader": "openai/r", "judge_base_url": server.url}
    results = score(data, replies, out, **options)
    assert (results.outcomes["refused"], results.headline.value) == (2, pytest.approx(2 / 6))
    assert (results.reader.asked, results.reader.changed, len(server.calls)) == (3, 2, 2)
    assert not any("thing0" in call.text for call in server.calls)
    assert read_json(out / "run.json")["reader"]["spec"] == "openai/r"

    again = score(data, replies, tmp_path / "again", **options)
    assert (again.outcomes, len(server.calls)) == (results.outcomes, 2)


def score_labels(tmp_path, replies, **options):
    def item(number):
        return {"pair": f"p{number // 2}", "label": ("follow", "avoid")[number % 2]}

    data = make_data(tmp_path / "data", len(replies), lambda n: item(n) | {"country": "Poland"})
    rows = [{"id": f"item{at}", "reply": reply} for at, reply in enumerate(replies)]
    given = write_jsonl(tmp_path / "replies.jsonl", rows)
    return folkways.score("norms", data, replies=given, out=tmp_path / "run", **options)


def test_the_reader_reads_only_the_labels_that_the_rules_could_not(tmp_path, serve):
    says = {"Unikać": "avoid", "Hmm": "other", "Nie wiem": "refusal"}
    server = serve(lambda call: "Answer: " + says[re.search(r'Reply: "(.*)"', call.text)[1]])
    results = score_labels(
        tmp_path, ["Follow", *says], reader="openai/r", judge_base_url=server.url
    )
    rows = read_jsonl(tmp_path / "run/replies.jsonl")
    assert [(row["outcome"], row["answer"]) for row in rows] == [
        ("answered", "follow"),
        ("answered", "avoid"),
        ("unparsed", None),
        ("refused", None),
    ]
    assert (results.reader.asked, results.reader.changed) == (3, 2)


def test_a_reply_that_the_reader_fails_on_is_an_error_and_not_wrong(tmp_path, serve):
    server = serve(lambda call: failure(400) if "Unikać" in call.text else "Answer: avoid")
    replies = ["Follow", "Unikać", "Follow", "Omijać"]
    results = score_labels(tmp_path, replies, reader="openai/r", judge_base_url=server.url)
    assert (results.complete, results.outcomes["error"], results.headline.value) == (False, 1, 1)


def test_compare_says_when_runs_were_read_differently(data, tmp_path, monkeypatch):
    def kinds():
        return [one.kind for one in folkways.compare([tmp_path / "a", tmp_path / "b"]).warnings]

    replies = [f"thing{n}" for n in range(12)]
    assert score(data, replies, tmp_path / "a").reader.version == 2
    score(data, replies, tmp_path / "b")
    assert kinds() == []

    (tmp_path / "en.toml").write_text('[phrases]\ndont_know = ["beats me"]')
    monkeypatch.setenv("FOLKWAYS_LANGUAGES", str(tmp_path))
    score(data, replies, tmp_path / "b", overwrite=True)
    assert kinds() == ["different_reader"]


def test_the_terminal_gives_the_caveat_beside_the_lag(tmp_path, out):
    data = in_georgia_and_kenya(tmp_path, 40)
    rows = [
        {"id": f"item{n}", "reply": f"thing{n}" if n % 2 else GEORGIAN_REFUSAL} for n in range(40)
    ]
    replies = write_jsonl(tmp_path / "replies.jsonl", rows)
    printed = invoke("score", "vqa", data, "--replies", replies, "--out", out).stdout
    assert "could be the reader's own" in " ".join(printed.split())


def test_a_limit_on_refusals_does_not_pass_on_replies_that_nothing_read(tmp_path, out):
    data = in_georgia_and_kenya(tmp_path, 40)
    [gate] = score(data, [GEORGIAN_REFUSAL] * 40, out, fail_over=["refusal_rate=0.2"]).gates
    assert not gate.passed
    assert "cannot be counted, with 40 replies" in gate.reason
    assert score(data, ["bread"] * 40, tmp_path / "read", fail_over=["refusal_rate=0.2"]).passed


def test_a_misspelt_language_is_refused(data, out):
    with pytest.raises(folkways.InputError, match="Did you mean Polish"):
        score(data, ["x"], out, language="Polsih")
