"""What every server's client shares: keys, settings that it rejects, and its failures."""

import json
import os
import re
import threading
from abc import abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from folkways.core.errors import InputError, MediaError, ModelError
from folkways.core.hashing import digest
from folkways.core.reply import Finish, Reply, token_count
from folkways.core.request import Decoding, Request
from folkways.core.wording import shorten, valid_unicode
from folkways.data.http import BodyTooLargeError, bounding_hooks
from folkways.models.base import Model, ModelSettings, TransientError
from folkways.models.providers import PROVIDERS, public_url, server_url
from folkways.models.served.attachments import SHRUNK, Attachments, Limits, Piece
from folkways.models.served.failures import HttpError

NO_KEY = "no-key"
CONNECT_SECONDS = 10
_SECRET_HEADER = re.compile("auth|key|token|secret|cookie|password|signature", re.I)
_MOST_SAMPLES = 8
_THINKING_FIELD = re.compile("think|effort|^reasoning$", re.I)
_VERSION = 1
"""Marks the replies that were asked for with neutral sampling settings."""
_ASKED_EARLIER = (
    "Cached replies of folkways 0.1 were used. They were made under the server's own top_p, top_k "
    "and penalties. To ask again with neutral ones, run `folkways cache clear --model {}`."
)


class Usage(NamedTuple):
    """The token counts that a server reports for one call. The engine drops absurd ones."""

    input_tokens: Any
    output_tokens: Any

    @classmethod
    def of(cls, counts: Any, sent: str, *received: str) -> "Usage":
        """Read the counts of these names. Those of the tokens received are added up."""
        if not isinstance(counts, dict):
            return cls(counts, counts)
        parts = [counts[name] for name in received if counts.get(name) is not None]
        if absurd := [part for part in parts if token_count(part) is None]:
            return cls(counts.get(sent), absurd[0])
        return cls(counts.get(sent), sum(parts) if parts else None)


class ServedModel(Model):
    """A model behind an HTTP API. A subclass gives `connect`, `post`, `read` and `usage`."""

    own_fields: ClassVar[Sequence[str]]
    """The fields of a call that --extra-body may not set."""
    optional: Sequence[str] = ("temperature", "seed", "n")
    """The settings that the protocol has. One that a model rejects is left out from then on."""
    limits: ClassVar[Limits | None] = None
    response_bytes: ClassVar[int] = 16_000_000
    """The limit on a response. Each request in flight may hold this much."""

    def __init__(self, provider: str, model: str, settings: ModelSettings) -> None:
        body = settings.extra_body
        if taken := {*body, *body.get("generationConfig", ())} & set(self.own_fields):
            raise InputError(
                f"--extra-body may not set '{min(taken)}': the run would record another value "
                "than it sent. Use --temperature, --max-tokens, --seed or --samples."
            )
        if settings.thinking and (clash := set(filter(_THINKING_FIELD.search, _names(body)))):
            raise InputError(
                f"The extra body of {provider}/{model} sets '{min(clash)}', and so would its "
                "--thinking or --judge-thinking. Leave out one of them."
            )
        self.name = f"{provider}/{model}"
        self.service = PROVIDERS[provider]
        self.concurrency = settings.concurrency or self.service.concurrency
        self.provider = provider
        self.model = model
        self.settings = settings
        self.url = server_url(provider, settings.base_url)
        keys = (os.environ.get(name, "").strip() for name in self.service.key_variables)
        self.key = next(filter(None, keys), "")
        self.rejected = set() if self.service.takes_samples else {"n"}
        self.hooks = bounding_hooks(self.response_bytes)
        self._attachments = Attachments(self.limits)
        self._thinking_form = 0
        self._client: Any = None
        self._lock = threading.Lock()

    @abstractmethod
    def connect(self) -> Any:
        """Make the SDK's client, with `hooks` on and its own retries off."""

    @abstractmethod
    def post(self, request: Request, pieces: list[Piece], fields: dict[str, Any]) -> str | bytes:
        """Make one call, and return its body. Raises `HttpError` or `TransientError`."""

    @abstractmethod
    def read(self, body: Any) -> list[Reply]:
        """Read a reply from each choice in a body, each with the token counts of the whole call."""

    @abstractmethod
    def usage(self, body: Any) -> Usage:
        """Read a body's token counts. Those received include the model's thinking."""

    @abstractmethod
    def thinking_forms(self, level: str, max_tokens: int) -> list[dict[str, Any]]:
        """Put a level of --thinking as fields, in each form that models take, the newest first."""

    def identity(self) -> dict[str, Any]:
        # A gateway may choose the model by a header. A changed credential changes no reply.
        headers = {
            name.lower(): None if _SECRET_HEADER.search(name) else digest(value)[:8]
            for name, value in self.settings.headers.items()
        }
        thinking = {"thinking": self.settings.thinking} if self.settings.thinking else {}
        return {
            "spec": self.name,
            "server": public_url(self.url),
            "api_version": self.settings.api_version,
            "extra_body": dict(self.settings.extra_body),
            "headers": headers,
            **thinking,
        }

    def execution(self) -> dict[str, Any]:
        return {"sampling": neutral} if (neutral := self._neutral(is_sampled=True)) else {}

    def recalled(self, request: Request, reply: Reply) -> Reply:
        if reply.version or not self._neutral(bool(request.decoding.temperature)):
            return reply
        return replace(reply, note=_joined(reply.note, _ASKED_EARLIER.format(self.name)))

    def deviations(self, decoding: Decoding) -> list[str]:
        if decoding.temperature and self.service.keeps:
            return [f"The server samples with its own {self.service.keeps}, which stay on."]
        return []

    def require_access(self) -> None:
        variable = self.service.key_variables[0]
        is_official = self.url == self.service.default_url and self.url.startswith("https:")
        if is_official and not (self.key or self.settings.headers):
            raise ModelError(f"{self.name} needs a key in {variable}, or a server's address.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise ModelError(f"{variable} holds characters that no key has. Copy it again.")

    def group_of(self, request: Request) -> Hashable:
        """Group the samples of one prompt, which are then one call with `n`."""
        if "n" in self.rejected or not request.decoding.temperature:
            return None
        decoding = replace(request.decoding, seed=0)
        return request.parts, request.system, decoding, request.sample // _MOST_SAMPLES

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        request = requests[0]
        try:
            pieces, is_shrunk = self._attachments.pieces(request)
        except MediaError as error:
            return [Reply.failed(str(error))] * len(requests)
        samples = min(len(requests), _MOST_SAMPLES)
        while True:
            fields = self.fields(request, samples)
            try:
                body = self.post(request, pieces, fields)
                replies = self._replies(body, fields.get("n", 1))
                break
            except HttpError as error:
                reply = self.after_error(error, request, fields)
                if reply is None:
                    continue
                if reply.finish is not Finish.ERROR or "n" not in fields:
                    return [reply]
                samples = 1  # servers have many words for rejecting `n`
        if samples == 1 and len(requests) > 1:
            self.rejected.add("n")
        return _noted(replies, self._note(request, fields, is_shrunk))

    def after_error(
        self, error: HttpError, request: Request, fields: dict[str, Any]
    ) -> Reply | None:
        """Return the reply that an error amounts to, or None to ask again with other settings."""
        forms = self._thinking_forms(request)
        thinking = {name for one in forms for name in one}
        rejected = error.rejected_field([name for name in fields if name not in thinking])
        if rejected and self.can_go_without(rejected):
            self.rejected.add(rejected)
            return None
        reply = error.reply_or_raise(self.name, self.service.key_variables[0])
        if reply.finish is Finish.ERROR and thinking and error.is_about_thinking(self.model):
            sent = (at for at, form in enumerate(forms) if form.items() <= fields.items())
            self._give_up_thinking_form(next(sent, len(forms) - 1), request, reply)
            return None
        return replace(reply, version=_VERSION)

    def call_for(
        self, request: Request, samples: int
    ) -> tuple[dict[str, Any], dict[str, Any], str | None]:
        """For a batch: the body that `generate` would send, its settings, and its replies' note."""
        pieces, is_shrunk = self._attachments.pieces(request)
        fields = self.fields(request, min(samples, _MOST_SAMPLES))
        return self.body(request, pieces, fields), fields, self._note(request, fields, is_shrunk)

    def replies_in(self, content: bytes, fields: dict[str, Any], note: str | None) -> list[Reply]:
        """For a batch: read the answer to a call that `call_for` made."""
        return _noted(self._replies(content, fields.get("n", 1)), note)

    def body(self, request: Request, pieces: list[Piece], fields: dict[str, Any]) -> dict[str, Any]:
        """Return all the JSON of a call. A protocol with a batch service gives it."""
        raise NotImplementedError

    def headers(self) -> dict[str, Any]:
        """Return the headers to send beside the SDK's own."""
        return dict(self.settings.headers)

    def close(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def fields(self, request: Request, samples: int) -> dict[str, Any]:
        """Choose the settings to send: those of the protocol that the model has not rejected."""
        given = {"temperature": request.decoding.temperature, "seed": request.decoding.seed}
        if samples > 1:
            given["n"] = samples
        given = {name: value for name, value in given.items() if name in self.optional}
        given |= self._neutral(bool(request.decoding.temperature))
        sent = {name: value for name, value in given.items() if name not in self.rejected}
        forms = self._thinking_forms(request)
        return sent | forms[self._thinking_form] if forms else sent

    def with_extra_body(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Add --extra-body to a call's fields. An object that both have keeps the keys of both."""
        body = {**fields, **self.settings.extra_body}
        for name, own in fields.items():
            if isinstance(own, dict) and isinstance(body[name], dict):
                body[name] = own | body[name]
        return body

    def can_go_without(self, field: str) -> bool:
        """Whether a call may be made again without a field that the model rejected."""
        return True

    @property
    def client(self) -> Any:
        with self._lock:
            if self._client is None:
                self.require_access()
                self._client = self.connect()
            return self._client

    def timeout(self, request: Request) -> float:
        """Return the seconds that a whole call may take: --timeout, or more for a longer reply."""
        return self.settings.timeout or 60 + request.decoding.max_tokens / 20

    def broken(self, cause: BaseException, request: Request) -> TransientError:
        """Translate a failure of the HTTP library into the kind that the retry policy knows."""
        kind = type(cause).__name__
        detail = self.redact(str(cause)) or kind
        if kind in ("ConnectError", "ConnectTimeout", "ProxyError"):
            return TransientError(f"cannot reach {public_url(self.url)}: {detail}", "unreachable")
        if "Timeout" in kind:
            reason = f"no whole reply came within {self.timeout(request):g} s (see --timeout)"
            return TransientError(reason, "silent")
        if isinstance(cause, BodyTooLargeError):
            return TransientError(detail, "endless")
        return TransientError(f"the connection broke: {detail}")

    def redact(self, message: str) -> str:
        """Hide our credentials in a message, since servers quote those that they reject."""
        parts = urlsplit(self.url)
        secrets = [self.key, unquote(parts.password or ""), *dict(parse_qsl(parts.query)).values()]
        secrets += [word for value in self.settings.headers.values() for word in value.split()]
        for secret in sorted(secrets, key=len, reverse=True):
            if len(secret) >= 4:
                message = message.replace(secret, "***")
        return message

    def _neutral(self, is_sampled: bool) -> dict[str, float]:
        """The neutral settings that --extra-body leaves open. Only penalties sway greedy text."""
        given = {name.replace("_", "").lower() for name in _names(self.settings.extra_body)}
        return {
            name: value
            for name, value in self.service.neutral.items()
            if name.replace("_", "") not in given and (is_sampled or name.endswith("penalty"))
        }

    def _thinking_forms(self, request: Request) -> list[dict[str, Any]]:
        level = self.settings.thinking
        return self.thinking_forms(level, request.decoding.max_tokens) if level else []

    def _give_up_thinking_form(self, form: int, request: Request, failure: Reply) -> None:
        """Go on to the next form. Without any, the run would record a level that it never had."""
        if form + 1 == len(self._thinking_forms(request)):
            raise ModelError(
                f"{self.name} does not take the thinking level '{self.settings.thinking}' "
                f"({failure.reason}). Change or leave out its --thinking or --judge-thinking."
            )
        self._thinking_form = max(self._thinking_form, form + 1)

    def _note(self, request: Request, fields: dict[str, Any], is_shrunk: bool) -> str | None:
        """Say how a call departed from its request, if it did."""
        notes = []
        wanted = [name for name in ("temperature", "seed") if name in self.optional]
        wanted += self._neutral(bool(request.decoding.temperature))
        if dropped := [name for name in wanted if name not in fields]:
            notes.append(f"The server rejected {' and '.join(dropped)}, so it used its own.")
        if is_shrunk:
            notes.append(SHRUNK)
        return " ".join(notes) or None

    def _replies(self, content: str | bytes, asked: int) -> list[Reply]:
        """Parse a body into at most `asked` replies, which share the call's token counts."""
        body = None
        try:
            # Python refuses to read an integer of thousands of digits.
            body = json.loads(content, parse_int=float)
            replies = self.read(body)[:asked]
            sent = replies[0].input_tokens
            received = replies[0].output_tokens
            texts = [valid_unicode(reply.text) for reply in replies]
        except TransientError as error:
            raise self._paid_for(error, body) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            text = content if isinstance(content, str) else content.decode(errors="replace")
            shown = shorten(self.redact(text[:4000]), 120)
            unread = TransientError(f"the server sent no chat completion: {shown}")
            raise self._paid_for(unread, body) from None
        words = sum(len(text.split()) for text in texts)
        if len(replies) > 1 and 0 < (token_count(received) or 0) < words:
            received = -1  # it is the count of one choice, so the engine must estimate
        if len(replies) < asked and texts[0]:  # the server ignores `n`
            self.rejected.add("n")
        served_by = replies[0].served_by
        return [
            replace(
                reply,
                text=texts[at],
                input_tokens=_share(sent, at, len(replies)),
                output_tokens=_share(received, at, len(replies)),
                served_by=shorten(served_by, 200) if isinstance(served_by, str) else None,
            )
            for at, reply in enumerate(replies)
        ]

    def _paid_for(self, error: TransientError, body: Any) -> TransientError:
        """Add the counts of a body that is thrown away, if it has any."""
        with suppress(AttributeError):
            if any(usage := self.usage(body)):
                error.discarded = Reply("", Finish.ERROR, *usage)
        return error


def _noted(replies: list[Reply], note: str | None) -> list[Reply]:
    return [replace(one, note=_joined(note, one.note), version=_VERSION) for one in replies]


def _joined(*notes: str | None) -> str | None:
    return " ".join(filter(None, notes)) or None


def _names(body: Mapping[str, Any]) -> Iterator[str]:
    """Name a body's fields, and those of the objects in it."""
    for name, value in body.items():
        yield name
        if isinstance(value, dict):
            yield from value


def _share(reported: Any, at: int, parts: int) -> Any:
    """Return one of the even shares that add up to a call's count. What is no count stays."""
    total = token_count(reported)
    return reported if total is None else (total + at) // parts
