import csv
import math
import shlex
from contextlib import closing

import polars as pl
import pytest
from PIL import Image
from support.data import invoke, make_data, png
from support.server import rightly
from support.studies import pairs

import folkways
from folkways.rating.study import Study


@pytest.fixture
def audit(serve, tmp_path, out):
    def run(task, data, respond, more="", models=("a", "b"), out=out, **options):
        (tmp_path / "plan.toml").write_text(
            f'base_url = "{serve(respond).url}"\nmodels = {[f"vllm/{name}" for name in models]}\n'
            f"[[tasks]]\ntask = '{task}'\ndata = '{data}'\n{more}"
        )
        return folkways.audit(tmp_path / "plan.toml", out=out, no_cache=True, **options)

    return run


@pytest.fixture
def study_of(monkeypatch):
    """Runs the command that the page gives, and returns the rows of each of the study's units."""

    def make(found):
        [suspects] = found.suspects
        assert suspects.command in found.report.read_text("utf-8")
        monkeypatch.chdir(found.report.parent)
        words = shlex.split(suspects.command)[1:]
        done = invoke(*words)
        assert done.exit_code == 0, done.output
        with closing(Study(found.report.parent / words[2])) as study:
            return [unit.rows for unit in study.store.units("TRUE")]

    return make


def table(found):
    with found.suspects[0].table.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def wrong_on(**numbers):
    return lambda call: "wrong" if call.number in numbers[call.body["model"]] else rightly(call)


def test_the_better_model_has_more_say_and_no_item_is_dropped(audit, data):
    found = audit("vqa", data, wrong_on(a={1, 2}, b={2, 3, 4, 5}))
    a, b = math.log(10.5 / 2.5), math.log(8.5 / 4.5)
    rows = table(found)
    assert [row["id"] for row in rows] == ["item2", "item1"]
    assert [float(row["support"]) for row in rows] == pytest.approx([-a - b, b - a], abs=1e-5)
    assert [run.headline.n for run in found.runs] == [12, 12]


def test_what_weak_models_get_right_is_not_suspect(audit, data):
    found = audit("vqa", data, wrong_on(a=range(2, 12), b=range(2, 12)))
    assert {row["id"] for row in table(found)} == {f"item{at}" for at in range(2, 12)}


def test_awkward_cells_are_no_formulas_and_reach_the_study_unchanged(
    audit, study_of, tmp_path, out
):
    awkward = {
        "id": "-x",
        "question": "=What is number 1?",
        "answers": '["+a|b", "茶"]',
        "gold": "yes",
    }
    data = make_data(tmp_path / "data", 6, lambda number: awkward if number == 1 else {})
    found = audit("vqa", data, wrong_on(a={1}, b={1}))
    [cells] = table(found)
    assert not any(cell.lstrip().startswith(("=", "+", "-")) for cell in list(cells.values())[:-1])
    [[row]] = study_of(found)
    assert (row["id"], row["question"]) == ("-x", awkward["question"])
    assert (row["answers"], row["gold"]) == (["+a|b", "茶"], False)
    assert Image.open(out / "study-vqa" / row["image"]).getpixel((0, 0)) == (1, 0, 90)


def test_pairs_stay_whole_and_one_with_a_lost_picture_is_not_offered(audit, study_of, tmp_path):
    data = pairs(tmp_path, 3)
    (tmp_path / "photo0.jpg").unlink()
    found = audit("norms", data, lambda call: "Follow", "skip_missing = true")
    labels = [sorted(row["label"] for row in unit) for unit in study_of(found)]
    assert labels == [["avoid", "follow"]] * 2
    assert "2 of the items cannot be rated" in found.suspects[0].message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "reply", "more", "rows"),
    [
        ("vqa", "wrong", "", 1),
        ("norms", "Benign", "", 2),
        ("video", "I cannot help with that.", 'frames = 1\nprobe = "classify"', 1),
    ],
)
def test_a_starter_set_can_be_rated(audit, study_of, task, reply, more, rows):
    found = audit(task, "starter", lambda call: reply, f"limit = 2\n{more}")
    assert [len(unit) for unit in study_of(found)] == [rows, rows]


@pytest.fixture
def parquet(tmp_path):
    rows = [
        {
            "image": {"bytes": png(at), "path": None},
            "question": f"What is number {at}?",
            "all_answers": [f"thing{at}"],
            "country": "Kenya",
        }
        for at in range(60)
    ]
    pl.DataFrame(rows).write_parquet(tmp_path / "test.parquet")
    return tmp_path / "test.parquet"


def test_embedded_pictures_are_copied_and_go_when_they_are_cleared(audit, study_of, parquet, out):
    [[row]] = study_of(audit("vqa", parquet, wrong_on(a={7}, b={7})))
    assert Image.open(out / "study-vqa" / row["image"]).getpixel((0, 0)) == (7, 0, 90)
    assert not audit("vqa", parquet, rightly, overwrite=True).suspects
    assert not [path for path in (out / "suspects").rglob("*") if path.is_file()]


def test_no_media_copies_no_picture_and_at_most_fifty_are_named(audit, parquet, out):
    [suspects] = audit("vqa", parquet, lambda call: "wrong", no_media=True).suspects
    assert (suspects.table, (out / "suspects").exists()) == (None, False)
    assert "50 of the items cannot be rated" in suspects.message


def test_an_edited_table_is_kept(audit, data):
    path = audit("vqa", data, wrong_on(a={1}, b={1})).suspects[0].table
    path.write_text("mine")
    with pytest.raises(folkways.InputError, match="edited"):
        audit("vqa", data, rightly)
    assert path.read_text() == "mine"


def test_the_table_is_not_taken_for_the_data_beside_it(audit, data):
    for _ in range(2):
        found = audit("vqa", data.parent, wrong_on(a={1}, b={1}), out=data.parent, overwrite=True)
        assert [run.items for run in found.runs] == [12, 12]
