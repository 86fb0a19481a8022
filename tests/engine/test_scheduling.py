import asyncio
import base64
import threading
import time

import pytest
from support.data import make_data, png, replies_in, run
from support.server import RESET, SILENCE, Response, completion, failure, rightly

from folkways.core.reply import Finish, Reply
from folkways.core.request import Decoding, Request
from folkways.engine import retry, scheduler
from folkways.engine.cache import ReplyCache
from folkways.engine.cost import Budget, Price
from folkways.engine.engine import Engine
from folkways.models.base import Model

pytestmark = pytest.mark.usefixtures("quick_retries")

PASSING = [
    failure(429, headers={"retry-after-ms": "5"}),
    failure(429),
    failure(500),
    RESET,
    SILENCE,
    Response(b"<html>Bad gateway</html>", 502),
    Response(b"<html>Welcome</html>"),
    Response(b"<html>Forbidden</html>", 403),
]


@pytest.mark.slow
def test_every_item_ends_with_its_outcome_on_a_flaky_server(serve, tmp_path, out):
    def respond(call):
        if call.number % 5 == 0 and call.attempt <= 2:
            return PASSING[(call.number // 5 + call.attempt) % len(PASSING)]
        if call.number == 7:
            return failure(500)
        return completion(None, refusal="No.") if call.number % 20 == 10 else rightly(call)

    server = serve(respond)
    results = run(make_data(tmp_path / "data", 100), server, out, timeout=2)
    expected = [
        "error" if n == 7 else "refused" if n % 20 == 10 else "answered" for n in range(100)
    ]
    assert [row["outcome"] for row in replies_in(out).values()] == expected
    assert results.metric("accuracy").value == pytest.approx(94 / 99)
    assert results.metric("refusal_rate").value == pytest.approx(5 / 99)
    assert server.numbers().count(7) == retry.POLICY.attempts["failed"]

    server.calls.clear()
    server.respond = rightly
    assert run(tmp_path / "data/questions.csv", server, out).complete
    assert server.numbers() == [7]


def test_the_wait_that_is_asked_for_holds_back_the_whole_run(serve, data, out):
    times = []

    def respond(call):
        times.append(time.monotonic())
        return failure(429, headers={"retry-after": "1"}) if len(times) == 1 else rightly(call)

    assert run(data, serve(respond), out, concurrency=1).complete
    assert times[1] - times[0] >= 1


def test_a_very_long_wait_ends_the_run_as_incomplete(serve, data, out):
    server = serve(lambda call: failure(429, headers={"retry-after": "86400"}))
    results = run(data, server, out, concurrency=1)
    assert (len(server.calls), results.outcomes["error"]) == (1, 12)
    assert "86,400 s" in results.warnings[0].message


def test_a_server_that_only_fails_is_given_up(serve, tmp_path, out, monkeypatch):
    monkeypatch.setattr(retry, "POLICY", retry.RetryPolicy(patience=0))
    server = serve(lambda call: failure(503))
    results = run(make_data(tmp_path / "data", 50), server, out, concurrency=1)
    assert results.outcomes["error"] == 50
    assert results.metric("accuracy").value is None
    assert len(server.calls) < 5


def test_failing_items_do_not_keep_later_ones_from_being_asked(serve, data, out, monkeypatch):
    monkeypatch.setattr(scheduler, "_MOST_WAITING", 2)
    results = run(data, serve(lambda c: failure(500) if c.number < 6 else rightly(c)), out)
    assert (results.outcomes["answered"], results.outcomes["error"]) == (6, 6)


def test_requests_run_side_by_side_up_to_the_limit(serve, data, out):
    together, slots = threading.Barrier(4), threading.Semaphore(4)

    def respond(call):
        if not slots.acquire(blocking=False):
            return "too many"
        together.wait(30)
        slots.release()
        return rightly(call)

    assert run(data, serve(respond), out, concurrency=4).metric("accuracy").value == 1


def test_the_pace_halves_once_for_a_burst_and_recovers():
    pace, sent = retry.AdaptiveConcurrency(16), time.monotonic()
    for _ in range(5):
        pace.slow_down(sent, None)
    assert pace.slots == 8
    for _ in range(200):
        pace.succeeded()
    assert pace.slots == 16


def test_only_what_changed_is_asked_again(serve, data, out):
    server = serve(rightly)
    first = run(data, server, out)
    assert run(data, server, out) == first
    assert len(server.calls) == 12
    data.with_name("secret3.png").write_bytes(png(200))
    run(data, server, out)
    assert [call.number for call in server.calls[12:]] == [3]


@pytest.mark.parametrize(
    "change",
    [
        {"model": "openai/other"},
        {"max_tokens": 9},
        {"max_side": 100},
        {"temperature": 0.5},
        {"extra_body": {"top_k": 1}},
        {"header": "X-Route=ROUTE"},
        {"no_cache": True},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_changed_setting_is_not_served_from_the_cache(serve, data, out, monkeypatch, change):
    monkeypatch.setenv("ROUTE", "b")
    server = serve(rightly)
    run(data, server, out)
    run(data, server, out, overwrite=True, **change)
    assert len(server.calls) == 24


def test_another_server_is_another_model(serve, data, out):
    run(data, serve(rightly), out)
    assert run(data, serve(lambda call: "no"), out, overwrite=True).metric("accuracy").value == 0


def test_without_the_cache_a_run_still_resumes_and_leaves_nothing(serve, data, out, tmp_path):
    server = serve(lambda call: failure(400) if call.number == call.attempt == 1 else rightly(call))
    assert not run(data, server, out, no_cache=True).complete
    assert run(data, server, out, no_cache=True).complete
    assert len(server.calls) == 13
    assert not list(tmp_path.rglob("*.sqlite*"))


def test_equal_requests_are_asked_once(serve, tmp_path, out):
    data = make_data(tmp_path / "data", 9, lambda n: {"question": "What is number 0?"})
    server = serve(rightly)
    assert run(data, server, out, condition="blind").outcomes["answered"] == 9
    assert len(server.calls) == 1


def test_each_sample_has_its_own_seed_whatever_the_selection(serve, data, out):
    server = serve(rightly)
    run(data, server, out, samples=3, temperature=0.7, limit=4)
    results = run(data, server, out, samples=3, temperature=0.7, overwrite=True)
    assert len({call.body["seed"] for call in server.calls}) == len(server.calls) == 36
    assert results.metric("accuracy").n == 12


def test_the_cost_limit_stops_the_run_and_the_same_command_goes_on(serve, data, out):
    server = serve(rightly)  # each request costs 100 * 5000 + 10 * 50000 millionths, which is 1
    options = {"price": "5000,50000", "max_cost": 7.5}
    results = run(data, server, out, **options)
    assert (len(server.calls), results.outcomes["error"], results.complete) == (7, 5, False)
    assert "--max-cost" in results.warnings[0].message
    assert run(data, server, out, **options).complete
    assert len(server.calls) == 12


def test_a_dry_run_asks_and_writes_nothing(serve, data, out, tmp_path):
    server = serve(rightly)
    run(data, server, tmp_path / "earlier", limit=5)
    plan = run(data, server, out, dry_run=True, price=(0, 1e6), judge="openai/j", judge_price="0,0")
    assert (plan.requests, plan.cached, plan.to_ask, plan.judge_requests) == (12, 5, 7, 12)
    assert plan.estimated_cost == 7 * 32
    assert "What is number 0" in plan.example
    assert plan.interval_width["overall"] < plan.interval_width["Kenya"]
    assert (len(server.calls), out.exists()) == (5, False)


def test_run_works_inside_a_running_event_loop(serve, data, out):
    async def cell():
        return run(data, serve(rightly), out)

    assert asyncio.run(cell()).metric("accuracy").value == 1


@pytest.mark.parametrize(
    "counts",
    [
        {"total_tokens": 1100},
        {"completion_tokens_details": {"reasoning_tokens": 990}},
        {"completion_tokens": 1000, "completion_tokens_details": {"reasoning_tokens": 990}},
    ],
)
def test_reasoning_is_counted_once_wherever_it_is_reported(serve, data, out, counts):
    def respond(call):
        response = completion(rightly(call))
        response.body["usage"] |= counts
        return response

    server = serve(respond)
    run(data, server, out, price="0,1000", max_cost=3.5)
    assert (len(server.calls), replies_in(out)["item0"]["output_tokens"]) == (3, 1000)


@pytest.mark.parametrize(
    "response",
    [
        completion("thi", "abort"),
        Response({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}),
    ],
)
def test_a_reply_that_is_thrown_away_is_paid_for(serve, data, out, response):
    server = serve(lambda call: response)
    results = run(data, server, out, price="5000,50000", max_cost=3.5)
    assert (len(server.calls), "--max-cost" in results.warnings[0].message) == (3, True)


@pytest.mark.parametrize(
    ("reply", "tokens"),
    [
        (Reply("a cup of tea"), 3),
        (Reply("", Finish.LENGTH), 500),
        (Reply(base64.b64encode(png(0)).decode()), 4000),
    ],
)
def test_a_reply_without_counts_is_charged_by_what_it_is(reply, tokens):
    assert Price(0, 1e6).paid(Request(("?",), Decoding(500)), reply) == tokens


def test_a_call_that_timed_out_is_charged_in_full(serve, data, out):
    server = serve(lambda call: SILENCE)
    results = run(data, server, out, price=(0, 1e6), max_cost=40, timeout=0.5)
    assert (len(server.calls), "--max-cost" in results.warnings[0].message) == (1, True)


class Priced(Model):
    """Its first three replies are short. It notes how many calls it had at once."""

    name = "here/m"
    concurrency = 16

    def __init__(self, later_tokens):
        self.later_tokens = later_tokens
        self.started, self.running, self.at_once = [], [], []

    def identity(self):
        return {}

    def generate(self, requests):
        self.started.append(None)
        tokens = 50 if len(self.started) <= 3 else self.later_tokens
        self.running.append(None)
        self.at_once.append(len(self.running))
        time.sleep(0.02)
        self.running.pop()
        return [Reply("tea", input_tokens=100, output_tokens=tokens)]


def spend(model, limit):
    engine = Engine(ReplyCache(None), Budget(limit))
    requests = [(n, Request((str(n),), Decoding(4128))) for n in range(30)]
    replies = dict(engine.ask(model, requests, 0, "", Price(1, 10)))
    return engine.budget.spent, all(reply.text for reply in replies.values())


@pytest.mark.parametrize("limit", [0.05, 0.3])
def test_replies_that_grow_dear_pass_the_limit_by_one_at_most(limit):
    spent, is_complete = spend(Priced(4000), limit)
    assert spent <= limit + 0.0401
    assert not is_complete


@pytest.mark.parametrize(("limit", "is_parallel"), [(0.018, False), (5, True)])
def test_a_run_that_fits_completes_and_is_slowed_only_near_its_limit(limit, is_parallel):
    model = Priced(50)
    assert spend(model, limit) == (pytest.approx(0.018), True)
    assert (max(model.at_once) > 1) == is_parallel


def test_a_rejected_temperature_is_not_said_to_be_zero(serve, data, out):
    rejection = failure(400, "Unsupported parameter: 'temperature'", param="temperature")
    server = serve(lambda call: rejection if "temperature" in call.body else rightly(call))
    warnings = {one.kind: one.message for one in run(data, server, out, samples=3).warnings}
    assert "greedy_samples" not in warnings
    assert "the server's own temperature" in warnings["identical_samples"]


class Saying(Model):
    name = "saying"

    def __init__(self, text):
        self.text = text
        self.calls = 0

    def identity(self):
        return {}

    def generate(self, requests):
        self.calls += 1
        return [Reply(self.text)]


def test_a_cached_reply_that_is_no_longer_usable_is_replaced():
    engine = Engine(ReplyCache(None))
    requests = [(0, Request(("Rate it.",), Decoding(8)))]
    assert dict(engine.ask(Saying("hmm"), requests, 0, ""))[0].text == "hmm"

    model = Saying("3")
    validator = scheduler.ReplyValidator(lambda reply: reply.text.isdigit(), "Give a number.")
    for _ in range(2):
        assert dict(engine.ask(model, requests, 0, "", validator=validator))[0].text == "3"
    assert model.calls == 1
