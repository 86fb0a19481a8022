"""What a build sets out to make for each culture, and how much of that the set holds."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from folkways.storage.card import Dropped, Yield
from folkways.storage.data_folder import Row, culture_of
from folkways.storage.review import id_of


class Targets:
    def __init__(self) -> None:
        self._labels: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
        self._cultures: dict[str, str] = {}
        self.unfinished: set[str] = set()
        """The ids of rows that hold a placeholder where a draft was wanted."""

    def add(self, name: str, culture: str, labels: Sequence[str | None] = (None,)) -> None:
        """Plan an item for each of `labels`, and count whatever is called `name` to `culture`."""
        self._labels[culture].update(labels)
        self.attribute(name, culture)

    def expect(self, culture: str, labels: Sequence[str]) -> None:
        """Have it reported if a culture lacks one of these labels, even where none was planned."""
        self._labels[culture].update(dict.fromkeys(labels, 0))

    def attribute(self, name: str, culture: str) -> None:
        self._cultures[name] = culture

    def culture(self, name: str) -> str | None:
        """Find whose a request is. It may be called "NAME #attempt" or "CULTURE: anything"."""
        found = self._cultures.get(name) or self._cultures.get(name.rpartition(" #")[0])
        start = name.partition(": ")[0]
        return found or (start if start in self._labels else None)

    def in_turns(self, names: Iterable[str]) -> list[str]:
        """Order requests so that a budget runs out evenly: two of each culture, as twins are."""
        met: Counter[str | None] = Counter()
        turns = {}
        for name in names:
            culture = self.culture(name)
            turns[name] = met[culture] // 2
            met[culture] += 1
        return sorted(turns, key=turns.__getitem__)

    def yields(
        self,
        built: Sequence[Row],
        rows: Sequence[Row],
        dropped: Sequence[Dropped],
        topped_up: Collection[str],
        edited: Collection[str],
    ) -> list[Yield]:
        """Compare `rows` with the plan. For a recipe that has none, what it `built` is the plan."""
        planned = self._labels or _labels_by_culture(built)
        made = _labels_by_culture(rows)
        unfinished = self.unfinished.difference(edited)
        waiting = Counter(culture_of(row) for row in rows if id_of(row) in unfinished)
        added = Counter(culture_of(row) for row in rows if id_of(row) in topped_up)
        reasons: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        for one in dropped:
            reasons[one.culture][one.reason] += 1
        kept = set(map(id_of, rows))
        for row in built:
            if id_of(row) not in kept:
                reasons[culture_of(row)]["rejected in review"] += 1
        return [
            Yield(
                culture=culture,
                target=planned[culture].total(),
                items=made[culture].total(),
                short=max(planned[culture].total() - made[culture].total() + waiting[culture], 0),
                label_targets=_named(planned[culture]),
                labels=_named(made[culture]),
                dropped=dict(reasons[culture].most_common()),
                topped_up=added[culture],
            )
            for culture in sorted({*planned, *made})
        ]


def _labels_by_culture(rows: Sequence[Row]) -> defaultdict[str, Counter[str | None]]:
    labels: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for row in rows:
        labels[culture_of(row)][str(row["label"]) if row.get("label") else None] += 1
    return labels


def _named(labels: Counter[str | None]) -> dict[str, int]:
    return dict(sorted((label, n) for label, n in labels.items() if label))
