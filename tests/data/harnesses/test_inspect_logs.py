"""Inspect itself writes these logs."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import polars as pl
import pytest
from support.data import read_json, read_jsonl
from support.inspecting import inspect_eval, whole_completion
from support.logs import QUIZ, WRITTEN, column, scored

import folkways
from folkways.core.errors import InputError
from folkways.data.harnesses import archive

pytest.importorskip("inspect_ai", reason="install folkways[inspect]")
pytestmark = pytest.mark.slow

FINISHES = ["stop", "length", "blocked", "error", "stop", "stop"]


def respond(messages, *_):
    from inspect_ai.model import ContentReasoning, ContentText, ModelOutput, ModelUsage

    prompt = messages[-1].text
    if "sash" in prompt:
        raise RuntimeError("overloaded")
    content = [ContentReasoning(reasoning="C, maybe"), ContentText(text="A")]
    ended = (
        "max_tokens" if "skewers" in prompt else "content_filter" if "gele" in prompt else "stop"
    )
    output = ModelOutput.from_content("tiny", content, stop_reason=ended)
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


@pytest.fixture
def write_log(tmp_path, monkeypatch):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import MemoryDataset, Sample
    from inspect_ai.model import get_model
    from inspect_ai.solver import multiple_choice

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def write(change=lambda dataset: None, **options):
        rows = QUIZ.iter_rows(named=True)
        dataset = MemoryDataset(
            [Sample(r["question"], [r["A"], r["B"], r["C"]], r["answer"]) for r in rows]
        )
        change(dataset)
        [log] = eval(
            Task(dataset, solver=multiple_choice()),
            model=get_model("mockllm/tiny", custom_outputs=respond),
            log_dir=str(tmp_path / "logs"),
            display="none",
            fail_on_error=False,
            **options,
        )
        return Path(log.location)

    return write


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_epochs_endings_and_the_model_are_kept(log_format, write_log, tmp_path):
    log = write_log(log_format=log_format, epochs=2)
    rows = scored(tmp_path, QUIZ.with_columns(id=pl.int_range(6)), log)
    assert column(rows, "sample") == [0, 1] * 6
    assert column(rows[::2], "finish") == FINISHES
    assert (rows[0]["reply"], rows[0]["score"]) == ("A", 1)
    assert read_json(tmp_path / "scored" / "run.json")["model"]["spec"] == "mockllm/tiny"


def test_a_partial_log_is_not_off_by_one(write_log, tmp_path):
    rows = scored(tmp_path, QUIZ.with_columns(id=pl.int_range(6)), write_log(limit=2))
    assert column(rows, "finish") == ["stop", "length", *["error"] * 4]


def test_shuffled_samples_are_found_and_shuffled_choices_refused(write_log, tmp_path):
    log = write_log(lambda dataset: dataset.shuffle(1))
    assert column(scored(tmp_path, QUIZ.drop("id"), log), "finish") == FINISHES
    with pytest.raises(InputError, match="options in another order"):
        scored(tmp_path, QUIZ, write_log(lambda dataset: dataset.shuffle_choices(1)))


def test_a_log_is_read_without_inspect(write_log, tmp_path):
    blocked = "import sys; sys.modules.update(inspect_ai=None, zstandard=None, zipfile_zstd=None)"
    command = [sys.executable, "-c", f"{blocked}; from folkways.cli.app import main; main()"]
    command += ["score", "choice", WRITTEN / "quiz.csv", "--replies", write_log()]
    subprocess.run([*command, "--out", tmp_path / "run"], check=False, timeout=100)
    assert column(read_jsonl(tmp_path / "run" / "replies.jsonl"), "finish") == FINISHES


def test_the_log_of_a_killed_run_of_an_older_inspect(write_log, tmp_path):
    killed = tmp_path / "killed.eval"
    with zipfile.ZipFile(write_log()) as whole, zipfile.ZipFile(killed, "w") as part:
        for name in ("_journal/start.json", "samples/2_epoch_1.json"):
            part.writestr(name, whole.read(name), zipfile.ZIP_DEFLATED)
    assert column(scored(tmp_path, QUIZ, killed), "finish") == ["error", "length", *["error"] * 4]


def test_a_damaged_empty_or_huge_log_is_refused(write_log, tmp_path, monkeypatch):
    packed = write_log()
    text = write_log(log_format="json")
    data = packed.read_bytes()
    at = data.index(b"samples/") + 200
    damaged = {
        "cut.eval": data[:-200],
        "changed.eval": data[:at] + bytes(20) + data[at + 20 :],
        "cut.json": text.read_bytes()[:-200],
        "odd.json": json.dumps(read_json(text) | {"samples": [{"id": 1}]}).encode(),
    }
    for name, content in damaged.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match="this Inspect log cannot be read"):
            scored(tmp_path, QUIZ, tmp_path / name)
    with pytest.raises(InputError, match="holds no samples"):
        scored(tmp_path, QUIZ, write_log(log_samples=False))
    monkeypatch.setattr(archive, "MAX_EXPANDED_BYTES", 10)
    monkeypatch.setattr(archive, "MAX_EXPANSION", 1)
    with pytest.raises(InputError, match="expands beyond the limit"):
        scored(tmp_path, QUIZ, packed)


@pytest.mark.parametrize(
    ("task", "asked", "replies"),
    [
        ("choice", {"rotate_options": True, "option_labels": "numbers"}, ["1", "2", "3"]),
        ("vqa", {"condition": "all", "samples": 2, "temperature": 1}, ["sushi", "tea"]),
        ("norms", {"condition": "all"}, ["Follow", "Avoid"]),
    ],
)
def test_a_log_of_our_task_gives_the_figures_of_a_run(task, asked, replies, serve, tmp_path, out):
    server = serve(lambda call: whole_completion(replies[sum(call.text.encode()) % len(replies)]))
    options = {"model": "vllm/m", "base_url": server.url, "limit": 4}
    ours = folkways.run(task, "starter", out=out, **options, **asked)
    inspect_eval(task, {"limit": 4, **asked}, server, tmp_path)
    log = next((tmp_path / "logs").glob("*.json"))
    theirs = folkways.score(task, "starter", replies=log, limit=4, out=tmp_path / "scored")
    assert theirs.metrics == ours.metrics
    with pytest.raises(InputError, match=f"a log of the task {task}"):
        folkways.score("video", "starter", replies=log, out=tmp_path / "other")
