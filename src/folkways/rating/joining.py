"""The invitation's pages, where a visitor becomes a rater, or finds their way back."""

import secrets
import unicodedata
from http import HTTPStatus

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from folkways.rating.guards import (
    LONGEST_NAME,
    SWITCH,
    NotFoundError,
    RefusedError,
    Throttle,
    read_form,
)
from folkways.rating.identity import cookie_name, remember, with_cookie
from folkways.rating.pages import Pages
from folkways.rating.study import Rater, Study
from folkways.rating.withdrawal import change_culture

# Generous, because a whole class may join from one address.
_JOINS_AN_ADDRESS = "300 per 5 minutes"
# Prolific adds its id for the participant to the link, under this name.
_PARTICIPANT = "PROLIFIC_PID"


def joining_routes(study: Study, pages: Pages) -> APIRouter:
    async def require_invitation(invitation: str) -> None:
        if not secrets.compare_digest(invitation.encode(), study.settings.invitation.encode()):
            raise NotFoundError

    routes = APIRouter(prefix="/join/{invitation}", dependencies=[Depends(require_invitation)])
    throttle = Throttle(_JOINS_AN_ADDRESS)
    home = f"{pages.root}/join/{study.settings.invitation}"
    # A visit is named before Begin is tapped, so that a second tap finds the same rater.
    visit_cookie = f"{cookie_name(study)}-visit"

    def to_own_page(rater: Rater) -> Response:
        return remember(study, pages, pages.redirect(f"/r/{rater.token}"), rater)

    def visit_of(request: Request, posted: dict[str, str]) -> str:
        return request.cookies.get(visit_cookie) or posted.get("visit") or secrets.token_hex(16)

    def welcome_page(
        request: Request, posted: dict[str, str], fault: str | None = None
    ) -> Response:
        visit = visit_of(request, posted)
        page = pages.render(
            request,
            "join",
            HTTPStatus.UNPROCESSABLE_ENTITY if fault == "must_consent" else HTTPStatus.OK,
            home=home,
            task=study.settings.task,
            cultures=study.cultures,
            consent=study.settings.consent,
            is_ended=study.is_ended,
            typed=posted,
            visit=visit,
            fault=fault,
        )
        return with_cookie(pages, page, visit_cookie, visit)

    @routes.get("")
    async def invite(request: Request) -> Response:
        if rater := _returning_rater(study, request):
            return to_own_page(rater)
        return welcome_page(request, {})

    @routes.post("")
    async def join(request: Request) -> Response:
        posted = await read_form(request)
        culture = posted.get("culture", "")
        if rater := _returning_rater(study, request):
            # One who went back and chose again loses nothing by it, if they have not begun.
            if culture in study.cultures and not study.stages_of(rater):
                change_culture(study, rater, culture)
            return to_own_page(rater)
        if SWITCH in posted or study.is_ended:
            return welcome_page(request, posted)
        throttle.admit(_address(request))

        participant = _participant(request)
        # A culture is typed only where the study has none to choose from.
        typed_culture = "" if study.cultures else culture
        if len(participant or "") > LONGEST_NAME or len(typed_culture) > LONGEST_NAME:
            raise RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large")
        if not (culture and posted.get("consent")):
            return welcome_page(request, posted, fault="must_consent")
        if study.cultures and culture not in study.cultures:
            return welcome_page(request, posted, fault="other_culture")

        language = pages.language(request)
        rater = study.join(culture, language, participant, visit_of(request, posted))
        if rater is None:
            raise RefusedError(HTTPStatus.CONFLICT, "withdrawn")
        return to_own_page(rater)

    @routes.get("/back")
    async def ask_for_code(request: Request) -> Response:
        return pages.render(request, "back", home=home, code="", is_unknown=False)

    @routes.post("/back")
    async def come_back(request: Request) -> Response:
        posted = await read_form(request)
        code = posted.get("code", "")
        if SWITCH in posted:
            return pages.render(request, "back", home=home, code=code, is_unknown=False)
        throttle.admit(_address(request))
        digits = "".join(str(unicodedata.decimal(sign, "")) for sign in code)
        for rater in study.raters():
            if secrets.compare_digest(digits, study.return_code(rater)):
                return to_own_page(rater)
        status = HTTPStatus.UNPROCESSABLE_ENTITY
        return pages.render(request, "back", status, home=home, code=code, is_unknown=True)

    return routes


def _returning_rater(study: Study, request: Request) -> Rater | None:
    """Find the participant that the link names, or else who joined in this browser.

    A browser in which someone failed or withdrew starts nobody else.
    """
    participant = _participant(request)
    if named := study.participant(participant):
        return named
    token = request.cookies.get(cookie_name(study), "")
    if study.has_departed(token) or study.has_departed(participant):
        raise RefusedError(HTTPStatus.CONFLICT, "withdrawn")
    rater = study.rater(token)
    if rater and (participant is None or study.has_failed(rater)):
        return rater
    return None


def _participant(request: Request) -> str | None:
    """Read the participant's id. A link that did not pass through Prolific has a placeholder."""
    given = request.query_params.get(_PARTICIPANT, "").strip()
    is_placeholder = _PARTICIPANT in given.upper() or "{" in given
    return given if given and not is_placeholder else None


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
