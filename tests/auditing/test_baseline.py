import json

import pytest
from support import releases
from support.data import invoke, make_data
from support.server import failure

import folkways

PLAN = """
baseline = "current"
no_worse = {{ "worst:accuracy" = 0.05 }}
fail_under = {{ accuracy = 0.68 }}
base_url = "{url}"
no_media = true
models = [
    {{ name = "candidate", model = "vllm/candidate" }},
    {{ name = "current", model = "vllm/v1" }},
]
tasks = [{{ task = "vqa", data = "data/questions.csv" }}]
"""


def respond(call):
    is_right = releases.is_right(call.body["model"], call.number)
    return f"thing{call.number}" if is_right else "boat"


@pytest.fixture
def plan(serve, tmp_path):
    def write(respond=respond, top=""):
        make_data(tmp_path / "data", 400, releases.country_of)
        server = serve(respond)
        path = tmp_path / "plan.toml"
        path.write_text(top + PLAN.format(url=server.url))
        return path, server

    return write


def test_the_nigeria_case(plan, out, tmp_path):
    path, _ = plan(top='summary = "decision.md"')
    done = invoke("audit", path, "--out", out)
    assert done.exit_code == 4
    headline = "candidate should not replace current: it is 42.0 points worse in Nigeria."
    assert done.stdout.startswith(headline)
    assert headline in (tmp_path / "decision.md").read_text()
    assert headline in (out / "report.html").read_text()
    candidate, current = json.loads((out / "audit.json").read_text())["runs"]
    assert [gate["verdict"] for gate in candidate["gates"]] == ["passed", "failed"]
    assert current["gates"] == []
    assert "| current |" in (out / "tables/ranks.md").read_text()
    page = folkways.report([out / "vqa/candidate", out / "vqa/current"], out=tmp_path / "r.html")
    assert headline in page.read_text()


def test_it_stops_early_against_the_baseline(plan, out):
    path, server = plan()
    path.write_text(path.read_text().replace("0.68", "0.4"))
    audit = folkways.audit(path, out=out, stop_early=True)
    candidate, current = audit.runs
    assert (candidate.stopped_early, current.stopped_early) == (True, False)
    assert [gate.verdict for gate in candidate.gates] == ["passed", "failed"]
    assert len(server.calls) == 400 + candidate.items <= 600
    assert "worse in Nigeria" in audit.decision.headline
    assert not (out / "tables/vqa-2-accuracy.md").exists()


def test_an_incomplete_baseline_passes_no_candidate(plan, out):
    def erring(call):
        is_lost = call.body["model"] == "v1" and call.number == 77
        return failure(400) if is_lost else f"thing{call.number}"

    path, _ = plan(erring)
    audit = folkways.audit(path, out=out)
    assert audit.runs[0].gates[1].verdict == "undecided"
    assert [standing.verdict for standing in audit.decision.standings] == ["incomplete"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('baseline = "current"', 'baseline = "curent"', "Did you mean 'current'"),
        ('baseline = "current"', "", "no_worse needs baseline"),
        ("worst:accuracy", "Peru:accuracy", "Unknown culture"),
        ("worst:accuracy", "macro_f1", "Unknown metric"),
        ('task = "vqa"', 'task = "vqa", baseline = "current"', "top of the plan"),
    ],
)
def test_a_bad_plan_is_refused_before_any_request(plan, out, old, new, words):
    path, server = plan()
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(folkways.InputError, match=words):
        folkways.audit(path, out=out)
    assert not server.calls


def test_a_model_that_dies_is_named_in_the_summary(plan, out, tmp_path):
    def dying(call):
        is_dead = call.body["model"] == "candidate" and call.number > 50
        return failure(401) if is_dead else respond(call)

    path, _ = plan(dying)
    with pytest.raises(folkways.FolkwaysError):
        folkways.audit(path, out=out, summary=tmp_path / "decision.md")
    assert "candidate has no run on vqa" in (tmp_path / "decision.md").read_text()
