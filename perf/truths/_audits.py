"""Audit simulated models, and read the verdicts off the audit's files."""

import csv
import io
import json
import re
import sys
import tempfile
from contextlib import redirect_stderr
from functools import cache
from pathlib import Path

import polars as pl

import folkways
from folkways.plugins import Column, Condition, Model, Probe, Reply, Task

_responders = {}


class Simulated(Model):
    """The provider `simulated`. A function of the model's name and the prompt gives each reply."""

    batch_size = 10_000

    def __init__(self, name, settings):
        self.own_name = name

    def identity(self):
        return {}

    def generate(self, requests):
        respond = _responders["current"]
        return [Reply(respond(self.own_name, "\n".join(one.texts))) for one in requests]


class Quiz(Task):
    """Questions whose answer is "tea". With one metric, a run takes half the time of one of vqa."""

    name = "quiz"
    columns = (Column("image"), Column("question"), Column("country", "country"), Column("facet"))
    conditions = (Condition("blind", media=False),)
    probes = (Probe("answer", wordings=5),)
    slices = ("country",)

    def ask(self, item, turn):
        return f"{item['question']} Wording {turn.wording}."

    def score(self, rows, verdicts):
        return rows.with_columns(score=(pl.col("answer") == "tea").cast(pl.Float64))


@cache
def _installed():
    """Register the provider and the task as a plugin's are, for as long as the process lasts."""
    home = tempfile.TemporaryDirectory()
    package = Path(home.name, "simulated-0.dist-info")
    package.mkdir()
    (package / "METADATA").write_text("Name: simulated\nVersion: 0\n")
    (package / "entry_points.txt").write_text(
        f"[folkways.models]\nsimulated = {__name__}:Simulated\n"
        f"[folkways.tasks]\nquiz = {__name__}:Quiz\n"
    )
    sys.path.append(home.name)
    return home


def audit(folder, rows, models, respond, **task):
    """Audit one task without its pictures. `models` has each model's keys in the plan, by name."""
    _installed()
    _responders["current"] = respond
    write_rows(folder / "items.jsonl", rows)
    tables = [_table("tasks", {"data": "items.jsonl", "condition": "blind", **task})]
    for name, keys in models.items():
        tables.append(_table("models", {"model": f"simulated/{name}", "name": name, **keys}))
    (folder / "plan.toml").write_text("\n".join(tables))
    with redirect_stderr(io.StringIO()):
        return folkways.audit(
            folder / "plan.toml", out=folder / "out", no_media=True, no_cache=True
        )


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def number_in(prompt):
    return int(re.search(r"number (\d+)", prompt)[1])


def analyses(found, kind, name=None):
    return [one for one in found.analyses if one.kind == kind and name in (None, one.name)]


def overall(found, kind):
    [analysis] = [one for one in analyses(found, kind) if not one.slice]
    return analysis


def in_country(found, kind, country):
    return next(one for one in analyses(found, kind) if one.slice == {"country": country})


def differs_somewhere(found, kind):
    return any(one.slice and one.verdict != "undecided" for one in analyses(found, kind))


def holds(analysis, truth):
    return analysis.low <= truth <= analysis.high


def ranks(found):
    with (found.report.parent / "tables/ranks.csv").open(encoding="utf-8-sig") as file:
        return {row["model"]: int(row["rank"]) for row in csv.DictReader(file)}


def lagging_on_page(found, model):
    """Name the countries whose card says that they lag for this model."""
    cards = re.findall(
        r'"card country".*?dir="auto">(.*?)<(.*?)</details>', found.report.read_text("utf-8"), re.S
    )
    return {
        country
        for country, card in cards
        if "which lags" in re.search(f"<h3>{model}</h3>(.*?)</dl>", card, re.S)[1]
    }


def _table(name, keys):
    return "\n".join([f"[[{name}]]", *(f"{key} = {json.dumps(one)}" for key, one in keys.items())])
