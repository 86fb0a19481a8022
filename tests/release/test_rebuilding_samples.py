"""A set that the release built keeps its ids when its source or its table is edited."""

import csv
from pathlib import Path

import pytest
from release.harness import HERE, printed, read_json
from support.data import read_jsonl, write_csv, write_jsonl

BUILT = read_json(HERE / "0.1.0/commands.json")["built"]


@pytest.mark.parametrize("kind", ["norms", "training"])
def test_its_source_is_added_to_and_reordered(samples, kind):
    table = Path("built", kind, "metadata.jsonl")
    before = read_jsonl(table)
    source = Path("in/customs.csv")
    rows = list(csv.DictReader(source.read_text("utf-8").splitlines()))
    new = {name: cell if name == "country" else "A new custom." for name, cell in rows[0].items()}
    write_csv(source, [new, *reversed(rows)])
    for _ in range(2):
        printed(BUILT[kind]["line"])
        after = read_jsonl(table)
        assert [row for row in before if row not in after] == []


@pytest.mark.parametrize("kind", BUILT)
def test_its_table_was_reviewed(samples, asked, kind):
    table = Path("built", kind, "metadata.jsonl")
    *rows, deleted = read_jsonl(table)
    rows[0] |= {"note": "mine", "licence": "CC BY"}
    write_jsonl(table, rows)
    for _ in range(2):
        printed(BUILT[kind]["line"])
        after = {row["id"]: row for row in read_jsonl(table)}
        assert after[rows[0]["id"]] == rows[0]
        assert deleted["id"] not in after
    assert asked == []
