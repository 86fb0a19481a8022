"""The claims that set models against each other: that size helps, and that one group leads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

from folkways.auditing.lineup import Lineup
from folkways.auditing.traits import families, groups
from folkways.auditing.wording import with_test
from folkways.core.wording import amount, listing, metric_words, points
from folkways.stats.across_models import Tested, best_minus_best, gain_per_doubling, mean_minus_mean
from folkways.stats.differences import holm
from folkways.stats.intervals import ALPHA
from folkways.stats.panel import Figures
from folkways.storage.analyses import Analysis, Verdict

SIZE_MARGIN = 0.01
"""Size is of no help where a doubling adds less than this share of the scale."""

_PREFERENCE = "but that may be only a preference for other labels, and no more skill"
_Method = Callable[[Figures], Tested]


@dataclass(frozen=True)
class _Result:
    """What one method found, overall or in one culture."""

    lineup: Lineup
    method: _Method
    culture: str | None
    found: Tested
    p: float | None

    @classmethod
    def of(cls, lineup: Lineup, method: _Method, culture: str | None = None) -> "_Result":
        found = method(lineup.figures[culture])
        return cls(lineup, method, culture, found, found.test.p if found.test else None)

    def verdict(self, above: Verdict, below: Verdict) -> Verdict:
        if self.p is None or self.p >= ALPHA:
            return "undecided"
        if skill := self.lineup.skill.get(self.culture):
            value, test = self.method(skill)
            if test is None or test.p >= ALPHA or value * self.found.value <= 0:
                return "preference"
        return above if self.found.value > 0 else below

    def record(self, **fields: Any) -> Analysis:
        lineup = self.lineup
        figures = lineup.figures[self.culture]
        value, test = self.found
        return Analysis(
            task=lineup.name,
            name=lineup.metric,
            probe=lineup.headline.probe,
            condition=lineup.headline.condition,
            slice={lineup.culture: self.culture} if self.culture else {},
            value=round(value * lineup.span, 12) + 0.0,  # equal models differ by 0, not by -1e-18
            low=test.low * lineup.span if test else None,
            high=test.high * lineup.span if test else None,
            p=self.p,
            n=figures.n,
            clusters=figures.clusters,
            message="",
            **fields,
        )


def size_analyses(lineup: Lineup) -> Iterator[Analysis]:
    """Test, in each family, what a doubling of the size adds."""
    for family, sizes in families([member.traits for member in lineup.members]).items():
        own = lineup.only(list(sizes))
        if not own.figures:
            continue
        result = _Result.of(own, partial(gain_per_doubling, sizes=list(sizes.values())))
        verdict = result.verdict("helps", "hurts")
        if verdict == "undecided" and result.found.test and result.found.test.high < SIZE_MARGIN:
            verdict = "no_help"
        record = result.record(
            kind="size",
            subject=family,
            models=[member.model for member in own.members],
            verdict=verdict,
            limit=" ".join([_size_scope(list(sizes.values()), own), *own.limits()]),
        )
        yield record.model_copy(update={"message": _size_sentence(record, own)})


def group_analyses(lineup: Lineup) -> Iterator[Analysis]:
    """Test each pair of groups, by their means and by their best, overall and in each culture."""
    lineup = lineup.only([at for at, member in enumerate(lineup.members) if member.traits.group])
    places = groups([member.traits for member in lineup.members])
    if not (places and lineup.figures):
        return
    models = {name: [lineup.members[at].model for at in own] for name, own in places.items()}
    pairs = list(combinations(places, 2))
    cultures = [name for name in lineup.figures if name is not None]
    limit = " ".join([_group_scope(models), *lineup.limits()])

    for kind, compare in (("group_mean", mean_minus_mean), ("group_best", best_minus_best)):
        if kind == "group_best" and len(places) == len(lineup.members):
            continue  # each group has one model, so its best is its mean
        methods = {(a, b): partial(compare, ones=places[a], others=places[b]) for a, b in pairs}
        for wanted in ([None], cultures if len(cultures) > 1 else []):
            cells = [(pair, culture) for pair in pairs for culture in wanted]
            results = [_Result.of(lineup, methods[pair], culture) for pair, culture in cells]
            for ((one, other), _), result in zip(cells, _corrected(results), strict=True):
                record = result.record(
                    kind=kind,
                    subject=one,
                    against=other,
                    models=[*models[one], *models[other]],
                    verdict=result.verdict("leads", "trails"),
                    limit=limit,
                )
                message = _group_sentence(record, lineup, is_corrected=len(cells) > 1)
                yield record.model_copy(update={"message": message})


def _corrected(results: Sequence[_Result]) -> list[_Result]:
    """Apply Holm's correction across those results that have a test."""
    adjusted = iter(holm([result.p for result in results if result.p is not None]))
    return [result if result.p is None else replace(result, p=next(adjusted)) for result in results]


def _size_scope(sizes: Sequence[float], lineup: Lineup) -> str:
    """Give the scores too, as nothing can help on a task that is far too hard or too easy."""
    scores = lineup.scale[0] + lineup.figures[None].values * lineup.span
    worst, best = (amount(score, lineup.is_five_point) for score in (min(scores), max(scores)))
    return (
        f"This is a straight line through {len(sizes)} models of {min(sizes):g} to {max(sizes):g} "
        f"billion parameters. They score from {worst} to {best}, and may differ in more than size."
    )


def _group_scope(models: dict[str, list[str]]) -> str:
    named = "; ".join(f"{group}: {listing(names, 4)}" for group, names in models.items())
    return f"This is about these models ({named}), and not about others of their kinds."


def _size_sentence(record: Analysis, lineup: Lineup) -> str:
    family = record.subject
    size = with_test(record, lineup.is_five_point)
    change = f"each doubling changes {metric_words(record.name)} by {size}"
    if record.verdict == "no_help":
        margin = points(SIZE_MARGIN * lineup.span, lineup.is_five_point)
        return f"Size does not help in {family}: {change}, which rules out a gain of {margin}."
    if record.verdict == "preference":
        return f"In {family}, {change}, {_PREFERENCE}."
    if record.verdict == "undecided":
        return f"The data cannot tell whether size helps in {family}: {change}."
    return f"Size {record.verdict} in {family}: {change}."


def _group_sentence(record: Analysis, lineup: Lineup, is_corrected: bool) -> str:
    """A lead is told from the side of the group that is ahead."""
    one, other = record.subject, record.against
    if (record.value or 0) < 0 and record.verdict != "undecided":
        one, other = str(other), one
        value, low, high = (-(end or 0) for end in (record.value, record.high, record.low))
        record = record.model_copy(update={"value": value, "low": low, "high": high})
    where = "".join(f" for {culture}" for culture in record.slice.values())
    metric = f"{metric_words(record.name)}{where}"
    size = with_test(record, lineup.is_five_point, is_corrected)
    if record.kind == "group_best":
        first, second = f"best {one} model", f"the best {other} model"
    else:
        first, second = f"average {one} model", f"the average {other} model"
    if record.verdict == "undecided":
        return f"The data cannot tell the {first} from {second} in {metric}: {size}."
    doubt = f", {_PREFERENCE}" if record.verdict == "preference" else ""
    return f"The {first} leads {second} in {metric}: {size}{doubt}."
