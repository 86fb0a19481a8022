"""Anthropic's Message Batches: all calls go up in one request."""

import json
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import IO, Any
from urllib.parse import quote

import anthropic

from folkways.models.batched.base import BatchService, Mark, Result, Status, UndecidedError

_BATCHES = "/v1/messages/batches"
# A result names its error's type, where a direct call has the status.
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class AnthropicBatches(BatchService):
    sdk = anthropic
    most_calls = 100_000
    most_bytes = 256_000_000
    opening = b'{"requests":['
    separator = b","
    ending = b"]}"

    def entry(self, name: str, body: dict[str, Any]) -> dict[str, Any]:
        return {"custom_id": name, "params": body}

    def prepare(self, file: IO[bytes]) -> Mark:
        """A batch takes no label of ours, so note the newest one: ours will come after it."""
        with self.guarded():
            newest = self.get(_BATCHES, limit=1)["data"]
            if not newest:
                return {"after": "", "time": 0.0}
            return {"after": str(newest[0]["id"]), "time": _created(newest[0])}

    def submit(self, file: IO[bytes], mark: Mark) -> str:
        with self.guarded():
            return str(self.post(_BATCHES, content=file)["id"])

    def find(self, mark: Mark, names: Collection[str]) -> str | None:
        """A later batch of the same size may be another's. Only the names in its results tell."""
        is_undecided = False
        with self.guarded():
            for batch in self._since(mark):
                if sum(batch["request_counts"].values()) != len(names):
                    continue
                status = _status(batch)
                is_undecided |= not status.has_ended
                first = next(self.results(status), None)
                if first and first[0] in names:
                    return str(batch["id"])
        if is_undecided:
            raise UndecidedError
        return None

    def status(self, batch: str) -> Status:
        with self.guarded():
            return _status(self.get(f"{_BATCHES}/{quote(batch, safe='')}"))

    def result(self, row: Any) -> Result | None:
        result = row["result"]
        if result["type"] == "succeeded":
            return json.dumps(result["message"]).encode()
        if result["type"] == "errored":
            return self.error(_STATUSES.get(result["error"]["error"]["type"], 500), result["error"])
        return None

    def _since(self, mark: Mark) -> Iterator[Any]:
        """List the batches from the newest back to the mark, which may have been deleted."""
        after: dict[str, str] = {}
        while True:
            page = self.get(_BATCHES, limit=100, **after)
            for batch in page["data"]:
                if batch["id"] == mark["after"] or _created(batch) < float(mark["time"]):
                    return
                yield batch
            if not (page["data"] and page.get("has_more")):
                return
            after = {"after_id": page["data"][-1]["id"]}


def _created(batch: Any) -> float:
    return datetime.fromisoformat(batch["created_at"]).timestamp()


def _status(batch: Any) -> Status:
    # Not `results_url` itself: behind a gateway it names a host that must not get our headers.
    path = f"{_BATCHES}/{quote(batch['id'], safe='')}/results"
    return Status(
        has_ended=batch["processing_status"] == "ended",
        done=int(batch["request_counts"].get("succeeded") or 0),
        is_cancelled=bool(batch.get("cancel_initiated_at")),
        files=(path,) if batch.get("results_url") and not batch.get("archived_at") else (),
    )
