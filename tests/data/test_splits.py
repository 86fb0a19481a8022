"""Which files of a folder or a hub data set are read."""

import json

import pytest
from support.data import invoke, make_data, read_json, run
from support.server import rightly

import folkways
from folkways.data import sources
from folkways.data.sources import find_source

SHARD = "-00000-of-00001.parquet"


def fill(folder, names, config=None):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    if config:
        card = json.dumps({"configs": [{"config_name": "default", **config}]})
        (folder / "README.md").write_text(f"---\n{card}\n---\n")


def picked(source, folder):
    return [path.relative_to(folder).as_posix() for path in source.files]


@pytest.fixture(params=["folder", "hub"])
def name(request, tmp_path, monkeypatch):
    """A name for the data set in `tmp_path`."""
    monkeypatch.setattr(sources, "_download", lambda *_: tmp_path)
    return str(tmp_path) if request.param == "folder" else "hf:some/set"


@pytest.mark.parametrize(
    "files",
    [
        ("test.csv", "train/metadata.csv"),
        ("test/metadata.csv", "train.csv", "credits.csv"),
        ("test/metadata.csv", "test/ratings.csv", "val/metadata.csv"),
        ("val.csv", "train.csv", "dev.csv"),
        ("dev.jsonl", "train.jsonl"),
        ("Valid/metadata.csv", "Training/metadata.csv"),
        ("vqa_val2014.json", "vqa_train2014.json"),
        ("eval/test.csv", "eval/train.csv"),
        ("test.csv", "trainval.csv", "testmini.csv"),
        (f"data/testmini{SHARD}", f"data/train{SHARD}"),
        (f"data/test{SHARD}", f"data/test_hard{SHARD}"),
    ],
)
def test_the_evaluation_split_is_taken_and_named(name, tmp_path, files):
    fill(tmp_path, files)
    source = find_source(name)
    assert picked(source, tmp_path) == [files[0]]
    assert f"{source.split} was read, and not" in source.warnings[0].message


@pytest.mark.parametrize("other", ["val", "dev", "testmini", "test_2024"])
def test_a_cards_evaluation_split_is_taken_except_for_training(name, tmp_path, other):
    files = [{"split": "train", "path": "a.csv"}, {"split": other, "path": "b.csv"}]
    fill(tmp_path, ["a.csv", "b.csv"], {"data_files": files})
    assert picked(find_source(name), tmp_path) == ["b.csv"]
    assert picked(find_source(name, to_train=True), tmp_path) == ["a.csv"]
    named = find_source(name, "Train")
    assert (picked(named, tmp_path), named.warnings) == (["a.csv"], ())
    with pytest.raises(folkways.InputError, match=f"Choose from: train, {other}"):
        find_source(name, "other")


@pytest.mark.parametrize("splits", [("en", "zh"), ("train", "dev", "testmini"), ("train", "extra")])
def test_an_unclear_choice_is_left_to_the_user(name, tmp_path, splits):
    files = [{"split": split, "path": f"{split}.csv"} for split in splits]
    fill(tmp_path, [entry["path"] for entry in files], {"data_files": files})
    with pytest.raises(folkways.InputError, match=r"several splits .* --split"):
        find_source(name)
    (tmp_path / "README.md").unlink()
    with pytest.raises(folkways.InputError, match="--split"):
        find_source(name)
    assert picked(find_source(name, splits[1]), tmp_path) == [f"{splits[1]}.csv"]


# A config, the files that `datasets` 5.2 gives for its evaluation split, and those it leaves.
CONFIGS = [
    ({"data_dir": "en"}, [f"en/test{SHARD}"], [f"en/train{SHARD}", f"zh/test{SHARD}"]),
    ({"data_dir": "en/"}, ["en/test/a.csv", "en/test/b.csv"], ["en/train/a.csv", "en/test.csv"]),
    ({"data_dir": "./en"}, ["en/dev.csv", "en/my-val.csv"], ["en/train.csv", "en/devices.csv"]),
    ({"data_dir": "en"}, ["en/a.csv", "en/deep/b.csv"], ["en/dataset_info.json", "en2/a.csv"]),
    ({"data_dir": "test"}, ["test/val.csv"], ["test/train.csv"]),
    ({"data_dir": "en"}, [f"en/data/testmini{SHARD}"], [f"en/data/train{SHARD}"]),
    ({"data_dir": "en", "data_files": "*.csv"}, ["en/a.csv"], ["a.csv", "en/deep/b.csv"]),
    (
        {"data_files": "data/**/*.parquet"},
        ["data/a.parquet", "data/x/b.parquet", "data/x/y/c.parquet"],
        ["a.parquet", "data/.old/a.parquet", "data/__tmp/a.parquet", "data/.folkways-a.parquet"],
    ),
    ({"data_files": "data/*.parquet"}, ["data/a.parquet"], ["data/old/a.parquet"]),
    ({"data_files": "./data/*"}, ["data/a.csv"], ["data/old/a.csv", "data/config.json"]),
    ({"data_files": ["a.csv", "b/[12].csv"]}, ["a.csv", "b/1.csv"], ["b/3.csv", "c/a.csv"]),
]


@pytest.mark.parametrize(("config", "wanted", "others"), CONFIGS)
def test_a_config_has_the_files_of_the_hubs_library(name, tmp_path, config, wanted, others):
    fill(tmp_path, [*wanted, *others], config)
    assert picked(find_source(name), tmp_path) == wanted


@pytest.mark.parametrize(
    "files", [("en/testmini.csv", "en/train.csv"), ("en/test.csv", "en/train/a.csv")]
)
def test_an_evaluation_split_that_the_library_would_drop_is_kept(name, tmp_path, files):
    fill(tmp_path, files, {"data_dir": "en"})
    assert picked(find_source(name), tmp_path) == [files[0]]


def test_the_download_holds_every_file_of_a_pattern(tmp_path, monkeypatch):
    from huggingface_hub.utils import filter_repo_objects

    def download(repo, revision, patterns):
        files = ["data/a.parquet", "data/x/b.parquet", "other/c.parquet"]
        fill(tmp_path, filter_repo_objects(files, allow_patterns=patterns))
        return tmp_path

    fill(tmp_path, [], {"data_files": "data/**/*.parquet"})
    monkeypatch.setattr(sources, "_download", download)
    assert picked(find_source("hf:a/b"), tmp_path) == ["data/a.parquet", "data/x/b.parquet"]
    assert not (tmp_path / "other").exists()


def test_two_tables_may_not_mean_two_pictures_by_one_name(tmp_path):
    for part in ("a", "b"):
        make_data(tmp_path / part, 1, lambda _, part=part: {"id": part})
    fill(tmp_path, [], {"data_files": "*/*.csv"})
    assert "names two files" in folkways.check("vqa", tmp_path).problems[0].message


def test_a_split_is_named_on_the_command_line_and_in_a_plan(serve, tmp_path, out, caplog):
    data = tmp_path / "set"
    make_data(data / "train", 3)
    table = make_data(data / "val", 2)
    server = serve(rightly)
    results = run(data, server, out)
    assert results.items == 2
    assert "split" in [warning.kind for warning in results.warnings]
    assert "3 items" in invoke("check", "vqa", data, "--split", "train").stdout
    folkways.check("vqa", table, split="train")
    assert "--split has no effect" in caplog.text

    plan = tmp_path / "plan.toml"
    plan.write_text(
        f'models = ["openai/m"]\nbase_url = "{server.url}"\n'
        '[[tasks]]\ntask = "vqa"\ndata = "set"\nsplit = "train"\n'
    )
    audit = folkways.audit(plan, out=tmp_path / "audit")
    assert audit.runs[0].items == 3
    assert read_json(audit.folders[0] / "run.json")["options"]["split"] == "train"
