import pytest
from support.data import cli, invoke, make_data, run_arguments
from support.server import failure, rightly

NASTY = "\x1b[2J\u202e\x9b\x07"
SHOWN = r"\x1b[2J\u202e\x9b\x07"


def is_clean(text):
    return text.replace("\n", "").isprintable()


def test_a_country_a_model_a_folder_and_a_servers_message(serve, tmp_path):
    data = make_data(tmp_path / "data", 2, lambda n: {"country": f"K{NASTY}"})
    server = serve(lambda call: failure(400, f"No{NASTY}") if call.number else rightly(call))
    out = tmp_path / f"r\r{NASTY}"
    done = invoke(*run_arguments(data, server, out, "--model", f"openai/m{NASTY}"))
    assert is_clean(done.output)
    assert all(f"{start}{SHOWN}" in done.output for start in ("K", "No", r"r\r", "openai/m"))


@pytest.mark.parametrize(
    "arguments",
    [
        ("check", "vqa", f"{NASTY}.csv"),
        ("check", "vqa", f"{NASTY}.csv", "--debug"),
        ("check", "vqa", "a.csv", f"--{NASTY}"),
        (f"--{NASTY}",),
        (NASTY,),
    ],
)
def test_errors(arguments):
    done = invoke(*arguments)
    assert (done.exit_code, is_clean(done.output), SHOWN in done.output) == (2, True, True)


@pytest.mark.slow
def test_a_logged_warning(tmp_path):
    (tmp_path / "r.csv").write_text("item,rater,label\n1,a,yes\n1,b,-\x07\n")
    done = cli("agreement", tmp_path / "r.csv")
    assert r"'-\x07' counts as a label" in done.stderr
