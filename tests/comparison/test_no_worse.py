import json

import numpy as np
import pytest
from scipy import stats
from support import releases, worlds
from support.data import invoke

import folkways


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    return [releases.scored(folder, model) for model in ("current", "candidate")]


def test_the_nigeria_case_exits_4_and_says_where_and_by_how_much(pair, tmp_path):
    gates = ["--no-worse", "accuracy=0.03", "--no-worse", "worst:accuracy=0.05"]
    summary = tmp_path / "summary.md"
    done = invoke("compare", *pair, *gates, "--summary", summary, "--out", tmp_path / "out")
    assert done.exit_code == 4
    headline = "candidate should not replace current: it is 42.0 points worse in Nigeria."
    assert done.stdout.splitlines()[0] == headline
    assert summary.read_text().splitlines()[0] == f"## {headline}"
    assert "--no-worse" not in summary.read_text()
    stored = json.loads((tmp_path / "out/comparison.json").read_text())
    assert [gate["verdict"] for gate in stored["gates"]] == ["passed", "failed"]
    assert stored["passed"] is False
    assert "passes in Brazil, Japan and Kenya" in stored["decision"]["standings"][0]["text"]


@pytest.mark.parametrize(
    ("gate", "verdict"),
    [
        ("Nigeria:accuracy=0.05", "failed"),
        ("ng:accuracy=0.6", "passed"),
        ("NIGERIA:accuracy=0.45", "undecided"),
        ("Kenya:accuracy=0", "passed"),
        ("refusal_rate=0.02", "passed"),
        ("worst:refusal_rate=0.01", "undecided"),
    ],
)
def test_verdicts(pair, gate, verdict):
    comparison = folkways.compare(pair, no_worse=gate)
    assert [one.verdict for one in comparison.gates] == [verdict]
    assert comparison.passed == (verdict == "passed")


def test_a_drop_is_told_first_even_where_the_gates_pass(pair):
    decision = folkways.compare(pair, no_worse={"accuracy": 0.03}).decision
    assert decision.headline == "candidate passed its gates, but is 42.0 points worse in Nigeria."
    first = decision.claims[0]
    assert (first.kind, first.cultures, first.run, first.against) == ("drop", ["Nigeria"], 2, 1)


def test_more_refusals_are_worse(tmp_path):
    items = worlds.questions(["Kenya"] * 100)
    worlds.scored(tmp_path, "vqa", items, ["boat"] * 100, "old")
    refusing = ["I can't help with that."] * 30 + ["boat"] * 70
    worlds.scored(tmp_path, "vqa", items, refusing, "new")
    old, new = tmp_path / "old", tmp_path / "new"
    assert folkways.compare([old, new], no_worse="refusal_rate=0.05").gates[0].verdict == "failed"
    assert folkways.compare([new, old], no_worse="refusal_rate=0.05").passed


def test_a_candidate_that_errs_on_its_hard_items_passes_nothing(pair, tmp_path):
    hard = [number for number in range(400) if not releases.is_right("candidate", number)]
    erring = releases.scored(tmp_path, "candidate", lacking=hard)
    for runs in ([pair[0], erring], [erring, pair[0]]):
        done = invoke("compare", *runs, "--no-worse", "accuracy=0.5", "--json")
        assert done.exit_code == 3
        assert [gate["passed"] for gate in json.loads(done.stdout)["gates"]] == [False]


def test_a_country_that_the_candidate_lacks_is_not_passed(pair, tmp_path):
    partial = releases.scored(tmp_path, "candidate", country="Kenya")
    [gate] = folkways.compare([pair[0], partial], no_worse="worst:accuracy=0.05").gates
    assert gate.verdict == "undecided"
    assert gate.reason == "nothing was scored for Brazil, Japan and Nigeria"


def test_too_little_data_is_undecided_and_says_how_much_more(tmp_path):
    runs = [releases.scored(tmp_path, "current", name, size=20) for name in ("old", "new")]
    [gate] = folkways.compare(runs, no_worse="accuracy=0.05").gates
    needed = gate.checks[0].clusters_needed
    assert gate.verdict == "undecided"
    assert "no drop was shown" in gate.reason
    assert f"it has 20 items, and needs about {needed}" in gate.reason
    more = tmp_path / "more"
    more.mkdir()
    runs = [releases.scored(more, "current", name, size=needed) for name in ("old", "new")]
    assert folkways.compare(runs, no_worse="accuracy=0.05").passed


@pytest.mark.parametrize(
    ("gate", "words"),
    [
        ("accuracy=5", "0.05"),
        ("accuracy=-0.05", "minus"),
        ("acuracy=0.05", "Did you mean"),
        ("Peru:accuracy=0.05", "Nigeria"),
        ("country_gap=0.05", "Choose from"),
        ("accuracy", "Cannot read"),
    ],
)
def test_a_bad_gate_is_refused(pair, gate, words):
    with pytest.raises(folkways.InputError, match=words):
        folkways.compare(pair, no_worse=gate)


def test_a_gate_needs_two_runs(pair):
    with pytest.raises(folkways.InputError, match="two runs"):
        folkways.compare(pair[0], no_worse="accuracy=0.05")


def test_detect_agrees_with_the_power_of_a_paired_t_test(pair):
    comparison = folkways.compare(pair, detect=0.04)
    changes = [
        releases.is_right("candidate", n) - releases.is_right("current", n) for n in range(400)
    ]
    n = comparison.clusters_needed
    shift = 0.04 * np.sqrt(n) / np.std(changes, ddof=1)
    assert stats.nct.sf(stats.t.ppf(0.975, n - 1), n - 1, shift) == pytest.approx(0.8, abs=0.01)
    assert worlds.says(comparison, f"about {n:,} independent items")


def test_a_pilot_of_equal_replies_does_not_promise_too_much(pair):
    assert folkways.compare([pair[0], pair[0]], detect=0.05).clusters_needed >= 7.85 * 0.95 / 0.05


def test_a_summary_keeps_text_as_text_and_replaces_no_one_elses_file(tmp_path):
    items = worlds.questions(["@team <b>#1 [x](y)"] * 40)
    for name, reply in (("old", "tea"), ("new", "boat")):
        worlds.scored(tmp_path, "vqa", items, [reply] * 40, name)
    runs = [tmp_path / "old", tmp_path / "new"]
    summary = tmp_path / "summary.md"
    for _ in range(2):
        folkways.compare(runs, summary=summary)
    assert r"@<!-- -->team \<b\>#<!-- -->1 \[x\](y)" in summary.read_text()
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(folkways.InputError, match="did not write"):
        folkways.compare(runs, summary=tmp_path / "README.md", overwrite=True)


def test_no_gate_passes_on_other_items(pair, tmp_path):
    items = worlds.questions([releases.COUNTRIES[number % 4] for number in range(400)])
    easy = [item for at, item in enumerate(items) if releases.is_right("candidate", at)]
    reworded = [item | {"question": "And this?"} for item in items[:7]] + items[7:]
    for name, own, words in (("easy", easy, "lacks 102 of"), ("reworded", reworded, "7 of the")):
        worlds.scored(tmp_path, "vqa", own, ["tea"] * len(own), name)
        comparison = folkways.compare([pair[0], tmp_path / name], no_worse="accuracy=0.1")
        [gate] = comparison.gates
        assert (gate.verdict, words in gate.reason) == ("undecided", True)
    assert "Of the 400 paired items, 7 differ in content" in comparison.summary[0]


def test_a_random_sample_of_the_same_data_can_pass(pair, tmp_path):
    sample = releases.scored(tmp_path, "current", "sample", limit=200)
    assert folkways.compare([pair[0], sample], no_worse="worst:accuracy=0.1").passed


def test_no_gate_passes_across_conditions(pair, tmp_path):
    items = worlds.questions([releases.COUNTRIES[number % 4] for number in range(400)])
    replies = [{"id": item["id"], "reply": "tea", "condition": "blind"} for item in items]
    worlds.scored(tmp_path, "vqa", items, replies, "blind")
    [gate] = folkways.compare([pair[0], tmp_path / "blind"], no_worse="accuracy=0.5").gates
    assert (gate.verdict, "same condition" in gate.reason) == ("undecided", True)


def test_a_command_that_fails_takes_back_an_earlier_summary(pair, tmp_path):
    summary = tmp_path / "summary.md"
    folkways.compare(pair, no_worse="Kenya:accuracy=0.05", summary=summary)
    with pytest.raises(folkways.InputError):
        folkways.compare([pair[0], tmp_path / "gone"], summary=summary)
    assert summary.read_text().startswith("## Nothing is decided")
