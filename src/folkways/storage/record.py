"""run.json: all that is needed to repeat a run."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from folkways.core.credit import Credit
from folkways.storage.training_record import AdapterInfo

FORMAT = 1
# Some fields have plainer names than the keys under which they are stored.
_STORED_BY_ALIAS = ConfigDict(validate_by_name=True, serialize_by_alias=True)


class ModelRecord(BaseModel):
    """A model or a judge. Its further fields are its identity, which each backend defines."""

    model_config = ConfigDict(extra="allow")

    spec: str


class DataRecord(BaseModel):
    name: str
    revision: str | None = None
    hash: str
    """Of the table's cells."""
    media_hash: str | None = None
    """Of the pictures that were shown."""
    credit: Credit | None = Field(None, exclude_if=lambda credit: credit is None)
    """For a published benchmark."""
    population: dict[str, int] = Field({}, exclude_if=lambda sizes: not sizes)
    """Where the items are a sample: how many each culture has in all."""


class RunSettings(BaseModel):
    """What decides a reply or a score. Every option of `Role.RESULTS` is a field, named or not."""

    model_config = ConfigDict(extra="allow")

    conditions: list[str]
    probes: list[str]
    scale: str | None
    limit: int | None
    seed: int


class RunLayout(BaseModel):
    """Enough of the task's layout to present the results where the task is not installed."""

    model_config = _STORED_BY_ALIAS

    title: str
    metrics: dict[str, list[str]]
    """By probe, each with its headline first."""
    labels: list[str]
    group: str
    culture: str
    stratify_by: str | None = Field(None, alias="apart")
    slices: list[str]
    notes: dict[str, str]
    """What each condition and baseline means."""
    is_judged: bool = False
    crossings: list[str] = Field([], exclude_if=lambda names: not names)
    """The slices by several columns, such as country*facet."""

    def headline_of(self, probe: str) -> str:
        return self.metrics[probe][0]


class RunRecord(BaseModel):
    model_config = _STORED_BY_ALIAS

    format: int = FORMAT
    command: str
    task: str
    model: ModelRecord
    judge: ModelRecord
    reader: ModelRecord | None = None
    """The model of --reader."""
    data: DataRecord
    settings: RunSettings
    options: dict[str, JsonValue]
    """The options of `Role.EXECUTION`, which decide no result."""
    prompt_version: str
    prompts: dict[str, Any]
    layout: RunLayout
    deviations: list[str] = Field([], alias="departures")
    """From the paper's protocol."""
    versions: dict[str, str]
    execution: dict[str, Any] = {}
    """For a local model: its `path`, and under Ray the `engine` and `workers`."""
    adapter: AdapterInfo | None = Field(None, alias="taught")
    """For a model that `train` made."""
    served_by: list[str] = []
    tokens: dict[str, int] = {}
    finished: str | None = None

    @property
    def asked_a_model(self) -> bool:
        """Whether the replies are the run's own, and did not come from a file."""
        return self.command == "run"

    def differences(self, other: "RunRecord") -> list[str]:
        """Name what makes the two different runs. A changed picture file does not."""
        mine = self._identity()
        theirs = other._identity()
        return [name for name in mine | theirs if mine.get(name) != theirs.get(name)]

    def has(self, name: str, options: Mapping[str, object]) -> bool:
        """Whether this run was made with the value that `options` has for a setting or judge."""
        own = self.settings.model_dump() | {"judge": self.judge.spec}
        return name in options and own.get(name) == options[name]

    def _identity(self) -> dict[str, Any]:
        stored = self.model_dump(mode="json")
        return {
            **{name: stored[name] for name in ("command", "task", "judge", "reader")},
            **{f"model {name}": value for name, value in stored["model"].items()},
            "data": self.data.hash,
            "prompts": self.prompt_version,
            # A flag that is off is the same as one that an older version lacked.
            **{name: value for name, value in stored["settings"].items() if value is not False},
        }
