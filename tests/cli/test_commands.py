import json
import os
import subprocess
import sys

import pytest
from support.data import cli, invoke, make_data, run_arguments
from support.server import failure, rightly


@pytest.mark.slow
def test_json_stands_alone_on_standard_output(serve, data, out):
    done = cli(*run_arguments(data, serve(rightly), out, "--json"))
    assert done.returncode == 0
    assert json.loads(done.stdout) == json.loads((out / "results.json").read_text())
    assert all(word in done.stderr for word in ("12/12", "/s", "Warning"))
    assert "\x1b" not in done.stderr


@pytest.mark.slow
def test_text_from_a_table_cannot_steer_or_break_the_terminal(serve, tmp_path, out):
    data = make_data(tmp_path / "data", 2, lambda n: {"country": ["[/bold]\x1b[2J", "彝族"][n]})
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = cli(*run_arguments(data, serve(rightly), out), env=environment)
    assert done.returncode == 0, done.stderr
    assert "[/bold]" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_exit_codes_in_their_order(serve, data, out):
    server = serve(lambda call: failure(400) if call.number == call.attempt == 1 else rightly(call))
    gated = run_arguments(data, server, out, "--fail-under", "accuracy=0.99")
    assert invoke(*gated).exit_code == 3
    assert invoke(*gated).exit_code == 4
    assert invoke(*gated, "--gate-on", "value").exit_code == 0
    assert invoke(*gated, "--dry-run").exit_code == 0


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--condition", "blnd"], "Did you mean 'blind'"),
        (["--by", "age"], "column for --by"),
        (["--limit", "0"], "--limit"),
        (["--limit", "many"], "--limit"),
        (["--temperature", "nan"], "--temperature"),
        (["--price", "3"], "--price"),
        (["--max-cost", "3"], "--price"),
        (["--extra-body", "{"], "--extra-body"),
        (["--extra-body", '{"temperature": 1}'], "--temperature"),
        (["--header", "X-Key=sk-typed-here"], "not the header's value"),
        (["--column", "image"], "--column"),
        (["--system", "absent.txt"], "absent.txt"),
        (["--judge", "lave"], "Unknown judge"),
        (["--model", "gpt-4o"], "PROVIDER/NAME"),
        (["--model", "Qwen/Qwen3-VL"], "hf/Qwen/Qwen3-VL"),
        (["--base-url", "localhost:1"], "http://"),
        (["--export", "x.xlsx"], "--export"),
    ],
    ids=str,
)
def test_bad_usage_exits_2_before_any_request(serve, data, out, more, message):
    server = serve(rightly)
    done = invoke(*run_arguments(data, server, out, *more))
    assert (done.exit_code, done.stdout, server.calls) == (2, "", [])
    assert message in done.stderr
    assert "sk-typed" not in done.stderr


def test_a_traceback_only_with_debug(tmp_path):
    arguments = ("check", "vqa", tmp_path / "absent.csv")
    assert "Traceback" not in invoke(*arguments).stderr
    assert "Traceback" in invoke(*arguments, "--debug").stderr
    assert "Traceback" in invoke("--debug", *arguments).stderr


def test_every_command_prints_its_result(data, out, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("id,question,answers,reply,correct\nitem0,q,a,a,yes\nitem1,q,a,b,no\n")
    for arguments, code, expected in [
        (("check", "vqa", data), 0, "12 items, 0 errors"),
        (("score", "vqa", data, "--replies", labels, "--out", out), 3, "10 error"),
        (("report", out, out, "--out", tmp_path / "r.html"), 0, "r.html"),
        (("judge", labels, "--judge", "match"), 0, "1.000"),
        (("prompts", "vqa", "--out", tmp_path / "p.toml"), 0, "p.toml"),
        (("cache", "info"), 0, "0 replies"),
    ]:
        done = invoke(*arguments)
        assert done.exit_code == code, done.stderr
        assert expected in done.stdout
        assert isinstance(json.loads(invoke(*arguments, "--json").stdout), dict)


def test_starting_up_imports_nothing_heavy():
    script = "import sys, folkways.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "polars", "numpy", "openai", "PIL"} & set(loaded)


def test_a_run_on_a_csv_of_pictures_loads_no_reader_of_clips_or_parquet(serve, data, out):
    script = (
        "import sys, folkways\n"
        "data, url, out = sys.argv[1:]\n"
        "folkways.run('vqa', data, model='openai/m', base_url=url, out=out)\n"
        "print(*sys.modules)"
    )
    arguments = [sys.executable, "-c", script, data, serve(rightly).url, out]
    loaded = subprocess.check_output(arguments, text=True).split()
    assert not {"av", "pyarrow", "scipy.stats"} & set(loaded)


@pytest.mark.slow
def test_an_option_of_no_effect_is_named_on_standard_error(serve, data, out):
    done = cli(*run_arguments(data, serve(rightly), out, "--dtype", "banana", "--json"))
    assert (done.returncode, json.loads(done.stdout)["complete"]) == (0, True)
    assert "Warning: --dtype has no effect, as no model runs in this process.\n" in done.stderr
    assert "banana" not in (out / "run.json").read_text()
