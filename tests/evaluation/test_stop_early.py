from collections import Counter

import pytest
from support.data import make_data, run
from support.server import failure, rightly


def mostly(call):
    return rightly(call) if call.number % 10 else "boat"


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """Kenya has 240 items, and Japan 60."""
    folder = tmp_path_factory.mktemp("uneven")
    return make_data(folder, 300, lambda n: {"country": "Kenya" if n < 240 else "Japan"})


def early(data, server, out, **options):
    return run(data, server, out, stop_early=True, no_media=True, **options)


@pytest.mark.parametrize(
    ("gate", "verdict", "from_japan"),
    [
        ("accuracy=0.6", "passed", 20),
        ("accuracy=0.99", "failed", 20),
        ("worst:accuracy=0.5", "passed", 50),
    ],
)
def test_a_clear_case_ends_at_the_first_look(serve, uneven, out, gate, verdict, from_japan):
    server = serve(mostly)
    results = early(uneven, server, out, fail_under=gate)
    assert (results.stopped_early, results.complete, results.items) == (True, True, 100)
    assert [gate.verdict for gate in results.gates] == [verdict]
    assert Counter(number >= 240 for number in server.numbers())[True] == from_japan
    warning = next(one.message for one in results.warnings if one.kind == "stopped_early")
    assert ("large drop in Japan (20 of 60)" in warning) == (from_japan == 20)
    assert server.numbers()[:20] != list(range(20))


def test_a_look_needs_more_than_the_usual_interval(serve, uneven, out, tmp_path):
    server = serve(mostly)
    first = early(uneven, server, tmp_path / "first", fail_under="accuracy=0.6")
    just_under = round(first.headline.low - 0.005, 3)
    assert early(uneven, server, out, fail_under={"accuracy": just_under}).items > 100


def test_a_close_case_runs_to_the_end_and_asks_nothing_twice(serve, uneven, out):
    server = serve(mostly)
    results = early(uneven, server, out, fail_under="accuracy=0.89", refresh=True)
    assert (results.stopped_early, results.gates[0].verdict) == (False, "undecided")
    assert server.numbers() == list(range(300))
    assert results.reused.count == 0


def test_a_run_can_be_finished_and_is_never_cut_back(serve, uneven, out):
    server = serve(mostly)
    early(uneven, server, out, fail_under="accuracy=0.6")
    assert run(uneven, server, out, no_media=True).items == 300
    assert early(uneven, server, out, fail_under="accuracy=0.6").items == 300
    assert server.numbers() == list(range(300))


def test_errors_decide_nothing(serve, uneven, out):
    server = serve(lambda call: rightly(call) if call.number % 5 else failure(400))
    results = early(uneven, server, out, fail_under="accuracy=0.6")
    assert (results.stopped_early, results.passed) == (False, False)


@pytest.mark.parametrize("gates", [{}, {"fail_over": "country_gap=0.5"}])
def test_it_says_when_it_cannot_stop(serve, uneven, out, warned, gates):
    early(uneven, serve(mostly), out, dry_run=True, **gates)
    assert warned() == ["stop_early"]


def test_a_dry_run_says_what_the_data_can_detect(serve, uneven, out):
    server = serve(mostly)
    small, large = (run(uneven, server, out, dry_run=True, detect=size) for size in (0.05, 0.2))
    assert small.clusters_needed == pytest.approx(7.85 * 0.5 / 0.05**2, rel=0.01)
    assert (small.can_detect, large.can_detect) == (False, True)
    assert large.detection.detectable["Japan"] > 0.2 > large.detection.detectable["Kenya"]
    assert not server.calls
