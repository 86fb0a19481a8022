import json
import shutil

import numpy as np
import pytest
from scipy import stats
from support import worlds
from support.worlds import compared, knowing, mark_as_tuned, says

import folkways
from folkways.comparison import familiar
from folkways.storage.results import Comparison

PAIRS = 60
ITEMS = worlds.with_distinct_norms(
    worlds.pairs(["Japan"] * 40 + ["Peru"] * 20, [("follow", "avoid")] * PAIRS)
)
KNOWN = {"base": 0, "few": 3, "some": 30, "more": 33, "most": 36}


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """Each model knows the first few pairs, and else says follow. A coin knows none."""
    folder = tmp_path_factory.mktemp("learned")
    for name, known in KNOWN.items():
        knowing(folder, ITEMS, lambda item, known=known: item["pair"] < known, name)

    def toss(item):
        return ("follow", "avoid")[item["pair"] // (1 if item["label"] == "follow" else 2) % 2]

    knowing(folder, ITEMS, lambda item: False, "coin", toss)
    return folder


@pytest.fixture
def folder(scored, tmp_path, monkeypatch):
    monkeypatch.setattr(familiar, "open_text_embedder", lambda *_: pytest.fail("no need"))
    return shutil.copytree(scored, tmp_path / "runs")


@pytest.fixture
def by_words(folder, monkeypatch):
    monkeypatch.setattr(familiar, "open_text_embedder", lambda *_: None)


def as_seeds(folder, *names, **more):
    for seed, name in enumerate(names):
        mark_as_tuned(folder / name, ITEMS, **{"seed": seed, "lineage": "a"} | more)


def margin(variances, freedoms):
    """Cochran and Cox's."""
    critical = np.average(stats.t.ppf(0.975, freedoms), weights=variances)
    return critical * np.sqrt(sum(variances))


def padded_variance(values):
    return stats.sem([*values, 1, -1]) ** 2


def test_seeds_are_pooled(folder):
    as_seeds(folder, "some", "more", "most")
    comparison = compared(folder, "base", "some", "more", "most")
    (learned,) = comparison.learned
    gains = np.array([np.arange(PAIRS) < known for known in (30, 33, 36)], float)
    variances = [stats.sem(gains.mean(axis=0)) ** 2, stats.sem(gains.mean(axis=1)) ** 2]
    assert learned.gain.by_seed == pytest.approx([0.5, 0.55, 0.6])
    assert learned.gain.value == pytest.approx(0.55)
    assert 0.55 - learned.gain.low == pytest.approx(margin(variances, [59, 2]), rel=0.08)
    assert (learned.verdict, learned.gain.clusters) == ("taught", PAIRS)
    assert "over 3 seeds" in comparison.decision.headline


def test_a_lucky_seed_teaches_nothing(folder):
    as_seeds(folder, "few", "coin", "most")
    comparison = compared(folder, "base", "few", "coin", "most")
    assert not says(comparison, "Tuning taught")
    assert not any(claim.kind == "gain" for claim in comparison.decision.claims)
    own = [row for row in comparison.differences if row.name == "discrimination" and not row.slice]
    assert own[-1].low > 0.4


def test_a_repeated_seed_is_one_and_an_unrecorded_one_is_no_replicate(folder):
    as_seeds(folder, "some", "most", seed=7)
    comparison = compared(folder, "base", "some", "most")
    assert [one.seeds for one in comparison.learned] == [[7]]
    assert comparison.learned[0].gain.low == worlds.difference(comparison, "discrimination").low
    assert says(comparison, "one training seed only")
    as_seeds(folder, "some", "most", seed=None, lineage=None)
    assert len(compared(folder, "base", "some", "most").learned) == 2


def test_a_guess_is_not_headlined_better(folder):
    as_seeds(folder, "coin")
    comparison = folkways.compare([folder / "base", folder / "coin"], out=folder / "c")
    assert worlds.difference(comparison, "pair_accuracy").low > 0
    assert comparison.decision.headline.startswith("Tuning was not shown to teach coin more than")
    assert says(comparison, "That does not show that there is none.")
    stored = Comparison.model_validate_json((folder / "c/comparison.json").read_bytes())
    assert stored.learned == comparison.learned
    page = folkways.report([folder / "base", folder / "coin"], out=folder / "r.html")
    for text in (page.read_text(), (folder / "c/report.html").read_text()):
        assert "teach coin more than to guess" in text
        assert "is better than" not in text


@pytest.mark.parametrize(("control", "verdict"), [("few", "taught"), ("more", "like_control")])
@pytest.mark.parametrize("order", ["{} most", "base most {}", "most {}"])
def test_a_control_is_a_reference_wherever_it_is_named(folder, order, control, verdict):
    as_seeds(folder, "most")
    as_seeds(folder, control, is_control=True)
    comparison = compared(folder, *order.format(control).split())
    learned = comparison.learned[0]
    assert learned.verdict == verdict
    assert learned.against_controls[0].value == pytest.approx((36 - KNOWN[control]) / PAIRS)
    assert says(comparison, f"Against the shuffled control {control}, discrimination")


def test_a_control_is_never_taught(folder):
    as_seeds(folder, "most", is_control=True)
    comparison = compared(folder, "base", "most")
    told = json.dumps([comparison.summary, comparison.decision.model_dump()])
    assert "taught" not in told
    assert "better" not in told


def test_a_norm_of_another_country_is_neither_seen_nor_unseen(folder, by_words):
    elsewhere = [item | {"country": "Peru"} for item in ITEMS[48:56]]
    mark_as_tuned(folder / "some", ITEMS[:48] + elsewhere)
    (learned,) = compared(folder, "base", "some").learned
    assert [part.n for part in learned.parts[:2]] == [24, 32]
    seen, unseen = [1] * 24, [1] * 2 + [0] * 30
    gap = learned.gaps[0]
    assert gap.value == pytest.approx(1 - 2 / 32)
    variances = [padded_variance(seen), padded_variance(unseen)]
    assert gap.value - gap.low == pytest.approx(margin(variances, [23, 31]))


def test_mixed_pairs_are_neither_and_shared_norms_cancel(tmp_path):
    kinds = [("generated", "edited"), ("photo", "retrieved"), ("edited", "photo"), ("photo", None)]
    items = [
        item | {"source": kinds[at // 2 % 4][at % 2], "norm": f"Norm{at // 8}"}
        for at, item in enumerate(worlds.pairs(["Japan"] * 80, [("follow", "avoid")] * 80))
    ]
    knowing(tmp_path, items, lambda item: False, "base")
    knowing(tmp_path, items, lambda item: item["pair"] < 40, "new")
    mark_as_tuned(tmp_path / "new", items)
    (learned,) = compared(tmp_path, "base", "new").learned
    assert [(part.slice["pictures"], part.n) for part in learned.parts[1:]] == [
        ("generated", 20),
        ("real", 20),
    ]
    (gap,) = learned.gaps
    assert (gap.value, gap.clusters) == (0, 20)
    unpaired = margin([padded_variance([1, 0] * 10)] * 2, [19, 19])
    assert 0 < gap.high < 0.6 * unpaired


def test_other_tasks_name_their_losses_and_speak_of_no_norms(tmp_path):
    items = worlds.questions(["Japan"] * 60 + ["Peru"] * 20)
    right = [f"thing{at}" for at in range(80)]
    items = [item | {"answers": answer} for item, answer in zip(items, right, strict=True)]
    worlds.scored(tmp_path, "vqa", items, ["boat"] * 55 + right[55:], "base")
    worlds.scored(tmp_path, "vqa", items, right[:60] + ["I can't help with that."] * 20, "new")
    mark_as_tuned(tmp_path / "new", [], task="vqa", sources={"of unknown source": 9})
    comparison = compared(tmp_path, "base", "new")
    (learned,) = comparison.learned
    losses = {(loss.name, *loss.slice.values()): loss.value for loss in learned.losses}
    assert losses == {
        ("accuracy", "Peru"): -1,
        ("refusal_rate",): 0.25,
        ("refusal_rate", "Peru"): 1,
    }
    assert "accuracy fell by 100.0 points in Peru" in comparison.decision.headline
    assert says(comparison, "only the form of the answers")
    assert says(comparison, "the gain may be memory")
    assert not any(says(comparison, word) for word in ("norms", "source", "generated"))


def test_labels_are_judged_on_balanced_accuracy(tmp_path):
    adheres = np.arange(60) % 4 > 0
    items = worlds.clips(["United States"] * 60, adheres)
    worlds.classified(tmp_path, items, ~adheres, "base")
    worlds.classified(tmp_path, items, adheres, "new")
    mark_as_tuned(tmp_path / "new", [], task="video", sources={})
    comparison = compared(tmp_path, "base", "new")
    (learned,) = comparison.learned
    assert (learned.gain.name, learned.gain.value) == ("balanced_accuracy", 0)
    assert not learned.is_better
    assert not any(says(comparison, word) for word in ("norms", "picture"))


def test_a_guess_does_not_beat_another_training(folder):
    as_seeds(folder, "base")
    as_seeds(folder, "coin", lineage="b")
    comparison = compared(folder, "base", "coin")
    assert [one.verdict for one in comparison.learned] == ["guessing"]
    assert "tuned_first" in [warning.kind for warning in comparison.warnings]


def test_corrected_runs_are_pooled_on_their_corrected_figures(tmp_path):
    rng = np.random.default_rng(0)
    items = worlds.questions(["Japan"] * 80)
    runs = [worlds.with_verdicts(tmp_path, rng, items, 0.7, 0.3, name) for name in "abc"]
    as_seeds(tmp_path, "b", "c")
    (learned,) = compared(tmp_path, *"abc").learned
    base, *seeds = (run.metric("accuracy_corrected").value for run in runs)
    assert learned.gain.name == "accuracy_corrected"
    assert learned.gain.value == pytest.approx(np.mean(seeds) - base)
    assert learned.gain.low < 0 < learned.gain.high
