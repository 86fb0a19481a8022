import pytest

from folkways.rating.form import Rating
from folkways.rating.forms import find_form

CLIP = {
    "id": "1",
    "label": "adherence",
    "category": "thanks",
    "norm": "Thank.",
    "verbal_evidence": ["a"],
}
FIELDS = dict.fromkeys(
    ("context", "actor", "start", "end", "nonverbal_evidence", "why", "transcript"), ""
)


def on_clip(label, **edits):
    answers = FIELDS | {"category": "thanks", "norm": "Thank.", "verbal_evidence": "a"} | edits
    return Rating(
        "r",
        "rate",
        answers | {"label": {"a": "adherence", "v": "violation", "n": "no_norm"}[label]},
    )


@pytest.mark.parametrize(
    ("labels", "state", "wanted"),
    [
        ("", "open", 3),
        ("av", "open", 1),
        ("aaa", "kept", 0),
        ("aaav", "kept", 0),
        ("aav", "open", 2),
        ("aava", "open", 1),
        ("aavaa", "kept", 0),
        ("aavav", "dropped", 0),
        ("avn", "dropped", 0),
        ("nnn", "dropped", 0),
    ],
)
def test_a_clip_needs_all_three_or_four_of_five(labels, state, wanted):
    decision = find_form("video")(2).decide([CLIP], [on_clip(label) for label in labels])
    assert (decision.state, decision.wanted) == (state, wanted)


def test_the_raters_edits_replace_a_draft_that_most_changed():
    ratings = [
        on_clip("v", norm="Bow."),
        on_clip("v", norm="Bow.", verbal_evidence="b"),
        on_clip("v", category="x"),
    ]
    [row] = find_form("video")(2).decide([CLIP], ratings).rows
    assert (row["label"], row["norm"], row["category"]) == ("violation", "Bow.", "thanks")
    assert row["verbal_evidence"] == ["a", "b"]
    assert row["unconfirmed"] == ["verbal_evidence"]
    assert sum(find_form("video")(2).edits([CLIP], ratings[1])) == 3


def merged(*edits, **cells):
    ratings = [on_clip("a", **one) for one in edits]
    return find_form("video")(2).decide([CLIP | cells], ratings).rows[0]


@pytest.mark.parametrize(
    ("norms", "exported", "unconfirmed"),
    [
        (["asdf", "Bow to elders", "bow to elders."], "Bow to elders", []),
        (["asdf", "要道谢。", "要 道谢"], "要道谢。", []),
        (["asdf", "Bow to elders", "Bow to your elders"], "Bow to your elders", ["norm"]),
    ],
)
def test_a_stray_text_is_never_exported(norms, exported, unconfirmed):
    row = merged(*({"norm": norm} for norm in norms))
    assert (row["norm"], row["unconfirmed"]) == (exported, unconfirmed)


def test_start_and_end_are_one_vote():
    row = merged(*({"start": start, "end": end} for start, end in ("45", "46", "12")))
    assert (row["start"], row["end"], row["unconfirmed"]) == (None, None, ["start", "end"])
    row = merged({"start": "０：０１", "end": "2秒"}, {"start": "١", "end": "0:02"}, {})
    assert (row["start"], row["end"], row["unconfirmed"]) == ("0:01", "0:02", [])


@pytest.mark.parametrize(
    ("end", "fault"), [("99:00", "after_the_clip"), ("0,5", "ends_too_soon"), ("０：０３", None)]
)
def test_times_lie_in_order_within_the_clip(end, fault):
    answers = on_clip("a", start="1", end=end, why="So.").answers
    assert (
        find_form("video")(2).faults([CLIP | {"_seconds": 3}], "rate", answers).get("end") == fault
    )
