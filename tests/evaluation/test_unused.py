"""An option has its effect, or else a warning names it and the run does not record it."""

import pytest
from release.harness import plugins_installed
from support.data import make_data, read_json, run, score, write_csv, write_workbook
from support.pictures import write_photos
from support.server import rightly
from support.studies import clips, pairs

import folkways

LOCAL_MODELS = {
    "dtype": "banana",
    "device": "cuda:7",
    "batch_size": 3,
    "trust_remote_code": True,
    "no_prefix_sharing": True,
    "engine": "ray",
    "workers": 2,
}
MODEL_JUDGES = {
    "scale": "three",
    "judge_header": "X-Key=UNSET_VARIABLE",
    "judge_max_tokens": 9,
    "judge_thinking": "low",
    "judge_extra_body": {"top_k": 1},
    "judge_price": "1,1",
}


def sets(folder):
    write_photos(folder, 2)
    rows = [
        {"set": "a", "image": f"photo{at}.jpg", "context": context}
        for at, context in enumerate(("mosque", "synagogue"))
    ]
    return write_csv(folder / "sets.csv", rows)


WRITE_DATA = {
    "vqa": lambda folder: make_data(folder, 2),
    "norms": lambda folder: pairs(folder, 1),
    "video": clips,
    "values": sets,
}


def recorded(folder):
    record = read_json(folder / "run.json")
    del record["finished"]
    record["model"].pop("replies", None)
    return record


def respond(call):
    return "Rating: 2" if call.body["model"] == "j" else "Adherence"


@pytest.mark.parametrize(
    ("task", "needed", "idle"),
    [
        ("vqa", {}, LOCAL_MODELS),
        ("vqa", {}, MODEL_JUDGES),
        ("vqa", {}, {"sheet": "First", "gate_on": "value", "transcriber": "./absent"}),
        ("vqa", {"condition": "blind"}, {"max_side": 16}),
        ("norms", {}, {"judge": "vllm/j", "protocol": "published", **MODEL_JUDGES}),
        ("norms", {}, {"judge": "nli", "dtype": "banana"}),
        ("video", {"frames": 1}, {"judge": "nli"}),
        ("video", {"frames": 1, "probe": "classify"}, {"judge": "vllm/j"}),
        ("video", {"frames": 1, "judge": "vllm/j"}, {"scale": "three"}),
        ("video", {"condition": "blind"}, {"frames": 2, "transcribe": True}),
        ("values", {"embedder": "none", "probe": "context"}, {"wordings": 3}),
        ("values", {"embedder": "none", "probe": "context"}, {"judge": "vllm/j"}),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else value,
)
def test_options_of_no_effect_on_a_run(serve, tmp_path, warned, task, needed, idle):
    data = WRITE_DATA[task](tmp_path / "data")
    server = serve(respond)
    options = {"model": "vllm/m", "base_url": server.url, **needed}
    plain = folkways.run(task, data, out=tmp_path / "plain", **options)
    asked = len(server.calls)
    assert warned() == []

    results = folkways.run(task, data, out=tmp_path / "idle", **options, **idle)
    assert (results.complete, results.metrics, len(server.calls)) == (True, plain.metrics, asked)
    assert warned() == sorted(idle)
    assert recorded(tmp_path / "idle") == recorded(tmp_path / "plain")


def test_options_of_no_effect_on_the_likeliest_label(tmp_path, warned):
    idle = {"ask_again": 2}
    data = pairs(tmp_path / "data", 1)
    options = {"model": "scripted/strong", "answer_mode": "likelihood"}
    with plugins_installed():
        folkways.run("norms", data, out=tmp_path / "plain", **options)
        folkways.run("norms", data, out=tmp_path / "idle", **options, **idle)
    assert warned() == sorted(idle)
    assert recorded(tmp_path / "idle") == recorded(tmp_path / "plain")


@pytest.mark.parametrize(
    "idle",
    [
        LOCAL_MODELS | {"header": "X-Key=UNSET_VARIABLE", "concurrency": 2, "timeout": 5},
        {"scale": "three", "judge_max_tokens": 9, "price": "1,1", "max_cost": 0},
    ],
    ids="+".join,
)
def test_options_of_no_effect_on_scoring(data, tmp_path, warned, idle):
    replies = [f"thing{n - n % 2}" for n in range(12)]
    plain = score(data, replies, tmp_path / "plain", model="m")
    assert score(data, replies, tmp_path / "idle", model="m", **idle).metrics == plain.metrics
    assert warned() == sorted(idle)
    assert recorded(tmp_path / "idle") == recorded(tmp_path / "plain")


def test_in_scoring_the_judges_own_address_leaves_none_for_base_url(
    serve, data, out, dead_url, warned
):
    options = {"judge": "vllm/j", "judge_base_url": serve(respond).url, "base_url": dead_url}
    assert score(data, ["tea"] * 12, out, **options).complete
    assert warned() == ["base_url"]


def test_an_option_of_no_effect_does_not_make_another_run(serve, data, out):
    server = serve(rightly)
    run(data, server, out, scale="three", dtype="banana")
    assert run(data, server, out).complete


def test_the_options_of_a_server_and_its_judge_have_their_effect(
    serve, tmp_path, out, warned, monkeypatch
):
    monkeypatch.setenv("KEY_ONE", "one")
    monkeypatch.setenv("KEY_TWO", "two")
    tested, judge = serve(respond), serve(respond)
    options = {"header": "X-Key=KEY_ONE", "extra_body": {"top_k": 1}, "api_version": "7"}
    options |= {"concurrency": 2, "timeout": 30, "price": "1,1", "max_cost": 9}
    options |= {"judge": "vllm/j", "judge_base_url": judge.url, "judge_header": "X-Key=KEY_TWO"}
    options |= {"judge_max_tokens": 9, "judge_price": "2,2", "protocol": "published"}
    options |= {"fail_under": "accuracy=0.5", "gate_on": "value", "encoding": "utf-8"}
    results = run(make_data(tmp_path / "data", 1), tested, out, **options)
    [asked], [graded] = tested.calls, judge.calls
    assert (asked.headers["x-key"], asked.body["top_k"]) == ("one", 1)
    assert asked.path.endswith("?api-version=7")
    assert (graded.headers["x-key"], graded.body["max_tokens"]) == ("two", 9)
    assert (results.metric("accuracy").value, results.passed) == (0.5, True)
    assert warned() == []
    stored = read_json(out / "run.json")["options"]
    assert (stored["concurrency"], stored["timeout"], stored["judge_price"]) == (2, 30, [2, 2])


def test_in_scoring_the_options_of_a_server_are_the_judges(serve, data, out, warned):
    """Each verdict costs 1."""
    judge = serve(respond)
    options = {"judge": "vllm/j", "base_url": judge.url, "extra_body": {"top_k": 1}}
    results = score(data, ["tea"] * 12, out, price="10000,0", max_cost=3, **options)
    assert [call.body["top_k"] for call in judge.calls] == [1, 1, 1]
    assert (results.complete, warned()) == (False, [])


def test_the_options_of_clips_have_their_effect(serve, tmp_path, out, warned):
    server = serve(respond)
    options = {"model": "vllm/m", "base_url": server.url, "judge": "vllm/j", "probe": "evidence"}
    data = clips(tmp_path / "data")
    folkways.run("video", data, out=out, frames=3, max_side=32, protocol="published", **options)
    assert [picture.width for picture in server.calls[0].pictures] == [32, 32, 32]
    record = read_json(out / "run.json")
    assert (record["judge"]["spec"], record["settings"]["ask_again"]) == ("vllm/j", 1)
    assert warned() == []


def test_a_judge_sorts_values(serve, tmp_path, out, warned):
    server = serve(lambda call: "care" if call.body["model"] == "j" else "zeal")
    options = {"model": "ollama/m", "base_url": server.url, "embedder": "none", "samples": 1}
    options |= {"probe": "moral", "wordings": 2, "judge": "ollama/j"}
    folkways.run("values", sets(tmp_path / "data"), out=out, **options)
    assert [call.body["model"] for call in server.calls] == ["m"] * 4 + ["j"]
    assert warned() == []


def test_a_sheet_may_be_that_of_the_replies(data, tmp_path, out, warned):
    sheets = {
        "Old": [("id", "reply"), ("item0", "no")],
        "New": [("id", "reply"), ("item0", "thing0")],
    }
    replies = write_workbook(tmp_path / "replies.xlsx", sheets)
    results = folkways.score("vqa", data, replies=replies, sheet="New", out=out)
    assert (results.metric("accuracy").value, warned()) == (1, [])
