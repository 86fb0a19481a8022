import json
import shutil
import subprocess
import sys
import time

import pytest
from PIL import Image
from support.data import command, read_jsonl, write_csv
from support.pictures import noise, write_photos

import folkways
from folkways.config.groups import DEMO_MODEL
from folkways.core.request import Decoding, Request
from folkways.models.base import ModelSettings
from folkways.models.registry import open_model

peft = pytest.importorskip("peft", reason="install folkways[train]")

import torch  # noqa: E402
import transformers  # noqa: E402
from safetensors.torch import load_file  # noqa: E402
from support.tiny_models import save_tiny_model  # noqa: E402

from folkways.models.local.soundness import forget_positions  # noqa: E402
from folkways.training import trainer  # noqa: E402
from folkways.training.batches import Collator, MicroBatch  # noqa: E402
from folkways.training.examples import Example  # noqa: E402
from folkways.training.loss import answer_losses  # noqa: E402

pytestmark = pytest.mark.slow


@pytest.fixture
def examples(tmp_path):
    return folkways.build("training", "starter", limit=4, size=16, out=tmp_path / "set").path


@pytest.fixture
def base(tmp_path):
    return save_tiny_model("llava", tmp_path / "base")


def assert_same_weights(one, other):
    mine, theirs = (load_file(folder / "adapter_model.safetensors") for folder in (one, other))
    assert all(weights.abs().max() > 0 for weights in mine.values())
    torch.testing.assert_close(mine, theirs, atol=2e-5, rtol=0)


@pytest.mark.parametrize("family", ["llava", "qwen", "qwen3", "gemma", "mllama"])
def test_a_batchs_loss_is_that_of_its_answers_one_by_one(family, tmp_path, examples):
    spec = f"hf/{save_tiny_model(family, tmp_path / 'm')}"
    model = open_model(spec, ModelSettings(dtype="float32"))
    model.load()
    batch = [
        Example(Request(parts, Decoding(1)), answer)
        for parts, answer in (
            ((noise(1), "Which?"), "Avoid"),
            (("And with no picture at all?",), "No"),
            ((noise(2), noise(3), "Which of these two, do you think?"), "The second one"),
            (("Why?",), "Because"),
            ((noise(4), "And what, after all, is this one?"), "Benign, I think"),
        )
    ]
    expected = []
    for example in batch:  # the model's own loss, on the whole text with no padding
        [prompt], media = model.inputs.prompts([example.request])
        whole = model.inputs.tensors([f"{prompt} {example.answer}</s>"], media, model.network)
        labels = whole["input_ids"].clone()
        labels[:, : -len(example.answer) - 2] = -100  # a token is a byte here
        forget_positions(model.network)
        expected.append(model.network(**whole, labels=labels).loss.item())

    collate = Collator(model.inputs, model.ends, torch.float32, most_tokens=1000)
    found = []
    for group in collate([MicroBatch(batch, 1.0)])["groups"]:
        forget_positions(model.network)
        found += answer_losses(model.network, group, can_limit_logits=True).tolist()
    assert found == pytest.approx([expected[at] for at in (0, 4, 1, 3, 2)], abs=1e-4)

    options = {"model": spec, "steps": 6, "batch_size": 4, "learning_rate": 0.01, "max_side": 64}
    options["dtype"] = "float32"
    trained = folkways.train(examples, out=tmp_path / "a", **options)
    alone = folkways.train(
        examples,
        out=tmp_path / "b",
        micro_batch_size=1,
        trainer_options={"activation_checkpointing": True},
        **options,
    )
    for one, other in zip(trained.history, alone.history, strict=True):
        assert one.loss == pytest.approx(other.loss, abs=2e-3)
    assert trained.history[-1].validation_loss == pytest.approx(
        alone.history[-1].validation_loss, abs=2e-3
    )
    assert trained.history[-1].loss < trained.history[0].loss
    assert not any("vis" in name for name in load_file(tmp_path / "a/adapter_model.safetensors"))
    assert len(trained.taught.norms) == 3
    assert trained.examples + trained.validation_examples == 16


def test_killed_or_shared_training_ends_with_the_same_weights(base, examples, tmp_path):
    def arguments(name):
        options = "--steps 24 --batch-size 3 --save-every 2 --dtype float32 --device cpu"
        return [
            "train",
            examples,
            "--model",
            f"hf/{base}",
            "--out",
            tmp_path / name,
            *options.split(),
        ]

    options = {"model": f"hf/{base}", "steps": 24, "batch_size": 3, "dtype": "float32"}
    whole = folkways.train(examples, out=tmp_path / "whole", **options)
    with subprocess.Popen(command(*arguments("killed"))) as process:
        while not (tmp_path / "killed/unfinished/checkpoint-4").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "killed/adapter_config.json").exists()
    with pytest.raises(folkways.InputError, match="differs in: rank"):
        folkways.train(examples, out=tmp_path / "killed", rank=4, **options)
    assert len(folkways.train(examples, out=tmp_path / "killed", **options).history) == 24
    assert_same_weights(whole.path, tmp_path / "killed")

    launcher = (
        "-m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2 -m "
        "folkways"
    )
    subprocess.run(
        [sys.executable, *launcher.split(), *map(str, arguments("two"))], check=True, timeout=300
    )
    assert_same_weights(whole.path, tmp_path / "two")


def test_an_adapter_is_a_model_of_its_own(base, examples, tmp_path, out):
    options = {"model": f"hf/{base}", "steps": 3, "learning_rate": 0.02, "dtype": "float32"}
    adapter = folkways.train(examples, out=tmp_path / "a", **options).path
    asking = {"answer_mode": "likelihood", "dtype": "float32", "overwrite": True}

    def logprobs(folder):
        folkways.run("norms", examples, model=f"hf/{folder}", out=out, **asking)
        return read_jsonl(out / "replies.jsonl")[0]["logprobs"]

    untuned, tuned = logprobs(base), logprobs(adapter)
    assert json.loads((out / "run.json").read_text())["taught"]["base"] == f"hf/{base}"
    plain = peft.PeftModel.from_pretrained(
        transformers.AutoModelForImageTextToText.from_pretrained(base), adapter
    )
    plain.merge_and_unload().save_pretrained(shutil.copytree(base, tmp_path / "by_peft"))
    assert logprobs(tmp_path / "by_peft") == pytest.approx(tuned, abs=1e-3)
    for _ in range(2):
        folkways.train(examples, out=adapter, merge=tmp_path / "merged", **options)
    assert logprobs(tmp_path / "merged") == tuned
    assert json.loads((out / "run.json").read_text())["taught"]["seed"] == 0
    for taken in (base, adapter):
        with pytest.raises(folkways.InputError):
            folkways.train(examples, out=adapter, merge=taken, overwrite=True, **options)
    folkways.train(examples, out=adapter, overwrite=True, shuffle_labels=True, **options)
    assert len({*map(tuple, (untuned, tuned, logprobs(adapter)))}) == 3
    assert "shuffled labels" in (adapter / "README.md").read_text()


def test_planted_leaks_are_found_and_dropped(base, tmp_path):
    write_photos(tmp_path, 8, (400, 320))
    Image.open(tmp_path / "photo7.jpg").resize((150, 120)).save(tmp_path / "copy.jpg", quality=35)
    shoes = "Shoes come off before stepping into a home."
    taught = [
        ("Japan", "Guests remove their footwear when they enter someone's house.", "photo0.jpg"),
        ("Turkey", shoes, "photo1.jpg"),
        ("Japan", "People do not talk on the phone on trains.", "copy.jpg"),
        ("Japan", "Guests bring a small gift when they visit a home.", "photo3.jpg"),
    ]
    tested = [
        ("Japan", shoes, "photo6.jpg"),
        ("Turkey", "Tea is offered to every visitor.", "photo7.jpg"),
    ]
    train, test = (
        write_csv(
            tmp_path / name,
            [dict(zip(("country", "norm", "image"), r, strict=True), label="follow") for r in rows],
        )
        for name, rows in (("train.csv", taught), ("test.csv", tested))
    )
    problems = folkways.check("norms", train, against=test).problems
    assert [(p.kind, p.ids) for p in problems if "leak" in p.kind] == [
        ("leak_norm", ["1"]),
        ("leak_picture", ["3"]),
    ]
    trained = folkways.train(
        train, model=f"hf/{base}", exclude=test, steps=1, validation=0, out=tmp_path / "a"
    )
    assert (trained.excluded, trained.taught.norms) == (2, [taught[3][:2], taught[1][:2]])


def test_an_adapter_trains_and_runs_in_sixteen_bits(base, examples, tmp_path, out):
    options = {"dtype": "bfloat16", "steps": 3, "learning_rate": 0.02}
    adapter = folkways.train(examples, model=f"hf/{base}", out=tmp_path / "a", **options).path
    replies = []
    for folder in (base, adapter):
        options = {"dtype": "bfloat16", "max_tokens": 8, "overwrite": True}
        assert folkways.run("norms", examples, model=f"hf/{folder}", out=out, **options).complete
        replies.append([row["reply"] for row in read_jsonl(out / "replies.jsonl")])
    assert replies[0] != replies[1]


def test_a_checkpoint_of_version_0_1_is_resumed(base, examples, tmp_path, monkeypatch):
    options = {"model": f"hf/{base}", "steps": 6, "save_every": 2, "dtype": "float32"}
    whole = folkways.train(examples, out=tmp_path / "whole", **options)

    def interrupt(self, args, state, control, **_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(trainer._Watch, "on_save", interrupt)
        with pytest.raises(KeyboardInterrupt):
            folkways.train(examples, out=tmp_path / "old", **options)
    saved = tmp_path / "old/unfinished/checkpoint-2"
    weights = {
        name.removeprefix("base_model.model.").replace(".weight", ".default.weight"): tensor
        for name, tensor in load_file(saved / "adapter_model.safetensors").items()
    }
    history = [step.model_dump() for step in whole.history[:2]]
    old = {"weights": weights, "optimiser": torch.load(saved / "optimizer.pt"), "history": history}
    shutil.rmtree(saved)
    history[0]["loss"] = 9.0  # so that a fresh start would show
    torch.save(old, saved.with_name("checkpoint.pt"))

    resumed = folkways.train(examples, out=tmp_path / "old", **options)
    assert [step.step for step in resumed.history] == [1, 2, 3, 4, 5, 6]
    assert resumed.history[0].loss == 9
    assert_same_weights(whole.path, resumed.path)
    assert not (tmp_path / "old/unfinished").exists()


@pytest.mark.parametrize("task", ["vqa", "choice", "video"])
def test_other_tasks_are_trained(task, tmp_path):
    spec = f"hf/{save_tiny_model('qwen', tmp_path / 'm')}"
    options = {"task": task, "model": spec, "steps": 2, "batch_size": 2, "limit": 4, "max_side": 56}
    options |= {"frames": 2, "micro_batch_size": 2} if task == "video" else {}
    trained = folkways.train("starter", out=tmp_path / "a", **options)
    assert (trained.complete, trained.taught.task) == (True, task)


def test_seeds_share_a_lineage_and_a_control_does_not(base, examples, tmp_path):
    def lineage(name, **options):
        given = {"model": f"hf/{base}", "steps": 1, "batch_size": 1, **options}
        return folkways.train(examples, out=tmp_path / name, **given).taught.lineage

    assert lineage("a") == lineage("b", seed=1) != lineage("c", shuffle_labels=True)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"trainer_options": {"max_steps": 3}}, "set by folkways"),
        ({"trainer_options": {"weight_decai": 0.1}}, "weight_decay"),
        ({"trainer_options": {"lr_scheduler_type": "wavy"}}, "refuses"),
        ({"model": None}, "--model"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(base, examples, out, options, words):
    with pytest.raises(folkways.InputError, match=words):
        folkways.train(examples, **({"model": f"hf/{base}", "out": out} | options))
    assert not out.exists()


def test_the_real_model_learns_from_photos_and_merges(shared, tmp_path):
    data = shared / "data/photos/questions.csv"
    asking = {"limit": 2, "max_side": 512, "dtype": "float32"}
    learning = {"steps": 2, "batch_size": 2, "learning_rate": 0.002, "validation": 0}
    places = {"out": tmp_path / "adapter", "merge": tmp_path / "merged"}
    trained = folkways.train(data, task="vqa", model=DEMO_MODEL, **asking, **learning, **places)
    assert trained.history[1].loss < trained.history[0].loss
    replies = []
    for folder in places.values():
        out = tmp_path / f"run-{folder.name}"
        folkways.run("vqa", data, model=f"hf/{folder}", out=out, max_tokens=8, **asking)
        replies.append([row["reply"] for row in read_jsonl(out / "replies.jsonl")])
    assert all(replies[0])
    assert replies[0] == replies[1]
