"""A rater's second thoughts: another culture, or leaving the study. Each first says what goes."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from folkways.rating.guards import LONGEST_NAME, SWITCH, read_form
from folkways.rating.identity import identify
from folkways.rating.pages import Pages
from folkways.rating.study import Rater, Study
from folkways.rating.withdrawal import change_culture, withdraw


def leaving_routes(study: Study, pages: Pages) -> APIRouter:
    routes = APIRouter(prefix="/r/{token}")

    def may_change(rater: Rater) -> bool:
        return not (study.has_failed(rater) or study.is_ended)

    def culture_page(request: Request, rater: Rater, culture: str) -> Response:
        lost = study.done_by(rater) if study.cultures else 0
        cultures = study.cultures
        return pages.render(
            request, "culture", token=rater.token, culture=culture, cultures=cultures, lost=lost
        )

    @routes.get("/culture")
    async def ask_for_culture(request: Request, token: str) -> Response:
        rater = identify(study, request, token)
        if not may_change(rater):
            return pages.redirect(f"/r/{token}")
        return culture_page(request, rater, rater.culture)

    @routes.post("/culture")
    async def move(request: Request, token: str) -> Response:
        rater = identify(study, request, token)
        posted = await read_form(request)
        culture = posted.get("culture", "")
        is_valid = culture in study.cultures if study.cultures else 0 < len(culture) <= LONGEST_NAME
        if SWITCH in posted or not is_valid:
            return culture_page(request, rater, culture)
        if may_change(rater):
            change_culture(study, rater, culture)
        return pages.redirect(f"/r/{token}")

    @routes.get("/withdraw")
    def ask_to_confirm(request: Request, token: str) -> Response:
        if study.has_departed(token):
            return pages.render(request, "message", key="withdrawn")
        rater = identify(study, request, token)
        gone = withdraw(study, raters=[rater.name], is_dry_run=True)
        return pages.render(request, "leave", token=token, gone=gone)

    @routes.post("/withdraw")
    async def leave(request: Request, token: str) -> Response:
        posted = await read_form(request)
        if not study.has_departed(token):
            rater = identify(study, request, token)
            if not posted.get("sure"):
                return pages.redirect(f"/r/{token}")
            withdraw(study, raters=[rater.name])
        return pages.render(request, "message", key="withdrawn")

    return routes
