"""Read what a build's model sent: whether it declined, its JSON object, and any flaw in that."""

import json
from typing import Any

from pydantic import ValidationError

from folkways.core.reply import Finish, Reply
from folkways.core.wording import shorten, valid_unicode
from folkways.text.refusals import is_refusal
from folkways.text.replies import without_reasoning

_DECODER = json.JSONDecoder(strict=False)


def flaw_of(error: Exception) -> str:
    """Say what is wrong with a draft."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return " ".join([*(f"'{name}'" for name in first["loc"]), f"({first['msg']})"])
    if isinstance(error, json.JSONDecodeError | RecursionError):
        return "it is not a whole JSON object"
    return shorten(str(error))


def is_declined(reply: Reply) -> bool:
    if reply.finish in (Finish.BLOCKED, Finish.REFUSED):
        return True
    is_prose = " " in reply.text and "{" not in reply.text  # neither base64 nor JSON
    return is_prose and is_refusal(reply.text)


def first_json_object(reply: str) -> dict[str, Any]:
    """Parse the first JSON object of a reply, whatever prose or fence stands around it."""
    text = without_reasoning(reply) or ""
    found, _ = _DECODER.raw_decode(text, max(text.find("{"), 0))
    if not isinstance(found, dict):
        raise ValueError("it is not a JSON object")
    # An escape may stand for half a surrogate pair, which could not be written to a file.
    repaired = json.loads(valid_unicode(json.dumps(found, ensure_ascii=False)))
    return {key.strip().lower(): value for key, value in repaired.items()}
