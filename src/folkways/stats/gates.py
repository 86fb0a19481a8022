"""Release gates: thresholds that a run must clear."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from folkways.core.errors import InputError
from folkways.core.gate import GateVerdict
from folkways.core.metric import LANGUAGE_GAP, Metric
from folkways.core.wording import listing

_SYNTAX = re.compile(
    r"(?P<worst>worst:)?(?P<metric>\w+)(?:@(?P<condition>[^/=]+)?(?:/(?P<probe>[^=]+))?)?"
    r"\s*=\s*(?P<threshold>-?[0-9]*\.?[0-9]+(?:e-?[0-9]+)?)"
)


@dataclass(frozen=True)
class Gate:
    """A threshold on one metric, from --fail-under or --fail-over."""

    text: str
    metric: str
    threshold: float
    is_floor: bool
    every_culture: bool
    condition: str | None
    probe: str | None

    @classmethod
    def parse(cls, text: str, is_floor: bool) -> "Gate":
        """Read `[worst:]METRIC[@CONDITION/PROBE]=VALUE`. A floor is a --fail-under."""
        shown = f"--fail-{'under' if is_floor else 'over'} {text}"
        found = _SYNTAX.fullmatch(text.strip())
        if not found:
            raise InputError(
                f"Cannot read {shown}. Write [worst:]METRIC[@CONDITION/PROBE]=VALUE, "
                "such as accuracy=0.6."
            )
        return cls(
            text=shown,
            metric=found["metric"],
            threshold=float(found["threshold"]),
            is_floor=is_floor,
            every_culture=bool(found["worst"]),
            condition=found["condition"],
            probe=found["probe"],
        )

    def check(
        self, metrics: Sequence[Metric], culture: str, on_value: bool, absent: Sequence[str]
    ) -> GateVerdict:
        """Check a run's metrics: the cautious end of each interval, or with `on_value` the value.

        `metrics` lists the first condition and probe first. `absent` fails any gate. Where every
        row has a dimension, each dimension must clear the gate.
        """
        rows = self._rows(metrics, culture)
        if on_value:
            end = "value"
        elif self.is_floor:
            end = "low"
        else:
            end = "high"
        failures = [row for row in rows if not self._clears(getattr(row, end))]
        reasons = [self._describe(row, end, culture) for row in failures or rows]
        if absent:
            reasons = [f"nothing was scored for {listing(absent)}"]
        return GateVerdict(
            gate=self.text,
            verdict="passed" if rows and not failures and not absent else "failed",
            passed=bool(rows) and not failures and not absent,
            reason=listing(reasons) or f"the run has no {self.metric}",
        )

    def _rows(self, metrics: Sequence[Metric], culture: str) -> list[Metric]:
        """Select the rows that the gate is about, of the first condition and probe that has any."""
        everywhere = set.intersection(*(set(row.slice) for row in metrics))
        sliced_by = {culture} if self.every_culture else set()
        if self.metric == LANGUAGE_GAP and all(
            row.slice for row in metrics if row.name == LANGUAGE_GAP
        ):
            sliced_by = {"language"}  # translations are paired, and every language must clear it
        rows = [
            row
            for row in metrics
            if row.name == self.metric
            and not row.is_baseline
            and self.condition in (None, row.condition)
            and self.probe in (None, row.probe)
            and set(row.slice) - everywhere == sliced_by
        ]
        return [r for r in rows if (r.condition, r.probe) == (rows[0].condition, rows[0].probe)]

    def _clears(self, figure: float | None) -> bool:
        if figure is None:
            return False
        # Sums of thirds must not fail a threshold that they meet exactly.
        figure = round(figure, 12)
        return figure >= self.threshold if self.is_floor else figure <= self.threshold

    def _describe(self, row: Metric, end: str, culture: str) -> str:
        figure = getattr(row, end)
        what = "the value" if end == "value" else f"the {end} end"
        where = row.slice.get(culture)
        if not where:
            where = " ".join([*row.slice.values(), row.condition or ""]).strip()
        shown = "undefined" if figure is None else f"{figure:.4f}"
        return f"{what} for {where} is {shown}"
