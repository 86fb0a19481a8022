import json
from itertools import combinations

import krippendorff
import numpy as np
import polars as pl
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from support.data import cli, invoke, write_csv, write_workbook

import folkways
from folkways.stats.intervals import jackknife
from folkways.stats.reliability import krippendorff_alpha, label_counts


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("videonorms/best_partner_ratings.csv", (0.4532, 0.4918, 108)),
        ("gestures/ratings.csv", (0.3342, 0.3155, 259)),
    ],
)
def test_the_reference_values(shared, file, expected):
    found = json.loads(cli("agreement", shared / "data" / file, "--json").stdout)
    assert (
        round(found["alpha"], 4),
        round(found["fleiss_kappa"], 4),
        found["fleiss_items"],
    ) == expected
    assert found["alpha_low"] < found["alpha"] < found["alpha_high"]


def rate(random, items, raters=4):
    """Each rater gives the true one of three labels 60% of the time, and else guesses."""
    guesses = random.integers(3, size=(raters, items))
    return np.where(random.random((raters, items)) < 0.6, random.integers(3, size=items), guesses)


def counts_of(ratings):
    return (ratings[..., None] == np.arange(3)).sum(axis=0).astype(float)


def test_against_other_implementations_with_missing_ratings(tmp_path):
    random = np.random.default_rng(0)
    ratings = np.where(random.random((4, 60)) < 0.15, np.nan, rate(random, 60))
    rows = [
        {
            "item": item,
            "rater": rater,
            "label": "" if np.isnan(x) else "abc"[int(x)],
            "half": item // 30,
        }
        for (rater, item), x in np.ndenumerate(ratings)
    ]
    path = write_csv(tmp_path / "r.csv", rows)
    found = folkways.agreement(path, by="half")
    for part, given in ((found, ratings), (found.by["half"]["1"], ratings[:, 30:])):
        assert part.alpha == pytest.approx(
            krippendorff.alpha(given, level_of_measurement="nominal")
        )
    whole = counts_of(ratings)[~np.isnan(ratings).any(axis=0)]
    assert (found.fleiss_kappa, found.fleiss_items) == (
        pytest.approx(fleiss_kappa(whole)),
        len(whole),
    )
    assert f"{found.alpha:.4f}" in invoke("agreement", path, "--by", "half").stdout


def test_alphas_interval_covers():
    random = np.random.default_rng(1)
    intervals = [krippendorff_alpha(counts_of(rate(random, 60)))[1:] for _ in range(1000)]
    assert 0.93 <= np.mean([low <= 0.6**2 <= high for low, high in intervals]) <= 0.97


def test_what_is_undefined_or_repeated(tmp_path):
    rows = [{"item": item, "rater": rater, "label": "Yes"} for item in "ab" for rater in "xy"]
    found = folkways.agreement(write_csv(tmp_path / "r.csv", rows))
    assert (found.items, found.raters, found.alpha, found.fleiss_kappa) == (2, 2, None, None)
    assert folkways.agreement(write_csv(tmp_path / "r.csv", rows[:1])).fleiss_items == 0
    with pytest.raises(folkways.InputError, match=r"row 6.*repeats row 2"):
        folkways.agreement(write_csv(tmp_path / "r.csv", [*rows, rows[0]]))


def test_a_label_or_rater_is_one_however_it_is_written(tmp_path):
    (tmp_path / "r.csv").write_text("item,rater,label\n1,a,1\n1,b,1.0\n2,A,2\n2,b,2.0\n")
    found = folkways.agreement(tmp_path / "r.csv")
    assert (found.alpha, found.raters) == (1, 2)


def test_a_label_that_may_mean_no_rating_gives_a_warning(tmp_path, caplog):
    (tmp_path / "r.csv").write_text("item,rater,label\n1,a,yes\n1,b,NA\n")
    folkways.agreement(tmp_path / "r.csv")
    assert "'na' counts as a label" in caplog.text


def test_the_columns_of_videonorms_with_uneven_numbers_of_raters(tmp_path):
    """Forty items have three ratings, and ten have four. Kappa needs one number of raters."""
    ratings = rate(np.random.default_rng(2), 50).astype(float)
    ratings[3, :40] = np.nan
    names = ("Adherence", "Violation", "No norm")
    rows = [
        {"item_id": f"en_{item}", "annotator_index": rater, "norm_adherence": names[int(label)]}
        for (rater, item), label in np.ndenumerate(ratings)
        if not np.isnan(label)
    ]
    found = json.loads(invoke("agreement", write_csv(tmp_path / "r.csv", rows), "--json").stdout)
    alpha = krippendorff.alpha(ratings, level_of_measurement="nominal")
    assert found["alpha_low"] < found["alpha"] == pytest.approx(alpha)
    assert found["alpha"] < found["alpha_high"]
    assert found["fleiss_kappa"] == pytest.approx(fleiss_kappa(counts_of(ratings)[:40]))
    assert (found["items"], found["fleiss_items"]) == (50, 40)


def test_a_text_table_has_no_sheets(tmp_path, warned):
    (tmp_path / "r.csv").write_text("item,rater,label\n1,a,sí\n1,b,no\n", "utf-16")
    assert folkways.agreement(tmp_path / "r.csv", sheet="First", encoding="utf-16").raters == 2
    assert warned() == ["sheet"]


@pytest.mark.parametrize("name", ["r.xlsx", "r.csv"])
def test_a_workbook_has_sheets_whatever_its_name(tmp_path, warned, name):
    header = ("item", "rater", "label")
    sheets = {
        "Pilot": [header, ("1", "a", "yes")],
        "Main": [header, ("1", "a", "yes"), ("2", "a", "no")],
    }
    path = write_workbook(tmp_path / name, sheets)
    assert folkways.agreement(path, sheet="Main", encoding="cp1252").items == 2
    assert warned() == ["encoding"]


def test_a_label_and_its_translation_are_one_label(tmp_path):
    def alpha(words):
        labels = [(0, 0), (0, 1), (1, 1), (0, 0), (1, 0), (1, 1)]
        rows = [
            {"item": f"i{item}", "rater": f"r{rater}", "label": words[item // 3][label]}
            for item, pair in enumerate(labels)
            for rater, label in enumerate(pair)
        ]
        return folkways.agreement(write_csv(tmp_path / "ratings.csv", rows)).alpha

    english = ("Adherence", "Violation")
    assert alpha([english, ("遵守", "违反")]) == alpha([english, english])
    assert alpha([english, ("kept", "broken")]) > alpha([english, english])


def test_a_word_that_translates_two_tasks_labels_follows_its_item(tmp_path):
    pairs = [("Adherence", "遵守"), ("Violation", "违反"), ("Follow", "遵守"), ("Benign", "无关")]
    rows = [
        {"item": f"i{item}", "rater": f"r{rater}", "label": label}
        for item, pair in enumerate(pairs)
        for rater, label in enumerate(pair)
    ]
    assert folkways.agreement(write_csv(tmp_path / "ratings.csv", rows)).alpha == 1


def test_free_text_labels_against_a_jackknife_of_other_implementations(tmp_path):
    random = np.random.default_rng(3)
    ratings = np.where(
        random.random((5, 40)) < 0.5, np.arange(40), random.integers(99, size=(5, 40))
    )
    rows = [
        {"item": item, "rater": rater, "label": f"free text {label}"}
        for (rater, item), label in np.ndenumerate(ratings)
    ]
    found = folkways.agreement(write_csv(tmp_path / "r.csv", rows))

    def expected(coefficient):
        left_out = np.array([coefficient(np.delete(ratings, at, axis=1)) for at in range(40)])
        share = jackknife((coefficient(ratings) + 1) / 2, (left_out + 1) / 2, 40, is_share=False)
        return pytest.approx([2 * x - 1 for x in (share.value, *share.interval())])

    alpha = expected(lambda part: krippendorff.alpha(part, level_of_measurement="nominal"))
    kappa = expected(lambda part: fleiss_kappa(aggregate_raters(part.T)[0]))
    assert [found.alpha, found.alpha_low, found.alpha_high] == alpha
    assert [found.fleiss_kappa, found.fleiss_low, found.fleiss_high] == kappa


def test_as_many_labels_as_items():
    """As a dense matrix, these counts would take 320 GB."""
    items = np.arange(200_000).repeat(2)
    counts = label_counts(pl.DataFrame({"item": items, "label": items}))
    assert krippendorff_alpha(counts).value == 1


def test_kappa_of_a_study_weighs_every_item_alike(tmp_path, caplog):
    items = ["aaa", "aaa", "vvv", "vvv", "aavaa", "aavav"]
    rows = [
        {"item": item, "rater": f"rater-{rater:08}", "label": label}
        for item, labels in enumerate(items)
        for rater, label in enumerate(labels)
    ]
    observed = np.mean([np.mean([a == b for a, b in combinations(one, 2)]) for one in items])
    share = np.mean([one.count("a") / len(one) for one in items])
    chance = share**2 + (1 - share) ** 2
    kappa = (observed - chance) / (1 - chance)
    counts = np.array([[one.count("a"), one.count("v")] for one in items])
    alpha = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")

    found = folkways.agreement(write_csv(tmp_path / "s.csv", [r | {"stage": "rate"} for r in rows]))
    assert (found.fleiss_kappa, found.alpha, found.fleiss_items) == pytest.approx((kappa, alpha, 6))
    assert folkways.agreement(write_csv(tmp_path / "other.csv", rows)).fleiss_items == 4
    assert f"it would be {kappa:.2f}" in caplog.text
