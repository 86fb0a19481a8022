import pytest
from support.data import invoke, read_json, read_jsonl, score, write_csv
from support.studies import Visitor, clips, pairs, served

import folkways
from folkways.tasks.registry import find_task


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def scored(data, out):
    """A vqa run."""
    score(data, ["tea"] * 12, out)
    return out


@pytest.mark.parametrize("task", ["norms", "vqa"])
def test_a_run_makes_a_study_of_its_replies_and_says_so(scored, study, warned, task):
    assert folkways.rate("new", study, task=task, data=scored).task == "replies"
    assert warned() == ["task"]


def test_a_study_of_replies_draws_a_sample_and_reads_no_table(scored, study, warned):
    idle = {"sheet": "First", "skip_missing": True, "overwrite": True}
    status = folkways.rate("new", study, task="replies", data=scored, limit=2, seed=1, **idle)
    assert [culture.units for culture in status.cultures] == [2, 2, 2]
    assert warned() == sorted(idle)


def test_a_new_study_leaves_the_tasks_columns_alone(tmp_path, study):
    """Raters may fill in a clip's label, and a run still needs it."""
    clips(tmp_path / "data")
    row = {"video": "0.mkv", "country": "China", "category": "", "norm": "", "label": ""}
    data = write_csv(tmp_path / "data/open.csv", [row])
    before = list(find_task("video").columns)
    folkways.rate("new", study, task="video", data=data)
    assert list(find_task("video").columns) == before
    assert not folkways.check("video", data).passed


@pytest.fixture
def rated(tmp_path, study):
    """A study of one pair, which all three raters must confirm, and have."""
    folkways.rate("new", study, task="norms", data=pairs(tmp_path / "data", 1), agree=3)
    with served(study) as site:
        for _ in range(3):
            Visitor(site).judge_pair()
    return study


@pytest.mark.slow
def test_the_current_folder_can_take_the_export(rated, out, monkeypatch, warned):
    out.mkdir()
    monkeypatch.chdir(out)
    assert invoke("rate", "export", rated, "--out", ".", "--seed", 3).exit_code == 0
    assert len(read_jsonl(out / "metadata.jsonl")) == 2
    assert read_json(out / "card.json")["recipe"]["agree"] == 3
    assert warned() == ["seed"]


def test_an_option_of_another_step_is_refused(tmp_path, study):
    folkways.rate("new", study, task="norms", data=pairs(tmp_path / "data", 1))
    with pytest.raises(folkways.InputError, match="--port belongs to `rate serve`"):
        folkways.rate("status", study, port=1)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["--overwrite", "--seed", "3", "--allow-urls"], ["allow_urls", "overwrite", "seed"]),
        (["--out", "."], ["out"]),
    ],
    ids=str,
)
def test_what_version_0_1_let_any_step_take_gets_a_warning(tmp_path, study, warned, words, named):
    folkways.rate("new", study, task="norms", data=pairs(tmp_path / "data", 1))
    done = invoke("rate", "status", study, *words)
    assert done.exit_code == 0, done.stderr
    assert warned() == named
