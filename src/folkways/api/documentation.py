"""Document each argument once. Its config's help serves `help()`, `--help` and the manual."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from folkways.api.frames import TABLES, taking_frames
from folkways.config.base import Config, Option

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Command:
    function: Callable[..., Any]
    summary: str
    """The function's docstring, without its arguments."""
    config: type[Config]

    def arguments(self) -> list[tuple[inspect.Parameter, Option]]:
        options = self.config.options()
        parameters = inspect.signature(self.function).parameters
        return [(parameter, options[name]) for name, parameter in parameters.items()]


_RAISES = (
    "Raises:",
    "    FolkwaysError: For what makes the command line exit with 2, such as bad input. An",
    "        incomplete run or a failed gate raises nothing: read `complete` and `passed`.",
)
COMMANDS: dict[str, Command] = {}


def command(config: type[Config]) -> Callable[[Function], Function]:
    """Register a public function as a command, let it take frames, and document its arguments."""

    def register(function: Function) -> Function:
        function = cast(Function, taking_frames(function))
        registered = Command(function, inspect.getdoc(function) or "", config)
        COMMANDS[function.__name__] = registered
        lines = [f"    {one.name}: {option.help}" for one, option in registered.arguments()]
        if tables := [one.name for one, _ in registered.arguments() if one.name in TABLES]:
            lines += ["", f"A pandas or polars frame may stand for a table: {', '.join(tables)}."]
        function.__doc__ = "\n".join([registered.summary, "", "Args:", *lines, "", *_RAISES])
        return function

    return register
