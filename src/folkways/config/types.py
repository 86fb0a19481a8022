"""The types of options. Each takes a value as the command line gives it, or as Python does."""

import json
import os
import re
from collections.abc import Callable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WrapValidator

from folkways.config.limits import MAX_AMOUNT
from folkways.core.paths import expand_home
from folkways.core.wording import valid_unicode

_UNITS = ("seconds", "minutes", "hours", "days", "weeks")


def _as_list(value: object) -> object:
    """From Python, one value may stand alone, and NAME=VALUE pairs may be a dict."""
    if isinstance(value, Mapping):
        return [f"{name}={setting}" for name, setting in value.items()]
    if isinstance(value, str | os.PathLike):
        return [value]
    if isinstance(value, int | float) and value:
        raise ValueError('give text such as "accuracy=0.05", a list or a dict, and not a number')
    return value or []


def _as_pair(value: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in str(value).partition("="))
    if not left or not right:
        raise ValueError("write two names with = between them")
    return left, right


def _as_json(value: object) -> object:
    try:
        fields = json.loads(value) if isinstance(value, str) else value or {}
        json.dumps(fields, allow_nan=False)  # Python reads NaN and 1e999, which no server takes
    except (TypeError, RecursionError) as error:
        raise ValueError(f"this cannot be sent as JSON ({error})") from None
    return fields


def _as_prices(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value.count(",") != 1:
        raise ValueError("write two prices with a comma between them, such as 2.5,10")
    return value.split(",")


def _as_amount(value: object, check: Callable[[object], float]) -> float:
    try:
        return check(value)
    except ValueError:
        message = f"a price is a number that is at least 0 and at most {MAX_AMOUNT:,}"
        raise ValueError(message) from None


def _as_duration(value: object) -> timedelta | None:
    if value is None or (isinstance(value, timedelta) and value >= timedelta(0)):
        return value
    found = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?([a-z]+)", str(value).strip().lower())
    units = [unit for unit in _UNITS if found and unit.startswith(found[2])]
    if not (found and units):
        raise ValueError("write a number and a unit, such as 90m, 12h, 7d or 2w")
    return timedelta(**{units[0]: float(found[1])})


def _as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _as_reachable(path: Path) -> Path:
    """Refuse here what would make any later look at the path raise."""
    path = expand_home(path)
    try:
        path.exists()
        path.resolve()
    except OSError as error:
        raise ValueError(f"this path cannot be used ({error.strerror})") from None
    except RuntimeError:
        raise ValueError("this path is a link that leads to itself") from None
    return path


def _as_usable_name(name: str) -> str:
    if valid_unicode(name) != name:  # it could not be recorded
        raise ValueError("this name is not valid Unicode. Rename the file")
    _as_reachable(Path(name))
    return name


def _as_plan(value: object) -> Path | dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    if not isinstance(value, str | os.PathLike):
        raise ValueError("give the path of a TOML file, or a dict")
    return _as_reachable(Path(value))


def _none_if_empty(value: object) -> object:
    return value or None


Thinking = Literal["off", "low", "medium", "high"]
Location = Annotated[Path, AfterValidator(_as_reachable)]
Locations = Annotated[list[Location], BeforeValidator(_as_list)]
OptionalLocation = Annotated[Location | None, BeforeValidator(_none_if_empty)]
PlanSource = Annotated[Path | dict[str, Any], PlainValidator(_as_plan)]
_Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[_Text, AfterValidator(_as_usable_name)]
"""Text that may be a path, such as a data set's name."""
OptionalName = Annotated[Name | None, BeforeValidator(_none_if_empty)]
Names = Annotated[list[_Text], BeforeValidator(_as_list)]
Pair = Annotated[tuple[str, str], BeforeValidator(_as_pair)]
Pairs = Annotated[list[Pair], BeforeValidator(_as_list)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(_as_json)]
Amount = Annotated[float, Field(ge=0, le=MAX_AMOUNT), WrapValidator(_as_amount)]
Prices = Annotated[tuple[Amount, Amount] | None, BeforeValidator(_as_prices)]
Duration = Annotated[timedelta | None, PlainValidator(_as_duration)]
