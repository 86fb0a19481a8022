"""No server can hold a request past its deadline, fill the memory, or falsify the cost."""

import itertools
import json
import os
import pty
import subprocess
import zlib

import pytest
from support.data import command, invoke, make_data, png, replies_in, run, run_arguments
from support.server import Raw, Response, completion, failure

import folkways
from folkways.core.errors import MediaError
from folkways.core.reply import Reply
from folkways.core.request import Decoding, Request
from folkways.data import downloads, http
from folkways.engine.cost import ABSURD_COUNTS, Price, without_absurd_counts
from folkways.models.base import ModelSettings, TransientError
from folkways.models.served.openai_images import OpenAIImages

pytestmark = pytest.mark.usefixtures("quick_retries")
PROVIDERS = ("openai", "anthropic", "google")
OK = b"HTTP/1.1 200 OK\r\n"


def endless(start, piece, pause=0.0):
    return Raw(itertools.chain([start], itertools.repeat(piece)), pause)


def endless_gzip():
    packer = zlib.compressobj(wbits=31)
    pieces = (
        packer.compress(bytes(10**7)) + packer.flush(zlib.Z_SYNC_FLUSH) for _ in itertools.count()
    )
    return Raw(itertools.chain([OK + b"Content-Encoding: gzip\r\n\r\n"], pieces))


SLOW = {
    "headers": lambda: endless(OK + b"X-Slow: ", b"a", 0.05),
    "body": lambda: endless(OK + b"\r\n", b" ", 0.05),
    "continues": lambda: endless(b"", b"HTTP/1.1 102 Processing\r\n\r\n", 0.05),
}
ENDLESS = {
    "plain": lambda: endless(OK + b"\r\n", bytes(10**6)),
    "gzip": endless_gzip,
    "error": lambda: endless(b"HTTP/1.1 500 No\r\n\r\n", bytes(10**6)),
    "redirect": lambda: endless(b"HTTP/1.1 307 Go\r\nLocation: /x\r\n\r\n", bytes(10**6)),
}


def reply_with(provider, usage):
    """A right reply whose usage is this JSON text."""
    if provider == "google":
        body = {"candidates": [{"content": {"parts": [{"text": "thing0"}]}}], "usageMetadata": "?"}
    else:
        body = completion("thing0").body | {"usage": "?", "stop_reason": "end_turn"}
        body["content"] = [{"type": "text", "text": "thing0"}]
    return Response(json.dumps(body).replace('"?"', usage).encode())


@pytest.fixture
def ask(serve, tmp_path, out):
    def ask(provider, respond, items=1, **options):
        if provider != "openai":
            pytest.importorskip({"google": "google.genai"}.get(provider, provider))
        server = serve(respond)
        data = make_data(tmp_path / "few", items)
        return run(data, server, out, f"{provider}/m", **options), server.calls

    return ask


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("way", SLOW)
def test_the_timeout_covers_the_whole_request(ask, out, provider, way):
    results, _ = ask(provider, lambda call: SLOW[way](), timeout=0.3)
    assert results.outcomes["error"] == 1
    assert "within 0.3 s (see --timeout)" in replies_in(out)["item0"]["reason"]


def test_a_reused_connection_gets_a_new_deadline(ask):
    def respond(call):
        return SLOW["headers"]() if (call.number, call.attempt) == (1, 1) else "thing"

    results, calls = ask("openai", respond, items=3, timeout=1, concurrency=1)
    assert (results.outcomes["answered"], len(calls)) == (3, 4)


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("way", ENDLESS)
def test_an_endless_body_is_cut_off(ask, out, provider, way):
    _, calls = ask(provider, lambda call: ENDLESS[way]())
    # Anthropic's SDK keeps the status of an error whose body it could not read.
    tries, reason = (8, "HTTP 500") if (provider, way) == ("anthropic", "error") else (3, "16 MB")
    assert len(calls) == tries
    assert reason in replies_in(out)["item0"]["reason"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_compressed_reply_is_read(ask, provider):
    body = zlib.compress(reply_with(provider, "null").body, wbits=31)
    results, _ = ask(provider, lambda call: Response(body, headers={"Content-Encoding": "gzip"}))
    assert (results.metric("accuracy").value, "settings_changed" in results.model_dump_json()) == (
        1,
        False,
    )


@pytest.mark.parametrize(
    ("respond", "timeout", "message"),
    [(SLOW["body"], 0.3, "--timeout"), (endless_gzip, None, "64 MB")],
)
def test_an_image_service_is_bounded(serve, respond, timeout, message):
    server = serve(lambda call: respond())
    model = OpenAIImages("openai", "m", ModelSettings(base_url=server.url, timeout=timeout))
    with pytest.raises(TransientError, match=message):
        model.generate([Request(("a cup",), decoding=Decoding(max_tokens=8))])
    model.close()


@pytest.mark.parametrize("way", [*SLOW, "plain", "gzip", "redirect"])
def test_a_picture_at_a_url_is_bounded(serve, monkeypatch, way):
    monkeypatch.setattr(http, "_DOWNLOAD_SECONDS", 0.3 if way in SLOW else 30)
    monkeypatch.setattr(downloads, "MAX_PICTURE_BYTES", 5_000_000)
    server = serve(lambda path: (SLOW | ENDLESS)[way]())
    with pytest.raises(MediaError, match="too slow" if way in SLOW else "reaches the limit"):
        downloads.UrlMedia(f"{server.root}/a.png", downloads.Downloads()).digest()


def test_a_large_download_that_keeps_coming_gets_more_time(serve, monkeypatch):
    monkeypatch.setattr(http, "_DOWNLOAD_SECONDS", 1)
    server = serve(lambda path: Raw([OK + b"\r\n" + png(1), *[bytes(500_000)] * 15], 0.1))
    with downloads.UrlMedia(f"{server.root}/a b é.png", downloads.Downloads()).open() as file:
        assert file.read() == png(1) + bytes(7_500_000)


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    "count",
    [str(10**30), "9" * 5000, "-5", "NaN", '"lots"', "true", None],
    ids=lambda c: str(c)[:6],
)
def test_absurd_token_counts_are_dropped_and_named(ask, out, provider, count):
    names = "prompt_tokens completion_tokens input_tokens output_tokens"
    names += " promptTokenCount candidatesTokenCount"
    counts = "".join(f'"{name}": {count}, ' for name in names.split())
    usage = f'{{{counts}"thoughtsTokenCount": 9}}' if count else '"plenty"'
    results, calls = ask(provider, lambda call: reply_with(provider, usage), price="1,1")
    reply = replies_in(out)["item0"]
    assert (results.metric("accuracy").value, len(calls)) == (1, 1)
    assert (reply.get("input_tokens"), reply.get("output_tokens")) == (None, None)
    assert ABSURD_COUNTS in [warning.message for warning in results.warnings]


def test_an_absurd_count_is_priced_by_an_estimate():
    request = Request(("12345678",), decoding=Decoding(max_tokens=8))
    reply = without_absurd_counts(Reply("1234", input_tokens=-(10**9), output_tokens=7))
    assert Price(1e6, 1e6).paid(request, reply) == 2 + 7


@pytest.mark.parametrize("wait", ["601", "1e300", "Fri, 31 Dec 9999 23:59:59 GMT"])
def test_an_absurd_wait_ends_the_run_and_is_named(serve, tmp_path, out, wait):
    server = serve(lambda call: failure(429, headers={"Retry-After": wait}))
    done = invoke(*run_arguments(make_data(tmp_path / "one", 1), server, out))
    assert (done.exit_code, len(server.calls)) == (3, 1)
    assert "the server asked for a wait of" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("connect", [os.pipe, pty.openpty])
def test_a_long_wait_is_shown_at_once(serve, data, out, connect):
    server = serve(lambda call: failure(429, "Later", {"Retry-After": "600"}))
    ours, theirs = connect()
    with subprocess.Popen(command(*run_arguments(data, server, out)), stderr=theirs) as process:
        os.close(theirs)
        try:
            with os.fdopen(ours, errors="replace") as shown:
                line = next(line for line in shown if "waiting" in line)
        finally:
            process.kill()
    assert "waiting 600 s, as the server asked (HTTP 429: Later)" in line


def test_a_pass_counts_its_absurd_token_counts(serve, tmp_path, out, capsys):
    server = serve(lambda call: reply_with("openai", '{"prompt_tokens": -1}'))
    folkways.run("vqa", make_data(tmp_path, 2), model="openai/m", base_url=server.url, out=out)
    assert "2 with absurd token counts" in capsys.readouterr().err
