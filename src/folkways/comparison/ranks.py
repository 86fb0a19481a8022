"""Sort runs into leaderboards on which their figures compare, and rank the models on each."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import NamedTuple

from folkways.comparison.corrected import corrected_rows
from folkways.comparison.names import short_names, titles_of
from folkways.comparison.pairing import headline_contrast
from folkways.comparison.warnings import differing_settings, is_read_alike
from folkways.core.hashing import digest
from folkways.core.wording import listing
from folkways.reporting.overview import Entry, Leaderboard, Overview
from folkways.stats.differences import holm
from folkways.stats.intervals import ALPHA
from folkways.storage.folder import Run
from folkways.tasks.registry import task_names


class _Member(NamedTuple):
    number: int
    folder: str
    run: Run


class _Rank(NamedTuple):
    place: int | None = None
    """One more than the number of models that are really ahead."""
    is_tied: bool = False


def make_overview(named: Sequence[tuple[str, Run]], is_ranked: bool = True) -> Overview:
    """Each run comes with its folder, which tells two runs of one model apart."""
    runs = [run for _, run in named]
    groups: dict[Hashable, list[_Member]] = {}
    for number, (folder, run) in enumerate(named, 1):
        alike = (how_it_is_measured(run), tuple(_whole_of(run, runs).items["id"]))
        groups.setdefault(alike, []).append(_Member(number, folder, run))

    names = short_names({run.results.model for run in runs})
    boards_of_task = Counter(members[0].run.record.task for members in groups.values())
    met: Counter[str] = Counter()
    leaderboards = []
    for members in groups.values():
        task = members[0].run.record.task
        met[task] += 1
        name = f"{task}-{met[task]}" if boards_of_task[task] > 1 else task
        caveat = _caveat([member.run for member in members])
        leaderboards.append(Leaderboard(name, _entries(members, names, is_ranked), caveat))
    return Overview(leaderboards)


def how_it_is_measured(run: Run) -> Hashable:
    """Runs that agree in this can be compared on the items that they share."""
    record = run.record
    headline = run.results.headline
    judge = None
    if record.layout.is_judged:
        judge = (digest(record.judge.model_dump()), record.settings.scale)
    return record.task, record.data.hash, headline.name, headline.probe, headline.condition, judge


def _whole_of(run: Run, runs: Sequence[Run]) -> Run:
    """A run that stopped early stands beside the largest one of which it is a sample."""
    if not run.results.stopped_early:
        return run
    ids = set(run.items["id"])
    alike = (other for other in runs if how_it_is_measured(other) == how_it_is_measured(run))
    return max((one for one in alike if ids <= set(one.items["id"])), key=lambda r: len(r.items))


def _entries(members: Sequence[_Member], names: dict[str, str], is_ranked: bool) -> list[Entry]:
    titles = titles_of([(member.folder, member.run) for member in members], names)
    ranks = _ranks([member.run for member in members]) if is_ranked else [_Rank()] * len(members)
    return [
        Entry(title, member.number, member.run, rank.place, rank.is_tied)
        for title, member, rank in zip(titles, members, ranks, strict=True)
    ]


def _ranks(runs: Sequence[Run]) -> list[_Rank]:
    record = runs[0].record
    if len(runs) < 2 or record.layout.stratify_by or record.task not in task_names():
        return [_Rank() for _ in runs]
    scored = [at for at, run in enumerate(runs) if run.results.headline.value is not None]
    pairs = list(combinations(scored, 2))
    tests = [headline_contrast(runs[one], runs[other]) for one, other in pairs]
    adjusted = holm([1.0 if test is None or test.p is None else test.p for test in tests])

    models_ahead: Counter[int] = Counter()
    tied: set[int] = set()
    for (one, other), test, p in zip(pairs, tests, adjusted, strict=True):
        if test and p < ALPHA:
            models_ahead[other if test.value > 0 else one] += 1
        else:
            tied |= {one, other}
    return [
        _Rank(1 + models_ahead[at], at in tied) if at in scored else _Rank()
        for at in range(len(runs))
    ]


def other_differences(runs: Sequence[Run]) -> str | None:
    """Say in what the runs differ, if that is more than the model."""
    first = runs[0].record
    names = {name for run in runs for name in differing_settings(run.record, first)}
    if any(run.record.prompt_version != first.prompt_version for run in runs):
        names.add("prompts")
    if not all(is_read_alike(run, runs[0]) for run in runs):
        names.add("how their replies were read")
    if len({run.record.data.media_hash for run in runs} - {None}) > 1:
        names.add("pictures")
    if not names:
        return None
    return f"These runs differ in {listing(sorted(names))} too, and not only in the model."


def _caveat(runs: Sequence[Run]) -> str | None:
    sentences = list(filter(None, [other_differences(runs)]))
    if len(runs) > 1 and not runs[0].record.layout.stratify_by:
        is_corrected = [bool(corrected_rows(run, run.results.headline.condition)) for run in runs]
        if all(is_corrected):
            sentences.append("The ranks are by the accuracy that people's verdicts corrected.")
        elif any(is_corrected):
            sentences.append(
                "People's verdicts do not correct every run, so some ranks rest on the judge's "
                "own figures. It may favour one way of answering."
            )
        if any(run.replies["wording"].n_unique() == 1 for run in runs):
            sentences.append("The ranks hold for this one wording of the prompt only.")
    return " ".join(sentences) or None
