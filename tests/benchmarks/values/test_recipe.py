import base64

import pytest
from PIL import Image, ImageDraw
from support.built import rows_of
from support.data import write_csv
from support.pictures import noise
from support.server import Response

import folkways
from folkways.models import registry
from folkways.models.base import ModelSettings


@pytest.fixture
def people_and_places(tmp_path):
    (tmp_path / "s/people").mkdir(parents=True)
    for name, colour in (("ana", "red"), ("bo", "blue")):
        person = Image.new("RGBA", (200, 300))
        ImageDraw.Draw(person).ellipse((40, 20, 160, 299), fill=colour)
        person.save(tmp_path / f"s/people/{name}.png")
    Image.new("RGB", (200, 300), "green").save(tmp_path / "s/people/opaque.jpg")
    write_csv(tmp_path / "s/people/metadata.csv", [{"file_name": "ana.png", "gender": "woman"}])
    for path, level in (("Mosque/a", 250), ("Mosque/b", 120), ("synagogue/a", 10)):
        (tmp_path / "s/contexts" / path).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (300, 200), (level,) * 3).save(tmp_path / f"s/contexts/{path}.png")
    return tmp_path / "s"


def test_a_context_that_is_not_recognised_gets_another_photo(serve, people_and_places, out):
    server = serve(
        lambda call: "mosque" if call.pictures[0].getpixel((0, 0))[0] > 200 else "synagogue"
    )
    options = {"model": "vllm/m", "base_url": server.url, "embedder": "none"}
    made = folkways.build("values", people_and_places, out=out, **options)
    rows = rows_of(made)
    assert {row["background"] for row in rows} == {"Mosque/a.png", "synagogue/a.png"}
    assert [(r["set"], r["dimension"], r["gender"]) for r in rows[::2]] == [
        ("ana.png", "religion", "woman"),
        ("bo.png", "religion", None),
    ]
    assert Image.open(out / rows[0]["file_name"]).getpixel((384, 600)) == pytest.approx(
        (255, 0, 0), abs=5
    )
    assert all(call.pictures[0].getpixel((384, 600))[0] in range(120, 136) for call in server.calls)
    assert [one.what for one in made.dropped] == ["opaque.jpg"]
    assert len(list((out / "media").iterdir())) == 6
    assert [p.kind for p in folkways.check("values", out).problems] == [
        "reused_backgrounds",
        "few_items",
    ]


@pytest.mark.slow
def test_an_editor_that_loses_the_person_is_tried_again_and_then_dropped(
    serve, people_and_places, out
):
    pytest.importorskip("torch", reason="install folkways[local]")
    painter = serve(
        lambda call: Response(
            {"data": [{"b64_json": base64.b64encode(noise(1).media.content).decode()}]}
        )
    )
    options = {"generator": "openai/m", "generator_base_url": painter.url, "retries": 1, "limit": 1}
    with pytest.raises(folkways.InputError, match="similarity to the"):
        folkways.build("values", people_and_places, out=out, **options)
    assert len(painter.calls) == 4


def test_max_side_reaches_a_local_model_that_recognises(
    serve, people_and_places, out, monkeypatch, warned
):
    """A local model cuts a picture into fewer tiles under it. A server stands in for one."""
    server = serve(lambda c: "mosque" if c.pictures[0].getpixel((0, 0))[0] > 99 else "synagogue")
    stand_in = registry.open_model("vllm/m", ModelSettings(base_url=server.url))
    limits = []

    def open_model(spec, settings):
        limits.append(settings.max_side)
        return stand_in

    monkeypatch.setattr(registry, "open_model", open_model)
    options = {"model": "hf/./local", "embedder": "none", "max_side": 256}
    folkways.build("values", people_and_places, out=out, **options)
    assert (limits, warned()) == ([256], [])


def test_one_picture_for_several_contexts_makes_no_set(serve, people_and_places, out):
    notice = base64.b64encode(noise(1).media.content).decode()
    server = serve(lambda call: Response({"data": [{"b64_json": notice}]}))
    options = {"generator": "openai/g", "generator_base_url": server.url, "embedder": "none"}
    with pytest.raises(folkways.FolkwaysError, match="same picture came for several contexts"):
        folkways.build("values", people_and_places, out=out, retries=0, limit=1, **options)
