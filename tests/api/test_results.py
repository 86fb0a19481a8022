"""Results in Python: their figures, tables and displays, and what takes them."""

import copy
import datetime
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.data import make_data, read_json, run
from support.server import failure, rightly

import folkways
from folkways import InputError, Results

ITEMS = 24
HOSTILE = "<script>alert(1)</script>"


@pytest.fixture
def frame(tmp_path, monkeypatch):
    path = make_data(tmp_path / "work", ITEMS)
    monkeypatch.chdir(path.parent)
    more = {
        "country": ["Nigeria", "Japan", "Côte d'Ivoire"] * 8,
        "year": [2020, 2021, None, 2020] * 6,
        "Age Group": ["Young adult", "Old"] * 12,
        "urban": [True, False] * 12,
        "day": pd.to_datetime(["2020-01-02", "2020-01-03"] * 12),
        "value": ["1.1", "1.10"] * 12,
        "slice_value": "x",
        "model": "phone",
    }
    return pd.read_csv(path).assign(**more)


def score(frame, out="out", right=18, given=ITEMS, **options):
    texts = [f"thing{at}" if at < right else "tea" for at in range(ITEMS)]
    replies = pd.DataFrame({"id": frame["id"], "reply": texts}).head(given)
    return folkways.score("vqa", frame, replies=replies, out=out, **options)


@pytest.fixture
def results(frame):
    by = ["country*year", "Age Group", "urban", "day", "value", "slice_value"]
    return score(frame, by=by, model="m")


@pytest.fixture
def plan(frame, serve):
    return {
        "base-url": serve(rightly).url,
        "models": ("openai/a", {"model": "openai/b"}),
        "tasks": [{"task": "vqa", "data": frame, "by": "model"}],
    }


def test_a_figure_by_the_users_own_values(results):
    for given, stored in [
        ({"year": 2020, "country": "NG"}, {"country": "Nigeria", "year": "2020"}),
        ({"year": np.float64(2021)}, {"year": "2021"}),
        ({"year": None}, {"year": "(blank)"}),
        ({"year": pd.NA}, {"year": "(blank)"}),
        ({"Country": " 日本 "}, {"country": "Japan"}),
        ({"Age Group": "young  ADULT"}, {"age_group": "Young adult"}),
        ({"urban": np.False_}, {"urban": "false"}),
        ({"day": datetime.date(2020, 1, 3)}, {"day": "2020-01-03"}),
        ({"day": pd.Timestamp("2020-01-03")}, {"day": "2020-01-03"}),
        ({"value": "1.10"}, {"value": "1.10"}),
    ]:
        assert results.metric("Accuracy", **given).slice == stored


def test_a_language_by_its_name_or_its_code(frame):
    results = score(frame.assign(language=["es", "Japanese", "zh-CN"] * 8), by="language")
    for given, stored in [("Spanish", "es"), ("ja", "Japanese"), ("chinese", "zh-CN")]:
        assert results.metric("accuracy", language=given).slice == {"language": stored}
    for other in ("zh-TW", "Traditional Chinese", "French"):
        with pytest.raises(KeyError, match="There is no language"):
            results.metric("accuracy", language=other)


def test_a_missing_figure_lists_the_choices(results):
    for arguments, where, words in [
        (["acc"], {}, "Choose from: accuracy"),
        (["accuracy", "blind"], {}, "Choose from: image"),
        (["accuracy", None, "why"], {}, "no probe of accuracy 'why'"),
        (["accuracy"], {"year": 1999}, "2020, 2021"),
        (["accuracy"], {"country": "Niger"}, "Nigeria"),
        (["accuracy"], {"urban": 1}, "false, true"),
        (["accuracy"], {"value": 1.1}, "may be any of: 1.1, 1.10"),
        (["accuracy"], {"model": "phone"}, 'by="model"'),
        (["accuracy"], {"facet": "food", "year": 2020}, 'by="facet*year"'),
        (["accuracy"], {"year": 2020, "Year": 2021}, "named twice"),
        (["country_gap"], {"year": 2020}, "has no slices"),
    ]:
        with pytest.raises(KeyError) as error:
            results.metric(*arguments, **where)
        assert words in error.value.args[0]


def test_the_table_of_metrics(results):
    table = results.to_polars()
    assert table["value"].to_list() == [row.value for row in results.metrics]
    assert set(table["slice_slice_value"]) == {None, "1.1", "1.10"}
    assert set(table["slice_value"]) == {None, "x"}
    crossed = table.filter(name="accuracy", condition="image", by="country*year")
    assert crossed["n"].sum() == ITEMS
    for row in crossed.to_dicts():
        found = results.metric("accuracy", country=row["country"], year=row["year"])
        assert found.value == row["value"]
    pd.testing.assert_frame_equal(results.to_pandas(), table.to_pandas())


def test_an_unknown_table_and_no_pandas(results, monkeypatch):
    with pytest.raises(InputError, match="Choose from: metrics, replies"):
        results.to_pandas("differences")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(InputError, match="pip install pandas"):
        results.to_pandas()


def test_the_replies_keep_their_answer_beside_the_items(frame):
    items = frame[["id", "image", "question", "country"]].assign(options="tea|rice", answer="rice")
    replies = pd.DataFrame({"id": frame["id"], "reply": "A"})
    results = folkways.score("choice", items, replies=replies, out="out")
    table = results.to_pandas("replies")
    assert len(table) == ITEMS
    assert table["answer"][0] != table["answer_item"][0]
    assert not [name for name in table if name.startswith("_")]


def test_results_find_their_folder_from_elsewhere(frame, tmp_path, monkeypatch):
    good, poor = score(frame, "good"), score(frame, "poor", right=6)
    by_folder = folkways.compare(["good", "poor"])
    assert folkways.compare([good, "poor"]) == by_folder
    assert by_folder.to_pandas()["value"][0] == pytest.approx(-0.5)
    monkeypatch.chdir(tmp_path)
    shutil.copytree("work/poor", "good")
    assert folkways.compare((good, poor)).differences[0].value == pytest.approx(-0.5)
    assert good.to_pandas("replies")["score"].mean() == good.headline.value
    assert folkways.report(good, out="good.html").exists()


def test_a_repeat_keeps_the_folder_and_another_run_does_not(frame):
    first = score(frame, model="m")
    score(frame, model="m", no_media=True)
    folkways.report(first, out="first.html")
    score(frame, model="m", seed=1, overwrite=True)
    with pytest.raises(InputError, match="has changed since"):
        folkways.report(first, out="first.html")
    second = score(frame, right=3, model="m", overwrite=True)
    for use in (lambda: first.to_polars("replies"), lambda: folkways.compare([second, first])):
        with pytest.raises(InputError, match="has changed since"):
            use()


def test_results_that_were_not_written(frame, serve):
    is_down = False
    server = serve(lambda call: failure(400) if is_down and call.number == 1 else rightly(call))
    run(frame, server, "out", no_cache=True)
    is_down = True
    less = run(frame, server, "out", no_cache=True)
    assert "Not written" in less._repr_html_()
    for results in (less, run(frame, server, "out", dry_run=True)):
        with pytest.raises(InputError, match="not written"):
            results.to_polars("replies")
        with pytest.raises(InputError, match="not written"):
            folkways.report(results, out="page.html")


def test_the_folder_is_no_part_of_the_results(results):
    stored = read_json(Path("out/results.json"))
    assert results.model_dump(mode="json") == stored
    assert Results.model_validate(stored) == results
    for twin in (copy.deepcopy(results), pickle.loads(pickle.dumps(results))):
        assert len(twin.to_polars("replies")) == ITEMS


def test_an_audit_of_a_dict(plan, frame):
    plan["tasks"].append({"task": "values", "data": "starter", "limit": 2, "embedder": "none"})
    audit = folkways.audit(plan, out="audit", no_media=True)
    assert plan["tasks"][0]["data"] is frame
    assert folkways.audit(plan, out="audit", no_media=True).runs == audit.runs

    metrics = audit.to_polars()
    assert len(metrics) == sum(len(one.metrics) for one in audit.runs)
    assert set(metrics["model"]) == {"openai/a", "openai/b"}
    assert set(metrics["slice_model"]) == {None, "phone"}
    replies = audit.to_polars("replies").filter(run="vqa/openai-b")
    assert replies["answer"].to_list() == [f"thing{at}" for at in range(ITEMS)]
    assert set(replies["model_item"]) == {"phone"}
    assert (
        folkways.compare(audit) == folkways.compare(audit.runs) == folkways.compare(audit.folders)
    )
    for shown in (audit, *audit.runs, folkways.compare(audit)):
        assert len(shown._repr_html_()) < 10_000
    with pytest.raises(KeyError, match="needs dimension too"):
        audit.runs[-1].metric(audit.runs[-1].headline_metric)


def test_two_frames_of_one_task(plan, frame):
    plan["tasks"].append({"task": "vqa", "data": pl.from_pandas(frame.head(6))})
    audit = folkways.audit(plan, dry_run=True)
    assert [one.items for one in audit.runs] == [ITEMS, ITEMS, 6, 6]
    assert "dry run" in repr(audit)
    assert audit.to_pandas().empty


def test_a_dict_is_checked_as_a_file_is(plan, frame):
    for more, words in [
        ({"limt": 3}, "The plan: Unknown key in the plan 'limt'"),
        ({3: 3}, "Unknown key in the plan '3'"),
        ({"models": []}, "needs"),
        ({"human_labels": Path("graded.csv")}, "Verdicts are on one model"),
        ({"human_labels": frame}, "Verdicts are on one model"),
        ({"prompts": frame}, "prompts cannot be a frame"),
    ]:
        with pytest.raises(InputError, match=words):
            folkways.audit(plan | more, out="audit")


def test_displays_are_short_and_escaped(frame):
    frame["country"] = [f"{HOSTILE}{at}" for at in range(ITEMS)]
    results = score(frame, given=20, model=HOSTILE, fail_under={"accuracy": 0.99})
    for shown in (
        results,
        score(frame, model=HOSTILE, out="dry", dry_run=True),
        folkways.check("vqa", frame),
        folkways.compare([results, score(frame, "other")]),
        folkways.Audit(runs=[results], folders=[Path("out")]),
    ):
        html = shown._repr_html_()
        assert "<script" not in html
        assert "&lt;script" in html
        assert "<svg" in html
        assert len(html) < 10_000
        assert len(repr(shown)) < 300
    html = results._repr_html_()
    assert "Incomplete" in html
    assert f"Failed: {results.gates[0].gate}" in html
    assert html.count("Warning: ") + html.count("Error: ") == len(results.warnings) > 0
    assert "Incomplete" in repr(results)
