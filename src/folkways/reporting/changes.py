"""Where a run is shown to be worse or better than the one that it is set against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from folkways.core.decision import Claim, Evidence
from folkways.core.metric import Metric
from folkways.core.wording import amount, figure_words, in_prose, part_words, points
from folkways.reporting.contender import Contender, Match
from folkways.reporting.findings import headlines, is_real
from folkways.storage.results import Difference
from folkways.tasks.outcomes import REFUSAL_RATE

# More sentences than these become one list.
_MOST_TOLD_IN_FULL = 3


@dataclass(frozen=True)
class Changes:
    """A contender's differences in each probe's main figure, and in refusals."""

    one: Contender
    match: Match

    def claims(self) -> Iterator[Claim]:
        # The items that failed may be the hard ones, so an incomplete run shows no gain.
        is_complete = self.one.results.complete and self.match.run.results.complete
        yield from (claim for claim in self._changes() if is_complete or claim.kind == "drop")
        for warning in self.match.warnings:
            yield self.one.claim("caution", warning.message, against=self.match.number)

    def _changes(self) -> Iterator[Claim]:
        for at, (overall, *cultures) in enumerate(self._groups()):
            if is_real(overall) and not self._is_told(overall):
                yield self._claim([overall])
            elif at == 0 and not is_real(overall):
                yield self._no_difference(overall)
            shown = [row for row in cultures if is_real(row) and not self._is_told(row)]
            shown.sort(key=lambda row: -abs(row.value or 0))
            losses = [row for row in shown if is_loss(row)]
            gains = [row for row in shown if not is_loss(row)]
            if len(losses) <= _MOST_TOLD_IN_FULL:
                yield from (self._claim([row]) for row in losses)
            else:
                yield self._claim(losses)
            if gains:
                yield self._claim(gains)

    def losses(self) -> list[Difference]:
        """Every shown loss, with those in single cultures first, and of those the largest."""
        rows = [row for group in self._groups() for row in group if is_real(row) and is_loss(row)]
        return sorted(rows, key=lambda row: (not row.slice, -abs(row.value or 0) / _span(row)))

    def _groups(self) -> list[list[Difference]]:
        groups = headlines(self.match.differences, self.match.run)
        refusals: dict[tuple[object, ...], list[Difference]] = {}
        for row in self.match.differences:
            if row.name == REFUSAL_RATE:
                refusals.setdefault((row.probe, row.condition), []).append(row)
        return [*groups, *refusals.values()]

    def _is_told(self, row: Difference) -> bool:
        """Whether a failed gate says it already."""
        return any(
            (gate.metric, gate.probe, gate.condition, check.slice)
            == (row.name, row.probe, row.condition, row.slice)
            for gate in self.one.gates
            for check in gate.checks
            if gate.against == self.match.model and check.verdict == "failed"
        )

    def _claim(self, rows: Sequence[Difference]) -> Claim:
        first = rows[0]
        is_worse = is_loss(first)
        verb = "is worse" if is_worse else "is better"
        if first.name == REFUSAL_RATE:
            verb = "refuses more" if is_worse else "refuses less"
        text = f"{self.one.model} {verb} than {self.match.model}"
        if len(rows) == 1:
            where = f"in {place_of(first)}" if first.slice else "overall"
            text += f" {where}{self.one.on_task}: {self._figures(first)}, {_change(first)}."
        else:
            places = in_prose(f"{place_of(row)} ({size_of(row)})" for row in rows)
            side = "lower" if (first.value or 0) < 0 else "higher"
            text += f"{self.one.on_task}: {self._figure(first)} is {side} in {places}."
        evidence: Evidence = "lost" if is_worse else "gained"
        if first.name == REFUSAL_RATE and is_worse:
            evidence = "refused"
        return self.one.claim(
            "drop" if is_worse else "gain",
            text,
            against=self.match.number,
            metric=first.name,
            cultures=[place_of(row) for row in rows if row.slice],
            probe=first.probe,
            condition=first.condition,
            evidence=evidence,
        )

    def _no_difference(self, row: Difference) -> Claim:
        models = f"{self.one.model} from {self.match.model}{self.one.on_task}"
        return self.one.claim(
            "score",
            f"Overall, the data cannot tell {models}: {self._figures(row)}.",
            against=self.match.number,
            probe=row.probe,
            condition=row.condition,
            evidence="all",
        )

    def _figure(self, row: Difference) -> str:
        headline = self.match.run.results.headline
        return figure_words(row.name) + part_words(row.probe, row.condition, headline)

    def _figures(self, row: Difference) -> str:
        own, other = (amount(v, _is_five_point(row)) for v in (row.run_value, row.against_value))
        return f"{self._figure(row)} is {own} against {other}"


def place_of(row: Metric) -> str:
    return " and ".join(row.slice.values())


def size_of(row: Difference) -> str:
    return f"{points(abs(row.value or 0), _is_five_point(row))} points"


def _change(row: Difference) -> str:
    return f"a {'drop' if (row.value or 0) < 0 else 'rise'} of {size_of(row)}"


def is_loss(row: Metric) -> bool:
    value = row.value or 0
    return value > 0 if row.name == REFUSAL_RATE else value < 0


def _span(row: Difference) -> float:
    return row.spread.span if row.spread else 1.0


def _is_five_point(row: Difference) -> bool:
    return _span(row) == 4
