import os
import re
import shutil
import signal
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright
from support.data import make_data
from support.server import Server

from folkways.engine import retry

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the processes that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_cache_and_no_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLKWAYS_CACHE", str(tmp_path / "cache"))
    for name in list(os.environ):
        if name.startswith(
            (
                "OPENAI_",
                "AZURE_OPENAI_",
                "VLLM_",
                "SGLANG_",
                "LLAMA_API_KEY",
                "OLLAMA_",
                "ANTHROPIC_",
                "GOOGLE_",
                "GEMINI_",
                "RAY_ADDRESS",
            )
        ):
            monkeypatch.delenv(name)


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(retry, "POLICY", retry.RetryPolicy(first_delay=0.002, longest_delay=0.01))


@pytest.fixture
def serve():
    """Starts a loopback server that answers with `respond(call)`."""
    servers = []

    def start(respond):
        servers.append(Server(respond))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def dead_url():
    with socket.socket() as held:  # bound and not listening, so nothing else can take the port
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


@pytest.fixture
def data(tmp_path):
    """Twelve questions over three countries. The answer to question N is "thingN"."""
    return make_data(tmp_path / "data", 12)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def warned(caplog):
    """Lists, by their keywords and sorted, the options that were said to have no effect."""

    def names():
        messages = [record.getMessage() for record in caplog.records if record.name == "folkways"]
        found = (re.fullmatch(r"--(\S+) has no effect, as .+\.", message) for message in messages)
        return sorted(match[1].replace("-", "_") for match in found if match)

    return names


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the third-party test data is not beside this checkout")
    return folder


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("install Chromium, such as with: apt-get install chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        chromium = playwright.chromium.launch(executable_path=path, args=quiet)
        yield chromium
        chromium.close()
