"""What version 0.1 wrote has no manifest. It is still known as ours, and so are edits to it."""

import os
import shutil
import time
from pathlib import Path

import pytest
from release.harness import HERE, printed, read_json
from support.data import read_jsonl
from support.pictures import write_photos

import folkways

COMMANDS = read_json(HERE / "0.1.0/commands.json")


@pytest.mark.parametrize(
    "edited",
    [
        "runs/values-strong/vocabulary.csv",
        "built/vqa/README.md",
        "built/vqa/metadata.jsonl",
        "exports/norms/ratings.csv",
        "audits/plan/tables/ranks.tex",
    ],
)
def test_an_edit_is_kept_until_it_is_overwritten(samples, edited):
    path = Path(edited)
    path.write_bytes(path.read_bytes().replace(b"a", b"A"))
    os.utime(path, (time.time() + 60,) * 2)
    before = path.read_bytes()
    line = COMMANDS[path.parts[0]][path.parts[1]]["line"]
    with pytest.raises(AssertionError, match=f"{path.name}, which was edited"):
        printed(line)
    assert path.read_bytes() == before
    printed(f"{line} --overwrite")
    assert path.read_bytes() != before


def test_another_source_of_the_same_name_does_not_replace_a_set(samples):
    before = Path("built/vqa/metadata.jsonl").read_bytes()
    shutil.rmtree("in/photos")
    write_photos(Path("in/photos"), 9, size=(150, 140))
    for _ in range(2):
        with pytest.raises(AssertionError, match="share no picture"):
            printed(COMMANDS["built"]["vqa"]["line"])
    assert Path("built/vqa/metadata.jsonl").read_bytes() == before


def test_its_media_are_deleted_and_a_users_are_not(samples):
    ours = list(Path("built/vqa/media").iterdir())
    mine = Path("built/vqa/media/0123456789abcdef01234567.jpg")
    mine.write_text("mine")
    photos = write_photos(Path("other"), 1)
    folkways.build("vqa", photos, country="Peru", out="built/vqa", overwrite=True)
    assert mine.exists()
    assert not any(path.exists() for path in ours)


def test_a_withdrawal_deletes_its_media_and_not_a_users(samples):
    media = Path("studies/norms/media")
    before = set(media.iterdir())
    mine = media / "0123456789abcdef01234567.jpg"
    mine.write_text("mine")
    item = read_jsonl(Path("exports/norms/metadata.jsonl"))[0]
    folkways.rate("withdraw", "studies/norms", item=item["id"])
    assert mine.exists()
    assert Path("studies/norms", item["file_name"]) in before - set(media.iterdir())


def test_its_page_tables_and_export_are_replaced_by_a_repeat(samples):
    page = Path("page.html")
    page.write_text(
        '<!doctype html>\n<link rel="icon" href="data:,">\n<title>folkways: vqa</title>\n'
        "<script></script>\n</body>\n</html>"
    )
    shutil.copytree("audits/plan/tables", "tables")
    for path in [page, *Path("tables").iterdir()]:
        os.utime(path, (1e9, 1e9))
    folkways.report("runs/vqa-weak", out=page, tables="tables")
    assert "scripted/strong" not in Path("tables/ranks.tex").read_text()

    line = f"{COMMANDS['runs']['vqa-weak']['line']} --export all.csv"
    printed(line)
    Path(".folkways-manifest").unlink()
    assert printed(line)["complete"]
