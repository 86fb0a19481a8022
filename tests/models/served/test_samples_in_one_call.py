import pytest
from support.data import make_data, read_jsonl, run
from support.server import completion, failure

from folkways.models.served import attachments

SAMPLED = {"samples": 3, "temperature": 0.7, "concurrency": 1}


def choices(call):
    response = completion("")
    response.body["choices"] = [
        {"finish_reason": "stop", "message": {"content": f"item{call.number} sample{at}"}}
        for at in range(call.body.get("n", 1))
    ]
    return response


def test_samples_are_one_call_and_are_cached_one_by_one(serve, data, out):
    server = serve(choices)
    run(data, server, out, **SAMPLED)
    rows = read_jsonl(out / "replies.jsonl")
    assert [call.body["n"] for call in server.calls] == [3] * 12
    assert all(row["reply"] == f"{row['id']} sample{row['sample']}" for row in rows)
    assert [sum(row[f"{side}_tokens"] for row in rows) for side in ("input", "output")] == [
        1200,
        120,
    ]
    run(data, server, out, overwrite=True, **SAMPLED | {"samples": 5})
    assert [call.body["n"] for call in server.calls[12:]] == [2] * 12


@pytest.mark.parametrize(
    ("respond", "calls"),
    [
        (lambda call: "one", 36),
        (lambda call: failure(400, "'n' must be 1") if "n" in call.body else "one", 37),
        (lambda call: failure(500, "n_cmpl cannot be greater") if "n" in call.body else "one", 37),
    ],
)
def test_a_server_without_n_gives_every_sample_its_own_seed(serve, data, out, respond, calls):
    server = serve(respond)
    assert run(data, server, out, **SAMPLED).outcomes["answered"] == 36
    assert len(server.calls) == calls
    assert len({call.body["seed"] for call in server.calls}) == 36


def test_the_count_of_one_choice_does_not_pass_for_that_of_all(serve, data, out):
    def respond(call):
        response = choices(call)
        response.body["usage"]["completion_tokens"] = 3
        return response

    results = run(data, serve(respond), out, **SAMPLED)
    assert {row["output_tokens"] for row in read_jsonl(out / "replies.jsonl")} == {None}
    assert any("cannot be right" in warning.message for warning in results.warnings)


def test_a_pictures_requests_go_together_and_it_is_encoded_once(serve, tmp_path, out, monkeypatch):
    encoded, encode = [], attachments.encode
    monkeypatch.setattr(attachments, "encode", lambda p: encoded.append(1) or encode(p))
    data = make_data(tmp_path / "data", 12, lambda n: {"image": f"secret{n % 3}.png"})
    server = serve(lambda call: "x")
    run(data, server, out, concurrency=1)
    assert [call.number % 3 for call in server.calls] == [0] * 4 + [1] * 4 + [2] * 4
    assert len(encoded) == 3
