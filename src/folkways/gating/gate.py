"""A release gate as it is written, and the figures that it is about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeVar

from folkways.core.errors import InputError, unknown
from folkways.core.metric import LANGUAGE_GAP, Metric
from folkways.data.countries import country_name
from folkways.tasks.outcomes import RATES

Kind = Literal["fail-under", "fail-over", "no-worse"]
Row = TypeVar("Row", bound=Metric)

_SYNTAX = re.compile(
    r"(?:(?P<where>[^=@]+):\s*)?(?P<metric>\w+)(?:@(?P<condition>[^/=]+)?(?:/(?P<probe>[^=]+))?)?"
    r"\s*=\s*(?P<threshold>-?[0-9]*\.?[0-9]+(?:e-?[0-9]+)?)"
)
_EVERY_CULTURE = "worst"


@dataclass(frozen=True)
class Gate:
    """A threshold on one metric, or for `no-worse` a margin on its difference from a baseline."""

    text: str
    kind: Kind
    metric: str
    threshold: float
    every_culture: bool
    culture: str | None
    condition: str | None
    probe: str | None

    @classmethod
    def parse(cls, text: str, kind: Kind) -> Self:
        """Read `[worst:|COUNTRY:]METRIC[@CONDITION/PROBE]=VALUE`."""
        shown = f"--{kind} {text}"
        found = _SYNTAX.fullmatch(text.strip())
        if not found:
            example = "0.05" if kind == "no-worse" else "0.6"
            raise InputError(
                f"Cannot read {shown}. Write [worst: or COUNTRY:]METRIC[@CONDITION/PROBE]=VALUE, "
                f"such as accuracy={example} or Nigeria:accuracy={example}."
            )
        where = (found["where"] or "").strip()
        every_culture = where.lower() == _EVERY_CULTURE
        return cls(
            text=shown,
            kind=kind,
            metric=found["metric"],
            threshold=float(found["threshold"]),
            every_culture=every_culture,
            culture=where if where and not every_culture else None,
            condition=found["condition"],
            probe=found["probe"],
        )

    @property
    def is_by_culture(self) -> bool:
        return self.every_culture or self.culture is not None

    @property
    def is_floor(self) -> bool:
        """Whether higher is better. Against a baseline it is, but for refusals and their like."""
        if self.kind == "no-worse":
            return self.metric not in RATES
        return self.kind == "fail-under"

    def among(self, cultures: Iterable[str]) -> Self:
        """Spell the gate's culture as the data does. Raises if the data has no such culture."""
        if self.culture is None:
            return self
        known = sorted(set(cultures))
        if name := spelled_as(self.culture, known):
            return replace(self, culture=name)
        raise InputError(f"{self.text}: {unknown('culture in this data', self.culture, known)}")

    def require_known(
        self, metrics: Iterable[str], conditions: Iterable[str], probes: Iterable[str]
    ) -> None:
        for what, name, known in (
            ("metric", self.metric, list(metrics)),
            ("condition", self.condition, list(conditions)),
            ("probe", self.probe, list(probes)),
        ):
            if name is not None and name not in known:
                raise InputError(f"{self.text}: {unknown(f'{what} in this run', name, known)}")

    def rows(self, metrics: Sequence[Row], culture: str, stratum: str | None) -> list[Row]:
        """Select the rows that the gate is about, of the first condition and probe that has any.

        Where figures are kept apart by a `stratum`, each of its values must clear the gate.
        """
        sliced_by = {culture} if self.is_by_culture else set()
        gaps = [row for row in metrics if row.name == LANGUAGE_GAP]
        if self.metric == LANGUAGE_GAP and all(row.slice for row in gaps):
            sliced_by = {"language"}  # translations are paired, and every language must clear it
        rows = [
            row
            for row in metrics
            if row.name == self.metric
            and not row.is_baseline
            and self.condition in (None, row.condition)
            and self.probe in (None, row.probe)
            and set(row.slice) - {stratum} == sliced_by
        ]
        first = [r for r in rows if (r.condition, r.probe) == (rows[0].condition, rows[0].probe)]
        return [row for row in first if self.culture in (None, row.slice.get(culture))]


def spelled_as(typed: str, cultures: Iterable[str]) -> str | None:
    """Find a culture by its name in any letter case, or a country by any of its names and codes."""
    by_name = {name.casefold(): name for name in cultures}
    return by_name.get(typed.strip().casefold()) or by_name.get(country_name(typed).casefold())
