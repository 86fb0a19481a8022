"""The Batch API of OpenAI and Azure: a file of calls goes up, and files of results come down."""

import json
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import quote

import openai

from folkways.models.base import TransientError
from folkways.models.batched.base import BatchService, Mark, Result, Status
from folkways.models.served.failures import HttpError
from folkways.models.served.openai_protocol import OpenAIModel

_ENDED = ("completed", "failed", "expired", "cancelled")
_NOT_MADE = ("batch_expired", "batch_cancelled")
_IMPORT_SECONDS = 600


class OpenAIBatches(BatchService):
    model: OpenAIModel
    sdk = openai
    most_calls = 50_000
    most_bytes = 200_000_000
    _has_answered = False

    @property
    def _endpoint(self) -> str:
        return "/chat/completions" if self.model.provider == "azure" else "/v1/chat/completions"

    def entry(self, name: str, body: dict[str, Any]) -> dict[str, Any]:
        return {"custom_id": name, "method": "POST", "url": self._endpoint, "body": body}

    def prepare(self, file: IO[bytes]) -> Mark:
        files = [("file", ("folkways.jsonl", file, "application/jsonl"))]
        with self.guarded():
            upload = self.post(
                "/files", "multipart/form-data", body={"purpose": "batch"}, files=files
            )
            # Azure imports a file before a batch may use it.
            deadline = time.monotonic() + _IMPORT_SECONDS
            while upload.get("status") in ("pending", "running"):
                if time.monotonic() > deadline:
                    raise TransientError("the service did not import the batch's file")
                time.sleep(1)
                upload = self.get(f"/files/{quote(upload['id'], safe='')}")
            if upload.get("status") == "error":
                raise self.error(400, {"message": upload.get("status_details") or "a bad file"})
            return {"file": str(upload["id"]), "time": float(upload["created_at"])}

    def submit(self, file: IO[bytes], mark: Mark) -> str:
        body = {"input_file_id": mark["file"], "endpoint": self._endpoint}
        with self.guarded():
            return str(self.post("/batches", body=body | {"completion_window": "24h"})["id"])

    def find(self, mark: Mark, names: Collection[str]) -> str | None:
        """Each upload serves one batch, so the file identifies it."""
        after: dict[str, str] = {}
        with self.guarded():
            while True:
                page = self.get("/batches", limit=100, **after)
                batches = page["data"]
                for batch in batches:
                    if batch["input_file_id"] == mark["file"]:
                        return str(batch["id"])
                if not (batches and page.get("has_more")):
                    return None
                first, last = batches[0]["created_at"], batches[-1]["created_at"]
                if last < min(first, mark["time"]):  # the rest are older than the file
                    return None
                after = {"after": batches[-1]["id"]}

    def status(self, batch: str) -> Status:
        with self.guarded():
            found = self.get(f"/batches/{quote(batch, safe='')}")
            files = filter(None, [found.get("output_file_id"), found.get("error_file_id")])
            return Status(
                has_ended=found["status"] in _ENDED,
                done=int((found.get("request_counts") or {}).get("completed") or 0),
                is_cancelled=found["status"] == "cancelled",
                files=tuple(f"/files/{quote(file, safe='')}/content" for file in files),
                faults=self._faults(found) if found["status"] == "failed" else {},
            )

    def result(self, row: Any) -> Result | None:
        response = row.get("response") or {}
        status = int(response.get("status_code") or 0)
        if error := row.get("error"):
            if error.get("code") in _NOT_MADE:
                return None
            return self.error(status if status >= 400 else 500, error)
        if status >= 400:
            return self.error(status, response["body"])
        return json.dumps(response["body"]).encode()

    def discard(self, mark: Mark) -> None:
        self.delete(f"/files/{quote(str(mark['file']), safe='')}")

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """As a direct call does, turn to Azure's older path if the newer is unknown."""
        try:
            with super().guarded():
                yield
        except HttpError as error:
            is_unknown = error.status == 404 and not self._has_answered
            if not (is_unknown and self.model.leaves_azure_v1(self.model.client)):
                raise
            self.close()
            raise TransientError(f"HTTP 404: {error.message}", "unreachable") from None
        self._has_answered = True

    def _faults(self, batch: Any) -> dict[int | None, HttpError]:
        errors = (batch.get("errors") or {}).get("data") or []
        return {e["line"] - 1 if e.get("line") else None: self.error(400, e) for e in errors}
