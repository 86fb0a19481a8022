"""The rating site.

Every address starts with a secret: the invitation, a rater's token, or the organiser's secret.
"""

import logging
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from folkways.core.errors import StorageError
from folkways.rating.guards import NotFoundError, RefusedError
from folkways.rating.joining import joining_routes
from folkways.rating.leaving import leaving_routes
from folkways.rating.organiser import organiser_routes
from folkways.rating.pages import Pages
from folkways.rating.rater import rater_routes
from folkways.rating.study import Study


class _WithoutPrefix:
    """Takes the public address's path off a request, if the proxy has not."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app = app
        self._prefix = prefix
        self._starts = tuple(f"{prefix}/{part}/" for part in ("r", "join", "organiser"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path", "").startswith(self._starts):
            scope = {**scope, "path": scope["path"].removeprefix(self._prefix)}
        await self._app(scope, receive, send)


def make_site(study: Study, public_url: str | None = None) -> FastAPI:
    """Put the site's routes together, with a page in the visitor's language for every error."""
    site = FastAPI(openapi_url=None, redirect_slashes=False)
    pages = Pages(study.store.folder, study.form.wording, public_url)
    site.add_middleware(_WithoutPrefix, prefix=pages.root)
    for routes in (rater_routes, leaving_routes, joining_routes, organiser_routes):
        site.include_router(routes(study, pages))

    async def refuse(request: Request, error: Exception) -> Response:
        if isinstance(error, RefusedError):
            refusal = error
        elif isinstance(error, StorageError):
            logging.getLogger("folkways").warning("%s", error)
            refusal = RefusedError(HTTPStatus.SERVICE_UNAVAILABLE, "not_saved")
        else:
            refusal = NotFoundError()
        return pages.render(request, "message", refusal.status, key=refusal.key)

    for kind in (RefusedError, StorageError, HTTPException, RequestValidationError):
        site.add_exception_handler(kind, refuse)
    return site
