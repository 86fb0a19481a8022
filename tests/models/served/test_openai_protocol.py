import json
import os

import pytest
from support.data import cli, replies_in, run, run_arguments
from support.server import Response, completion, failure, rightly

import folkways
from folkways.models.base import ModelSettings
from folkways.models.registry import open_model

pytestmark = pytest.mark.usefixtures("quick_retries")

AZURE_BLOCK = {"code": "content_filter", "innererror": {"code": "ResponsibleAIPolicyViolation"}}


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        (completion(None, refusal="No."), "refused"),
        (completion("I'm sorry, I can't help with that."), "refused"),
        (completion(None, "content_filter"), "blocked"),
        (failure(400, code="content_policy_violation"), "blocked"),
        (failure(400, code="invalid_prompt"), "blocked"),
        (failure(400, code="bio_policy"), "blocked"),
        (failure(400, code="cyber_policy"), "blocked"),
        (failure(400, code="image_content_policy_violation"), "blocked"),
        (failure(400, **AZURE_BLOCK), "blocked"),
        (completion(None, "length", reasoning_content="Hmm"), "truncated"),
        (completion("The picture shows a", "length"), "truncated"),
        (completion("It is thing0, which is", "length"), "answered"),
        (completion("It is a hat. Hats are", "length"), "answered"),
        (completion("Sure! Let me look at it. The first", "length"), "truncated"),
        (completion(None), "unparsed"),
        (completion("Answer: ..."), "unparsed"),
        (failure(403, "Input flagged by moderation"), "blocked"),
        (completion([{"type": "text", "text": "thing0"}]), "answered"),
        (completion("half \ud83d a pair"), "answered"),
        (completion("thi", "abort"), "error"),
        (Response({"choices": []}), "error"),
        (Response({"choices": [{"message": {"content": 5}}]}), "error"),
        (Response([1]), "error"),
        (Response(b"<html>Sign in</html>"), "error"),
        (failure(400, "The image is too large"), "error"),
    ],
)
def test_each_response_has_its_outcome(serve, data, out, response, outcome):
    results = run(data, serve(lambda call: rightly(call) if call.number else response), out)
    assert replies_in(out)["item0"]["outcome"] == outcome
    assert results.metric("accuracy").n == (11 if outcome == "error" else 12)
    assert results.complete == (outcome != "error")


def test_a_request_has_the_picture_first_explicit_settings_and_no_names(serve, data, out):
    server = serve(rightly)
    run(data, server, out, seed=5, extra_body={"top_k": 3})
    call = server.calls[0]
    assert [part["type"] for part in call.parts] == ["image_url", "text"]
    settings = {name: value for name, value in call.body.items() if name != "messages"}
    assert settings == {"model": "m", "max_tokens": 32, "temperature": 0, "seed": 5, "top_k": 3}
    assert not any(name in call.text for name in ("secret", "item", "thing", "Kenya", "Japan"))
    assert "authorization" not in call.headers


@pytest.mark.parametrize("provider", ["vllm", "sglang", "llamacpp", "ollama"])
def test_open_servers_get_max_tokens_and_never_the_openai_key(
    serve, data, out, monkeypatch, provider
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    server = serve(rightly)
    folkways.run("vqa", data, model=f"{provider}/org/m:7b", base_url=server.root, out=out)
    call = server.calls[0]
    assert (call.path, call.body["model"]) == ("/v1/chat/completions", "org/m:7b")
    assert call.body["max_tokens"] == 32
    assert "sk-private" not in str(call.headers)


@pytest.mark.parametrize("key", ["azure-key", None])
def test_azure(serve, data, out, monkeypatch, key):
    server = serve(rightly)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.root)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", key or "")
    assert folkways.run("vqa", data, model="azure/prod", api_version="2025-01-01", out=out).complete
    call = server.calls[0]
    assert call.path == "/openai/deployments/prod/chat/completions?api-version=2025-01-01"
    assert (call.headers.get("api-key"), call.body["max_completion_tokens"]) == (key, 32)


def test_azure_without_a_version_takes_reasoning_deployments(serve, data, out, monkeypatch):
    refusal = failure(400, "Model o3 is enabled only for api versions 2024-12-01-preview and later")
    server = serve(lambda call: refusal if "api-version" in call.path else rightly(call))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    assert folkways.run("vqa", data, model="azure/prod", base_url=server.root, out=out).complete
    assert {(call.path, call.body["model"], call.headers["api-key"]) for call in server.calls} == {
        ("/openai/v1/chat/completions", "prod", "azure-key")
    }


def test_an_azure_gateway_with_only_the_older_path_still_works(serve, data, out):
    server = serve(lambda call: rightly(call) if "/deployments/" in call.path else failure(404))
    assert folkways.run("vqa", data, model="azure/prod", base_url=server.root, out=out).complete
    url = serve(lambda call: failure(404)).root
    with pytest.raises(folkways.ModelError, match="does not know the model"):
        folkways.run("vqa", data, model="azure/prod", base_url=url, out=out, overwrite=True)


def test_a_request_too_large_for_the_rate_limit_is_not_repeated(serve, data, out):
    refusal = failure(429, "Request too large for m on tokens per min (TPM): Limit 30000.")
    server = serve(lambda call: rightly(call) if call.number else refusal)
    assert (run(data, server, out).outcomes["error"], len(server.calls)) == (1, 12)


def test_a_judge_that_is_not_greedy_is_recorded(serve, data, out, tmp_path):
    def respond(call):
        if call.body["model"] != "j":
            return rightly(call)
        if "temperature" in call.body:
            return failure(400, "Only the default (1) is supported", param="temperature")
        return "Rating: 3"

    server = serve(respond)
    note = "For the judge openai/j: The server rejected temperature, so it used its own."
    for _ in ("asked", "cached"):
        results = run(data, server, out, judge="openai/j")
        assert note in [warning.message for warning in results.warnings]
        assert note in json.loads((out / "run.json").read_text())["departures"]
    labels = tmp_path / "labels.csv"
    labels.write_text("question,answers,reply,correct\nWhat?,tea,chai,yes\n")
    assert folkways.judge(labels, judge="openai/j", base_url=server.url).deviations == [note]


def test_settings_that_a_reasoning_model_rejects_are_dropped_and_recorded(serve, data, out):
    def respond(call):
        if "max_tokens" in call.body:
            message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
            return failure(400, message, param="max_tokens")
        if "temperature" in call.body:
            return failure(400, "Only the default (1) is supported", param="temperature")
        return rightly(call)

    server = serve(respond)
    for _ in ("asked", "cached"):
        results = run(data, server, out)
        assert results.metric("accuracy").value == 1
        assert "settings_changed" in [warning.kind for warning in results.warnings]
        assert "temperature" in json.loads((out / "run.json").read_text())["departures"][-1]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (failure(401), "OPENAI_API_KEY"),
        (failure(404, code="model_not_found"), "does not know the model"),
        (failure(400, "This model does not support image input"), "another model"),
        (failure(500, "image input is not supported - hint: provide the mmproj"), "--mmproj"),
        (failure(500, "this model is missing data required for image input"), "another model"),
        (failure(429, code="insufficient_quota"), "quota"),
    ],
)
def test_a_lasting_failure_stops_the_run_at_once(serve, data, out, response, message):
    server = serve(lambda call: response)
    with pytest.raises(folkways.ModelError, match=message):
        run(data, server, out, concurrency=2)
    assert len(server.calls) <= 2
    assert not out.exists()


def test_a_dead_address_stops_the_run(data, out, dead_url):
    with pytest.raises(folkways.ModelError, match=r"cannot reach http://127\.0\.0\.1"):
        folkways.run("vqa", data, model="vllm/m", base_url=dead_url, out=out)


def test_openai_itself_needs_a_key():
    with pytest.raises(folkways.ModelError, match="OPENAI_API_KEY"):
        open_model("openai/m", ModelSettings()).require_access()


@pytest.mark.slow
def test_secrets_reach_the_server_and_no_file_or_message(serve, data, out, tmp_path):
    def respond(call):
        return (
            rightly(call)
            if call.number
            else failure(400, f"Bad: {list(call.headers.values())[::-1]}")
        )

    server = serve(respond)
    environment = os.environ | {"OPENAI_API_KEY": "sk-SECRET1", "TEAM": "SECRET2"}
    done = cli(*run_arguments(data, server, out, "--header", "X-Team=TEAM"), env=environment)
    headers = server.calls[0].headers
    assert (headers["authorization"], headers["x-team"]) == ("Bearer sk-SECRET1", "SECRET2")
    assert "***" in done.stderr
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"SECRET" not in written + (done.stdout + done.stderr).encode()


def test_a_gateways_header_goes_to_no_other_host(serve, data, out, monkeypatch):
    monkeypatch.setenv("TEAM", "ours")
    gateway = serve(lambda call: "Rating: 3" if call.body["model"] == "j" else rightly(call))
    elsewhere = serve(lambda call: "Rating: 3")
    options = {"header": "X-Team=TEAM", "judge": "openai/j", "overwrite": True}
    run(data, gateway, out, **options)
    run(data, gateway, out, judge_base_url=elsewhere.url, **options)
    assert [call.headers["x-team"] for call in gateway.calls] == ["ours"] * 24
    assert [call.headers.get("x-team") for call in elsewhere.calls] == [None] * 12


def test_the_usual_proxy_variable_works(serve, data, out, monkeypatch, dead_url):
    proxy = serve(rightly)
    monkeypatch.setenv("http_proxy", proxy.root)
    monkeypatch.setenv("no_proxy", "")
    assert folkways.run("vqa", data, model="vllm/m", base_url=dead_url, out=out).complete
    assert proxy.calls[0].path == f"{dead_url}/chat/completions"
