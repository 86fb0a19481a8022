"""A real HTTP server on loopback that speaks the OpenAI protocol, well or badly."""

import base64
import io
import json
import re
import socket
import struct
import threading
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

RESET, SILENCE = object(), object()


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """The bytes of a response, status line and all, sent in pieces with a pause between them."""

    pieces: object
    pause: float = 0.0


def completion(text, finish="stop", **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"content": text, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return Response({"model": "served-1", "choices": [choice], "usage": usage})


def failure(status, message="no", headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def rightly(call):
    return f"thing{call.number}"


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    attempt: int = 0

    @property
    def parts(self):
        if "contents" in self.body:  # Gemini
            parts = self.body["contents"][-1]["parts"]
            return [part | {"type": "text" if "text" in part else "file"} for part in parts]
        content = self.body.get("prompt") or self.body["messages"][-1]["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def text(self):
        return "\n".join(part["text"] for part in self.parts if part["type"] == "text")

    @property
    def files(self):
        urls = [part["image_url"]["url"] for part in self.parts if part["type"] == "image_url"]
        texts = [url.partition(",")[2] for url in urls]
        texts += [part["source"]["data"] for part in self.parts if part["type"] == "image"]
        texts += [part["inlineData"]["data"] for part in self.parts if part["type"] == "file"]
        return [base64.urlsafe_b64decode(text) for text in texts]

    @property
    def pictures(self):
        return [Image.open(io.BytesIO(content)) for content in self.files]

    @property
    def number(self):
        found = re.search(r"What is number (\d+)", self.text)
        return int(found[1]) if found else None

    @property
    def candidate(self):
        """What a judge is asked to grade."""
        return json.loads(re.findall(r"^Candidate: (.*)$", self.text, re.M)[-1])


class Server:
    def __init__(self, respond):
        self.respond, self.calls, self.stopping = respond, [], threading.Event()
        self._attempts, self._lock = Counter(), threading.Lock()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.root = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.root}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def record(self, call):
        with self._lock:
            self._attempts[call.number] += 1
            call.attempt = self._attempts[call.number]
            self.calls.append(call)

    def numbers(self):
        return sorted(call.number for call in self.calls)

    def stop(self):
        self.stopping.set()
        self._http.shutdown()
        self._http.server_close()


class _Http(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        """Clients are killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(self.server.owner.respond(self.path))

    def do_POST(self):
        owner = self.server.owner
        content = self.rfile.read(int(self.headers["Content-Length"]))
        is_upload = "multipart" in self.headers["Content-Type"]
        body = {"prompt": content.decode("latin-1")} if is_upload else json.loads(content)
        call = Call(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        owner.record(call)
        response = owner.respond(call)
        if response is SILENCE:
            owner.stopping.wait(120)
        if response is RESET or response is SILENCE:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
        else:
            self._send(completion(response) if isinstance(response, str) else response)

    def _send_raw(self, response):
        self.close_connection = True
        for piece in response.pieces:
            self.wfile.write(piece)
            if self.server.owner.stopping.wait(response.pause):
                return

    def _send(self, response):
        if isinstance(response, Raw):
            self._send_raw(response)
            return
        is_json = not isinstance(response.body, bytes)
        content = json.dumps(response.body).encode() if is_json else response.body
        self.send_response(response.status)
        kind = "application/json" if is_json else "text/html"
        for name, value in (
            {"Content-Type": kind, "Content-Length": len(content)} | response.headers
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
