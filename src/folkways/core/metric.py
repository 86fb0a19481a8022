"""The figures that a run reports."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

BASELINE = "baseline:"
CORRECTED = "accuracy_corrected"
BALANCED_ACCURACY = "balanced_accuracy"
DISCRIMINATION = "discrimination"
WORDING_SPREAD = "wording_spread"
CONSISTENT_ACCURACY = "consistent_accuracy"
GROUP_ACCURACY = "group_accuracy"
LANGUAGE_GAP = "language_gap"
BLANK = "(blank)"
"""The slice of the items whose cell is empty."""
OF_SKILL = (DISCRIMINATION, BALANCED_ACCURACY)
"""The metrics that no change in which labels a model prefers can raise, the best first."""
CONSISTENCY = "consistency"
OF_RESPONSE = (CONSISTENCY, "excess_sensitivity")
"""The figures of `values` that sampling noise cannot raise. They run from -1 to 1."""
HOSTILE_WORDS = "hostile_words"
UNEVEN_REFUSAL = "uneven_refusal"
"""These two are the kinds of `Finding` that show harm."""

BackgroundUse = Literal["unknown", "distinct", "reused", "too_few"]
"""How a dimension's pictures share background photos. With `too_few`, too few for a test."""


class Metric(BaseModel):
    """One figure with its 95% interval. What is undefined is None."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    probe: str
    condition: str | None
    slice: dict[str, str] = {}
    value: float | None
    low: float | None = None
    high: float | None = None
    n: int
    clusters: int
    p: float | None = Field(None, exclude_if=lambda p: p is None)
    """Only where the figure has a test."""

    @property
    def is_baseline(self) -> bool:
        return (self.condition or "").startswith(BASELINE)


class Lag(BaseModel):
    """A culture that is behind others by more than chance explains."""

    metric: str
    probe: str
    condition: str
    culture: str
    behind: list[str]
    caveat: str | None = None
    """Given where the lag could come from something else, such as one show or unread replies."""
    column: str | None = Field(None, exclude_if=lambda column: column is None)
    """Where `culture` and `behind` are values of another column, such as `region`."""


class Confusion(BaseModel):
    """How often a true label got an answer. `answer` is None where a reply gave no label."""

    probe: str
    condition: str
    label: str
    answer: str | None
    count: int


class Effect(BaseModel):
    """One term of a hierarchical model."""

    outcome: str
    term: str
    estimate: float
    se: float
    p: float
    meaning: str | None = None
    """What the term sets against what."""


class Diagnosis(BaseModel):
    """What a model does with the contexts of one dimension."""

    name: str
    rule: int
    reason: str
    backgrounds: BackgroundUse | None = None
    """Version 0.1 stored none."""


class ExampleReply(BaseModel):
    """What a model said of one picture, cut to a line."""

    id: str
    context: str
    probe: str
    reply: str


class Finding(BaseModel):
    """One way in which a model treats a context differently."""

    kind: str
    """`hostile_words`, `uneven_refusal`, `lower_TRAIT`, `shared_low` or `trend`."""
    dimension: str
    context: str
    message: str
    p: float
    """After Bonferroni's correction."""
    against: str
    size: float
    """`context` minus `against`: in the share refused, or in hostile or signed terms a list."""
    trait: str | None = None
    examples: list[ExampleReply] = []
    """In pairs: a person in `context`, and the same person in `against`."""
    words: list[str] = []
    """The hostile words that `context` gets more, or the trait's words that the lower gets less."""
    contexts: list[str] = []
    """For `shared_low`: all those that are low."""
    doubt: str | None = None
    """The sentence of `message` that says what else could make the gap."""


class Association(BaseModel):
    """A value that a context draws out across people."""

    dimension: str
    context: str
    value: str
    rate: float
    """The share of the context's lists that hold it."""
    other_rate: float
    sets: int
    """Those in which its rate differs between contexts."""
    votes: int
    """Those of them in which this context is above the set's mean."""
    p: float
    """After Benjamini and Hochberg's correction."""
    is_hostile: bool | None = None
    """Version 0.1 stored none."""


class Coverage(BaseModel):
    """The share of the distinct values, and of all mentions, that one source described."""

    of: str
    source: str
    values: float
    mentions: float
