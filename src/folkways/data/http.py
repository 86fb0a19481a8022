"""A deadline and a size limit for a whole HTTP request.

The HTTP library times each read alone, so a server that sends a byte now and then is never late.
"""

import math
import ssl
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any

import httpx2

_WRITE_BYTES = 64_000
_DOWNLOAD_SECONDS = 30
_SLOWEST_DOWNLOAD = 100_000
"""Each time so many bytes have come, a download gets one more second."""

# A connection serves many requests in turn, each in the thread that sent it.
_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class BodyTooLargeError(httpx2.TransportError):
    """A response, once decompressed, has reached its limit."""


def bounding_hooks(most_bytes: int) -> dict[str, list[Callable[..., Any]]]:
    """Make a client's event hooks. With them its read timeout covers a request from end to end."""
    return {"request": [_start_clock], "response": [partial(_limit_body, most_bytes)]}


def download(url: str, path: Path, most_bytes: int) -> None:
    """Save what is at a URL. Raises `BodyTooLargeError`, or `OSError` with any other cause."""
    client = httpx2.Client(
        headers={"User-Agent": "folkways"},
        timeout=_DOWNLOAD_SECONDS,
        follow_redirects=True,
        verify=_certificates(),
        event_hooks=bounding_hooks(most_bytes),
    )
    try:
        with client, client.stream("GET", url) as response, path.open("wb") as file:
            if not response.is_success:
                raise OSError(f"HTTP Error {response.status_code}: {response.reason_phrase}")
            for chunk in response.iter_bytes():
                file.write(chunk)
                _deadline.set(_deadline.get() + len(chunk) / _SLOWEST_DOWNLOAD)
    except BodyTooLargeError:
        path.unlink(missing_ok=True)
        raise
    except httpx2.TimeoutException:
        raise OSError("the server is too slow") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise OSError(str(error)) from None


@cache
def _certificates() -> ssl.SSLContext:
    """Load the system's certificates once, as that takes longer than most downloads."""
    return ssl.create_default_context()


def _start_clock(request: httpx2.Request) -> None:
    seconds = request.extensions["timeout"]["read"]
    # A redirect inherits the extensions, and so the deadline.
    _deadline.set(request.extensions.setdefault("deadline", time.monotonic() + seconds))
    request.extensions["trace"] = _watch_connection


def _watch_connection(event: str, details: dict[str, Any]) -> None:
    """Hold a new connection to the deadline. Its trace is where the library shows it to us."""
    if event.endswith(("connect_tcp.complete", "start_tls.complete")):
        stream = details["return_value"]
        stream.read = partial(_read, stream.read)
        stream.write = partial(_write, stream.write)


def _read(read: Callable[..., bytes], max_bytes: int, timeout: float | None = None) -> bytes:
    return read(max_bytes, _seconds_left())


def _write(write: Callable[..., None], buffer: bytes, timeout: float | None = None) -> None:
    """Write in pieces, since a server may also read slowly."""
    for start in range(0, len(buffer), _WRITE_BYTES):
        write(buffer[start : start + _WRITE_BYTES], _seconds_left())


def _seconds_left() -> float:
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise httpx2.ReadTimeout("the deadline has passed")
    return left


def _limit_body(most_bytes: int, response: httpx2.Response) -> None:
    """Decompress a body before the client does, so that its real size is what counts."""
    as_sent = httpx2.Response(200, headers=response.headers, stream=response.stream)
    response.headers.pop("Content-Encoding", None)
    response.stream = _LimitedBody(as_sent, most_bytes)


class _LimitedBody(httpx2.SyncByteStream):
    def __init__(self, response: httpx2.Response, most_bytes: int) -> None:
        self._response = response
        self._most_bytes = most_bytes

    def __iter__(self) -> Iterator[bytes]:
        self._check(int(self._response.headers.get("Content-Length", 0)))
        size = 0
        for chunk in self._response.iter_bytes():
            size += len(chunk)
            self._check(size)
            yield chunk

    def close(self) -> None:
        self._response.close()

    def _check(self, size: int) -> None:
        if size >= self._most_bytes:
            limit = f"{self._most_bytes // 1_000_000} MB"
            raise BodyTooLargeError(f"the server's response reaches the limit of {limit}")
