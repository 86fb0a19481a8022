"""An option has its effect, or else a warning names it and the card does not record it."""

import base64
import json

import pytest
from PIL import Image
from support.built import rows_of
from support.clips import write_clip
from support.data import write_csv
from support.pictures import noise, write_photos
from support.server import Response

import folkways

WRITERS = {"temperature": 0.5, "max_tokens": 9, "price": "1,1", "extra_body": {"top_k": 1}}
GENERATORS = {"generator_options": {"size": "1x1"}, "generator_price": "1,1"}


def scenes(folder):
    rows = [
        {"country": "Japan", "norm": "Shoes off.", "label": label, "description": label}
        | {"emoji": emoji}
        for label, emoji in (("follow", "🧦"), ("avoid", "👞"))
    ]
    return write_csv(folder / "scenes.csv", rows)


def film(folder):
    (folder / "film.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello.\n")
    return write_clip(folder / "film.mp4", range(20))


def people_and_places(folder):
    write_photos(folder / "source/contexts", 2)
    (folder / "source/people").mkdir()
    person = Image.new("RGBA", (200, 300))
    person.paste("red", (50, 50, 150, 300))
    person.save(folder / "source/people/ana.png")
    return folder / "source"


BUILDS = {
    "vqa": (lambda folder: write_photos(folder / "photos", 2), {"country": "Kenya"}),
    "norms": (scenes, {}),
    "training": (scenes, {"size": 2}),
    "video": (film, {"country": "Kenya"}),
    "values": (people_and_places, {"embedder": "none"}),
}


def files_of(made):
    return [(made.path / name).read_text() for name in ("card.json", "README.md", "metadata.jsonl")]


@pytest.mark.parametrize(
    ("kind", "idle"),
    [
        ("vqa", {"size": 1, "method": "edit", "generator": "openai/painter"}),
        ("vqa", {"per_source": 2, "embedder": "./absent", "frames": 2, "column": "image=photo"}),
        ("vqa", WRITERS | GENERATORS | {"dtype": "banana", "transcriber": "./absent"}),
        ("vqa", {"price": "1,1", "max_cost": 0}),
        ("norms", {"size": 1, "language": "fr", "max_side": 16, "min_side": 999, "sheet": "A"}),
        ("norms", {"prompts": "prompts.toml"}),
        ("training", {"per_source": 2, "retries": 0, "person_similarity": 0.5}),
        ("video", {"frames": 2, "max_side": 16, "pool": "absent", "min_similarity": 0.5}),
        ("values", {"country": "Peru", "method": "edit", "min_similarity": 1, "temperature": 1}),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else value,
)
def test_options_of_no_effect_on_a_build(tmp_path, monkeypatch, warned, kind, idle):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prompts.toml").write_text('reminder = "Write JSON."')
    write_source, needed = BUILDS[kind]
    source = write_source(tmp_path)
    plain = folkways.build(kind, source, out="plain", **needed)
    assert warned() == []

    made = folkways.build(kind, source, out="idle", **needed, **idle)
    assert rows_of(made) == rows_of(plain)
    assert warned() == sorted(idle)
    assert files_of(made) == files_of(plain)


def test_an_option_of_no_effect_does_not_make_another_data_set(tmp_path, out):
    source = scenes(tmp_path)
    folkways.build("norms", source, out=out, size=1)
    assert folkways.build("norms", source, out=out).items == 2


def test_the_options_of_a_writer_have_their_effect(serve, tmp_path, out, warned):
    server = serve(lambda call: json.dumps({"question": "Quelle boisson ?", "answer": "thé"}))
    settings = {"model": "vllm/m", "temperature": 0.5, "max_tokens": 9, "max_side": 50}
    settings |= {"country": "Kenya", "language": "French", "limit": 1, "seed": 3, "min_side": 99}
    options = {"base_url": server.url, "extra_body": {"top_k": 1}, "price": "1,1", "max_cost": 9}
    photos = write_photos(tmp_path / "photos", 2)
    made = folkways.build("vqa", photos, out=out, **settings, **options)
    [call] = server.calls
    assert [call.body[name] for name in ("temperature", "max_tokens", "top_k")] == [0.5, 9, 1]
    assert (call.pictures[0].width, "French" in call.text) == (50, True)
    assert {name: made.recipe[name] for name in settings} == settings
    assert warned() == []


def test_with_no_writer_the_options_of_a_server_are_the_generators(
    serve, tmp_path, out, warned, monkeypatch
):
    def draw(call):
        picture = noise(len(call.text)).media.content
        return Response({"data": [{"b64_json": base64.b64encode(picture).decode()}]})

    monkeypatch.setenv("GATEWAY_KEY", "one")
    painter = serve(draw)
    options = {"base_url": painter.url, "header": "X-Key=GATEWAY_KEY", "timeout": 30, **GENERATORS}
    options |= {"generator": "openai/painter", "method": "generate", "max_side": 30}
    made = folkways.build("norms", scenes(tmp_path), out=out, **options)
    sent = [(call.headers["x-key"], call.body["size"]) for call in painter.calls]
    assert sent == [("one", "1x1")] * 2
    assert Image.open(out / rows_of(made)[0]["file_name"]).width == 30
    assert (made.recipe["generator"], warned()) == ("openai/painter", [])


def test_the_encoding_reaches_the_table_of_people(tmp_path, out, warned):
    source = people_and_places(tmp_path)
    (source / "people/metadata.csv").write_bytes("file,name\nana.png,Νίκη\n".encode("mac-greek"))
    made = folkways.build("values", source, out=out, embedder="none", encoding="mac-greek")
    assert (rows_of(made)[0]["name"], warned()) == ("Νίκη", [])
