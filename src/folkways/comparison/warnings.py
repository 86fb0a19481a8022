"""What else than the model could explain a difference between runs."""

from collections.abc import Iterator, Sequence

from folkways.comparison.content import changed_items
from folkways.comparison.corrected import corrected_rows
from folkways.comparison.pairing import Side
from folkways.config.base import Role
from folkways.config.groups import GenerationConfig, JudgeConfig
from folkways.core.metric import CORRECTED
from folkways.core.problem import Problem
from folkways.core.wording import count, listing
from folkways.evaluation.reuse import MIXED
from folkways.storage.folder import Run
from folkways.storage.record import RunRecord
from folkways.tasks.base import Task

_IDS_LISTED = 1000
_READERS = "readers of their replies (score both again to read them alike)"
_ASKING = [name for name, one in GenerationConfig.options().items() if one.role is Role.RESULTS]


def differing_settings(one: RunRecord, other: RunRecord) -> list[str]:
    """Name the settings for asking and grading that both runs have, with different values."""
    mine = one.settings.model_dump()
    theirs = other.settings.model_dump()
    names = [*_ASKING, "system", "transcriber", "option_labels", "rotate_options"]
    if _has_model_judge(one) and _has_model_judge(other):
        names.insert(0, "scale")
    return [name for name in names if name in mine.keys() & theirs and mine[name] != theirs[name]]


def is_read_alike(one: Run, other: Run) -> bool:
    """Whether two runs had the same rules, language files and model to read their replies."""
    counts = {"asked", "changed"}
    return one.results.reader.model_dump(exclude=counts) == other.results.reader.model_dump(
        exclude=counts
    )


def about_pair(side: Side, first: Side, task: Task) -> Iterator[Problem]:
    one = side.run.record
    other = first.run.record
    media_hashes = {one.data.media_hash, other.data.media_hash} - {None}
    has_other_media = len(media_hashes) > 1 and side.run.items["id"].equals(first.run.items["id"])
    # Version 0.1 recorded a judge even where it was never asked.
    uses_judge = one.layout.is_judged or other.layout.is_judged or task.layout.answers_are_lists
    settings = differing_settings(one, other)
    for kind, differs, what in (
        ("data", one.data.hash != other.data.hash or has_other_media, "data, matched by id"),
        ("prompts", one.prompt_version != other.prompt_version, "prompts"),
        ("judge", uses_judge and one.judge != other.judge, "judges"),
        ("reader", not is_read_alike(side.run, first.run), _READERS),
        ("settings", bool(settings), f"settings ({listing(settings)})"),
    ):
        if differs:
            message = (
                f"{side.name} and {first.name} used different {what}. A difference may come "
                "from that, and not from the model."
            )
            yield Problem(kind=f"different_{kind}", message=message)
    if changed := changed_items(side.run, first.run, task):
        message = (
            f"{side.name} and {first.name} have {count(len(changed), 'id')} for items that differ "
            f"in content: {listing(changed, 3)}."
        )
        yield Problem(kind="different_content", ids=changed[:_IDS_LISTED], message=message)

    is_corrected = [bool(corrected_rows(s.run, s.conditions[0])) for s in (side, first)]
    was_graded = any(
        CORRECTED in names for r in (one, other) for names in r.layout.metrics.values()
    )
    if was_graded and not all(is_corrected):
        message = (
            f"People's verdicts do not correct both {side.name} and {first.name} in every "
            "culture, so the judge's own figures are compared. It may favour one way of answering."
        )
        yield Problem(kind="uncorrected", message=message)
    shared = side.rows["id"].n_unique()
    is_own_sample = side.run.results.stopped_early and shared == len(side.run.items)
    if shared < max(len(side.run.items), len(first.run.items)) and not is_own_sample:
        message = f"{side.name} and {first.name} share {count(shared, 'item')}. Only those count."
        yield Problem(kind="different_items", message=message)


def about_reuse(side: Side, first: Side) -> Iterator[Problem]:
    """Warn of a run that may be only the first one's replies, taken from the cache."""
    one = side.run.record
    other = first.run.record
    reused = side.run.results.reused.count
    is_asked_alike = one.prompt_version == other.prompt_version and one.model == other.model
    if reused and is_asked_alike and not differing_settings(one, other):
        message = (
            f"{side.name} and {first.name} have the same name and address, and {reused:,} replies "
            f"of {side.name} came from the cache. If it is a new release, it was not tested: give "
            "it a deployment tag of its own."
        )
        yield Problem(kind="same_deployment", message=message)


def about_all(sides: Sequence[Side]) -> Iterator[Problem]:
    if incomplete := [side.name for side in sides if not side.run.results.complete]:
        message = f"Incomplete: {listing(incomplete)}. Their errors are left out on both sides."
        yield Problem(kind="incomplete", message=message)
    yield from (warning for warning in sides[0].run.results.warnings if warning.kind == "starter")
    for side in sides:
        for warning in side.run.results.warnings:
            if warning.kind in ("stopped_early", *MIXED):
                yield warning.model_copy(update={"message": f"{side.name}: {warning.message}"})
    first, *others = (side.run.record.adapter for side in sides)
    if first and any(others) and not first.is_control:
        message = f"{sides[0].name} is tuned too. To see all that tuning did, name its base first."
        yield Problem(kind="tuned_first", message=message)
    if len(sides) > 2:
        message = "Each run is tested against the first on its own, with no correction across runs."
        yield Problem(kind="many_runs", message=message)


def _has_model_judge(record: RunRecord) -> bool:
    return record.layout.is_judged and JudgeConfig(judge=record.judge.spec).is_model
