"""The versions of the libraries that could change a result, for the records."""

import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from folkways.core.version import VERSION

_LIBRARIES = (
    "anthropic",
    "google-genai",
    "openai",
    "peft",
    "pillow",
    "polars",
    "torch",
    "transformers",
)


def versions() -> dict[str, str]:
    return dict(_installed())


@cache
def _installed() -> dict[str, str]:
    found = {"folkways": VERSION, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
