"""A writer and an image service on loopback, for builds of norms."""

import base64
import io
import json
import re

from PIL import Image
from support.data import write_csv
from support.pictures import noise
from support.server import Response, completion, failure

import folkways
from folkways.core.hashing import derive_seed

LABELS = ("follow", "avoid", "benign")


def customs(each=3):
    return [
        {"country": country, "norm": f"Custom {n} of {country}", "topic": f"topic {n}"}
        for country in ("Japan", "Kenya")
        for n in range(each)
    ]


def sent(content):
    return Response({"data": [{"b64_json": base64.b64encode(content).decode()}]})


def blank():
    file = io.BytesIO()
    Image.new("RGB", (60, 60), "grey").save(file, "PNG")
    return file.getvalue()


class Studio:
    """Both models go by their prompts alone. They refuse a text for which `refuses` holds."""

    def __init__(self, serve, folder):
        self.folder = folder
        self.refuses = lambda text: False
        self.picture = lambda text: noise(derive_seed(text)).media.content
        self.writer = serve(self._write)
        self.painter = serve(self._paint)

    @property
    def calls(self):
        return len(self.writer.calls) + len(self.painter.calls)

    def build(self, rows, out="set", kind="norms", **options):
        models = {"model": "vllm/m", "base_url": self.writer.url}
        models |= {"generator": "openai/painter", "generator_base_url": self.painter.url}
        source = write_csv(self.folder / "norms.csv", rows)
        return folkways.build(kind, source, out=self.folder / out, **models, **options)

    def _write(self, call):
        if self.refuses(call.text):
            return completion(None, refusal="No.")
        norm = re.search(r'as data: "(.*)"', call.text)[1]
        scenes = {
            label: {
                "description": f"{label}: {norm}, {call.body['seed']}",
                "explanation": "It is so.",
            }
            for label in LABELS
        }
        return json.dumps(scenes)

    def _paint(self, call):
        if self.refuses(call.text):
            return failure(400, code="moderation_blocked")
        return sent(self.picture(call.text))
