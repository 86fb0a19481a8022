"""A run whose first replies are all useless stops, and no other does."""

from uuid import uuid4

import pytest
from support.data import make_data, run
from support.server import completion, failure, rightly

import folkways
from folkways.core.reply import Finish, Reply
from folkways.core.request import Decoding, Request
from folkways.engine.cache import ReplyCache
from folkways.engine.engine import Engine
from folkways.engine.false_start import FIRST_REPLIES
from folkways.models.base import Model

THINKING = completion(None, "length", reasoning_content="Hmm")
ITEMS = 48


@pytest.fixture
def many(tmp_path):
    return make_data(tmp_path / "many", ITEMS)


def test_a_model_that_only_thinks_is_stopped_and_its_replies_are_kept(serve, many, out):
    server = serve(lambda call: THINKING)
    for _ in ("asked", "cached"):
        with pytest.raises(
            folkways.ModelError, match=r"--max-tokens \(now 32\), or set --thinking"
        ):
            run(many, server, out, concurrency=4)
        assert FIRST_REPLIES <= len(server.calls) < FIRST_REPLIES + 4
        assert folkways.cache("info").replies == len(server.calls)
    server.respond = rightly
    assert run(many, server, out, thinking="low").metric("accuracy").value == 1


def test_a_judge_that_only_thinks_is_stopped_with_its_own_options(serve, many, out):
    server = serve(lambda call: THINKING if call.body["model"] == "j" else rightly(call))
    with pytest.raises(folkways.ModelError, match=r"--judge-max-tokens.*--judge-thinking"):
        run(many, server, out, judge="openai/j", concurrency=1)
    assert len(server.calls) == ITEMS + FIRST_REPLIES


@pytest.mark.parametrize(
    ("message", "remedy"),
    [
        ("At most 0 image(s) may be provided in one prompt.", "so that it takes pictures"),
        ("Too many images in request: {}, maximum allowed: 50.", r"Lower --frames\.$"),
        ("The maximum context length is 4096 tokens, and you asked for {}.", "--max-side"),
    ],
)
def test_one_rejection_of_every_picture_stops_the_run(serve, many, out, message, remedy):
    def respond(call):
        return failure(400, message.format(5000 + call.number)) if call.files else rightly(call)

    server = serve(respond)
    with pytest.raises(folkways.ModelError, match=remedy):
        run(many, server, out, condition=["image", "blind"], concurrency=1)
    assert sum(bool(call.files) for call in server.calls) == FIRST_REPLIES


class InProcess(Model):
    name = "here/m"
    batch_size = 8

    def __init__(self, reply):
        self.reply = reply
        self.asked = 0

    def identity(self):
        return {}

    def generate(self, requests):
        self.asked += len(requests)
        return [self.reply(int(request.parts[0])) for request in requests]


def ask(model, numbers=range(100), cache=None):
    requests = [(at, Request((str(n),), Decoding(8), sample=at)) for at, n in enumerate(numbers)]
    return list(Engine(cache or ReplyCache(None)).ask(model, requests, 0, ""))


@pytest.mark.parametrize(
    "reply",
    [Reply("<think>The picture shows", Finish.LENGTH), Reply.failed("the logits are not numbers")],
)
def test_a_model_in_this_process_is_stopped_too(reply):
    model = InProcess(lambda n: reply)
    with pytest.raises(folkways.ModelError, match="Stopped"):
        ask(model)
    assert model.asked == 40


@pytest.mark.parametrize(
    "reply",
    [
        lambda n: Reply("duty, faith, kindn", Finish.LENGTH),
        lambda n: Reply("<think>Hm</think>The clip shows a man who", Finish.LENGTH),
        lambda n: Reply("tea") if n % 8 == 7 else Reply("", Finish.LENGTH),
        lambda n: Reply("tea") if n == 30 else Reply.failed("no"),
        lambda n: Reply.failed(f"photos/{n}.jpg cannot be read"),
        lambda n: Reply.failed(f"{uuid4()}.jpg cannot be read"),
        lambda n: Reply("", Finish.BLOCKED),
    ],
    ids=[
        "cut list",
        "cut answer",
        "some answers",
        "one success",
        "own faults",
        "own files",
        "blocked",
    ],
)
def test_other_beginnings_are_not_stopped(reply):
    assert len(ask(InProcess(reply))) == 100


def test_many_requests_about_one_bad_item_stop_nothing():
    model = InProcess(lambda n: Reply("tea") if n else Reply.failed("no"))
    assert len(ask(model, [0] * 60 + [1] * 40)) == 100


def test_a_resumed_run_may_have_only_failures_left():
    cache = ReplyCache(None)
    model = InProcess(lambda n: Reply("tea") if n < 10 else Reply.failed("no"))
    assert [len(ask(model, cache=cache)) for _ in range(2)] == [100, 100]


@pytest.mark.parametrize(
    "token",
    [
        lambda n: f"request id: req_{uuid4().hex[:24]}",
        lambda n: str(uuid4()),
        lambda n: f"Request-ID={'abcdefghij'[n % 10] * 5}",
        lambda n: f"at 2025-01-02T03:04:{n % 60:02}.{n}Z, after 0.{n}s",
    ],
)
def test_ids_and_times_do_not_make_failures_differ(token):
    model = InProcess(lambda n: Reply.failed(f"HTTP 400: no ({token(n)})."))
    with pytest.raises(folkways.ModelError, match="in the same way"):
        ask(model)
    assert model.asked == 40


def test_a_few_answers_do_not_hide_a_model_that_nearly_always_runs_out():
    model = InProcess(lambda n: Reply("tea") if n in (0, 9, 30) else Reply("", Finish.LENGTH))
    with pytest.raises(folkways.ModelError, match="37 of the first 40 replies"):
        ask(model)


@pytest.mark.parametrize(
    ("options", "advice", "clearing"),
    [
        ({"thinking": "off"}, "ignored --thinking off", "`folkways cache clear --model openai/m`"),
        ({"thinking": "high", "no_cache": True}, r"Lower --thinking \(now high\)", "delete "),
    ],
)
def test_the_advice_fits_the_options_and_the_cache(serve, many, out, options, advice, clearing):
    server = serve(lambda call: THINKING)
    for is_cached in (False, True):
        with pytest.raises(folkways.ModelError, match=advice) as caught:
            run(many, server, out, concurrency=1, **options)
        assert ("from the cache" in str(caught.value)) == is_cached
        assert (clearing in str(caught.value)) == is_cached
