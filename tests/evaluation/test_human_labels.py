import numpy as np
import pytest
from support.data import make_data, score, write_csv

import folkways
from folkways.stats.correction import Stratum, correct, differences


def simulate(rng, size, labelled, harshness, oversampling):
    """Seven in ten replies are right. People grade more of those that the judge rejected."""
    people = rng.random(size) < 0.7
    judge = people & (rng.random(size) >= harshness)
    chances = np.where(judge, 1, oversampling)
    graded = rng.choice(size, labelled, replace=False, p=chances / chances.sum())
    strata = []
    for verdict in (False, True):
        own = people[graded][judge[graded] == verdict]
        strata.append(Stratum(np.mean(judge == verdict), len(own), own.sum(), len(own)))
    return correct(strata, size)


@pytest.mark.parametrize(
    ("size", "labelled", "harshness", "oversampling"),
    [(200, 20, 0.05, 1), (200, 50, 0.3, 1), (2000, 100, 0.3, 3), (40, 40, 0, 1)],
)
def test_the_intervals_cover_and_a_harsh_judge_makes_no_gap(
    size, labelled, harshness, oversampling
):
    rng, covered, gaps = np.random.default_rng(0), [], []
    for _ in range(1000):
        parts = {
            name: simulate(rng, size, labelled, own, oversampling)
            for name, own in (("a", 0), ("b", harshness))
        }
        if all(parts.values()):
            low, high = parts["b"].interval()
            covered.append(low <= 0.7 <= high)
            gaps.append(any(low > 0 for low, _ in differences(parts).values()))
    assert len(covered) > 980
    assert np.mean(covered) >= 0.935
    assert np.mean(gaps) <= 0.065


@pytest.fixture
def harsh(tmp_path):
    """Four in five replies are right everywhere. In Kenya the judge misses most of those."""
    data = make_data(tmp_path / "d", 300)
    is_right = [n % 5 > 0 for n in range(300)]
    replies = [
        f"thing{n}" if is_right[n] and (n % 3 or n % 5 == 1) else f"other{n}" for n in range(300)
    ]
    labels = [
        {
            "id": f"item{n}",
            "question": f"What is number {n} called?",
            "reply": replies[n],
            "correct": is_right[n],
        }
        for n in range(120)
    ]
    return data, replies, labels


@pytest.mark.slow
@pytest.mark.parametrize("columns", [("id", "correct"), ("question", "reply", "correct")])
def test_a_false_gap_is_removed(harsh, tmp_path, out, columns):
    data, replies, labels = harsh
    assert [lag.culture for lag in score(data, replies, out).lagging] == ["Kenya"]
    path = write_csv(tmp_path / "l.csv", [{name: row[name] for name in columns} for row in labels])
    results = score(
        data, replies, out, human_labels=path, fail_under="worst:accuracy_corrected=0.5"
    )
    assert results.metric("accuracy", country="Kenya").value == pytest.approx(0.2)
    for where in ({}, {"country": "Kenya"}, {"country": "Japan"}):
        assert results.metric("accuracy_corrected", **where).value == pytest.approx(0.8)
    assert (results.metric("country_gap_corrected").low, results.lagging, results.passed) == (
        0,
        [],
        True,
    )
    assert "Corrected for the judge" in (out / "report.html").read_text()


def test_too_few_labels_give_no_figure_and_another_runs_are_refused(harsh, tmp_path, out):
    data, replies, labels = harsh
    results = score(data, replies, out, human_labels=write_csv(tmp_path / "l.csv", labels[:58]))
    values = [
        results.metric("accuracy_corrected", **w).value
        for w in ({}, {"country": "Japan"}, {"country": "Kenya"})
    ]
    assert values == [None, None, pytest.approx(0.8)]
    assert results.metric("country_gap_corrected").value is None
    with pytest.raises(folkways.InputError, match="no such reply"):
        score(
            data,
            replies,
            out,
            human_labels=write_csv(tmp_path / "l.csv", [labels[1] | {"reply": "x"}]),
        )
