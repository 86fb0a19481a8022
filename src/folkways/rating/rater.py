"""A rater's pages: the next unit with its pictures and clips, and the page at the end."""

import logging
from http import HTTPStatus

from fastapi import APIRouter, Request
from fastapi.responses import Response

from folkways.core.errors import StorageError
from folkways.core.hashing import digest
from folkways.rating.form import Field, Rating
from folkways.rating.guards import (
    MOST_CHARACTERS,
    SWITCH,
    NotFoundError,
    RefusedError,
    Throttle,
    read_form,
)
from folkways.rating.identity import identify, own_details, remember
from folkways.rating.pages import Pages
from folkways.rating.store import FLAG, SKIP
from folkways.rating.study import Assignment, Rater, Study

_POSTS_A_RATER = "60 per 30 seconds"
# A page that raised a doubt holds a hash of the answers under this name.
_DOUBTED = "_doubted"


def rater_routes(study: Study, pages: Pages) -> APIRouter:
    routes = APIRouter()
    throttle = Throttle(_POSTS_A_RATER)

    def arrive(request: Request, token: str) -> Rater:
        """Find the rater, and keep the language that they chose."""
        rater = identify(study, request, token)
        language = pages.language(request)
        if language != rater.language:
            study.set_language(rater, language)
        return rater

    def form_page(
        request: Request,
        rater: Rater,
        assignment: Assignment,
        typed: dict[str, str],
        status: HTTPStatus = HTTPStatus.OK,
        notice: str | None = None,
        faults: dict[str, str] | None = None,
    ) -> Response:
        return pages.render(
            request,
            "rate",
            status,
            assignment=assignment,
            typed=typed,
            notice=notice,
            faults=faults or {},
            reason=_reason_field(assignment),
            done=study.done_by(rater),
            quota=study.settings.per_rater,
            is_new=not study.stages_of(rater),
            task=study.settings.task,
            **own_details(study, pages, request, rater),
        )

    def done_page(request: Request, rater: Rater) -> Response:
        key = _why_done(study, rater)
        has_only_skipped = study.stages_of(rater) == {SKIP}
        has_earned = key not in ("failed", "nothing_now") and not has_only_skipped
        return pages.render(
            request,
            "done",
            key=key,
            done=study.done_by(rater),
            code=study.settings.completion_code if has_earned else None,
            has_skips=key in ("nothing_now", "nothing_left") and study.has_wanted_skips(rater),
            **own_details(study, pages, request, rater),
        )

    def save(
        request: Request, rater: Rater, assignment: Assignment, posted: dict[str, str]
    ) -> Response:
        """Store a page's answers, or else give the page back with all that was typed."""

        def again(
            status: HTTPStatus, notice: str, faults: dict[str, str] | None = None
        ) -> Response:
            return form_page(request, rater, assignment, posted, status, notice, faults)

        if not throttle.allows(rater.token):
            return again(HTTPStatus.TOO_MANY_REQUESTS, "too_frequent")
        if study.is_ended:
            return again(HTTPStatus.CONFLICT, "ended_unsaved")
        unit = assignment.unit
        stage = posted.get("action", "")
        if stage in (SKIP, FLAG):
            reason = posted.get(_reason_field(assignment), posted.get("reason", ""))
            if len(reason) > MOST_CHARACTERS:
                return again(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_long")
            answers = {"reason": reason} if stage == FLAG else {}
        else:
            stage = assignment.stage
            answers, faults = _read_answers(assignment.fields, posted)
            faults = faults or study.form.faults(unit.rows, stage, answers)
            if not faults and posted.get(_DOUBTED) != digest(answers):
                faults = study.form.doubts(unit.rows, stage, answers)
                posted[_DOUBTED] = digest(answers)
            if faults:
                return again(HTTPStatus.UNPROCESSABLE_ENTITY, "not_saved_yet", faults)
        try:
            study.submit(rater, unit, stage, answers)
        except StorageError as error:
            logging.getLogger("folkways").warning("%s", error)
            return again(HTTPStatus.SERVICE_UNAVAILABLE, "not_saved")
        return pages.redirect(f"/r/{rater.token}")

    @routes.get("/r/{token}")
    async def show(request: Request, token: str) -> Response:
        rater = arrive(request, token)
        if assignment := study.assign(rater):
            page = form_page(request, rater, assignment, typed={})
        else:
            page = done_page(request, rater)
        return remember(study, pages, page, rater)

    @routes.post("/r/{token}")
    async def submit(request: Request, token: str) -> Response:
        rater = arrive(request, token)
        posted = await read_form(request)
        key = posted.get("unit", "")
        assignment = study.assignment(rater, key)
        if assignment is None and (saved := study.rating_by(rater, key)):
            if SWITCH in posted or _is_repeat(saved, posted):
                return pages.redirect(f"/r/{token}")
            return pages.render(request, "message", key="already_saved")

        # The stage differs on a page that was opened before someone else moved the unit on.
        is_stale = assignment is None or posted.get("stage", "") not in ("", assignment.stage)
        if assignment is None or is_stale:
            throttle.admit(token)
            raise RefusedError(HTTPStatus.CONFLICT, "not_yours")
        if SWITCH in posted:
            return form_page(request, rater, assignment, posted)
        return save(request, rater, assignment, posted)

    @routes.post("/r/{token}/skipped")
    async def offer_skipped(request: Request, token: str) -> Response:
        rater = identify(study, request, token)
        await read_form(request)
        if not study.is_ended:
            study.forget_skips(rater)
        return pages.redirect(f"/r/{token}")

    @routes.get("/r/{token}/media/{key}/{at}")
    def media(request: Request, token: str, key: str, at: int, poster: bool = False) -> Response:
        assignment = study.assignment(identify(study, request, token), key)
        if assignment is None:
            raise NotFoundError
        return pages.media(assignment.unit, at, poster)

    return routes


def _why_done(study: Study, rater: Rater) -> str:
    """Choose the key of the text for a rater who is given no unit."""
    if study.has_failed(rater):
        return "failed"
    if study.has_met_quota(rater):
        return "finished"
    if study.is_ended:
        return "ended"
    return "nothing_now" if study.is_wanted(rater) else "nothing_left"


def _is_repeat(saved: Rating, posted: dict[str, str]) -> bool:
    """Tell a page that was sent twice from one on which the rater has changed their mind."""
    action = posted.get("action")
    if action in (SKIP, FLAG) or saved.stage in (SKIP, FLAG):
        return action == saved.stage
    return all(posted.get(name, "") == answer for name, answer in saved.answers.items())


def _reason_field(assignment: Assignment) -> str:
    """Name the field for a flag's reason, which a plugin's form may not have left free."""
    is_taken = any(field.name == "reason" for field in assignment.fields)
    return "_reason" if is_taken else "reason"


def _read_answers(
    fields: list[Field], posted: dict[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return each field's answer, and the key of a message for each that cannot be accepted."""
    answers = {}
    faults = {}
    for field in fields:
        text = posted.get(field.name, "")
        answers[field.name] = text
        is_no_option = bool(field.options) and text not in field.options
        if len(text) > max(MOST_CHARACTERS, len(field.draft)):
            faults[field.name] = "too_long"
        elif field.is_required and (is_no_option or not text):
            faults[field.name] = "required"
        elif is_no_option:
            answers[field.name] = ""
    return answers, faults
