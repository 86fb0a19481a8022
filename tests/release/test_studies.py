"""A study that a release left half rated goes on to its end, with the same links and raters."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from release.harness import HERE, join, read_json, site_of, unit_on
from release.samples import STUDIES

import folkways


@pytest.mark.slow
@pytest.mark.parametrize("form", ["vqa", "video", "values"])
def test_a_half_rated_study_is_finished(samples, form):
    links = read_json(HERE / "0.1.0/commands.json")["studies"][form]
    _, culture, answers = STUDIES[form]
    before = folkways.rate("status", f"studies/{form}")
    with site_of(f"studies/{form}") as (http, invitation, organiser):
        assert (invitation, organiser) == (links["invitation"], links["organiser"])
        for rater in (links["rater"], *(join(http, invitation, culture) for _ in range(4))):
            while unit := unit_on(http.get(rater)):
                if form == "video":
                    assert http.post(rater, data=answers | {"unit": unit, "end": "99:00"}).is_error
                assert http.post(rater, data=answers | {"unit": unit}).status_code == 303
        shown = re.search(r"Kept</dt><dd>(\d+)", http.get(organiser).text)[1]
        assert http.get(f"{organiser}/items").is_success
    after = folkways.rate("status", f"studies/{form}")
    assert [one.rater for one in after.raters[:-4]] == [one.rater for one in before.raters]
    card = folkways.rate("export", f"studies/{form}", out=f"exports/{form}")
    assert (after.cultures[0].open, card.items) == (0, int(shown))


def test_replies_that_shared_a_unit_get_one_each(samples):
    """Version 0.1.0 put the samples of a question on one page, which it could not show."""
    with closing(sqlite3.connect("studies/replies/study.sqlite")) as db, db:
        [(unit, rows)] = db.execute("SELECT id, rows FROM units WHERE culture = 'Peru' LIMIT 1")
        [row] = json.loads(rows)
        both = json.dumps([row, row | {"sample": 1, "_place": 99}])
        db.execute("UPDATE units SET rows = ? WHERE id = ?", (both, unit))
    peru = folkways.rate("status", "studies/replies").cultures[-1]
    assert (peru.units, peru.ratings_wanted) == (4, 12)
