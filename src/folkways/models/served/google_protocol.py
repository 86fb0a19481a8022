"""The Gemini API, through Google's SDK."""

import math
import re
from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from folkways.config.limits import THINKING_TOKENS
from folkways.core.errors import ModelError
from folkways.core.reply import Finish, Reply
from folkways.core.request import Request
from folkways.models.base import TransientError
from folkways.models.served.attachments import Limits, Piece
from folkways.models.served.base import NO_KEY, ServedModel, Usage
from folkways.models.served.failures import HttpError

_BLOCKING = re.compile("SAFETY|PROHIBITED|RECITATION|BLOCKLIST|SPII|LANGUAGE|ARMOR|ESCALATION")
_FINISHES = {"STOP": Finish.STOP, "MAX_TOKENS": Finish.LENGTH, "CONTINUATION": Finish.LENGTH}


class GoogleModel(ServedModel):
    """A Gemini model."""

    own_fields = ("contents", "temperature", "seed", "candidateCount", "maxOutputTokens")
    limits = Limits(request_bytes=14_000_000, picture_bytes=14_000_000)

    def connect(self) -> genai.Client:
        url = self.url
        version = self.settings.api_version
        if found := re.fullmatch(r"(.*)/(v1(?:alpha|beta)?)", url):
            url = found[1]
            version = version or found[2]
        self._http = httpx2.Client(
            follow_redirects=True,
            limits=httpx2.Limits(max_connections=None),
            event_hooks=self.hooks,
        )
        options = types.HttpOptions(
            httpx_client=self._http,
            base_url=url,
            api_version=version or "v1beta",
            headers=dict(self.settings.headers),
            extra_body=dict(self.settings.extra_body) or None,
            retry_options=types.HttpRetryOptions(attempts=1),
        )
        return genai.Client(vertexai=False, api_key=self.key or NO_KEY, http_options=options)

    def close(self) -> None:
        if self._client:
            self._http.close()  # the SDK leaves open a client that it was given
        super().close()

    def thinking_forms(self, level: str, max_tokens: int) -> list[dict[str, Any]]:
        budget = {"thinking_budget": THINKING_TOKENS[level]}
        forms = [budget] if level == "off" else [{"thinking_level": level.upper()}, budget]
        return [{"thinking_config": form} for form in forms]

    def post(self, request: Request, pieces: list[Piece], fields: dict[str, Any]) -> str:
        config = types.GenerateContentConfig(
            system_instruction=request.system,
            max_output_tokens=request.decoding.max_tokens,
            temperature=fields.get("temperature"),
            seed=fields.get("seed"),
            candidate_count=fields.get("n"),
            top_p=fields.get("top_p"),
            thinking_config=fields.get("thinking_config"),
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            should_return_http_response=True,
            http_options=types.HttpOptions(timeout=math.ceil(self.timeout(request) * 1000)),
        )
        parts = [_part(piece) for piece in pieces if piece]
        contents = [types.Content(role="user", parts=parts)]
        try:
            response = self.client.models.generate_content(
                model=self.model, contents=contents, config=config
            )
        except errors.APIError as error:
            raise HttpError.of(error.response, self.redact) from None
        except httpx2.HTTPError as error:  # this SDK lets its HTTP library's errors through
            raise self.broken(error, request) from None
        return str(response.sdk_http_response.body)

    def read(self, body: Any) -> list[Reply]:
        usage = self.usage(body)
        served_by = body.get("modelVersion")
        if not body.get("candidates"):
            reason = str(body["promptFeedback"].get("blockReason", "blocked"))
            return [Reply("", Finish.BLOCKED, *usage, reason, served_by=served_by)]
        return [_reply(candidate, usage, served_by) for candidate in body["candidates"]]

    def usage(self, body: Any) -> Usage:
        counts = body.get("usageMetadata")
        if counts and isinstance(counts, dict):
            counts = {"candidatesTokenCount": 0} | counts  # Google leaves out a count of zero
        return Usage.of(counts, "promptTokenCount", "candidatesTokenCount", "thoughtsTokenCount")


def _part(piece: Piece) -> types.Part:
    if isinstance(piece, str):
        return types.Part(text=piece)
    return types.Part.from_bytes(data=piece.content, mime_type=piece.media_type)


def _reply(candidate: Any, usage: Usage, served_by: Any) -> Reply:
    parts = (candidate.get("content") or {}).get("parts") or []
    text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
    ending = candidate.get("finishReason", "STOP")
    if _BLOCKING.search(ending):
        return Reply(text, Finish.BLOCKED, *usage, ending, served_by=served_by)
    if ending == "PUP_LIMITED_DISABLED":
        raise ModelError(
            f"Google has limited or disabled this account under its policy on use ({ending})."
        )
    if ending not in _FINISHES:
        raise TransientError(f"the server broke off the reply ({ending})")
    return Reply(text, _FINISHES[ending], *usage, served_by=served_by)
