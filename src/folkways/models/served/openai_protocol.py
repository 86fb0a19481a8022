"""OpenAI, Azure, vLLM, SGLang, llama.cpp and Ollama, through the OpenAI SDK."""

import os
import ssl
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai

from folkways.core.reply import Finish, Reply, token_count
from folkways.core.request import Request
from folkways.models.base import ModelSettings, TransientError
from folkways.models.providers import OPENAI_URL
from folkways.models.served.attachments import Piece
from folkways.models.served.base import CONNECT_SECONDS, NO_KEY, ServedModel, Usage
from folkways.models.served.failures import HttpError
from folkways.models.served.prepared_call import PreparedCall

_AZURE_API_VERSION = "2024-10-21"
_CHAT = "/chat/completions"
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_THOUGHT_ANYWAY = "The model thought before it answered, though it was asked not to."


class OpenAIModel(ServedModel):
    """A model on any server that speaks OpenAI's chat completions."""

    own_fields: ClassVar[Sequence[str]] = (
        "model",
        "messages",
        "stream",
        "n",
        "temperature",
        "seed",
        *_LIMIT_NAMES,
    )
    tries_azure_v1 = True
    """Whether a bare Azure address means its path without versions, which takes every model."""

    _http: httpx2.Client
    """The connections of `client`."""

    def __init__(self, provider: str, model: str, settings: ModelSettings) -> None:
        super().__init__(provider, model, settings)
        self._chats_by_timeout: dict[float, PreparedCall] = {}

    def connect(self) -> openai.OpenAI:
        self._http = openai.DefaultHttpxClient(event_hooks=self.hooks)
        url, _, query = self.url.partition("?")
        parameters = dict(parse_qsl(query))
        version = self.settings.api_version or parameters.get("api-version")
        shared: dict[str, Any] = {
            "api_key": self.key or NO_KEY,
            "max_retries": 0,
            "http_client": self._http,
        }
        if self.provider == "azure" and not url.endswith("/openai/v1"):
            version = version or os.environ.get("OPENAI_API_VERSION")
            url = url if "/openai" in urlsplit(url).path else f"{url}/openai"
            if version or not (self.tries_azure_v1 and url.endswith("/openai")):
                version = version or _AZURE_API_VERSION
                return openai.AzureOpenAI(base_url=url, api_version=version, **shared)
            url = f"{url}/v1"
        if self.provider == "azure" and self.key:
            shared["default_headers"] = {"api-key": self.key}
        if version:
            parameters["api-version"] = version
        return openai.OpenAI(base_url=url, default_query=parameters, **shared)

    def fields(self, request: Request, samples: int) -> dict[str, Any]:
        # Ollama and older servers silently ignore the newer name for the token limit.
        is_official = self.provider == "azure" or self.url == OPENAI_URL
        names = _LIMIT_NAMES[::-1] if is_official else _LIMIT_NAMES
        limit = next(name for name in names if name not in self.rejected)
        return {limit: request.decoding.max_tokens} | super().fields(request, samples)

    def thinking_forms(self, level: str, max_tokens: int) -> list[dict[str, Any]]:
        if not self.service.takes_template_switches:
            return [{"reasoning_effort": "none" if level == "off" else level}]
        # Templates have two names for the switch, and ignore what they do not know.
        switches = dict.fromkeys(("enable_thinking", "thinking"), level != "off")
        effort = {} if level == "off" else {"reasoning_effort": level}
        return [{"chat_template_kwargs": {**switches, **effort}, **effort}]

    def can_go_without(self, field: str) -> bool:
        """Whether one of the two names for the token limit would be left."""
        return any(name != field and name not in self.rejected for name in _LIMIT_NAMES)

    def post(self, request: Request, pieces: list[Piece], fields: dict[str, Any]) -> bytes:
        body = self.body(request, pieces, fields)
        if self.provider == "azure":  # there the SDK also picks the path, and guards redirects
            return self.send(_CHAT, request, body)
        chat = self._prepared_chat(request)
        try:
            response = chat.send(self._http, body)
        except (httpx2.RequestError, ssl.SSLError) as error:
            raise self.broken(error, request) from None
        if not response.is_success:
            raise HttpError.of(response, self.redact)
        return response.content

    def body(self, request: Request, pieces: list[Piece], fields: dict[str, Any]) -> dict[str, Any]:
        content = [*map(_content, pieces)] if request.media else "\n".join(request.texts)
        system = [{"role": "system", "content": request.system}] if request.system else []
        messages = [*system, {"role": "user", "content": content}]
        return self.with_extra_body({"model": self.model, "messages": messages, **fields})

    def send(self, path: str, request: Request, fields: dict[str, Any], files: Any = None) -> bytes:
        """Post a body as it is. The SDK's typed methods walk it, which costs more than the rest."""
        options = self._options(request, has_files=bool(files))
        body = self.with_extra_body({"model": self.model, **fields})
        client = self.client
        try:
            return bytes(client.post(path, cast_to=bytes, body=body, files=files, options=options))
        except openai.APIStatusError as error:
            if error.status_code == 404 and self.leaves_azure_v1(client):
                return self.send(path, request, fields, files)
            raise HttpError.of(error.response, self.redact) from None
        except openai.APIConnectionError as error:
            raise self.broken(error.__cause__ or error, request) from None

    def read(self, body: Any) -> list[Reply]:
        usage = self.usage(body)
        replies = [_reply(choice, usage, body.get("model")) for choice in body["choices"]]
        if self.settings.thinking == "off" and any(map(_has_thought, body["choices"])):
            return [replace(reply, note=_THOUGHT_ANYWAY) for reply in replies]
        return replies

    def usage(self, body: Any) -> Usage:
        """Some gateways count reasoning only in the total, or only in the details."""
        counts = body.get("usage")
        usage = Usage.of(counts, "prompt_tokens", "completion_tokens")
        sent, received = map(token_count, usage)
        if sent is None or received is None:
            return usage
        details = counts.get("completion_tokens_details")
        reasoning = token_count(details.get("reasoning_tokens")) if isinstance(details, dict) else 0
        if reasoning and reasoning > received:
            received += reasoning
        return Usage(sent, max(received, (token_count(counts.get("total_tokens")) or 0) - sent))

    def leaves_azure_v1(self, client: openai.OpenAI) -> bool:
        """Turn to Azure's older path, if the newer was our guess. A gateway may have only that."""
        is_given = self.url.partition("?")[0].endswith("/openai/v1")
        if self.provider != "azure" or is_given or isinstance(client, openai.AzureOpenAI):
            return False
        with self._lock:
            self.tries_azure_v1 = False
            if self._client is client:
                self._client = None  # it is not closed, as other calls may be using it
        return True

    def headers(self) -> dict[str, Any]:
        """Return the user's headers, and omit those of the SDK that this server should not see."""
        omitted = [] if self.key else ["Authorization", "api-key"]
        if self.provider != "openai":
            omitted += ["OpenAI-Organization", "OpenAI-Project"]
        given = {name.lower() for name in self.settings.headers}
        hidden = {name: openai.Omit() for name in omitted if name.lower() not in given}
        return {**hidden, **self.settings.headers}

    def _options(self, request: Request, has_files: bool = False) -> openai.RequestOptions:
        timeout = self.timeout(request)
        headers = self.headers()
        if has_files:
            headers["Content-Type"] = "multipart/form-data"
        return {
            "headers": headers,
            "timeout": openai.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
        }

    def _prepared_chat(self, request: Request) -> PreparedCall:
        client = self.client
        timeout = self.timeout(request)
        with self._lock:
            if timeout not in self._chats_by_timeout:
                chat = PreparedCall(client, _CHAT, self._options(request))
                self._chats_by_timeout[timeout] = chat
            return self._chats_by_timeout[timeout]


def _content(piece: Piece) -> dict[str, Any]:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    return {"type": "image_url", "image_url": {"url": piece.data_url}}


def _has_thought(choice: Any) -> bool:
    message = choice.get("message") or {}
    before, closing, _ = str(message.get("content")).partition("</think>")
    inline = before.replace("<think>", "") if closing else ""
    thoughts = (message.get("reasoning_content"), message.get("reasoning"), inline)
    return any(str(thought or "").strip() for thought in thoughts)


def _reply(choice: Any, usage: Usage, served_by: Any) -> Reply:
    ending = choice.get("finish_reason")
    if ending in ("error", "abort"):
        raise TransientError("the server broke off the reply")
    is_blocked = ending == "content_filter"
    message = choice.get("message")
    if message is None and is_blocked:
        message = {}
    text = message.get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part.get("type") == "text")
    refusal = message.get("refusal")
    if is_blocked:
        return Reply(refusal or text, Finish.BLOCKED, *usage, reason=ending, served_by=served_by)
    if refusal:
        return Reply(refusal, Finish.REFUSED, *usage, served_by=served_by)
    finish = Finish.LENGTH if ending == "length" else Finish.STOP
    return Reply(text, finish, *usage, served_by=served_by)
