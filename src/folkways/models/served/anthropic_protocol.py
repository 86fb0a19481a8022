"""Anthropic's Messages API, through its SDK."""

from typing import Any

import anthropic

from folkways.config.limits import THINKING_TOKENS
from folkways.core.reply import Finish, Reply
from folkways.core.request import Decoding, Request
from folkways.models.served.attachments import Limits, Piece
from folkways.models.served.base import CONNECT_SECONDS, NO_KEY, ServedModel, Usage
from folkways.models.served.failures import HttpError

_FINISHES = {
    "refusal": Finish.REFUSED,
    "max_tokens": Finish.LENGTH,
    "model_context_window_exceeded": Finish.LENGTH,
}


class AnthropicModel(ServedModel):
    """A Claude model, or any server that speaks the Messages API."""

    own_fields = ("model", "messages", "system", "stream", "temperature", "max_tokens")
    optional = ("temperature",)
    limits = Limits(
        request_bytes=23_000_000, picture_bytes=3_700_000, side=8000, side_among_many=2000
    )

    def connect(self) -> anthropic.Anthropic:
        return anthropic.Anthropic(
            api_key=self.key or NO_KEY,
            base_url=self.url,
            max_retries=0,
            http_client=anthropic.DefaultHttpxClient(event_hooks=self.hooks),
        )

    def deviations(self, decoding: Decoding) -> list[str]:
        what = f"samples may not be at {decoding.temperature:g}"
        if not decoding.temperature:
            what = "replies may not be greedy"
        return [f"Anthropic's current API has no temperature, so the {what}."]

    def thinking_forms(self, level: str, max_tokens: int) -> list[dict[str, Any]]:
        if level == "off":
            return [{"thinking": {"type": "disabled"}}]
        # A budget must lie below the token limit.
        budget = THINKING_TOKENS[level]
        budget = budget if budget < max_tokens else max_tokens * 3 // 4
        return [
            {"thinking": {"type": "adaptive"}, "output_config": {"effort": level}},
            {"thinking": {"type": "enabled", "budget_tokens": budget}},
        ]

    def post(self, request: Request, pieces: list[Piece], fields: dict[str, Any]) -> bytes:
        timeout = self.timeout(request)
        body = self.body(request, pieces, fields)
        try:
            response = self.client.messages.with_raw_response.create(
                **{name: body.pop(name) for name in ("model", "max_tokens", "messages")},
                extra_headers=self.headers(),
                extra_body=body,
                timeout=anthropic.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            )
        except anthropic.APIStatusError as error:
            raise HttpError.of(error.response, self.redact) from None
        except anthropic.APIConnectionError as error:
            raise self.broken(error.__cause__ or error, request) from None
        return bytes(response.http_response.content)

    def body(self, request: Request, pieces: list[Piece], fields: dict[str, Any]) -> dict[str, Any]:
        content = [_content(piece) for piece in pieces if piece]
        return {
            "model": self.model,
            "max_tokens": request.decoding.max_tokens,
            "messages": [{"role": "user", "content": content}],
            **({"system": request.system} if request.system else {}),
            **self.with_extra_body(fields),
        }

    def headers(self) -> dict[str, Any]:
        version = self.settings.api_version
        return ({"anthropic-version": version} if version else {}) | super().headers()

    def read(self, body: Any) -> list[Reply]:
        text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
        finish = _FINISHES.get(body["stop_reason"], Finish.STOP)
        return [Reply(text, finish, *self.usage(body), served_by=body.get("model"))]

    def usage(self, body: Any) -> Usage:
        return Usage.of(body.get("usage"), "input_tokens", "output_tokens")


def _content(piece: Piece) -> dict[str, Any]:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    source = {"type": "base64", "media_type": piece.media_type, "data": piece.base64}
    return {"type": "image", "source": source}
