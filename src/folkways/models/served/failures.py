"""What an HTTP error amounts to: a block, a passing failure or a lasting one."""

import math
import re
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from folkways.core.errors import ModelError
from folkways.core.reply import Finish, Reply
from folkways.core.wording import shorten
from folkways.models.base import TransientError

Redact = Callable[[str], str]

_BLOCK_CODES = {
    "bio_policy",
    "content_filter",
    "content_policy_violation",
    "cyber_policy",
    "image_content_policy_violation",
    "misalignment_policy_violation",
    "invalid_prompt",
    "moderation_blocked",
    "ResponsibleAIPolicyViolation",
}
_QUOTA_CODES = {"insufficient_quota", "billing_hard_limit_reached", "billing_not_active"}
_KEY_CODES = {"invalid_api_key", "API_KEY_INVALID"}
_MODEL_CODES = {"model_not_found", "DeploymentNotFound"}
_SPENT = re.compile(r"credit balance|usage limits?\b|\blimit: 0\b", re.I)
_FILTERED = re.compile(r"blocked by content filter", re.I)
_MODERATED = re.compile(r"moderat|flagged|content.(?:policy|filter)", re.I)
_UNFIT_MODEL = re.compile(
    r"invalid model|not a valid model|not support (?:image|vision|multimodal) ?(?:input|\W*$)"
    r"|not a multimodal model|image_url is only supported"
    r"|image input (?:is not supported|modality is not enabled)|data required for image input",
    re.I,
)
_UNSUPPORTED = re.compile(
    r"unsupported|not support|unrecogni[sz]ed|unknown|not permitted|only the default"
    r"|deprecated|may only be set",
    re.I,
)
_THINKING = re.compile(r"think|reasoning|effort|output_config|chat_template_kwargs", re.I)
_BEYOND_CONTEXT = re.compile(r"context (?:size|length|window)|prompt is too long", re.I)
_TOO_LARGE = re.compile(r"request too large", re.I)


@dataclass
class HttpError(Exception):
    """A server's error, in one form for every provider."""

    status: int
    message: str
    codes: set[str]
    field: str | None
    """The field of the call that the server objects to."""
    is_json: bool
    wait: float | None

    @classmethod
    def of(cls, response: Any, redact: Redact) -> "HttpError":
        """Read an HTTP response, whose body may be any provider's JSON or a proxy's page."""
        body: Any = None
        with suppress(ValueError, RecursionError):
            body = response.json()
        is_json = isinstance(body, dict)
        error = body.get("error", body) if is_json else re.sub("<[^<>]*>", " ", response.text)
        if not isinstance(error, dict):
            error = {"message": error}
        details = _details(error)
        return cls(
            status=response.status_code,
            message=shorten(redact(str(error.get("message") or error)), 300),
            codes=_codes(error, details),
            field=str(error.get("param") or "") or None,
            is_json=is_json,
            wait=_wait_asked(response.headers, details),
        )

    def rejected_field(self, sent: Collection[str]) -> str | None:
        """Name the field sent that this model does not take. Reasoning models reject several."""
        complaint = " ".join([self.message, *self.codes])
        if "n" in sent and "n_cmpl" in complaint:  # llama.cpp's word, with the status 400 or 500
            return "n"
        if self.status not in (400, 422) or not _UNSUPPORTED.search(complaint):
            return None
        for name in sent:
            if name == self.field or re.search(rf"\b{name}\b", complaint):
                return name
        return None

    def is_about_thinking(self, model: str) -> bool:
        complaint = f"{self.field} {self.message}"
        if "thinking" in model.lower():  # a message may quote the name
            complaint = complaint.replace(model, "")
        return self.status in (400, 422) and bool(_THINKING.search(complaint))

    def reply_or_raise(self, model: str, key_variable: str) -> Reply:
        """Return a blocked or failed reply where the error concerns only this request.

        Raises `TransientError` if it may pass, and `ModelError` if no request can succeed.
        """
        reason = f"HTTP {self.status}: {self.message}"
        if blocked := self.codes & _BLOCK_CODES:
            return Reply("", Finish.BLOCKED, reason=min(blocked))
        block_words = _MODERATED if self.status == 403 else _FILTERED
        if block_words.search(self.message):
            return Reply("", Finish.BLOCKED, reason=reason)
        is_unfit = self.status in (400, 422, 500) and _UNFIT_MODEL.search(self.message)
        if is_unfit or "FAILED_PRECONDITION" in self.codes:
            is_blind = "mmproj" in self.message  # llama.cpp keeps the vision encoder in that file
            remedy = "Start the server with --mmproj" if is_blind else "Choose another model"
            raise ModelError(f"{model} cannot take these requests ({reason}). {remedy}.")
        is_spent = self.status in (400, 429) and _SPENT.search(self.message)
        if is_spent or self.status == 402 or self.codes & _QUOTA_CODES:
            raise ModelError(
                f"The quota for {model} is spent ({reason}). Add credit and repeat the command."
            )
        # A bare page may come from a proxy that is having a bad moment.
        if self.status in (403, 404, 405, 407) and not self.is_json:
            raise TransientError(reason, "unreachable")
        if self.status in (401, 403) or self.codes & _KEY_CODES:
            raise ModelError(
                f"The server rejected the key for {model} ({reason}). "
                f"Check {key_variable} and any --header."
            )
        if self.status in (404, 405) or self.codes & _MODEL_CODES:
            raise ModelError(
                f"The server does not know the model {model} ({reason}). "
                "Check its name and the server's address."
            )
        if self.status == 429 and _TOO_LARGE.search(self.message):  # it alone exceeds a rate limit
            return Reply.failed(reason)
        if self.status in (429, 529):
            raise TransientError(reason, "busy", self.wait)
        if self.status >= 500 or self.status in (408, 409, 425):
            raise TransientError(reason, wait=self.wait)
        if _BEYOND_CONTEXT.search(self.message):
            return Reply.failed(f"{reason.rstrip('.')}. Lower --frames, --max-side or --max-tokens")
        return Reply.failed(reason)


def _details(error: dict[str, Any]) -> list[dict[str, Any]]:
    """List the details that Google adds to an error."""
    details = error.get("details")
    if not isinstance(details, list):
        return []
    return [detail for detail in details if isinstance(detail, dict)]


def _codes(error: dict[str, Any], details: list[dict[str, Any]]) -> set[str]:
    """Collect an error's codes, from wherever each provider puts them."""
    codes = [error.get("status"), error.get("code"), error.get("type")]
    inner = error.get("innererror") or error.get("inner_error")
    if isinstance(inner, dict):
        codes.append(inner.get("code"))
    for detail in details:
        codes.append(detail.get("reason"))
        if "PerDay" in str(detail.get("violations")):  # a daily limit will not lift within a run
            codes.append("insufficient_quota")
    return {code for code in codes if isinstance(code, str)}


def _wait_asked(headers: Mapping[str, str], details: list[dict[str, Any]]) -> float | None:
    """Read how many seconds the server asks us to wait, in any of its ways to say so."""
    for detail in details:
        if delay := re.fullmatch(r"(\d+(?:\.\d+)?)s", str(detail.get("retryDelay"))):
            return float(delay[1])
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if math.isfinite(wait := float(headers[name]) * seconds):
                return max(wait, 0.0)
    with suppress(KeyError, ValueError, OverflowError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0.0)
    return None
