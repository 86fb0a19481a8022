"""The config of `rate`."""

from pathlib import Path
from typing import ClassVar, Literal

from folkways.config.base import Config, group, option
from folkways.config.groups import DataConfig
from folkways.config.limits import MAX_COUNT
from folkways.config.types import Location, Names, OptionalLocation, OptionalName


class NewStudyConfig(Config):
    panel: ClassVar[str] = "rate new"

    task: OptionalName = option(
        None, "TASK", "The task of the data set, or replies to have a run's replies graded."
    )
    dataset: DataConfig = group(DataConfig)
    agree: int = option(2, "N", "How many of three raters must agree.", ge=2, le=3)
    per_rater: int | None = option(
        None, "N", "The most items that one rater gets.", ge=1, le=MAX_COUNT
    )
    completion_code: str | None = option(
        None, "CODE", "A code that raters see at the end, as Prolific needs."
    )
    consent: Location | None = option(None, "FILE", "Your own text for the consent page.")
    licence: str | None = option(None, "TEXT", "The data's licence, for the data card.")


class ServeConfig(Config):
    panel: ClassVar[str] = "rate serve"

    host: str | None = option(None, "ADDRESS", "Where to listen. Default: this computer alone.")
    lan: bool = option(False, "", "Let phones and computers on your network in.")
    port: int = option(8300, "N", "The port. 0 takes any free one.", ge=0, le=65_535)
    public_url: str | None = option(None, "URL", "The address that your proxy gives the site.")


class ExportConfig(Config):
    panel: ClassVar[str] = "rate export"

    out: OptionalLocation = option(None, "DIR", "The folder for the validated data set.")
    overwrite: bool = option(False, "", "Replace a different data set, and edits to our files.")


class WithdrawConfig(Config):
    panel: ClassVar[str] = "rate withdraw"

    rater: Names = option([], "NAME", "A rater's pseudonym or participant id. Repeatable.")
    item: Names = option([], "ID", "An item, which goes with its picture or clip. Repeatable.")
    dry_run: bool = option(False, "", "Show all that would go, and delete nothing.")


class RateConfig(Config):
    """Each step has a group of its own name."""

    step: Literal["new", "serve", "status", "export", "withdraw", "end", "reopen"] = option(
        "status", "STEP", "new, serve, status, withdraw, end, reopen or export."
    )
    study: Location = option(Path(), "STUDY", "The study's folder.")
    new: NewStudyConfig = group(NewStudyConfig)
    serve: ServeConfig = group(ServeConfig)
    export: ExportConfig = group(ExportConfig)
    withdraw: WithdrawConfig = group(WithdrawConfig)
