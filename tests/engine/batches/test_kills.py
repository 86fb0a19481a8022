"""Kills, interrupts and rivals while batches are under way, against real processes."""

import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest
from support.batch_server import EXPIRED
from support.server import failure, rightly

pytestmark = pytest.mark.slow


def start(service, data, out):
    arguments = ["run", "vqa", data, "--model", f"{service.provider}/m", "--batch-api"]
    arguments += ["--base-url", service.url, "--out", out]
    line = [sys.executable, "-m", "folkways", *map(str, arguments)]
    return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def signal_at(service, data, out, step, number):
    """Signal a run when the service has done a step, and has not yet answered."""
    reached, ended = threading.Event(), threading.Event()

    def hold(now):
        if now == step:
            reached.set()
            ended.wait(120)

    service.after = hold
    with start(service, data, out) as process:
        try:
            assert reached.wait(200)
            process.send_signal(number)
            errors = process.communicate(timeout=60)[1].decode()
        finally:
            process.kill()
            ended.set()
    return process.returncode, errors


@pytest.mark.parametrize("step", ["create", "results"])
def test_a_kill_then_partial_failure_and_expiry(service, run, data, out, step):
    failures = {0: failure(500), 1: EXPIRED}
    service.respond = lambda call: (
        (call.attempt == 1 and failures.get(call.number)) or rightly(call)
    )
    assert signal_at(service, data, out, step, signal.SIGKILL)[0] == -signal.SIGKILL
    assert run().metric("accuracy").value == 1
    assert service.sizes() == [12, 2]
    assert Counter(service.numbers()) == Counter([*range(12), 0, 1])


@pytest.mark.parametrize("service", ["openai"], indirect=True)
def test_an_interrupt_says_how_to_pick_the_batch_up(service, run, data, out):
    code, errors = signal_at(service, data, out, "status", signal.SIGINT)
    assert code == 130
    assert "still has 1 batch of this run. Repeat the command to pick up" in errors
    assert (run().complete, service.sizes()) == (True, [12])


@pytest.mark.parametrize("service", ["openai"], indirect=True)
def test_two_runs_at_once_submit_once(service, run, data, tmp_path, monkeypatch):
    """The second starts while the first is uploading, when nothing is recorded yet."""
    is_uploading, is_waiting = threading.Event(), threading.Event()

    def hold(step):
        if step == "upload" and not is_uploading.is_set():
            is_uploading.set()
            is_waiting.wait(120)

    def show(progress):
        if "another run" in progress.note or service.batches:
            is_waiting.set()

    service.before = hold
    monkeypatch.setattr("folkways.engine.progress.Progress.show", show)
    with start(service, data, tmp_path / "rival") as rival:
        try:
            assert is_uploading.wait(200)
            assert run().metric("accuracy").value == 1
            assert rival.wait(200) == 0
        finally:
            rival.kill()
    assert service.sizes() == [12]
