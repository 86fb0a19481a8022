import json

import pytest
from support.data import read_json, run, score, write_jsonl
from support.server import rightly
from support.studies import clips

import folkways


def test_a_folder_is_not_overwritten_unasked(serve, data, out):
    server = serve(rightly)
    out.mkdir()
    (out / "thesis.txt").write_text("mine")
    with pytest.raises(folkways.InputError, match=r"thesis\.txt.*--overwrite"):
        run(data, server, out)
    assert not server.calls
    run(data, server, out, overwrite=True)
    assert run(data, server, out, concurrency=2, fail_under="accuracy=0.5", by="id").passed
    with pytest.raises(folkways.InputError, match="differs in: max_tokens"):
        run(data, server, out, max_tokens=5)
    assert (out / "thesis.txt").read_text() == "mine"


def test_a_run_never_replaces_its_input(serve, data, tmp_path):
    with pytest.raises(folkways.InputError, match="would replace"):
        run(data, serve(rightly), tmp_path / "run", export=data)
    replies = write_jsonl(tmp_path / "replies.jsonl", [{"id": "item0", "reply": "x"}])
    with pytest.raises(folkways.InputError, match="its own input"):
        folkways.score("vqa", data, replies=replies, out=tmp_path, overwrite=True)


def test_a_newer_run_folder_is_refused_by_name(data, out, tmp_path):
    score(data, ["x"] * 12, out)
    (out / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(folkways.InputError, match="newer folkways"):
        folkways.report(out, out=tmp_path / "r.html")


def test_a_run_goes_on_where_version_0_1_recorded_an_option_of_no_effect(serve, tmp_path, out):
    data = clips(tmp_path / "data")
    options = {"model": "vllm/m", "base_url": serve(lambda call: "Adherence").url}
    options |= {"condition": "blind", "frames": 2}
    folkways.run("video", data, out=out, **options)
    record = read_json(out / "run.json")
    record["settings"]["frames"] = 2
    (out / "run.json").write_text(json.dumps(record))
    (out / ".folkways-manifest").unlink()
    assert folkways.run("video", data, out=out, **options).complete
