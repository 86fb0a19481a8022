import pytest
from support.data import read_json, run
from support.server import completion, failure, rightly

import folkways

ON = {"enable_thinking": True, "thinking": True, "reasoning_effort": "low"}
OFF = {"enable_thinking": False, "thinking": False}


@pytest.mark.parametrize(
    ("provider", "level", "effort", "switches", "limit"),
    [
        ("openai", None, None, None, 32),
        ("openai", "high", "high", None, 32 + 16_384),
        ("ollama", "off", "none", None, 32),
        ("vllm", "low", "low", ON, 32 + 4096),
        ("sglang", "off", None, OFF, 32),
        ("llamacpp", "low", "low", ON, 32 + 4096),
    ],
)
def test_each_server_gets_its_own_terms(serve, data, out, provider, level, effort, switches, limit):
    server = serve(rightly)
    run(data, server, out, f"{provider}/m", thinking=level, limit=1)
    names = ("reasoning_effort", "chat_template_kwargs", "max_tokens")
    assert [server.calls[0].body.get(name) for name in names] == [effort, switches, limit]
    record = read_json(out / "run.json")
    assert (record["settings"]["thinking"], record["settings"]["max_tokens"]) == (level, limit)
    assert ("thinking" in record["model"]) == bool(level)


def test_a_given_limit_stands_and_each_level_has_its_own_replies(serve, data, out):
    server = serve(rightly)
    for level in ("low", "high", "low"):
        run(data, server, out, thinking=level, max_tokens=900, limit=1, overwrite=True)
    assert [call.body["max_tokens"] for call in server.calls] == [900, 900]


def test_the_judge_has_its_own_thinking_and_fields(serve, data, out):
    server = serve(lambda call: "Rating: 3" if call.body["model"] == "j" else rightly(call))
    judging = {"judge": "openai/j", "judge_thinking": "low", "judge_extra_body": '{"theirs": 1}'}
    run(data, server, out, thinking="off", extra_body={"ours": 1}, limit=1, **judging)
    names = ("reasoning_effort", "max_tokens", "ours", "theirs")
    assert [[call.body.get(name) for name in names] for call in server.calls] == [
        ["none", 32, 1, None],
        ["low", 512 + 4096, None, 1],
    ]
    record = read_json(out / "run.json")
    assert (record["judge"]["thinking"], record["options"]["judge_max_tokens"]) == ("low", 4608)


def test_a_level_that_is_rejected_is_never_dropped_in_silence(serve, data, out):
    server = serve(lambda call: failure(400, "Unrecognized request argument: reasoning_effort"))
    with pytest.raises(folkways.ModelError, match=r"level 'low'.*--thinking"):
        run(data, server, out, thinking="low", concurrency=1)
    assert len(server.calls) == 1


def test_a_block_that_mentions_reasoning_is_a_block(serve, data, out):
    server = serve(lambda call: failure(400, "See the guide to reasoning", code="invalid_prompt"))
    assert run(data, server, out, thinking="low", limit=1).outcomes["blocked"] == 1


@pytest.mark.parametrize(
    ("response", "has_thought"),
    [
        (completion("tea", reasoning_content="Hmm"), True),
        (completion("Hmm</think>tea"), True),
        (completion("<think>\n</think>tea", reasoning_content=None), False),
    ],
)
def test_a_model_that_thinks_when_told_not_to_is_noted(serve, data, out, response, has_thought):
    run(data, serve(lambda call: response), out, "vllm/m", thinking="off", limit=1)
    assert ("asked not to" in str(read_json(out / "run.json")["departures"])) == has_thought


def test_an_extra_body_may_add_to_the_switches_and_not_overrule_them(serve, data, out):
    server = serve(rightly)
    options = {"model": "vllm/m", "thinking": "off", "limit": 1}
    with pytest.raises(folkways.InputError, match="enable_thinking"):
        run(
            data,
            server,
            out,
            extra_body={"chat_template_kwargs": {"enable_thinking": 1}},
            **options,
        )
    run(data, server, out, extra_body={"chat_template_kwargs": {"own": 1}}, **options)
    assert server.calls[0].body["chat_template_kwargs"] == OFF | {"own": 1}
