"""What the displays read of each result. The results import the displays, and not the reverse."""

from typing import Protocol, runtime_checkable

from folkways.core.gate import GateVerdict
from folkways.core.metric import Metric
from folkways.core.problem import Problem


class Run(Protocol):
    task: str
    model: str
    complete: bool
    items: int
    ratings: list[str]
    outcomes: dict[str, int]
    metrics: list[Metric]
    diagnosis: dict[str, str]
    gates: list[GateVerdict]
    warnings: list[Problem]

    @property
    def headline(self) -> Metric: ...

    @property
    def is_written(self) -> bool: ...


@runtime_checkable
class Forecast(Protocol):
    """What a dry run has beside that."""

    requests: int
    cached: int
    to_ask: int
    judge_requests: int
    estimated_cost: float | None
    interval_width: dict[str, float | None]


class Difference(Protocol):
    """Its fields are frozen, so they are declared as properties."""

    @property
    def run(self) -> str: ...
    @property
    def against(self) -> str: ...
    @property
    def against_condition(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def probe(self) -> str: ...
    @property
    def condition(self) -> str | None: ...
    @property
    def slice(self) -> dict[str, str]: ...
    @property
    def value(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...
    @property
    def n(self) -> int: ...
    @property
    def p(self) -> float | None: ...
