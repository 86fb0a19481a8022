"""What a new study leaves out, and how many raters it asks for."""

import json
from contextlib import closing

import pytest
from PIL import Image
from rich.console import Console
from support.data import read_jsonl
from support.pictures import write_photos

import folkways
from folkways.cli.rated import print_study
from folkways.rating.study import Study


def mark(folder, cells):
    """Fill the column `rejected` of the first rows. Returns all the rows."""
    rows = read_jsonl(folder / "metadata.jsonl")
    for row, cell in zip(rows, cells, strict=False):
        row["rejected"] = cell
    (folder / "metadata.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return rows


def rows_of(folder):
    with closing(Study(folder)) as study:
        return [row for unit in study.store.units() for row in unit.rows]


def test_a_rejected_picture_and_its_twin_reach_no_rater(tmp_path, out):
    draft, study = tmp_path / "draft", tmp_path / "study"
    folkways.build("norms", "starter", country="China", limit=3, out=draft)
    rows = mark(draft, ["blurred", None, False])
    folkways.rate("new", study, task="norms", data=draft, limit=2)
    others = {row["id"] for row in rows if row["pair"] != rows[0]["pair"]}
    assert {row["id"] for row in rows_of(study)} == others
    assert not any("rejected" in row for row in rows_of(study))
    notes = folkways.rate("export", study, out=out).notes
    assert "Dropped before rating: 2 (rejected in review)." in notes

    mark(draft, [True] * 6)
    with pytest.raises(folkways.InputError, match="Every item is rejected"):
        folkways.rate("new", tmp_path / "none", task="norms", data=draft)


def test_a_rejected_picture_takes_its_set_along(tmp_path):
    draft = tmp_path / "draft"
    (tmp_path / "cast/people").mkdir(parents=True)
    for colour in ("red", "blue"):
        person = Image.new("RGBA", (200, 300))
        person.paste(colour, (50, 50, 150, 300))
        person.save(tmp_path / f"cast/people/{colour}.png")
    for at, context in enumerate(("mosque", "synagogue")):
        write_photos(tmp_path / "cast/contexts" / context, 1, (300 + at, 300))
    folkways.build("values", tmp_path / "cast", embedder="none", out=draft)
    rows = mark(draft, [True])
    folkways.rate("new", tmp_path / "study", task="values", data=draft)
    others = [row["id"] for row in rows if row["set"] != rows[0]["set"]]
    assert sorted(row["id"] for row in rows_of(tmp_path / "study")) == sorted(others)
    assert len(others) == 2


def test_status_asks_for_those_who_answer_too_and_keeps_names_whole(tmp_path):
    folkways.build("vqa", write_photos(tmp_path / "p", 1), country="Peru", out=tmp_path / "d")
    folkways.rate("new", tmp_path / "study", task="vqa", data=tmp_path / "d")
    with closing(Study(tmp_path / "study")) as study:
        rater = study.join("Peru", "en", "5f" * 12)
    console = Console(width=80, record=True)
    print_study(console, folkways.rate("status", tmp_path / "study"), is_new=False)
    words = console.export_text().split()
    assert "Invite at least 3 new raters." in " ".join(words)
    assert {rater.name, rater.participant} <= set(words)
