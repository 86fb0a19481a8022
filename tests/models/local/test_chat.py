import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from support.awkward_media import picture_paths, write_timed_clip
from support.clips import write_clip
from support.data import make_data, read_jsonl, run, write_csv
from support.pictures import distance, noise

import folkways
from folkways.config.groups import DEMO_MODEL
from folkways.core.reply import Finish
from folkways.core.request import Clip, Decoding, Picture, Request
from folkways.data.media import BytesMedia, FileMedia
from folkways.models.base import ModelSettings
from folkways.models.registry import open_model

torch = pytest.importorskip("torch", reason="install folkways[local]")

from support.tiny_models import FAMILIES, save_tiny_model  # noqa: E402

from folkways.models.local.few_rows import put_weights_first  # noqa: E402
from folkways.models.local.sampling import SeededSampling  # noqa: E402
from folkways.models.local.tiling import limit_processor  # noqa: E402

pytestmark = pytest.mark.slow


def opened(spec, **settings):
    return open_model(spec, ModelSettings(dtype="float32", **settings))


@pytest.fixture(scope="module", params=FAMILIES)
def tiny(request, tmp_path_factory):
    return opened(f"hf/{save_tiny_model(request.param, tmp_path_factory.mktemp('tiny'))}")


@pytest.fixture
def llava(tmp_path):
    return f"hf/{save_tiny_model('llava', tmp_path / 'llava')}"


@pytest.mark.parametrize("temperature", [0, 0.8])
def test_a_batch_gives_the_replies_of_single_requests(tiny, temperature):
    parts = [
        (noise(1), "What?"),
        ("A question with no picture",),
        (noise(2, (150, 60)), "A much longer question than the first?"),
        (noise(3), "What?"),
        ("Short",),
        (noise(4), noise(5), "Two?"),
    ]
    requests = [Request(p, Decoding(10, temperature, seed)) for seed, p in enumerate(parts)]
    replies = tiny.generate(requests)
    assert replies == [tiny.generate([request])[0] for request in requests]
    assert Finish.ERROR not in [reply.finish for reply in replies]
    assert replies[0].text != replies[3].text


def test_the_seed_decides_a_sample_and_shipped_settings_are_ignored(tiny):
    def texts(temperature):
        requests = [Request(("Hello",), Decoding(10, temperature, seed)) for seed in (1, 1, 2)]
        return [reply.text for reply in tiny.generate(requests)]

    sampled = texts(2)
    assert sampled[0] == sampled[1] != sampled[2]
    assert len(set(texts(0))) == 1
    assert tiny.network.generation_config.repetition_penalty in (None, 1)


def test_sampling_follows_the_tempered_distribution():
    logits, draws = torch.tensor([1.0, 0.0, -1.0]), 4000
    sampling = SeededSampling([Decoding(1, 0.7, seed) for seed in range(draws)])
    shares = sampling(None, logits.repeat(draws, 1)).argmax(dim=1).bincount() / draws
    assert shares.tolist() == pytest.approx((logits / 0.7).softmax(0).tolist(), abs=0.02)


def test_a_bad_picture_fails_alone_and_special_tokens_stay_text(tiny):
    broken = Picture(BytesMedia("broken.png", b"x"))
    marked = "<image> <|image_pad|> <boi> </s>"
    parts = [(noise(1), marked), (broken, "What?"), (noise(2), "What?")]
    replies = tiny.generate([Request(p, Decoding(3)) for p in parts])
    assert [reply.finish is Finish.ERROR for reply in replies] == [False, True, False]
    assert "broken.png" in replies[1].reason


def test_a_choices_likelihood_is_that_of_a_full_pass(tiny):
    request = Request((noise(1), "Which?"), Decoding(1), choices=("Follow", "No", "x"))
    [reply] = tiny.generate([request])
    [prompt], media = tiny.inputs.prompts([request])
    for choice in request.choices:
        inputs = tiny.inputs.tensors([f"{prompt} {choice}"], media, tiny.network)
        length = len(choice) + 1  # a token is a byte here
        with torch.no_grad():
            logprobs = tiny.network(**inputs).logits[0, -length - 1 : -1].log_softmax(-1)
        expected = logprobs.gather(-1, inputs["input_ids"][0, -length:, None]).sum()
        assert reply.logprobs[choice] == pytest.approx(float(expected), abs=1e-3)
    assert reply.text == max(reply.logprobs, key=reply.logprobs.get)


def test_a_clip_reaches_each_family_as_video_or_timed_pictures(tiny, tmp_path):
    def request(name, levels):
        clip = Clip(FileMedia(name, write_clip(tmp_path / name, levels)), frames=4)
        return Request((clip, "What happens?"), Decoding(10))

    rising, falling = request("a.mp4", range(0, 240, 20)), request("b.mp4", range(240, 0, -20))
    replies = tiny.generate([rising, falling])
    assert Finish.ERROR not in [reply.finish for reply in replies]
    assert replies[0].text != replies[1].text
    [prompt], media = tiny.inputs.prompts([rising])
    is_video_model = tiny.network.config.model_type.startswith(("qwen", "internvl"))
    assert ("videos" in media, "[0:00.10]" in prompt) == (is_video_model, not is_video_model)


@pytest.fixture(params=["generated", "real"])
def clip_that_says_white(request, tmp_path, monkeypatch):
    if request.param == "real":
        return request.getfixturevalue("shared") / "data/video/grid_sentence.mpg"
    from transformers import WhisperProcessor

    # Whisper runs on a tone, which has no words, so its tokens are given some.
    monkeypatch.setattr(WhisperProcessor, "batch_decode", lambda *given, **options: ["White."])
    return write_timed_clip(tmp_path / "tone.mp4", range(0, 1000, 40), sound=True)


def test_whisper_fills_a_missing_transcript(clip_that_says_white, serve, tmp_path, out):
    clips = [clip_that_says_white, write_clip(tmp_path / "mute.mp4", [0, 9])]
    (tmp_path / "empty.mp4").touch()
    row = {"country": "US", "category": "c", "norm": "n", "label": "adherence"}
    data = write_csv(tmp_path / "t.csv", [row | {"video": clip} for clip in [*clips, "empty.mp4"]])
    server = serve(lambda call: "Adherence")
    options = {"condition": "transcript", "probe": "classify", "transcribe": True, "concurrency": 1}
    results = folkways.run("video", data, model="vllm/m", base_url=server.url, out=out, **options)
    assert "white" in server.calls[0].text.lower()
    assert "No transcript" in server.calls[1].text
    assert (results.outcomes["answered"], results.outcomes["error"]) == (2, 1)


def test_max_side_limits_qwens_tokens(tmp_path):
    spec = f"hf/{save_tiny_model('qwen', tmp_path)}"
    request = Request((noise(1, (448, 448)), "?"), Decoding(1))
    free, limited = (opened(spec, max_side=side).generate([request])[0] for side in (None, 112))
    assert free.input_tokens - limited.input_tokens == 16**2 - 4**2


def test_max_side_limits_internvls_tiles():
    from transformers import GotOcr2ImageProcessor

    images, picture = GotOcr2ImageProcessor(), Image.new("RGB", (384, 96))
    assert len(images(picture, crop_to_patches=True)["pixel_values"]) > 1
    limit_processor(images, 400)
    assert len(images(picture, crop_to_patches=True)["pixel_values"]) == 1


def test_likelihood_mode_answers_every_item_and_resumes(llava, out):
    options = {"model": llava, "out": out, "limit": 2, "answer_mode": "likelihood"}
    results = folkways.run("norms", "starter", **options)
    assert results.outcomes["answered"] == 4
    first = read_jsonl(out / "replies.jsonl")
    labels = ["follow", "avoid", "benign"]
    assert all(row["answer"] == labels[np.argmax(row["logprobs"])] for row in first)
    assert folkways.run("norms", "starter", dry_run=True, **options).cached == 4
    folkways.run("norms", "starter", **options)
    assert read_jsonl(out / "replies.jsonl") == first


def test_changed_weights_are_not_served_from_the_cache(llava, data, out, tmp_path):
    def cached(**options):
        return folkways.run("vqa", data, model=llava, out=out, dry_run=True, **options).cached

    folkways.run("vqa", data, model=llava, out=out, dtype="float32")
    assert (cached(dtype="float32"), cached(dtype="bfloat16")) == (12, 0)
    save_tiny_model("llava", tmp_path / "llava", seed=1)
    assert cached(dtype="float32") == 0


def test_a_models_own_code_is_not_run_unasked(tmp_path, data, out):
    folder = tmp_path / "custom"
    folder.mkdir()
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(folkways.ModelError, match="--trust-remote-code"):
        folkways.run("vqa", data, model=f"hf/{folder}", out=out)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", ["generated", "real"])
def test_both_backends_get_the_same_pictures(
    request, kind, llava, serve, tmp_path, out, monkeypatch
):
    import transformers

    received, process = [], transformers.LlavaProcessor.__call__

    def spy(self, images, **arguments):
        received.extend(image for row in images for image in row)
        return process(self, images=images, **arguments)

    monkeypatch.setattr(transformers.LlavaProcessor, "__call__", spy)
    paths = picture_paths(request, kind)
    rows = [
        {"image": p, "question": f"What is number {at}?", "country": "US"}
        for at, p in enumerate(paths)
    ]
    data, server = write_csv(tmp_path / "t.csv", rows), serve(lambda call: "x")
    assert folkways.run("vqa", data, model=llava, out=out, max_side=700, max_tokens=1).complete
    run(data, server, tmp_path / "served", max_side=700, concurrency=1)
    assert len(received) == len(server.calls) == len(paths)
    assert all(distance(i, c.pictures[0]) == 0 for i, c in zip(received, server.calls, strict=True))


def test_the_real_model_sees_each_colour_of_a_batch(tmp_path):
    colours = ["red", "blue"]
    requests = []
    for colour in colours:
        Image.new("RGB", (64, 64), colour).save(tmp_path / f"{colour}.png")
        picture = Picture(FileMedia("p", tmp_path / f"{colour}.png"))
        requests.append(Request((picture, "What color is this image?"), Decoding(12)))
    model = opened(DEMO_MODEL, max_side=512)
    for colour, reply in zip(colours, model.generate(requests), strict=True):
        assert colour in reply.text.lower()
        assert reply.input_tokens < 100, "one tile"
    [chosen] = model.generate([replace(requests[1], choices=("It is red", "It is blue"))])
    assert chosen.text == "It is blue"


def test_the_real_model_sees_each_photo_of_a_batch(shared):
    def question(name, text):
        picture = Picture(FileMedia(name, shared / "data/photos/images" / name), 512)
        return Request((picture, text), Decoding(16))

    tower = question("p42.jpg", "What is this landmark called?")
    brush = question("p09.jpg", "Which personal-care item is shown in this photo? Be very brief.")
    blind = replace(tower, parts=tower.parts[1:])
    model = opened(DEMO_MODEL, max_side=512)
    replies = model.generate([tower, blind, brush])
    assert ["eiffel" in reply.text.lower() for reply in replies] == [True, False, False]
    assert "toothbrush" in replies[2].text.lower()
    assert replies[0].input_tokens < 100, "one tile"
    assert model.generate([tower]) == replies[:1]
    assert model.inputs.takes_video
    # Both choices start with the same token, so only the later ones can tell them apart.
    [chosen] = model.generate([replace(tower, choices=("The Taj Mahal", "The Eiffel Tower"))])
    assert chosen.text == "The Eiffel Tower"


def test_the_demo_runs_the_real_model(out):
    demo = folkways.demo(out=out, limit=1)
    assert all(results.complete for results in demo.runs)
    assert len(json.loads((demo.folders[0] / "run.json").read_text())["model"]["revision"]) == 40
    assert demo.report.read_text().count("<img") >= 2


def test_a_text_only_model_answers_blind_and_refuses_pictures(tmp_path, out):
    data = make_data(
        tmp_path / "data", 1, lambda n: {"question": "Which city is France's capital?"}
    )
    options = {"model": "hf/HuggingFaceTB/SmolLM2-135M-Instruct", "out": out, "max_tokens": 4}
    with pytest.raises(folkways.ModelError, match="only text"):
        folkways.run("vqa", data, **options)
    assert folkways.run("vqa", data, condition="blind", **options).complete
    assert json.loads((out / "replies.jsonl").read_text())["reply"]


@pytest.mark.parametrize("shape", [(8,), (3, 1, 8), (2, 5, 8), (70, 8)])
@pytest.mark.parametrize("bias", [True, False])
def test_weights_first_gives_the_plain_product(shape, bias):
    torch.manual_seed(0)
    layer = torch.nn.Linear(8, 5, bias)
    x = torch.randn(shape)
    expected = layer(x)
    put_weights_first(layer)
    assert type(layer) is not torch.nn.Linear
    with torch.inference_mode():
        torch.testing.assert_close(layer(x), expected)
