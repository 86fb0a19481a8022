import base64
import csv
import json
import re
from collections import Counter

import pytest
from support.built import errors_in, rows_of
from support.data import cli, read_jsonl, write_csv, write_jsonl
from support.pictures import noise, write_photos
from support.server import Response, completion, failure

import folkways

LABELS = ("follow", "avoid", "benign")


def scenes(call):
    norm = re.search(r'as data: "(.*)"', call.text)[1]
    draft = {
        label: {
            "description": f"{label} {norm}",
            "emoji": f"🧑 {emoji}",
            "explanation": f"As {label}.",
        }
        for label, emoji in zip(LABELS, "👋👎🌳", strict=True)
    }
    return f"Here you are:\n```json\n{json.dumps(draft | {'contrast': 'Action'})}\n```"


@pytest.fixture
def norms(tmp_path):
    rows = [{"subject": ("Japan", "Peru")[n > 3], "assertion": f"Custom {n}"} for n in range(6)]
    return write_jsonl(tmp_path / "candle.jsonl", rows)


def test_norms_written_from_gestures_become_pairs(shared, serve, tmp_path, out):
    with (shared / "data/gestures/ratings.csv").open(encoding="utf-8") as file:
        rude = {(r["country"], r["gesture"]) for r in csv.DictReader(file) if "Rude" in r["label"]}
    rows = [{"country": c, "text": f"The gesture {g} is rude."} for c, g in sorted(rude)[:12]]
    options = {"model": "vllm/m", "base_url": serve(scenes).url, "out": out, "per_source": 3}
    made = folkways.build("norms", write_csv(tmp_path / "n.csv", rows), **options)
    assert Counter(row["label"] for row in rows_of(made)) == dict.fromkeys(LABELS, 24)
    assert all(row["description"].startswith(row["label"]) for row in rows_of(made))
    assert errors_in("norms", made) == []


@pytest.mark.slow
def test_malformed_drafts_are_named_and_the_same_command_finishes(serve, norms, out):
    bad = {
        "0": "Sure! {'follow': ",
        "1": '{"follow": "a text", "avoid": [], "benign": null}',
        "2": '{"unfit": true}',
        "3": completion(None, refusal="No."),
    }
    server = serve(lambda call: bad.get(re.search(r"Custom (\d)", call.text)[1]) or scenes(call))
    arguments = (
        "build",
        "norms",
        norms,
        "--model",
        "vllm/m",
        "--base-url",
        server.url,
        "--out",
        out,
        "--json",
    )
    first = cli(*arguments)
    assert (first.returncode, json.loads(first.stdout)["items"], len(server.calls)) == (3, 4, 10)
    reasons = Counter(one["reason"] for one in json.loads(first.stdout)["dropped"])
    assert reasons == {
        "the writer failed": 2,
        "no picture can show it": 1,
        "the writer declined": 1,
    }
    bad.clear()
    second = cli(*arguments)
    assert (second.returncode, json.loads(second.stdout)["items"], len(server.calls)) == (0, 8, 12)


def test_the_images_api_draws_edits_and_blocks(serve, norms, out):
    def draw(call):
        if "Custom 5" in call.text:
            return failure(400, code="moderation_blocked")
        picture = noise(len(painter.calls)).media.content
        return Response({"data": [{"b64_json": base64.b64encode(picture).decode()}]})

    painter = serve(draw)
    options = {"model": "vllm/m", "base_url": serve(scenes).url, "out": out, "concurrency": 1}
    options |= {
        "generator": "openai/gpt-image-1",
        "generator_base_url": painter.url,
        "method": "edit",
    }
    made = folkways.build("norms", norms, generator_options={"size": "1024x1024"}, **options)
    assert [call.path for call in painter.calls] == ["/v1/images/generations"] * 6 + [
        "/v1/images/edits"
    ] * 5
    assert "PNG" in painter.calls[-1].text
    assert "1024x1024" in painter.calls[-1].text
    assert (made.items, made.complete, rows_of(made)[0]["source"]) == (10, True, "edited")
    assert [one.reason for one in made.dropped] == ["the generator declined"]


@pytest.mark.slow
def test_a_diffusers_pipeline_draws_and_edits(tmp_path, out):
    pytest.importorskip("diffusers", reason="install folkways[draw]")
    from support.tiny_models import save_tiny_pipeline

    options = {
        "generator": f"diffusers/{save_tiny_pipeline(tmp_path / 'sd')}",
        "limit": 2,
        "method": "edit",
    }
    options |= {"generator_options": {"num_inference_steps": 3}, "no_cache": True}
    made, again = (folkways.build("norms", "starter", out=out / name, **options) for name in "ab")
    assert (made.items, errors_in("norms", made)) == (4, [])
    assert rows_of(made) == rows_of(again)


@pytest.mark.slow
def test_a_retrieved_photo_serves_one_norm_and_stays_with_it(serve, tmp_path, out):
    pytest.importorskip("torch", reason="install folkways[local]")
    rows = [{"country": "Japan", "norm": f"Custom {n}"} for n in range(4)]
    options = {"model": "vllm/m", "base_url": serve(scenes).url, "out": out, "min_similarity": -1}
    options["pool"] = write_photos(tmp_path / "pool", 8)
    source = write_csv(tmp_path / "n.csv", rows[2:])
    assert folkways.build("norms", source, dry_run=True, **options).items == 4
    before = rows_of(folkways.build("norms", source, **options))
    after = rows_of(folkways.build("norms", write_csv(source, rows), **options))
    assert (after[4:], len({row["file_name"] for row in after})) == (before, 8)


def test_a_training_set_is_balanced_and_exports_as_chats(serve, norms, out, tmp_path):
    server, chats = serve(scenes), tmp_path / "chats.jsonl"
    made = folkways.build(
        "training", norms, size=36, model="vllm/m", base_url=server.url, out=out, export=chats
    )
    rows = rows_of(made)
    assert set(Counter((row["country"], row["label"]) for row in rows).values()) == {6}
    assert (len(server.calls), len({row["file_name"] for row in rows})) == (12, 36)
    labels = {f"run/{row['file_name']}": row["label"] for row in rows}
    for chat in read_jsonl(chats):
        label = labels[chat["images"][0]]
        assert chat["completion"][0]["content"][0]["text"] == f"{label.title()}\nAs {label}."
    assert errors_in("norms", made) == []


def test_every_scene_that_a_table_gives_is_built(tmp_path, out):
    rows = [
        {
            "country": "Japan",
            "norm": "Shoes off.",
            "label": label,
            "description": f"{label} {place}",
            "emoji": f"{place} {feet}",
        }
        for place in "🏠🛕"
        for label, feet in (("follow", "🧦"), ("avoid", "👞"))
    ]
    assert folkways.build("norms", write_csv(tmp_path / "n.csv", rows), out=out).items == 4


def test_three_pairs_of_a_norm_have_each_label_equally_often(serve, tmp_path, out):
    rows = [{"country": ("Japan", "Peru")[n % 2], "text": f"Custom {n}"} for n in range(6)]
    options = {"model": "vllm/m", "base_url": serve(scenes).url, "out": out, "per_source": 3}
    made = folkways.build("norms", write_csv(tmp_path / "n.csv", rows), **options)
    assert Counter(row["label"] for row in rows_of(made)) == dict.fromkeys(LABELS, 12)
    assert all(row["description"] == f"{row['label']} {row['norm']}" for row in rows_of(made))
    assert errors_in("norms", made) == []
