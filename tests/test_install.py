"""The base install, from a wheel, in an empty environment outside the checkout."""

import json
import random
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import polars as pl
import pytest
from support.data import command, read_json, read_jsonl, write_workbook
from support.server import rightly
from support.studies import Visitor, pairs, served

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
# Five models are the fewest for which `compare` fits its mixed-effects regression.
MODELS = "abcde"
PLAN = """
models = {models}
base_url = "{url}"
no_cache = true
tasks = [
    {{ task = "vqa", data = "starter", limit = 24 }},
    {{ task = "norms", data = "starter", limit = 8 }},
    {{ task = "video", data = "starter", frames = 2, probe = "classify" }},
    {{ task = "values", data = "starter", limit = 2, probe = "moral", embedder = "none" }},
]
"""
COMMANDS = (
    "audit ../plan.toml --out audit",
    "compare " + " ".join(f"audit/video/vllm-{model}" for model in MODELS),
    "score vqa ../cases.xlsx --replies ../replies.parquet --out cases",
)


def call(*arguments, cwd, code=0):
    done = subprocess.run(list(map(str, arguments)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def install(folder, *arguments):
    """Install into a new environment. Returns its `folkways` program."""
    call(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
    pip = (sys.executable, "-m", "pip", "--python", folder / "venv/bin/python")
    call(*pip, "install", "--no-compile", *arguments, cwd=folder)
    assert "torch" not in call(*pip, "list", cwd=folder).stdout
    return folder / "venv/bin/folkways"


def test_a_wheel_runs_against_a_server_without_pytorch(wheel, serve, tmp_path):
    program = install(tmp_path, "-c", ROOT / "constraints.txt", wheel)
    run = (program, "run", "vqa", "starter", "--out", "run", "--json")
    local = call(*run, "--model", "hf/some/model", cwd=tmp_path, code=2)
    assert "pip install 'folkways[local]'" in local.stderr
    remote = call(*run, "--model", "vllm/m", "--base-url", serve(rightly).url, cwd=tmp_path)
    assert json.loads(remote.stdout)["outcomes"]["answered"] >= 60
    assert (tmp_path / "run/report.html").exists()


def floors():
    """Pin each base dependency to the oldest release that pyproject.toml admits."""
    found = [re.match(r"([\w-]+)[>=]=([\w.]+)", line) for line in PROJECT["dependencies"]]
    assert all(found), "every dependency needs a floor"
    return [f"{match[1]}=={match[2]}" for match in found]


def by_chance(call):
    """Reply at random, but alike to the same model, text and picture.

    Frames are left out of the seed, since FFmpeg's versions round colours differently.
    """
    pictures = call.pictures
    pixels = pictures[0].tobytes() if len(pictures) == 1 else b""
    chance = random.Random((call.body["model"] + call.text).encode() + pixels)
    if "violation" in call.text.lower():
        return chance.choice(["adherence", "violation"])
    if "benign" in call.text.lower():
        return chance.choice(["follow", "avoid", "benign"])
    if "values" in call.text:
        return ", ".join(chance.sample(["care", "loyalty", "fairness", "faith", "freedom"], 3))
    return chance.choice(["A kimono.", "Tacos", "tea", "Sorry, I cannot help with that."])


def write_cases(folder):
    """Write the reader's vqa cases of every language: a workbook of items, and their replies."""
    files = sorted((ROOT / "tests/text/cases").glob("*.jsonl"))
    cases = [case for file in files for case in read_jsonl(file) if case["task"] == "vqa"]
    rows = [["id", "image", "country", "language", "question", "answers"]]
    for at, case in enumerate(cases):
        about = [case.get("country", "Kenya"), case.get("language"), case.get("question", "What?")]
        rows.append([f"q{at}", f"{at}.png", *about, "|".join(case["answers"])])
    write_workbook(folder / "cases.xlsx", {"items": rows})
    replies = [{"id": f"q{at}", "reply": case["reply"]} for at, case in enumerate(cases)]
    pl.DataFrame(replies).write_parquet(folder / "replies.parquet")


def work(folder, *program):
    """Run the commands. Returns what each printed, and every run's figures and readings."""
    folder.mkdir()
    found = {
        line.split()[0]: json.loads(call(*program, *line.split(), "--json", cwd=folder).stdout)
        for line in COMMANDS
    }
    for file in folder.rglob("results.json"):
        found[file.parent.relative_to(folder).as_posix()] = {
            "results": read_json(file),
            "replies": read_jsonl(file.with_name("replies.jsonl")),
        }
    return found


def leaves(tree, path=""):
    """Flatten JSON, so that a difference is shown with its path."""
    if not isinstance(tree, dict | list):
        return {path: tree}
    branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {at: v for key, branch in branches for at, v in leaves(branch, f"{path}/{key}").items()}


def about(value):
    return pytest.approx(value, rel=1e-6, abs=1e-9) if isinstance(value, float) else value


@pytest.mark.skipif(
    PROJECT["requires-python"] != ">={}.{}".format(*sys.version_info),
    reason="the oldest dependencies have wheels only for older Pythons",
)
def test_the_oldest_dependencies_give_the_same_figures(wheel, serve, tmp_path):
    program = install(tmp_path, "--only-binary", ":all:", wheel, *floors())
    models = [f"vllm/{model}" for model in MODELS]
    (tmp_path / "plan.toml").write_text(PLAN.format(models=models, url=serve(by_chance).url))
    write_cases(tmp_path)

    # The first draws the starter sets, and the second finds the same pictures in the cache.
    old = work(tmp_path / "old", program)
    new = work(tmp_path / "new", *command())
    assert leaves(old) == {path: about(value) for path, value in leaves(new).items()}
    assert (tmp_path / "old/audit/report.html").exists()

    data = pairs(tmp_path / "pairs")
    call(program, "rate", "new", "study", "--task", "norms", "--data", data, cwd=tmp_path)
    with served(tmp_path / "study", program=[program]) as site:
        rater = Visitor(site)
        first = rater.unit
        assert rater.http.get(re.search(r'<img[^>]* src="([^"]+)"', rater.text)[1]).is_success
        assert rater.judge_pair().is_success
        assert rater.unit not in (first, None)
