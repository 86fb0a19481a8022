import pytest
from support.worlds import answers, lags, questions, scored

import folkways

COUNTRIES = ["Kenya"] * 4 + ["Peru"] * 4
SHOPS = ["a", "a", "b", "", "A", "b", "b", ""]
RIGHT = [True, False, True, True, False, False, True, False]


def by_slice(rows, name="accuracy"):
    own = [row for row in rows if row.name == name and not row.is_baseline and "shop" in row.slice]
    return {tuple(row.slice.values()): (row.value, row.n) for row in own}


def test_crossed_slices_and_empty_cells(tmp_path):
    items = questions(COUNTRIES, shop=SHOPS)
    results = scored(tmp_path, "vqa", items, answers(RIGHT), by="Country * shop")
    assert by_slice(results.metrics) == {
        ("(blank)",): (0.5, 2),
        ("a",): (pytest.approx(1 / 3), 3),
        ("b",): (pytest.approx(2 / 3), 3),
        ("Kenya", "(blank)"): (1, 1),
        ("Kenya", "a"): (0.5, 2),
        ("Kenya", "b"): (1, 1),
        ("Peru", "(blank)"): (0, 1),
        ("Peru", "a"): (0, 1),
        ("Peru", "b"): (0.5, 2),
    }
    assert "Accuracy by country and shop" in (tmp_path / "model/report.html").read_text()
    assert not any("facet" in row.slice for row in results.metrics)


def test_compare_slices_by_a_column_that_the_runs_did_not(tmp_path):
    items = questions(COUNTRIES, shop=SHOPS)
    scored(tmp_path, "vqa", items, answers([False] * 8), "old")
    new = scored(tmp_path, "vqa", items, answers(RIGHT), "new", by="country*shop")
    runs = [tmp_path / "old", tmp_path / "new"]
    comparison = folkways.compare(runs, by="country*shop", out=tmp_path / "compared")
    assert by_slice(comparison.differences) == by_slice(new.metrics)
    with pytest.raises(folkways.FolkwaysError, match="shop"):
        folkways.compare(runs, by="shp")


def test_empty_cells_are_not_said_to_lag(tmp_path):
    items = questions(["Kenya"] * 90, facet=["food", "drink", ""] * 30)
    results = scored(tmp_path, "vqa", items, answers([True, True, False] * 30))
    assert results.metric("accuracy", facet="(blank)").value == 0
    assert lags(results, "facet") == []


def test_country_names_the_items_of_a_table_that_has_none(tmp_path):
    items = [{k: v for k, v in row.items() if k != "country"} for row in questions(COUNTRIES)]
    results = scored(tmp_path, "vqa", items, answers(RIGHT), country="ng")
    assert results.metric("accuracy", country="Nigeria").n == 8
    assert results.metric("accuracy", region="Africa").n == 8
    checked = folkways.check("vqa", tmp_path / "vqa.jsonl", country="NG", skip_missing=True)
    assert checked.cultures == {"Nigeria": 8}


def test_country_selects_among_those_that_a_table_names(tmp_path):
    items = questions(COUNTRIES)
    results = scored(tmp_path, "vqa", items, answers(RIGHT), country="PE")
    assert (results.complete, results.items, results.headline.value) == (True, 4, 0.25)
    assert "Only the 4 items of Peru are used, of 8." in [one.message for one in results.warnings]
    with pytest.raises(folkways.FolkwaysError, match="has only items of Kenya, Peru"):
        scored(tmp_path, "vqa", items, answers(RIGHT), "other", country="Japan")
