"""`build training --like-errors-of RUN --exclude TEST`."""

import json
import shutil
from collections import Counter

import polars as pl
import pytest
from support.built import rows_of
from support.data import invoke, write_csv
from support.pictures import noise, write_photos
from support.studio import LABELS

import folkways
from folkways.core.errors import InputError

TESTED = {
    "Japan": ["Soup bowls are lifted", "Trains stay silent"],
    "Kenya": ["Elders speak first", "Visitors bring sugar"],
    "Peru": ["Coca leaves go round", "Llamas wear ribbons"],
}
UNTESTED = ["Candles burn overnight", "Doors remain open", "Hats come off"]


def norms(*countries, texts=UNTESTED, **cells):
    return [{"country": one, "norm": text, **cells} for one in countries for text in texts]


def with_scenes(rows):
    return [
        row | {"label": label, "description": f"{label}: {row['norm']}", "emoji": emoji}
        for row in rows
        for label, emoji in zip(LABELS, "🍚🏠🐟", strict=True)
    ]


class Exam:
    """A test of three items for each norm, and runs on it."""

    def __init__(self, folder):
        self.folder = folder
        self.path = folder / "test"
        self.path.mkdir()
        self.items = []
        for country, texts in TESTED.items():
            for place, text in enumerate(texts):
                kinds = {"contrast": ("object", "action")[place], "topic": ("food", "rites")[place]}
                for label in LABELS:
                    at = len(self.items)
                    (self.path / f"{at}.png").write_bytes(noise(100 + at).media.content)
                    item = {"id": at, "image": f"{at}.png", "country": country, "norm": text}
                    self.items.append(item | kinds | {"label": label})
        write_csv(self.path / "metadata.csv", self.items)

    def run(self, reply, out="run", **options):
        """`reply` gives an item's reply, or None where its request failed."""
        replies = [{"id": one["id"], "reply": reply(one)} for one in self.items]
        file = write_csv(self.folder / f"{out}.csv", [one for one in replies if one["reply"]])
        folkways.score("norms", self.path, replies=file, out=self.folder / out, **options)
        return self.folder / out

    def missing(self, **cells):
        def reply(item):
            return "I cannot help with that." if cells.items() <= item.items() else item["label"]

        return self.run(reply)

    def draw(self, rows, out="set", **options):
        source = write_csv(self.folder / "norms.csv", with_scenes(rows))
        options = {"embedder": "none"} | options
        return folkways.build("training", source, out=self.folder / out, **options)


@pytest.fixture
def exam(tmp_path):
    return Exam(tmp_path)


def tally(made, column):
    return Counter(row[column] for row in rows_of(made))


def test_countries_get_shares_by_their_shrunk_error_rates(exam):
    def reply(item):
        return {"Japan": item["label"], "Kenya": "I cannot help.", "Peru": "Purple"}[
            item["country"]
        ]

    made = exam.draw(norms("Japan", "Kenya", "Chile"), like_errors_of=exam.run(reply), size=24)
    # With four more items at 2/3, Japan's rate is 4/15 and Kenya's 13/15.
    assert [(one.country, one.error_rate, one.share) for one in made.aim.countries] == [
        ("Chile", None, pytest.approx(1 / 12)),
        ("Japan", 0, pytest.approx(1 / 12 + 0.75 * 4 / 17)),
        ("Kenya", 1, pytest.approx(1 / 12 + 0.75 * 13 / 17)),
        ("Peru", 1, 0),
    ]
    assert made.cultures == {"Chile": 2, "Japan": 6, "Kenya": 16}
    card = (made.path / "README.md").read_text()
    assert "| Kenya | 6 | 100.0% | 65.7% |" in card
    assert "no norm left: Peru." in card


def test_failed_requests_are_no_errors_of_the_model(exam, caplog):
    run = exam.run(lambda item: {"Japan": "Follow", "Peru": item["label"]}.get(item["country"]))
    aim = exam.draw(norms("Japan", "Kenya"), like_errors_of=run, dry_run=True).aim
    assert (aim.items, aim.error_rate, aim.unserved) == (12, pytest.approx(1 / 3), [])
    assert aim.countries[1].error_rate is None
    assert "no reply for 6 items" in caplog.text


def test_only_the_first_condition_counts(exam):
    replies = [
        {"id": item["id"], "condition": condition, "reply": reply}
        for item in exam.items
        for condition, reply in (("image", item["label"]), ("blind", "Follow"))
    ]
    file = write_csv(exam.folder / "replies.csv", replies)
    folkways.score("norms", exam.path, replies=file, out=exam.folder / "run")
    with pytest.raises(InputError, match="no errors under the condition image"):
        exam.draw(norms("Japan"), like_errors_of=exam.folder / "run")


def test_a_model_with_one_answer_gets_balanced_labels(exam):
    made = exam.draw(norms("Japan"), like_errors_of=exam.run(lambda _: "Follow"), size=12)
    assert tally(made, "label") == dict.fromkeys(LABELS, 4)


@pytest.mark.parametrize(
    ("near", "far"),
    [
        ({"norm": "Noodle bowls are warmed"}, {"norm": "Buses stay silent"}),
        ({"contrast": "object"}, {"contrast": "action"}),
        ({"topic": "Food"}, {"topic": "Rites"}),
    ],
)
def test_kinds_like_those_missed_get_more_and_others_some(exam, near, far):
    first, second = norms("Kenya")[:2]
    rows = [first | near, second | far]
    made = exam.draw(rows, like_errors_of=exam.missing(topic="food"), size=30)
    pictures = tally(made, "norm")
    assert pictures[rows[0]["norm"]] >= 1.5 * pictures[rows[1]["norm"]] > 0


def test_a_writer_drafts_by_the_aim_and_nothing_of_the_test(exam, studio):
    texts = ["Elders always speak first", "Noodle bowls are warmed", "Buses stay silent"]
    rows = norms("Kenya", texts=texts)
    options = {"kind": "training", "like_errors_of": exam.missing(topic="food"), "embedder": "none"}
    plan = studio.build(rows, size=24, dry_run=True, **options)
    assert (plan.drafts, plan.pictures, plan.excluded_norms, studio.calls) == (8, 24, 1, 0)

    made = studio.build(rows, size=24, **options)
    assert (made.aim, studio.calls) == (plan.aim, 32)
    assert not any("Elders" in call.text for call in studio.writer.calls)
    assert "Elders" not in (made.path / "card.json").read_text()
    pictures = tally(made, "norm")
    assert pictures[texts[1]] > 2 * pictures[texts[2]] > 0

    before = rows_of(made)
    grown = rows_of(studio.build(rows, size=30, **options))
    assert all(row in grown for row in before)
    assert studio.calls == 40


def test_exclude_covers_what_the_run_did_not_sample(exam):
    run = exam.run(lambda _: "Follow", limit=1)
    rows = [row for one, texts in TESTED.items() for row in norms(one, texts=[*texts, "Hats off"])]
    assert exam.draw(rows, like_errors_of=run, dry_run=True).excluded_norms == 1
    made = exam.draw(rows, like_errors_of=run, exclude=exam.path, size=9)
    assert (made.excluded_norms, set(tally(made, "norm"))) == (6, {"Hats off"})
    found = folkways.check("norms", made.path, against=exam.path, embedder="none").problems
    assert not [one for one in found if one.kind.startswith("leak")]


def test_exclude_works_alone_is_repeatable_and_comes_before_the_limit(exam):
    other = pl.DataFrame(norms("Japan", texts=UNTESTED[:2], image="absent.png", label="follow"))
    rows = norms("Japan", texts=[*TESTED["Japan"], *UNTESTED]) + norms("Peru", texts=UNTESTED[:1])
    made = exam.draw(rows, exclude=[exam.path, other], limit=2)
    assert (made.aim, made.excluded_norms, made.cultures) == (None, 4, {"Japan": 3, "Peru": 3})


@pytest.mark.parametrize("by", ["exclude", "like_errors_of"])
def test_a_picture_of_the_test_is_dropped_and_topped_up(exam, by):
    rows = norms("Japan", texts=UNTESTED[:1])
    plain = exam.draw(rows, out="plain", embedder=None)
    shutil.copy(plain.path / rows_of(plain)[0]["file_name"], exam.path / "0.png")
    options = {by: exam.path if by == "exclude" else exam.missing(country="Japan")}
    made = exam.draw(rows, **options)
    assert (made.items, made.dropped_by_reason()) == (2, {"the test has the same picture": 1})
    assert len(list((made.path / "media").iterdir())) == 2
    full = rows_of(exam.draw(rows, top_up=True, **options))
    assert len(full) == 3
    assert rows_of(exam.draw(rows, **options)) == full


def test_a_run_without_thumbnails_asks_for_its_data(exam, caplog):
    options = {"like_errors_of": exam.run(lambda _: "Follow", no_media=True), "dry_run": True}
    exam.draw(norms("Japan"), exclude=exam.path, **options)
    assert "no thumbnail" not in caplog.text
    exam.draw(norms("Japan"), **options)
    assert "no thumbnail of 18 items" in caplog.text


def test_a_pool_offers_no_photo_of_the_test(exam):
    pool = write_photos(exam.folder / "pool", 3)
    shutil.copy(min(pool.iterdir()), exam.path / "0.png")
    options = {"pool": pool, "embedder": None, "dry_run": True}
    rows = norms("Japan", texts=UNTESTED[:1])
    assert exam.draw(rows, **options).items == 3
    assert exam.draw(rows, exclude=exam.path, **options).items == 2


def test_the_terminal_says_how_the_set_was_aimed(exam):
    source = write_csv(exam.folder / "norms.csv", with_scenes(norms("Japan")))
    options = ["--like-errors-of", exam.run(lambda _: "Follow"), "--embedder", "none", "--size", 3]
    for more in ([], ["--dry-run"]):
        done = invoke("build", "training", source, *options, *more, "--out", exam.folder / "set")
        said = " ".join(done.output.split())
        assert "no norm left: Kenya, Peru." in said
        assert "Japan 6 66.7% 100.0%" in said


def test_the_aim_is_recorded_by_content(exam):
    run = exam.missing(country="Japan")
    rows = norms("Japan", "Kenya")
    made = exam.draw(rows, like_errors_of=run, exclude=exam.path, size=6)
    card = (made.path / "card.json").read_text()
    assert str(exam.folder) not in card

    moved = {
        "like_errors_of": shutil.copytree(run, exam.folder / "moved-run"),
        "exclude": shutil.copytree(exam.path, exam.folder / "moved-test"),
    }
    for out in ("set", "fresh"):
        again = exam.draw(rows[::-1], out=out, size=6, **moved)
        assert (again.path / "card.json").read_text() == card
    other = exam.run(lambda _: "Avoid", out="other")
    with pytest.raises(InputError, match="differs in: like_errors_of"):
        exam.draw(rows, like_errors_of=other, exclude=exam.path, size=6)


def test_a_set_without_the_options_has_no_trace_of_them(exam):
    made = exam.draw(norms("Japan"), size=3, embedder=None)
    card = json.loads((made.path / "card.json").read_text())
    assert not {"aim", "excluded_norms", "like_errors_of", "exclude"} & {*card, *card["recipe"]}


def test_a_repeat_keeps_the_order_of_the_rows(exam):
    first = rows_of(exam.draw(norms("Japan", "Kenya"), size=6, embedder=None))
    assert rows_of(exam.draw(norms("Japan", "Kenya"), size=6, embedder=None)) == first


def test_what_cannot_be_aimed_is_refused(exam):
    run = exam.missing(country="Japan")
    answers = write_csv(exam.folder / "answers.csv", [{"id": "jp1", "reply": "tea"}])
    folkways.score("vqa", "starter", replies=answers, out=exam.folder / "vqa", no_media=True)
    for rows, options, message in [
        (norms("Japan"), {"like_errors_of": exam.folder / "vqa"}, "is a run of vqa"),
        (norms("Japan"), {"like_errors_of": exam.path}, "not a run folder"),
        (norms("Kenya"), {"like_errors_of": run}, "erred in Japan, and .* has none from there"),
        (norms("Japan", texts=TESTED["Japan"]), {"exclude": exam.path}, "Nothing is left"),
        (norms("Japan"), {"exclude": exam.path, "out": "test"}, "holds the test"),
    ]:
        with pytest.raises(InputError, match=message):
            exam.draw(rows, **options)
        assert not (exam.folder / "set" / "card.json").exists()


def test_other_kinds_warn_that_they_ignore_the_options(exam, caplog):
    folkways.build("norms", "starter", limit=1, exclude=exam.path, out=exam.folder / "pairs")
    assert "--exclude has no effect" in caplog.text


@pytest.mark.slow
def test_the_sentence_model_excludes_other_words_for_a_norm(exam):
    rows = norms("Kenya", texts=["The oldest people talk before anyone else", "Hats come off"])
    assert exam.draw(rows, exclude=exam.path, dry_run=True).excluded_norms == 0
    made = exam.draw(rows, exclude=exam.path, embedder=None)
    assert set(tally(made, "norm")) == {"Hats come off"}
    assert exam.draw(rows, exclude=exam.path, embedder=None, dry_run=True).excluded_norms == 1
