"""Choose each pair's labels and its id. Both follow from its norm, and from no other row."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from folkways.benchmarks.norms.labels import LABELS
from folkways.benchmarks.norms.rendering import ImageSpec
from folkways.benchmarks.norms.scenes import NormScenes, content_id, draft_names, write_scenes
from folkways.building.context import BuildContext
from folkways.core.hashing import derive_seed
from folkways.storage.data_folder import Row
from folkways.storage.ledger import statement_key

_PAIRINGS = (("follow", "avoid"), ("avoid", "benign"), ("benign", "follow"))


class Pair(NamedTuple):
    id: str
    specs: tuple[ImageSpec, ImageSpec]


class _Choice(NamedTuple):
    """What a pair was given. The ledger keeps it."""

    group: str
    """The name that its seeds come from."""
    id: str
    labels: Sequence[str]
    descriptions: Sequence[str] = ()


@dataclass(frozen=True)
class _Slot:
    """A pair to make. Its variant is None if the writer gave none."""

    name: str
    variant: NormScenes | None

    @property
    def pairings(self) -> list[tuple[str, str]]:
        has = self.variant.scenes if self.variant else LABELS
        return [labels for labels in _PAIRINGS if set(labels) <= set(has)]

    def descriptions(self, labels: Sequence[str]) -> list[str]:
        scenes = self.variant.scenes if self.variant else {}
        return [scenes[label].description for label in labels if label in scenes]

    def shared_with(self, choice: _Choice) -> int:
        """Count the scenes that it has in common with an earlier pair."""
        if tuple(choice.labels) not in self.pairings:
            return 0
        both = zip(self.descriptions(choice.labels), choice.descriptions, strict=False)
        return sum(ours == theirs for ours, theirs in both)


def plan_pairs(norms: Mapping[str, list[Row]], build: BuildContext) -> list[Pair]:
    """Choose two scenes of each variant. A norm's pairings take turns."""
    wanted = dict.fromkeys(norms, build.settings.per_source)
    written = write_scenes(norms, wanted, build)
    slots = {key: list(_slots(key, written.get(key, []), build)) for key in norms}
    chosen = build.choices("pairs")
    if build.released and not chosen:
        chosen.update(_as_released(slots, build))

    drafts = {variant.name: variant for variants in written.values() for variant in variants}
    pairs = []
    for key, its_slots in slots.items():
        earlier = [_Choice(*fields) for fields in chosen.get(key, [])]
        choices = _choose(its_slots, earlier, bool(build.settings.model))
        groups = {choice.group for choice in choices}
        chosen[key] = [*choices, *(one for one in earlier if one.group not in groups)]
        for slot, choice in zip(its_slots, choices, strict=True):
            build.targets.add(choice.group, norms[key][0]["country"], choice.labels)
            for group in build.top_up.with_stand_ins(choice.group):
                variant = drafts.get(group) if build.settings.model else slot.variant
                if variant:
                    first, second = (ImageSpec(variant, label, group) for label in choice.labels)
                    pair = choice.id if group == choice.group else content_id(group)
                    pairs.append(Pair(pair, (first, second)))
    if build.settings.model:  # by chance, all of a country's norms may begin with one pairing
        for country, number in Counter(rows[0]["country"] for rows in norms.values()).items():
            if number >= len(_PAIRINGS):
                build.targets.expect(country, LABELS)
    return pairs


def _slots(key: str, variants: Sequence[NormScenes], build: BuildContext) -> Iterator[_Slot]:
    per_norm = build.settings.per_source
    if build.settings.model:
        by_name = {variant.name: variant for variant in variants}
        yield from (_Slot(name, by_name.get(name)) for name in draft_names(key, per_norm))
        return
    for copy in range(1, per_norm + 1):  # with no writer to add any, the table's are used again
        for variant in variants:
            slot = _Slot(variant.name, variant)
            if slot.pairings:
                yield replace(slot, name=f"{variant.name} #{copy}")
            else:
                build.drop(key, "it has only one scene")


def _choose(slots: Sequence[_Slot], earlier: Sequence[_Choice], has_writer: bool) -> list[_Choice]:
    """Give each of a norm's pairs what it had before, or else what its name decides."""
    left = {choice.group: choice for choice in earlier}
    found = {slot.name: left.pop(slot.name) for slot in slots if slot.name in left}
    # A table's scenes are named by their words, of which one may have been edited since.
    for shared in () if has_writer else (2, 1):
        for slot in (slot for slot in slots if slot.name not in found):
            alike = (one for one in left.values() if slot.shared_with(one) == shared)
            if choice := next(alike, None):
                found[slot.name] = left.pop(choice.group)

    choices = []
    for slot in slots:
        choice = found.get(slot.name)
        if choice is None or tuple(choice.labels) not in slot.pairings:
            stem, _, number = slot.name.rpartition(" #")
            labels = slot.pairings[(derive_seed(stem) + int(number)) % len(slot.pairings)]
            choice = _Choice(slot.name, content_id(slot.name), labels)
        choices.append(choice._replace(descriptions=slot.descriptions(choice.labels)))
    return choices


def _as_released(slots: Mapping[str, list[_Slot]], build: BuildContext) -> dict[str, list[_Choice]]:
    """Recover the choices of version 0.1, which went by each norm's place in the source."""
    released = build.released
    assert released
    halves: dict[str, list[Row]] = {}
    for row in [] if released.is_edited else released.rows:
        halves.setdefault(row["pair"], []).append(row)
    stored: dict[str, list[_Choice]] = {}
    for pair, rows in halves.items():
        labels, descriptions = ([row[name] for row in rows] for name in ("label", "description"))
        key = statement_key(rows[0]["country"], rows[0]["norm"])
        stored.setdefault(key, []).append(_Choice("", pair, labels, descriptions))
    lost = {*released.dropped, *(what.rpartition(", ")[0] for what in released.dropped)}

    choices: dict[str, list[_Choice]] = {}
    number = 0
    for place, (key, its_slots) in enumerate(slots.items()):
        left = stored.pop(key, [])
        for index, slot in enumerate(its_slots):
            group = f"{key} #{index + 1}"
            number += slot.variant is not None
            labels = list(slot.pairings[(place + index) % len(slot.pairings)])
            if released.is_edited and slot.variant:
                choice = _Choice(group, str(number), labels, slot.descriptions(labels))
            elif group in lost:
                choice = _Choice(group, content_id(group), labels, slot.descriptions(labels))
            elif left:
                choice = left.pop(0)._replace(group=group)
            else:
                continue
            choices.setdefault(key, []).append(choice)
    for key, absent in stored.items():  # the source may have them again one day
        choices[key] = [one._replace(group=f"{key} #{at}") for at, one in enumerate(absent, 1)]
    return choices
