"""How the site knows a rater again: by their own link, and by a cookie on the invitation."""

from http import HTTPStatus
from typing import Any

from fastapi import Request
from fastapi.responses import Response

from folkways.core.hashing import digest
from folkways.rating.guards import NotFoundError, RefusedError
from folkways.rating.pages import Pages
from folkways.rating.study import Rater, Study

_COOKIE_SECONDS = 90 * 24 * 3600


def identify(study: Study, request: Request, token: str) -> Rater:
    """Find the rater, and have the rest of the request answered in their language."""
    rater = study.rater(token)
    if rater is None and study.has_departed(token):
        raise RefusedError(HTTPStatus.NOT_FOUND, "withdrawn")
    if rater is None:
        raise NotFoundError
    request.state.language = rater.language
    return rater


def own_details(study: Study, pages: Pages, request: Request, rater: Rater) -> dict[str, Any]:
    """Return what each of a rater's pages shows about them."""
    return {
        "rater": rater,
        "own_link": pages.link(request, f"/r/{rater.token}"),
        "return_code": study.return_code(rater),
    }


def cookie_name(study: Study) -> str:
    return f"folkways-{digest(study.settings.invitation)[:8]}"


def remember(study: Study, pages: Pages, response: Response, rater: Rater) -> Response:
    """Have the invitation lead to this rater in this browser."""
    return with_cookie(pages, response, cookie_name(study), rater.token)


def with_cookie(pages: Pages, response: Response, name: str, value: str) -> Response:
    path = f"{pages.root}/join"
    response.set_cookie(
        name, value, _COOKIE_SECONDS, path=path, secure=pages.is_secure, httponly=True
    )
    return response
