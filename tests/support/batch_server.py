"""The batch services of OpenAI, Azure and Anthropic, on loopback.

Paths and shapes follow the SDKs' `resources/` and `types/`, and each batch that is sent is checked
against the SDK's own type. Direct calls are answered too, so that tests can compare the two.
"""

import json
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes
from urllib.parse import parse_qsl, urlsplit

from support.server import RESET, Call, Response, Server, _Handler, completion, failure, rightly

EXPIRED = object()
_ERROR_TYPES = {400: "invalid_request_error", 402: "billing_error", 529: "overloaded_error"}
_NOT_FOUND = failure(404, "no such thing", type="not_found_error")


@dataclass
class Batch:
    id: str
    created: int
    entries: list
    size: int = 0
    file: str = ""
    errors: list = field(default_factory=list)
    rows: list = field(default_factory=list)
    """Each name with its response, or with EXPIRED."""
    has_ended: bool = False
    is_cancelled: bool = False


class BatchServer(Server):
    """Answers each call of a batch with `respond(call)`, once `is_working` is set."""

    def __init__(self, provider, respond=rightly):
        super().__init__(respond)
        self._http.RequestHandlerClass = _BatchHandler
        self.provider, self.batches, self.files, self.direct = provider, [], {}, []
        self.url = self.url if provider == "openai" else self.root
        self.seen = Counter()
        """How often each step was reached: upload, create, list, status, results or delete."""
        self.headers = []
        self.is_working = True
        self.is_slow_to_import = False
        self.azure_path = "/openai/v1"
        self.validate = lambda entries: []
        self.before = self.after = lambda step: None
        """Hooks around each step. What one returns is sent in place of the step's answer."""
        self._one_at_a_time = threading.Lock()

    def sizes(self):
        return [len(batch.entries) for batch in self.batches]

    def add(self, entries, **details):
        number = len(self.batches)
        self.batches.append(Batch(f"batch_{number}", 1000 + number, entries, **details))
        return self.batches[-1]

    def handle(self, method, address, headers, content):
        parts = urlsplit(address)
        prefix = {"openai": "/v1", "azure": self.azure_path, "anthropic": "/v1/messages"}
        routes = {
            "direct": "POST (?:/deployments/m)?(?:/chat/completions)?",
            "upload": "POST /files",
            "file": "GET /files/([^/]+)",
            "delete": "DELETE /files/([^/]+)",
            "create": "POST /batches",
            "list": "GET /batches",
            "status": "GET /batches/([^/]+)",
            "results": "GET /(?:files|batches)/([^/]+)/(?:content|results)",
        }
        path, is_known = re.subn(f"^{prefix[self.provider]}", "", parts.path)
        self.headers.append(headers)
        for step, route in routes.items():
            if is_known and (found := re.fullmatch(route, f"{method} {path}")):
                self.seen[step] += 1
                if early := self.before(step):
                    return early
                given = {"content": content, "headers": headers, **dict(parse_qsl(parts.query))}
                with self._one_at_a_time:
                    response = getattr(self, f"_{step}")(*found.groups(), **given)
                return self.after(step) or response
        return _NOT_FOUND

    def _answer(self, body):
        call = Call("", {}, body)
        self.record(call)
        response = self.respond(call)
        if not isinstance(response, str):
            return response
        if self.provider != "anthropic":
            response = completion(response)
            response.body["choices"] *= body.get("n", 1)
            return response
        usage = {"input_tokens": 100, "output_tokens": 10}
        content = [{"type": "text", "text": response}]
        return Response({"content": content, "stop_reason": "end_turn", "usage": usage})

    def _direct(self, content, **_):
        self.direct.append(json.loads(content))
        return self._answer(self.direct[-1])

    def _upload(self, content, headers, **_):
        form = message_from_bytes(f"Content-Type: {headers['content-type']}\n\n".encode() + content)
        parts = {p.get_param("name", header="content-disposition"): p for p in form.get_payload()}
        assert parts["purpose"].get_payload() == "batch"
        assert parts["file"].get_filename().endswith(".jsonl")
        name = f"file-{self.seen['upload']}"
        self.files[name] = parts["file"].get_payload(decode=True)
        return self._file(name)

    def _file(self, name, **_):
        status = "pending" if self.provider == "azure" and self._is_importing() else "processed"
        return Response({"id": name, "created_at": 1000 + len(self.batches), "status": status})

    def _is_importing(self):
        return self.is_slow_to_import and not self.seen["file"]

    def _delete(self, name, **_):
        del self.files[name]
        return Response({"id": name, "deleted": True, "object": "file"})

    def _create(self, content, **_):
        body = json.loads(content)
        if self.provider == "anthropic":
            entries, file = body["requests"], ""
            assert all(set(entry) == {"custom_id", "params"} for entry in entries)
        else:
            if self._is_importing():
                return failure(400, "the file is not processed")
            file = body["input_file_id"]
            content = self.files[file]
            entries = [json.loads(line) for line in content.splitlines()]
            endpoint = "/chat/completions" if self.provider == "azure" else "/v1/chat/completions"
            assert (body["endpoint"], body["completion_window"]) == (endpoint, "24h")
            assert {(entry["method"], entry["url"]) for entry in entries} == {("POST", endpoint)}
        names = [entry["custom_id"] for entry in entries]
        assert len(set(names)) == len(names)
        assert all(re.fullmatch(r"[\w-]{1,64}", name) for name in names)
        errors = self.validate(entries)
        batch = self.add(entries, size=len(content), file=file, errors=errors)
        return Response(self._shown(batch))

    def _list(self, limit, after=None, after_id=None, **_):
        batches = self.batches[::-1]
        if cursor := after_id if self.provider == "anthropic" else after:
            batches = batches[[batch.id for batch in batches].index(cursor) + 1 :]
        page = batches[: min(int(limit), 2)]  # short, so that clients must turn pages
        return Response({"data": [*map(self._shown, page)], "has_more": len(batches) > len(page)})

    def _status(self, name, **_):
        found = [batch for batch in self.batches if batch.id == name]
        return Response(self._shown(self._worked(found[0]))) if found else _NOT_FOUND

    def _worked(self, batch):
        if self.is_working and not batch.has_ended:
            for entry in [] if batch.errors else batch.entries:
                body = entry.get("body") or entry["params"]
                batch.rows.insert(0, (entry["custom_id"], self._answer(body)))  # in another order
            batch.has_ended = True
        return batch

    def _results(self, name, **_):
        batch_id, _, kind = name.partition("-")
        [batch] = [batch for batch in self.batches if batch.id == batch_id]
        if self.provider == "anthropic":
            rows = [_anthropic_row(*row) for row in batch.rows]
        else:
            rows = [_openai_row(*row) for row in batch.rows if _file_of(row[1]) == kind]
        return Response("\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode())

    def _shown(self, batch):
        if self.provider == "anthropic":
            return self._anthropic_batch(self._worked(batch) if self.seen["list"] > 1 else batch)
        return self._openai_batch(batch)

    def _openai_batch(self, batch):
        from openai.types import Batch

        responses = [response for _, response in batch.rows]
        endings = {
            "in_progress": not batch.has_ended,
            "failed": batch.errors,
            "cancelled": batch.is_cancelled,
            "expired": EXPIRED in responses,
            "completed": True,
        }
        files = {f"{kind}_file_id": f"{batch.id}-{kind}" for kind in map(_file_of, responses)}
        return Batch(
            id=batch.id,
            object="batch",
            completion_window="24h",
            created_at=batch.created,
            endpoint="/v1/chat/completions",
            input_file_id=batch.file,
            status=next(status for status, holds in endings.items() if holds),
            errors={"object": "list", "data": batch.errors} if batch.errors else None,
            request_counts={"completed": len(responses), "failed": 0, "total": len(batch.entries)},
            **files,
        ).model_dump(mode="json")

    def _anthropic_batch(self, batch):
        from anthropic.types.messages import MessageBatch

        counts = dict.fromkeys(("canceled", "errored", "expired", "processing", "succeeded"), 0)
        counts["succeeded" if batch.has_ended else "processing"] = len(batch.entries)
        created = datetime.fromtimestamp(batch.created, UTC)
        results = f"{self.root}/v1/messages/batches/{batch.id}/results"
        return MessageBatch(
            id=batch.id,
            type="message_batch",
            created_at=created,
            expires_at=created,
            cancel_initiated_at=created if batch.is_cancelled else None,
            processing_status="ended" if batch.has_ended else "in_progress",
            request_counts=counts,
            results_url=results if batch.has_ended else None,
        ).model_dump(mode="json")


def _file_of(response):
    return "output" if response is not EXPIRED and response.status == 200 else "error"


def _openai_row(name, response):
    if response is EXPIRED:
        error = {"code": "batch_expired", "message": "The completion window expired."}
        return {"custom_id": name, "response": None, "error": error}
    answer = {"status_code": response.status, "body": response.body}
    return {"custom_id": name, "response": answer, "error": None}


def _anthropic_row(name, response):
    if response is EXPIRED:
        result = {"type": "expired"}
    elif response.status == 200:
        result = {"type": "succeeded", "message": response.body}
    else:
        kind = _ERROR_TYPES.get(response.status, "api_error")
        error = {"type": kind, "message": response.body["error"]["message"]}
        result = {"type": "errored", "error": {"type": "error", "error": error}}
    return {"custom_id": name, "result": result}


class _BatchHandler(_Handler):
    def _serve(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.owner.handle(self.command, self.path, headers, content)
        if response is RESET:
            self.close_connection = True
        else:
            self._send(response)

    do_GET = do_DELETE = do_POST = _serve  # noqa: N815
