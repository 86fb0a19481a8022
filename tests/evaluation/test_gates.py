import pytest
from support import worlds
from support.data import make_data, run, score
from support.server import rightly

import folkways


@pytest.mark.parametrize(
    ("options", "passes"),
    [
        ({"fail_under": "accuracy=0.5"}, True),
        ({"fail_under": "accuracy=0.8"}, False),
        ({"fail_under": {"accuracy": 0.8}, "gate_on": "value"}, True),
        ({"fail_under": "accuracy@blind/answer=0.01"}, False),
        ({"fail_over": "accuracy@blind=0.2"}, True),
        ({"fail_under": "worst:accuracy=0.5", "gate_on": "value"}, False),
        ({"fail_under": "worst:accuracy=0.4", "gate_on": "value"}, True),
        ({"fail_over": "refusal_rate=0.05"}, False),
        ({"fail_over": "refusal_rate=0", "gate_on": "value"}, True),
        ({"fail_over": "country_gap=0.5"}, False),
        ({"fail_under": "Kenya:accuracy=0.5"}, False),
        ({"fail_under": {"jp:accuracy": 0.5}}, True),
        ({"require_country": "KE"}, True),
        ({"require_country": "Peru"}, False),
    ],
    ids=str,
)
def test_gates(serve, tmp_path, out, options, passes):
    """With the picture, 24 of 30 are right, and 4 of Kenya's 10. Without it, none."""
    server = serve(lambda c: rightly(c) if c.files and (c.number % 3 or c.number > 15) else "no")
    data = make_data(tmp_path / "data", 30)
    results = run(data, server, out, condition=["blind", "image"], **options)
    assert [gate.passed for gate in results.gates] == [passes]


def test_a_gate_never_passes_on_what_is_undefined_or_absent(tmp_path, out):
    data = make_data(tmp_path / "data", 6, lambda n: {} if n % 3 else {"answers": ""})
    replies = [f"thing{n}" for n in range(6)]
    gates = {"fail_under": ["accuracy=0", "worst:accuracy=0"], "fail_over": "country_gap=1"}
    assert [gate.passed for gate in score(data, replies, out, **gates).gates] == [
        True,
        False,
        False,
    ]
    results = score(data, replies, out, fail_under="accuracy=0", require_country="Kenya")
    assert [gate.passed for gate in results.gates] == [False, False]


@pytest.mark.parametrize(
    "gate",
    [
        "acuracy=0.5",
        "accuracy",
        "accuracy=60",
        "accuracy@blind=0.5",
        "worst:country_mean=0.1",
        "accuracy=nan",
        "Atlantis:accuracy=0.5",
        "Kenya:country_mean=0.5",
    ],
)
def test_a_bad_gate_is_refused_before_any_request(serve, data, out, gate):
    server = serve(rightly)
    with pytest.raises(folkways.InputError, match="--fail-under"):
        run(data, server, out, fail_under=gate)
    assert not server.calls


def test_worst_covers_a_country_that_was_left_out(data, out):
    for number in range(0, 12, 3):
        data.with_name(f"secret{number}.png").unlink()
    replies = [f"thing{n}" for n in range(12)]
    [gate] = score(data, replies, out, skip_missing=True, fail_under="worst:accuracy=0").gates
    assert (gate.passed, gate.reason) == (False, "nothing was scored for Kenya")


def test_the_worst_and_the_required_countries_come_first_and_none_is_cut(tmp_path):
    names = ["Angola", "Brazil", "Chile", "Denmark", "Egypt", "France", "Ghana", "Haiti", "India"]
    names += ["Japan", "Kenya", "Zambia"]
    right = dict.fromkeys(names, 6) | {"Zambia": 1, "Kenya": 9, "Japan": 3}
    items = worlds.questions([name for name in names for _ in range(30)])
    replies = worlds.answers([at < right[name] for name in names for at in range(30)])
    options = {"fail_under": "worst:accuracy=0.8", "require_country": "Kenya"}
    gate, _ = worlds.scored(tmp_path, "vqa", items, replies, **options).gates
    assert [check.culture for check in gate.checks[:3]] == ["Zambia", "Kenya", "Japan"]
    assert "is not in Zambia (3.3%), Kenya (30.0%), Japan (10.0%), " in gate.reason
    assert all(name in gate.reason for name in names)


def test_no_refusals_on_a_small_set_are_undecided_and_the_size_given_is_enough(tmp_path):
    def gate_on(size):
        items = worlds.questions(["Kenya"] * size)
        options = {"fail_over": "refusal_rate=0.05", "overwrite": True}
        return worlds.scored(tmp_path, "vqa", items, ["tea"] * size, **options).gates[0]

    small = gate_on(15)
    assert (small.verdict, small.passed) == ("undecided", False)
    assert small.reason.startswith("none refused, but too few items to show under 5%")
    needed = small.checks[0].clusters_needed
    assert (gate_on(needed - 1).verdict, gate_on(needed).verdict) == ("undecided", "passed")


def test_an_incomplete_run_passes_no_gate(data, out):
    replies = [f"thing{n}" for n in range(9)]  # the last three have none
    results = score(data, replies, out, fail_under="accuracy=0.1", require_country="Kenya")
    assert [gate.verdict for gate in results.gates] == ["undecided"] * 2
    assert "incomplete" in results.gates[0].reason
