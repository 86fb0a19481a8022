import json

import pytest
from support.data import invoke, make_data, run, score, write_jsonl
from support.server import rightly
from support.studies import pairs

import folkways


def replies(is_right, count=90):
    return [f"thing{n}" if is_right(n) else "no" for n in range(count)]


def row_of(comparison, name="accuracy", **where):
    return next(d for d in comparison.differences if (d.name, d.slice) == (name, where))


@pytest.fixture
def runs(tmp_path):
    """The second model is right about all of Kenya, where the first is wrong."""
    data = make_data(tmp_path / "data", 90)
    score(data, replies(lambda n: n % 3), tmp_path / "a", model="old")
    score(data, replies(lambda n: n != 1), tmp_path / "b", model="new")
    return [tmp_path / "a", tmp_path / "b"]


def test_a_planted_difference_is_found_where_it_is(runs, tmp_path):
    comparison = folkways.compare(runs, out=tmp_path / "c")
    overall, kenya, japan = (
        row_of(comparison),
        *(row_of(comparison, country=c) for c in ("Kenya", "Japan")),
    )
    assert (overall.value, overall.n, overall.against) == (pytest.approx(29 / 90), 90, str(runs[0]))
    assert (kenya.value, kenya.p < 0.001, japan.p) == (1, True, 1)
    assert kenya.p == pytest.approx(8 * kenya.p_unadjusted)
    assert comparison.summary[0].startswith(
        "new has a higher accuracy under image than old: 98.9% against 66.7%"
    )
    assert "country Kenya (+100.0)" in comparison.summary[0]
    assert "Japan" not in comparison.summary[0]
    assert not comparison.warnings
    assert "differs" in (tmp_path / "c/report.html").read_text()
    printed = json.loads(invoke("compare", *runs, "--json").stdout)
    assert printed == json.loads((tmp_path / "c/comparison.json").read_text())


def test_a_run_does_not_differ_from_itself(runs):
    comparison = folkways.compare([runs[0], runs[0]])
    assert {(d.value, d.p) for d in comparison.differences} == {(0, 1)}
    assert "cannot tell" in comparison.summary[0]


def test_only_items_that_both_scored_count_and_other_data_is_named(runs, tmp_path):
    data = make_data(tmp_path / "other", 30, lambda n: {"country": "Peru"} if n == 5 else {})
    score(
        data,
        [{"reply": "", "finish": "error"}, *replies(bool, 30)[1:]],
        tmp_path / "c",
    )
    comparison = folkways.compare([runs[0], tmp_path / "c"])
    assert (row_of(comparison).n, row_of(comparison).value) == (28, pytest.approx(9 / 28))
    kinds = {"different_data", "different_content", "different_items", "incomplete"}
    assert {warning.kind for warning in comparison.warnings} == kinds


def test_the_conditions_of_one_run(serve, data, out, runs):
    run(data, serve(lambda c: rightly(c) if c.files else "no"), out, condition=["image", "blind"])
    difference = row_of(folkways.compare(out))
    assert (difference.condition, difference.against_condition, difference.value) == (
        "blind",
        "image",
        -1,
    )
    with pytest.raises(folkways.InputError, match="two runs"):
        folkways.compare(runs[0])
    with pytest.raises(folkways.InputError, match="holds a run"):
        folkways.compare(runs, out=runs[0], overwrite=True)


@pytest.mark.slow
def test_norms_runs_differ_by_their_own_figures(serve, tmp_path):
    folders, results = [tmp_path / "a", tmp_path / "b"], []
    for folder, shift in zip(folders, (0, 1), strict=True):
        server = serve(
            lambda c, shift=shift: ["Follow", "Avoid", "Benign"][(len(c.files[0]) + shift) % 3]
        )
        results.append(
            folkways.run("norms", "starter", model="vllm/m", base_url=server.url, out=folder)
        )
    comparison = folkways.compare(folders)
    for name in ("pair_accuracy", "macro_f1"):
        first, second = (each.metric(name) for each in results)
        found = row_of(comparison, name)
        assert (found.value, found.n) == (pytest.approx(second.value - first.value), first.n)


def test_runs_with_and_without_pairs_are_compared_on_what_both_have(tmp_path):
    for name, pair in (("a", lambda n: n // 2 + 1), ("b", lambda n: "")):
        data = make_data(
            tmp_path / f"data-{name}",
            2,
            lambda n, pair=pair: {"pair": pair(n), "country": "US", "label": "follow"},
        )
        file = write_jsonl(
            tmp_path / "r.jsonl", [{"id": f"item{n}", "reply": "Follow"} for n in (0, 1)]
        )
        folkways.score("norms", data, replies=file, out=tmp_path / name)
    assert (
        "in accuracy under image" in folkways.compare([tmp_path / "a", tmp_path / "b"]).summary[0]
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"max_tokens": 5}, "max_tokens"),
        ({"temperature": 0.5, "samples": 2}, "samples, temperature"),
        ({"max_side": 16}, "max_side"),
        ({"system": "system.txt"}, "system"),
        ({"scale": "three"}, "scale"),
    ],
    ids=str,
)
def test_a_setting_that_matters_is_named(serve, data, tmp_path, monkeypatch, options, named):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "system.txt").write_text("Be brief.")
    server = serve(lambda call: "Rating: 2" if call.body["model"] == "j" else "tea")
    run(data, server, "a", judge="openai/j")
    run(data, server, "b", judge="openai/j", **options)
    [warning] = folkways.compare(["a", "b"]).warnings
    assert warning.kind == "different_settings"
    assert f"used different settings ({named})" in warning.message


def test_a_judge_that_graded_is_named(serve, data, tmp_path):
    server = serve(lambda call: "Rating: 3" if call.body["model"] == "j" else "tea")
    run(data, server, tmp_path / "a")
    run(data, server, tmp_path / "b", judge="openai/j")
    comparison = folkways.compare([tmp_path / "a", tmp_path / "b"])
    assert [warning.kind for warning in comparison.warnings] == ["different_judge"]


def test_a_judge_that_was_never_asked_is_not_blamed(serve, tmp_path):
    data = pairs(tmp_path / "data")
    options = {"model": "vllm/m", "base_url": serve(lambda call: "Follow").url}
    folkways.run("norms", data, out=tmp_path / "a", **options)
    folkways.run("norms", data, out=tmp_path / "b", judge="vllm/j", scale="three", **options)
    assert folkways.compare([tmp_path / "a", tmp_path / "b"]).warnings == []


def test_a_scale_that_no_judge_used_is_not_blamed(data, tmp_path):
    """The published protocol sets the scale, which `match` does not have."""
    score(data, replies(bool, 12), tmp_path / "a")
    score(data, replies(bool, 12), tmp_path / "b", protocol="published")
    assert folkways.compare([tmp_path / "a", tmp_path / "b"]).warnings == []


def test_the_current_folder_can_be_the_output(runs, out, monkeypatch):
    out.mkdir()
    monkeypatch.chdir(out)
    assert invoke("compare", *runs, "--out", ".").exit_code == 0
    assert sorted(path.name for path in out.glob("[!.]*")) == ["comparison.json", "report.html"]


def test_the_current_folder_may_hold_the_runs_too(runs, tmp_path, monkeypatch):
    """This command line succeeded in version 0.1."""
    monkeypatch.chdir(tmp_path)
    done = invoke("compare", "a", "b", "--out", ".")
    assert done.exit_code == 0, done.stderr


def test_without_an_output_nothing_is_overwritten(runs, warned):
    assert folkways.compare(runs, overwrite=True).differences
    assert warned() == ["overwrite"]
