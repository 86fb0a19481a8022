"""Ids follow content, and a review outlasts every rebuild."""

import json
import shutil

import pytest
from PIL import Image
from support.built import errors_in, rows_of
from support.data import write_csv, write_jsonl
from support.pictures import noise, write_photos
from support.studio import customs

import folkways
from folkways.storage.manifest import file_hash

NEW = {"country": "Japan", "norm": "A new custom", "topic": "new"}


def by_id(made):
    return {row["id"]: row for row in rows_of(made)}


def save(made, rows):
    write_jsonl(made.path / "metadata.jsonl", rows)


@pytest.mark.parametrize("kind", ["norms", "training"])
@pytest.mark.parametrize("out", ["set", "elsewhere"])
def test_other_rows_leave_an_item_as_it_was(studio, kind, out):
    gone, *rows = customs()
    before = by_id(studio.build([gone, *rows], kind=kind))
    calls = studio.calls
    after = by_id(studio.build([NEW, *reversed(rows), rows[0]], out, kind))
    kept = {name: row for name, row in before.items() if row["norm"] != gone["norm"]}
    assert {name: row for name, row in after.items() if row["norm"] != NEW["norm"]} == kept
    assert studio.calls - calls == 1 + len(after) - len(kept)
    assert {row["topic"] for row in kept.values()} == {"topic 0", "topic 1", "topic 2"}


def test_a_trial_grows_into_the_whole_set(studio):
    trial = by_id(studio.build(customs(), country="Japan", limit=2))
    whole = studio.build(customs(), country=["KE", "Japan"])
    assert trial.items() <= by_id(whole).items()
    assert (len(trial), whole.cultures, studio.calls) == (4, {"Japan": 6, "Kenya": 6}, 18)


def test_a_tables_scenes_keep_their_twins_in_any_order(tmp_path):
    rows = [
        {"country": "Japan", "norm": "Shoes off.", "label": label}
        | {"description": f"{feet} in a {place}", "emoji": f"{sign} {shoes}"}
        for place, sign in (("house", "🏠"), ("temple", "🛕"))
        for label, feet, shoes in (("follow", "Socks", "🧦"), ("avoid", "Boots", "👞"))
    ]
    orders = {"a": rows, "b": [rows[at] for at in (2, 1, 0, 3, 3)]}
    one, other = (
        folkways.build("norms", write_csv(tmp_path / "n.csv", order), out=tmp_path / name)
        for name, order in orders.items()
    )
    assert by_id(one) == by_id(other)

    first, *others = rows_of(one)
    save(one, [first | {"description": "Mine"}, *others])
    [edited] = [row for row in rows if row["description"] == first["description"]]
    edited["description"] += " today"
    again = folkways.build("norms", write_csv(tmp_path / "n.csv", rows), out=one.path)
    assert [dict(conflict) for conflict in again.changes.conflicts] == [
        {
            "id": first["id"],
            "column": "description",
            "yours": "Mine",
            "built": edited["description"],
        }
    ]
    assert by_id(again)[first["id"]]["description"] == "Mine"


def test_a_review_outlasts_rebuilds_and_top_ups(studio):
    made = studio.build(customs())
    rows = rows_of(made)
    rows[0] |= {"description": "Mine", "seen by": "me"}
    rows[4]["rejected"] = True
    picture = made.path / rows[1]["file_name"]
    picture.write_bytes(noise(1).media.content)
    save(made, rows)
    assert "rejected" in [one.kind for one in folkways.check("norms", made.path).problems]
    save(made, rows[:2] + rows[3:])
    out = {row["id"] for row in rows[2:6]}

    again = studio.build([NEW, *customs()])
    changes = again.changes
    assert (len(changes.added), changes.removed, changes.changed) == (2, [], [])
    assert changes.edited == [rows[0]["id"], rows[1]["id"]]
    assert set(changes.rejected) == {rows[2]["id"], rows[4]["id"]}
    assert [(one.items, one.short) for one in again.yields] == [(4, 4), (6, 0)]

    for top_up in (True, False, True):
        again = studio.build([NEW, *customs()], top_up=top_up)
        now = by_id(again)
        assert (now[rows[0]["id"]], picture.read_bytes()) == (rows[0], noise(1).media.content)
        assert (again.cultures, out & set(now)) == ({"Japan": 8, "Kenya": 6}, set())
        assert rows[2]["file_name"] not in {row["file_name"] for row in now.values()}
    assert (studio.calls, errors_in("norms", again)) == (27, [])

    save(again, [*now.values(), {"id": rows[2]["id"]}])
    assert by_id(studio.build([NEW, *customs()]))[rows[2]["id"]]["norm"] == rows[2]["norm"]


def test_edits_return_with_their_row(studio):
    made = studio.build(customs())
    first, *others = rows_of(made)
    save(made, [first | {"description": "Mine"}, *others])
    without = studio.build(customs()[1:])
    assert [(one.yours, one.built) for one in without.changes.conflicts] == [("Mine", None)]
    assert rows_of(studio.build(customs()))[0]["description"] == "Mine"


@pytest.mark.parametrize(("line", "cause"), [("{oops", "not a JSON object"), ("{}", "has no id")])
def test_a_broken_edit_is_named_before_anything_is_asked(studio, line, cause):
    table = studio.build(customs(1)).path / "metadata.jsonl"
    table.write_text(table.read_text() + line)
    with pytest.raises(folkways.InputError, match=f"line 5 .*{cause}"):
        studio.build(customs())
    assert (studio.calls, table.read_text().endswith(line)) == (6, True)


def test_a_build_killed_as_it_wrote_rejects_nothing(studio):
    made = studio.build(customs(1))
    before = {name: (made.path / name).read_bytes() for name in ("metadata.jsonl", "card.json")}
    studio.build(customs(2))
    for name, content in before.items():
        (made.path / name).write_bytes(content)
        with (made.path / ".folkways-manifest").open("a") as manifest:
            manifest.write(json.dumps({"name": name, "sha256": file_hash(made.path / name)}) + "\n")
    assert studio.build(customs(2)).items == 8


def test_a_replaced_photo_and_a_larger_copy_change_no_question(serve, tmp_path, out):
    server = serve(lambda call: '{"question": "Which drink?", "answer": "tea"}')
    photos = write_photos(tmp_path / "photos", 2)
    write_csv(photos / "metadata.csv", [{"file_name": "photo0.jpg", "place": "Lamu", "id": "7"}])
    options = {"country": "Kenya", "model": "vllm/m", "base_url": server.url, "out": out}
    before = rows_of(folkways.build("vqa", photos, **options))
    assert (before[0]["place"], before[0]["their_id"]) == ("Lamu", "7")
    (out / before[0]["file_name"]).write_bytes(noise(9).media.content)
    Image.open(photos / "photo1.jpg").resize((400, 320)).save(photos / "a copy.jpg")
    assert (rows_of(folkways.build("vqa", photos, **options)), len(server.calls)) == (before, 2)


def test_further_people_and_backgrounds_leave_the_pictures_of_values(tmp_path, out):
    cast = tmp_path / "cast"
    for context in ("church", "mosque"):
        write_photos(cast / "contexts/place" / context, 2)
    (cast / "people").mkdir()
    person = Image.new("RGBA", (200, 300))
    person.paste("red", (50, 50, 150, 300))
    for name in ("ana", "bo"):
        person.save(cast / f"people/{name}.png")
    write_csv(cast / "people/metadata.csv", [{"file": "bo.png", "country": "Peru", "id": "7"}])
    made = folkways.build("values", cast, embedder="none", out=out)
    assert [one.short for one in made.yields] == [0, 0, 0]
    assert "thinned_out" not in [one.kind for one in folkways.check("values", out).problems]
    assert rows_of(made)[2]["their_id"] == "7"
    rows = rows_of(made)
    save(made, rows[1:])
    shutil.copy(cast / "people/ana.png", cast / "people/cy.png")
    write_photos(cast / "contexts/place/church", 5)
    again = rows_of(folkways.build("values", cast, embedder="none", out=out))
    assert (again[:2], len(again)) == (rows[2:], 4)


def test_training_gives_countries_equal_shares_and_keeps_them_as_the_source_grows(studio):
    rows = customs(5)[4:]  # one norm of Japan, and five of Kenya
    first = studio.build(rows, kind="training")
    before = by_id(first)
    assert [one.labels for one in first.yields] == [{"avoid": 3, "benign": 3, "follow": 3}] * 2
    assert by_id(studio.build(rows[::-1], "elsewhere", "training")) == before

    grown = studio.build([NEW, NEW | {"country": "Peru"}, *rows], kind="training")
    assert before.items() <= by_id(grown).items()
    assert grown.cultures == {"Japan": 9, "Kenya": 9, "Peru": 8}


def test_a_training_set_grows_by_its_size(studio):
    small = by_id(studio.build(customs(), kind="training", size=4))
    large = by_id(studio.build([NEW, *customs()], kind="training", size=9))
    assert small.items() <= large.items()
    assert (len(small), len(large)) == (4, 9)


def test_a_reviewed_set_grows_to_all_countries_and_does_not_shrink(studio):
    made = studio.build(customs(), country="Japan")
    save(made, rows_of(made)[1:])
    whole = studio.build(customs())
    assert whole.cultures == {"Japan": 4, "Kenya": 6}
    assert (whole.changes.unchanged, len(whole.changes.added)) == (4, 6)

    save(whole, rows_of(whole)[1:])
    with pytest.raises(folkways.FolkwaysError, match="differs in: country"):
        studio.build(customs(), country="Kenya")


def test_a_new_unreadable_photo_does_not_stop_a_rebuild(tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    for seed, name in enumerate(("first", "second", "third")):
        (photos / f"{name}.png").write_bytes(noise(seed).media.content)
    options = {"out": tmp_path / "set", "country": "Kenya", "min_side": 1}
    folkways.build("vqa", photos, **options)
    (photos / "first.png").unlink()
    (photos / "camera.dng").write_text("raw")
    assert folkways.build("vqa", photos, **options).changes.removed == ["first.png"]

    (photos / "second.png").write_text("damaged")
    with pytest.raises(folkways.FolkwaysError, match=r"unreadable: second\.png"):
        folkways.build("vqa", photos, **options)


def test_a_photo_without_a_country_is_named(tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    for seed, name in enumerate(("old", "new")):
        (photos / f"{name}.png").write_bytes(noise(seed).media.content)
    write_csv(photos / "metadata.csv", [{"file_name": "old.png", "country": "Kenya"}])
    with pytest.raises(folkways.FolkwaysError, match=r"1 of its entries \(new\.png\)"):
        folkways.build("vqa", photos, out=tmp_path / "set", min_side=1)
