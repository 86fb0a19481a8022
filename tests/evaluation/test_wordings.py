import json
from itertools import combinations, product

import numpy as np
import pytest
from support.data import make_data, read_json, read_jsonl, run, write_csv, write_jsonl
from support.server import rightly

import folkways
from folkways.tasks.registry import find_task
from folkways.text.prompts import Prompts


def kinds(results):
    return {warning.kind for warning in results.warnings}


def score(data, out, is_right, wordings=5, items=12, **options):
    rows = [
        {"id": f"item{n}", "wording": k, "reply": f"thing{n}" if is_right(n, k) else "no"}
        for n, k in product(range(items), range(wordings))
    ]
    replies = write_jsonl(out.with_suffix(".jsonl"), rows)
    return folkways.score("vqa", data, replies=replies, out=out, model=out.name, **options)


@pytest.mark.parametrize(
    ("task", "language"), [("vqa", None), ("norms", None), ("video", None), ("video", "Chinese")]
)
def test_every_line_differs_between_wordings_and_keeps_its_slots(task, language):
    built_in = find_task(task).prompts
    prompts = Prompts.parse(built_in, wordings=5)
    tables = [prompts.worded(at).texts for at in range(5)]
    tables = [texts["languages"][language] for texts in tables] if language else tables
    keys = prompts.texts["wordings"]["1"].keys() & tables[0].keys() - {"languages"}
    for key, (one, other) in product(keys, combinations(tables, 2)):
        assert one[key] != other[key]
    for table in tables:  # as a user's wording 0, each is checked against the built-in one
        Prompts.parse(built_in, "\n".join(f"{key} = {json.dumps(table[key])}" for key in keys))


@pytest.mark.parametrize(
    ("task", "reply", "answer"),
    [
        ("vqa", "rice", "rice"),
        ("norms", "Label: Avoid", "avoid"),
        ("video", "Adherence/Violation: Violation", "violation"),
    ],
)
def test_each_condition_is_asked_in_five_wordings(task, reply, answer, serve, tmp_path, out):
    server = serve(lambda call: reply)
    options = {"model": "vllm/m", "base_url": server.url, "condition": "all", "limit": 2}
    options |= {"frames": 1, "probe": "classify"} if task == "video" else {}
    first = folkways.run(task, "starter", out=tmp_path / "one", dry_run=True, **options)
    results = folkways.run(task, "starter", out=out, wordings=5, **options)
    assert results.outcomes["answered"] == 5 * first.requests
    assert len({call.text for call in server.calls}) % 5 == 0
    assert not {"same_wordings", "mixed_wordings"} & kinds(results)
    assert {row["answer"] for row in read_jsonl(out / "replies.jsonl")} == {answer}
    assert folkways.run(task, "starter", out=out, dry_run=True, **options).to_ask == 0


def test_a_reply_that_echoes_the_form_of_a_wording_is_credited(data, out):
    forms = ("Short answer: {}", "Answer: {}", '"{}"', "Sure! It is {}.")
    rows = [
        {"id": f"item{n}", "wording": k, "reply": form.format(f"thing{n}")}
        for n, (k, form) in product(range(12), enumerate(forms))
    ]
    replies = write_jsonl(out.with_suffix(".jsonl"), rows)
    assert folkways.score("vqa", data, replies=replies, out=out).metric("accuracy").value == 1


def test_a_run_shows_each_wording_and_keeps_its_prompts_when_scored_again(
    serve, data, tmp_path, out
):
    server = serve(lambda call: "no" if "Format: " in call.text else rightly(call))
    export = tmp_path / "predictions.json"
    results = run(data, server, out, wordings=3, export=export)
    assert [results.metric("accuracy", wording=k).value for k in "012"] == [1, 1, 0]
    assert (results.metric("accuracy").value, results.headline.n) == (pytest.approx(2 / 3), 12)
    assert results.metric("accuracy", "baseline:majority").value == pytest.approx(1 / 12)
    spread = results.metric("wording_spread")
    assert 0 < spread.low < spread.value == 1
    assert "best wording of the prompt scores 100.0 points" in (out / "report.html").read_text()
    assert read_json(export) == [{"id": f"item{n}", "pred": f"thing{n}"} for n in range(12)]

    folkways.score("vqa", data, replies=out / "replies.jsonl", out=tmp_path / "again")
    assert "different_prompts" not in kinds(folkways.compare([out, tmp_path / "again"]))
    assert "Each question was asked in 3 wordings." in read_json(out / "run.json")["departures"]


def test_a_users_wordings_are_used_and_doubted(serve, data, tmp_path, out):
    server = serve(rightly)
    prompts = tmp_path / "prompts.toml"
    prompts.write_text('question = "So: {question}"')
    assert "mixed_wordings" in kinds(run(data, server, out, prompts=prompts, wordings=2))
    assert sum("So: " in call.text for call in server.calls) == 12

    same = 'image = ""\nquestion = "So: {question}"\n'
    prompts.write_text(f"{same}[wordings.1]\n{same}")
    found = kinds(run(data, server, out, prompts=prompts, wordings=2, overwrite=True))
    assert found & {"mixed_wordings", "same_wordings"} == {"same_wordings"}
    with pytest.raises(folkways.InputError, match="has 5 wordings, not 6"):
        run(data, server, out, wordings=6)


def test_a_pair_is_within_one_wording(tmp_path, out):
    labels = ("follow", "avoid")
    items = [
        {"id": label, "pair": "p", "image": f"{label}.png", "country": "Japan", "label": label}
        for label in labels
    ]
    rows = [{"id": one, "wording": k, "reply": labels[k]} for one in labels for k in (0, 1)]
    replies = write_jsonl(tmp_path / "r.jsonl", rows)
    results = folkways.score(
        "norms", write_csv(tmp_path / "t.csv", items), replies=replies, out=out
    )
    assert [results.metric(name).value for name in ("accuracy", "pair_accuracy")] == [0.5, 0]


def test_wordings_that_were_put_to_different_items_are_doubted(data, tmp_path, out):
    rows = [{"id": f"item{n}", "wording": n % 2, "reply": "thing0"} for n in range(12)]
    results = folkways.score("vqa", data, replies=write_jsonl(tmp_path / "r.jsonl", rows), out=out)
    assert "uneven_wordings" in kinds(results)
    assert results.metric("wording_spread").low is None


def test_a_few_items_in_many_wordings_are_no_constant_answer(tmp_path, out):
    item = {"country": "Japan", "label": "follow"}
    data = write_csv(tmp_path / "t.csv", [item | {"id": n, "image": f"{n}.png"} for n in "ab"])
    rows = [{"id": n, "wording": k, "reply": "Follow"} for n in "ab" for k in range(5)]
    results = folkways.score(
        "norms", data, replies=write_jsonl(tmp_path / "r.jsonl", rows), out=out
    )
    assert "constant_answer" not in kinds(results)


def test_equal_models_that_differ_by_wording_get_no_winner(tmp_path):
    data = make_data(tmp_path / "data", 150)
    luck = np.random.default_rng(0).random((150, 5))

    def compared(name, chances, wordings=5):
        is_right = luck < chances
        score(data, tmp_path / name, lambda *at: is_right[at], wordings, items=150)
        return name == "a" or " ".join(folkways.compare([tmp_path / "a", tmp_path / name]).summary)

    # Both have 50% over all wordings. These five happen to favour b by 12 points.
    compared("a", [0.3, 0.5, 0.6, 0.3, 0.5])
    equal = compared("b", [0.7, 0.4, 0.5, 0.7, 0.5])
    assert "The data cannot tell b from a" in equal
    assert "take the 5 wordings of the prompt as a sample" in equal
    on_one = compared("c", [0.7, 0.4, 0.5, 0.7, 0.5], wordings=1)
    assert "c has a higher accuracy" in on_one
    assert "This holds for one wording of the prompt only" in on_one
    assert "d has a higher accuracy" in compared("d", [0.5, 0.65, 0.8, 0.55, 0.7])

    mixed = folkways.compare([tmp_path / name for name in "abc"]).summary
    assert "This holds for one wording of the prompt only" in mixed[-1]


def test_people_grade_one_wording_of_a_reply(data, tmp_path, out):
    labels = write_csv(tmp_path / "labels.csv", [{"id": "item0", "correct": "true"}])
    with pytest.raises(folkways.InputError, match="needs the column wording"):
        score(data, out, lambda n, k: k, human_labels=labels)
