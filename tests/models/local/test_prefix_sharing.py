import json
from itertools import product

import pytest
from support.awkward_media import write_timed_clip
from support.clips import write_clip
from support.data import make_data, read_jsonl
from support.pictures import noise

import folkways
from folkways.config.groups import DEMO_MODEL
from folkways.core.reply import Finish
from folkways.core.request import Clip, Decoding, Picture, Request
from folkways.data.emoji import draw_picture
from folkways.data.media import FileMedia
from folkways.models.base import ModelSettings
from folkways.models.registry import open_model

torch = pytest.importorskip("torch", reason="install folkways[local]")

from support.tiny_models import FAMILIES, save_tiny_model  # noqa: E402

from folkways.models.local import sharing  # noqa: E402

pytestmark = pytest.mark.slow
TEXTS = ["What?", "What is it called, in a word or two?", "\n\nName it.", "Tell me more"]


def both_paths(spec, **settings):
    return [
        open_model(spec, ModelSettings(dtype="float32", shares_prefixes=shares, **settings))
        for shares in (True, False)
    ]


@pytest.fixture
def prefills(monkeypatch):
    calls, prefill = [], sharing.prefill
    monkeypatch.setattr(sharing, "prefill", lambda *given: calls.append(1) or prefill(*given))
    return calls


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "mllama"])
def test_the_fast_path_gives_the_plain_paths_tokens(family, tmp_path, prefills):
    fast, plain = both_paths(f"hf/{save_tiny_model(family, tmp_path / 'm')}")
    clip = Clip(FileMedia("a", write_clip(tmp_path / "a.mp4", range(0, 240, 4))), frames=8)
    starts = [(noise(1),), (noise(2, (150, 60)),), (noise(3), "and", noise(4)), (clip,), ()]
    requests = [
        Request((*start, text), Decoding(4 + 5 * at + seed, 0.8 * bool(seed), seed), system)
        for (start, system), (at, text), seed in product(
            zip(starts, [None, None, "Be brief.", None, None], strict=True),
            enumerate(TEXTS),
            range(3),
        )
    ] + [Request((noise(5), "Alone?"), Decoding(12))]
    replies = fast.generate(requests)
    assert len(prefills) == 5
    assert Finish.ERROR not in [reply.finish for reply in replies]
    assert replies == [plain.generate([request])[0] for request in requests]
    assert replies[9].text != replies[21].text, "another picture"
    fast.batch_size = 5
    assert fast.generate(requests[::-2]) == replies[::-2]


@pytest.fixture(params=["generated", "real"])
def shown(request, tmp_path):
    """Two pictures and a clip."""
    if request.param == "generated":
        clip = write_timed_clip(tmp_path / "a.mp4", range(0, 1000, 40))
        pictures = [Picture(draw_picture(scene), 512) for scene in ("🍎", "🚲")]
        return [*pictures, Clip(FileMedia("c", clip), 2, 512)]
    shared = request.getfixturevalue("shared")
    photos = [shared / "data/photos/images" / name for name in ("p42.jpg", "p09.jpg")]
    clip = Clip(FileMedia("c", shared / "data/video/friday_greeting.mp4"), 2, 512)
    return [*(Picture(FileMedia("p", path), 512) for path in photos), clip]


def test_the_real_model_gives_the_same_tokens_on_both_paths(shown, prefills):
    fast, plain = both_paths(DEMO_MODEL, max_side=512)
    requests = [
        Request((media, text), Decoding(12, temperature, 7))
        for media in shown
        for text, temperature in (("What is shown?", 0), ("Describe it.", 0.7))
    ]
    replies = fast.generate(requests)
    assert len(prefills) == 3
    assert replies == plain.generate(requests)
    assert len({reply.text for reply in replies}) == len(replies)


def test_a_run_encodes_each_picture_once_and_says_how(tmp_path, prefills):
    model = f"hf/{save_tiny_model('llava', tmp_path / 'm')}"
    data = make_data(tmp_path / "data", 12, lambda n: {"image": f"secret{n % 3}.png"})
    options = {"model": model, "dtype": "float32", "no_cache": True, "batch_size": 5}
    options |= {"condition": "all", "samples": 2, "temperature": 0.7, "max_tokens": 6}
    for name, is_off in (("prefix_sharing", False), ("plain", True)):
        folkways.run("vqa", data, out=tmp_path / name, no_prefix_sharing=is_off, **options)
        assert json.loads((tmp_path / name / "run.json").read_text())["execution"] == {"path": name}
    assert len(prefills) == 3
    assert read_jsonl(tmp_path / "plain/replies.jsonl") == read_jsonl(
        tmp_path / "prefix_sharing/replies.jsonl"
    )


def test_a_batch_too_large_for_memory_is_halved_for_good(tmp_path, monkeypatch):
    fast, plain = both_paths(f"hf/{save_tiny_model('llava', tmp_path)}")
    decode = sharing.decode

    def cramped(network, prefixes, rows, ends):
        if len(rows) > 3:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return decode(network, prefixes, rows, ends)

    monkeypatch.setattr(sharing, "decode", cramped)
    requests = [Request((noise(1), "What?"), Decoding(5, 1.0, seed)) for seed in range(12)]
    assert fast.generate(requests) == plain.generate(requests)
    assert fast.batch_size == 3


@pytest.mark.parametrize("family", ["llava", "qwen3", "gemma"])
def test_the_fast_path_works_in_sixteen_bits(family, tmp_path, prefills):
    model = open_model(f"hf/{save_tiny_model(family, tmp_path)}", ModelSettings(dtype="bfloat16"))
    requests = [Request((noise(at % 2), TEXTS[at]), Decoding(6, at / 4, at)) for at in range(3)]
    assert Finish.ERROR not in [reply.finish for reply in model.generate(requests)]
    assert len(prefills) == 2
