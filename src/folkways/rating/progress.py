"""How far a study has come: each unit's decision, and the figures by culture and by rater."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean, median

import polars as pl

from folkways.rating.decisions import Rated, decide_together
from folkways.rating.form import Answers, Form
from folkways.rating.store import FLAG, SKIP
from folkways.rating.study import Rater, Study
from folkways.stats.reliability import fleiss_kappa, krippendorff_alpha, label_counts
from folkways.storage.data_folder import Row
from folkways.storage.study_status import CultureStatus, Flag, RaterStatus, StudyStatus

ANYONE = "any"
"""Stands for the culture in a study that anyone may rate."""
_ROW_DIGITS = "01"
_OWN_COLUMNS = ("item", "rater", "country", "stage")


def snapshot(study: Study) -> list[Rated]:
    """Read every unit but the gold ones, as they all stand at one moment."""
    with study.store.transaction(is_durable=False):
        units = [(unit, study.store.ratings(unit)) for unit in study.store.units()]
        is_ended = study.is_ended
    return decide_together(study.form, units, is_ended)


def rating_rows(study: Study, units: Sequence[Rated]) -> Iterator[Row]:
    """Yield a row for each item and rater, as `agreement` reads them.

    The label is None for a skip, a flag, or a rating to which the form gives none.
    """
    for rated in units:
        rows = rated.unit.rows
        counted = rated.counted
        for rating in rated.ratings:
            labels = study.form.labels(rows, rating, counted) if rating in counted else []
            for at, row in enumerate(rows):
                yield {
                    "item": study.form.name_of(row),
                    "rater": rating.rater,
                    "country": rated.unit.culture,
                    **_answers_about(at, rating.answers),
                    "stage": rating.stage,
                    "label": (labels[at] or None) if labels else None,
                }


def _answers_about(at: int, answers: Answers) -> dict[str, str]:
    """Pick the answers about one row of a unit.

    A field such as `label1` is about that row of a pair. One with no digit is about every row.
    """
    own = {
        name.rstrip(_ROW_DIGITS): answer
        for name, answer in answers.items()
        if name[-1] not in _ROW_DIGITS or name.endswith(str(at))
    }
    return {f"{name}_answer" if name in _OWN_COLUMNS else name: own[name] for name in own}


def status_of(study: Study, units: Sequence[Rated]) -> StudyStatus:
    """Compute the figures that `rate status` and the organiser's page show."""
    schema = dict.fromkeys(("item", "rater", "country", "label"), pl.String)
    labels = pl.DataFrame(list(rating_rows(study, units)), schema).drop_nulls("label")

    raters = study.raters()
    able = [one for one in raters if not (study.has_failed(one) or study.has_met_quota(one))]
    cultures = []
    to_rate: dict[str, int] = {}
    for name in study.cultures or [""]:
        own_units = [rated for rated in units if rated.unit.culture == name]
        own_raters = {rater.name for rater in able if study.pool(rater) == name}
        own_labels = labels.filter(country=name)
        cultures.append(_culture_status(study, name, own_units, own_labels, own_raters))
        to_rate |= _left_for(own_raters, own_units)
    agreement = _agreement_by_rater(labels)
    statuses = [
        _rater_status(study, rater, agreement.get(rater.name), to_rate.get(rater.name, 0))
        for rater in raters
    ]
    flags = [
        Flag(
            item=study.form.name_of(rated.unit.rows[0]),
            rater=rating.rater,
            reason=rating.answers["reason"],
        )
        for rated in units
        for rating in rated.ratings
        if rating.stage == FLAG
    ]
    return StudyStatus(
        study=study.store.folder,
        task=study.settings.task,
        cultures=cultures,
        raters=statuses,
        flags=flags,
        ended=study.is_ended,
    )


def _agreement_by_rater(labels: pl.DataFrame) -> dict[str, float | None]:
    """Compute the share of each rater's labels that side with the majority.

    That is a label which another rater gave too, and than which none is commoner. The share of
    others who agree would punish tie-breakers, who see only what is disputed.
    """
    counted = labels.with_columns(alike=pl.len().over("item", "label"))
    compared = counted.filter(pl.len().over("item") > 1)
    is_majority = (pl.col("alike") > 1) & (pl.col("alike") == pl.max("alike").over("item"))
    sided = compared.with_columns(is_majority=is_majority)
    return dict(sided.group_by("rater").agg(pl.mean("is_majority")).rows())


def _left_for(raters: set[str], units: Sequence[Rated]) -> dict[str, int]:
    """Count, for each of these raters, the units that want a rating and that they have not seen."""
    wanting = [rated for rated in units if rated.decision.wanted]
    seen = Counter(rating.rater for rated in wanting for rating in rated.ratings)
    return {rater: len(wanting) - seen[rater] for rater in raters}


def _shortfalls(form: Form, raters: set[str], units: Sequence[Rated]) -> Iterator[int]:
    """For each open unit that wants more ratings than these raters can give, say how many more."""
    for rated in units:
        if rated.decision.state != "open":
            continue
        free = len(raters) - sum(rating.rater in raters for rating in rated.ratings)
        wanted = rated.decision.wanted + form.wanted_later(rated.unit.rows, rated.counted)
        if wanted > free:
            yield wanted - free


def _culture_status(
    study: Study, name: str, units: Sequence[Rated], labels: pl.DataFrame, able: set[str]
) -> CultureStatus:
    """`able` names the raters of this culture who may still be given work."""
    shortfalls = list(_shortfalls(study.form, able, units))
    states = Counter(rated.decision.state for rated in units)
    decided = len(units) - states["open"]
    ratings = [(rated.unit, rating) for rated in units for rating in rated.counted]
    edits = [edit for unit, rating in ratings for edit in study.form.edits(unit.rows, rating)]
    counts = label_counts(labels) if len(labels) else None
    return CultureStatus(
        culture=name or ANYONE,
        units=len(units),
        kept=states["kept"],
        dropped=states["dropped"],
        open=states["open"],
        share_kept=states["kept"] / decided if decided else None,
        ratings=len(ratings),
        ratings_wanted=sum(rated.decision.wanted for rated in units),
        raters=len({rating.rater for _, rating in ratings}),
        alpha=None if counts is None else krippendorff_alpha(counts)[0],
        fleiss_kappa=None if counts is None else fleiss_kappa(counts)[0],
        share_edited=fmean(edits) if edits else None,
        items_kept=sum(len(rated.decision.rows) for rated in units),
        stuck=len(shortfalls),
        raters_needed=max(shortfalls, default=0),
    )


def _rater_status(study: Study, rater: Rater, agreement: float | None, to_rate: int) -> RaterStatus:
    given = study.store.query("SELECT stage, seconds FROM ratings WHERE rater = ?", rater.name)
    stages = Counter(stage for stage, _ in given)
    seconds = [taken for stage, taken in given if stage not in (SKIP, FLAG)]
    gold = [result.passed for result in study.gold_results(rater) if result.passed is not None]
    return RaterStatus(
        rater=rater.name,
        participant=rater.participant,
        culture=rater.culture,
        gold=fmean(gold) if gold else None,
        ratings=study.done_by(rater),
        agreement=agreement,
        median_seconds=median(seconds) if seconds else None,
        skips=stages[SKIP],
        flags=stages[FLAG],
        to_rate=to_rate,
    )
