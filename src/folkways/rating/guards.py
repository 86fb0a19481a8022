"""Limits on what a browser may post."""

from http import HTTPStatus
from urllib.parse import parse_qsl

import limits
from fastapi import Request
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

MOST_BYTES = 100_000
"""In the body of one post."""
MOST_CHARACTERS = 2000
"""In one answer."""
LONGEST_NAME = 100
"""Of a typed culture or a participant's id."""
SWITCH = "_language"
"""A form that is posted with this field only wants to be shown again, in another language."""


class RefusedError(Exception):
    """Ends a request with a message. `key` names the message in the language files."""

    def __init__(self, status: HTTPStatus, key: str) -> None:
        self.status = status
        self.key = key


class NotFoundError(RefusedError):
    """Refuses a wrong secret and a missing page alike, so that a guess reveals nothing."""

    def __init__(self) -> None:
        super().__init__(HTTPStatus.NOT_FOUND, "not_found")


class Throttle:
    """Holds each poster to a limit, such as "60 per 30 seconds"."""

    def __init__(self, limit: str) -> None:
        self._limit = limits.parse(limit)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def allows(self, poster: str) -> bool:
        """Count a post, unless the poster is at the limit."""
        return self._limiter.hit(self._limit, poster)

    def admit(self, poster: str) -> None:
        """Count a post, or refuse it if the poster is at the limit."""
        if not self.allows(poster):
            raise RefusedError(HTTPStatus.TOO_MANY_REQUESTS, "too_frequent")


async def read_form(request: Request) -> dict[str, str]:
    """Read a posted form, and stop as soon as it is too large."""
    # The browser itself says where a form stood, so no proxy's change of address misleads this.
    if request.headers.get("sec-fetch-site") == "cross-site":
        raise RefusedError(HTTPStatus.FORBIDDEN, "not_found")
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            raise RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large")
    pairs = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    return {name: text.replace("\r\n", "\n").replace("\0", "").strip() for name, text in pairs}
