import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.data import make_data, read_jsonl

import folkways

pytest.importorskip("ray", reason="install folkways[ray]")

import psutil
from support.tiny_models import save_tiny_model

from folkways.models.base import ModelSettings
from folkways.models.cluster import ClusterModel
from folkways.models.registry import open_model

pytestmark = pytest.mark.slow


def test_two_workers_give_the_local_results_though_one_is_killed(tmp_path):
    """In a process of its own: Ray forks, and this one has a browser's threads."""
    paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
    subprocess.run([sys.executable, __file__, tmp_path], env=environment, check=True, timeout=400)


def workers():
    children = psutil.Process().children(recursive=True)
    return [child.pid for child in children if "ray::Worker" in " ".join(child.cmdline())]


def compare_with_a_death(tmp_path):
    data = make_data(tmp_path / "data", 24, lambda n: {"image": f"secret{n // 2}.png"})
    (tmp_path / "data/secret3.png").write_text("no picture")
    options = {"model": f"hf/{save_tiny_model('qwen', tmp_path / 'm')}", "dtype": "float32"}
    options |= {
        "samples": 2,
        "temperature": 0.7,
        "max_tokens": 6,
        "batch_size": 4,
        "no_cache": True,
    }
    local = folkways.run("vqa", data, out=tmp_path / "local", **options)
    ask, batches, killed = ClusterModel._ask, [], []

    def with_a_death(self, requests):
        batches.append(requests)
        if len(batches) == 5:
            (tmp_path / "m").rename(tmp_path / "gone")  # the workers need no shared disk
            while len(workers()) < 2:  # on a busy machine the second may still be starting
                time.sleep(0.1)
            killed.extend(workers())
            os.kill(killed[0], signal.SIGKILL)
        return ask(self, requests)

    ClusterModel._ask = with_a_death
    spread = folkways.run("vqa", data, out=tmp_path / "ray", engine="ray", workers=2, **options)
    assert len(killed) == 2
    assert spread.outcomes["error"] == 4
    assert spread.metrics == local.metrics
    assert read_jsonl(tmp_path / "ray/replies.jsonl") == read_jsonl(
        tmp_path / "local/replies.jsonl"
    )
    execution = json.loads((tmp_path / "ray/run.json").read_text())["execution"]
    assert execution == {"path": "prefix_sharing", "engine": "ray", "workers": 2}


if __name__ == "__main__":
    compare_with_a_death(Path(sys.argv[1]))


def test_a_small_container_on_a_large_host_gets_workers_for_itself(tmp_path, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 192)
    monkeypatch.setattr("ray._private.utils._get_docker_cpus", lambda: 4)
    settings = ModelSettings(engine="ray", device="cpu")
    assert open_model(f"hf/{save_tiny_model('llava', tmp_path)}", settings).concurrency == 2
