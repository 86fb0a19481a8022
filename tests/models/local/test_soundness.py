"""A local model gives an error, and never a reply that only looks like one."""

import json
from dataclasses import replace

import pytest
from support.pictures import noise

from folkways.core.errors import ModelError
from folkways.core.reply import Finish, Reply
from folkways.core.request import Decoding, Request
from folkways.engine.cache import ReplyCache, identity_of, request_key
from folkways.engine.engine import Engine
from folkways.models.base import ModelSettings
from folkways.models.registry import open_model

torch = pytest.importorskip("torch", reason="install folkways[local]")

from support.tiny_models import save_tiny_model  # noqa: E402

pytestmark = pytest.mark.slow
BLIND = Request(("Which?",), Decoding(1), choices=("Follow", "Avoid"))
SEEING = Request((noise(1, (200, 200)), "Which?"), Decoding(6))
EVERY_PATH = [SEEING, replace(SEEING, parts=("Which?",)), replace(SEEING, choices=BLIND.choices)]


def opened(folder, **settings):
    return open_model(f"hf/{folder}", ModelSettings(dtype="float32", **settings))


def asked(engine, model, request):
    [(_, reply)] = engine.ask(model, [(0, request)], 1, "")
    return reply


def stored_unchecked(model, request, reply):
    engine = Engine(ReplyCache(None), is_quiet=True)
    engine.cache.put(request_key(identity_of(model), request), model.name, reply)
    return engine


@pytest.mark.parametrize("family", ["qwen2", "qwen", "qwen3"])
def test_a_blind_likelihood_does_not_depend_on_the_picture_before_it(family, tmp_path):
    model = opened(save_tiny_model(family, tmp_path))
    [fresh] = model.generate([BLIND])
    for before in (SEEING, EVERY_PATH[2]):
        model.generate([before])
        assert model.generate([BLIND]) == [fresh]

    engine = stored_unchecked(model, BLIND, Reply("wrong", logprobs={"Follow": -1, "Avoid": -2}))
    assert engine.forecast(model, [BLIND], None).to_ask == 1
    assert asked(engine, model, BLIND) == fresh
    assert engine.forecast(model, [BLIND], None).cached == 1


@pytest.mark.parametrize(
    ("reply", "is_served"),
    [
        (Reply("tea", Finish.STOP, 100, 2), True),
        (Reply("a cup of", Finish.LENGTH, 100, 6), True),
        (Reply("tea", Finish.STOP, 18_000, 2), False),
        (Reply("!!!!!!", Finish.LENGTH, 100, 6), False),
        (Reply("", Finish.LENGTH, 100, 6), False),
        (Reply("Follow", logprobs={"Follow": float("nan")}), False),
    ],
)
def test_only_what_a_fault_may_have_stored_is_asked_again(reply, is_served, tmp_path):
    model = opened(save_tiny_model("llava", tmp_path))
    assert (asked(stored_unchecked(model, SEEING, reply), model, SEEING) == reply) == is_served


def test_logits_that_are_no_numbers_are_an_error(tmp_path):
    model = opened(save_tiny_model("gemma", tmp_path))
    model.load()
    with torch.no_grad():
        model.network.model.multi_modal_projector.mm_input_projection_weight[0, 0] = torch.nan
    seeing, blind, choosing = model.generate(EVERY_PATH)
    assert blind.finish is not Finish.ERROR
    assert "--dtype" in seeing.reason
    assert "--dtype" in choosing.reason


@pytest.mark.parametrize("shares", [True, False])
def test_a_prompt_beyond_the_context_is_an_error_and_a_reply_ends_there(shares, tmp_path):
    path = save_tiny_model("llava", tmp_path) / "config.json"
    config = json.loads(path.read_text())
    config["text_config"]["max_position_embeddings"] = 60
    path.write_text(json.dumps(config))
    long = [replace(request, parts=(*request.parts, "x" * 60)) for request in EVERY_PATH]
    model = opened(tmp_path, shares_prefixes=shares)
    *failed, cut = model.generate([*long, replace(SEEING, decoding=Decoding(50))])
    assert all("--frames or --max-side" in reply.reason for reply in failed)
    assert (cut.finish, cut.input_tokens + cut.output_tokens) == (Finish.LENGTH, 60)


def with_template_end(folder, end):
    path = save_tiny_model("llava", folder) / "chat_template.jinja"
    path.write_text(path.read_text() + end)
    return folder


def test_thinking_that_the_template_opened_is_marked_and_can_be_switched_off(tmp_path):
    folder = with_template_end(
        tmp_path, "{% if enable_thinking is not false %}<think>\n{% endif %}"
    )
    thinking, plain = opened(folder), opened(folder, thinking="off")
    assert thinking.identity() != plain.identity()
    assert thinking.generate([SEEING])[0].text.startswith("<think>")
    assert "<think>" not in plain.generate([SEEING])[0].text
    assert plain.generate([BLIND])[0].text in BLIND.choices
    with pytest.raises(ModelError, match="--thinking off"):
        thinking.generate([BLIND])


@pytest.mark.parametrize(
    ("end", "level", "words"), [("", "high", "does not think"), ("<think>", "off", "cannot stop")]
)
def test_thinking_that_a_template_cannot_heed_is_refused(end, level, words, tmp_path):
    with pytest.raises(ModelError, match=words):
        opened(with_template_end(tmp_path, end), thinking=level).generate([SEEING])
