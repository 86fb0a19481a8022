"""What the ratings decide: for a unit alone, and then for the units that belong together.

The status, the organiser's pages and the export all read these decisions, so their counts agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from folkways.rating.form import Decision, Form, Rating
from folkways.rating.store import FLAG, PLACE, Unit, counted_ratings
from folkways.storage.data_folder import Row

BROKEN_SET = "its set is not whole"
_ENDED = "the study ended before it was settled"
_FLAGS_TO_DROP = 2


@dataclass(frozen=True)
class Rated:
    """A unit with its ratings, skips and flags included, and what they decide."""

    unit: Unit
    ratings: list[Rating]
    decision: Decision

    @property
    def counted(self) -> list[Rating]:
        return counted_ratings(self.ratings)


def decide_unit(form: Form, unit: Unit, ratings: Sequence[Rating]) -> Decision:
    """Drop a unit that was withdrawn or flagged, and leave any other to the form."""
    if unit.is_withdrawn:
        return Decision("dropped", 0, reason="withdrawn")
    if sum(rating.stage == FLAG for rating in ratings) >= _FLAGS_TO_DROP:
        return Decision("dropped", 0, reason="flagged by two raters")
    return form.decide(unit.rows, counted_ratings(ratings))


def decide_together(
    form: Form, units: Sequence[tuple[Unit, list[Rating]]], is_ended: bool = False
) -> list[Rated]:
    """Decide every unit but the gold ones. A unit is kept only if its rows are exported."""
    alone = [
        Rated(unit, ratings, decide_unit(form, unit, ratings))
        for unit, ratings in units
        if not unit.is_gold
    ]
    every = [row for unit, _ in units for row in unit.rows]
    exported: dict[int, list[Row]] = {}
    for row in form.whole([row for rated in alone for row in rated.decision.rows], every):
        exported.setdefault(row[PLACE], []).append(row)
    hopeful = _hopeful(form, alone, every)

    together = []
    for rated in alone:
        places = [row[PLACE] for row in rated.decision.rows]
        rows = [row for place in dict.fromkeys(places) for row in exported.get(place, [])]
        decision = _within_set(rated, rows, is_hopeful=rated.unit.id in hopeful)
        together.append(replace(rated, decision=_at_end(decision) if is_ended else decision))
    return together


def _hopeful(form: Form, units: Sequence[Rated], every: Sequence[Row]) -> set[int]:
    """Find the ids of the units that further ratings may yet get exported."""
    alive = [rated for rated in units if rated.decision.state != "dropped"]
    in_sets = [row for rated in alive for row in rated.unit.rows if form.set_of(row) is not None]
    if not in_sets:
        is_any_open = any(rated.decision.state == "open" for rated in alive)
        return {rated.unit.id for rated in alive if is_any_open}
    places = {row[PLACE] for row in form.whole(in_sets, every)}
    return {
        rated.unit.id
        for rated in alive
        if rated.unit.rows[0][PLACE] in places or form.set_of(rated.unit.rows[0]) is None
    }


def _within_set(rated: Rated, exported: Sequence[Row], is_hopeful: bool) -> Decision:
    """Let a unit wait for the rest of its set, or fall with it."""
    own = rated.decision
    if exported:
        return replace(own, rows=exported)
    if is_hopeful:
        return Decision("open", own.wanted)
    if rated.unit.set_key is not None:
        reason = own.reason if own.state == "dropped" else BROKEN_SET
        return Decision("dropped", 0, reason=reason)
    return Decision("dropped", own.wanted, reason=BROKEN_SET) if own.state == "kept" else own


def _at_end(decision: Decision) -> Decision:
    if decision.state == "open":
        return Decision("dropped", 0, reason=_ENDED)
    return replace(decision, wanted=0)
