import pytest
from support.studies import pairs

import folkways

pytest.importorskip("peft", reason="install folkways[train]")

from support.tiny_models import save_tiny_model

from folkways.training import trainer


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_tiny_model("llava", tmp_path_factory.mktemp("models") / "base")


def test_the_embedder_serves_exclude_and_steps_replace_epochs(base, tmp_path, out, warned):
    data = pairs(tmp_path / "data", 2)
    tested = pairs(tmp_path / "tested", 1, countries=["Peru"])
    options = {"exclude": tested, "embedder": "none", "steps": 1, "epochs": 9, "validation": 0}
    trained = folkways.train(data, model=f"hf/{base}", out=out, **options)
    assert (trained.excluded, trained.examples, trained.history[-1].step) == (2, 2, 1)
    assert warned() == ["epochs"]


def test_without_exclude_the_embedder_has_no_effect(base, tmp_path, out, warned):
    data = pairs(tmp_path / "data", 2)
    assert folkways.train(data, model=f"hf/{base}", out=out, steps=1, embedder="./absent").complete
    assert warned() == ["embedder"]


def test_a_failed_option_is_named_and_the_corrected_command_runs(base, tmp_path, out):
    data = pairs(tmp_path / "data", 1)
    options = {"model": f"hf/{base}", "out": out, "steps": 1, "batch_size": 1}
    for wrong in ("label_smoothing_factor", "weight_decay"):
        with pytest.raises(folkways.InputError, match=wrong):
            folkways.train(data, trainer_options={wrong: "much"}, **options)
    assert folkways.train(data, trainer_options={"weight_decay": 0.1}, **options).complete


@pytest.mark.parametrize("name", ["optimizer.pt", "adapter_model.safetensors"])
def test_a_checkpoint_with_a_file_cut_short_is_passed_over(base, tmp_path, out, monkeypatch, name):
    def interrupt(self, args, state, control, **_):
        if state.global_step == 2:
            raise KeyboardInterrupt

    data = pairs(tmp_path / "data", 1)
    options = {"model": f"hf/{base}", "out": out, "steps": 3, "batch_size": 1, "save_every": 1}
    with monkeypatch.context() as patch:
        patch.setattr(trainer._Watch, "on_save", interrupt)
        with pytest.raises(KeyboardInterrupt):
            folkways.train(data, validation=0, **options)
    damaged = out / "unfinished/checkpoint-2" / name
    damaged.write_bytes(damaged.read_bytes()[:-1000])
    cached_by_version_0_1 = out / "unfinished/pictures" / f"{'a' * 64}.pt"
    cached_by_version_0_1.parent.mkdir()
    cached_by_version_0_1.touch()
    assert len(folkways.train(data, validation=0, **options).history) == 3
    assert not (out / "unfinished").exists()


def test_an_adapters_base_is_not_replaced_unnoticed(base, tmp_path, caplog):
    data = pairs(tmp_path / "data", 1)
    merged = tmp_path / "merged"
    options = {"steps": 1, "batch_size": 1, "validation": 0, "overwrite": True}
    first = {"model": f"hf/{base}", "out": tmp_path / "first", "merge": merged, **options}
    second = {"model": f"hf/{merged}", "out": tmp_path / "second", **options}
    folkways.train(data, **first)
    with pytest.raises(folkways.InputError, match="is the base model"):
        folkways.train(data, merge=merged, **second)
    folkways.train(data, **second)
    assert "was trained on" not in caplog.text

    folkways.train(data, seed=1, **first)
    folkways.run("norms", data, model=f"hf/{second['out']}", max_tokens=1, out=tmp_path / "run")
    assert "are not those that" in caplog.text
