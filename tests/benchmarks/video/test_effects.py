import re

import numpy as np
import polars as pl
import pytest
from support.data import write_csv, write_jsonl

import folkways
from folkways.benchmarks.video.effects import fit_effects
from folkways.core.metric import Effect


@pytest.mark.slow
def test_effects_across_five_models(serve, tmp_path):
    random, labels = np.random.default_rng(0), ["adherence", "violation"]
    rows = [
        {"video": f"{n // 2}.mp4", "country": ["US", "China"][n // 80], "show": f"show{n // 20}"}
        | {"category": "c", "norm": "n", "label": labels[n % 2]}
        | {"verbal_evidence": "v", "nonverbal_evidence": "nv"}
        for n in range(160)
    ]
    data = write_csv(tmp_path / "t.csv", rows)
    judge = serve(lambda call: "Rating: " + re.search(r"worth (\d)", call.candidate)[1])
    for model in "abcde":
        given = []
        for n in range(160):
            label = labels[n % 2 if random.random() < (0.9 if n < 80 else 0.4) else 1 - n % 2]
            verbal, nonverbal = random.integers(3, 6), random.integers(1, 4)
            reply = (
                f"{label}\nVerbal Evidence: worth {verbal}\nNonVerbal Evidence: worth {nonverbal}"
            )
            given.append({"id": n + 1, "probe": "evidence", "reply": reply})
        file = write_jsonl(tmp_path / f"{model}.jsonl", given)
        folkways.score(
            "video", data, replies=file, out=tmp_path / model, judge="vllm/j", base_url=judge.url
        )
    comparison = folkways.compare([tmp_path / model for model in "abcde"])
    effects = {(effect.outcome, effect.term): effect for effect in comparison.effects}
    assert {key for key, e in effects.items() if e.p < 0.01 and key[1] != "(Intercept)"} == {
        ("correct", "cultureChina"),
        ("score", "modalitynonverbal"),
    }
    assert effects["correct", "cultureChina"].estimate == pytest.approx(-2.6, abs=0.7)
    assert effects["score", "modalitynonverbal"].estimate == pytest.approx(-2, abs=0.2)
    assert {"confounded", "singular_fit"} <= {warning.kind for warning in comparison.warnings}
    assert "China against United States, where the label is adherence (-" in " ".join(
        comparison.summary
    )
    assert not folkways.compare([tmp_path / model for model in "abcdd"]).effects


def test_models_that_lean_different_ways_make_no_label_effect():
    random, (model, item) = np.random.default_rng(0), np.indices((5, 200)).reshape(2, -1)
    leaning = np.array([2.0, 1.5, -1.0, 1.0, -1.5])[model] * (item % 2)
    rows = pl.DataFrame({"model": model, "item": item, "clip": item // 2, "show": item // 25})
    rows = rows.with_columns(
        wording=0,
        model_culture=2 * model + item // 100,
        culture=np.where(item < 100, "United States", "China"),
        kind=np.where(item % 2, "b", "a"),
        score=3 + leaning + random.normal(0, 0.5, len(item)),
    )
    fitted = fit_effects(rows, "score", "kind", ("a", "b"))
    effect = next(e for e in fitted if isinstance(e, Effect) and e.term == "kindb")
    assert effect.estimate / effect.se > 3
    assert effect.p > 0.3


def study(seed, shows=2, wordings=1, spread=0.0, of=("show",), effect=0.0):
    """Grades of five models on 80 items. Each combination of the columns `of` has its own ease."""
    random = np.random.default_rng(seed)
    model, item, wording = np.indices((5, 80, wordings)).reshape(3, -1)
    is_second = item >= 40
    is_b = (random.random(80) < np.repeat([0.3, 0.6], 40))[item]
    rows = pl.DataFrame({"model": model, "item": item, "clip": item, "wording": wording})
    rows = rows.with_columns(
        show=np.char.add("S", (item * shows // 40).astype(str)),
        model_culture=2 * model + is_second,
        culture=np.where(is_second, "China", "United States"),
        kind=np.where(is_b, "b", "a"),
    )
    group = rows.select(pl.struct(of).rank("dense")).to_series().to_numpy()
    ease = random.normal(0, spread, group.max() + 1)[group] + effect * is_second
    return rows.with_columns(score=3 + ease + random.normal(0, 0.5, len(item)))


def effects_in(rows):
    fitted = fit_effects(rows, "score", "kind", ("a", "b"))
    return {effect.term: effect for effect in fitted if isinstance(effect, Effect)}


@pytest.mark.parametrize(
    "world",
    [
        {"of": ("model", "culture")},
        {"of": ("show", "kind")},
        {"of": ("wording", "culture"), "wordings": 3},
    ],
    ids=lambda world: " by ".join(world["of"]),
)
def test_no_effect_is_found_where_only_models_shows_or_wordings_differ(world):
    ps = [
        effect.p
        for seed in range(8)
        for effect in effects_in(study(seed, shows=3, spread=1, **world)).values()
        if effect.meaning
    ]
    assert len(ps) == 24
    assert sum(p < 0.05 for p in ps) <= 2


def test_a_real_effect_is_found_beside_such_differences():
    found = effects_in(study(0, shows=4, spread=0.3, effect=-1.5))["cultureChina"]
    assert found.p < 0.01
    assert found.meaning.startswith("for China against United States")


def test_with_one_show_a_culture_the_effect_is_said_to_be_of_the_shows():
    found = effects_in(study(0, shows=1, effect=-1))
    assert found["cultureChina"].p < 0.01
    shows = "the show S1 (China) against the show S0 (United States), and not for their cultures"
    assert shows in found["cultureChina"].meaning
    assert found["kindb"].meaning.endswith("within the show S0 (United States)")
