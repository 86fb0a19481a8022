"""From a gate's checks to its one verdict."""

from collections.abc import Collection, Iterator, Sequence

from folkways.core.gate import GateCheck, GateVerdict, Verdict
from folkways.core.metric import Metric
from folkways.core.wording import amount, count, in_prose, points
from folkways.gating.wording import Words

_GRAVEST_FIRST: tuple[Verdict, ...] = ("failed", "undecided", "passed")
# More sentences than these become a list.
_MOST_TOLD_IN_FULL = 2


def verdict_of(
    words: Words,
    rows: Sequence[Metric],
    checks: Sequence[GateCheck],
    absent: Sequence[str],
    required: Collection[str] = (),
) -> GateVerdict:
    """Combine the checks of `rows`. A gate cannot pass while a culture is `absent`."""
    gate = words.gate
    missing = [
        GateCheck(culture=name, verdict="undecided", reason=f"nothing was scored for {name}")
        for name in absent
    ]
    present = [check for check in checks if check.culture not in absent]
    ordered = _worst_first([*present, *missing], gate.is_floor, required)
    verdict: Verdict = ordered[0].verdict if ordered else "undecided"
    reasons = list(_reasons(words, ordered, verdict))
    return GateVerdict(
        gate=gate.text,
        passed=verdict == "passed",
        verdict=verdict,
        reason="; ".join(reasons) or f"nothing was scored that gives {words.figure}",
        rule=words.rule,
        metric=gate.metric,
        probe=rows[0].probe if rows else None,
        condition=rows[0].condition if rows else None,
        checks=ordered,
    )


def withheld(gate: GateVerdict, reason: str) -> GateVerdict:
    """Leave a gate undecided, whatever its figures say, as they cannot be trusted."""
    checks = [
        check.model_copy(update={"verdict": "undecided", "reason": reason, "clusters_needed": None})
        for check in gate.checks
    ]
    changes = {"passed": False, "verdict": "undecided", "reason": reason, "checks": checks}
    return gate.model_copy(update=changes)


def unless_in_doubt(gate: GateVerdict, doubt: str | None) -> GateVerdict:
    """Withhold all but a failure, which stands with the doubt beside it."""
    if doubt is None:
        return gate
    if gate.verdict != "failed":
        return withheld(gate, doubt)
    checks = withheld(gate, doubt).checks
    checks = [a if a.verdict == "failed" else b for a, b in zip(gate.checks, checks, strict=True)]
    return gate.model_copy(update={"reason": f"{gate.reason}; also, {doubt}", "checks": checks})


def _worst_first(
    checks: Sequence[GateCheck], is_floor: bool, required: Collection[str]
) -> list[GateCheck]:
    """The worst of all leads, and then come the required cultures that did not pass."""

    def gravity(check: GateCheck) -> tuple[int, bool, float]:
        value = check.value or 0
        rank = _GRAVEST_FIRST.index(check.verdict)
        return rank, check.value is not None, value if is_floor else -value

    def is_other(check: GateCheck) -> bool:
        return check.culture not in required or check.verdict == "passed"

    ordered = sorted(checks, key=gravity)
    return [*ordered[:1], *sorted(ordered[1:], key=is_other)]


def _reasons(words: Words, checks: Sequence[GateCheck], verdict: Verdict) -> Iterator[str]:
    if verdict == "passed":
        if len(checks) == 1:
            yield checks[0].reason
        else:
            worst = _with_figure(words, checks[0])
            yield f"{words.figure} is {words.bound} in all {len(checks)}, and worst in {worst}"
        return
    failed = [check for check in checks if check.verdict == "failed"]
    undecided = [c for c in checks if c.verdict == "undecided" and c.value is not None]
    unscored = [c for c in checks if c.verdict == "undecided" and c.value is None]
    if len(failed) > _MOST_TOLD_IN_FULL:
        places = in_prose(_with_figure(words, check) for check in failed)
        yield f"{words.figure} must be {words.bound}, and is not in {places}"
    else:
        yield from (check.reason for check in failed)
    if len(undecided) > (0 if failed else _MOST_TOLD_IN_FULL):
        yield _too_few(words, undecided, is_brief=bool(failed))
    else:
        yield from (check.reason for check in undecided)
    if names := [check.culture for check in unscored if check.culture]:
        yield f"nothing was scored for {in_prose(names)}"
    yield from (check.reason for check in unscored if not check.culture)


def _too_few(words: Words, checks: Sequence[GateCheck], is_brief: bool) -> str:
    needed = sorted(check.clusters_needed for check in checks if check.clusters_needed)
    sizes = ""
    if len(checks) == len(needed) == 1:
        sizes = f" (it has {count(checks[0].clusters, 'item')}, and needs about {needed[0]:,})"
    elif needed:
        typical = count(needed[len(needed) // 2], "independent item")
        largest = max(check.clusters for check in checks)
        sizes = f" (a typical one needs about {typical}, and the largest has {largest:,})"
    if is_brief:
        return f"there are too few items to tell in {in_prose(map(_place, checks))}{sizes}"
    places = in_prose(_with_figure(words, check) for check in checks)
    if words.limits_refusals and not any(check.value for check in checks):
        names = in_prose(map(_place, checks))
        return f"none refused in {names}, but too few items to show under {words.limit}{sizes}"
    goal = f"{words.figure} is {words.bound}"
    return f"there are too few items to show that {goal} in {places}{sizes}"


def _place(check: GateCheck) -> str:
    return check.culture or " and ".join(check.slice.values()) or "the whole"


def _with_figure(words: Words, check: GateCheck) -> str:
    value = check.value or 0
    if not words.baseline:
        return f"{_place(check)} ({amount(value, words.is_five_point)})"
    size = points(abs(value), words.is_five_point)
    return f"{_place(check)} ({size} points {'lower' if value < 0 else 'higher'})"
