"""The organiser's pages: progress, raters, items, withdrawals and the study's end."""

import secrets
from collections.abc import Mapping
from typing import Annotated

import segno
from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from folkways.core.errors import InputError
from folkways.rating.guards import NotFoundError, read_form
from folkways.rating.listing import listed
from folkways.rating.pages import Pages
from folkways.rating.progress import snapshot, status_of
from folkways.rating.store import PLACE
from folkways.rating.study import Study
from folkways.rating.withdrawal import withdraw
from folkways.storage.study_status import Withdrawal

_UNITS_A_PAGE = 60
_Posted = Annotated[dict[str, str], Depends(read_form)]


def organiser_routes(study: Study, pages: Pages) -> APIRouter:
    async def require_secret(secret: str) -> None:
        if not secrets.compare_digest(secret.encode(), study.settings.secret.encode()):
            raise NotFoundError

    routes = APIRouter(prefix="/organiser/{secret}", dependencies=[Depends(require_secret)])
    path = f"/organiser/{study.settings.secret}"
    home = pages.root + path

    def withdraw_named(fields: Mapping[str, str], is_dry_run: bool) -> Withdrawal:
        try:
            if fields.get("rater"):
                return withdraw(study, raters=[fields["rater"]], is_dry_run=is_dry_run)
            return withdraw(study, items=[fields.get("item", "")], is_dry_run=is_dry_run)
        except InputError:
            raise NotFoundError from None

    def back(request: Request, page: str = "") -> Response:
        language = request.query_params.get("lang")
        query = f"?lang={language}" if language in pages.languages else ""
        return pages.redirect(path + page + query)

    @routes.get("")
    def overview(request: Request) -> Response:
        address = request.app.state.address
        link = f"{address}/join/{study.settings.invitation}"
        qr_code = segno.make(link).svg_data_uri(scale=4, light="white")
        status = status_of(study, snapshot(study))
        own_links = {rater.name: f"{address}/r/{rater.token}" for rater in study.raters()}
        return pages.render(
            request, "organiser", home=home, study=status, link=link, qr=qr_code, links=own_links
        )

    @routes.get("/items")
    def items(request: Request, page: int = 0, state: str = "") -> Response:
        units = [rated for rated in snapshot(study) if not rated.unit.is_withdrawn]
        units = [rated for rated in units if state in ("", rated.decision.state)]
        units.sort(key=lambda rated: rated.unit.rows[0][PLACE])
        page = max(page, 0)
        start = page * _UNITS_A_PAGE
        end = start + _UNITS_A_PAGE
        entries = [listed(study, rated) for rated in units[start:end]]
        has_more = len(units) > end
        return pages.render(
            request, "items", home=home, entries=entries, state=state, page=page, has_more=has_more
        )

    @routes.get("/media/{key}/{at}")
    def media(key: str, at: int, poster: bool = False) -> Response:
        found = study.store.units("key = ?", key)
        if not found:
            raise NotFoundError
        return pages.media(found[0], at, poster)

    @routes.get("/withdraw")
    def ask_to_confirm(request: Request) -> Response:
        kind = "rater" if request.query_params.get("rater") else "item"
        gone = withdraw_named(request.query_params, is_dry_run=True)
        if not (gone.raters or gone.items):
            return back(request)
        name = request.query_params[kind]
        return pages.render(request, "withdraw", home=home, gone=gone, kind=kind, name=name)

    @routes.post("/withdraw")
    def confirm(request: Request, posted: _Posted) -> Response:
        withdraw_named(posted, is_dry_run=False)
        return back(request, "" if posted.get("rater") else "/items")

    @routes.post("/end", dependencies=[Depends(read_form)])
    def end(request: Request) -> Response:
        study.end()
        return back(request)

    @routes.post("/reopen", dependencies=[Depends(read_form)])
    def reopen(request: Request) -> Response:
        study.reopen()
        return back(request)

    return routes
