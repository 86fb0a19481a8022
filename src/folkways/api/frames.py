"""Let the public functions take a frame wherever they take a table."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from folkways.core.errors import InputError
from folkways.data.frames import Frame, holding, library_of

TABLES = {
    "data": "",
    "source": "",
    "replies": " of replies",
    "labels": " of labels",
    "ratings": " of ratings",
    "human_labels": " of human labels",
    "against": " to check against",
    "exclude": " to exclude",
}
"""The arguments that take a frame, each with the words that tell it apart in a message."""
_HASH_LENGTH = 8


def taking_frames(function: Callable[..., Any]) -> Callable[..., Any]:
    """Call `function` with a name in place of each frame."""
    positions = list(inspect.signature(function).parameters)

    @wraps(function)
    def call(*given: object, **keywords: object) -> Any:
        frames: dict[str, Frame] = {}
        values = [_named(name, one, frames) for name, one in zip(positions, given, strict=False)]
        keywords = {name: _named(name, one, frames) for name, one in keywords.items()}
        with holding(frames):
            return function(*values, *given[len(values) :], **keywords)

    return call


def _named(argument: str, value: Any, frames: dict[str, Frame], in_plan: bool = False) -> Any:
    """Replace the frames in an argument by their names, and add them to `frames`."""
    if library := library_of(value):
        return _hold(argument, value, library, frames)
    if argument == "plan" or in_plan:
        if isinstance(value, Mapping):
            return {
                key: _named(str(key).replace("-", "_"), one, frames, in_plan=True)
                for key, one in value.items()
            }
        in_plan = True
    if type(value) in (list, tuple):
        return type(value)(_named(argument, one, frames, in_plan) for one in value)
    return value


def _hold(argument: str, value: object, library: str, frames: dict[str, Frame]) -> str:
    if argument not in TABLES:
        raise InputError(f"{argument} cannot be a frame. Those that can are {', '.join(TABLES)}.")
    from folkways.data.frame_cells import copy_frame

    frame = copy_frame(value)
    # The hash tells frames apart where only names are compared, as those of models are.
    name = f"a {library} frame{TABLES[argument]} ({frame.sha256[:_HASH_LENGTH]})"
    frames[name] = frame
    return name
