"""What every config shares: options that are declared once, and set by their flat names."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Any, ClassVar, Self, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from folkways.core.errors import InputError

Unused = dict[str, str]
"""The options that can have no effect on a command, each with the reason."""

_LIMITS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


class Role(StrEnum):
    """Whether an option affects a run's results, which decides where run.json records it."""

    RESULTS = "settings"
    """It decides a reply or a score, so another value makes another run."""
    EXECUTION = "options"
    """It changes only speed, cost or presentation."""
    UNRECORDED = "unrecorded"
    """It may hold a secret, or it is recorded through what it names, such as a file's hash."""


@dataclass(frozen=True)
class Option:
    """One option, as `help()`, `--help` and the command reference show it."""

    help: str
    metavar: str
    panel: str
    role: Role
    default: object
    is_flag: bool
    is_repeatable: bool
    limits: str
    """For a number, such as "at least 1 and at most 1000"."""


def option(
    default: object, metavar: str, text: str, role: Role = Role.UNRECORDED, **limits: Any
) -> Any:
    """Declare a config's field. `metavar` stands for its value in `--help`."""
    details: dict[str, Any] = {"metavar": metavar, "role": role}
    return Field(default, description=text, json_schema_extra=details, **limits)


def flag(name: str) -> str:
    """The command line's spelling of an option."""
    return "--" + name.replace("_", "-")


def warn_unused(unused: Unused) -> None:
    for name, reason in unused.items():
        logging.getLogger("folkways").warning("%s has no effect, as %s.", flag(name), reason)


class Config(BaseModel):
    """A frozen group of options. A field that is itself a `Config` nests another group.

    Users see no groups, so the methods here take each option by its own name, at any depth.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    panel: ClassVar[str] = "Options"
    """The heading in `--help`."""

    @classmethod
    def of(cls, **keywords: object) -> Self:
        """Check and convert the options. Raises `InputError` with every fault."""
        try:
            return cls.model_validate(cls._nested(keywords))
        except ValidationError as error:
            faults = []
            for fault in error.errors():
                name = next(part for part in fault["loc"] if part not in _group_names(cls))
                message = fault["msg"].removeprefix("Value error, ")
                known = cls.options().get(str(name))
                if known and known.limits:
                    kind = "a whole number" if fault["type"].startswith("int") else "a number"
                    message = f"Input should be {kind} that is {known.limits}"
                faults.append(f"{flag(str(name))}: {message}.")
            raise InputError(" ".join(faults)) from None

    @classmethod
    def options(cls) -> Mapping[str, Option]:
        return _options(cls)

    def values(self) -> dict[str, Any]:
        """The value of every option."""
        values = {}
        for name, value in self:
            if isinstance(value, Config):
                values.update(value.values())
            else:
                values[name] = value
        return values

    def recorded(self, role: Role) -> dict[str, Any]:
        """The options of one role, as JSON values."""
        own = {name for name, known in self.options().items() if known.role is role}
        values = self.model_dump(mode="json", include=own - set(_groups(type(self))))
        for name in _groups(type(self)):
            values.update(getattr(self, name).recorded(role))
        return values

    def given(self) -> list[str]:
        """The options that differ from their defaults."""
        options = self.options()
        return [name for name, value in self.values().items() if value != options[name].default]

    def updated(self, **changes: object) -> Self:
        """A copy with other values, which are not checked again."""
        fields: dict[str, object] = {}
        for name, value in self:
            if isinstance(value, Config):
                fields[name] = value.updated(**changes)
            elif name in changes:
                fields[name] = changes[name]
        return self.model_copy(update=fields)

    def without(self, names: Iterable[str]) -> Self:
        """A copy in which these options have their defaults."""
        options = self.options()
        return self.updated(**{name: options[name].default for name in names if name in options})

    def given_among(self, unused: Unused) -> Unused:
        return {name: unused[name] for name in self.given() if name in unused}

    def drop_unused(self, unused: Unused) -> Self:
        """Warn of each option that was given and has no effect, and return a copy without it."""
        warn_unused(self.given_among(unused))
        return self.without(unused)

    @classmethod
    def _nested(cls, keywords: Mapping[str, object]) -> dict[str, object]:
        fields = dict(keywords)
        for name, group in _groups(cls).items():
            own = {key: fields.pop(key) for key in group.options() if key in fields}
            fields[name] = group._nested(own)
        return fields


def group(kind: type[Config]) -> Any:
    """Declare a nested group, whose options all have their defaults unless they are given."""
    return Field(default_factory=kind)


@cache
def _groups(config: type[Config]) -> dict[str, type[Config]]:
    kinds = {name: field.annotation for name, field in config.model_fields.items()}
    return {
        name: kind
        for name, kind in kinds.items()
        if isinstance(kind, type) and issubclass(kind, Config)
    }


def _group_names(config: type[Config]) -> set[str]:
    names = set(_groups(config))
    for inner in _groups(config).values():
        names |= _group_names(inner)
    return names


@cache
def _options(config: type[Config]) -> dict[str, Option]:
    options: dict[str, Option] = {}
    for name, field in config.model_fields.items():
        if name in _groups(config):
            options.update(_options(_groups(config)[name]))
            continue
        details: Any = field.json_schema_extra
        options[name] = Option(
            help=field.description or "",
            metavar=details["metavar"],
            panel=config.panel,
            role=details["role"],
            default=field.default,
            is_flag=field.annotation is bool,
            is_repeatable=get_origin(field.annotation) is list,
            limits=_limits_in_words(field.metadata),
        )
    return options


def _limits_in_words(constraints: Sequence[object]) -> str:
    limits = []
    for key, words in _LIMITS.items():
        for number in (getattr(one, key) for one in constraints if hasattr(one, key)):
            is_long = number >= 100_000
            limits.append(f"{words} {number:,}" if is_long else f"{words} {number}")
    return " and ".join(limits)
