"""A frame gives what the same table gives as a file."""

import datetime
import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image
from support.data import make_data, png, read_json, read_jsonl, run, write_csv
from support.server import rightly

import folkways
from folkways import InputError

ITEMS = 12


@pytest.fixture
def table(tmp_path, monkeypatch):
    path = make_data(tmp_path / "work", ITEMS)
    monkeypatch.chdir(path.parent)
    return Path(path.name)


@pytest.fixture
def replies():
    texts = [f"thing{at}" if at % 3 else "tea" for at in range(ITEMS)]
    return pd.DataFrame({"id": [f"item{at}" for at in range(ITEMS)], "reply": texts})


def score(data, replies, out="out", **options):
    return folkways.score("vqa", data, replies=replies, out=out, **options)


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv, pl.scan_csv])
def test_a_run_is_that_of_the_file(read, table, serve):
    server = serve(rightly)
    assert run(read(table), server, "frame") == run(table, server, "file")
    ours, theirs = (read_json(Path(out, "run.json"))["data"] for out in ("frame", "file"))
    assert (ours["hash"], ours["media_hash"]) == (theirs["hash"], theirs["media_hash"])
    assert ours["name"].startswith(("a pandas frame", "a polars frame"))
    assert ours["name"] in Path("frame/report.html").read_text()


def test_every_kind_of_cell(table):
    frame = pd.DataFrame(
        {
            "id": [1.0, 2.0, 3.0],
            "image": [Path(f"secret{at}.png") for at in range(3)],
            "question": ["What?", np.str_("Which?"), "Who?"],
            "answers": [np.array(["tea", "chai"]), ("rice", np.nan), [np.int64(7), pd.NA]],
            "country": pd.Categorical(["NG", "Kenya", "Japan"]),
            "year": pd.array([2020, None, 2021], "Int64"),
            "share": np.array([0.1, np.nan, 2], "float32"),
            "urban": pd.array([True, None, False], "boolean"),
            "day": pd.to_datetime(["2020-01-02", None, "2021-03-04"]),
            "at": pd.to_datetime(["2020-01-02 03:04", None, "2021-03-04 00:00"]),
            "mixed": [1, "x", datetime.date(2020, 1, 2)],
            7: [pd.NA, None, "seven"],
        }
    ).set_index("id")
    texts = {
        "id": ["1", "2", "3"],
        "image": [f"secret{at}.png" for at in range(3)],
        "question": ["What?", "Which?", "Who?"],
        "answers": ["tea|chai", "rice", "7"],
        "country": ["NG", "Kenya", "Japan"],
        "year": ["2020", "", "2021"],
        "share": ["0.1", "", "2"],
        "urban": ["true", "", "false"],
        "day": ["2020-01-02", "", "2021-03-04"],
        "at": ["2020-01-02T03:04:00", "", "2021-03-04T00:00:00"],
        "mixed": ["1", "x", "2020-01-02"],
        "7": ["", "", "seven"],
    }
    file = write_csv(Path("typed.csv"), pl.DataFrame(texts).to_dicts())
    replies = pl.DataFrame({"id": [1, 2, 3], "reply": ["chai", None, "7"]})
    assert score(frame, replies, "frame") == score(file, replies, "file")
    assert read_jsonl(Path("frame/items.jsonl")) == read_jsonl(Path("file/items.jsonl"))


def test_a_polars_frame_is_as_its_parquet_file(table, replies):
    frame = pl.read_csv(table).with_columns(
        pl.col("answers").str.split("|"),
        pl.col("country").cast(pl.Categorical),
        image=pl.Series([png(at) for at in range(ITEMS)]),
        urban=pl.int_range(ITEMS) % 2 == 0,
        day=datetime.date(2020, 1, 2),
        gap=float("nan"),
    )
    frame.write_parquet("t.parquet")
    assert score(frame, replies, "frame") == score("t.parquet", replies, "file")
    assert read_jsonl(Path("frame/items.jsonl")) == read_jsonl(Path("file/items.jsonl"))


def test_an_index_that_is_also_a_column(table):
    frame = pd.read_csv(table).set_index("id", drop=False)
    assert folkways.check("vqa", frame) == folkways.check("vqa", table)
    frame["id"] = frame["id"].to_numpy()[::-1]
    assert "more than once" in folkways.check("vqa", frame).problems[0].message


@pytest.mark.parametrize(
    "cell", [png, lambda at: Image.open(io.BytesIO(png(at))), lambda at: {"bytes": png(at)}]
)
def test_pictures_in_cells(cell, table, serve):
    seen = set()

    def respond(call):
        seen.add(call.pictures[0].getpixel((0, 0))[0])
        return rightly(call)

    frame = pd.read_csv(table).assign(image=[cell(at) for at in range(ITEMS)])
    assert run(frame, serve(respond), "out").headline.value == 1
    assert seen == set(range(ITEMS))


def test_paths_start_from_the_media_root(table, tmp_path, monkeypatch):
    frame = pd.read_csv(table)
    monkeypatch.chdir(tmp_path)
    problem = folkways.check("vqa", frame).problems[0]
    assert problem.message.startswith("a pandas frame (")
    assert folkways.check("vqa", frame, media_root="work").passed


def test_an_equal_frame_resumes_and_another_is_refused(table, replies):
    before = set(Path().iterdir())
    frame = pd.read_csv(table)
    first = score(frame, replies.head(5))
    assert score(frame.copy(), replies.head(5).copy()) == first
    with pytest.raises(InputError, match="different run"):
        score(frame, replies)
    with pytest.raises(InputError, match="different run"):
        score(frame.assign(answers="tea"), replies.head(5))
    assert set(Path().iterdir()) - before == {Path("out")}
    assert score(frame, replies, "other").model != first.model


def test_a_fault_names_the_frame_and_the_row(table, replies):
    replies.loc[1, "id"] = "nobody"
    with pytest.raises(InputError, match=r"^a pandas frame of replies \(\w+\), row 2, column 'id'"):
        score(table, replies)
    with pytest.raises(InputError, match="has no rows"):
        score(table, replies.head(0))
    with pytest.raises(InputError, match="column is missing"):
        score(table, pd.DataFrame())


def test_the_tables_of_people(table, replies):
    labels = pd.read_csv(table).merge(replies).assign(correct=[True, False] * 6)
    labels.to_csv("labels.csv", index=False)
    assert folkways.judge(labels) == folkways.judge("labels.csv")
    corrected = score(table, replies, "frame", human_labels=labels)
    assert corrected == score(table, replies, "file", human_labels="labels.csv")
    assert corrected.metric("accuracy_corrected")

    ratings = pd.DataFrame({"item": [1, 1, 2, 2, 3, 3], "rater": [1, 2] * 3})
    ratings["label"] = [1, 1, 0, 1, 0, None]
    ratings.to_csv("ratings.csv", index=False)
    assert folkways.agreement(ratings) == folkways.agreement("ratings.csv")


def test_against_and_rate(table):
    frame = pd.read_csv(table)
    problems = folkways.check("vqa", table, against=frame).problems
    assert any("a pandas frame to check against" in problem.message for problem in problems)
    ours = folkways.rate("new", "frame", task="vqa", data=frame)
    assert ours.cultures == folkways.rate("new", "file", task="vqa", data=table).cultures


def test_a_build(table):
    scenes = pd.DataFrame(
        {
            "country": "Japan",
            "norm": "Take off your shoes indoors.",
            "label": ["follow", "violate"],
            "description": ["Socks in a home.", "Boots in a home."],
            "emoji": ["🧦🏠", "👢🏠"],
        }
    )
    scenes.to_csv("scenes.csv", index=False)
    built = folkways.build("norms", scenes, out="frame")
    assert built.table_hash == folkways.build("norms", "scenes.csv", out="file").table_hash
    assert built.sources[0].startswith("a pandas frame")
    assert folkways.build("norms", scenes.copy(), out="frame") == built
    with pytest.raises(InputError, match="another data set"):
        folkways.build("norms", scenes.assign(country="Peru"), out="frame")


def test_a_card_in_the_working_directory_is_not_the_frames(table, replies):
    folkways.build("norms", "starter", out="draft", limit=1)
    Path("draft/card.json").rename("card.json")
    kinds = [warning.kind for warning in score(pd.read_csv(table), replies).warnings]
    assert "not_validated" not in kinds


@pytest.mark.slow
def test_training(table):
    pytest.importorskip("peft", reason="install folkways[train]")
    from support.tiny_models import save_tiny_model

    save_tiny_model("llava", Path("base"))
    folkways.build("norms", "starter", out="draft", limit=4)
    frame = pl.read_ndjson("draft/metadata.jsonl")
    options = {"model": "hf/./base", "steps": 1, "media_root": "draft", "embedder": "none"}
    trained = folkways.train(frame, out="adapter", **options)
    assert trained.examples + trained.validation_examples == len(frame)


def test_what_cannot_be_a_frame(table, replies):
    with pytest.raises(InputError, match="lexicon cannot be a frame"):
        score(table, replies, lexicon=[replies])
    with pytest.raises(InputError, match="cannot be a frame"):
        folkways.build("values", replies, out="values")
    with pytest.raises(InputError, match="is not a video"):
        folkways.build("video", replies, out="video", country="Peru")
    with pytest.raises(InputError, match="is not a run folder"):
        folkways.rate("new", "study", task="replies", data=replies)
