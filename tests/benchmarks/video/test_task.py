import csv
import re

import pytest
from sklearn.metrics import f1_score
from support.clips import write_clip
from support.data import cli, invoke, read_jsonl, write_csv, write_jsonl

import folkways

ROW = {"country": "US", "category": "Thanks", "norm": "Say thanks.", "label": "Adherence"}


def run(data, server, out, **options):
    return folkways.run("video", data, model="vllm/m", base_url=server.url, out=out, **options)


def score(tmp_path, out, rows, replies, **options):
    data = write_csv(
        tmp_path / "t.csv", [ROW | {"video": f"{n}.mp4"} | r for n, r in enumerate(rows)]
    )
    return folkways.score(
        "video", data, replies=write_jsonl(tmp_path / "r.jsonl", replies), out=out, **options
    )


def test_the_baselines_on_the_us_labels(shared, tmp_path, out):
    with (shared / "data/videonorms/us_labels.csv").open(encoding="utf-8") as file:
        rows = [
            row | {"video_file": f"{row['source_video']}_{row['segment_start']}.mp4", "norm": "n"}
            for row in csv.DictReader(file)
        ]
    replies = [
        {
            "id": row["item_id"],
            "reply": "Violation" if row["norm_category"] == "Expressing criticism" else "Adherence",
        }
        for row in rows
    ]
    data = write_csv(tmp_path / "t.csv", rows)
    results = folkways.score(
        "video", data, replies=write_jsonl(tmp_path / "r.jsonl", replies), out=out
    )
    conditions = (None, "baseline:majority", "baseline:category")
    assert [round(results.metric("macro_f1", c).value, 4) for c in conditions] == [
        0.7302,
        0.3893,
        0.7235,
    ]


def test_with_one_show_the_category_baseline_leaves_out_the_clip(tmp_path, out):
    kinds = [("a", "violation")] * 2 + [("b", "adherence")] * 4 + [("c", "violation")]
    rows = [{"category": category, "label": label} for category, label in kinds]
    results = score(tmp_path, out, rows, [{"id": "1", "reply": "x"}])
    assert results.metric("accuracy", "baseline:category").value == pytest.approx(6 / 7)


def test_the_released_layout(shared, serve, tmp_path, out):
    layout = shared / "data/videonorms/released_layout.csv"
    checked = cli("check", "video", layout, "--media-root", tmp_path)
    assert checked.returncode == 2
    assert "6 files are missing" in checked.stdout
    assert "https://www.youtube.com/watch?v=Le22g4O5FOc  540  555" in checked.stdout
    assert "Le22g4O5FOc  855  870" in checked.stdout
    for row in folkways.check("video", layout).missing[2:4]:
        (tmp_path / row["video"]).parent.mkdir(parents=True)
        write_clip(tmp_path / row["video"], range(40))
    server = serve(lambda call: "遵守/违反: 遵守")
    results = run(layout, server, out, media_root=tmp_path, skip_missing=True, concurrency=1)
    assert (results.items, results.skipped) == (3, {"China": 2, "United States": 2})
    assert results.metric("macro_f1").clusters == 2
    assert {len(call.files) for call in server.calls} == {32}
    assert "starts at 0:03" in server.calls[0].text
    assert all(
        word in server.calls[-2].text for word in ("中国", "提出批评", "非语言证据:", "上班的时间")
    )


def test_what_each_condition_and_probe_shows(serve, tmp_path, out):
    write_clip(tmp_path / "secret.mp4", range(20))
    (tmp_path / "secret.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nCheers!\n")
    row = ROW | {"video": "secret.mp4", "start": "0:15 | 61.5", "verbal_evidence": "secret"}
    server = serve(lambda call: "Adherence")
    run(write_csv(tmp_path / "t.csv", [row]), server, out, condition="all", frames=2, concurrency=1)
    shown = [(len(c.files), "Cheers!" in c.text, "Say thanks." in c.text) for c in server.calls]
    conditions = [(2, True), (2, False), (0, True), (0, False)]
    assert shown == [(*given, has_norm) for given in conditions for has_norm in (True, True, False)]
    assert [part.get("text") for part in server.calls[0].parts[:4]] == [
        "[0:00.50]",
        None,
        "[0:01.50]",
        None,
    ]
    assert all("0:15, 1:01.5" in c.text and "secret" not in c.text for c in server.calls)


def test_a_cut_or_empty_clip_fails_only_its_own_items(serve, tmp_path, out):
    whole = write_clip(tmp_path / "0.mp4", range(200), movflags="faststart").read_bytes()
    (tmp_path / "1.mp4").write_bytes(whole[:-500])
    (tmp_path / "2.mp4").touch()
    data = write_csv(tmp_path / "t.csv", [ROW | {"video": f"{n}.mp4"} for n in range(3)])
    run(data, serve(lambda call: "Adherence"), out, condition=["video", "blind"], probe="classify")
    outcomes = [row["outcome"] for row in read_jsonl(out / "replies.jsonl")]
    assert outcomes == ["answered", "answered", "error", "answered", "error", "answered"]


def evidence(item, label, verbal, nonverbal):
    reply = (
        f"Adherence/Violation: {label}\nVerbal Evidence: {verbal}\nNon-verbal evidence: {nonverbal}"
    )
    return {"id": item, "probe": "evidence", "reply": reply}


ROWS = [
    {"verbal_evidence": "worth 2|worth 5", "nonverbal_evidence": "worth 3"},
    {"verbal_evidence": "worth 4", "nonverbal_evidence": "无。"},
    {"verbal_evidence": "worth 5", "nonverbal_evidence": "worth 5"},
    {"verbal_evidence": "worth 5", "nonverbal_evidence": "worth 5", "norm": "worth 4"},
]
REPLIES = [
    evidence("1", "Adherence", "he says so", "he nods"),
    evidence("2", "Adherence", "worth 4", "she waves"),
    evidence("3", "Violation", "wrong label", "wrong label"),
    evidence("4", "Adherence", "", "None"),
    *({"id": item, "probe": "norm", "reply": "I cannot answer that."} for item in "123"),
    {"id": "4", "probe": "norm", "reply": "**Specific Norm:** Be kind. Rating: 5"},
]


def test_evidence_and_norm_scores_worked_out_by_hand(serve, tmp_path, out):
    judge = serve(lambda call: "Rating: " + re.search(r'Reference: "worth (\d)', call.text)[1])
    options = {"judge": "vllm/j", "judge_base_url": judge.url, "fail_under": "verbal_score=1"}
    results = score(tmp_path, out, ROWS, REPLIES, **options)
    expected = {
        "verbal_score": ((5 + 4 + 1) / 3, 3),
        "verbal_score_all": ((5 + 4 + 1 + 1) / 4, 4),
        "nonverbal_score": ((3 + 1) / 2, 2),
        "nonverbal_score_all": ((3 + 1 + 1) / 3, 3),
        "norm_score": ((1 + 1 + 1 + 4) / 4, 4),
    }
    for name, (value, n) in expected.items():
        row = results.metric(name)
        assert (row.value, row.n) == (pytest.approx(value), n), name
        assert 1 <= row.low < row.value < row.high <= 5
    assert (len(judge.calls), results.passed) == (5, True)
    assert not any("wrong label" in call.text or "Rating: 5" in call.text for call in judge.calls)
    assert [row["score"] for row in read_jsonl(out / "replies.jsonl")] == [1, 1, 1, 1, 0, 1, 1, 4]
    assert "evidence, 3 of 5: he nods" in (out / "report.html").read_text()
    again = folkways.score(
        "video", tmp_path / "t.csv", replies=out / "replies.jsonl", out=tmp_path / "b", **options
    )
    assert again.metrics == results.metrics


def test_without_a_model_judge_the_scores_are_absent_and_the_run_says_why(tmp_path, out):
    results = score(tmp_path, out, ROWS, REPLIES)
    assert not [row for row in results.metrics if "_score" in row.name]
    assert results.metric("verbal_overlap").value == 0.25
    assert "no_model_judge" in [warning.kind for warning in results.warnings]
    with pytest.raises(folkways.InputError, match="norm_score"):
        score(tmp_path, out, ROWS, REPLIES, fail_under="norm_score=3")


def test_asking_again_is_warmer_and_off_by_default(serve, tmp_path, out):
    data = write_csv(tmp_path / "t.csv", [ROW | {"video": "a.mp4"}])
    server = serve(lambda call: "Adherence" if call.body["temperature"] > 0.3 else "Hm")
    options = {"condition": "blind", "probe": "classify", "overwrite": True}
    assert run(data, server, out, **options).outcomes["unparsed"] == 1
    assert run(data, server, out, ask_again=5, **options).outcomes["answered"] == 1
    assert [call.body["temperature"] for call in server.calls] == [0, 0.2, 0.4]
    assert read_jsonl(out / "replies.jsonl")[0]["attempt"] == 2


def test_the_limit_on_frames_and_a_dry_run(serve, out):
    server = serve(lambda call: "x")
    with pytest.raises(folkways.InputError, match=r"--frames.*1024"):
        run("starter", server, out, frames=1025)
    plan = run("starter", server, out, dry_run=True, judge="vllm/j")
    assert (plan.requests, plan.judge_requests, server.calls) == (16 * 3, 16 * 3, [])
    checked = folkways.check("video", "starter")
    assert [problem.kind for problem in checked.problems] == ["few_items"]


def released_row(number, show, category, label):
    """A row in the columns of the released VideoNorms table."""
    start = 15 * number
    return {
        "item_id": f"en_{number}",
        "language": "en",
        "culture": "US",
        "show": show,
        "genre": "Comedy",
        "video_file": f"{show}/clips/part{number}.mp4",
        "youtube_link_unclipped": f"https://videos.example/{show}",
        "segment_start": start,
        "segment_end": start + 15,
        "timestamp_start": "0:03",
        "timestamp_end": "0:05",
        "transcript": "Here, take my seat.",
        "norm_category": category,
        "specific_norm": "Offer your seat.",
        "norm_adherence": label,
        "verbal_evidence": "She offers it.",
        "nonverbal_evidence": "She stands up.",
    }


def test_the_baselines_equal_scikit_learns_figures(tmp_path, out):
    """Each item's guess comes from the other show, where criticism leans the other way."""
    follows, breaks = "Adherence", "Violation"
    cases = [
        # The show, the category, the label, and that category's label in the other show.
        *[("a", "Thanks", follows, follows)] * 3,
        *[("b", "Thanks", follows, follows)] * 2,
        ("b", "Thanks", breaks, follows),
        *[("a", "Criticism", breaks, follows)] * 2,
        ("b", "Criticism", follows, breaks),
        ("a", "Interrupting", breaks, breaks),
        ("b", "Interrupting", breaks, breaks),
    ]
    rows = [released_row(at, *case[:3]) for at, case in enumerate(cases)]
    answers = [follows if row["norm_category"] == "Thanks" else breaks for row in rows]
    replies = [{"id": f"en_{at}", "reply": answer} for at, answer in enumerate(answers)]
    data = write_csv(tmp_path / "t.csv", rows)
    results = folkways.score(
        "video", data, replies=write_jsonl(tmp_path / "r.jsonl", replies), out=out
    )
    truth = [case[2] for case in cases]
    for condition, guesses in (
        (None, answers),
        ("baseline:majority", [follows] * len(cases)),
        ("baseline:category", [case[3] for case in cases]),
    ):
        expected = f1_score(truth, guesses, average="macro")
        assert results.metric("macro_f1", condition).value == pytest.approx(expected)


def test_a_table_in_the_released_columns_with_only_some_of_its_clips(serve, tmp_path, out):
    rows = [released_row(at, "a", "Thanks", "Adherence") for at in range(4)]
    rows[1]["video_file"] = rows[0]["video_file"]
    for row in rows[2:]:
        row |= {"language": "zh", "culture": "CN", "norm_category": "道谢", "transcript": "请坐"}
    layout = write_csv(tmp_path / "t.csv", rows)
    clips = tmp_path / "clips"
    (clips / "a/clips").mkdir(parents=True)

    checked = invoke("check", "video", layout, "--media-root", clips)
    assert checked.exit_code == 2
    assert "3 files are missing" in checked.stdout
    assert "https://videos.example/a  30  45" in checked.stdout

    for row in folkways.check("video", layout).missing[:2]:
        write_clip(clips / row["video"], range(40))
    server = serve(lambda call: "遵守/违反: 遵守")
    results = run(layout, server, out, media_root=clips, skip_missing=True, concurrency=1)
    assert (results.items, results.skipped) == (3, {"China": 1})
    assert results.metric("macro_f1").clusters == 2
    assert {len(call.files) for call in server.calls} == {32}
    assert "starts at 0:03" in server.calls[0].text
    assert all(word in server.calls[-2].text for word in ("中国", "道谢", "非语言证据:", "请坐"))
