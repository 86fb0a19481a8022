"""A prepared call is the same as one that the SDK makes in full."""

import json
from contextlib import closing

import pytest
from support.data import png
from support.server import RESET, Raw, Response, completion, failure

from folkways.core.request import Decoding, Picture, Request
from folkways.data.media import BytesMedia
from folkways.models.base import ModelSettings, TransientError
from folkways.models.registry import open_model
from folkways.models.served.failures import HttpError

PARTS = (Picture(BytesMedia("x.png", png(1))), 'What is number 1 called? 茶 "é"\n')
CUT_SHORT = b"HTTP/1.1 %d X\r\nRetry-After: 3\r\nContent-Length: 99\r\n\r\n{"


def prepared(model, request):
    pieces, _ = model._attachments.pieces(request)
    return model.post(request, pieces, model.fields(request, 1))


def through_the_sdk(model, request):
    body, _, _ = model.call_for(request, 1)
    return model.send("/chat/completions", request, body)


def calls_made(ask, server, spec, settings):
    """Make calls with two timeouts, in a session whose server sets a cookie."""
    with closing(open_model(spec, settings)) as model:
        for max_tokens in (32, 32, 2000):
            ask(model, Request(PARTS, Decoding(max_tokens, 0.7), system="Be brief."))
    calls = [(call.path, [*call.headers.items()], json.dumps(call.body)) for call in server.calls]
    server.calls.clear()
    return calls


@pytest.mark.parametrize("spec", ["openai/m", "vllm/m"])
@pytest.mark.parametrize("has_key", [False, True])
@pytest.mark.parametrize(
    ("address", "settings"),
    [
        ("http://{}/v1", {}),
        ("http://ana:secret@{}/a%20b/v1/?team=x", {"api_version": "1"}),
        ("http://{}/v1", {"headers": {"authorization": "Own 1", "User-Agent": "me", "X-A": "b"}}),
        ("http://{}/v1", {"extra_body": {"top_p": 1e-7, "a": {"b": ["é"]}}, "timeout": 5}),
    ],
)
def test_the_same_is_sent(serve, monkeypatch, spec, has_key, address, settings):
    monkeypatch.setenv("OPENAI_ORG_ID", "org")
    if has_key:
        monkeypatch.setenv("OPENAI_API_KEY", "key-1")
        monkeypatch.setenv("VLLM_API_KEY", "key-2")
    server = serve(lambda call: Response(completion("tea").body, headers={"Set-Cookie": "a=b"}))
    url = address.format(server.root.removeprefix("http://"))
    given = ModelSettings(base_url=url, **settings)
    expected = calls_made(through_the_sdk, server, spec, given)
    assert [dict(headers).get("cookie") for _, headers, _ in expected] == [None, "a=b", "a=b"]
    assert calls_made(prepared, server, spec, given) == expected


@pytest.mark.parametrize("status", [307, 308])
def test_a_redirect_to_another_server_carries_no_key(serve, monkeypatch, status):
    monkeypatch.setenv("OPENAI_API_KEY", "key-1")
    other = serve(lambda call: "tea")
    server = serve(lambda call: Response(b"", status, {"Location": f"{other.url}/moved"}))
    given = ModelSettings(base_url=server.url)
    expected = calls_made(through_the_sdk, other, "openai/m", given)
    assert [dict(headers).get("authorization") for _, headers, _ in expected] == [None] * 3
    assert calls_made(prepared, other, "openai/m", given) == expected


def ending(ask, server):
    settings = ModelSettings(base_url=server.url, timeout=1)
    with closing(open_model("openai/m", settings)) as model:
        try:
            return ask(model, Request(PARTS, Decoding(32)))
        except HttpError as error:
            return error
        except TransientError as error:
            return str(error), error.kind, error.wait


@pytest.mark.parametrize(
    "response",
    [
        completion("tea"),
        Response(b"<html>Sign in</html>"),
        Response(b"", 304),
        Response(b"", 307, {"Location": "/v1/chat/completions"}),
        Response(b"not gzip", headers={"Content-Encoding": "gzip"}),
        failure(400, code="content_filter"),
        failure(404),
        failure(429, headers={"Retry-After": "3"}),
        failure(503),
        RESET,
        Raw([b"no HTTP\r\n\r\n"]),
        Raw([CUT_SHORT % 200]),
        Raw([CUT_SHORT % 429]),
        Raw([CUT_SHORT % 200, b" "], pause=30),
        Raw([b"HTTP/1.1 200 OK\r\nContent-Length: 99000000\r\n\r\n"]),
    ],
)
def test_a_response_ends_the_same(serve, response):
    server = serve(lambda call: response)
    assert ending(prepared, server) == ending(through_the_sdk, server)
