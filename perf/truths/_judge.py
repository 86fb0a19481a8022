"""A judge on loopback, which gives a text the grade that it names, as in "worth 4"."""

import json
import re
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Judge(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        asked = self.rfile.read(int(self.headers["Content-Length"])).decode()
        message = {"content": "Rating: " + re.findall(r"worth (\d)", asked)[-1]}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        body = json.dumps({"model": "judge", "choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@cache
def judge_options():
    """Start the judge once in a process, and return the options that make `score` use it."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Judge)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return {"judge": "vllm/judge", "base_url": f"http://127.0.0.1:{server.server_port}/v1"}
