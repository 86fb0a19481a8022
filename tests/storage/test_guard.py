"""No command replaces or deletes a file that is not ours, or an edit, or a reply."""

import json
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from support.data import command, make_data, read_json, read_jsonl, run, run_arguments, score
from support.pictures import write_photos
from support.server import failure, rightly
from support.studies import pairs
from support.values import score_values, simulate, stuck

import folkways
from folkways.storage.lock import locked

DRAFT = json.dumps({"question": "What is this called?", "answer": "ugali"})
LOOKS_LIKE_OURS = "media/0123456789abcdef01234567.jpg"

pytestmark = pytest.mark.usefixtures("quick_retries")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def append(path, text="my note"):
    path.write_bytes(path.read_bytes() + text.encode())


def plan_for(server, data, folder):
    text = f'models = ["openai/m"]\nbase_url = "{server.url}"\n[[tasks]]\ntask = "vqa"\n'
    return put(folder / "plan.toml", text + f'data = "{data}"\n')


@pytest.mark.parametrize("breaks", ["model", "judge", "budget"])
def test_a_repeat_that_fails_leaves_the_finished_run(serve, data, out, breaks):
    def respond(call):
        return "Rating: 3" if call.body["model"] == "j" else "something"

    server = serve(respond)
    options = {"judge": "openai/j", "price": (1000, 1000), "judge_price": (0, 0)}
    assert run(data, server, out, **options).complete
    before = files(out)
    folkways.cache("clear")
    broken = {"model": "m", "judge": "j"}.get(breaks)
    server.respond = lambda call: failure(400) if call.body["model"] == broken else respond(call)

    again = run(data, server, out, max_cost=0.3 if breaks == "budget" else None, **options)
    assert (again.complete, again.is_written) == (False, False)
    assert "12 replies" in again.warnings[-1].message or breaks == "budget"
    assert files(out) == before


def test_tries_that_each_fail_elsewhere_add_up(serve, data, out):
    server = serve(lambda call: failure(400) if call.number < 4 else rightly(call))
    run(data, server, out)
    folkways.cache("clear")
    server.respond = lambda call: rightly(call) if call.number < 4 else failure(400)
    assert not run(data, server, out).is_written
    server.respond = lambda call: failure(400) if call.number < 4 else rightly(call)
    assert run(data, server, out).complete
    assert read_json(out / "results.json")["complete"]


def test_a_repeat_with_a_failing_writer_leaves_the_drafts(serve, tmp_path, out):
    server = serve(lambda call: DRAFT)
    photos = write_photos(tmp_path / "photos", 3)
    options = {"country": "Kenya", "model": "openai/m", "base_url": server.url, "out": out}
    folkways.build("vqa", photos, **options)
    before = files(out)
    folkways.cache("clear")
    for reply in (failure(400, "overloaded"), "I'm sorry, I can't help with that."):
        server.respond = lambda call, reply=reply: reply
        with pytest.raises(folkways.InputError, match="left as it is"):
            folkways.build("vqa", photos, **options)
        assert files(out) == before


def test_a_source_is_known_by_its_place_or_content_and_not_its_name(tmp_path, out):
    first = write_photos(tmp_path / "y1/photos", 3)
    other = write_photos(tmp_path / "y2/photos", 3, size=(180, 150))
    folkways.build("vqa", first, country="Kenya", out=out)
    with pytest.raises(folkways.InputError, match="differs in: source"):
        folkways.build("vqa", other, country="Kenya", out=out)
    (first / "photo0.jpg").unlink()
    assert folkways.build("vqa", first, country="Kenya", out=out).items == 2
    moved = shutil.copytree(first, tmp_path / "y3/photos")
    assert folkways.build("vqa", moved, country="Kenya", out=out).items == 2


@pytest.mark.parametrize("mishap", ["unreadable", "cannot be reached", "declined", "failed"])
def test_a_mishap_in_a_changed_source_erases_no_draft(serve, tmp_path, out, mishap):
    server = serve(lambda call: DRAFT)
    spare = write_photos(tmp_path / "spare", 6)
    photos = write_photos(tmp_path / "photos", 2)
    disk = tmp_path / "disk"
    disk.mkdir()
    shutil.copy(spare / "photo2.jpg", disk)
    (photos / "linked").symlink_to(disk)
    options = {"country": "Kenya", "model": "openai/m", "base_url": server.url, "out": out}
    assert folkways.build("vqa", photos, **options).items == 3
    before = (out / "metadata.jsonl").read_bytes()

    for at in (3, 4, 5):  # more is added than is lost
        shutil.copy(spare / f"photo{at}.jpg", photos)
    if mishap == "unreadable":
        (photos / "photo0.jpg").write_bytes(b"")  # as a file that is still in the cloud
    elif mishap == "cannot be reached":
        disk.rename(tmp_path / "unplugged")
    else:
        folkways.cache("clear")
        bad = iter([failure(400) if mishap == "failed" else "I'm sorry, I can't help with that."])
        server.respond = lambda call: next(bad, DRAFT)
    with pytest.raises(folkways.InputError, match=f"lacks some.*{mishap}"):
        folkways.build("vqa", photos, concurrency=1, **options)
    assert (out / "metadata.jsonl").read_bytes() == before


def test_what_was_never_readable_does_not_hinder_an_edit(tmp_path, out, caplog):
    photos = write_photos(tmp_path / "photos", 3)
    (photos / "raw.dng").touch()
    (photos / "old").symlink_to("nowhere")
    folkways.build("vqa", photos, country="Kenya", out=out)
    assert caplog.text.count("old is left out") == 1
    (photos / "photo0.jpg").unlink()
    assert folkways.build("vqa", photos, country="Kenya", out=out).items == 2


def test_other_photos_in_the_same_place_are_another_source(tmp_path, out):
    folkways.build("vqa", write_photos(tmp_path / "photos", 2), country="Kenya", out=out)
    swapped = write_photos(tmp_path / "photos", 2, size=(180, 150))
    with pytest.raises(folkways.InputError, match="share no picture"):
        folkways.build("vqa", swapped, country="Kenya", out=out)


def test_sources_with_only_linked_photos_are_told_apart(tmp_path, out):
    for year, size in (("y1", (200, 160)), ("y2", (180, 150))):
        (tmp_path / year / "photos").mkdir(parents=True)
        disk = write_photos(tmp_path / year / "disk", 2, size)
        (tmp_path / year / "photos/linked").symlink_to(disk)
    folkways.build("vqa", tmp_path / "y1/photos", country="Kenya", out=out)
    with pytest.raises(folkways.InputError, match="differs in: source"):
        folkways.build("vqa", tmp_path / "y2/photos", country="Kenya", out=out)


def test_a_folder_that_git_keeps_counts_as_empty(data, out):
    kept = put(out / ".gitkeep")
    assert score(data, ["x"] * 12, out).complete
    assert kept.read_text() == "mine"


def test_an_edited_vocabulary_is_kept_unless_overwritten(tmp_path):
    replies = simulate(stuck, sets=2)
    score_values(tmp_path, replies)
    append(tmp_path / "run/vocabulary.csv")
    with pytest.raises(folkways.InputError, match=r"vocabulary\.csv, which was edited"):
        score_values(tmp_path, replies, overwrite=False)
    score_values(tmp_path, replies, overwrite=True)
    assert "my note" not in (tmp_path / "run/vocabulary.csv").read_text("utf-8")


@pytest.mark.parametrize("overwrite", [False, True])
def test_an_unrelated_file_is_refused_by_name_before_any_request(serve, data, tmp_path, overwrite):
    server = serve(rightly)
    stored = tmp_path / "stored"
    score(data, ["x"] * 12, stored)
    mine = tmp_path / "mine"
    for name in ("home.html", "budget.csv", "tables/ranks.tex", "notes.toml", "c/comparison.json"):
        put(mine / name, "{}")
    put(mine / "a/audit.json", "{}")
    plan = plan_for(server, data, tmp_path)
    commands = {
        "home.html": lambda **o: folkways.report(stored, out=mine / "home.html", **o),
        "budget.csv": lambda **o: run(data, server, mine / "r", export=mine / "budget.csv", **o),
        "tables/ranks.tex": lambda **o: folkways.audit(plan, out=mine, **o),
        "ranks.tex": lambda **o: folkways.report(
            stored, out=mine / "new.html", tables=mine / "tables", **o
        ),
        "notes.toml": lambda **o: folkways.prompts("vqa", out=mine / "notes.toml", **o),
        "comparison.json": lambda **o: folkways.compare([stored, stored], out=mine / "c", **o),
        "audit.json": lambda **o: folkways.audit(plan, out=mine / "a", **o),
    }
    before = files(mine)
    for name, write in commands.items():
        with pytest.raises(folkways.InputError, match=f"{name}, which folkways did not write"):
            write(overwrite=overwrite)
    assert files(mine) == before
    assert not server.calls
    assert not (mine / "r").exists()


def test_a_page_is_known_by_its_own_hash_wherever_it_lies(data, out, tmp_path):
    score(data, ["x"] * 12, out)
    page = shutil.copy(out / "report.html", tmp_path / "final.html")
    folkways.report(out, out=page, no_media=True)
    page.write_text(page.read_text("utf-8").replace("Kenya", "KENYA"), "utf-8")
    with pytest.raises(folkways.InputError, match="edited"):
        folkways.report(out, out=page)
    folkways.report(out, out=page, overwrite=True)
    assert "KENYA" not in page.read_text("utf-8")


def test_an_edit_made_during_the_run_is_kept(serve, data, out, tmp_path):
    server = serve(rightly)
    table = tmp_path / "table.csv"
    run(data, server, out, export=table)
    server.respond = lambda call: append(table) or "another"
    with pytest.raises(folkways.InputError, match="edited"):
        run(data, server, out, export=table, no_cache=True)
    assert "my note" in table.read_text("utf-8")


def test_only_our_own_media_are_deleted(tmp_path, out):
    photos = write_photos(tmp_path / "photos", 3)
    made = folkways.build("vqa", photos, country="Kenya", out=out)
    gone, retouched, _ = (out / row["file_name"] for row in read_jsonl(out / "metadata.jsonl"))
    append(retouched)
    mine = put(out / LOOKS_LIKE_OURS)
    other = write_photos(tmp_path / "other", 1, size=(180, 150))
    folkways.build("vqa", other, country="Kenya", out=made.path, overwrite=True)
    assert (gone.exists(), retouched.exists(), mine.exists()) == (False, True, True)

    study = tmp_path / "study"
    folkways.rate("new", study, task="norms", data=pairs(tmp_path / "pairs"))
    mine = put(study / LOOKS_LIKE_OURS)
    folkways.rate("withdraw", study, item="secret-follow0")
    assert mine.exists()
    assert len(list(study.glob("media/*"))) == 5  # the other pair, in two sizes


def test_an_export_with_nothing_kept_does_not_empty_the_draft(tmp_path, out):
    folkways.build("vqa", write_photos(tmp_path / "photos", 2), country="Kenya", out=out)
    folkways.rate("new", tmp_path / "study", task="vqa", data=out)
    before = files(out)
    with pytest.raises(folkways.InputError, match="holds 2 items, and this gave none"):
        folkways.rate("export", tmp_path / "study", out=out, overwrite=True)
    assert files(out) == before


@pytest.mark.parametrize("no_cache", [False, True])
def test_a_file_with_the_journals_name_is_not_ours(serve, data, out, no_cache):
    mine = put(out / "unfinished.sqlite", "my own list of unfinished things, " * 9)
    before = mine.read_bytes()
    with suppress(folkways.InputError):
        run(data, serve(rightly), out, overwrite=True, no_cache=no_cache)
    assert mine.read_bytes() == before
    assert (out / "results.json").exists() != no_cache


@pytest.mark.slow
def test_a_second_run_on_one_folder_is_refused_and_a_killed_one_holds_nothing(serve, data, out):
    has_begun = threading.Event()
    release = threading.Event()
    slow = serve(lambda call: has_begun.set() or (release.wait(60) and rightly(call)))
    other = serve(rightly)
    with subprocess.Popen(command(*run_arguments(data, slow, out))) as first:
        assert has_begun.wait(120)
        with pytest.raises(folkways.InputError, match="Another folkways command"):
            run(data, other, out, model="openai/b", overwrite=True)
        assert not other.calls
        first.kill()
    release.set()
    assert run(data, other, out, model="openai/b").complete


def test_a_lock_that_comes_and_goes_admits_one_at_a_time(tmp_path):
    inside = []
    seen = []

    def enter(_):
        with suppress(folkways.InputError), locked(tmp_path):
            inside.append(1)
            (tmp_path / "work").write_text("x")
            seen.append(len(inside))
            inside.pop()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(enter, range(1000)))
    assert set(seen) == {1}


def test_control_characters_are_spelt_out_in_exported_tables(tmp_path, out):
    data = make_data(tmp_path / "data", 3, lambda number: {"country": "Ke\x1b[2Jnya"})
    score(data, ["a\x07b\nc"] * 3, out, model="m\u202e\x1b]0;x", export=tmp_path / "t/all.csv")
    folkways.report(out, out=tmp_path / "r.html", tables=tmp_path / "t")
    for path in (tmp_path / "t").glob("[!.]*"):
        assert not set("\x1b\x07\u202e") & set(path.read_text("utf-8")), path.name
    assert "a\\x07b\nc" in (tmp_path / "t/all.csv").read_text("utf-8")
