"""The `folkways` command. Each subcommand is made from the function of the same name."""

import atexit
import gc
import inspect
import io
import os
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from folkways.api.documentation import COMMANDS, Command
from folkways.cli.console import complain, show_logs
from folkways.config.base import Option, flag
from folkways.core.errors import FolkwaysError
from folkways.core.version import VERSION
from folkways.core.wording import printable

_ORDER = (
    "demo",
    "audit",
    "check",
    "run",
    "score",
    "compare",
    "report",
    "judge",
    "agreement",
    "build",
    "rate",
    "train",
    "prompts",
    "cache",
)
_OBJECTS_BETWEEN_COLLECTIONS = 10_000
_DEBUG = typer.Option("--debug", help="Show the traceback of an error.", metavar=" ")
_JSON = typer.Option("--json", help="Print the result as JSON, and nothing else.", metavar=" ")


class _Commands(TyperGroup):
    """Typer's own errors quote the words that were typed, and a file's name may be among them."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _printable_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _printable_errors():
            return super().invoke(ctx)


@contextmanager
def _printable_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Typer 0.26 has no public name for the class of its errors
        if hasattr(error, "message"):
            error.message = printable(error.message)
        raise


def commands() -> dict[str, Command]:
    """The commands, in the order in which `--help` lists them."""
    return {name: COMMANDS[name] for name in sorted(COMMANDS, key=_ORDER.index)}


def make_app(words: Collection[str] | None = None) -> typer.Typer:
    """Only the commands among `words` get their options: making them all would slow every start."""
    app = typer.Typer(cls=_Commands, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_before_any)
    for name, command in commands().items():
        is_needed = words is None or name in words
        app.command(name, help=command.summary)(_callback(command) if is_needed else lambda: None)
    return app


def main() -> None:
    _collect_garbage_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    show_logs()
    is_completing = "_FOLKWAYS_COMPLETE" in os.environ
    make_app(None if is_completing else sys.argv)(prog_name="folkways")


def _collect_garbage_seldom() -> None:
    """The libraries' many objects live to the end, so looking through them is mostly in vain."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python looks through them all again as it exits


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"folkways {VERSION}")
        raise typer.Exit


def _before_any(
    debug: Annotated[bool, _DEBUG] = False,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Measure how well vision-language models understand the world's cultures."""


def _callback(command: Command) -> Callable[..., None]:
    """Make the function that Typer calls, with a parameter for each of the command's."""

    def callback(context: typer.Context, json: bool, debug: bool, **arguments: Any) -> None:
        from folkways.cli.printing import exit_code, print_json, print_result

        debug = debug or context.find_root().params["debug"]
        result = None
        try:
            result = command.function(**arguments)
            if json:
                print_json(result)
            print_result(result, arguments, quietly=json)
        except KeyboardInterrupt:
            _fail("Interrupted. Nothing received is lost: repeat the command to go on.", 130, False)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except FolkwaysError as error:
            _fail(f"Error: {error}", 2, debug)
        except Exception as error:
            _fail(f"Unexpected error: {error!r}{_where(error)}. Add --debug for more.", 1, debug)
        raise typer.Exit(exit_code(result))

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [
        inspect.Parameter("context", keyword, annotation=typer.Context),
        *(_for_typer(parameter, option) for parameter, option in command.arguments()),
        inspect.Parameter("json", keyword, default=False, annotation=Annotated[bool, _JSON]),
        inspect.Parameter("debug", keyword, default=False, annotation=Annotated[bool, _DEBUG]),
    ]
    callback.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return callback


def _for_typer(parameter: inspect.Parameter, option: Option) -> inspect.Parameter:
    """Typer only collects text here. The config converts and checks it, as it does for Python."""
    kind: Any = str | None
    if option.is_flag:
        kind = bool
    elif option.is_repeatable:
        kind = list[str] | None
    words: dict[str, Any] = {"help": option.help, "metavar": option.metavar or " "}
    if parameter.kind is inspect.Parameter.KEYWORD_ONLY:
        details = typer.Option(flag(parameter.name), rich_help_panel=option.panel, **words)
    else:
        details = typer.Argument(**words)
    default = None if parameter.default == () else parameter.default
    return inspect.Parameter(
        parameter.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=str(default) if type(default) in (int, float) else default,
        annotation=Annotated[kind, details],
    )


def _where(error: Exception) -> str:
    """Name the last line of a plugin that an error passed through, if there is one."""
    plugins = {entry.module.partition(".")[0] for entry in _plugin_entry_points()} - {"folkways"}
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__", "").partition(".")[0] in plugins:
            return f", in a plugin, at {frame.f_code.co_filename}:{line}"
    return ""


def _plugin_entry_points() -> list[EntryPoint]:
    return [*entry_points(group="folkways.tasks"), *entry_points(group="folkways.models")]


def _fail(message: str, code: int, debug: bool) -> NoReturn:
    if debug:
        complain(traceback.format_exc().rstrip())
    complain(message)
    raise typer.Exit(code)
