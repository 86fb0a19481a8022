"""Delete raters and items from a study, and say all that goes with them."""

import json
from collections.abc import Iterable, Sequence

from folkways.core.errors import InputError
from folkways.data.dataset import shown_among
from folkways.rating.form import RATE
from folkways.rating.store import FLAG, SKIP, VIEW, Unit
from folkways.rating.study import Rater, Study
from folkways.storage.guard import Guard
from folkways.storage.marks import Ownership
from folkways.storage.media_folder import MediaFolder
from folkways.storage.study_status import Withdrawal

# All that is left of a withdrawn row: enough for `Form.whole` to tell which set lacks it.
_LEFT_OF_WITHDRAWN = ("id", "set", "dimension")
_RATED_BY = "id IN (SELECT unit FROM ratings WHERE rater = ?)"


def withdraw(
    study: Study, raters: Sequence[str] = (), items: Sequence[str] = (), is_dry_run: bool = False
) -> Withdrawal:
    """Delete all that is named, or nothing if a name is unknown. What is gone already is no error.

    A dry run makes the same deletions and undoes them, so that it cannot say anything else.
    """
    store = study.store
    with store.transaction():
        leaving = _named_raters(study, raters)
        units = store.units()
        going = _with_same_picture(study, units, _named_units(study, units, items))
        rated = [unit for rater in leaving for unit in store.units(_RATED_BY, rater.name)]
        related = _with_their_sets(study, units, [*going, *rated])
        kept_before = _kept(study, related)
        ratings_before = _count_ratings(study)

        for unit in going:
            _erase_unit(study, unit)
        own_ratings = sum(_count_ratings(study, rater) for rater in leaving)
        expected = _count_ratings(study) - own_ratings
        for rater in leaving:
            _erase_work(study, rater)
            study.remove(rater)

        related = [store.units("id = ?", unit.id)[0] for unit in related]
        for unit in related:
            study.update_wanted(unit)
        names = [study.form.name_of(row) for unit in going for row in unit.rows]
        going_ids = {unit.id for unit in going}
        remaining_files = _files(study, (unit for unit in units if unit.id not in going_ids))
        views = {row.get(VIEW) or "" for unit in going for row in unit.rows}
        smaller_copies = {name for name in views if name.endswith(".webp")}
        withdrawal = Withdrawal(
            is_dry_run=is_dry_run,
            raters=[rater.name for rater in leaving],
            items=names,
            files=len(_files(study, going) - remaining_files - smaller_copies),
            ratings=ratings_before - _count_ratings(study),
            ratings_of_others=expected - _count_ratings(study),
            no_longer_kept=sorted(kept_before - _kept(study, related) - set(names)),
        )
        if is_dry_run:
            store.roll_back()
            return withdrawal
    store.erase_deleted()
    if items:
        _media(study, units).keep_only(remaining_files)
    return withdrawal


def change_culture(study: Study, rater: Rater, culture: str) -> None:
    """Move a rater to another culture. What they did as one of the first is deleted."""
    with study.store.transaction():
        if study.cultures and culture != rater.culture:
            rated = study.store.units(_RATED_BY, rater.name)
            _erase_work(study, rater)
            for unit in rated:
                study.update_wanted(unit)
        study.store.query("UPDATE raters SET culture = ? WHERE name = ?", culture, rater.name)


def _named_raters(study: Study, names: Sequence[str]) -> list[Rater]:
    """Find raters by pseudonym or participant id."""
    every = study.raters()
    for name in names:
        is_known = any(name in (rater.name, rater.participant) for rater in every)
        if not (is_known or study.has_departed(name)):
            raise InputError(
                f"The study has no rater '{name}', so nothing was withdrawn. `rate status` lists "
                "them."
            )
    return [rater for rater in every if rater.name in names or rater.participant in names]


def _named_units(study: Study, units: Sequence[Unit], names: Sequence[str]) -> list[Unit]:
    """Find units by their key or an item's id, or else all those of the set of that name."""
    named = []
    for name in names:
        found = [unit for unit in units if name in _names_of(study, unit)]
        if not found and any(study.form.set_of(unit.rows[0]) for unit in units):
            found = [unit for unit in units if unit.rows[0].get("set") == name]
        if not found:
            raise InputError(
                f"The study has no item '{name}', so nothing was withdrawn. The organiser's page "
                "lists them."
            )
        named += found
    return named


def _names_of(study: Study, unit: Unit) -> set[str]:
    ids = {row["id"] for row in unit.rows}
    return (
        {unit.key, *ids}
        if unit.is_withdrawn
        else {unit.key, *ids, *map(study.form.name_of, unit.rows)}
    )


def _with_same_picture(study: Study, units: Sequence[Unit], named: Sequence[Unit]) -> list[Unit]:
    """Add the units that hold a picture or clip which these show.

    A picture that is only carried along, such as that of a set's person, ties nothing together.
    """
    columns = shown_among(study.settings.media_columns)
    shown = {file for unit in named for file in unit.files(columns)}
    ids = {unit.id for unit in named}
    present = [unit for unit in units if not unit.is_withdrawn]
    return [unit for unit in present if unit.id in ids or _files(study, [unit]) & shown]


def _with_their_sets(study: Study, units: Sequence[Unit], some: Sequence[Unit]) -> list[Unit]:
    ids = {unit.id for unit in some}
    sets = {study.form.set_of(unit.rows[0]) for unit in some} - {None}
    return [unit for unit in units if unit.id in ids or study.form.set_of(unit.rows[0]) in sets]


def _kept(study: Study, units: Sequence[Unit]) -> set[str]:
    return {study.form.name_of(row) for rated in study.rated(units) for row in rated.decision.rows}


def _count_ratings(study: Study, rater: Rater | None = None) -> int:
    """Count the ratings of one rater or of all, without skips and flags."""
    sql = "SELECT count(*) FROM ratings WHERE stage NOT IN (?, ?) AND rater = coalesce(?, rater)"
    [(number,)] = study.store.query(sql, SKIP, FLAG, rater.name if rater else None)
    return int(number)


def _erase_unit(study: Study, unit: Unit) -> None:
    left = [{name: row.get(name) for name in _LEFT_OF_WITHDRAWN} for row in unit.rows]
    sql = "UPDATE units SET is_withdrawn = 1, wanted = 0, rows = ? WHERE id = ?"
    study.store.query(sql, json.dumps(left), unit.id)
    study.store.query("DELETE FROM ratings WHERE unit = ?", unit.id)
    study.store.query("DELETE FROM leases WHERE unit = ?", unit.id)


def _erase_work(study: Study, rater: Rater) -> None:
    """Delete a rater's work but for the gold items, and the answers to what they wrote."""
    query = study.store.query
    for unit in study.store.units(f"NOT is_gold AND {_RATED_BY}", rater.name):
        counted = study.counted(unit)
        if counted and counted[0].rater == rater.name and counted[0].stage != RATE:
            # What another wrote for the same unit stays, and takes its place.
            sql = "DELETE FROM ratings WHERE unit = ? AND stage NOT IN (?, ?)"
            query(sql, unit.id, FLAG, counted[0].stage)
            query("DELETE FROM leases WHERE unit = ? AND stage != ?", unit.id, counted[0].stage)
        query("DELETE FROM ratings WHERE unit = ? AND rater = ?", unit.id, rater.name)
    query("DELETE FROM leases WHERE rater = ?", rater.name)


def _files(study: Study, units: Iterable[Unit]) -> set[str]:
    return {file for unit in units for file in unit.files(study.settings.media_columns)}


def _media(study: Study, units: Sequence[Unit]) -> MediaFolder:
    """Open the study's media. Where there is no manifest, its units say which are ours."""
    guard = Guard(study.store.folder, recognise=lambda _: Ownership.OURS)
    if not guard.listed:
        guard.adopt(_files(study, units))
    return MediaFolder(guard)
