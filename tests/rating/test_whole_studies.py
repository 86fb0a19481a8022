"""Seeded volunteers skip, flag, disagree, leave and withdraw, in a study of every kind."""

import random
from contextlib import closing

import pytest
from support.data import make_data, read_jsonl, write_csv, write_jsonl
from support.pictures import write_photos
from support.studies import clips, pairs, person_sets

import folkways
from folkways.rating.study import Study
from folkways.rating.withdrawal import withdraw


def data_for(task, folder):
    if task == "vqa":
        photos = write_photos(folder / "photos", 6)
        return folkways.build("vqa", photos, country="Japan", out=folder / "draft").path
    if task == "choice":
        row = {"options": "tea|rice", "answer": "A", "country": "Japan"}
        return write_csv(folder / "t.csv", [row | {"question": f"Q{at}?"} for at in range(6)])
    if task == "replies":
        rows = [{"id": f"item{at // 2}", "sample": at % 2, "reply": f"r{at}"} for at in range(6)]
        replies = write_jsonl(folder / "replies.jsonl", rows)
        folkways.score("vqa", make_data(folder / "d", 3), replies=replies, out=folder / "scored")
        return folder / "scored"
    return {"norms": pairs, "video": clips, "values": person_sets}[task](folder / "d", 5)


def answers_to(given, chance):
    """Mostly what the data intends."""
    answers = {}
    for field in given.fields:
        row = given.unit.rows[field.name.endswith("1")]
        intended = row.get("answer" if field.name == "choice" else field.name.rstrip("01"), "yes")
        usual = intended if field.options else field.draft or "tea" * field.is_required
        other = chance.choice(list(field.options or ["rice", "I do not know"]))
        answers[field.name] = (usual or other) if chance.random() < 0.88 else other
    return answers


def play(study, chance):
    raters = [study.join(culture, "en", None) for culture in (study.cultures or ["Peru"]) * 5]
    while raters:
        rater = chance.choice(raters)
        given = study.assign(rater)
        luck = chance.random()
        if given is None or luck < 0.03:
            raters.remove(rater)
        elif luck < 0.05:
            withdraw(study, raters=[rater.name])
            raters.remove(rater)
        elif luck < 0.06:
            withdraw(study, items=[given.unit.key])
        elif luck < 0.16:
            study.submit(rater, given.unit, chance.choice(["skip", "flag"]), {"reason": "Odd."})
        else:
            study.submit(rater, given.unit, given.stage, answers_to(given, chance))
    study.store.query("UPDATE leases SET given = 0")


def checked_status(folder, out):
    cultures = folkways.rate("status", folder).cultures
    card = folkways.rate("export", folder, out=out)
    [table] = out.glob("*.jsonl")
    assert sum(row.items_kept for row in cultures) == card.items == len(read_jsonl(table))
    assert sum(row.kept for row in cultures) * (2 if card.task == "norms" else 1) == card.items
    assert sum(row.dropped + row.open for row in cultures) == len(card.dropped)
    for row, on_card in zip(cultures, card.validation, strict=True):
        assert on_card.items() <= row.model_dump().items()
        if row.alpha is not None:
            found = folkways.agreement(out / "ratings.csv", by="country")
            own = found if row.culture == "any" else found.by["country"][row.culture]
            assert (own.alpha, own.fleiss_kappa) == pytest.approx((row.alpha, row.fleiss_kappa))
    return cultures


@pytest.mark.parametrize("task", ["vqa", "choice", "norms", "video", "values", "replies"])
def test_every_study_ends_and_its_counts_are_those_of_its_export(task, tmp_path, out):
    folder, chance = tmp_path / "study", random.Random(1)
    folkways.rate("new", folder, task=task, data=data_for(task, tmp_path))
    with closing(Study(folder)) as study:
        for _ in range(6):
            play(study, chance)
            early = checked_status(folder, out)
            study.end()
            ended = checked_status(folder, out)
            assert [(row.kept, 0) for row in early] == [(row.kept, row.open) for row in ended]
            study.reopen()
            if not any(row.open for row in early):
                break
    assert not any(row.open for row in early)
    assert any(row.kept for row in early)
