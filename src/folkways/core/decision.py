"""What a release team needs to know, in plain sentences. Terminal, summary and page all show it."""

from typing import Literal

from pydantic import BaseModel

ClaimKind = Literal[
    "incomplete",
    "failed",
    "drop",
    "tuning",
    "finding",
    "lag",
    "undecided",
    "caution",
    "passed",
    "gain",
    "score",
    "source",
]
"""In the order in which claims are told: losses first."""

Evidence = Literal["all", "wrong", "refused", "error", "lost", "gained"]
"""Which replies bear a claim out. `lost` and `gained` are against another run."""


class Claim(BaseModel):
    """One thing that was found, and where its replies are."""

    kind: ClaimKind
    text: str
    run: int
    """The run's place among those that were given, from 1."""
    against: int | None = None
    gate: str | None = None
    """As it was written, where the claim is a gate's verdict."""
    metric: str | None = None
    """For a gate or a change."""
    cultures: list[str] = []
    """Empty where it is about all of them."""
    probe: str | None = None
    condition: str | None = None
    evidence: Evidence | None = None
    """None where no replies could show it."""

    @property
    def is_loss(self) -> bool:
        """Whether it speaks against the model, or against trusting its figures yet."""
        return self.kind in ("incomplete", "failed", "drop", "undecided", "lag", "finding")


class Standing(BaseModel):
    """The verdict on one gated model, over all its tasks."""

    model: str
    verdict: Literal["passed", "failed", "undecided", "incomplete"]
    text: str


class Decision(BaseModel):
    headline: str
    standings: list[Standing] = []
    claims: list[Claim] = []
