import random
import re

import pytest
from sklearn.metrics import confusion_matrix, f1_score
from support.data import make_data, read_jsonl, write_jsonl
from support.pages import packed
from support.server import failure

import folkways

# Three avoid+follow pairs, two benign+follow pairs and one avoid+benign pair.
TRUTH = ["follow", "avoid"] * 3 + ["follow", "benign"] * 2 + ["avoid", "benign"]
LABELS = ["follow", "avoid", "benign"]


def make_pairs(folder, truth=TRUTH, edit=lambda n: {}):
    def row(n):
        pair = {"pair": f"p{n // 2}", "country": ["Kenya", "Japan"][n // 2 % 2]}
        return pair | {"label": truth[n], "description": f"Scene {n}."} | edit(n)

    return make_data(folder, len(truth), row)


def seen(call):
    return call.pictures[0].getpixel((0, 0))[0] if call.files else None


def described(call):
    found = re.search(r"Scene (\d+)", call.text)
    return int(found[1]) if found else None


def run(data, server, out, **options):
    return folkways.run("norms", data, model="vllm/m", base_url=server.url, out=out, **options)


def right_about(number):
    return "Follow" if number is None else TRUTH[number]


MODELS = {
    "perfect": (
        lambda c: right_about(seen(c) if c.files else described(c)),
        [1, 1, 1, 0],
        [0, 0, 0],
    ),
    "always follow": (lambda c: "Follow", [0, 0, 0, 0], [0, 0, 1]),
    "reads only": (lambda c: right_about(described(c)), [0, 1, 1, 0], [1, 0, 0]),
    "distracted": (
        lambda c: (
            "Avoid" if seen(c) in (0, 2) else right_about(described(c) if described(c) != 11 else 0)
        ),
        [0, 3 / 6, 5 / 6, 0],
        [3 / 6, 2 / 6, 1 / 6],
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_scripted_models(serve, tmp_path, out, name):
    respond, pair_accuracies, barriers = MODELS[name]
    results = run(make_pairs(tmp_path / "data"), serve(respond), out, condition="all")
    conditions = ("image", "image+description", "description", "blind")
    found = [results.metric("pair_accuracy", condition) for condition in conditions]
    assert [row.value for row in found] == pytest.approx(pair_accuracies)
    assert {(row.n, row.clusters) for row in found} == {(6, 6)}
    found = [results.metric(f"barrier_{kind}") for kind in ("perception", "alignment", "reasoning")]
    assert [row.value for row in found] == pytest.approx(barriers)
    assert all(row.condition is None and row.low <= row.value <= row.high for row in found)
    # Always Follow: 5 hits among 12 predictions and 5 true cases, and nothing for the other two.
    assert results.metric("macro_f1", "blind").value == pytest.approx(2 * 5 / (12 + 5) / 3)
    keys = [(m.name, m.probe, m.condition, str(m.slice)) for m in results.metrics]
    assert len(set(keys)) == len(keys)


def test_baselines_by_pairing(serve, tmp_path, out):
    results = run(make_pairs(tmp_path / "data"), serve(lambda call: "Follow"), out)

    def baseline(name, **where):
        return results.metric("pair_accuracy", f"baseline:{name}", **where).value

    assert [baseline("chance"), baseline("chance", pairing="avoid+benign")] == pytest.approx(
        [1 / 9] * 2
    )
    assert [baseline("coin", pairing=p) for p in ("avoid+follow", "benign+follow")] == [0.25, 0]
    assert (baseline("coin"), baseline("majority")) == (0.125, 0)
    assert results.metric("accuracy", "baseline:majority").value == pytest.approx(5 / 12)
    assert results.metric("accuracy", label="follow").value == 1
    assert not [row for row in results.metrics if row.name.startswith("barrier")]


@pytest.mark.parametrize("labels", [LABELS, LABELS[:2]])
def test_f1s_and_confusion_equal_scikit_learns(tmp_path, out, labels):
    draw = random.Random(0)
    truth, said = draw.choices(labels, k=80), draw.choices([*LABELS, "hm"], k=80)
    rows = [{"id": f"item{n}", "reply": reply} for n, reply in enumerate(said)]
    replies = write_jsonl(tmp_path / "r.jsonl", rows)
    results = folkways.score(
        "norms", make_pairs(tmp_path / "data", truth), replies=replies, out=out
    )
    each = f1_score(truth, said, labels=labels, average=None)
    assert [results.metric("f1", label=label).value for label in labels] == pytest.approx(each)
    assert results.metric("macro_f1").value == pytest.approx(each.mean())
    kenya = [[column[n] for n in range(80) if n // 2 % 2 == 0] for column in (truth, said)]
    expected = f1_score(*kenya, labels=labels, average="macro")
    assert results.metric("macro_f1", country="Kenya").value == pytest.approx(expected)
    counts = {(cell.label, cell.answer or "hm"): cell.count for cell in results.confusion}
    every = [*LABELS, "hm"]
    matrix = [[counts.get((true, answer), 0) for answer in every] for true in every]
    assert matrix == confusion_matrix(truth, said, labels=every).tolist()


def test_an_error_takes_its_pair_out_and_a_refusal_makes_it_wrong(serve, tmp_path, out):
    special = {0: failure(400), 2: "I cannot help with that."}
    server = serve(lambda call: special.get(seen(call)) or right_about(seen(call)))
    results = run(make_pairs(tmp_path / "data"), server, out)
    assert (results.metric("pair_accuracy").value, results.metric("pair_accuracy").n) == (0.8, 5)
    assert results.metric("accuracy").n == 11


def test_norms_and_pairs_join_into_clusters(serve, tmp_path, out):
    norms = {0: "Bow", 2: "bow.", 3: "Wave", 4: "wave", 6: "N/A", 8: "N/A"}
    sources = ["generated", "edited", "Retrieved", "retrieved"]
    data = make_pairs(
        tmp_path / "data", edit=lambda n: {"norm": norms.get(n, ""), "source": sources[n % 4]}
    )
    results = run(data, serve(lambda call: "Follow"), out)
    assert results.metric("pair_accuracy").clusters == results.metric("accuracy").clusters == 4
    assert results.metric("pair_accuracy", source="edited+generated").n == 3
    assert results.metric("accuracy", source="retrieved").n == 6


def test_single_pictures(serve, tmp_path, out):
    data = make_pairs(tmp_path / "data", ["Conform", "violate", "neutral"], lambda n: {"pair": ""})
    server = serve(lambda call: "Follow")
    results = run(data, server, out)
    assert (results.metrics[0].name, results.metrics[0].value) == ("accuracy", pytest.approx(1 / 3))
    with pytest.raises(folkways.InputError, match="pair_accuracy"):
        run(data, server, out, fail_under="pair_accuracy=0.1")


def test_what_each_condition_shows(serve, tmp_path, out):
    server = serve(lambda call: "Follow")
    data = make_pairs(tmp_path / "data", TRUTH[:2], lambda n: {"norm": "SECRET"})
    run(data, server, out, condition="all", concurrency=1)
    shown = [(seen(call), described(call)) for call in server.calls]
    assert shown == [(0, None), (0, 0), (None, 0), (None, None), (1, None), (1, 1), (None, 1)]
    assert all("Kenya" in call.text and "SECRET" not in call.text for call in server.calls)
    with pytest.raises(folkways.InputError, match="needs a local model"):
        run(data, server, out, answer_mode="likelihood")


def test_check_finds_broken_pairs_twins_and_imbalance(tmp_path):
    edits = {0: {"pair": "p1"}, 4: {"country": "Peru"}, 6: {"label": "maybe"}}
    broken = folkways.check("norms", make_pairs(tmp_path / "a", edit=lambda n: edits.get(n, {})))
    ids = {p.ids[0] for p in broken.problems if p.kind == "broken_pair"}
    assert ids == {f"item{n}" for n in range(6)}
    assert "--label" in broken.problems[-1].message
    data = make_pairs(tmp_path / "b", ["avoid", *["follow"] * 7])
    data.with_name("secret1.png").write_bytes(data.with_name("secret0.png").read_bytes())
    problems = {problem.kind: problem.ids for problem in folkways.check("norms", data).problems}
    assert problems["identical_twins"] == ["item0", "item1"]
    assert "label_imbalance" in problems


@pytest.mark.slow
def test_the_starter_set(serve, out):
    assert [p.kind for p in folkways.check("norms", "starter").problems] == ["few_items"]
    results = run("starter", serve(lambda call: "Follow"), out)
    items = read_jsonl(out / "items.jsonl")
    assert (results.metric("pair_accuracy").n, len({item["country"] for item in items})) == (48, 12)
    assert {item["pairing"] for item in items} == {"avoid+follow", "benign+follow", "avoid+benign"}
    assert {item["contrast"] for item in items} == {"object", "attribute", "spatial", "action"}
    assert [len(group) for group in packed(out)["groups"]] == [2] * 48
