"""An odd path is used as it is typed, or refused by name."""

import os
from pathlib import Path

import pytest
from support.data import run, score
from support.pictures import write_photos
from support.server import rightly

import folkways


def test_a_name_may_start_with_a_tilde(data, monkeypatch, serve):
    monkeypatch.chdir(data.parent)
    data.rename("~draft.csv")
    assert run("~draft.csv", serve(rightly), "~first").items == 12
    assert Path("~first/results.json").exists()
    write_photos(Path("~photos"), 1)
    assert folkways.build("vqa", "~photos", country="Peru", out="~set").items == 1


def test_a_path_that_cannot_be_looked_at_is_named(data, tmp_path):
    with pytest.raises(folkways.InputError, match=r"--media-root: .*too long"):
        folkways.check("vqa", data, media_root="x" * 300)
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(folkways.InputError, match=r"leads to itself|not a folder"):
        score(data, ["x"] * 12, tmp_path / "loop")
    with pytest.raises(folkways.InputError, match="not valid Unicode"):
        folkways.check("vqa", "caf\udce9.csv")


def test_empty_data_is_not_the_current_folder(data, monkeypatch):
    monkeypatch.chdir(data.parent)
    with pytest.raises(folkways.InputError, match="DATA is empty"):
        folkways.check("vqa", "")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no /dev/fd")
def test_a_pipe_is_not_taken_for_an_empty_file(data, serve, out):
    reading, writing = os.pipe()
    os.write(writing, b"Answer in French.")
    os.close(writing)
    with pytest.raises(folkways.InputError, match="is a pipe"):
        run(data, serve(rightly), out, system=f"/dev/fd/{reading}")
    with pytest.raises(folkways.InputError, match="is a pipe"):
        folkways.agreement(f"/dev/fd/{reading}")
    os.close(reading)
