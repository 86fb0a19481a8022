import numpy as np
import pytest
from scipy import stats
from support.worlds import answers, questions, scored

import folkways


def translated(languages, count):
    """Each translation has a picture file of its own, so only `parallel` ties them."""
    names = np.repeat(languages, count)
    parallel = [*range(count)] * len(languages)
    return questions(["Kenya"] * len(names), language=names, parallel=parallel)


def test_the_gap_is_paired_on_the_questions_that_both_languages_have(tmp_path):
    rng = np.random.default_rng(0)
    english = rng.random(80) < 0.7
    swahili = english & (rng.random(80) < 0.6)
    items = translated(["English", "sw", "fr"], 80)[:-30]
    right = np.concatenate([english, swahili, english])[:-30]
    results = scored(tmp_path, "vqa", items, answers(right))

    rows = {row.slice["language"]: row for row in results.metrics if row.name == "language_gap"}
    assert list(rows) == ["fr", "sw"]
    assert (rows["fr"].value, rows["fr"].n, rows["fr"].p) == (0, 50, 1)
    differences = swahili.astype(float) - english
    assert rows["sw"].value == pytest.approx(differences.mean())
    # Student's t, with the two pseudo-clusters of every paired test of shares.
    error = stats.sem([*differences, 1, -1])
    assert rows["sw"].high == pytest.approx(differences.mean() + stats.t.ppf(0.975, 79) * error)
    assert rows["sw"].p == pytest.approx(2 * 2 * stats.t.cdf(differences.mean() / error, 79))
    assert results.headline.clusters == 80
    page = (tmp_path / "model/report.html").read_text()
    assert "Accuracy is lower than on the same questions in English for Swahili (sw) by " in page


def test_another_reference_and_a_gate(tmp_path):
    items = translated(["en", "id_casual", "id_formal"], 30)
    replies = answers([True] * 30 + [False] * 30 + [True] * 30)
    gate = {"fail_under": "language_gap=-0.2"}
    results = scored(tmp_path, "vqa", items, replies, reference_language="ID_formal", **gate)
    assert results.metric("language_gap", language="id_casual").value == -1
    assert results.metric("language_gap", language="en").value == 0
    assert not results.passed
    assert "id_casual" in results.gates[0].reason

    with pytest.raises(folkways.FolkwaysError, match="could be id_casual, id_formal"):
        scored(tmp_path, "vqa", items, replies, "b", reference_language="Indonesian")
    with pytest.raises(folkways.FolkwaysError, match="a loss against en is below 0"):
        scored(tmp_path, "vqa", items, replies, "c", fail_over="language_gap=0.1")


def test_without_english_a_warning_says_what_to_pass(tmp_path):
    results = scored(tmp_path, "vqa", translated(["sw", "fr"], 3), answers([True] * 6))
    [warning] = [one for one in results.warnings if one.kind == "no_language_gap"]
    assert "Name one of fr, sw with --reference-language" in warning.message


def test_a_sample_keeps_translations_together(tmp_path):
    results = scored(tmp_path, "vqa", translated(["en", "sw"], 20), answers([True] * 40), limit=5)
    assert (results.items, results.metric("language_gap", language="sw").n) == (10, 5)


def test_a_gate_on_a_loss_needs_pairs(tmp_path):
    items = translated(["sw", "fr"], 3)
    with pytest.raises(folkways.FolkwaysError, match="no translations are paired"):
        scored(tmp_path, "vqa", items, answers([True] * 6), fail_under="language_gap=-0.05")


def test_a_language_without_partners_fails_the_gate(tmp_path):
    items = translated(["en", "ja", "sw"], 30)
    for item in items[60:]:
        item["parallel"] += "-alone"
    results = scored(tmp_path, "vqa", items, answers([True] * 90), fail_under="language_gap=-0.5")
    assert not results.passed
    assert results.gates[0].verdict == "undecided"
    assert "in sw" in results.gates[0].reason


def test_the_spellings_of_a_language_are_one_and_its_varieties_are_not(tmp_path):
    items = translated(["en", "ja", "ja_casual"], 10)
    for item in items[:4] + items[10:14]:
        item["language"] = {"en": "English", "ja": "Japanese"}[item["language"]]
    results = scored(tmp_path, "vqa", items, answers([True] * 14 + [False] * 16))
    rows = [row for row in results.metrics if row.name == "language_gap"]
    found = {row.slice["language"]: (row.value, row.n) for row in rows}
    assert found == {"ja": (pytest.approx(-0.6), 10), "ja_casual": (-1, 10)}
