"""What a release gate found."""

from typing import Any, Literal

from pydantic import BaseModel, model_validator

Verdict = Literal["passed", "failed", "undecided"]


class GateCheck(BaseModel):
    """One figure against its gate: the overall one, or that of one culture."""

    slice: dict[str, str] = {}
    culture: str | None = None
    verdict: Verdict
    value: float | None = None
    """Against a baseline, this and its interval are the run's figure minus the baseline's."""
    low: float | None = None
    high: float | None = None
    clusters: int = 0
    clusters_needed: int | None = None
    """Where it is undecided: about how many in all would decide it, if the figure stays."""
    reason: str


class GateVerdict(BaseModel):
    """Whether a run cleared one release gate, and why."""

    gate: str
    passed: bool
    reason: str
    verdict: Verdict
    """`undecided` does not pass either, but more data could change it."""
    rule: str | None = None
    """The gate in words. Version 0.1 stored only `gate`, `passed` and `reason`."""
    metric: str | None = None
    probe: str | None = None
    condition: str | None = None
    run: str | None = None
    against: str | None = None
    """For a gate against a baseline: the run that is gated, and that baseline."""
    checks: list[GateCheck] = []
    """The worst first, and then the required countries that did not pass."""

    @model_validator(mode="before")
    @classmethod
    def _with_verdict(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "verdict" not in fields:
            return fields | {"verdict": "passed" if fields.get("passed") else "failed"}
        return fields
