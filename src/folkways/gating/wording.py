"""A gate, and each figure's verdict under it, in words that need no manual."""

from dataclasses import dataclass

from folkways.core.gate import Verdict
from folkways.core.metric import DISCRIMINATION, OF_RESPONSE, WORDING_SPREAD, Metric
from folkways.core.wording import amount, count, figure_words, points
from folkways.gating.gate import Gate
from folkways.storage.results import Difference
from folkways.tasks.outcomes import REFUSAL_RATE


@dataclass(frozen=True)
class Words:
    gate: Gate
    culture: str
    """The name of the column that holds it."""
    is_five_point: bool
    part: str = ""
    """The condition and probe, where they are not the headline's."""
    baseline: str = ""

    @property
    def is_difference(self) -> bool:
        """Whether the gated figure is itself a difference, and so may be below 0."""
        name = self.gate.metric
        is_signed = name in (DISCRIMINATION, WORDING_SPREAD, *OF_RESPONSE)
        return is_signed or "_gap" in name or name.startswith("barrier_")

    @property
    def limits_refusals(self) -> bool:
        return self.gate.metric == REFUSAL_RATE and self.gate.kind == "fail-over"

    @property
    def figure(self) -> str:
        return figure_words(self.gate.metric) + self.part

    @property
    def limit(self) -> str:
        """The threshold or the margin, with no more digits than it was given with."""
        number = round(self.gate.threshold * (1 if self.is_five_point else 100), 10)
        if self.gate.kind == "no-worse":
            return f"{number:g} point" + ("" if number == 1 else "s")
        return f"{number:g}" if self.is_five_point else f"{number:g}%"

    @property
    def bound(self) -> str:
        """What the figure must be, as in "at least 60%"."""
        gate = self.gate
        if gate.kind != "no-worse":
            return f"at {'least' if gate.is_floor else 'most'} {self.limit}"
        if not gate.threshold:
            return f"better than that of {self.baseline}"
        side = "below" if gate.is_floor else "above"
        return f"less than {self.limit} {side} that of {self.baseline}"

    @property
    def rule(self) -> str:
        where = f" in every {self.culture}" if self.gate.every_culture else ""
        if self.gate.culture:
            where = f" in {self.gate.culture}"
        return f"{self.figure} must be {self.bound}{where}"

    def where(self, row: Metric) -> str:
        own = row.slice.get(self.culture)
        names = [own] if own else list(row.slice.values())
        return "".join(f" in {name}" for name in names)

    def of_threshold(self, row: Metric, verdict: Verdict, needed: int | None) -> str:
        where = self.where(row)
        if row.value is None:
            return f"there are too few scored items to give {self.figure}{where}"
        found = f"{self.figure}{where} is {amount(row.value, self.is_five_point)}"
        if verdict == "passed":
            return f"{found}, which clears the limit of {self.limit}"
        if verdict == "failed":
            return f"{found}, which is {'under' if self.gate.is_floor else 'over'} {self.limit}"
        goal = f"{'at least' if self.gate.is_floor else 'under'} {self.limit}"
        if self.limits_refusals and row.value == 0:
            none = f"none refused{self.part}{where}"
            if not self.gate.threshold:
                return f"{none}, but no number of items can show that none ever would"
            return f"{none}, but too few items to show {goal}{_sizes(row, needed)}"
        return f"{found}, with too few items to tell whether it is {goal}{_sizes(row, needed)}"

    def of_margin(
        self, row: Difference, verdict: Verdict, needed: int | None, is_drop: bool
    ) -> str:
        own, other = (amount(v, self.is_five_point) for v in (row.run_value, row.against_value))
        found = f"{self.figure}{self.where(row)} is {own} against {other} for {self.baseline}"
        change = "drop" if self.gate.is_floor else "rise"
        size = f"a {change} of {points(abs(row.value or 0), self.is_five_point)} points"
        if not self.gate.threshold and verdict != "failed":
            shown = "is" if verdict == "passed" else "is not"
            return f"{found}, and {shown} shown to be better, as a margin of 0 demands"
        if verdict == "passed":
            return f"{found}, which rules out a {change} of {self.limit}"
        if verdict == "failed":
            return f"{found}, {size} where the margin is {self.limit}"
        lacking = "items or wordings" if row.wordings > 1 else "items"
        doubt = f"too few {lacking} to rule out a {change} of {self.limit}{_sizes(row, needed)}"
        if is_drop:
            return f"{found}, {size} that is more than chance, with {doubt}"
        return f"{found}: no {change} was shown, but there are {doubt}"


def _sizes(row: Metric, needed: int | None) -> str:
    scored = (
        f"it has {count(row.clusters, 'item' if row.n == row.clusters else 'independent item')}"
    )
    return f" ({scored}, and needs about {needed:,})" if needed else f" ({scored})"
