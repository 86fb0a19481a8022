"""What a model is asked."""

from dataclasses import dataclass
from typing import BinaryIO, Protocol, TypeAlias


class Media(Protocol):
    """The bytes of a picture or clip, fetched on demand. Each method may raise `MediaError`."""

    @property
    def name(self) -> str:
        """For messages only. It never reaches a model, as it often holds the answer."""

    def digest(self) -> str:
        """The SHA-256 of the content."""

    def open(self) -> BinaryIO: ...


@dataclass(frozen=True)
class Picture:
    """An image, shrunk to `max_side` pixels on its longer side if it is larger."""

    media: Media
    max_side: int | None = None

    def identity(self) -> list[object]:
        """Return what stands for this part in a cache key."""
        return ["picture", self.media.digest(), self.max_side]


@dataclass(frozen=True)
class Clip:
    """At most `frames` timed frames of a video."""

    media: Media
    frames: int
    max_side: int | None = None

    def identity(self) -> list[object]:
        return ["clip", self.media.digest(), self.frames, self.max_side]


@dataclass(frozen=True)
class Sound:
    """The sound track of a clip."""

    media: Media

    def identity(self) -> list[object]:
        return ["sound", self.media.digest()]


Part: TypeAlias = str | Picture | Clip | Sound


@dataclass(frozen=True)
class Decoding:
    """The generation settings of one request. A temperature of 0 is greedy."""

    max_tokens: int
    temperature: float = 0.0
    seed: int = 0


@dataclass(frozen=True)
class Request:
    """One turn. Media goes before the text, so requests about one picture share a prefix."""

    parts: tuple[Part, ...]
    decoding: Decoding
    system: str | None = None
    sample: int = 0
    choices: tuple[str, ...] = ()
    """If given, the reply is the likeliest of these, and nothing is generated."""
    prefill: str = ""
    """If given, the model's turn starts with this, and the reply is what it adds."""

    @property
    def texts(self) -> list[str]:
        return [part for part in self.parts if isinstance(part, str)]

    @property
    def media(self) -> list[Picture | Clip | Sound]:
        return [part for part in self.parts if not isinstance(part, str)]

    @property
    def start(self) -> tuple[Part, ...]:
        """The parts up to the last picture or clip."""
        end = len(self.parts)
        while end and isinstance(self.parts[end - 1], str):
            end -= 1
        return self.parts[:end]


def request_as_text(request: Request | None) -> str | None:
    """Show a request to a person, with a word in place of each picture or clip."""
    if request is None:
        return None
    lines = [f"[system] {request.system}"] if request.system else []
    for part in request.parts:
        lines.append(part if isinstance(part, str) else f"[{type(part).__name__.lower()}]")
    if request.prefill:
        lines.append(f"[start of the reply] {request.prefill}")
    return "\n".join(lines)
