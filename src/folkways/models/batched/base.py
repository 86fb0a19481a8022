"""What the engine needs from a batch service, and the HTTP that all of them share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from types import ModuleType
from typing import IO, Any, ClassVar

import httpx2

from folkways.core.errors import ModelError
from folkways.core.request import Decoding, Request
from folkways.core.wording import shorten
from folkways.data.http import bounding_hooks
from folkways.models.base import TransientError
from folkways.models.served.base import CONNECT_SECONDS, ServedModel
from folkways.models.served.failures import HttpError

_MOST_RESULT_BYTES = 8_000_000_000
_TRANSFER_SECONDS = 3600.0
_CALL = Request((), Decoding(0))
"""Stands for a call about a batch, which has the timeout of the shortest reply."""

Mark = dict[str, str | float]
"""What is known just before a batch is submitted, and lets it be found without its id."""
Result = bytes | HttpError
"""The body that a direct call would have got, or its error."""


@dataclass(frozen=True)
class Status:
    """How far a batch has come."""

    has_ended: bool
    done: int = 0
    """How many calls are finished, where the service says."""
    is_cancelled: bool = False
    files: tuple[str, ...] = ()
    """The paths of its results."""
    faults: Mapping[int | None, HttpError] = field(default_factory=dict)
    """Why it failed validation, by the place of the call from 0, or under None for the whole."""


class UndecidedError(Exception):
    """The service has a batch that may be the one looked for, and cannot yet show that it is."""


class MissingResultsError(Exception):
    """A batch has ended, and the service does not give results that it has charged for."""


class BatchService(ABC):
    """A model's batch service. Its calls raise `HttpError` or `TransientError`."""

    sdk: ModuleType
    most_calls: ClassVar[int]
    most_bytes: ClassVar[int]
    opening: ClassVar[bytes] = b""
    separator: ClassVar[bytes] = b"\n"
    ending: ClassVar[bytes] = b"\n"

    def __init__(self, model: ServedModel) -> None:
        self.model = model
        self._client: Any = None

    @abstractmethod
    def entry(self, name: str, body: dict[str, Any]) -> dict[str, Any]:
        """Wrap a call's body for a batch. Its result comes back under the name."""

    @abstractmethod
    def prepare(self, file: IO[bytes]) -> Mark:
        """Do all that comes before submitting. It costs nothing, so it may be repeated."""

    @abstractmethod
    def submit(self, file: IO[bytes], mark: Mark) -> str:
        """Start a batch, and return its id."""

    @abstractmethod
    def find(self, mark: Mark, names: Collection[str]) -> str | None:
        """Return the id of a batch whose submission was cut off, or None if there is none."""

    @abstractmethod
    def status(self, batch: str) -> Status: ...

    @abstractmethod
    def result(self, row: Any) -> Result | None:
        """Read a row of results. None if its call was never made, as when a batch expires."""

    def discard(self, mark: Mark) -> None:  # noqa: B027 (only some services keep an upload)
        """Remove what `prepare` left at the service."""

    def results(self, status: Status) -> Iterator[tuple[str, Result]]:
        """Yields each call's name with its result. A row that is unreadable is left out.

        Raises `MissingResultsError` if a file is gone, or has fewer rows than calls were finished.
        """
        all_rows = 0
        for path in status.files:
            rows = unreadable = 0
            for line in filter(bytes.strip, self._lines(path)):
                rows += 1
                try:
                    # Python refuses to read an integer of thousands of digits.
                    row = json.loads(line, parse_int=float)
                    name, result = str(row["custom_id"]), self.result(row)
                except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    unreadable += 1
                    continue
                if result is not None:
                    yield name, result
            if rows and unreadable == rows:  # a proxy's page must not make us pay for all again
                raise TransientError("the service sent something other than a batch's results")
            all_rows += rows
        if status.has_ended and all_rows < status.done:
            raise MissingResultsError(f"the service gave {all_rows:,} of {status.done:,}")

    def error(self, status: int, body: object) -> HttpError:
        """Read an error inside a batch as if a direct call had met it."""
        return HttpError.of(httpx2.Response(status, content=json.dumps(body)), self.model.redact)

    def get(self, path: str, **query: object) -> Any:
        with self.guarded():
            options = self._options(self.model.timeout(_CALL)) | {"params": query}
            return json.loads(self.client.get(path, cast_to=bytes, options=options))

    def post(self, path: str, kind: str = "application/json", **payload: Any) -> Any:
        with self.guarded():
            options = self._options(_TRANSFER_SECONDS)
            options["headers"]["Content-Type"] = kind
            return json.loads(self.client.post(path, cast_to=bytes, options=options, **payload))

    def delete(self, path: str) -> None:
        with self.guarded():
            self.client.delete(
                path, cast_to=bytes, options=self._options(self.model.timeout(_CALL))
            )

    def close(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    @property
    def client(self) -> Any:
        """The model's own client, with room for a whole batch's results in a response."""
        if self._client is None:
            http = self.sdk.DefaultHttpxClient(event_hooks=bounding_hooks(_MOST_RESULT_BYTES))
            self._client = self.model.client.with_options(http_client=http)
        return self._client

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Translate the SDK's errors, and those of reading a response of another shape."""
        try:
            yield
        except self.sdk.APIStatusError as error:
            raise HttpError.of(error.response, self.model.redact) from None
        except (self.sdk.APIConnectionError, httpx2.HTTPError) as error:
            cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__ or error
            raise self.model.broken(cause, _CALL) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            detail = shorten(self.model.redact(repr(error)), 120)
            raise TransientError(f"the batch service's answer cannot be read: {detail}") from None

    def _options(self, seconds: float) -> dict[str, Any]:
        timeout = self.sdk.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        return {"headers": self.model.headers(), "timeout": timeout}

    def _lines(self, path: str) -> Iterator[bytes]:
        """Stream a file. The library's own lines would also end at a reply's U+2028."""
        try:
            with self.guarded():
                stream = self.client.get(
                    path,
                    cast_to=object,
                    options=self._options(_TRANSFER_SECONDS),
                    stream=True,
                    stream_cls=self.sdk.Stream[object],
                )
        except HttpError as error:
            if error.status == 404:  # deleted, no longer kept, or not for this key
                raise MissingResultsError(f"HTTP 404: {error.message}") from None
            raise
        rest = b""
        with self.guarded(), closing(stream):
            for chunk in stream.response.iter_bytes():
                *lines, rest = (rest + chunk).split(b"\n")
                yield from lines
                if len(rest) >= self.model.response_bytes:
                    raise ModelError(f"A result in {path} is larger than any reply may be.")
        yield rest
