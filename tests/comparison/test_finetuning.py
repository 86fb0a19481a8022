import json

import pytest
from support.data import score, write_csv, write_jsonl

import folkways


@pytest.mark.slow
def test_compare_says_what_was_learned_and_forgotten(tmp_path, data):
    rows = [
        {
            "id": f"{n}{label}",
            "pair": n,
            "image": f"{n}{label}.png",
            "country": ("Japan", "Peru")[n < 20],
            "label": label,
        }
        | {"norm": f"Norm {n}" if n < 20 else f"Bow {n} times at a gate", "source": "generated"}
        for n in range(40)
        for label in ("follow", "avoid")
    ]
    table = write_csv(tmp_path / "norms.csv", rows)
    answers = {
        "base": lambda row, condition: "benign",
        "tuned": lambda row, condition: (
            row["label"] if row["pair"] < 20 and condition == "image" else "follow"
        ),
    }
    for name, answer in answers.items():
        replies = [
            {"id": r["id"], "condition": c, "reply": answer(r, c)}
            for r in rows
            for c in ("image", "blind")
        ]
        folkways.score(
            "norms",
            table,
            replies=write_jsonl(tmp_path / "r.jsonl", replies),
            out=tmp_path / name,
            model=name,
        )
        score(
            data,
            [f"thing{n}" * (name == "base") for n in range(12)],
            tmp_path / f"{name}-vqa",
            model=name,
        )
    taught = {
        "base": "base",
        "norms": [["Peru", f"Norm {n}"] for n in range(20)],
        "sources": {"generated": 9},
        "is_control": False,
    }
    for path in (tmp_path / "tuned/run.json", tmp_path / "tuned-vqa/run.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"taught": taught}))
    runs = [tmp_path / name for name in ("base", "tuned", "base-vqa", "tuned-vqa")]
    comparison = folkways.compare(runs, out=tmp_path / "c")
    gains = {
        row.slice["norm_seen"]: row.value
        for row in comparison.differences
        if (row.name, row.condition) == ("pair_accuracy", "image") and "norm_seen" in row.slice
    }
    assert gains == {"seen": 1, "unseen": 0}
    page = (tmp_path / "c/report.html").read_text()
    for words in (
        "only those it saw",
        "only their look is open",
        "so it is only a learned prior",
        "forget some of vqa",
    ):
        assert words in page
