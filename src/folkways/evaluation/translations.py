"""Find the language that a run's translations are measured against."""

import polars as pl

from folkways.core.errors import InputError
from folkways.core.problem import Problem
from folkways.core.wording import listing
from folkways.tasks.base import Task, probes_of
from folkways.tasks.language_gap import PARALLEL, paired_languages
from folkways.tasks.metrics import ACCURACY
from folkways.text.tags import language_code

_DEFAULT = "English"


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
    if len(fitting) == 1 and paired_languages(items, fitting[0]):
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
    message = f"There is no language_gap, as {why}."
    if asked:
        raise InputError(message)
    return None, [Problem(kind="no_language_gap", message=message)]


def _meant_by(tag: str, languages: list[str]) -> list[str]:
    """A tag means itself, or else every variety of its language."""
    same = [name for name in languages if name.casefold() == tag.strip().casefold()]
    code = language_code(tag)
    return same or [name for name in languages if code and language_code(name) == code]
