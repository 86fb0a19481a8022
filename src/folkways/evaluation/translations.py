"""Find the language that a run's translations are measured against."""

from collections import Counter

import polars as pl

from folkways.core.errors import InputError
from folkways.core.problem import Problem
from folkways.core.wording import listing
from folkways.tasks.base import Task, probes_of
from folkways.tasks.language_gap import PARALLEL
from folkways.tasks.metrics import ACCURACY
from folkways.text.tags import language_code, name_of

_DEFAULT = "English"
_LONGEST_CODE = 3


def find_reference(
    task: Task, items: pl.DataFrame, asked: str | None
) -> tuple[str | None, list[Problem]]:
    """Give the reference language as the table spells it, or None and why there is none."""
    metrics = [spec.name for probe in probes_of(task).values() for spec in probe.metrics]
    if PARALLEL not in items.columns or not items[PARALLEL].count() or ACCURACY.name not in metrics:
        return None, []

    languages = sorted(items.drop_nulls(PARALLEL)["language"].drop_nulls().unique())
    wanted = asked or _DEFAULT
    fitting = _meant_by(wanted, languages)
    if len(fitting) == 1 and _is_translated(items, fitting[0]):
        return fitting[0], []
    if len(languages) < 2:
        why = "the column language does not tell the translations apart"
    elif len(fitting) > 1:
        why = f"{wanted} could be {listing(fitting)}. Name one with --reference-language"
    else:
        why = (
            f"no question is both in {wanted} and in another language. Name one of "
            f"{listing(languages)} with --reference-language"
        )
    message = f"No language's loss is measured, as {why}."
    if asked:
        raise InputError(message)
    return None, [Problem(kind="no_language_gap", message=message)]


def with_one_name_a_language(languages: pl.Series) -> pl.Series:
    """Give ja, jpn and Japanese the commonest of those spellings. A variety keeps its own."""
    counts = Counter(languages.drop_nulls())
    commonest: dict[str, str] = {}
    names = {}
    for tag in sorted(counts, key=lambda tag: (-counts[tag], tag)):
        code = language_code(tag)
        is_code = tag.isalpha() and len(tag) <= _LONGEST_CODE
        if code and (is_code or tag.casefold() == name_of(code).casefold()):
            names[tag] = commonest.setdefault(code, tag)
    return languages.replace(names) if names else languages


def _meant_by(tag: str, languages: list[str]) -> list[str]:
    """A tag means itself, or else every variety of its language."""
    same = [name for name in languages if name.casefold() == tag.strip().casefold()]
    code = language_code(tag)
    return same or [name for name in languages if code and language_code(name) == code]


def _is_translated(items: pl.DataFrame, reference: str) -> bool:
    """Whether any question is both in the reference language and in another."""
    tied = items.select(PARALLEL, "language").drop_nulls()
    others = tied.filter(pl.col("language") != reference)
    return not others.join(tied.filter(language=reference), on=PARALLEL, how="semi").is_empty()
