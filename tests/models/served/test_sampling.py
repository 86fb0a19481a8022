"""Sampling is as the run states it, or the run says otherwise."""

import sqlite3
from contextlib import closing

import pytest
from support.data import read_json, replies_in, run
from support.server import completion, failure, rightly

from folkways.engine.cache import cache_file

PENALTIES = {"presence_penalty": 0, "frequency_penalty": 0}
VLLM = {"top_p": 1, "top_k": -1, "min_p": 0, "repetition_penalty": 1, **PENALTIES}
NEUTRAL = {
    "openai": {},
    "vllm": VLLM,
    "sglang": VLLM,
    "llamacpp": {"top_p": 1, "top_k": 0, "min_p": 0, "repeat_penalty": 1, **PENALTIES},
    "ollama": {"top_p": 1, **PENALTIES},
}


def further_fields(call):
    usual = ("model", "messages", "max_tokens", "temperature", "seed")
    return {name: value for name, value in call.body.items() if name not in usual}


def age_the_cache():
    """Make the cached replies look as version 0.1 stored them."""
    with closing(sqlite3.connect(cache_file())) as database, database:
        database.execute("UPDATE replies SET reply = json_remove(reply, '$.version')")


@pytest.mark.parametrize("provider", NEUTRAL)
def test_neutral_settings_are_sent_and_recorded(serve, data, out, provider):
    server = serve(rightly)
    run(data, server, out, f"{provider}/m", temperature=1, limit=1)
    record = read_json(out / "run.json")
    assert further_fields(server.calls[0]) == NEUTRAL[provider]
    assert record["execution"].get("sampling", {}) == NEUTRAL[provider]
    assert ("its own top_k" in str(record["departures"])) == (provider == "ollama")


def test_a_greedy_request_turns_off_the_penalties_that_the_user_left_open(serve, data, out):
    server = serve(rightly)
    run(data, server, out, "vllm/m", extra_body={"repetition_penalty": 1.2}, limit=1)
    assert further_fields(server.calls[0]) == PENALTIES | {"repetition_penalty": 1.2}
    assert "repetition_penalty" not in read_json(out / "run.json")["execution"]["sampling"]


def test_a_setting_that_is_rejected_is_left_out_and_noted(serve, data, out):
    no = failure(400, "Unknown field: top_k")
    server = serve(lambda call: no if "top_k" in call.body else rightly(call))
    assert run(data, server, out, "vllm/m", temperature=1, limit=1).complete
    assert "rejected top_k" in read_json(out / "run.json")["departures"][-1]


def test_replies_cached_under_the_servers_own_settings_serve_with_a_warning(serve, data, out):
    server = serve(rightly)

    def is_warned():
        results = run(data, server, out, "vllm/m", temperature=1, limit=1)
        return any("cache clear --model vllm/m" in one.message for one in results.warnings)

    assert [is_warned(), is_warned()] == [False, False]
    age_the_cache()
    assert (is_warned(), len(server.calls)) == (True, 1)


@pytest.mark.parametrize("varies", [False, True])
def test_samples_that_are_all_the_same_get_a_warning(serve, data, out, varies):
    server = serve(lambda call: f"try {call.attempt}" if varies and call.number == 5 else "tea")
    results = run(data, server, out, "llamacpp/m", samples=2, temperature=1)
    assert ("identical_samples" in [warning.kind for warning in results.warnings]) != varies
    assert not any("n" in call.body for call in server.calls)


def test_a_prompt_that_ollama_cut_is_an_error(serve, data, out):
    """Item 0 is cut to the context, and item 1 to half of it. Item 2 has a round size by chance."""

    def respond(call):
        response = completion(rightly(call))
        by_chance = 2048 + call.text.count("more")
        response.body["usage"]["prompt_tokens"] = [4096, 2051, by_chance, 3333][min(call.number, 3)]
        return response

    server = serve(respond)
    results = run(data, server, out, "ollama/m")
    assert [row["outcome"] for row in replies_in(out).values()] == ["error"] * 2 + ["answered"] * 10
    assert "OLLAMA_CONTEXT_LENGTH" in results.warnings[0].message
    assert len(server.calls) == 12 + 3

    age_the_cache()
    server.calls.clear()
    run(data, server, out, "ollama/m")
    assert set(server.numbers()) == {0, 1, 2}
