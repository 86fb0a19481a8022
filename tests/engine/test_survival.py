"""Kills, interrupts, rivals and full disks, against real processes."""

import json
import resource
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing
from dataclasses import replace

import pytest
from support.data import cli, command, make_data, read_json, run, run_arguments
from support.server import SILENCE, rightly

import folkways
from folkways.core.request import Decoding, Picture, Request
from folkways.data.media import BytesMedia
from folkways.engine.cache import _on_network_disk, cache_file, request_key


def mostly_rightly(call):
    return rightly(call) if call.number % 4 else "no"


def start(*arguments):
    return subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def stored(out):
    return read_json(out / "results.json") | {"reused": None}, (out / "replies.jsonl").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("kill_at", [1, 17, 40])
def test_after_a_kill_the_same_command_finishes_the_run(serve, tmp_path, out, kill_at):
    data, reached = make_data(tmp_path / "data", 40), threading.Event()

    def respond(call):
        if len(server.calls) >= kill_at:
            reached.set()
        return mostly_rightly(call)

    server = serve(respond)
    with start(*run_arguments(data, server, out, "--concurrency", 4)) as process:
        assert reached.wait(120)
        process.kill()
    run(data, server, out)
    assert len(server.calls) <= 40 + 4
    run(data, server, tmp_path / "undisturbed", no_cache=True)
    assert stored(out) == stored(tmp_path / "undisturbed")


@pytest.mark.slow
@pytest.mark.parametrize("renames", [0, 1, 5])
def test_a_kill_while_writing_leaves_a_folder_that_the_command_accepts(serve, data, out, renames):
    server = serve(mostly_rightly)
    script = (
        "import os, itertools; from folkways.cli.app import main\n"
        "rename, n = os.replace, itertools.count()\n"
        f"os.replace = lambda *a: rename(*a) if next(n) < {renames} else os.kill(os.getpid(), 9)\n"
        "main()"
    )
    python, _, _, *arguments = command(*run_arguments(data, server, out))
    assert subprocess.run([python, "-c", script, *arguments]).returncode == -signal.SIGKILL
    assert not (out / "results.json").exists()
    assert run(data, server, out).metric("accuracy").value == 0.75
    assert len(server.calls) == 12
    run(data, server, out.with_name("undisturbed"))
    assert names_in(out) == names_in(out.with_name("undisturbed"))


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--no-cache",)])
def test_an_interrupt_exits_130_and_loses_nothing(serve, data, out, options):
    stuck = threading.Semaphore(0)

    def respond(call):
        if call.number < 6 or call.attempt > 1 or call.number > 7:
            return rightly(call)
        stuck.release()
        return SILENCE

    server = serve(respond)
    arguments = run_arguments(data, server, out, "--concurrency", 2, *options)
    with start(*arguments) as process:
        assert all(stuck.acquire(timeout=120) for _ in range(2))
        process.send_signal(signal.SIGINT)
        assert process.wait(50) == 130
        assert b"Traceback" not in process.stderr.read()
    assert cli(*arguments).returncode == 0
    assert server.numbers() == sorted([*range(12), 6, 7])


@pytest.mark.slow
def test_two_runs_share_one_cache_at_once(serve, tmp_path):
    data = make_data(tmp_path / "data", 150)
    server = serve(lambda call: f"{rightly(call)} try {call.attempt}")
    processes = [start(*run_arguments(data, server, tmp_path / name)) for name in "ab"]
    for process in processes:
        process.communicate(timeout=200)
    assert [process.returncode for process in processes] == [0, 0]
    server.calls.clear()
    run(data, server, tmp_path / "c")
    assert not server.calls
    assert stored(tmp_path / "a") == stored(tmp_path / "b") == stored(tmp_path / "c")


def with_room(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.slow
def test_a_cache_that_cannot_grow_stops_the_run_and_keeps_its_replies(serve, tmp_path, out):
    data, server = make_data(tmp_path / "data", 60), serve(rightly)
    arguments = run_arguments(data, server, out, "--concurrency", 2)
    done = cli(*arguments, preexec_fn=with_room(150_000))
    assert done.returncode == 2
    assert "disk is full" in done.stderr
    assert "Traceback" not in done.stderr
    assert 2 < len(server.calls) < 60
    assert run(data, server, out).metric("accuracy").value == 1
    assert len(server.calls) <= 62


@pytest.mark.slow
def test_a_folder_that_cannot_be_written_keeps_the_earlier_run(serve, tmp_path, out):
    data, server = make_data(tmp_path / "data", 60), serve(rightly)
    run(data, server, out)
    before = {path: path.read_bytes() for path in out.iterdir()}
    done = cli(*run_arguments(data, server, out), preexec_fn=with_room(40_000))
    assert done.returncode == 2
    assert "Cannot write" in done.stderr
    assert {path: path.read_bytes() for path in out.iterdir()} == before


@pytest.mark.slow
def test_cache_info_and_clear(serve, data, out):
    server = serve(rightly)
    run(data, server, out)
    run(data, server, out, model="vllm/b", limit=2, overwrite=True)
    assert json.loads(cli("cache", "info", "--json").stdout)["models"] == {
        "openai/m": 12,
        "vllm/b": 2,
    }
    assert folkways.cache("clear", model="vllm/b").removed == 2
    assert folkways.cache("clear").removed == 12
    assert folkways.cache("info").replies == 0


def test_a_damaged_or_newer_cache_is_named(serve, data, out):
    server = serve(rightly)
    cache_file().parent.mkdir()
    cache_file().write_bytes(b"not a database" * 100)
    with pytest.raises(folkways.StorageError, match="cache clear"):
        run(data, server, out)
    folkways.cache("clear")
    assert run(data, server, out).complete
    with closing(sqlite3.connect(cache_file())) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(folkways.StorageError, match="newer folkways"):
        run(data, server, out)


def test_the_key_recipe_is_frozen_because_stored_caches_depend_on_it():
    request = Request((Picture(BytesMedia("a", b"1"), 512), "What?"), Decoding(32), "Be kind.")
    assert request_key({"spec": "m"}, request)[:16] == "c3e511f6366ebbb3"
    others = [request, replace(request, prefill="a"), replace(request, choices=("a",))]
    assert len({request_key({"spec": "m"}, one) for one in others}) == 3


def test_network_disks_are_recognised(tmp_path):
    mounts = tmp_path / "mounts"
    mounts.write_text(f"/dev/a / ext4 rw\nhost:/home {tmp_path}/home nfs4 rw\n")
    assert _on_network_disk(tmp_path / "home/cache/replies.sqlite", mounts)
    assert not _on_network_disk(tmp_path / "homely/replies.sqlite", mounts)
