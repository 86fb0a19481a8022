import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from support.data import cli, make_data, png, write_csv
from support.inspecting import inspect_eval, whole_completion
from support.server import rightly
from support.studies import Visitor, served

EXAMPLES = Path(__file__).parents[1] / "examples"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    """The folder that the example plugin is installed in."""
    site = tmp_path_factory.mktemp("site")
    install = ("-m", "pip", "install", "--quiet", "--no-deps", "--target", site)
    subprocess.run([sys.executable, *install, EXAMPLES / "plugin"], check=True)
    return site


@pytest.fixture
def folkways(plugin, tmp_path, monkeypatch):
    """Runs a command line beside the plugin, and returns what it prints with --json."""
    monkeypatch.setenv("PYTHONPATH", str(plugin), prepend=os.pathsep)

    def run(words):
        done = cli(*words.split(), "--json", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def built(folkways, tmp_path):
    """Builds the set `draft`, from four red pictures of Japan and four dark ones of Peru."""
    for country, reds in (("Japan", range(200, 240, 10)), ("Peru", range(0, 40, 10))):
        (tmp_path / "photos" / country).mkdir(parents=True)
        for red in reds:
            (tmp_path / "photos" / country / f"{red}.png").write_bytes(png(red, (64, 64)))
    return folkways("build origin photos --out draft --max-side 32 --size 5")


def test_a_task_and_a_model_in_a_package_of_their_own(folkways, tmp_path):
    rows = []
    for red in range(0, 240, 6):
        (tmp_path / f"{red}.png").write_bytes(png(red))
        country, decoy = ("Japan", "Peru") if red > 120 else ("Peru", "Japan")
        rows.append({"image": f"{red}.png", "country": country, "decoy": decoy})
    write_csv(tmp_path / "t.csv", rows)

    good, poor = (
        folkways(f"run origin t.csv --model colour/{n} --out {n} --condition all")
        for n in (120, 255)
    )
    peru, japan = (
        next(m for m in poor["metrics"] if m["slice"] == {"country": c}) for c in ("Peru", "Japan")
    )
    assert (good["metrics"][0]["value"], peru["value"], japan["value"]) == (1, 1, 0)
    assert 0 < japan["high"] < peru["low"] < 1
    assert folkways("run origin t.csv --model colour/120 --out 120 --dry-run")["cached"] == 40
    assert folkways("compare 255 120")["differences"][0]["value"] == pytest.approx(19 / 40)
    folkways("report 120 255 --out both.html")
    assert "Where a picture is from" in (tmp_path / "both.html").read_text()
    _, _, without_plugin = os.environ["PYTHONPATH"].partition(os.pathsep)
    environment = os.environ | {"PYTHONPATH": without_plugin}
    later = cli("report", "120", "255", "--out", "later.html", cwd=tmp_path, env=environment)
    assert later.returncode == 0


def test_the_plugin_is_built_rated_run_compared_and_reported(folkways, built, tmp_path):
    assert built["cultures"] == {"Japan": 4, "Peru": 4}
    assert (built["recipe"]["max_side"], built["recipe"]["size"]) == (32, None)

    folkways("rate new study --task origin --data draft")
    with served(tmp_path / "study") as site:
        for _ in range(3):
            rater = Visitor(site, culture="Kenya")
            for _ in range(8):
                assert "Where is this picture from?" in rater.text
                shown = rater.http.get(f"{rater.link}/media/{rater.unit}/0").content
                red, _, _ = Image.open(io.BytesIO(shown)).convert("RGB").getpixel((0, 0))
                # They take the lightest picture of Peru for Japan, so it is dropped.
                assert rater.send(place="Japan" if red > 25 else "Peru").is_success
    exported = folkways("rate export study --out rated")
    assert (exported["validated"], exported["cultures"]) == (True, {"Japan": 4, "Peru": 3})

    good = folkways("run origin rated --model colour/120 --out good")
    poor = folkways("run origin rated --model colour/255 --out poor")
    assert [run["metrics"][0]["value"] for run in (good, poor)] == pytest.approx([1, 3 / 7])
    assert "not_validated" not in [warning["kind"] for warning in good["warnings"]]
    assert folkways("compare poor good")["differences"][0]["value"] == pytest.approx(4 / 7)
    folkways("report good poor --out both.html")
    assert "Where a picture is from" in (tmp_path / "both.html").read_text()


def test_a_model_is_trained_on_the_plugin(folkways, built, tmp_path):
    pytest.importorskip("peft", reason="install folkways[train]")
    from support.tiny_models import save_tiny_model

    save_tiny_model("llava", tmp_path / "base")
    trained = folkways("train draft --task origin --model hf/./base --steps 2 --out adapter")
    assert (trained["complete"], trained["history"][-1]["step"]) == (True, 2)
    assert (trained["examples"], trained["validation_examples"]) == (7, 1)
    assert (tmp_path / "adapter/adapter_model.safetensors").exists()
    assert "origin adapter" in (tmp_path / "adapter/README.md").read_text()


def test_inspect_finds_the_plugin(built, serve, tmp_path):
    pytest.importorskip("inspect_ai", reason="install folkways[inspect]")

    def respond(call):
        red, _, _ = call.pictures[0].getpixel((0, 0))
        return whole_completion("A" if red > 25 else "B")

    log = inspect_eval("origin", {"data": "draft"}, serve(respond), tmp_path)
    assert log["results"]["scores"][0]["metrics"]["accuracy"]["value"] == 7 / 8


@pytest.mark.parametrize(("respond", "code"), [(rightly, 0), (lambda call: "tea", 4)])
def test_the_release_gate(serve, tmp_path, out, respond, code):
    arguments = [
        "bash",
        EXAMPLES / "release_gate.sh",
        "vllm/m",
        serve(respond).url,
        make_data(tmp_path / "d", 60),
        out,
    ]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    assert subprocess.run(arguments, env=os.environ | {"PATH": path}).returncode == code


def test_the_notebook(tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(EXAMPLES / "first_look.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path)
    assert "| good, incomplete | accuracy | 100.0%" in notebook.cells[-1].outputs[0].text
