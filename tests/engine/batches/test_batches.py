"""--batch-api against each provider's batch service, on loopback."""

import json
import tracemalloc
from collections import Counter

import pytest
from support.batch_server import EXPIRED
from support.data import read_json, replies_in
from support.server import RESET, Response, completion, failure, rightly

import folkways
from folkways.core.errors import InputError, ModelError, StorageError
from folkways.core.reply import Finish
from folkways.core.request import Decoding, Request
from folkways.engine.batches.jobs import Job
from folkways.engine.batches.packing import pack
from folkways.engine.cache import ReplyCache, cache_file
from folkways.engine.cost import Budget, Price
from folkways.engine.engine import Engine
from folkways.models.base import ModelSettings
from folkways.models.batched.registry import open_batch_service
from folkways.models.registry import open_model


def only(*providers):
    return pytest.mark.parametrize("service", providers, indirect=True)


def model_of(service):
    return open_model(f"{service.provider}/m", ModelSettings(base_url=service.url))


def ask(service, numbers=range(6), budget=None, price=None, tokens=10):
    """Ask the engine alone, which is much quicker than a run."""
    requests = [(n, Request((f"What is number {n}?",), Decoding(tokens))) for n in numbers]
    cache = ReplyCache(cache_file())
    try:
        engine = Engine(cache, budget or Budget(), uses_batches=True)
        return dict(engine.ask(model_of(service), requests, len(requests), "Asking", price))
    finally:
        cache.close()


def texts(replies):
    return {number: reply.text for number, reply in replies.items()}


def right(numbers=range(6)):
    return {number: f"thing{number}" for number in numbers}


def records():
    return list(cache_file().parent.glob("batches/*/*.json"))


def interrupt(service, monkeypatch, numbers=range(6)):
    """Submit a batch, and press Ctrl-C while it is awaited."""

    def press(seconds):
        if service.batches:
            raise KeyboardInterrupt

    service.is_working = False
    with monkeypatch.context() as patch:
        patch.setattr("folkways.engine.batches.courier.time.sleep", press)
        with pytest.raises(KeyboardInterrupt):
            ask(service, numbers)
    service.is_working = True


def test_a_batch_sends_the_direct_bodies_and_makes_the_same_run(
    service, run, out, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("TEAM", "blue")
    (tmp_path / "system.txt").write_text("Be kind.")
    options = {"system": tmp_path / "system.txt", "extra_body": {"user": "a"}}
    options |= {"header": ["X-Team=TEAM"], "thinking": "low"}
    assert run(**options).metric("accuracy").value == 1
    assert (service.sizes(), service.direct, service.files, records()) == ([12], [], {}, [])
    assert {headers["x-team"] for headers in service.headers} == {"blue"}
    assert "Submitted the batch batch_0, with 12 requests" in capsys.readouterr().err
    batched = [call.body for call in service.calls]
    replies = (out / "replies.jsonl").read_bytes()

    assert run(batch_api=False, **options).complete  # the same folder, from the same cache
    assert not service.direct
    run(batch_api=False, no_cache=True, **options)
    assert sorted(service.direct, key=lambda body: str(body["messages"])) == sorted(
        batched, key=lambda body: str(body["messages"])
    )
    assert (out / "replies.jsonl").read_bytes() == replies


def test_what_failed_or_expired_is_asked_again_but_not_for_ever(service):
    def respond(call):
        first = {0: failure(500), 1: EXPIRED, 2: failure(529)}
        always = {3: failure(500, "broken"), 4: EXPIRED, 5: failure(400, "bad picture")}
        return (
            always.get(call.number)
            or (call.attempt == 1 and first.get(call.number))
            or rightly(call)
        )

    service.respond = respond
    replies = ask(service, range(7))
    assert {n: text for n, text in texts(replies).items() if text} == right([0, 1, 2, 6])
    assert Counter(service.numbers()) == {0: 2, 1: 2, 2: 2, 3: 3, 4: 3, 5: 1, 6: 1}
    for number, words in {3: "broken", 4: "expired", 5: "HTTP 400: bad picture"}.items():
        assert replies[number].finish is Finish.ERROR
        assert words in replies[number].reason

    service.respond = rightly
    assert texts(ask(service, range(7))) == right(range(7))
    assert service.sizes() == [7, 5, 2, 3]


@pytest.mark.parametrize("limit", ["most_calls", "most_bytes"])
def test_batches_are_split_at_the_limits(service, monkeypatch, limit):
    ask(service, [7, 8])
    size = service.batches.pop().size
    kind = type(open_batch_service(model_of(service)))
    monkeypatch.setattr(kind, limit, {"most_calls": 2, "most_bytes": size}[limit])
    assert texts(ask(service, range(5))) == right(range(5))
    assert service.sizes() == [2, 2, 1]
    monkeypatch.setattr(kind, "most_bytes", size - 1)
    ask(service, [5, 6])
    assert service.sizes()[3:] == [1, 1]
    monkeypatch.setattr(kind, "most_bytes", 50)
    assert "larger than a whole batch" in ask(service, [9])[9].reason


@only("openai")
def test_a_batch_is_never_held_in_memory(service, tmp_path):
    request = Request(("long " * 20_000,), Decoding(10))
    jobs = [Job(str(number), request, []) for number in range(100)]
    batches = open_batch_service(model_of(service))
    with (tmp_path / "batch").open("wb") as file:
        tracemalloc.start()
        pack(batches, jobs, file, print)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < file.tell() / 10


@only("openai")
def test_only_so_many_requests_are_open_at_once(service, pace):
    pace(most_open=4)
    assert texts(ask(service)) == right()
    assert service.sizes() == [4, 2]


@only("openai")
def test_a_large_run_starts_with_a_trial(service, pace):
    pace(large_run=5, trial=2)
    assert texts(ask(service)) == right()
    assert service.sizes() == [2, 4]


@only("openai", "anthropic")
def test_a_reply_may_hold_any_line_separator(service):
    service.respond = lambda call: "a\u2028b\x85c"
    assert texts(ask(service, [0])) == {0: "a\u2028b\x85c"}


@only("openai", "azure")
def test_a_block_is_a_result(service):
    blocks = [failure(400, code="content_filter"), completion("", "content_filter")]
    service.respond = lambda call: blocks[call.number]
    for _ in range(2):
        assert {reply.finish for reply in ask(service, [0, 1]).values()} == {Finish.BLOCKED}
    assert service.sizes() == [2]


@only("openai", "azure")
def test_rejected_fields_are_dropped_and_recorded(service, run, out):
    limit = "max_completion_tokens" if service.provider == "azure" else "max_tokens"

    def respond(call):
        for name in (limit, "temperature"):
            if name in call.body:
                return failure(400, f"Unsupported parameter: '{name}'", param=name)
        return rightly(call)

    service.respond = respond
    assert run().metric("accuracy").value == 1
    assert service.sizes() == [12, 12, 12]
    assert len({"max_tokens", "max_completion_tokens"} & set(service.calls[-1].body)) == 1
    assert "rejected temperature" in " ".join(read_json(out / "run.json")["departures"])


@only("openai")
@pytest.mark.parametrize(
    ("takes_n", "sizes"), [("yes", [12]), ("rejects", [12, 36]), ("ignores", [12, 24])]
)
def test_samples_share_a_call_so_that_their_picture_is_paid_once(service, run, takes_n, sizes):
    def respond(call):
        if "n" in call.body and takes_n != "yes":
            return failure(400, "one only") if takes_n == "rejects" else completion(rightly(call))
        return rightly(call)

    service.respond = respond
    assert run(samples=3, temperature=1).outcomes["answered"] == 36
    assert service.sizes() == sizes


@only("openai")
def test_a_bad_line_fails_alone(service):
    def validate(entries):
        lines = [at for at, entry in enumerate(entries, 1) if "number 2" in str(entry)]
        return [{"code": "invalid_request", "message": "bad line", "line": at} for at in lines]

    service.validate = validate
    replies = ask(service)
    assert "bad line" in replies.pop(2).reason
    assert (texts(replies), service.sizes()) == (right([0, 1, 3, 4, 5]), [6, 5])


@only("openai")
@pytest.mark.parametrize(
    ("error", "words"),
    [
        ({"code": "model_not_found", "message": "no", "line": 1}, "does not know the model"),
        ({"code": "invalid_request", "message": "not for batches"}, "whole batch.*not for batches"),
    ],
)
def test_a_batch_that_fails_validation_stops_the_run_and_is_forgotten(service, error, words):
    service.validate = lambda entries: [error]
    with pytest.raises(ModelError, match=words):
        ask(service)
    assert (service.sizes(), records()) == ([6], [])


@only("openai")
@pytest.mark.parametrize(("room", "sizes"), [(2, [6, 3, 1, 1, 1, 1, 1, 1]), (0, [6, 3, 1])])
def test_a_full_queue_gets_smaller_batches(service, room, sizes):
    error = {"code": "token_limit_exceeded", "message": "Enqueued token limit reached"}
    service.validate = lambda entries: [error] * (len(entries) > room)
    replies = ask(service)
    assert service.sizes() == sizes
    assert texts(replies) == right() if room else "queue is full" in replies[0].reason


def test_replies_are_kept_when_the_quota_runs_out_within_a_batch(service):
    service.respond = lambda call: failure(402) if call.number == 3 else rightly(call)
    with pytest.raises(ModelError, match="quota"):
        ask(service)
    service.respond = rightly
    assert (texts(ask(service)), service.sizes()) == (right(), [6, 1])


def test_a_cancelled_batch_is_not_submitted_again(service):
    def respond(call):
        service.batches[0].is_cancelled = True
        return EXPIRED if call.number else rightly(call)

    service.respond = respond
    replies = ask(service)
    assert (replies[0].text, service.sizes()) == ("thing0", [6])
    assert "batch_0 was cancelled" in replies[1].reason


@pytest.mark.parametrize("answer", [RESET, failure(502), Response(b"<html>")])
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_submission_with_no_clear_answer_runs_once(service, answer, when):
    def hook(step):
        if step != "create" or service.seen[step] > 1:
            return None
        for other in range(3):  # someone else's batches, of the same size
            body = {"messages": [{"content": "What is number 99"}]}
            service.add([{"custom_id": f"{other}-{n}", "params": body} for n in range(6)])
        return answer

    setattr(service, when, hook)
    assert texts(ask(service)) == right()
    assert service.sizes() == [6] * 4


@only("openai", "anthropic")
@pytest.mark.parametrize("step", ["create", "status", "results"])
def test_a_passing_failure_costs_nothing(service, step):
    answers = [failure(429), Response(b"<html>\nHello") if step == "results" else failure(529)]
    service.before = lambda now: now == step and answers and answers.pop()
    assert (texts(ask(service)), service.sizes()) == (right(), [6])


@only("openai")
def test_a_service_that_stays_down_leaves_the_batch_for_later(service, pace):
    pace(failed_looks=3)
    service.before = lambda step: step == "status" and failure(503)
    budget = Budget(100)
    assert "kept failing" in ask(service, budget=budget, price=Price(1, 1))[0].reason
    assert budget.spent > 0
    service.before = lambda step: None
    assert (texts(ask(service)), service.sizes()) == (right(), [6])


@only("openai")
@pytest.mark.parametrize(
    ("status", "words"), [(404, "no batch service"), (401, "rejected the key")]
)
def test_a_server_that_takes_no_batch_says_so(service, status, words):
    service.before = lambda step: failure(status)
    with pytest.raises(ModelError, match=words):
        ask(service)


@only("openai")
def test_a_dead_address_stops_the_run(service, dead_url):
    service.url = dead_url
    with pytest.raises(ModelError, match="No answer"):
        ask(service)


@only("anthropic")
def test_thinking_is_asked_for_in_its_older_form_if_need_be(service, run):
    def respond(call):
        is_new = call.body["thinking"]["type"] == "adaptive"
        return failure(400, "adaptive thinking is not supported") if is_new else rightly(call)

    service.respond = respond
    assert run(thinking="low").metric("accuracy").value == 1
    assert service.sizes() == [12, 12]


@only("openai")
@pytest.mark.parametrize(
    ("answer", "words"),
    [(completion("", "length"), "ran out of tokens"), (failure(400, "no"), "in the same way")],
)
def test_a_useless_trial_stops_a_large_run(service, answer, words):
    service.respond = lambda call: answer
    with pytest.raises(ModelError, match=words):
        ask(service, range(1001))
    assert service.sizes() == [120]


@only("azure")
@pytest.mark.parametrize("path", ["/openai/v1", "/openai"])
def test_azure_on_either_path_through_an_interrupt(service, monkeypatch, path):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "secret-key")
    service.azure_path = path
    interrupt(service, monkeypatch)
    assert (texts(ask(service)), service.sizes()) == (right(), [6])
    assert {headers["api-key"] for headers in service.headers} == {"secret-key"}


@only("azure")
def test_azure_imports_a_file_first(service):
    service.is_slow_to_import = True
    assert texts(ask(service)) == right()


@only("openai")
def test_a_run_says_what_it_waits_for(service, run, monkeypatch, capsys, warned):
    monkeypatch.setattr("folkways.engine.progress._SECONDS_BETWEEN_LINES", 0)
    run(concurrency=4)
    assert "Asking: 0/12, waiting for 12 requests in 1 batch\n" in capsys.readouterr().err
    assert warned() == ["concurrency"]


@only("openai")
def test_runs_that_overlap_share_a_batch(service, monkeypatch, capsys):
    interrupt(service, monkeypatch)
    assert "Repeat the command to pick up" in capsys.readouterr().err
    assert texts(ask(service, range(4, 8))) == right(range(4, 8))
    assert texts(ask(service)) == right()
    assert (service.sizes(), records()) == ([6, 2], [])


@only("openai")
def test_clearing_the_cache_keeps_what_is_pending(service, monkeypatch, caplog, run):
    interrupt(service, monkeypatch)
    folkways.cache("clear")
    assert "still owe 6 replies of openai/m" in caplog.text
    run(batch_api=False)
    assert "Only --batch-api picks them up" in caplog.text
    assert (texts(ask(service)), service.sizes()) == (right(), [6])


@only("openai")
def test_a_record_that_cannot_be_used_is_never_paid_for_again_unasked(service, monkeypatch):
    interrupt(service, monkeypatch)
    [path] = records()
    assert read_json(path)["format"] == 1
    record = read_json(path)
    for content, error, words in [
        (json.dumps(record | {"format": 2}), StorageError, "newer folkways"),
        ("{", StorageError, "damaged"),
        (json.dumps(record | {"id": "other"}), ModelError, "key that submitted it"),
    ]:
        path.write_text(content)
        with pytest.raises(error, match=words):
            ask(service)
    assert service.sizes() == [6]
    path.write_text(json.dumps(record | {"submitted": 0}))  # its results are long gone
    assert (texts(ask(service)), service.sizes()) == (right(), [6, 6])


@only("openai")
def test_a_dry_run_counts_half_and_sends_nothing(service, run):
    batched, direct = (run(dry_run=True, price="2,8", batch_api=flag) for flag in (True, False))
    assert batched.estimated_cost == pytest.approx(direct.estimated_cost / 2)
    assert batched.estimated_cost > 0
    assert not service.seen
    assert not cache_file().parent.exists()


@only("openai", "anthropic")
@pytest.mark.parametrize(("limit", "answered"), [(0, 0), (110, 1), (400, 3), (660, 6)])
def test_the_cost_limit_holds_before_submitting(service, limit, answered):
    """A request is estimated at 15 tokens. It takes 110, and a token costs 1 in a batch."""
    budget = Budget(limit)
    replies = ask(service, budget=budget, price=Price(2e6, 2e6))
    assert sum(service.sizes()) == answered
    assert budget.spent == 110 * answered
    assert sum("--max-cost" in (reply.reason or "") for reply in replies.values()) == 6 - answered


@only("openai")
def test_a_judge_goes_in_batches_and_is_reminded(service, run, out):
    def respond(call):
        if "Candidate:" not in call.text:
            return "something else"
        return "rating=3" if service.seen["create"] > 2 else "hm"

    service.respond = respond
    assert run(judge="openai/j").metric("accuracy").value == 1
    assert not service.direct
    first, second = (batch.entries[0]["body"]["messages"][0] for batch in service.batches[1:])
    assert len(second["content"]) > len(first["content"])
    assert {row["outcome"] for row in replies_in(out).values()} == {"answered"}


@only("openai")
@pytest.mark.parametrize("in_plan", [True, False])
def test_an_audit(service, data, tmp_path, in_plan):
    plan = tmp_path / "plan.toml"
    model = f'model = "openai/m"\nbase_url = "{service.url}"\n' + "batch_api = true\n" * in_plan
    plan.write_text(f'[[models]]\n{model}[[tasks]]\ntask = "vqa"\ndata = "{data}"\n')
    audit = folkways.audit(plan, out=tmp_path / "audit", batch_api=not in_plan)
    assert audit.runs[0].metric("accuracy").value == 1
    assert (sum(service.sizes()), service.direct) == (12, [])


@only("openai")
@pytest.mark.parametrize(
    ("options", "words"),
    [({"model": "vllm/m"}, "not for vllm/m"), ({"no_cache": True}, "cannot go with --no-cache")],
)
def test_what_cannot_be_batched_is_refused(service, run, options, words):
    with pytest.raises(InputError, match=words):
        run(**options)
    assert not service.seen


@pytest.mark.parametrize("answer", [failure(404), Response(b"<html>", 404), Response(b"")])
def test_results_that_cannot_be_fetched_are_not_paid_for_again(service, answer):
    service.before = lambda step: step == "results" and answer
    for _ in range(2):
        with pytest.raises(ModelError, match="batch_0 could not be fetched") as caught:
            ask(service)
        assert f"delete {records()[0]}" in str(caught.value)
    service.before = lambda step: None
    assert (texts(ask(service)), service.sizes()) == (right(), [6])


@only("openai")
@pytest.mark.parametrize(("tokens", "sizes"), [(16_416, [1, 40]), (32, [1, 59])])
def test_a_smaller_run_of_useless_replies_ends_as_a_direct_one_does(service, tokens, sizes):
    service.respond = lambda call: completion("", "length") if call.number else rightly(call)
    ask(service, [0], tokens=tokens)
    for words in ("ran out of tokens", "folkways cache clear --model openai/m"):
        with pytest.raises(ModelError, match=words):
            ask(service, range(60), tokens=tokens)
        assert service.sizes() == sizes


@only("openai")
def test_long_replies_that_are_useful_take_one_more_batch(service):
    assert texts(ask(service, range(100), tokens=16_416)) == right(range(100))
    assert service.sizes() == [40, 60]
