"""Every writing command, against a folder of a user's files and edits."""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support.data import make_data, read_jsonl, run, score
from support.pictures import write_photos
from support.server import failure
from support.values import score_values, simulate, stuck

import folkways

DRAFT = json.dumps({"question": "What is this called?", "answer": "ugali"})
NAMES_LIKE_OURS = [
    "README.md",
    "audit.json",
    "card.json",
    "comparison.json",
    "media/0123456789abcdef01234567.jpg",
    "metadata.jsonl",
    "ratings.csv",
    "report.html",
    "run.json",
    "study.sqlite",
    "tables/ranks.tex",
    "thesis.txt",
    "training.json",
    "unfinished.sqlite",
    "unfinished/draft.txt",
    "vocabulary.csv",
]


def values(world, out, overwrite):
    folder = world.values
    options = {"replies": folder / "given.jsonl", "embedder": "none", "overwrite": overwrite}
    folkways.score("values", folder / "sets.csv", out=out, export=out / "all.json", **options)


def build(world, out, overwrite):
    writer = {"model": "openai/m", "base_url": world.server.url}
    folkways.build("vqa", world.photos, country="Kenya", out=out, overwrite=overwrite, **writer)


def build_training(world, out, overwrite):
    options = {"limit": 1, "size": 2, "export": out / "chats.jsonl", "overwrite": overwrite}
    folkways.build("training", "starter", out=out, **options)


def rate(world, out, overwrite):
    with suppress(folkways.InputError):
        folkways.rate("new", out, task="vqa", data=world.data)
    folkways.rate("withdraw", out, item=f"item{world.turn}")


def train(world, out, overwrite):
    pytest.importorskip("peft", reason="install folkways[train]")
    from support.tiny_models import save_tiny_model

    examples = world.data.parent / "examples"
    base = world.data.parent / "base"
    if not base.exists():
        save_tiny_model("llava", base)
        folkways.build("training", "starter", limit=2, size=4, out=examples)
    options = {"steps": 1, "batch_size": 1, "rank": 1, "validation": 0, "overwrite": overwrite}
    folkways.train(examples, model=f"hf/{base}", out=out, seed=world.turn, **options)


COMMANDS = {
    "run": lambda w, out, o: run(w.data, w.server, out, export=out / "all.csv", overwrite=o),
    "run --no-cache": lambda w, out, o: run(w.data, w.server, out, no_cache=True, overwrite=o),
    "score": values,
    "compare": lambda w, out, o: folkways.compare([w.run, w.run], out=out, overwrite=o),
    "report": lambda w, out, o: folkways.report(
        w.run, out=out / "report.html", tables=out / "tables", overwrite=o
    ),
    "audit": lambda w, out, o: folkways.audit(w.plan, out=out, overwrite=o),
    "prompts": lambda w, out, o: folkways.prompts("vqa", out=out / "words.toml", overwrite=o),
    "build": build,
    "build --export": build_training,
    "rate new and withdraw": rate,
    "rate export": lambda w, out, o: folkways.rate("export", w.study, out=out, overwrite=o),
    "train": train,
}


@pytest.fixture
def world(tmp_path, serve, quick_retries):
    world = SimpleNamespace(data=make_data(tmp_path / "data", 3), server=serve(None))
    world.photos = write_photos(tmp_path / "photos", 2)
    world.run = tmp_path / "stored"
    score(world.data, ["x"] * 3, world.run)
    world.values = tmp_path / "values"
    score_values(world.values, simulate(stuck, sets=1, samples=1))
    world.study = tmp_path / "study"
    folkways.rate("new", world.study, task="vqa", data=world.data)
    world.plan = tmp_path / "plan.toml"
    world.plan.write_text(
        f'models = ["openai/m"]\nbase_url = "{world.server.url}"\n'
        '[[tasks]]\ntask = "vqa"\ndata = "data/questions.csv"\n'
    )
    return world


def received(folder):
    """The replies and drafts that a folder holds."""
    found = set()
    for path in [*folder.rglob("replies.jsonl"), *folder.rglob("metadata.jsonl")]:
        with suppress(ValueError, KeyError):  # the user's own file of that name
            texts = (
                (row["id"], row.get("reply") or row.get("answers")) for row in read_jsonl(path)
            )
            found |= {(path, item, str(text)) for item, text in texts if text}
    return found


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("overwrite", [False, True])
@settings(max_examples=6, phases=[Phase.generate])
@given(choose=st.data())
def test_no_file_edit_or_reply_is_lost(world, tmp_path, name, overwrite, choose):
    out = Path(tempfile.mkdtemp(dir=tmp_path)) / "out"
    world.turn = 0
    world.server.respond = lambda call: DRAFT
    COMMANDS[name](world, out, False)
    ours = sorted(p.relative_to(out).as_posix() for p in out.rglob("[!.]*") if p.is_file())
    assert ours

    edited = []
    mine = choose.draw(st.sets(st.sampled_from(NAMES_LIKE_OURS), max_size=3))
    if choose.draw(st.booleans(), "the folder is the user's own"):
        shutil.rmtree(out)
        mine |= choose.draw(st.sets(st.sampled_from(ours), max_size=2))
    else:
        mine -= set(ours)
        editable = [one for one in ours if one != "study.sqlite"]
        edited = choose.draw(st.sets(st.sampled_from(editable), max_size=2))
    for one in mine:
        (out / one).parent.mkdir(parents=True, exist_ok=True)
        (out / one).write_text(choose.draw(st.sampled_from(["{}", "my own work\n" * 20])))
    for one in edited:
        (out / one).write_bytes((out / one).read_bytes() + b" ")
    protected = mine if overwrite else [*mine, *edited]
    before = {one: (out / one).read_bytes() for one in protected}
    replies = received(out)

    folkways.cache("clear")
    if choose.draw(st.booleans(), "the server fails"):
        world.server.respond = lambda call: failure(500)
    world.turn = 1  # another item to withdraw, and another training
    with suppress(folkways.FolkwaysError):
        COMMANDS[name](world, out, overwrite)

    assert {one: (out / one).read_bytes() for one in protected} == before
    assert overwrite or replies <= received(out)
