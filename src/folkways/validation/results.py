"""What `check`, `judge` and `agreement` return. `--json` prints these."""

from pydantic import BaseModel

from folkways.core.problem import Problem
from folkways.notebook.panel import Displayed, Panel
from folkways.notebook.panels import check_panel


class CheckResult(Displayed, BaseModel):
    items: int
    cultures: dict[str, int] = {}
    problems: list[Problem] = []
    missing: list[dict[str, str | None]] = []
    """Each absent file, with where the table says that it can be got."""

    @property
    def passed(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)

    def _panel(self) -> Panel:
        return check_panel(self.items, self.cultures, self.problems)


class Agreement(BaseModel):
    n: int
    """Replies that got a verdict. Those that did not are `failed`, and left out."""
    agreement: float | None = None
    kappa: float | None = None
    failed: int = 0
    judge_accuracy: float | None = None
    human_accuracy: float | None = None


class JudgeResult(Agreement):
    judge: str
    by_country: dict[str, Agreement] = {}
    reasons: dict[str, int] = {}
    """Why verdicts failed, with counts."""
    deviations: list[str] = []
    """Where the judge was not asked as stated, such as not greedily."""


class JudgeDryRun(JudgeResult):
    dry_run: bool = True
    requests: int
    cached: int
    to_ask: int
    estimated_cost: float | None
    example: str | None


class Reliability(BaseModel):
    items: int
    raters: int
    alpha: float | None
    alpha_low: float | None
    alpha_high: float | None
    fleiss_kappa: float | None
    fleiss_low: float | None
    fleiss_high: float | None
    fleiss_items: int


class RaterAgreement(Reliability):
    by: dict[str, dict[str, Reliability]] = {}
    """By column, then by its value."""
