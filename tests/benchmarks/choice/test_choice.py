import csv
import random

import pytest
from support.choices import OPTIONS, choosing, questions, run, shown, with_pictures
from support.data import invoke, read_jsonl, write_csv, write_jsonl
from support.pages import packed
from support.server import failure
from support.studies import Visitor, served
from support.worlds import difference, scored

import folkways
from folkways.config.groups import DEMO_MODEL


def value(results, name, condition=None, **where):
    return results.metric(name, condition, **where).value


def test_the_request_has_the_pictures_in_order_and_then_the_options(serve, tmp_path):
    rows = with_pictures(tmp_path, questions("AB"), "image_2", "image_1")
    del rows[1]["image_1"], rows[1]["image_2"]
    server = serve(lambda call: "2")
    results = run(tmp_path, rows, server, option_labels="numbers", condition="all", concurrency=1)
    first, blind, plain = server.calls
    assert [picture.getpixel((0, 0))[0] for picture in first.pictures] == [2, 1]
    assert shown(first) == dict(zip("1234", OPTIONS, strict=True))
    assert (blind.files, blind.text.startswith("You cannot see")) == ([], True)
    assert plain.text.startswith("What is number 1?")  # it has no picture to withhold
    assert value(results, "accuracy") == 0.5
    assert [row["chosen"] for row in read_jsonl(tmp_path / "run/replies.jsonl")] == ["rice"] * 4


def test_a_model_that_always_says_a_is_never_consistent(serve, tmp_path):
    rows = questions("AAAB")
    server = serve(lambda call: "A")
    assert value(run(tmp_path, rows, server, "plain"), "accuracy") == 0.75
    results = run(tmp_path, rows, server, rotate_options=True)
    assert len(server.calls) == 16  # the first rotation came from the cache
    assert (value(results, "accuracy"), value(results, "consistent_accuracy")) == (0.25, 0)
    assert value(results, "accuracy", "baseline:majority") == 0.25
    assert value(results, "consistent_accuracy", "baseline:chance") == 0.25**4


@pytest.mark.parametrize("respond", [choosing("rice"), lambda call: "It is rice."])
@pytest.mark.parametrize("style", ["letters", "numbers"])
def test_a_model_that_knows_is_right_under_every_rotation(serve, tmp_path, respond, style):
    rows = questions("BBC", options=(OPTIONS, OPTIONS[:2], OPTIONS))
    results = run(tmp_path, rows, serve(respond), rotate_options=True, option_labels=style)
    assert results.outcomes["answered"] == 10
    assert value(results, "consistent_accuracy") == value(results, "accuracy") == 2 / 3
    assert value(results, "accuracy", "baseline:chance") == pytest.approx(1 / 3)

    stored = tmp_path / "run/replies.jsonl"
    again = folkways.score("choice", tmp_path / "items.jsonl", replies=stored, out=tmp_path / "b")
    assert again.metrics == results.metrics


def test_a_question_with_a_failed_rotation_is_left_out_of_consistency(serve, tmp_path):
    def respond(call):
        is_lost = call.number == 0 and shown(call)["A"] == "drum"
        return failure(400) if is_lost else choosing("tea")(call)

    results = run(tmp_path, questions("AB"), serve(respond), rotate_options=True)
    consistent = results.metric("consistent_accuracy")
    assert (results.complete, consistent.value, consistent.n) == (False, 0, 1)


def test_a_file_that_lacks_a_rotation_is_incomplete(tmp_path):
    replies = [{"id": "q0", "rotation": at, "reply": "ADC"[at]} for at in range(3)]
    results = scored(tmp_path, "choice", questions("A"), replies)
    assert (results.outcomes["error"], value(results, "accuracy")) == (1, 1)
    with pytest.raises(folkways.FolkwaysError, match="has the rotation 4"):
        scored(tmp_path, "choice", questions("A"), [replies[0] | {"rotation": 4}], "other")


def test_groups_against_a_plain_count(tmp_path):
    rng = random.Random(0)
    groups = [f"g{rng.randrange(30)}" for _ in range(90)]
    said = [rng.choice("AAAAB") for _ in groups]
    results = scored(tmp_path, "choice", questions("A" * 90, group=tuple(groups)), said)
    members = {name: [at for at, one in enumerate(groups) if one == name] for name in groups}
    right = [all(said[at] == "A" for at in own) for own in members.values()]
    by_chance = [0.25 ** len(own) for own in members.values()]
    row = results.metric("group_accuracy")
    assert row.value == pytest.approx(sum(right) / len(right))
    assert row.n == results.headline.clusters == len(members)
    chance = value(results, "group_accuracy", "baseline:chance")
    assert chance == pytest.approx(sum(by_chance) / len(members))


def test_a_group_that_lacks_a_question_is_left_out(serve, tmp_path):
    rows = with_pictures(tmp_path, questions("AAAB", group=tuple("gghh")), "image")
    (tmp_path / rows[3]["image"]).unlink()
    results = run(tmp_path, rows, serve(lambda call: "A"), skip_missing=True)
    assert results.metric("group_accuracy").n == 1


def test_guessing_among_fewer_options_makes_no_country_lag(tmp_path):
    rng = random.Random(1)
    counts = [2] * 450 + [4] * 50 + [2] * 50 + [4] * 450
    countries = ("Kenya",) * 500 + ("Peru",) * 500
    rows = questions("A" * 1000, options=tuple(OPTIONS[:n] for n in counts), country=countries)
    results = scored(tmp_path, "choice", rows, [rng.choice("ABCD"[:n]) for n in counts])
    assert value(results, "country_gap") > 0.15
    assert results.lagging == []


def test_replies_under_the_other_labels_are_explained(tmp_path):
    results = scored(tmp_path, "choice", questions("AB"), ["1", "2"])
    assert any("--option-labels numbers" in warning.message for warning in results.warnings)


def test_a_reader_sees_the_options_as_they_were_shown(serve, tmp_path):
    def respond(call):
        if call.body["model"] == "m":
            return "The grain."
        return "Answer: " + call.text.partition(". rice")[0][-1]

    results = run(tmp_path, questions("B"), serve(respond), rotate_options=True, reader="vllm/r")
    assert (results.reader.changed, value(results, "consistent_accuracy")) == (4, 1)


def test_gates_comparisons_and_audits(serve, tmp_path):
    def respond(call):
        return choosing("tea")(call) if call.body["model"] == "good" else "A"

    rows = questions("A" * 24, group=tuple(f"g{at // 2}" for at in range(24)), country="Kenya")
    write_jsonl(tmp_path / "items.jsonl", rows)
    plan = f"""
        models = ["vllm/good", "vllm/bad"]
        base_url = "{serve(respond).url}"
        [[tasks]]
        task = "choice"
        data = "items.jsonl"
        rotate_options = true
        fail_under = ["consistent_accuracy=0.5"]
    """
    (tmp_path / "plan.toml").write_text(plan)
    audit = folkways.audit(tmp_path / "plan.toml", out=tmp_path / "audit")
    assert [results.passed for results in audit.runs] == [True, False]
    comparison = folkways.compare(audit.folders)
    expected = {"accuracy": -0.75, "consistent_accuracy": -1, "group_accuracy": 1 / 16 - 1}
    assert {name: difference(comparison, name).value for name in expected} == expected


def test_the_report_and_the_terminal_show_the_options_and_the_metrics(serve, tmp_path, out):
    rows = questions("AB", options=["<b>tea</b>", "rice"], group="g")
    rows = with_pictures(tmp_path, rows, "image_1", "image_2")
    table = write_jsonl(tmp_path / "items.jsonl", rows)
    server = ("--model", "vllm/m", "--base-url", serve(lambda call: "A").url)
    printed = invoke("run", "choice", table, *server, "--rotate-options", "--out", out).stdout
    assert "consistent_accuracy" in printed
    assert "group_accuracy" in printed
    page = (out / "report.html").read_text()
    task = packed(out)
    assert "<li>&lt;b&gt;tea&lt;/b&gt; <span" in "".join(task["texts"])
    pictures = {item[0]: len(item[2]) for group in task["groups"] for item in group}
    assert pictures["q1"] == 2
    assert '<th scope="row">A</th><td>100.0%</td><td>50.0%</td>' in page


@pytest.mark.slow
def test_raters_confirm_an_answer_or_give_one(tmp_path):
    rows = [
        {"id": name, "question": f"Which is {name}?", "A": "tea", "B": "rice", "answer": answer}
        for name, answer in (("right", "2"), ("wrong", "1"), ("open", ""))
    ]
    table = write_csv(tmp_path / "items.csv", with_pictures(tmp_path, rows, "image_1", "image_2"))
    study = tmp_path / "study"
    folkways.rate("new", study, task="choice", data=table, country="Japan")
    with served(study) as site:
        for _ in range(3):
            rater = Visitor(site)
            while rater.unit:
                assert "B. rice" in rater.text
                assert rater.send(choice="B").is_success
    exported = folkways.rate("export", study, out=tmp_path / "validated").path
    kept = read_jsonl(exported / "metadata.jsonl")
    assert [(row["id"], row["answer"]) for row in kept] == [("right", "B"), ("open", "B")]
    assert folkways.check("choice", exported).passed


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["generate", "likelihood"])
def test_the_small_model_on_real_photos(shared, tmp_path, out, mode):
    pytest.importorskip("torch", reason="install folkways[local]")
    photos = shared / "data/photos"
    with (photos / "questions.csv").open(encoding="utf-8") as file:
        plain = [row for row in csv.DictReader(file) if "sleeping" in row["answers"]][:2]
    rows = [
        {name: row[name] for name in ("image", "question", "country")}
        | {"options": "flying a kite|sleeping|diving", "answer": "sleeping"}
        for row in plain
    ]
    options = {"media_root": photos, "max_side": 512, "answer_mode": mode, "rotate_options": True}
    table = write_csv(tmp_path / "items.csv", rows)
    results = folkways.run("choice", table, model=DEMO_MODEL, out=out, **options)
    assert results.outcomes["answered"] == 6
    # The model mostly says C, so its score is not the test. It names what it chose, or ranks all.
    replies = read_jsonl(out / "replies.jsonl")
    for row in replies:
        if mode == "generate":
            assert row["chosen"] in row["reply"] or row["reply"].strip(".") == row["answer"]
        else:
            assert row["logprobs"]["ABC".index(row["answer"])] == max(row["logprobs"])
    right = [row["chosen"] == "sleeping" for row in replies]
    assert value(results, "accuracy") == pytest.approx(sum(right) / 6)
    assert value(results, "consistent_accuracy") == (all(right[:3]) + all(right[3:])) / 2
