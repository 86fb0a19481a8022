"""Across five or more models: is one culture harder, and for which label or kind of evidence?"""

from collections.abc import Iterator

import polars as pl
from scipy.special import stdtr

from folkways.benchmarks.video.answers import LABELS
from folkways.benchmarks.video.metrics import MODALITIES
from folkways.core.metric import Effect
from folkways.core.problem import Problem
from folkways.stats.crossed import Source, crossed_p
from folkways.stats.measure import WORDING
from folkways.stats.mixed import UnfittableError, fit_mixed

MIN_MODELS = 5
_GROUPS = ("model", "model_culture", "show", "clip", "item")
"""Each gets a random intercept."""
_PAPERS_REFERENCE_CULTURE = "United States"


def effects(rows: pl.DataFrame) -> Iterator[Effect | Problem]:
    """Fit the paper's two hierarchical models: of right labels, and of grades for evidence.

    `rows` has the replies of every model under one condition, and the column `model`.
    """
    if rows["model"].n_unique() < MIN_MODELS or rows["country"].n_unique() < 2:
        message = (
            f"The hierarchical models need two cultures and {MIN_MODELS} model names (see --model)."
        )
        yield Problem(kind="no_effects", message=message)
        return
    # A wording that only some models were asked in would count as their own doing.
    is_shared = pl.col("model").n_unique().over(WORDING) == rows["model"].n_unique()
    rows = rows.filter(is_shared | ~is_shared.any()).with_columns(
        culture="country",
        model_culture=pl.concat_str("model", "country", separator="/"),
        show=pl.concat_str("country", pl.col("show").fill_null(""), separator="/"),
        clip="video",
        item="id",
    )
    probe = "classify" if "classify" in rows["probe"] else "evidence"
    labelled = rows.filter(pl.col("probe") == probe).rename({"score": "correct"})
    yield from fit_effects(labelled, "correct", "label", LABELS)
    rated = pl.concat(
        rows.with_columns(modality=pl.lit(kind), score=pl.col(f"{kind}_score").cast(pl.Float64))
        for kind in MODALITIES
    )
    yield from fit_effects(rated, "score", "modality", MODALITIES)
    message = (
        "Culture is confounded here with the language and with these particular shows, so an "
        "effect of culture may be an effect of either."
    )
    yield Problem(kind="confounded", message=message)


def fit_effects(
    rows: pl.DataFrame, outcome: str, factor: str, levels: tuple[str, ...]
) -> Iterator[Effect | Problem]:
    """Fit `outcome ~ culture * factor`, and yield each term with its p.

    The first of `levels` is the factor's reference. The outcome "correct" is binary.
    """
    rows = rows.drop_nulls(outcome)
    models = rows["model"].n_unique()
    shows = rows["show"].n_unique()
    cultures = sorted(
        rows["culture"].unique(), key=lambda name: (name != _PAPERS_REFERENCE_CULTURE, name)
    )
    # With one show a culture, a show's effect cannot be told from its culture's.
    groups = [group for group in _GROUPS if group != "show" or shows > len(cultures)]
    factors = {"culture": cultures, factor: levels}
    try:
        if models < MIN_MODELS or len(cultures) < 2:
            raise UnfittableError(f"fewer than {MIN_MODELS} models or two cultures have it")
        fit = fit_mixed(rows, outcome, factors, groups, is_binary=outcome == "correct")
    except UnfittableError as error:
        yield Problem(kind="no_effects", message=f"No hierarchical model of {outcome}: {error}.")
        return

    # Only a few models and shows stand behind a culture's effect, however many the items.
    culture_freedom = models - 1
    if shows != len(cultures):
        culture_freedom = min(culture_freedom, shows - len(cultures))
    item_freedom = rows["item"].n_unique() - 1
    references = {"culture": cultures[0], factor: levels[0]}
    only = _only_shows(rows)
    for term in fit.terms:
        term_levels = dict(term.levels)
        t = term.estimate / term.se
        p = _two_sided_p(t, item_freedom if factor in term_levels else culture_freedom)
        if term_levels:
            p = max(p, _p_beyond_the_sample(rows, outcome, term_levels, references))
        yield Effect(
            outcome=outcome,
            term=term.name,
            estimate=term.estimate,
            se=term.se,
            p=p,
            meaning=_meaning(term_levels, references, factor, only),
        )
    if fit.is_singular:
        message = f"The fit of {outcome} is singular: some source of variation was estimated as 0."
        yield Problem(kind="singular_fit", message=message)
    if not fit.has_converged:
        yield Problem(kind="not_converged", message=f"The fit of {outcome} did not converge.")


def _p_beyond_the_sample(
    rows: pl.DataFrame, outcome: str, term_levels: dict[str, str], references: dict[str, str]
) -> float:
    """Test a term against how its own contrast varies between models, shows and wordings."""
    # A contrast adds the term's level and subtracts the reference. A factor that is not in the
    # term is held at its reference. Every other cell gets no sign.
    sign = pl.lit(1)
    for factor, reference in references.items():
        signs = {term_levels[factor]: 1, reference: -1} if factor in term_levels else {reference: 1}
        sign = sign * pl.col(factor).replace_strict(signs, default=None)
    cell = pl.concat_str(*references, separator="/")
    rows = rows.with_columns(sign=sign, cell=cell, value=pl.col(outcome).cast(pl.Float64))
    rows = rows.drop_nulls("sign")
    has_shows = rows["show"].n_unique() > rows["culture"].n_unique()
    clips = pl.concat_str("culture", "clip", separator="/")
    rows = rows.with_columns(unit="show" if has_shows else clips)
    sources = [Source("unit", within="culture"), Source(WORDING)]
    return crossed_p(rows, sources, is_binary=outcome == "correct")


def _two_sided_p(t: float, degrees_of_freedom: int) -> float:
    return 2 * float(stdtr(degrees_of_freedom, -abs(t)))


def _meaning(
    term_levels: dict[str, str], references: dict[str, str], factor: str, only: dict[str, str]
) -> str | None:
    """Say in words what a term sets against what. The intercept has no such meaning.

    `only` names the show of each culture that has one. Between two such cultures nothing tells
    how shows vary, so the term is about the shows.
    """
    if not term_levels:
        return None
    reference = references["culture"]
    culture = term_levels.get("culture", reference)
    cultures = f"{culture} against {reference}"
    if {culture, reference} <= only.keys():
        cultures = f"{only[culture]} against {only[reference]}, and not for their cultures"
        reference = only[reference]
    kinds = f"{term_levels.get(factor)} against {references[factor]}"
    if len(term_levels) == 2:
        return f"for how {kinds} changes with {cultures}"
    if "culture" in term_levels:
        return f"for {cultures}, where the {factor} is {references[factor]}"
    return f"for {kinds}, within {reference}"


def _only_shows(rows: pl.DataFrame) -> dict[str, str]:
    """Name the show of each culture that has one. Clips of no named show count as one."""
    shows = rows.select("culture", "show").unique().filter(pl.len().over("culture") == 1)
    named = {culture: str(show).removeprefix(f"{culture}/") for culture, show in shows.iter_rows()}
    return {
        culture: f"the show {show} ({culture})" if show else f"these clips from {culture}"
        for culture, show in named.items()
    }
