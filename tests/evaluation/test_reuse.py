import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from support.data import invoke, make_data, run, run_arguments
from support.server import completion, rightly

import folkways
from folkways.engine.cache import cache_file


@pytest.fixture
def server(serve):
    """Its `respond` can be swapped, as a model is redeployed under its name."""
    return serve(rightly)


def in_cache(query):
    with closing(sqlite3.connect(cache_file())) as db, db:
        db.executescript(query)


def test_reuse_is_in_the_terminal_the_results_and_the_page(server, data, out):
    assert run(data, server, out).reused.count == 0
    in_cache("UPDATE replies SET received = received - 9.5 * 86400 WHERE rowid <= 5")
    reused = run(data, server, out).reused
    assert reused.count == 12
    assert (datetime.now(UTC) - reused.oldest).days == 9
    assert datetime.now(UTC) - reused.newest < timedelta(hours=1)
    words = "12 of 12 replies came from the cache (up to 9 days old"
    assert words in invoke(*run_arguments(data, server, out)).stdout
    assert words in (out / "report.html").read_text()
    assert "served-1" in (out / "report.html").read_text()

    assert run(data, server, out, max_age="7d").reused.count == 7
    assert len(server.calls) == 12 + 5


def test_refresh_refills_the_cache(server, data, out, tmp_path):
    run(data, server, out)
    server.respond = lambda call: "boat"
    assert run(data, server, out, refresh=True).headline.value == 0
    assert run(data, server, tmp_path / "again").headline.value == 0
    assert len(server.calls) == 24


def test_deployments_share_nothing_and_are_cleared_apart(server, serve, data, tmp_path):
    other = serve(rightly)
    run(data, other, tmp_path / "other")
    for tag in ("v1", "v2"):
        results = run(data, server, tmp_path / tag, deployment=tag)
        assert (results.deployment, results.reused.count) == (tag, 0)
    with pytest.raises(folkways.InputError, match="deployment"):
        run(data, server, tmp_path / "v1", deployment="v2")
    headline = folkways.compare([tmp_path / "v1", tmp_path / "v2"]).decision.headline
    assert "m (v1) and m (v2)" in headline
    assert folkways.cache("clear", deployment="v1").removed == 12
    assert folkways.cache("clear", base_url=server.root[:-1]).removed == 0
    assert folkways.cache("clear", base_url=server.url + "/").removed == 12
    assert run(data, other, tmp_path / "other").reused.count == 12


def test_a_release_that_was_tested_from_the_cache_is_pointed_out(server, data, tmp_path):
    for name in ("old", "new"):
        run(data, server, tmp_path / name)
    comparison = folkways.compare([tmp_path / "old", tmp_path / "new"], no_worse="accuracy=0.5")
    assert "same_deployment" in [warning.kind for warning in comparison.warnings]


@pytest.mark.parametrize("reported", ["served-1", "served-2"])
def test_no_gate_passes_on_two_deployments(server, tmp_path, out, reported):
    def broken(call):
        response = completion("boat")
        response.body["model"] = reported
        return response

    data = make_data(tmp_path / "data", 130)
    run(data, server, tmp_path / "before", limit=120, no_media=True)
    server.respond = broken
    for _ in range(2):  # the second time, all of them are cached
        [gate] = run(data, server, out, fail_under="accuracy=0.7", no_media=True).gates
        assert (gate.verdict, "more than one deployment" in gate.reason) == ("undecided", True)


def test_a_hard_country_that_is_added_later_is_no_second_deployment(serve, tmp_path, out):
    server = serve(lambda call: rightly(call) if call.number % 3 else "boat")
    data = make_data(tmp_path / "data", 90)
    run(data, server, tmp_path / "before", country="Japan", no_media=True)
    assert run(data, server, out, fail_under="accuracy=0.3", no_media=True).passed


def test_older_cached_replies_do_not_replace_newer_ones(server, data, out, tmp_path):
    run(data, server, tmp_path / "old")
    server.respond = lambda call: "boat"
    run(data, server, out, no_cache=True)
    before = (out / "results.json").read_text()
    with pytest.raises(folkways.InputError, match="older ones"):
        run(data, server, out)
    assert (out / "results.json").read_text() == before
    assert run(data, server, out, overwrite=True).headline.value == 1


def test_a_cache_of_format_1_opens_and_its_replies_have_no_age(server, data, out):
    run(data, server, out)
    columns = ("received", "sitting", "server", "deployment")
    drops = "".join(f"ALTER TABLE replies DROP COLUMN {name};" for name in columns)
    in_cache(f"{drops} PRAGMA user_version = 1")
    reused = run(data, server, out).reused
    assert (reused.count, reused.undated, reused.oldest) == (12, 12, None)
    assert run(data, server, out, max_age="99999w").reused.count == 0


@pytest.mark.parametrize("age", ["7", "soon", "-1d", "1 month", 7])
def test_an_age_needs_a_unit(server, data, out, age):
    with pytest.raises(folkways.InputError, match="such as 90m"):
        run(data, server, out, max_age=age)
