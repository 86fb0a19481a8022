"""Whole commands against a server on loopback that takes 50 ms, beside two peers.

The peers are a plain script on the OpenAI SDK, and Inspect AI.
"""

import argparse
import asyncio
import compileall
import json
import multiprocessing
import os
import shutil
import socket
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from measuring import FOLKWAYS, measure, medians, print_row
from PIL import Image

import folkways

MESSAGE = {"role": "assistant", "content": "tea"}
BODY = json.dumps(
    {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "m",
        "choices": [{"index": 0, "finish_reason": "stop", "message": MESSAGE}],
        "usage": {"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10},
    }
)
RESPONSE = (
    f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(BODY)}\r\n\r\n"
)
FEW = 2000
MANY = 20_000
CONNECTIONS = 64
HELP_ROUNDS = 7
SDK_SCRIPT = """
import asyncio
import base64
import csv
import json
import sys
from pathlib import Path

from openai import AsyncOpenAI


async def ask(client, slots, row):
    async with slots:
        picture = base64.b64encode(Path(row["image"]).read_bytes()).decode()
        content = [
            {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{picture}"}},
            {"type": "text", "text": row["question"]},
        ]
        completion = await client.chat.completions.create(
            model="m", messages=[{"role": "user", "content": content}], max_tokens=32, temperature=0
        )
    return completion.choices[0].message.content


async def main(table, url, connections):
    rows = list(csv.DictReader(open(table)))
    slots = asyncio.Semaphore(int(connections))
    async with AsyncOpenAI(base_url=url, api_key="none") as client:
        replies = await asyncio.gather(*(ask(client, slots, row) for row in rows))
    Path("replies.json").write_text(json.dumps(replies))


asyncio.run(main(*sys.argv[1:]))
"""
INSPECT_TASK = f"""
import csv
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
from inspect_ai.scorer import includes


@task
def questions():
    samples = []
    for row in csv.DictReader(open("{FEW}.csv")):
        content = [ContentImage(image=row["image"]), ContentText(text=row["question"])]
        samples.append(Sample([ChatMessageUser(content=content)], target=row["answers"]))
    return Task(dataset=samples, scorer=includes())
"""


def serve(listener):
    async def answer(reader, writer):
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                await reader.readexactly(int(head.lower().split(b"content-length:")[1].split()[0]))
                await asyncio.sleep(0.05)
                writer.write((RESPONSE + BODY).encode())
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def forever():
        await (await asyncio.start_server(answer, sock=listener, backlog=512)).serve_forever()

    asyncio.run(forever())


def write_data(folder):
    """Every request has a JPEG of its own, of 384 by 288 pixels and about 10 kB."""
    rng, rows = np.random.default_rng(0), ["image,question,answers,country"]
    for at in range(MANY):
        coarse = Image.fromarray(rng.integers(0, 255, (9, 12, 3), np.uint8))
        coarse.resize((384, 288), Image.Resampling.BILINEAR).save(folder / f"{at}.jpg")
        rows.append(f"{at}.jpg,Which drink is number {at}?,tea,{('Kenya', 'Japan')[at % 2]}")
    for size in (FEW, MANY):
        (folder / f"{size}.csv").write_text("\n".join(rows[: size + 1]))
    (folder / "questions.py").write_text(INSPECT_TASK)
    (folder / "bare.py").write_text(SDK_SCRIPT)


class Commands:
    """Asks one server the same questions in each tool. A method returns seconds."""

    def __init__(self, folder: Path, url: str, inspect: Path) -> None:
        self.folder = folder
        self.url = url
        self.inspect_path = inspect

    def folkways(self) -> float:
        seconds, _ = self.run_folkways(FEW)
        return seconds

    def run_folkways(self, requests: int) -> tuple[float, float]:
        """Seconds and megabytes."""
        options = f"--model openai/m --base-url {self.url} --concurrency {CONNECTIONS} --no-cache"
        command = [FOLKWAYS, "run", "vqa", f"{requests}.csv", "--out", "run", *options.split()]
        measured = measure(*command, cwd=self.folder)
        shutil.rmtree(self.folder / "run")  # every round starts with nothing
        return measured

    def sdk(self) -> float:
        command = [sys.executable, "bare.py", f"{FEW}.csv", self.url, CONNECTIONS]
        seconds, _ = measure(*command, cwd=self.folder)
        return seconds

    def inspect(self) -> float:
        options = f"--model openai-api/local/m --max-connections {CONNECTIONS} --max-tokens 32"
        command = [self.inspect_path, "eval", "questions.py", "--display", "none", *options.split()]
        variables = os.environ | {"LOCAL_API_KEY": "none", "LOCAL_BASE_URL": self.url}
        seconds, _ = measure(*command, cwd=self.folder, env=variables)
        return seconds


def compare_requests(commands: Commands, rounds: int) -> None:
    ours, sdk, inspect = medians([commands.folkways, commands.sdk, commands.inspect], rounds)
    work = f"{FEW:,} requests"
    ratio = f"{ours / sdk:.2f} times its time"
    print_row(work, "The bare OpenAI SDK", f"{ours:.1f} s", f"{sdk:.1f} s", ratio)
    ratio = f"{inspect / ours:.1f} times faster"
    print_row(work, "Inspect AI", f"{ours:.1f} s", f"{inspect:.1f} s", ratio)

    many, peak = commands.run_folkways(MANY)
    work = f"{MANY:,} requests, once"
    cost = f"{many:.1f} s and {peak:.0f} MB"
    ratio = f"{many / ours:.1f} times the time"
    print_row(work, f"Our {FEW:,} requests", cost, f"{ours:.1f} s", ratio)


def compare_help(inspect: Path) -> None:
    def seconds(command: str | Path) -> float:
        return measure(command, "--help")[0]

    ours, theirs = medians([partial(seconds, FOLKWAYS), partial(seconds, inspect)], HELP_ROUNDS)
    ratio = f"{ours / theirs:.2f} of its time"
    print_row("`--help`", "`inspect --help`", f"{ours:.2f} s", f"{theirs:.2f} s", ratio)


def main(inspect: Path, rounds: int) -> None:
    # pip compiled the peers. It does not compile an editable install, and Python may be set not to.
    compileall.compile_dir(Path(folkways.__file__).parent, quiet=1)
    print_row("Work", "Peer", "folkways", "Peer's time", "Ratio")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as listener:
        write_data(Path(name))
        multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        compare_requests(Commands(Path(name), url, inspect), rounds)
    compare_help(inspect)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inspect", type=Path, help="the `inspect` command, in its own environment")
    parser.add_argument("--rounds", type=int, default=5, help="how often each tool takes its turn")
    arguments = parser.parse_args()
    main(arguments.inspect.absolute(), arguments.rounds)
