"""Anthropic's and Google's own SDKs, against servers on loopback that speak their protocols."""

import time

import pytest
from support.clips import write_clip
from support.data import make_data, png, read_json, replies_in, write_csv
from support.server import RESET, SILENCE, Response, rightly

import folkways
from folkways.models.base import ModelSettings
from folkways.models.registry import open_model

pytest.importorskip("anthropic", reason="install folkways[anthropic]")
pytest.importorskip("google.genai", reason="install folkways[google]")
pytestmark = pytest.mark.usefixtures("quick_retries")


def claude(text, stop="end_turn"):
    blocks = [{"type": "thinking", "thinking": "hm"}] + [{"type": "text", "text": text}] * bool(
        text
    )
    usage = {"input_tokens": 7, "output_tokens": 3}
    return Response({"type": "message", "content": blocks, "stop_reason": stop, "usage": usage})


def claude_error(status, kind, message="no", **headers):
    return Response({"type": "error", "error": {"type": kind, "message": message}}, status, headers)


def gemini(*texts, finish="STOP"):
    candidates = [
        {
            "content": {"parts": [{"text": "hm", "thought": True}, {"text": t}]},
            "finishReason": finish,
        }
        for t in texts
    ]
    usage = {"promptTokenCount": 7, "candidatesTokenCount": 2, "thoughtsTokenCount": 1}
    return Response({"candidates": candidates, "usageMetadata": usage})


def gemini_error(status, name, message="no", *details):
    error = {"code": status, "status": name, "message": message, "details": details}
    return Response({"error": error}, status)


GOOD = {"anthropic": claude, "google": gemini}


@pytest.fixture
def ask(serve, tmp_path, out):
    def run(provider, respond, items=1, **options):
        server, data = serve(respond), make_data(tmp_path / "few", items)
        options |= {"model": f"{provider}/m", "base_url": server.root, "out": out}
        return folkways.run("vqa", data, **options), server.calls

    return run


@pytest.mark.parametrize(
    ("provider", "path", "variable", "header"),
    [
        ("anthropic", "/v1/messages", "ANTHROPIC_API_KEY", "authorization"),
        ("google", "/v1beta/models/m:generateContent", "GEMINI_API_KEY", "x-goog-api-key"),
    ],
)
def test_a_run(ask, out, monkeypatch, tmp_path, provider, path, variable, header):
    monkeypatch.setenv(variable, "secret-key")
    (tmp_path / "system.txt").write_text("Be kind.")
    options = {"system": tmp_path / "system.txt", "extra_body": {"labels": {"team": "a"}}}
    results, calls = ask(provider, lambda call: GOOD[provider](rightly(call)), 4, **options)
    assert results.metric("accuracy").value == 1
    assert {(call.path, call.headers[header].split()[-1]) for call in calls} == {
        (path, "secret-key")
    }
    assert all(call.pictures[0].getpixel((0, 0))[0] == call.number for call in calls)
    body = calls[0].body
    settings = body.get("generationConfig", body)
    assert (settings["temperature"], settings.get("max_tokens") or settings["maxOutputTokens"]) == (
        0,
        32,
    )
    assert ("Be kind." in str(body), body["labels"]) == (True, {"team": "a"})
    assert [replies_in(out)["item0"][f"{side}_tokens"] for side in ("input", "output")] == [7, 3]
    assert not any(b"secret-key" in file.read_bytes() for file in out.iterdir())


@pytest.mark.parametrize(
    ("provider", "response", "outcome"),
    [
        ("anthropic", claude("", "refusal"), "refused"),
        ("anthropic", claude("", "max_tokens"), "truncated"),
        (
            "anthropic",
            claude_error(400, "x", "Output blocked by content filtering policy"),
            "blocked",
        ),
        ("anthropic", claude_error(413, "request_too_large"), "error"),
        ("google", Response({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), "blocked"),
        ("google", Response({"candidates": [{"finishReason": "SAFETY"}]}), "blocked"),
        ("google", gemini("thing0", finish="RECITATION"), "blocked"),
        ("google", gemini("", finish="MAX_TOKENS"), "truncated"),
        ("google", gemini("", finish="CONTINUATION"), "truncated"),
        ("google", gemini_error(400, "INVALID_ARGUMENT", "Unable to process input image"), "error"),
    ],
)
def test_each_ending_is_asked_once(ask, provider, response, outcome):
    results, calls = ask(provider, lambda call: response)
    assert (results.outcomes[outcome], len(calls)) == (1, 1)


@pytest.mark.parametrize(
    ("provider", "busy"),
    [
        ("anthropic", claude_error(429, "rate_limit_error", **{"retry-after": "1"})),
        ("anthropic", claude_error(529, "overloaded_error", **{"retry-after-ms": "1000"})),
        ("google", gemini_error(429, "RESOURCE_EXHAUSTED", "quota", {"retryDelay": "1s"})),
    ],
)
def test_the_wait_asked_for_is_obeyed(ask, provider, busy):
    times = []

    def respond(call):
        times.append(time.monotonic())
        return busy if call.attempt == 1 else GOOD[provider]("thing0")

    assert ask(provider, respond)[0].complete
    assert len(times) == 2
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("provider", GOOD)
def test_passing_failures_are_tried_again(ask, provider):
    failures = [RESET, SILENCE, Response(b"<html>", 502), Response(b"<html>"), Response({})]
    results, calls = ask(
        provider, lambda call: [*failures, GOOD[provider]("thing0")][call.attempt - 1], timeout=1
    )
    assert (results.metric("accuracy").value, len(calls)) == (1, 6)


@pytest.mark.parametrize(
    ("provider", "response", "message"),
    [
        ("anthropic", claude_error(401, "authentication_error"), "ANTHROPIC_API_KEY"),
        ("anthropic", claude_error(404, "not_found_error"), "does not know"),
        ("anthropic", claude_error(400, "x", "Your credit balance is too low"), "quota"),
        ("google", gemini_error(400, "INVALID_ARGUMENT", "", {"reason": "API_KEY_INVALID"}), "key"),
        ("google", gemini_error(404, "NOT_FOUND"), "does not know"),
        ("google", gemini("", finish="PUP_LIMITED_DISABLED"), "disabled this account"),
        ("google", gemini_error(429, "x", "", {"violations": [{"quotaId": "PerDay"}]}), "quota"),
    ],
)
def test_a_lasting_failure_stops_the_run(ask, provider, response, message):
    with pytest.raises(folkways.ModelError, match=message):
        ask(provider, lambda call: response)


@pytest.mark.parametrize("provider", GOOD)
def test_a_dead_address_or_no_key_stops_the_run(provider, data, out, dead_url):
    with pytest.raises(folkways.ModelError, match="No answer"):
        folkways.run("vqa", data, model=f"{provider}/m", base_url=dead_url, out=out)
    with pytest.raises(folkways.ModelError, match="needs a key"):
        open_model(f"{provider}/m", ModelSettings()).require_access()


def test_gemini_gives_samples_in_one_call_unless_it_rejects_that(ask):
    def respond(call):
        return gemini(*"abc"[: call.body["generationConfig"].get("candidateCount", 1)])

    assert len(ask("google", respond, samples=3, temperature=1)[1]) == 1
    no = gemini_error(400, "INVALID_ARGUMENT", "Multiple candidates is not enabled for this model")
    options = {"samples": 3, "temperature": 0.5, "overwrite": True}
    results, calls = ask("google", lambda c: no if c.attempt == 1 else respond(c), **options)
    assert (results.outcomes["answered"], len(calls)) == (3, 4)


def test_a_reply_that_gemini_broke_off_is_paid_for(ask):
    """Each call costs 1."""
    options = {"price": (1e5, 1e5), "max_cost": 3.5}
    results, calls = ask("google", lambda call: gemini("thi", finish="OTHER"), **options)
    assert (len(calls), "--max-cost" in results.warnings[0].message) == (3, True)


def test_a_claude_judge_is_said_not_to_be_greedy_even_if_nothing_is_rejected(ask, out):
    def respond(call):
        return claude("Rating: 3" if call.body["model"] == "j" else "a thing")

    ask("anthropic", respond, judge="anthropic/j")
    said = [one for one in read_json(out / "run.json")["departures"] if "not be greedy" in one]
    assert ["judge anthropic/j" in one for one in said] == [False, True]


def test_gemini_samples_with_a_neutral_top_p_and_its_own_top_k(ask, out):
    _, calls = ask("google", lambda call: gemini("thing0"), temperature=1)
    assert calls[0].body["generationConfig"]["topP"] == 1
    assert "its own top_k" in str(read_json(out / "run.json")["departures"])


def thinking_in(call):
    """The fields about thinking, in one spelling. Google's API takes two."""
    fields = call.body.get("generationConfig", call.body)
    own = [
        fields[name] for name in ("thinking", "output_config", "thinkingConfig") if name in fields
    ]
    return {name.replace("_", "").lower(): value for one in own for name, value in one.items()}


@pytest.mark.parametrize(
    ("provider", "level", "forms"),
    [
        ("anthropic", "off", [{"type": "disabled"}]),
        ("anthropic", "high", [{"type": "adaptive", "effort": "high"}]),
        (
            "anthropic",
            "low",
            [{"type": "adaptive", "effort": "low"}, {"type": "enabled", "budgettokens": 4096}],
        ),
        ("google", "off", [{"thinkingbudget": 0}]),
        ("google", "high", [{"thinkinglevel": "HIGH"}]),
        ("google", "low", [{"thinkinglevel": "LOW"}, {"thinkingbudget": 4096}]),
    ],
)
def test_thinking_is_put_in_the_form_that_the_model_takes(ask, provider, level, forms):
    def respond(call):
        if thinking_in(call) == forms[-1]:
            return GOOD[provider](rightly(call))
        return gemini_error(400, "x", "That kind of thinking is not supported by this model.")

    results, calls = ask(provider, respond, 2, thinking=level, concurrency=1)
    assert results.metric("accuracy").value == 1
    assert [thinking_in(call) for call in calls] == [*forms, forms[-1]]


def test_claude_thinks_without_a_temperature(ask):
    no = claude_error(400, "x", "`temperature` may only be set to 1 when thinking is enabled.")
    results, calls = ask(
        "anthropic", lambda c: no if "temperature" in c.body else claude("thing0"), thinking="low"
    )
    assert (results.complete, thinking_in(calls[-1])["type"]) == (True, "adaptive")


def test_pictures_are_fitted_to_anthropics_limits_and_the_run_says_so(serve, tmp_path, out):
    server = serve(lambda call: claude("Adherence"))
    options = {"model": "anthropic/m", "base_url": server.url, "out": out, "overwrite": True}
    data = make_data(tmp_path, 1)
    (tmp_path / "secret0.png").write_bytes(png(0, (9000, 90)))
    assert "settings_changed" in [p.kind for p in folkways.run("vqa", data, **options).warnings]
    assert server.calls[0].pictures[0].size == (8000, 80)
    write_clip(tmp_path / "c.mp4", range(0, 250, 10), size=(2400, 48))
    row = {"video": "c.mp4", "country": "US", "category": "c", "norm": "n", "label": "adherence"}
    for frames, width in ((20, 2400), (21, 2000)):
        folkways.run("video", write_csv(data, [row]), probe="classify", frames=frames, **options)
        assert [picture.width for picture in server.calls[-1].pictures] == [width] * frames
