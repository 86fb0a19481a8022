"""--like-errors-of: how much of a training set each country, norm and scene should get."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from statistics import fmean

from folkways.benchmarks.norms.nearness import rates_nearby
from folkways.benchmarks.norms.scenes import NormScenes
from folkways.building.context import BuildContext
from folkways.building.run_errors import ERROR, RunErrors
from folkways.building.statements import OWN, key_of
from folkways.core.errors import InputError
from folkways.core.wording import listing
from folkways.storage.aim import Aim, CountryAim
from folkways.storage.data_folder import Row

_EVEN_SHARE = 0.25
"""What is spread evenly, so that nothing is forgotten."""
_PRIOR_ITEMS = 4
"""Each error rate counts this many further items at the usual rate."""
_TOPIC_COLUMNS = ("category", "topic", "facet")
_OFFSETS = 1024


class Aiming:
    """Labels get no weights of their own, as more of one label would only teach a prior."""

    def __init__(self, run: RunErrors, norms: Mapping[str, list[Row]], build: BuildContext) -> None:
        self._run = run
        self._norms = norms
        self._build = build
        self._usual = fmean(item[ERROR] for item in run.items)
        self._by_label = self._errors_in("label")
        self._by_contrast = self._errors_in("contrast")
        self._by_both = self._errors_by(lambda item: (item["label"], _folded(item.get("contrast"))))
        self._countries = self._aim_at_countries()
        self._topic_risks = self._risks_of_topics()
        build.folder.card.aim = Aim(
            condition=run.condition,
            items=len(run.items),
            error_rate=self._usual,
            countries=self._countries,
        )

    def country_turns(self) -> Iterator[str]:
        """Name a country for each picture. Each has one before any has two."""
        served = sorted((one for one in self._countries if one.share), key=lambda one: -one.share)
        return (served[at].country for at, _ in _turns([(one.share, 0.0) for one in served]))

    def norm_turns(self, keys: Sequence[str]) -> Iterator[str]:
        """Name one of a country's norms for each draft."""
        risks = [
            self._topic_risks[key] * self._contrast_risk(self._norms[key][0]["contrast"])
            for key in keys
        ]
        return (keys[at] for at, _ in self._turns_by_risk(keys, risks))

    def scene_turns(
        self, variants: Sequence[NormScenes], label: str
    ) -> Iterator[tuple[NormScenes, int]]:
        """Name a variant for each picture of a label, with how many it has had."""
        risks = [
            self._topic_risks[key_of(one.norm)] * self._contrast_risk(one.contrast, label)
            for one in variants
        ]
        turns = self._turns_by_risk([one.name for one in variants], risks)
        return ((variants[at], copy) for at, copy in turns)

    def _turns_by_risk(
        self, names: Sequence[str], risks: Sequence[float]
    ) -> Iterator[tuple[int, int]]:
        # With random offsets, each gets its share on average even where most get none.
        offsets = [(self._build.seed("aim", name) % _OFFSETS + 0.5) / _OFFSETS for name in names]
        return _turns(list(zip(_shares(risks), offsets, strict=True)))

    def _aim_at_countries(self) -> list[CountryAim]:
        errors = self._errors_in("country")
        served = sorted({rows[0]["country"] for rows in self._norms.values()})
        names = {_folded(item["country"]): item["country"] for item in self._run.items}
        if not any(sum(errors.get(_folded(country), ())) for country in served):
            missed = sorted(name for key, name in names.items() if sum(errors[key]))
            raise InputError(
                f"--like-errors-of: the run erred in {listing(missed, 30)}, and once the test's "
                f"norms are left out, {self._build.source.name} has none from there."
            )
        rates = {key: _shrunk(its, self._usual) for key, its in errors.items()}
        risks = [rates.get(_folded(country), 0.0) for country in served]
        shares = dict(zip(served, _shares(risks), strict=True))
        names |= {_folded(country): country for country in served}
        return [
            CountryAim(
                country=country,
                items=len(errors.get(_folded(country), ())),
                error_rate=fmean(errors[key]) if (key := _folded(country)) in errors else None,
                share=shares.get(country, 0.0),
            )
            for country in sorted({*names.values(), *served})
        ]

    def _risks_of_topics(self) -> dict[str, float]:
        """Estimate by what factor each norm's topic raises the usual error rate."""
        by_text = self._errors_by(lambda item: item.get("norm") or item.get("description"))
        tested = {str(text): fmean(errors) for text, errors in by_text.items() if text}
        texts = {rows[0]["text"] for rows in self._norms.values()}
        vectors = self._build.embed_sentences([*texts, *tested]) if tested else {}
        nearby = rates_nearby(texts, tested, self._usual, vectors)
        risks = {key: nearby[rows[0]["text"]] / self._usual for key, rows in self._norms.items()}

        for column in _TOPIC_COLUMNS:
            by_topic = self._errors_in(column)
            for key, rows in self._norms.items():
                if topic := _folded(rows[0][OWN].get(column)):
                    risks[key] *= _shrunk(by_topic.get(topic, ()), self._usual) / self._usual
        return risks

    def _contrast_risk(self, contrast: str | None, label: str | None = None) -> float:
        """Estimate the same for a contrast, and more closely for its pictures of one label."""
        if not contrast:
            return 1.0
        risk = _shrunk(self._by_contrast.get(_folded(contrast), ()), self._usual) / self._usual
        of_label = _shrunk(self._by_label.get(label, ()), self._usual)
        errors = self._by_both.get((label, _folded(contrast)), ())
        return _shrunk(errors, min(of_label * risk, 1.0)) / of_label if errors else risk

    def _errors_in(self, column: str) -> dict[Hashable, list[float]]:
        return self._errors_by(lambda item: _folded(item.get(column)))

    def _errors_by(self, kind: Callable[[Row], Hashable]) -> dict[Hashable, list[float]]:
        errors: defaultdict[Hashable, list[float]] = defaultdict(list)
        for item in self._run.items:
            errors[kind(item)].append(item[ERROR])
        return dict(errors)


def _folded(cell: object) -> str:
    return str(cell or "").strip().casefold()


def _shrunk(errors: Sequence[float], usual: float) -> float:
    return (sum(errors) + _PRIOR_ITEMS * usual) / (len(errors) + _PRIOR_ITEMS)


def _shares(risks: Sequence[float]) -> list[float]:
    total = sum(risks)
    return [_EVEN_SHARE / len(risks) + (1 - _EVEN_SHARE) * risk / total for risk in risks]


def _turns(claims: Sequence[tuple[float, float]]) -> Iterator[tuple[int, int]]:
    """Deal turns without end, by each claim's share and offset. Yields its index and turns so far.

    A longer deal begins with the shorter one, so a set that grows keeps its pictures.
    """
    queue = [(offset / share, at, 0) for at, (share, offset) in enumerate(claims)]
    heapq.heapify(queue)
    while queue:
        _, at, had = queue[0]
        yield at, had
        share, offset = claims[at]
        heapq.heapreplace(queue, ((had + 1 + offset) / share, at, had + 1))
