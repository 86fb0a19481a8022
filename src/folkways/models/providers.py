"""The services that serve models, and how each differs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from folkways.core.errors import InputError

OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Provider:
    """A service: the environment variables of its key and address, and its defaults."""

    key_variables: tuple[str, ...]
    url_variable: str | None
    default_url: str | None
    concurrency: int = 16
    takes_samples: bool = True
    """Whether one call can give several samples."""
    neutral: Mapping[str, float] = field(default_factory=dict)
    """What turns off the sampling settings that the server or its checkpoint would apply."""
    keeps: str | None = None
    """Those that no request can turn off."""
    takes_template_switches: bool = False
    """Whether thinking is set through the model's chat template."""


_NO_PENALTIES = {"presence_penalty": 0.0, "frequency_penalty": 0.0}
_AS_VLLM = {"top_p": 1.0, "top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0, **_NO_PENALTIES}


PROVIDERS = {
    "openai": Provider(("OPENAI_API_KEY",), "OPENAI_BASE_URL", OPENAI_URL),
    "azure": Provider(("AZURE_OPENAI_API_KEY",), "AZURE_OPENAI_ENDPOINT", None),
    "vllm": Provider(
        ("VLLM_API_KEY",),
        None,
        "http://localhost:8000/v1",
        neutral=_AS_VLLM,
        takes_template_switches=True,
    ),
    # It keeps a shared prefix by itself, so each sample can be a call with its own seed.
    "sglang": Provider(
        ("SGLANG_API_KEY",),
        None,
        "http://localhost:30000/v1",
        takes_samples=False,
        neutral=_AS_VLLM,
        takes_template_switches=True,
    ),
    # It has a few slots, refuses an `n` above their number, and may count one choice's tokens.
    "llamacpp": Provider(
        ("LLAMA_API_KEY",),
        None,
        "http://localhost:8080/v1",
        concurrency=4,
        takes_samples=False,
        neutral={"top_p": 1.0, "top_k": 0, "min_p": 0.0, "repeat_penalty": 1.0, **_NO_PENALTIES},
        takes_template_switches=True,
    ),
    # Ollama answers one request at a time unless told otherwise; the rest would time out.
    "ollama": Provider(
        ("OLLAMA_API_KEY",),
        "OLLAMA_HOST",
        "http://localhost:11434/v1",
        concurrency=2,
        takes_samples=False,
        neutral={"top_p": 1.0, **_NO_PENALTIES},
        keeps="top_k, min_p and repeat_penalty",
    ),
    "anthropic": Provider(
        ("ANTHROPIC_API_KEY",),
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        takes_samples=False,
    ),
    "google": Provider(
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        neutral={"top_p": 1.0},
        keeps="top_k",
    ),
}


def server_url(provider_name: str, given: str | None) -> str:
    """Find a provider's address, as given or from the environment, in the form its SDK takes."""
    provider = PROVIDERS[provider_name]
    url = given or os.environ.get(provider.url_variable or "") or provider.default_url
    if not url:
        raise InputError(f"{provider_name} needs --base-url or {provider.url_variable}.")
    if provider_name == "ollama" and "://" not in url:  # OLLAMA_HOST is often HOST[:PORT]
        url = f"http://{url}" if ":" in url else f"http://{url}:11434"
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError("A server's address must look like http://localhost:8000/v1.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    if provider_name in ("vllm", "sglang", "llamacpp", "ollama"):
        path = path or "/v1"
    if provider_name == "anthropic":  # its SDK adds this
        path = path.removesuffix("/messages").removesuffix("/v1")
    return parts._replace(path=path).geturl()


def public_url(url: str) -> str:
    """Remove a URL's password and query, which may be secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
