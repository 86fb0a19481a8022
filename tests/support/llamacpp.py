"""A real llama.cpp server on loopback, with the small model. `make llamacpp` builds it."""

import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

FOLDER = Path(__file__).parents[2] / ".venv/llamacpp"
PROGRAM = FOLDER / "llama-server"
TILE_TOKENS = 64


@contextmanager
def llama_server(*options, sees=True, tiles=1):
    """Yield the server's address. Beside its `tiles`, it encodes an overview of each picture."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [PROGRAM, "--host", "127.0.0.1", "--port", port, "--offline", *options]
    command += ["--model", FOLDER / "model.gguf"]
    if sees:
        command += ["--mmproj", FOLDER / "mmproj.gguf"]
        command += ["--image-max-tokens", tiles * TILE_TOKENS]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen([*map(str, command)], stdout=log, stderr=log) as process,
    ):
        try:
            while not is_ready(port):
                if process.poll() is not None:
                    log.seek(0)
                    raise RuntimeError(f"llama-server ended:\n{log.read().decode()[-2000:]}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def is_ready(port):
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health", timeout=10):
        return True
    return False
