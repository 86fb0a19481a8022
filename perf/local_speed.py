"""SmolVLM2-256M in process, beside llama.cpp's server and beside its own vision encoder.

The sides take turns, with the same pictures, tiles, prompts and token limit. Loading is left out.
"""

import argparse
import base64
import io
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np
import torch
from measuring import medians, print_row
from PIL import Image

from folkways.config.groups import DEMO_MODEL
from folkways.config.measuring import RunConfig
from folkways.core.request import Picture
from folkways.data.media import BytesMedia
from folkways.engine.cache import ReplyCache
from folkways.engine.engine import Engine
from folkways.evaluation.generate import Generation
from folkways.evaluation.selection import ItemCache, select_to_ask, with_defaults
from folkways.models.base import ModelSettings
from folkways.models.providers import PROVIDERS
from folkways.models.registry import open_model

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.llamacpp import llama_server

TILE = 512
# llama.cpp always adds an overview to a picture's tiles. On two tiles, transformers does too.
TWO_TILES = (2 * TILE, TILE)
# The quickest of the settings that were tried.
LLAMA_OPTIONS = ("--parallel", 9, "--ctx-size", 9 * 512, "--cache-ram", 0, "--kv-unified")


def requests_of(task, probes, items, size, **settings):
    config = RunConfig.of(task=task, data="starter", probe=probes, **settings)
    workload = select_to_ask(config, ItemCache())
    dataset = replace(workload.dataset, frame=workload.dataset.frame.head(items))
    workload = replace(workload, dataset=dataset)
    generation = Generation.of(with_defaults(config), system=None)
    keys = workload.keys(generation.samples)
    requests = [request for _, request in workload.requests(keys, generation.decoding, None)]
    photos = {part: as_photo(part, *size) for part in {request.parts[0] for request in requests}}
    return [replace(r, parts=(photos[r.parts[0]], *r.parts[1:])) for r in requests]


def as_photo(picture, size, max_side):
    """A grainy JPEG, which costs what a photo does to decode."""
    image = np.asarray(Image.open(picture.media.open()).resize(size))
    grain = np.random.default_rng(0).integers(0, 12, image.shape)
    file = io.BytesIO()
    Image.fromarray((image * 0.95 + grain).astype(np.uint8)).save(file, "JPEG")
    return Picture(BytesMedia("photo", file.getvalue()), max_side)


def loaded(requests, **settings):
    max_side = requests[0].parts[0].max_side
    model = open_model(DEMO_MODEL, ModelSettings(max_side=max_side, **settings))
    model.generate(requests[:1])
    return model


def our_seconds(requests, tokens, **settings):
    """Ask through the engine, as `run` does. The tokens in and out are added to `tokens`."""
    model = loaded(requests, **settings)  # each time, as the engine unloads it
    model.groups_at_once = 2
    started = time.perf_counter()
    replies = [r for _, r in Engine(ReplyCache(None)).ask(model, enumerate(requests), 0, "")]
    taken = time.perf_counter() - started
    tokens.append(np.mean([(r.input_tokens, r.output_tokens) for r in replies], axis=0))
    return taken


def ask_llama(url, request, samples):
    picture, text = request.parts
    encoded = base64.b64encode(picture.media.open().read()).decode()
    content = [
        {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{encoded}"}},
        {"type": "text", "text": text},
    ]
    body = {
        "messages": [{"role": "user", "content": content}],
        "n": samples,
        "max_tokens": request.decoding.max_tokens,
        "temperature": request.decoding.temperature,
        "seed": request.decoding.seed % 2**31,
        **PROVIDERS["llamacpp"].neutral,
    }
    post = Request(f"{url}/chat/completions", json.dumps(body).encode())
    with urlopen(post) as response:
        usage = json.load(response)["usage"]
    return usage["prompt_tokens"], usage["completion_tokens"] / samples


def llama_seconds(requests, tokens):
    """Pictures go side by side, and each one's prompts in turn, so that it is encoded once."""

    def ask_about(requests):
        prompts = [list(samples) for _, samples in groupby(requests, lambda r: r.parts)]
        return [ask_llama(url, samples[0], len(samples)) for samples in prompts]

    pictures = [list(about) for _, about in groupby(requests, lambda r: r.parts[0])]
    with llama_server(*LLAMA_OPTIONS, tiles=2) as url, ThreadPoolExecutor(3) as pool:
        started = time.perf_counter()
        usage = list(pool.map(ask_about, pictures))
        taken = time.perf_counter() - started
    tokens.append(np.mean(usage, axis=(0, 1)))
    return taken


def values_requests(pictures=3):
    probes = ["moral", "ethical", "political"]
    return requests_of("values", probes, pictures, (TWO_TILES, 2 * TILE), wordings=3, max_tokens=32)


def values(rounds):
    requests = values_requests()
    our_tokens = []
    their_tokens = []
    ask_ours = partial(our_seconds, requests, our_tokens)
    ours, theirs = medians([ask_ours, partial(llama_seconds, requests, their_tokens)], rounds)
    work = "`values`: 3 pictures, 27 replies each"
    ratio = f"{theirs / ours:.2f} times faster"
    print_row(work, "llama.cpp's server", f"{ours:.1f} s", f"{theirs:.1f} s", ratio)
    for side, tokens in (("folkways", our_tokens), ("llama.cpp", their_tokens)):
        prompt, reply = np.mean(tokens, axis=0)
        print(f"{side}: {prompt:.1f} tokens a prompt, {reply:.1f} a reply", file=sys.stderr)


def plain(rounds):
    """For a GPU, as the llama.cpp that we build is for the processor."""
    requests = values_requests(pictures=12)
    ask = partial(our_seconds, requests, [])
    ours, theirs = medians([ask, partial(ask, shares_prefixes=False, batch_size=27)], rounds)
    work = "`values`: 12 pictures, 27 replies each"
    ratio = f"{theirs / ours:.1f} times faster"
    print_row(work, "`generate`, in batches of 27", f"{ours:.1f} s", f"{theirs:.1f} s", ratio)


def vqa_requests():
    return requests_of("vqa", ["answer"], 32, ((2 * TILE, 2 * TILE), TILE))


def vqa(rounds):
    requests = vqa_requests()
    model = loaded(requests)
    inputs = [model.inputs.tensors(*model.inputs.prompts([r]), model.network) for r in requests]

    def encoder_seconds():
        started = time.perf_counter()
        with torch.inference_mode():
            for one in inputs:
                model.network.get_image_features(one["pixel_values"], one["pixel_attention_mask"])
        if model.device.type == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter() - started

    ours, alone = medians([partial(our_seconds, requests, []), encoder_seconds], rounds)
    ratio = f"{ours / alone:.2f} times its time"
    work = "`vqa`: 32 photos of a megapixel"
    print_row(work, "The vision encoder alone", f"{ours:.1f} s", f"{alone:.1f} s", ratio)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["values", "vqa"])
    parser.add_argument("--rounds", type=int, default=3, help="how often each side takes its turn")
    arguments = parser.parse_args()
    print_row("Work", "Peer", "folkways", "Peer's time", "Ratio")
    print("|---|---|---|---|---|")
    for name in arguments.names:
        {"values": values, "plain": plain, "vqa": vqa}[name](arguments.rounds)
