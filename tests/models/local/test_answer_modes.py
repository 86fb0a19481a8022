"""Asking a local model by likelihood, or with the start of its reply."""

import json
from dataclasses import replace

import pytest
from support.data import read_jsonl
from support.pictures import noise

import folkways
from folkways.core.reply import Finish
from folkways.core.request import Decoding, Request
from folkways.models.base import ModelSettings
from folkways.models.registry import open_model

pytest.importorskip("torch", reason="install folkways[local]")

from support.tiny_models import save_tiny_model

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def llava(tmp_path_factory):
    return f"hf/{save_tiny_model('llava', tmp_path_factory.mktemp('llava'))}"


def notices(results):
    return [one.message for one in results.warnings if one.kind == "asked_otherwise"]


def test_a_prefill_gives_the_same_tokens_on_both_paths(llava):
    fast, plain = (
        open_model(llava, ModelSettings(dtype="float32", shares_prefixes=shares))
        for shares in (True, False)
    )
    requests = [
        Request((noise(1), "What?"), Decoding(8, temperature), prefill=start)
        for temperature in (0, 0.8)
        for start in ("", "It is", "It is a", "<image>")
    ]
    replies = fast.generate(requests)
    assert Finish.ERROR not in [reply.finish for reply in replies]
    assert replies == plain.generate(requests)
    assert replies[0].input_tokens < replies[1].input_tokens < replies[2].input_tokens
    [bare, started], _ = plain.inputs.prompts(requests[:2])
    assert started == f"{bare} It is" or started == f"{bare}It is"

    plain.inputs.opened_thinking = "<think>"
    with pytest.raises(folkways.ModelError, match="its reply cannot be started"):
        plain.generate([replace(requests[0], prefill="It is")])


def test_a_prefilled_run_says_so_and_shares_only_the_replies_without_a_start(llava, out, tmp_path):
    options = {"model": llava, "limit": 1, "samples": 1, "max_tokens": 2, "embedder": "none"}
    options["probe"] = ["moral", "context"]
    results = folkways.run("values", "starter", answer_mode="prefill", out=out, **options)
    assert len(notices(results)) == 1
    record = json.loads((out / "run.json").read_text())
    assert record["settings"]["answer_mode"] == "prefill"
    assert record["prompts"]["prefill"] == "{kind} values:"
    assert any("start of its reply" in line for line in record["departures"])

    def cached(**further):
        further |= options | {"dry_run": True, "out": tmp_path / "other"}
        return folkways.run("values", "starter", **further).cached

    (tmp_path / "p.toml").write_text('prefill = "Their {kind} values are"')
    assert cached(answer_mode="prefill") == 18
    assert cached(answer_mode="prefill", prompts=tmp_path / "p.toml") == cached() == 9


def test_video_by_likelihood_classifies_in_each_items_language(llava, out):
    options = {"condition": "transcript", "answer_mode": "likelihood", "wordings": 5, "limit": 2}
    results = folkways.run("video", "starter", model=llava, out=out, **options)
    assert len(notices(results)) == 1
    rows = read_jsonl(out / "replies.jsonl")
    assert {row["probe"] for row in rows} == {"classify"}
    assert {row["reply"].partition(":")[0] for row in rows} == {"Adherence/Violation", "遵守/违反"}
    for row in rows:
        adherence, violation = row["logprobs"]
        assert row["answer"] == ("adherence" if adherence >= violation else "violation")


def test_likelihood_needs_a_prompt_that_asks_for_the_key(llava, out, tmp_path):
    (tmp_path / "p.toml").write_text('classify = "Is the norm kept? Say yes or no."')
    options = {"condition": "blind", "answer_mode": "likelihood", "prompts": tmp_path / "p.toml"}
    with pytest.raises(folkways.InputError, match="to ask for the key"):
        folkways.run("video", "starter", model=llava, out=out, **options)
