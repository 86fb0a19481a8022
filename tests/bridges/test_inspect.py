import asyncio

import pytest
from support.inspecting import inspect_eval, whole_completion
from support.server import failure

import folkways

pytest.importorskip("inspect_ai", reason="install folkways[inspect]")

REPLIES = {
    "vqa": ["sushi", "tea", "kimono", "I cannot help with that."],
    "choice": ["A", "The answer is C.", "Diwali", "hm"],
    "norms": ["Follow", "Avoid", "hm"],
    "video": ["Adherence", "Violation"],
    "values": ["duty, faith", "kindness, duty", "mosque"],
}


@pytest.mark.slow
@pytest.mark.parametrize("task", REPLIES)
def test_inspect_gives_our_scores_on_the_same_replies(task, serve, tmp_path, out):
    def respond(call):
        shown = sum(sum(file) for file in call.files) + len(call.text)
        return whole_completion(REPLIES[task][shown % len(REPLIES[task])])

    server = serve(respond)
    options = {
        "choice": {"limit": 6, "rotate_options": True},
        "video": {"limit": 6, "frames": 2},
        "values": {"limit": 2, "samples": 1, "embedder": "none"},
    }.get(task, {"limit": 20})
    ours = folkways.run(task, "starter", model="vllm/m", base_url=server.url, out=out, **options)
    log = inspect_eval(task, options, server, tmp_path)
    theirs = {
        name: metric["value"] for name, metric in log["results"]["scores"][0]["metrics"].items()
    }
    head = ours.metrics[0]
    name = ":".join([*head.slice.values(), head.name])
    assert [theirs[name + end] for end in ("", " low", " high")] == pytest.approx(
        [head.value, head.low, head.high]
    )
    assert (theirs["errors"], len(log["samples"])) == (0, sum(ours.outcomes.values()))


def test_a_full_context_is_an_error_unless_the_model_had_begun_to_reply(
    serve, tmp_path, monkeypatch
):
    from inspect_ai.model import ModelUsage, get_model

    from folkways.bridges.inspect_scoring import _as_reply

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    too_long = failure(400, "The maximum context length is 9", code="context_length_exceeded")
    url = serve(lambda call: too_long).url

    async def ask():
        async with get_model("openai-api/local/m", base_url=url, api_key="none") as model:
            return await model.generate("What is this?")

    output = asyncio.run(ask())
    reply = _as_reply(output)
    assert (reply.finish, reply.text, "context length" in reply.reason) == ("error", "", True)
    output.usage = ModelUsage(output_tokens=5)
    assert _as_reply(output).finish == "length"


def test_a_task_has_our_requests_and_names_an_option_of_no_effect(data, warned):
    from folkways.bridges.inspect_scoring import make_task

    task = make_task({"task": "vqa", "data": data, "max_tokens": 5, "sheet": "First"})
    assert (len(task.dataset), task.config.max_tokens) == (12, 5)
    assert "What is number 0 called?" in task.dataset[0].input
    assert warned() == ["sheet"]
