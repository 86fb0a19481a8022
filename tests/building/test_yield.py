"""What a build costs, and what each country gets of it."""

import pytest
from support.built import rows_of
from support.clips import write_clip
from support.data import write_csv
from support.pictures import noise, write_photos
from support.studio import blank, customs

import folkways
from folkways.core.hashing import derive_seed

DRAFT = '{"question": "Which drink?", "answer": "tea"}'


def half_of_kenya(text):
    return "Kenya" in text and derive_seed(text) % 2 == 0


def problems_of(task, made):
    return {one.kind: one.message for one in folkways.check(task, made.path).problems}


@pytest.mark.parametrize("kind", ["norms", "training"])
def test_a_country_refused_half_the_time_is_topped_up(studio, kind, caplog):
    studio.refuses = half_of_kenya
    first = studio.build(customs(6), kind=kind)
    japan, kenya = first.yields
    assert (japan.short, kenya.short > 0) == (0, True)
    assert {one.culture for one in first.dropped} == {"Kenya"}
    assert "Kenya fell short" in caplog.text
    assert (
        "Kenya fell short" in problems_of(kind.replace("training", "norms"), first)["thinned_out"]
    )
    before = rows_of(first)

    full = studio.build(customs(6), kind=kind, top_up=True)
    assert [(one.items, one.labels) for one in full.yields] == [
        (japan.target, one.label_targets) for one in full.yields
    ]
    assert full.yields[1].topped_up == kenya.short
    rows = rows_of(full)
    assert all(row in rows for row in before)
    calls = studio.calls
    for top_up in (False, True):
        assert rows_of(studio.build(customs(6), kind=kind, top_up=top_up)) == rows
    assert studio.calls == calls


def test_a_top_up_that_cannot_help_ends_and_says_what_is_lost(studio, caplog):
    studio.refuses = lambda text: "Kenya" in text and "avoid:" in text
    made = studio.build(customs(1), per_source=3, top_up=True)
    assert [(one.short, one.lost_labels) for one in made.yields] == [(0, []), (4, ["avoid"])]
    assert "Kenya has no item with the label avoid" in caplog.text
    assert "avoid" in problems_of("norms", made)["lost_label"]
    assert len({call.text for call in studio.painter.calls if studio.refuses(call.text)}) == 20


def test_blank_and_shared_pictures_are_dropped_and_drawn_again(studio):
    usual = studio.picture

    def picture(text):
        if "Kenya" not in text or "It is " in text:
            return usual(text)
        return blank() if "Custom 0" in text else noise(0).media.content

    studio.picture = picture
    made = studio.build(customs())
    assert made.yields[1].dropped == {
        "the same picture came for several norms": 4,
        "the picture is blank": 2,
    }
    assert studio.build(customs(), top_up=True).cultures == {"Japan": 6, "Kenya": 6}


@pytest.mark.parametrize("options", [{}, {"method": "edit"}, {"kind": "training", "size": 10}])
def test_a_dry_run_counts_what_the_build_then_asks(studio, options):
    options = options | {"picture_price": 0.04}
    plan = studio.build(customs(), dry_run=True, **options)
    assert (studio.calls, (studio.folder / "set").exists()) == (0, False)
    made = studio.build(customs(), **options)
    asked = (len(studio.writer.calls), len(studio.painter.calls))
    assert (plan.drafts, plan.pictures, plan.items) == (*asked, made.items)
    assert plan.estimated_cost == pytest.approx(0.04 * asked[1])
    assert plan.by_country["Kenya"].estimated_cost == pytest.approx(0.02 * asked[1])

    files = {path: path.stat().st_mtime_ns for path in made.path.rglob("*")}
    again = studio.build(customs(), dry_run=True, **options)
    assert (again.cached, again.to_ask, again.estimated_cost) == (sum(asked), 0, 0)
    assert {path: path.stat().st_mtime_ns for path in made.path.rglob("*")} == files


@pytest.mark.parametrize(("limit", "pictures"), [(0.03, 0), (0.21, 5)])
def test_the_cost_limit_holds_for_pictures(studio, limit, pictures):
    with pytest.raises(folkways.InputError, match="--picture-price"):
        studio.build(customs(), price="0,0", max_cost=limit)
    made = studio.build(customs(), price="0,0", picture_price=0.04, max_cost=limit, top_up=True)
    assert (len(studio.painter.calls), made.complete) == (pictures, False)


def test_thinking_reaches_the_writer_with_room_for_it(studio):
    studio.build(customs(1), thinking="low")
    assert studio.writer.calls[0].body["max_tokens"] == 1024 + 4096


def test_videos_take_their_countries_from_the_table_and_wait_for_raters(tmp_path, out):
    films = tmp_path / "films"
    films.mkdir()
    countries = {"a": "China", "b": "Kenya", "c": "Peru"}
    for at, name in enumerate(countries):
        write_clip(films / f"{name}.mp4", range(20 + at))
        (films / f"{name}.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello.\n")
    with pytest.raises(folkways.InputError, match="exactly one"):
        folkways.build("video", films, country=["China", "Kenya"], out=out)

    rows = [{"file_name": f"{n}.mp4", "country": c, "year": "1990"} for n, c in countries.items()]
    write_csv(films / "metadata.csv", rows)
    assert folkways.build("video", films, out=out, dry_run=True).items == 3
    made = folkways.build("video", films, country=["China", "Kenya"], out=out)
    assert [(row["country"], row["language"], row["year"]) for row in rows_of(made)] == [
        ("China", "Chinese", "1990"),
        ("Kenya", None, "1990"),
    ]
    assert folkways.check("video", out).passed
    assert "category, norm" in problems_of("video", made)["unfilled"]
    with pytest.raises(folkways.InputError, match="empty"):
        folkways.run("video", out, model="vllm/m", dry_run=True, out=tmp_path / "r")


def test_a_refused_question_counts_as_lacking_until_it_is_topped_up(serve, tmp_path, out):
    def write(call):
        is_refused = "Kenya" in call.text and len(call.parts) == 2
        return "I'm sorry, but I can't help with that." if is_refused else DRAFT

    photos = write_photos(tmp_path / "photos", 3)
    names = ("Kenya", "Peru", "Japan")
    rows = [{"file_name": f"photo{at}.jpg", "country": name} for at, name in enumerate(names)]
    write_csv(photos / "metadata.csv", rows)
    options = {"model": "vllm/m", "base_url": serve(write).url, "out": out, "country": names[:2]}
    for top_up, short in ((False, 1), (True, 0)):
        made = folkways.build("vqa", photos, top_up=top_up, **options)
        assert {one.culture: one.short for one in made.yields} == {"Kenya": short, "Peru": 0}
        assert ("thinned_out" in problems_of("vqa", made)) == bool(short)


def test_check_names_the_fields_that_people_did_not_confirm(tmp_path, out):
    made = folkways.build("vqa", write_photos(tmp_path / "photos", 2), country="Peru", out=out)
    made.unconfirmed = {"facet": 2}
    (out / "card.json").write_text(made.model_dump_json(exclude={"path"}))
    assert problems_of("vqa", made)["unconfirmed"] == "People did not confirm facet in 2 items."


def test_a_budget_runs_out_evenly(studio):
    made = studio.build(customs(), price=(0, 0), picture_price=1, max_cost=4.5, concurrency=1)
    assert made.cultures == {"Japan": 2, "Kenya": 2}
    assert made.dropped_by_reason() == {"the generator was not asked": 8}


@pytest.mark.parametrize(
    ("reply", "flaw"),
    [
        ('{"follow": {"description": "A bow."}}', "'explanation' (Field required)"),
        ("Here you are", "it is not a whole JSON object"),
    ],
)
def test_a_malformed_draft_is_told_with_its_flaw(serve, out, reply, flaw):
    options = {"model": "vllm/m", "base_url": serve(lambda call: reply).url}
    made = folkways.build("norms", "starter", out=out, limit=1, **options)
    assert flaw in made.dropped[0].detail
