"""What else than a group itself could make it lag. Each doubt is a sentence beside the lag."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from folkways.core.wording import listing, metric_words, percent
from folkways.stats.intervals import ALPHA, ratio
from folkways.stats.lags import Lead, leads
from folkways.stats.like_for_like import LikeForLike
from folkways.stats.measure import WORDING, Measure
from folkways.tasks.metrics import Scored
from folkways.tasks.unanswered import IS_CUT_OFF, IS_ERROR, IS_REFUSED, NOTABLE_SHARE, share_of

_LEAST_OVERLAP = 0.25


@dataclass
class Doubts:
    """The doubts about the lags among one column's values, under one probe and condition."""

    basis: Measure
    column: str
    scored: Scored
    source: str | None
    """The column that a lag must also hold across, such as the show."""
    skill: Measure | None
    """Where a preference among the labels moves `basis`: a figure that it does not move."""
    _matched: dict[str | None, LikeForLike] = field(default_factory=dict)

    def about(self, name: str, ahead: Sequence[str]) -> str | None:
        sentences = [
            *self._one_source(name, ahead),
            *self._preference(name, ahead),
            *self._other_mixes(name, ahead),
            *self._outcomes(name, ahead),
        ]
        return " ".join(sentences) or None

    def _one_source(self, name: str, ahead: Sequence[str]) -> Iterator[str]:
        only = self._only_sources
        alone = [one for one in (name, *ahead) if one in only]
        if len(alone) > len(ahead):
            yield (
                f"Each has one {self.source}, so this shows only that {only[name]} is behind "
                f"{listing(only[one] for one in ahead)}, and not that a {self._kind} is."
            )
        elif alone:
            each = listing(f"{one} ({only[one]})" for one in alone)
            yield f"There is one {self.source} for {each}, so the lag may be its alone."

    def _preference(self, name: str, ahead: Sequence[str]) -> Iterator[str]:
        found = self._leads_in_skill
        unshown = [one for one in ahead if (one, name) not in found or found[one, name].low <= 0]
        if self.skill and unshown:
            yield (
                f"Against {listing(unshown)}, that may be only a preference for other labels: "
                f"{metric_words(self.skill.name)} shows no lag."
            )

    def _other_mixes(self, name: str, ahead: Sequence[str]) -> Iterator[str]:
        """Name each column within whose values most of the lag is gone, or cannot be seen."""
        for rival in self._rivals:
            apart, explained = [], []
            for one in ahead:
                plain = self._matching(None).between(one, name)
                matched = self._matching(rival).between(one, name)
                if matched.weight < _LEAST_OVERLAP * plain.weight:
                    apart.append(one)
                elif plain.difference > max(2 * matched.difference, 0):
                    explained.append(one)
            words = metric_words(rival)
            if apart:
                yield (
                    f"Its items and those of {listing(apart)} seldom have the same {words}, so "
                    "the lag may come from that."
                )
            if explained:
                yield (
                    f"Among items of the same {words}, less than half of its lag behind "
                    f"{listing(explained)} is left."
                )

    def _outcomes(self, name: str, ahead: Sequence[str]) -> Iterator[str]:
        shares = self._outcome_shares
        if name not in shares:
            return
        others = [shares[one] for one in ahead if one in shares]
        for key, what in (("refused", "were refused"), ("cut_off", "ran out of tokens")):
            own, least = shares[name][key], min((one[key] for one in others), default=0)
            if own - least >= NOTABLE_SHARE:
                yield (
                    f"{percent(own)} of its requests {what} and count as wrong, against "
                    f"{percent(least)} at the least for those ahead."
                )
        failed = [
            one for one in (name, *ahead) if shares.get(one, {}).get("error", 0) >= NOTABLE_SHARE
        ]
        if failed:
            each = listing(f"{one} ({percent(shares[one]['error'])})" for one in failed)
            yield f"Errors left out requests for {each}, and those may be the harder or the easier."

    @property
    def _kind(self) -> str:
        return "culture" if self.column == self.scored.culture else self.column

    @cached_property
    def _only_sources(self) -> dict[str, str]:
        """The source of each group that has only one."""
        if self.source not in self.basis.rows.columns:
            return {}
        both = self.basis.scored.select(self.column, self.source).cast(pl.String).unique()
        return dict(both.filter(pl.col(self.column).is_unique()).drop_nulls().iter_rows())

    @cached_property
    def _leads_in_skill(self) -> dict[tuple[str, str], Lead]:
        # The lag has passed the correction for all pairs, so this test needs none.
        return leads(self.skill, self.column, alpha=ALPHA) if self.skill else {}

    @cached_property
    def _rivals(self) -> list[str]:
        if self.basis.formula is not ratio:
            return []
        culture = self.scored.culture
        # A region is made of countries, so neither is another explanation for the other.
        own = {self.column, self.basis.strata, self.source, "region"}
        names = dict.fromkeys([culture, *self.scored.gap_by, WORDING])
        rows = self.basis.rows
        return [n for n in names if n not in own and n in rows.columns and rows[n].n_unique() > 1]

    def _matching(self, rival: str | None) -> LikeForLike:
        if rival not in self._matched:
            strata = [
                name for name in (self.basis.strata, rival) if name not in (None, self.column)
            ]
            self._matched[rival] = LikeForLike(self.basis, self.column, list(filter(None, strata)))
        return self._matched[rival]

    @cached_property
    def _outcome_shares(self) -> dict[str, dict[str, float]]:
        probe, condition = self.basis.rows.select("probe", "condition").row(0)
        rows = self.scored.rows.select("probe", "condition", "outcome", _group=self.column)
        shares = (
            rows.filter(probe=probe, condition=condition)
            .group_by(pl.col("_group").cast(pl.String))
            .agg(refused=share_of(IS_REFUSED), cut_off=share_of(IS_CUT_OFF), error=IS_ERROR.mean())
        )
        return {row.pop("_group"): row for row in shares.to_dicts()}
