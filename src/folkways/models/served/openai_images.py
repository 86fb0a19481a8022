"""Draw pictures with OpenAI's images API."""

import base64
from typing import Any

from folkways.core.errors import ModelError
from folkways.core.reply import Finish, Reply
from folkways.core.request import Request
from folkways.models.served.attachments import Attachment, Piece
from folkways.models.served.base import Usage
from folkways.models.served.openai_protocol import OpenAIModel

_SECONDS_A_PICTURE = 300


class OpenAIImages(OpenAIModel):
    """Takes a description, after any picture to edit, and replies with a file in base64."""

    own_fields = ("model", "prompt", "n", "stream", "response_format")
    optional = ()
    response_bytes = 64_000_000
    tries_azure_v1 = False

    def fields(self, request: Request, samples: int) -> dict[str, Any]:
        is_implied = self.model.startswith("gpt-image") or "response_format" in self.rejected
        return {} if is_implied else {"response_format": "b64_json"}

    def timeout(self, request: Request) -> float:
        return self.settings.timeout or _SECONDS_A_PICTURE

    def post(self, request: Request, pieces: list[Piece], fields: dict[str, Any]) -> bytes:
        files = []
        for piece in pieces:
            if isinstance(piece, Attachment):
                suffix = piece.media_type.removeprefix("image/")
                files.append(("image", (f"picture.{suffix}", piece.content, piece.media_type)))
        path = "/images/edits" if files else "/images/generations"
        return self.send(path, request, {"prompt": request.texts[0], **fields}, files or None)

    def read(self, body: Any) -> list[Reply]:
        if body["data"] == []:  # as some services answer a prompt that their filter stops
            return [Reply("", Finish.BLOCKED, *self.usage(body), reason="no picture came")]
        picture = body["data"][0]
        if picture.get("url") and not picture.get("b64_json"):
            raise ModelError(f"{self.name} sends links, and not its pictures in base64.")
        base64.b64decode(picture["b64_json"], validate=True)
        return [Reply(picture["b64_json"], Finish.STOP, *self.usage(body))]

    def usage(self, body: Any) -> Usage:
        return Usage.of(body.get("usage"), "input_tokens", "output_tokens")
