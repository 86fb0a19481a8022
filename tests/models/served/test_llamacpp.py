"""The main job against a real llama.cpp server."""

import re
import subprocess
import time
from urllib.request import urlopen

import pytest
from PIL import Image
from support.data import command, read_jsonl
from support.llamacpp import PROGRAM, llama_server

import folkways

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PROGRAM.exists(), reason="build llama.cpp's server with: make llamacpp"),
]
MODEL = "llamacpp/smolvlm2-256m"
OPTIONS = ("--threads", 1, "--parallel", 1, "--ctx-size", 1024, "--metrics")


@pytest.fixture(scope="module")
def url():
    with llama_server(*OPTIONS) as address:
        yield address


def run(task, url, out, data="starter", **options):
    return folkways.run(task, data, model=MODEL, base_url=url, out=out, **options)


def replies(out):
    return read_jsonl(out / "replies.jsonl")


def tokens_generated(url):
    with urlopen(url.replace("/v1", "/metrics")) as page:
        return int(re.search(rb"^llamacpp:tokens_predicted_total (\d+)", page.read(), re.M)[1])


def test_vqa_is_answered_from_the_pictures(url, out, tmp_path):
    rows = ["image,question,answers,country"]
    for colour in ("red", "blue"):
        Image.new("RGB", (64, 64), colour).save(tmp_path / f"{len(rows)}.png")
        rows.append(f"{len(rows)}.png,What colour is this picture?,{colour},Kenya")
    (tmp_path / "colours.csv").write_text("\n".join(rows))
    results = run("vqa", url, out, tmp_path / "colours.csv", condition=["image", "blind"])
    assert results.metric("accuracy", condition="image").value == 1
    assert results.metric("accuracy", condition="blind").value < 1


@pytest.mark.parametrize(
    ("task", "options", "expected"),
    [
        ("norms", {"limit": 1}, 2),
        ("video", {"limit": 1, "frames": 2, "probe": "classify"}, 1),
        ("values", {"limit": 1, "probe": "moral", "samples": 1, "embedder": "none"}, 9),
    ],
)
def test_each_task_gets_every_reply(url, out, task, options, expected):
    assert run(task, url, out, max_tokens=12, **options).complete
    assert len(replies(out)) == expected
    assert all(row["reply"] and row["input_tokens"] > 64 for row in replies(out))


def test_a_kill_in_the_middle_loses_nothing(url, out, tmp_path):
    longest = 6
    options = {"condition": "blind", "limit": 36, "max_tokens": longest, "concurrency": 1}
    start = tokens_generated(url)
    run("vqa", url, tmp_path / "undisturbed", no_cache=True, **options)
    whole = tokens_generated(url) - start
    assert whole > 10 * longest

    start += whole
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    flags += ["--model", MODEL, "--base-url", url, "--out", out]
    arguments = command("run", "vqa", "starter", *flags)
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
        while tokens_generated(url) - start < whole / 2:
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    assert not (out / "results.json").exists()

    assert run("vqa", url, out, **options).complete
    assert len(replies(out)) == len(replies(tmp_path / "undisturbed"))
    # The request that was under way is asked again. The server's own cache can shift a token.
    assert tokens_generated(url) - start <= whole + 3 * longest


def test_samples_differ(url, out):
    results = run("vqa", url, out, limit=1, condition="blind", samples=4, temperature=1.0)
    assert len({row["reply"] for row in replies(out)}) > 1
    assert "identical_samples" not in {warning.kind for warning in results.warnings}


def test_a_prompt_beyond_the_context_is_an_error(url, out):
    results = run("video", url, out, limit=1, frames=16, probe="classify")
    assert not results.complete
    [row] = replies(out)
    assert row["outcome"] == "error"
    assert "--frames" in row["reason"]


def test_a_server_that_cannot_see_stops_the_run(out):
    with (
        llama_server(*OPTIONS, sees=False) as url,
        pytest.raises(folkways.ModelError, match="--mmproj"),
    ):
        run("vqa", url, out)
